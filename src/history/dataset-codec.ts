import type { Columns, DatasetHistory, RowMeasurement } from '../model/history.ts'
import type { State } from '../model/state.ts'
import { MINUTE } from '../util/time.ts'
import type { InternTables } from './intern-tables.ts'

type EncodedDataset = State['datasets'][number]

const toEpochMinute = (time: number): number => Math.floor(time / MINUTE)

function encodeSourceCounts(series: RowMeasurement[], { words }: InternTables): EncodedDataset['by_source'] {
  const sourceKeys = new Set<string>()
  for (const { bySource } of series) for (const sourceKey in bySource) sourceKeys.add(sourceKey)
  if (sourceKeys.size === 0) return undefined
  return Array.from(sourceKeys, (sourceKey) => [
    words.internValue(sourceKey),
    ...series.map(
      ({ rows: maxRowCount, bySource }) => maxRowCount - (bySource?.[sourceKey] ?? maxRowCount + 1)
    )
  ])
}

/** Times are truncated to the minute, except the newest, which identifies evidence that is evaluated again. */
export function encodeDatasetHistory(
  name: string,
  { rows: series, weekdayRowCounts, columns: columnsBySource, layouts, seenAt, runId }: DatasetHistory,
  tables: InternTables
): EncodedDataset {
  const { words, times, runs, lists } = tables
  const pairs: number[] = []
  for (const [sourceKey, columns] of Object.entries(columnsBySource)) {
    const triples: number[] = []
    for (const [column, { type, nullable }] of Object.entries(columns))
      triples.push(words.internValue(column), words.internValue(type), Number(nullable ?? -1))
    pairs.push(words.internValue(sourceKey), lists.internValue(triples))
  }
  return {
    name,
    seen: times.internValue(seenAt),
    run: runs.internValue(runId),
    last: times.internValue(series.at(-1)?.time),
    gaps: lists.internValue(
      series.slice(1).map(({ time }, index) => toEpochMinute(time) - toEpochMinute(series[index]?.time ?? 0))
    ),
    rows: series.map(({ rows }, index) => rows - (series[index - 1]?.rows ?? 0)),
    weekdays: weekdayRowCounts,
    layouts,
    by_source: encodeSourceCounts(series, tables),
    columns: pairs
  }
}

function decodeRowCounts(encoded: EncodedDataset, { words, times, lists }: InternTables): RowMeasurement[] {
  const [lastTime = 0, gaps = []] = [times.getValue(encoded.last), lists.getValue(encoded.gaps)]
  const expectedGapCount = Math.max(0, encoded.rows.length - 1)
  if (gaps.length !== expectedGapCount)
    throw new RangeError(`"gaps" has length ${gaps.length}; expected ${expectedGapCount}`)
  let epochMinute = gaps.reduce((minute, gap) => minute - gap, toEpochMinute(lastTime))
  let rowCount = 0
  return encoded.rows.map((delta, index) => {
    rowCount += delta
    epochMinute += index > 0 ? (gaps[index - 1] ?? 0) : 0
    let bySource: RowMeasurement['bySource']
    for (const source of encoded.by_source ?? []) {
      const offset = source[index + 1] ?? -1
      if (offset !== -1) (bySource ??= {})[words.getValue(source[0]) ?? ''] = rowCount - offset
    }
    return { time: index === gaps.length ? lastTime : epochMinute * MINUTE, rows: rowCount, bySource }
  })
}

function decodeColumns(triples: number[], { words }: InternTables): Columns {
  const entries: [string, Columns[string]][] = []
  for (let index = 0; index < triples.length; index += 3) {
    const nullable = triples[index + 2] === -1 ? undefined : triples[index + 2] === 1
    entries.push([
      words.getValue(triples[index]) ?? '',
      { type: words.getValue(triples[index + 1]), nullable }
    ])
  }
  return Object.fromEntries(entries)
}

export function decodeDatasetHistory(encoded: EncodedDataset, tables: InternTables): DatasetHistory {
  const { words, times, runs, lists } = tables
  const columns: DatasetHistory['columns'] = {}
  for (let index = 0; index < encoded.columns.length; index += 2) {
    const sourceKey = words.getValue(encoded.columns[index]) ?? ''
    columns[sourceKey] = decodeColumns(lists.getValue(encoded.columns[index + 1]) ?? [], tables)
  }
  return {
    rows: decodeRowCounts(encoded, tables),
    weekdayRowCounts: encoded.weekdays,
    columns,
    layouts: encoded.layouts,
    seenAt: times.getValue(encoded.seen) ?? 0,
    runId: runs.getValue(encoded.run)
  }
}
