import { computeWeekdayRowCounts, MEDIAN_RUN_COUNT } from '../evaluation/drift/row-count-baseline.ts'
import { diffColumns, findBaselineColumns } from '../evaluation/drift/schema-drift.ts'
import type { AcceptedMeasurements } from '../evaluation/accepted-measurements.ts'
import { type FileTimestamps, getUtcDay, isNewMeasurement } from '../evaluation/timestamps.ts'
import { getDatasetKey, inheritColumnTypes, type Measurement } from '../model/dataset.ts'
import type { Columns, DatasetHistory, RowMeasurement } from '../model/history.ts'

/** These and `MEDIAN_RUN_COUNT` bound the size of a dataset's history. */
const DAILY_COUNT_RETENTION_DAYS = 35
const MAX_ABSENT_SOURCE_COUNT = 5

type ColumnsBySource = DatasetHistory['columns']

/** Keeps the last `MEDIAN_RUN_COUNT` entries for `median`, and before them the last entry of each day for `weekday_median`. */
function pruneSeries(series: RowMeasurement[]): RowMeasurement[] {
  const latestDay = getUtcDay(series.at(-1)?.time ?? 0)
  return series.filter(
    ({ time }, index) =>
      index >= series.length - MEDIAN_RUN_COUNT ||
      (latestDay - getUtcDay(time) <= DAILY_COUNT_RETENTION_DAYS &&
        getUtcDay(series[index + 1]?.time ?? 0) !== getUtcDay(time))
  )
}

/** Returns undefined if the file of any of `measurements` has no timestamp. */
function findNewestTimestamp(
  measurements: Measurement[],
  fileTimestamps: FileTimestamps
): number | undefined {
  const newestTime = measurements.reduce(
    (time, { source }) => Math.max(time, fileTimestamps.get(source) ?? Infinity),
    0
  )
  return newestTime === Infinity ? undefined : newestTime
}

const findMaxRowCount = (sourceCounts: [sourceKey: string, rowCount: number][]): number =>
  sourceCounts.reduce((max, [, rowCount]) => Math.max(max, rowCount), 0)

function appendRowCounts(
  series: RowMeasurement[],
  measurements: Measurement[],
  fileTimestamps: FileTimestamps,
  now: number
): RowMeasurement[] {
  if (measurements.length === 0) return series
  const measuredAt = findNewestTimestamp(measurements, fileTimestamps)
  const sourceCounts = measurements.map(({ sourceKey, rows = 0 }): [string, number] => [sourceKey, rows])
  const latest = series.at(-1)
  const isSameValue = sourceCounts.every(
    ([sourceKey, rowCount]) => rowCount === (latest?.bySource?.[sourceKey] ?? latest?.rows)
  )
  if (latest && !isNewMeasurement(measuredAt, isSameValue, latest.time, now)) return series
  const maxRowCount = findMaxRowCount(sourceCounts)
  const bySource = Object.fromEntries(sourceCounts)
  // Store `bySource` if row counts differ, or if a source with its own earlier count is absent from this run.
  const needsSourceCounts =
    sourceCounts.some(([, rowCount]) => rowCount !== maxRowCount) ||
    series.some(
      (entry) => entry.bySource && Object.keys(entry.bySource).some((sourceKey) => !(sourceKey in bySource))
    )
  const time = measuredAt ?? Math.max(now, (latest?.time ?? 0) + 1)
  return pruneSeries([
    ...series,
    { time, rows: maxRowCount, bySource: needsSourceCounts ? bySource : undefined }
  ])
}

/** Keeps only the counts in `bySource` that belong to sources other than those of `measurements`. */
function resetRowCounts(series: RowMeasurement[], measurements: Measurement[]): RowMeasurement[] {
  const resetKeys = new Set(measurements.map(({ sourceKey }) => sourceKey))
  return series.flatMap(({ time, bySource = {} }) => {
    const otherCounts = Object.entries(bySource).filter(([sourceKey]) => !resetKeys.has(sourceKey))
    return otherCounts.length > 0
      ? { time, rows: findMaxRowCount(otherCounts), bySource: Object.fromEntries(otherCounts) }
      : []
  })
}

function replaceColumns(storedColumns: ColumnsBySource, measurements: Measurement[]): ColumnsBySource {
  if (measurements.length === 0) return storedColumns
  const measuredColumns = new Map(
    measurements.map(({ sourceKey, columns = {} }) => [
      sourceKey,
      inheritColumnTypes(columns, storedColumns[sourceKey])
    ])
  )
  const absentSources = Object.entries(storedColumns).filter(([sourceKey]) => !measuredColumns.has(sourceKey))
  return Object.fromEntries([...absentSources.slice(-MAX_ABSENT_SOURCE_COUNT), ...measuredColumns])
}

/** Keeps a layout only for the sources in `columns`, which bounds their number. */
function replaceLayouts(
  storedLayouts: DatasetHistory['layouts'],
  measurements: Measurement[],
  columns: ColumnsBySource
): DatasetHistory['layouts'] {
  const layouts = new Map(Object.entries(storedLayouts ?? {}).filter(([sourceKey]) => sourceKey in columns))
  for (const { sourceKey, layout } of measurements)
    if (layout) layouts.set(sourceKey, layout)
    else layouts.delete(sourceKey)
  return layouts.size > 0 ? Object.fromEntries(layouts) : undefined
}

/** Applies the column changes in `measurements` to every source, without types, so that one override covers all sources. */
function applyColumnChanges(storedColumns: ColumnsBySource, measurements: Measurement[]): ColumnsBySource {
  const changes = measurements.flatMap(({ sourceKey, columns = {} }) => [
    ...diffColumns(findBaselineColumns(storedColumns, sourceKey) ?? columns, columns)
  ])
  const changedKeys = new Set(changes.map(({ column }) => getDatasetKey(column)))
  const untypedColumns = measurements
    .flatMap(({ columns = {} }) => Object.keys(columns))
    .filter((name) => changedKeys.has(getDatasetKey(name)))
    .map((name) => [name, {}] as const)
  const applyChanges = (columns: Columns): Columns =>
    Object.fromEntries([
      ...Object.entries(columns).filter(([name]) => !changedKeys.has(getDatasetKey(name))),
      ...untypedColumns
    ])
  return Object.fromEntries(
    Object.entries(storedColumns).map(([sourceKey, columns]) => [sourceKey, applyChanges(columns)])
  )
}

/** Returns `stored` with the accepted measurements added, or unchanged if they are older than it. */
export function updateDatasetHistory(
  stored: DatasetHistory | undefined,
  accepted: AcceptedMeasurements,
  fileTimestamps: FileTimestamps,
  now: number,
  runId?: number
): DatasetHistory | undefined {
  const rowMeasurements = accepted.measurements.filter(({ rows }) => rows !== undefined)
  const columnMeasurements = accepted.measurements.filter(({ columns }) => columns)
  const measurements = rowMeasurements.concat(columnMeasurements)
  const measuredAt = findNewestTimestamp(measurements, fileTimestamps)
  if (measurements.length === 0 || (stored && !isNewMeasurement(measuredAt, false, stored.seenAt, now)))
    return stored
  let { rows = [], columns = {}, weekdayRowCounts } = stored ?? {}
  if (accepted.isRowCountChangeApproved) {
    weekdayRowCounts = computeWeekdayRowCounts(rows, measuredAt ?? now, weekdayRowCounts)
    rows = resetRowCounts(rows, rowMeasurements)
  }
  if (accepted.isSchemaChangeApproved) columns = applyColumnChanges(columns, columnMeasurements)
  columns = replaceColumns(columns, columnMeasurements)
  return {
    rows: appendRowCounts(rows, rowMeasurements, fileTimestamps, now),
    weekdayRowCounts,
    columns,
    layouts: replaceLayouts(stored?.layouts, columnMeasurements, columns),
    seenAt: measuredAt ?? now,
    runId
  }
}
