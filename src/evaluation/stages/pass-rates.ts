import { type Check, isFailing } from '../../model/check.ts'
import { type Dataset, getDatasetKey } from '../../model/dataset.ts'
import { formatPercent } from '../../util/format.ts'
import { getBaseId } from '../check-ids.ts'
import { createMissingDataResult } from '../datasets/missing-data.ts'
import type { ResolvedDataset } from '../datasets/resolve-policies.ts'
import { type EvaluatedCheck, reclassifyCheck } from '../evaluated-check.ts'
import { appendLocation, type Finding, isAtLeast, toFindingOutcome } from '../finding.ts'

/** Uses enough decimals that a `rate` below `requiredRate` is not formatted as equal to it. */
function formatPassRate(rate: number, requiredRate: number): string {
  const isUnambiguous = (decimals: number): boolean =>
    isAtLeast(rate, requiredRate) || formatPercent(rate, decimals) !== formatPercent(requiredRate, decimals)
  const decimals = [1, 2, 3, 4].find(isUnambiguous) ?? 6
  return `${formatPercent(rate, decimals)} of rows pass; required ${formatPercent(requiredRate, 4)}`
}

const sumValues = (values: number[]): number => values.reduce((sum, value) => sum + value, 0)

/** Returns the fraction of a data file's rows that fail at least one test. */
function computeExactFailureRate({ row_tests }: Dataset, { policy }: ResolvedDataset): number {
  const { read = 0, passing = 0, quarantined = 0 } = row_tests ?? {}
  const rowCount = policy.pass_rate_over === 'remaining' ? read - quarantined : read
  return (rowCount - passing) / Math.max(1, rowCount)
}

/**
 * Returns the fraction of rows that pass every row-level check. It is exact for a data file. For engine results it is
 * a lower bound, which assumes that no row fails two checks. The `total` of a failing check is not used as the
 * dataset's row count, so an additional failure cannot raise the rate.
 */
function computeDatasetPassRate(dataset: ResolvedDataset): number | undefined {
  const { checks, measurements } = dataset
  const exactRates = new Map(
    measurements
      .filter(({ row_tests }) => row_tests)
      .map((measurement) => [measurement.source, computeExactFailureRate(measurement, dataset)])
  )
  const rowChecks = checks.filter(
    ({ total, status }) => total !== undefined && status !== 'skipped' && status !== 'error'
  )
  if (rowChecks.length === 0 || rowChecks.some((check) => isFailing(check) && check.failures === undefined))
    return undefined
  const rowCountsBySource = new Map<string | undefined, number>()
  const recordRowCount = (source: string | undefined, rowCount = 0): unknown =>
    rowCountsBySource.set(source, Math.max(rowCount, rowCountsBySource.get(source) ?? 0))
  for (const { source, rows } of measurements) recordRowCount(source, rows)
  for (const { source, total, status } of rowChecks) if (status === 'pass') recordRowCount(source, total)

  const computeFailureRate = ({ failures = 0, total = 0, source }: Check): number =>
    failures / Math.max(1, total, rowCountsBySource.get(source) ?? 0)
  // Repeats in one source share its row count and are summed. Across sources, the maximum applies.
  const computeWorstRate = (repeats: Check[]): number =>
    Math.max(
      ...Map.groupBy(repeats, ({ source }) => source)
        .values()
        .map((group) => sumValues(group.map(computeFailureRate)))
    )
  const failuresById = Map.groupBy(
    rowChecks.filter(({ failures, source }) => failures && !exactRates.has(source)),
    getBaseId
  )
  const estimatedRate = sumValues([...failuresById.values()].map(computeWorstRate))
  return Math.max(0, 1 - Math.max(0, ...exactRates.values()) - estimatedRate)
}

/** Evaluates the dataset's `require_pass_rate`. */
export function evaluateDatasetPassRate(dataset: ResolvedDataset): Finding[] {
  const requiredRate = dataset.policy.require_pass_rate
  if (requiredRate === undefined) return []
  const finding = {
    code: 'pass_rate',
    kind: 'other',
    dataset: dataset.name,
    location: dataset.getLocation('require_pass_rate')
  } as const
  const rate = computeDatasetPassRate(dataset)
  if (rate === undefined) {
    const message = `A pass rate of ${formatPercent(requiredRate, 4)} is required, but none is known. Add checks that count both failing rows and all rows`
    return [{ ...finding, ...createMissingDataResult(dataset, message) }]
  }
  const message = formatPassRate(rate, requiredRate)
  const miss = { missed_by: Math.round((requiredRate - rate) * 1e6), unit: 'ppm' } as const
  return [{ ...finding, outcome: toFindingOutcome(isAtLeast(rate, requiredRate)), message, miss }]
}

const computeCheckPassRate = ({ failures, total }: Check): number | undefined =>
  failures === undefined || !total ? undefined : Math.max(0, 1 - failures / total)

/** Applies the rule's `min_pass_rate`, or else the dataset's entry in `passedRateFindings`, which is by dataset key. */
export function applyPassRates(
  evaluatedCheck: EvaluatedCheck,
  passedRateFindings: Map<string, Finding>
): EvaluatedCheck {
  const { check, rateRule, category } = evaluatedCheck
  if (rateRule?.min_pass_rate !== undefined) {
    const { min_pass_rate: requiredRate, location } = rateRule
    const rate = computeCheckPassRate(check)
    const reason =
      rate === undefined
        ? `A pass rate of ${formatPercent(requiredRate, 4)} is required, but the result does not count both failing rows and all rows`
        : formatPassRate(rate, requiredRate)
    const isPassed = rate !== undefined && isAtLeast(rate, requiredRate)
    return reclassifyCheck(
      evaluatedCheck,
      isPassed ? 'warnings' : 'blockers',
      'pass rate',
      appendLocation(reason, location)
    )
  }
  const finding = passedRateFindings.get(getDatasetKey(check.dataset ?? ''))
  if (!finding || category !== 'blockers' || check.total === undefined || check.kind === 'uniqueness')
    return evaluatedCheck
  const reason = appendLocation(`Within the dataset's pass rate: ${finding.message}`, finding.location)
  return reclassifyCheck(evaluatedCheck, 'warnings', 'pass rate', reason)
}
