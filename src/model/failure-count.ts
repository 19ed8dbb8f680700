/** Units in which a larger failure always has a larger count. */
const COMPARABLE_UNITS = ['rows', 'cases', 'columns', 'hours', 'ppm'] as const
/** Units in which a larger failure can have the same count, or a smaller one. */
const INCOMPARABLE_UNITS = [
  'values',
  'capped',
  'possibly_capped',
  'custom',
  'ambiguous',
  'unknown',
  'sampled'
] as const

export type IncomparableUnit = (typeof INCOMPARABLE_UNITS)[number]
export type CountUnit = (typeof COMPARABLE_UNITS)[number] | IncomparableUnit

export const unitSchema = {
  enum: [...COMPARABLE_UNITS, ...INCOMPARABLE_UNITS],
  description:
    'What "failures" or "missed_by" counts; the default is rows. Comparable: rows, cases (tests that pass or fail), columns, hours, ppm (parts per million). ' +
    'Not comparable: values (distinct values), capped (the count reached a limit), possibly_capped (from a 1.0 report, which records no limit), custom (a custom calculation), ambiguous (a crash gives the same count), unknown (the result does not measure the failure). ' +
    'Comparable only by rate: sampled (rows of a sample).'
} as const

/** The `case` of a failing record whose digest is withheld or was never stored. */
export const UNIDENTIFIED_CASE = 'unidentified'

/** The size of a check's failure, summed over its records. */
export interface FailureCount {
  /** Undefined if a failing record has no count. */
  failures?: number
  /** How far a limit is missed. */
  missedBy?: number
  /** The unit of `missedBy`, or else of `failures`. */
  unit?: CountUnit
  /** The number of rows that were checked. */
  rowCount?: number
  /** The `case` digests of the failing cases of a parametrised test, or the failing groups of a check. */
  cases?: string[]
}

export const isIncomparableUnit = (unit: CountUnit | undefined): unit is IncomparableUnit =>
  (INCOMPARABLE_UNITS as readonly unknown[]).includes(unit)

/** Returns the number that `max_failures` and `only_new` compare. */
export const getFailureSize = ({ failures, missedBy }: FailureCount): number | undefined =>
  missedBy ?? failures

/** Returns how far `value` is outside the inclusive range from `min` to `max`, rounded up, or 0. */
export const computeLimitMiss = (
  value: number,
  { min = -Infinity, max = Infinity }: { min?: number; max?: number }
): number => Math.ceil(Math.max(0, min - value, value - max))
