import type { Severity } from '../../model/check.ts'
import type { RowCountPolicy, Threshold } from '../../model/policy.ts'
import { isOutsideBand, type RowTrend } from '../../model/report.ts'

/** An inclusive range of row counts. */
type Band = NonNullable<RowTrend['band']>

export interface RowCountComparison {
  /** `error` outside `band`, otherwise `warn` outside `warnBand`, otherwise undefined. */
  severity?: Severity
  band?: Band
  warnBand?: Band
}

/** Absorbs floating-point error, so that a change equal to its threshold passes. */
const TOLERANCE = 1e-12

/** Signed; Infinity for a rise from 0 rows. */
export const computeRelativeChange = (rowCount: number, baselineRowCount: number): number =>
  rowCount === baselineRowCount ? 0 : (rowCount - baselineRowCount) / baselineRowCount

export const splitThreshold = (threshold: Threshold | undefined): { drop?: number; rise?: number } =>
  typeof threshold === 'object' ? threshold : { drop: threshold, rise: threshold }

function computeBand(baselineRowCount: number | undefined, threshold: Threshold | undefined): Band {
  if (baselineRowCount === undefined) return {}
  const { drop, rise } = splitThreshold(threshold)
  return {
    min: drop === undefined ? undefined : Math.max(0, Math.ceil(baselineRowCount * (1 - drop - TOLERANCE))),
    max: rise === undefined ? undefined : Math.floor(baselineRowCount * (1 + rise + TOLERANCE))
  }
}

/** Returns the intersection of `bands`, or undefined if none of them has a bound. */
function combineBands(...bands: Band[]): Band | undefined {
  const lowerBounds = bands.flatMap(({ min }) => min ?? [])
  const upperBounds = bands.flatMap(({ max }) => max ?? [])
  if (lowerBounds.length + upperBounds.length === 0) return undefined
  return {
    min: lowerBounds.length > 0 ? Math.max(...lowerBounds) : undefined,
    max: upperBounds.length > 0 ? Math.min(...upperBounds) : undefined
  }
}

/**
 * Compares `rowCount` with the `min` and `max` of `limits`, and with its thresholds if `baselineRowCount` is given.
 * The severity is derived from the bands, so a chart of the bands always agrees with the finding.
 */
export function compareRowCount(
  rowCount: number,
  limits: Omit<RowCountPolicy, 'against' | 'days'>,
  baselineRowCount?: number
): RowCountComparison {
  const band = combineBands(limits, computeBand(baselineRowCount, limits.change_threshold))
  const warnBand = combineBands(computeBand(baselineRowCount, limits.warn_threshold))
  if (isOutsideBand(rowCount, band)) return { severity: 'error', band, warnBand }
  return { severity: isOutsideBand(rowCount, warnBand) ? 'warn' : undefined, band, warnBand }
}

/** Returns the first of the most severe `comparisons`. */
export const findWorstComparison = <Comparison extends RowCountComparison>(
  comparisons: Comparison[]
): Comparison | undefined =>
  comparisons.find(({ severity }) => severity === 'error') ??
  comparisons.find(({ severity }) => severity === 'warn') ??
  comparisons[0]
