import type { CsvOptions } from '../../../model/csv-options.ts'
import type { ScanResult } from '../../../model/data-table.ts'
import { ColumnTypeCounter } from '../../column-types.ts'
import { CellReader } from './cell-reader.ts'
import type { CsvDialect } from './dialect.ts'
import type { PackedBatch } from './packed-batch.ts'
import { readRecordChunks } from './records.ts'
import { RowSelector } from './rows.ts'

/** Plain data, so that it can be sent to a worker. */
export interface ScanRequest {
  path: string
  dialect: CsvDialect
  options: CsvOptions
  columnIndexes: number[]
  canRejectMalformedRows: boolean
  needsClassCounts: boolean
}

export interface ScanSummary {
  result: ScanResult
  /** For each column, its `ColumnTypeCounter.counts`. Empty unless `needsClassCounts`. */
  classCounts: Float64Array[]
}

/** Reads the whole file, and passes the requested cells of its well-formed rows to `onBatch`. */
export async function scanCsv(
  request: ScanRequest,
  onBatch: (batch: PackedBatch) => void
): Promise<ScanSummary> {
  const { path, dialect, columnIndexes } = request
  const rowSelector = new RowSelector(dialect, request.canRejectMalformedRows)
  const cellReader = new CellReader(request.options)
  const counters = request.needsClassCounts ? dialect.header.map(() => new ColumnTypeCounter()) : []
  for await (const { chunk, fraction } of readRecordChunks(path, dialect)) {
    const rows = rowSelector.selectRows(chunk)
    if (rowSelector.hasUnclosedQuote) break
    if (rows.rowIds.length > 0)
      onBatch({ ...cellReader.readCells(chunk, rows, columnIndexes, counters), fraction })
  }
  return { result: rowSelector.getResult(), classCounts: counters.map(({ counts }) => counts) }
}
