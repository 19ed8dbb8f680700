import type { Table, TableSet } from '../../model/data-table.ts'
import type { FilePolicy } from '../../model/files.ts'
import { SqlColumn, type StorageType } from './sql-columns.ts'
import { findColumnUsages, parseQuery } from './sql-usage.ts'
import { openReadOnlyDatabase } from './sqlite/connect.ts'
import { openDatabase, quoteIdentifier } from './sqlite/driver.ts'
import { findRowidAlias } from './sqlite/schema.ts'

type TypedColumn = [column: SqlColumn, storageType: StorageType]

async function inspectColumns(table: Table, checkTimeout: () => void): Promise<SqlColumn[]> {
  const columnNames = Object.keys(table.columns)
  const sqlColumns = await Promise.all(columnNames.map((name) => SqlColumn.create(table, name)))
  const { hasStaleParsers } = await table.scanRows(columnNames, {
    onBatch({ rowIds, columns }) {
      checkTimeout()
      for (const [columnIndex, sqlColumn] of sqlColumns.entries()) {
        rowIds.forEach((rowId, rowIndex) => {
          const cell = columns[columnIndex]?.[rowIndex] ?? null
          if (cell !== null) sqlColumn.inspectCell(cell, rowId)
        })
      }
    }
  })
  return hasStaleParsers ? inspectColumns(table, checkTimeout) : sqlColumns
}

/** Copies `table` into a new database, with its row ids as rowids. Returns `databasePath`. */
async function loadIntoDatabase(
  table: Table,
  typedColumns: TypedColumn[],
  databasePath: string,
  checkTimeout: () => void
): Promise<string> {
  const columnNames = typedColumns.map(([{ name }]) => name)
  using database = openDatabase(databasePath)
  const tableName = quoteIdentifier(table.name)
  const definitions = typedColumns.map(
    ([{ name }, storageType]) => `${quoteIdentifier(name)} ${storageType === 'DATE' ? 'TEXT' : storageType}`
  )
  database.exec(`
    PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN;
    CREATE TABLE ${tableName} (${definitions.join(', ')})`)
  const insertStatement = database.prepare(
    `INSERT INTO ${tableName} (${findRowidAlias(columnNames)}, ${columnNames.map(quoteIdentifier).join(', ')}) VALUES (?${', ?'.repeat(columnNames.length)})`
  )
  await table.scanRows(columnNames, {
    onBatch({ rowIds, columns }) {
      checkTimeout()
      rowIds.forEach((rowId, rowIndex) => {
        const values = typedColumns.map(([sqlColumn, storageType], columnIndex) => {
          const cell = columns[columnIndex]?.[rowIndex] ?? null
          return cell === null ? null : sqlColumn.convertCell(cell, storageType)
        })
        insertStatement.run(rowId, ...values)
      })
    }
  })
  database.exec('COMMIT')
  return databasePath
}

/** Returns `openSqlConnection` for a flat file. Queries that need the same storage types share one database. */
export function createSqlConnector(
  table: Table,
  policy: FilePolicy,
  createTempPath: () => string
): TableSet['openSqlConnection'] {
  let sqlColumns: SqlColumn[] | undefined
  const databasePaths = new Map<string, string>()
  return async ({ query = '', spatialite = policy.spatialite }, checkTimeout) => {
    sqlColumns ??= await inspectColumns(table, checkTimeout)
    const parsedQuery = parseQuery(query)
    const typedColumns = sqlColumns.map((column): TypedColumn => [
      column,
      column.selectStorageType(findColumnUsages(parsedQuery, column.name), query)
    ])
    const key = typedColumns.map(([, storageType]) => storageType).join()
    const path =
      databasePaths.get(key) ?? (await loadIntoDatabase(table, typedColumns, createTempPath(), checkTimeout))
    databasePaths.set(key, path)
    return openReadOnlyDatabase(path, spatialite)
  }
}
