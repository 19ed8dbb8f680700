import {
  type BaselineMethod,
  computeBaselineRowCount,
  filterSeriesBySource
} from '../evaluation/drift/row-count-baseline.ts'
import { computeRelativeChange } from '../evaluation/drift/row-count-comparison.ts'
import type { History, RowMeasurement } from '../model/history.ts'
import { compareText, formatCount, formatPercent } from '../util/format.ts'
import { DAY } from '../util/time.ts'

const MIN_DAY_COUNT = 14
const MIN_RUN_COUNT = 7
/** In order of preference: a later method is chosen only if it reduces the spread below `MAX_SPREAD_RATIO`. */
const BASELINE_METHODS = ['previous', 'median', 'weekday_median'] as const
const MAX_SPREAD_RATIO = 0.6

/** The largest relative changes in a series under one baseline method. */
interface BaselineFit {
  method: BaselineMethod
  maxDrop: number
  maxRise: number
}

interface DatasetSuggestion {
  lines: string[]
  hasThresholds: boolean
}

function computeSeriesChanges(series: RowMeasurement[], method: BaselineMethod): number[] {
  return series.flatMap(({ time, rows }, index) => {
    const baselineRowCount = computeBaselineRowCount(series.slice(0, index), time, method)
    return baselineRowCount === undefined ? [] : computeRelativeChange(rows, baselineRowCount)
  })
}

/** Replays each source of `series`. Returns undefined if it is too short, or changes from or to 0 rows. */
function fitBaseline(series: RowMeasurement[], method: BaselineMethod): BaselineFit | undefined {
  const sourceKeys = new Set(series.flatMap(({ bySource = {} }) => Object.keys(bySource)))
  const seriesPerSource =
    sourceKeys.size > 0
      ? Array.from(sourceKeys, (sourceKey) => filterSeriesBySource(sourceKey, series))
      : [series]
  const changes = seriesPerSource.flatMap((sourceSeries) => computeSeriesChanges(sourceSeries, method))
  if (changes.length < MIN_RUN_COUNT - 1 || changes.includes(Infinity) || changes.includes(-1))
    return undefined
  return {
    method,
    maxDrop: Math.max(0, ...changes.map((change) => -change)),
    maxRise: Math.max(0, ...changes)
  }
}

const computeSpread = ({ maxDrop, maxRise }: BaselineFit): number => maxDrop + maxRise

const roundUpToPercent = (ratio: number): number => Math.ceil(ratio * 100 - 1e-9) / 100

function formatThreshold({ maxDrop, maxRise }: BaselineFit, margin: number, minThreshold: number): string {
  // A drop threshold of 1 or more can never be exceeded, so keep it between `maxDrop` and 1.
  const drop = Math.min(
    roundUpToPercent(Math.max(minThreshold, maxDrop * margin)),
    Math.max(maxDrop, roundUpToPercent(maxDrop + (1 - maxDrop) * (margin / 4)))
  )
  const rise = roundUpToPercent(Math.max(minThreshold, maxRise * margin))
  return `{ drop: ${Number(drop.toFixed(4))}, rise: ${rise} }`
}

function suggestDatasetPolicy(name: string, series: RowMeasurement[]): DatasetSuggestion {
  const yamlKey =
    /^[a-z_][\w.]*$/.test(name) && !/^(null|true|false)$/.test(name) ? name : JSON.stringify(name)
  const dayCount = Math.round(((series.at(-1)?.time ?? 0) - (series[0]?.time ?? 0)) / DAY) + 1
  const sampleSize = `${formatCount(series.length, 'run')} over ${formatCount(dayCount, 'day')}`
  const createComment = (reason: string): DatasetSuggestion => ({
    hasThresholds: false,
    lines: [`  # ${yamlKey}: ${reason}`]
  })
  if (dayCount < MIN_DAY_COUNT || series.length < MIN_RUN_COUNT)
    return createComment(
      `only ${sampleSize}; at least ${MIN_RUN_COUNT} runs over ${MIN_DAY_COUNT} days are required.`
    )

  const [firstFit, ...otherFits] = BASELINE_METHODS.flatMap((method) => fitBaseline(series, method) ?? [])
  if (!firstFit)
    return createComment('the row count is 0 in some runs, which no threshold allows. Use min, max and days.')
  const bestFit = otherFits.reduce(
    (best, fit) => (computeSpread(fit) < computeSpread(best) * MAX_SPREAD_RATIO ? fit : best),
    firstFit
  )
  const lines = [
    `  ${yamlKey}: # ${sampleSize}; largest drop ${formatPercent(bestFit.maxDrop)}, largest rise ${formatPercent(bestFit.maxRise)}`,
    '    row_count:',
    `      against: ${bestFit.method}`,
    `      warn_threshold: ${formatThreshold(bestFit, 1.25, 0.05)}`,
    `      change_threshold: ${formatThreshold(bestFit, 2, 0.1)}`
  ]
  return { hasThresholds: true, lines }
}

/** Returns lines of policy YAML with row-count thresholds that every accepted run would have passed. */
export function suggestPolicy({ datasets }: History): string[] {
  const suggestions = [...datasets]
    .filter(([, { rows }]) => rows.length > 0)
    .sort(([a], [b]) => compareText(a, b))
    .map(([name, { rows }]) => suggestDatasetPolicy(name, rows))
  if (suggestions.length === 0)
    return [`# The history has no row counts. At least ${MIN_DAY_COUNT} days of row counts are required.`]
  const header = suggestions.some(({ hasThresholds }) => hasThresholds)
    ? 'datasets:'
    : '# Not enough history to suggest thresholds yet.'
  return [header, ...suggestions.flatMap(({ lines }) => lines)]
}
