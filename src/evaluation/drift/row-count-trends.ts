import { getDatasetKey, type Measurement } from '../../model/dataset.ts'
import type { RowMeasurement } from '../../model/history.ts'
import type { RowTrend } from '../../model/report.ts'
import { compareText } from '../../util/format.ts'
import type { EvaluationContext } from '../context.ts'
import { getAbsoluteLimits } from '../datasets/limits.ts'
import type { ResolvedDataset } from '../datasets/resolve-policies.ts'
import type { TimestampResolver } from '../timestamps.ts'
import type { RowCountBaseline } from './drift-result.ts'
import { filterSeriesBySource } from './row-count-baseline.ts'
import { compareRowCount, findWorstComparison } from './row-count-comparison.ts'

const MAX_TREND_COUNT = 200
const MAX_POINT_COUNT = 30

/**
 * Returns the entries of `series` before `current`, followed by `current`. `baselineEntry` is inserted if they lack
 * it, as when it comes from a published manifest.
 */
function buildPoints(
  series: RowMeasurement[],
  current: RowMeasurement,
  baselineEntry?: RowMeasurement
): RowTrend['points'] {
  const earlierEntries = series.filter(({ time }) => time < current.time)
  const isBaselineIncluded =
    earlierEntries.at(-1)?.rows === baselineEntry?.rows ||
    [...earlierEntries, current].some(
      ({ time, rows }) => time === baselineEntry?.time && rows === baselineEntry.rows
    )
  if (baselineEntry && !isBaselineIncluded)
    earlierEntries.splice(
      earlierEntries.findLastIndex(({ time }) => time <= baselineEntry.time) + 1,
      0,
      baselineEntry
    )
  return [...earlierEntries, current]
    .slice(-MAX_POINT_COUNT)
    .map(({ time, rows }) => ({ time: new Date(time).toISOString(), rows }))
}

/**
 * Builds one trend for each dataset that has limits or a history, those with limits first. Of several sources, the
 * trend shows the one with the worst comparison, and of those the one with the most rows.
 */
export function buildRowCountTrends(
  measurements: Measurement[],
  resolvedDatasets: Map<string, ResolvedDataset>,
  rowCountBaselines: RowCountBaseline[],
  getTimestamp: TimestampResolver,
  { baseline: history, now }: EvaluationContext
): RowTrend[] {
  const baselines = new Map(rowCountBaselines.map((baseline) => [baseline.measurement, baseline]))
  const comparedKeys = new Set(rowCountBaselines.map(({ measurement }) => getDatasetKey(measurement.name)))
  const hasLimits = (key: string): boolean =>
    comparedKeys.has(key) || resolvedDatasets.get(key)?.policy.row_count !== undefined

  const buildTrend = ([key, datasetMeasurements]: [string, Measurement[]]): RowTrend | [] => {
    const absoluteLimits = getAbsoluteLimits(resolvedDatasets.get(key)?.policy.row_count, now)
    const comparison = findWorstComparison(
      datasetMeasurements
        .toSorted((a, b) => (b.rows ?? 0) - (a.rows ?? 0))
        .map((measurement) => {
          const { thresholds, baselineRowCount, latestEntry } = baselines.get(measurement) ?? {}
          const limits = { ...absoluteLimits, ...thresholds }
          return {
            measurement,
            latestEntry,
            ...compareRowCount(measurement.rows ?? 0, limits, baselineRowCount)
          }
        })
    )
    if (!comparison) return []
    const { measurement, latestEntry, band, warnBand } = comparison
    const series = filterSeriesBySource(measurement.sourceKey, history?.datasets.get(key)?.rows ?? [])
    const current = { time: getTimestamp(measurement), rows: measurement.rows ?? 0 }
    return {
      dataset: measurement.name,
      points: buildPoints(series, current, latestEntry),
      band,
      warn_band: warnBand
    }
  }

  const measurementsByKey = Map.groupBy(
    measurements.filter(({ rows }) => rows !== undefined),
    ({ name }) => getDatasetKey(name)
  )
  return [...measurementsByKey]
    .filter(([key]) => hasLimits(key) || history?.datasets.has(key))
    .sort(([a], [b]) => Number(hasLimits(b)) - Number(hasLimits(a)) || compareText(a, b))
    .slice(0, MAX_TREND_COUNT)
    .flatMap(buildTrend)
}
