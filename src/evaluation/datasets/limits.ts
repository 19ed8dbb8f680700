import type { Kind } from '../../model/check.ts'
import { computeLimitMiss } from '../../model/failure-count.ts'
import type { DatasetPolicy, RowCountPolicy } from '../../model/policy.ts'
import { formatCount, formatList, formatNumber } from '../../util/format.ts'
import { parseTime, WEEKDAYS } from '../../util/time.ts'
import type { EvaluationContext } from '../context.ts'
import { compareRowCount } from '../drift/row-count-comparison.ts'
import { type Finding, toFindingOutcome } from '../finding.ts'
import { isFutureTimestamp } from '../timestamps.ts'
import { checkFreshness } from './freshness.ts'
import {
  createMissingDataResult,
  createMissingMeasurementResult,
  type FindingResult
} from './missing-data.ts'
import type { ResolvedDataset } from './resolve-policies.ts'

const POLICY_KEY_BY_KIND: Partial<Record<Kind, keyof DatasetPolicy>> = {
  freshness: 'freshness',
  volume: 'row_count',
  schema: 'schema'
}

export const matchesWeekday = ({ days }: RowCountPolicy, time: number): boolean =>
  days === undefined || days.some((day) => day === WEEKDAYS[new Date(time).getUTCDay()])

/** Returns the `min` and `max` of `limits` if they apply at `now`. */
export const getAbsoluteLimits = (
  limits: RowCountPolicy | undefined,
  now: number
): Pick<RowCountPolicy, 'min' | 'max'> =>
  limits && matchesWeekday(limits, now) ? { min: limits.min, max: limits.max } : {}

function evaluateRequiredKind(dataset: ResolvedDataset, kind: Kind): FindingResult {
  if (
    dataset.checks.some(
      (check) => check.kind === kind && check.status !== 'skipped' && check.status !== 'error'
    )
  )
    return { outcome: 'passed', message: `A check of kind ${kind} ran` }
  const policyKey = POLICY_KEY_BY_KIND[kind]
  if (policyKey && dataset.policy[policyKey] !== undefined)
    return { outcome: 'passed', message: `The dataset's "${policyKey}" is a check of kind ${kind}` }
  const fix = policyKey
    ? `Add one to an engine, or set "${policyKey}" for the dataset`
    : 'Add one to an engine'
  const result = createMissingDataResult(dataset, `No ${kind} check ran, and one is required. ${fix}`)
  const nearMatches = dataset.findNearMatches(kind)
  if (nearMatches.length === 0) return result
  const hint = `A ${kind} check ran on ${formatList(nearMatches, 3)}; add any name of this dataset to its "aliases"`
  return { ...result, message: `${result.message}. ${hint}` }
}

export const evaluateRequiredKinds = (dataset: ResolvedDataset): Finding[] =>
  Array.from(new Set(dataset.policy.require), (kind) => ({
    code: `require ${kind}`,
    kind,
    dataset: dataset.name,
    location: dataset.getLocation('require'),
    ...evaluateRequiredKind(dataset, kind)
  }))

/** Evaluates the worst measurement: a future timestamp if there is one, otherwise the oldest. */
export function evaluateFreshnessLimit(
  dataset: ResolvedDataset,
  { now, engineTraits }: EvaluationContext
): Finding[] {
  const maxAge = dataset.policy.freshness
  if (maxAge === undefined) return []
  const finding = {
    code: 'freshness',
    kind: 'freshness',
    dataset: dataset.name,
    location: dataset.getLocation('freshness')
  } as const
  const times = dataset.measurements.flatMap(({ newest }) => parseTime(newest) ?? [])
  if (times.length === 0)
    return [{ ...finding, ...createMissingMeasurementResult(dataset, 'newest', engineTraits) }]
  const worstTime = times.find((time) => isFutureTimestamp(time, now)) ?? Math.min(...times)
  const { passed, message, miss } = checkFreshness(worstTime, maxAge, now)
  return [{ ...finding, outcome: toFindingOutcome(passed), message, miss }]
}

/** Evaluates the measurement that is furthest outside `row_count.min` and `row_count.max`. */
export function evaluateRowCountLimits(
  dataset: ResolvedDataset,
  { now, engineTraits }: EvaluationContext
): Finding[] {
  const limits = getAbsoluteLimits(dataset.policy.row_count, now)
  const bounds = [
    limits.min === undefined ? [] : `at least ${formatNumber(limits.min)}`,
    limits.max === undefined ? [] : `at most ${formatNumber(limits.max)}`
  ].flat()
  if (bounds.length === 0) return []
  const finding = {
    code: 'row_count',
    kind: 'volume',
    dataset: dataset.name,
    location: dataset.getLocation('row_count')
  } as const
  const rowCounts = dataset.measurements.flatMap(({ rows }) => rows ?? [])
  const [rowCount] = rowCounts.toSorted((a, b) => computeLimitMiss(b, limits) - computeLimitMiss(a, limits))
  if (rowCount === undefined)
    return [{ ...finding, ...createMissingMeasurementResult(dataset, 'rows', engineTraits) }]
  const message = `Found ${formatCount(rowCount, 'row')}; required ${bounds.join(' and ')}`
  const miss = { missed_by: computeLimitMiss(rowCount, limits), unit: 'rows' } as const
  return [
    { ...finding, outcome: toFindingOutcome(!compareRowCount(rowCount, limits).severity), message, miss }
  ]
}
