import type { RowBatch, Table, TableSet } from '../model/data-table.ts'
import type { FilePolicy } from '../model/files.ts'
import { openReadOnlyDatabase } from './formats/sqlite/connect.ts'
import { openDatabase, quoteIdentifier, selectRows } from './formats/sqlite/driver.ts'
import { findRowidAlias } from './formats/sqlite/schema.ts'
import { copyToPrivateFile } from './temp-directory.ts'

/** By table name, the ids of the rows to exclude. */
export type ExcludedRowIds = Map<string, Set<number>>

function filterBatch({ rowIds, columns }: RowBatch, excludedIds: Set<number>): RowBatch {
  const isKept = rowIds.map((rowId) => !excludedIds.has(rowId))
  const filterValues = <Value>(values: Value[]): Value[] => values.filter((_, rowIndex) => isKept[rowIndex])
  return { rowIds: filterValues(rowIds), columns: columns.map(filterValues) }
}

const filterTable = (table: Table, excludedIds = new Set<number>()): Table => ({
  ...table,
  scanRows: (columns, { onBatch }) =>
    table.scanRows(columns, { onBatch: onBatch && ((batch) => onBatch(filterBatch(batch, excludedIds))) })
})

/** Triggers are dropped, because they could modify other rows. */
function deleteRows(path: string, tables: Table[], excludedRowIds: ExcludedRowIds): void {
  using database = openDatabase(path)
  database.exec('PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF')
  const triggers = selectRows<{ name: string }>(
    database,
    "SELECT name FROM sqlite_schema WHERE type = 'trigger'"
  )
  for (const { name } of triggers) database.exec(`DROP TRIGGER ${quoteIdentifier(name)}`)
  for (const { name, columns } of tables.filter(({ hasRowIds }) => hasRowIds)) {
    const rowidAlias = findRowidAlias(Object.keys(columns))
    database
      .prepare(`DELETE FROM ${quoteIdentifier(name)} WHERE ${rowidAlias} IN (SELECT value FROM json_each(?))`)
      .run(JSON.stringify([...(excludedRowIds.get(name) ?? [])]))
  }
}

/**
 * Returns a view of `tableSet` without `excludedRowIds`, in which the other rows keep their ids. An `sql` test
 * queries a copy of the database, which is written to `getCopyPath()`.
 */
export function excludeRows(
  tableSet: TableSet,
  excludedRowIds: ExcludedRowIds,
  policy: FilePolicy,
  getCopyPath: () => string
): TableSet {
  if (excludedRowIds.size === 0) return tableSet
  let copiedPath: string | undefined
  return {
    structureResults: [],
    tables: tableSet.tables.map((table) => filterTable(table, excludedRowIds.get(table.name))),
    async openSqlConnection(test, checkTimeout) {
      using database = await tableSet.openSqlConnection(test, checkTimeout)
      // A flat file has one database for each set of column types that its queries need.
      if (copiedPath !== database.location()) {
        copiedPath = database.location() ?? ''
        copyToPrivateFile(copiedPath, getCopyPath())
        deleteRows(getCopyPath(), tableSet.tables, excludedRowIds)
      }
      return openReadOnlyDatabase(getCopyPath(), test.spatialite ?? policy.spatialite)
    },
    [Symbol.dispose]: () => undefined
  }
}
