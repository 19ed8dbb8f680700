import {
  type CountUnit,
  type FailureCount,
  getFailureSize,
  type IncomparableUnit,
  isIncomparableUnit,
  UNIDENTIFIED_CASE
} from '../model/failure-count.ts'
import { formatCount, formatNumber } from '../util/format.ts'

export type FailureComparison =
  /** The failure is no worse than the accepted one. */
  | { outcome: 'no-worse' }
  /** The failure is measurably worse: a higher count, a higher rate, or another failing case. */
  | { outcome: 'worse'; cause: 'count' | 'rate' | 'case' }
  /** Only one side has a count, or the sides have different units. */
  | { outcome: 'mismatched' }
  /** The count is no higher, but in `unit` that does not show that the failure is no worse. */
  | { outcome: 'not-comparable'; unit: IncomparableUnit }

/** Rates are compared if the row counts differ by more than this percentage of the accepted row count. */
const ROW_COUNT_TOLERANCE_PERCENT = 10

/** A count in these units is a lower bound of the failing rows. */
const LOWER_BOUND_UNITS: (CountUnit | undefined)[] = ['values', 'capped', 'possibly_capped']

const INCOMPARABLE_REASONS: Record<IncomparableUnit, string> = {
  values: 'it counts distinct values, not rows',
  capped: "its count reached the check's limit",
  possibly_capped: 'its report is from dq-gate 1.0, which does not record whether the count reached a limit',
  custom: 'its result is a custom calculation, not a row count',
  ambiguous: 'this engine version reports a crash with the same count',
  sampled: 'it ran on a sample, and the row counts that give the failure rates are not known',
  unknown: 'its result does not count the failing rows'
}

const UNIT_NOUNS: Partial<Record<CountUnit, [singular: string, plural: string]>> = {
  columns: ['column', 'columns'],
  hours: ['hour', 'hours'],
  ppm: ['row per million', 'rows per million']
}

/** Returns a clause that completes "... cannot be compared, because". */
export const describeIncomparableUnit = (unit: IncomparableUnit): string => INCOMPARABLE_REASONS[unit]

/** Formats `size` in the unit of `count`: "3 failures", or "a miss of 3 hours". */
export function formatFailureSize(size: number, { missedBy, unit = 'rows' }: FailureCount): string {
  if (missedBy === undefined) return formatCount(size, 'failure')
  return `a miss of ${formatCount(size, ...(UNIT_NOUNS[unit] ?? ['row', 'rows']))}`
}

/** Formats a count as "3" or "3 of 200". */
export const formatFailureRatio = ({ failures = 0, rowCount }: FailureCount): string =>
  formatNumber(failures) + (rowCount === undefined ? '' : ` of ${formatNumber(rowCount)}`)

/** An accepted count without a unit is a ratchet ceiling, or is from a history that stores no units. */
const haveCompatibleUnits = ({ unit = 'rows' }: FailureCount, accepted: FailureCount): boolean =>
  (accepted.unit ?? unit) === unit || (unit === 'rows' && LOWER_BOUND_UNITS.includes(accepted.unit))

function hasHigherRate({ failures, rowCount }: FailureCount, accepted: FailureCount): boolean {
  if (failures === undefined || rowCount === undefined || accepted.rowCount === undefined) return false
  const rowCountsDiffer =
    Math.abs(rowCount - accepted.rowCount) * 100 > accepted.rowCount * ROW_COUNT_TOLERANCE_PERCENT
  return rowCountsDiffer && failures * accepted.rowCount > (accepted.failures as number) * rowCount
}

/** Each record of a parametrised test repeats the comparison of its aggregate, which takes linear time. */
const otherCaseCache = new WeakMap<string[], { acceptedCases: string[]; result: boolean }>()

function hasOtherCase({ cases }: FailureCount, { cases: acceptedCases }: FailureCount): boolean {
  if (!cases || !acceptedCases) return false
  const cached = otherCaseCache.get(cases)
  if (cached?.acceptedCases === acceptedCases) return cached.result
  const result = cases.includes(UNIDENTIFIED_CASE) || !new Set(cases).isSubsetOf(new Set(acceptedCases))
  otherCaseCache.set(cases, { acceptedCases, result })
  return result
}

/** If either side is a sample, only the failure rates are comparable. Returns undefined if a rate is not known. */
function compareSampleRates(current: FailureCount, accepted: FailureCount): FailureComparison | undefined {
  const units = [current.unit ?? 'rows', accepted.unit ?? 'rows']
  if (!units.includes('sampled') || units.some((unit) => unit !== 'rows' && unit !== 'sampled'))
    return undefined
  const { failures, rowCount } = current
  if (failures === undefined || accepted.failures === undefined || !rowCount || !accepted.rowCount)
    return undefined
  return failures * accepted.rowCount > accepted.failures * rowCount
    ? { outcome: 'worse', cause: 'rate' }
    : { outcome: 'no-worse' }
}

/**
 * Decides whether the failure `current` is no worse than `accepted`, for both the ratchet and `only_new`. Rates and
 * cases are compared only if `accepted` has them.
 */
export function compareFailures(current: FailureCount, accepted: FailureCount): FailureComparison {
  const sampleComparison = hasOtherCase(current, accepted) ? undefined : compareSampleRates(current, accepted)
  if (sampleComparison) return sampleComparison
  const [size, acceptedSize] = [getFailureSize(current), getFailureSize(accepted)]
  if (size !== undefined && acceptedSize !== undefined && size > acceptedSize)
    return { outcome: 'worse', cause: 'count' }
  if (hasOtherCase(current, accepted)) return { outcome: 'worse', cause: 'case' }
  if (isIncomparableUnit(current.unit)) return { outcome: 'not-comparable', unit: current.unit }
  if ((size === undefined) !== (acceptedSize === undefined) || !haveCompatibleUnits(current, accepted))
    return { outcome: 'mismatched' }
  return hasHigherRate(current, accepted) ? { outcome: 'worse', cause: 'rate' } : { outcome: 'no-worse' }
}
