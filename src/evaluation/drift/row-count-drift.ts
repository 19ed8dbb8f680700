import { getDatasetKey, type Measurement } from '../../model/dataset.ts'
import type { RowMeasurement } from '../../model/history.ts'
import { hasRowCountDrift, type RowCountPolicy } from '../../model/policy.ts'
import { formatCount, formatNumber, formatPercent } from '../../util/format.ts'
import type { EvaluationContext } from '../context.ts'
import { matchesWeekday } from '../datasets/limits.ts'
import { createMissingMeasurementResult } from '../datasets/missing-data.ts'
import type { ResolvedDataset } from '../datasets/resolve-policies.ts'
import { toFindingOutcome } from '../finding.ts'
import type { TimestampResolver } from '../timestamps.ts'
import { type DriftResult, type RowCountBaseline } from './drift-result.ts'
import {
  type BaselineMethod,
  computeBaselineRowCount,
  estimateWeekdayRowCount,
  filterSeriesBySource
} from './row-count-baseline.ts'
import {
  compareRowCount,
  computeRelativeChange,
  findWorstComparison,
  type RowCountComparison,
  splitThreshold
} from './row-count-comparison.ts'
import { createRowCountChange } from './observed-change.ts'

const BASELINE_LABELS: Record<BaselineMethod, string> = {
  previous: 'the previous',
  median: 'the median of',
  weekday_median: "this weekday's median of"
}

function formatDriftMessage(
  {
    measurement: { rows: rowCount = 0 },
    baselineRowCount,
    thresholds,
    severity
  }: RowCountBaseline & RowCountComparison,
  method: BaselineMethod = 'previous'
): string {
  const change = computeRelativeChange(rowCount, baselineRowCount)
  const direction = change < 0 ? 'drop' : 'rise'
  const warnThreshold = splitThreshold(thresholds.warn_threshold)[direction]
  const threshold =
    severity === 'warn'
      ? warnThreshold
      : (splitThreshold(thresholds.change_threshold)[direction] ?? warnThreshold)
  // A change close to `threshold` gets more decimals, so that it is not rounded to the threshold.
  const decimals = Math.abs(Math.abs(change) - (threshold ?? Infinity)) < 0.001 ? 4 : 1
  const percentText = change === Infinity ? '' : ` ${formatPercent(Math.abs(change), decimals)}`
  const changeText = change === 0 ? 'the same as' : `${change < 0 ? 'down' : 'up'}${percentText} on`
  const thresholdText =
    threshold === undefined
      ? ''
      : `; the ${severity === 'warn' ? 'warning level' : 'limit'} is ${formatPercent(threshold, 4)}`
  return `Found ${formatCount(rowCount, 'row')}, ${changeText} ${BASELINE_LABELS[method]} ${formatNumber(baselineRowCount)}${thresholdText}`
}

function resolveBaseline(
  measurement: Measurement,
  series: RowMeasurement[],
  time: number,
  { against, change_threshold, warn_threshold }: RowCountPolicy,
  weekdayRowCounts: number[] | undefined
): RowCountBaseline | undefined {
  const entries = filterSeriesBySource(measurement.sourceKey, series)
  // A measurement that is already stored is compared with the entries before it, if there are any.
  if (entries.length > 1 && entries.at(-1)?.time === time && entries.at(-1)?.rows === measurement.rows)
    entries.pop()
  const baselineRowCount =
    computeBaselineRowCount(entries, time, against) ??
    estimateWeekdayRowCount(entries, time, weekdayRowCounts)
  if (baselineRowCount === undefined) return undefined
  return {
    measurement,
    thresholds: { change_threshold, warn_threshold },
    baselineRowCount,
    latestEntry: entries.at(-1)
  }
}

/** Compares each source of `dataset` with its counts in `baselineSeries`, and reports the worst result. */
export function evaluateRowCountDrift(
  dataset: ResolvedDataset,
  baselineSeries: RowMeasurement[] = [],
  getTimestamp: TimestampResolver,
  { now, engineTraits, baseline: history }: EvaluationContext
): DriftResult {
  const limits = dataset.policy.row_count
  if (!limits || !hasRowCountDrift(dataset.policy)) return {}
  const measurements = dataset.measurements.filter(({ rows }) => rows !== undefined)
  const time =
    measurements.reduce((newest, measurement) => Math.max(newest, getTimestamp(measurement)), 0) || now
  // Apply `row_count.days` if it includes the weekday of `now` or of the measurement time.
  if (!matchesWeekday(limits, now) && !matchesWeekday(limits, time)) return {}
  const finding = {
    code: 'row_count_change',
    dataset: dataset.name,
    location: dataset.getLocation('row_count')
  } as const
  // The kind is not `drift`, so that an override for an intended change does not cover a missing measurement.
  if (measurements.length === 0)
    return {
      findings: [
        { ...finding, kind: 'volume', ...createMissingMeasurementResult(dataset, 'rows', engineTraits) }
      ]
    }

  const series = baselineSeries.filter((entry) => matchesWeekday(limits, entry.time))
  const weekdayRowCounts = history?.datasets.get(getDatasetKey(dataset.name))?.weekdayRowCounts
  const rowCountBaselines = measurements.flatMap(
    (measurement) => resolveBaseline(measurement, series, time, limits, weekdayRowCounts) ?? []
  )
  const comparisons = rowCountBaselines.map((baseline) => ({
    ...baseline,
    ...compareRowCount(baseline.measurement.rows ?? 0, baseline.thresholds, baseline.baselineRowCount)
  }))
  const worstComparison = findWorstComparison(comparisons)
  if (!worstComparison) return { isBaselineMissing: true }
  const { severity } = worstComparison
  const message = formatDriftMessage(worstComparison, limits.against)
  const observedChanges = comparisons
    .filter((comparison) => severity && comparison.severity === severity)
    .map(({ measurement: { rows = 0 } }) =>
      createRowCountChange(
        dataset.name,
        rows,
        severity === 'error' ? limits.change_threshold : limits.warn_threshold
      )
    )
  return {
    findings: [
      { ...finding, kind: 'drift', outcome: toFindingOutcome(!severity), severity, message, observedChanges }
    ],
    rowCountBaselines
  }
}
