import {
  type DataFormatId,
  findFormatByExtension,
  getFlatTableName,
  type OpenOptions,
  type Snapshot
} from '../../../model/data-format.ts'
import type { RowBatch, Table, TableSet } from '../../../model/data-table.ts'
import { type FilePolicy, type FileTest, getTestColumns } from '../../../model/files.ts'
import { parseIsoTime, parsePlainNumber } from '../../cells.ts'
import { DataFileError } from '../../errors.ts'
import { isBlockingFailure } from '../../structure.ts'
import { createEmptyBatch } from '../batches.ts'
import { createSqlConnector } from '../flat-database.ts'
import { listQueryNames } from '../sql-tokens.ts'
import { type JsonProfile, profileFile, ROW_ID_LABELS } from './profile.ts'
import { detectLayout, readRecordChunks, type RecordChunk } from './records.ts'
import { getJsonCell, parseRow } from './rows.ts'

function createBatch({ records, firstRowId }: RecordChunk, columns: string[]): RowBatch {
  const batch = createEmptyBatch(columns.length)
  for (const [index, record] of records.entries()) {
    const row = parseRow(record)
    if (!row) continue
    batch.rowIds.push(firstRowId + index)
    columns.forEach((column, columnIndex) => batch.columns[columnIndex]?.push(getJsonCell(row, column)))
  }
  return batch
}

const describeColumns = (names: string[]): Table['columns'] =>
  Object.fromEntries(names.map((name) => [name, {}]))

/** A file with no rows names no columns, so it is given every name that `tests` could mean. */
function assumeColumns(tests: FileTest[]): Table['columns'] {
  const names = tests.flatMap((test) => [...getTestColumns(test), ...listQueryNames(test.query ?? '')])
  return describeColumns(names.map((name) => name.toLowerCase()).filter((name) => name !== 'rowid'))
}

/** An API response, such as an error or `{"data": [...]}`, would otherwise pass as one row of JSON Lines. */
function assertNotSingleDocument({ singleRow }: JsonProfile, { path }: FilePolicy): void {
  if (singleRow && findFormatByExtension(path) !== 'jsonl')
    throw new DataFileError(
      'The file is one JSON object, not an array of rows. Extract the array, as with "jq .data", or name the file .jsonl if the object is its only row'
    )
}

/** Opens the file as one table. A row's id is its line in JSON Lines, and its 1-based position in an array. */
export async function openJsonTables(
  snapshot: Snapshot,
  { createTempPath, onProgress }: OpenOptions
): Promise<TableSet & { formatId: DataFormatId }> {
  const { path, policy } = snapshot
  const layout = await detectLayout(path)
  const profile = await profileFile(snapshot, layout, onProgress)
  if (layout === 'lines') assertNotSingleDocument(profile, policy)
  const { structureResults, ...scanResult } = profile.scanResult
  const hasUnknownColumns = scanResult.rowCount === 0
  const table: Table = {
    name: getFlatTableName(policy),
    columns: hasUnknownColumns ? assumeColumns(policy.tests ?? []) : describeColumns(profile.columnNames),
    hasUnknownColumns,
    rowIdLabel: ROW_ID_LABELS[layout],
    hasRowIds: true,
    hasGeometry: false,
    getNumberParser: () => parsePlainNumber,
    getTimeParser: () => Promise.resolve(parseIsoTime),
    async scanRows(columns, { onBatch }) {
      if (onBatch) {
        for await (const chunk of readRecordChunks(path, layout)) {
          onBatch(createBatch(chunk, columns))
          onProgress('rows', chunk.fraction)
        }
      }
      return { ...scanResult, structureResults: [] }
    }
  }
  return {
    formatId: layout === 'array' ? 'json' : 'jsonl',
    structureResults: structureResults.map((result) => ({ ...result, table: table.name })),
    tables: structureResults.some(isBlockingFailure) ? [] : [table],
    // The test can be that of another file, which joins this one.
    openSqlConnection: hasUnknownColumns
      ? (test, checkTimeout) =>
          createSqlConnector(
            { ...table, columns: assumeColumns([test]) },
            policy,
            createTempPath
          )(test, checkTimeout)
      : createSqlConnector(table, policy, createTempPath),
    [Symbol.dispose]: () => undefined
  }
}
