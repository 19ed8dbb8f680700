import type { ProgressHandler, Snapshot } from '../../../model/data-format.ts'
import type { ScanResult } from '../../../model/data-table.ts'
import { canRejectMalformedRows } from '../../../model/files.ts'
import { formatCount, formatNumber } from '../../../util/format.ts'
import type { JsonObject } from '../../../util/json.ts'
import { ColumnTypeCounter } from '../../column-types.ts'
import { DataFileError } from '../../errors.ts'
import { formatRowIds } from '../../structure.ts'
import { type JsonLayout, readRecordChunks } from './records.ts'
import { getJsonCell, parseRow } from './rows.ts'

/** SQLite's limit. A file with more keys probably has data in them. */
const MAX_COLUMN_COUNT = 2000

export const ROW_ID_LABELS: Record<JsonLayout, string> = { array: 'row', lines: 'line' }

export interface JsonProfile {
  /** The keys of all rows, in the order of their first occurrence. */
  columnNames: string[]
  /** The only row, if there is exactly one. */
  singleRow?: JsonObject
  scanResult: ScanResult
}

function addRow(row: JsonObject, typeCounters: Map<string, ColumnTypeCounter>): void {
  for (const column of Object.keys(row)) {
    let typeCounter = typeCounters.get(column)
    if (!typeCounter) typeCounters.set(column, (typeCounter = new ColumnTypeCounter()))
    const cell = getJsonCell(row, column)
    if (cell !== null) typeCounter.addCell(cell)
    if (typeCounters.size > MAX_COLUMN_COUNT)
      throw new DataFileError(
        `The rows exceed the limit of ${formatNumber(MAX_COLUMN_COUNT)} distinct keys. Expected one object per row, with the column names as its keys`
      )
  }
}

function checkSyntax(
  rowIds: number[],
  layout: JsonLayout,
  canReject: boolean
): Pick<ScanResult, 'structureResults' | 'malformedRows'> {
  const name = 'row syntax'
  if (rowIds.length === 0) return { structureResults: [{ name }] }
  const message = `${formatCount(rowIds.length, 'row is not a valid JSON object', 'rows are not valid JSON objects')} (${formatRowIds(ROW_ID_LABELS[layout], rowIds)})`
  if (canReject) return { structureResults: [], malformedRows: { name, rowIds, message } }
  const errorMessage = `${message}. Expected one array of objects, or one object per line, with no NaN, comment or trailing comma. Check that the file is complete`
  return { structureResults: [{ name, failureCount: rowIds.length, errorMessage }] }
}

/** Reads the whole file, because any row can add a column. */
export async function profileFile(
  { path, policy }: Snapshot,
  layout: JsonLayout,
  onProgress: ProgressHandler
): Promise<JsonProfile> {
  const typeCounters = new Map<string, ColumnTypeCounter>()
  const malformedRowIds: number[] = []
  let [rowCount, blankCount] = [0, 0]
  let lastRow: JsonObject | undefined
  for await (const { records, firstRowId, fraction } of readRecordChunks(path, layout)) {
    for (const [index, record] of records.entries()) {
      if (layout === 'lines' && record.trim() === '') blankCount++
      else {
        rowCount++
        lastRow = parseRow(record)
        if (lastRow) addRow(lastRow, typeCounters)
        else malformedRowIds.push(firstRowId + index)
      }
    }
    onProgress('columns', fraction)
  }
  const columnTypes = [...typeCounters].flatMap(([column, typeCounter]) => {
    const type = typeCounter.getType()
    return type ? [[column, type] as const] : []
  })
  const lineCounts = { total: rowCount + blankCount, header: 0, rows: rowCount, blank: blankCount, empty: 0 }
  // A malformed last row means that the file may be truncated.
  const canReject = canRejectMalformedRows(policy) && lastRow !== undefined
  return {
    columnNames: [...typeCounters.keys()],
    singleRow: rowCount === 1 ? lastRow : undefined,
    scanResult: {
      rowCount,
      columnTypes: Object.fromEntries(columnTypes),
      lineCounts: layout === 'lines' ? lineCounts : undefined,
      ...checkSyntax(malformedRowIds, layout, canReject)
    }
  }
}
