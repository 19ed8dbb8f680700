import { findBySource, type RowMeasurement } from '../../model/history.ts'
import type { RowCountPolicy } from '../../model/policy.ts'
import { DAY, WEEKDAYS } from '../../util/time.ts'
import { getUtcDay } from '../timestamps.ts'

export const MEDIAN_RUN_COUNT = 30

/** A value of `row_count.against`. */
export type BaselineMethod = NonNullable<RowCountPolicy['against']>

function computeMedian(values: number[]): number | undefined {
  const sorted = values.toSorted((a, b) => a - b)
  const [low, high] = [sorted[(sorted.length - 1) >> 1], sorted[sorted.length >> 1]]
  return low === undefined || high === undefined ? undefined : (low + high) / 2
}

/** Returns the row count that a measurement at `time` is compared with. `series` is ordered oldest first. */
export function computeBaselineRowCount(
  series: RowMeasurement[],
  time: number,
  method: BaselineMethod = 'previous'
): number | undefined {
  if (method === 'previous') return series.at(-1)?.rows
  if (method === 'median') return computeMedian(series.slice(-MEDIAN_RUN_COUNT).map(({ rows }) => rows))
  const currentDay = getUtcDay(time)
  const sameWeekday = series.filter((entry) => (getUtcDay(entry.time) - currentDay) % 7 === 0)
  // Use one count per day, and the current day only if no earlier week exists, so that hourly runs do not skew the median.
  const rowCountsByDay = new Map(sameWeekday.map((entry) => [getUtcDay(entry.time), entry.rows]))
  if (rowCountsByDay.size > 1) rowCountsByDay.delete(currentDay)
  return computeMedian([...rowCountsByDay.values()])
}

const getWeekday = (time: number): number => new Date(time).getUTCDay()

/**
 * Estimates the baseline of a weekday that has no count since `series` was reset: the latest count, scaled by the
 * ratio of the two weekdays in `weekdayRowCounts`. Returns undefined if `series` was never reset.
 */
export function estimateWeekdayRowCount(
  series: RowMeasurement[],
  time: number,
  weekdayRowCounts: number[] | undefined
): number | undefined {
  const latest = series.at(-1)
  if (!latest || !weekdayRowCounts) return undefined
  const [currentMedian = -1, latestMedian = -1] = [time, latest.time].map(
    (value) => weekdayRowCounts[getWeekday(value)]
  )
  return currentMedian < 0 || latestMedian <= 0
    ? latest.rows
    : Math.round((latest.rows * currentMedian) / latestMedian)
}

/** Returns the baseline of each weekday, from Sunday, or -1 if it has none. A reset at `resetTime` preserves these. */
export function computeWeekdayRowCounts(
  series: RowMeasurement[],
  resetTime: number,
  previousRowCounts: number[] | undefined
): number[] {
  return WEEKDAYS.map((_, weekday) => {
    const time = resetTime + ((weekday - getWeekday(resetTime) + 7) % 7) * DAY
    const rowCount =
      computeBaselineRowCount(series, time, 'weekday_median') ??
      estimateWeekdayRowCount(series, time, previousRowCounts)
    return Math.round(rowCount ?? -1)
  })
}

/** Returns the counts of `sourceKey`. An unknown source uses another source of its engine, or else the largest count. */
export function filterSeriesBySource(sourceKey: string, series: RowMeasurement[]): RowMeasurement[] {
  const isKnownSource = series.some(({ bySource }) => bySource?.[sourceKey] !== undefined)
  return series.flatMap(({ time, rows, bySource }) => {
    if (!bySource) return { time, rows }
    const rowCount = isKnownSource ? bySource[sourceKey] : (findBySource(bySource, sourceKey) ?? rows)
    return rowCount === undefined ? [] : { time, rows: rowCount }
  })
}
