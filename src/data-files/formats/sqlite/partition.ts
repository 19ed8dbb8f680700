import type { PartitionPaths, RejectedRows, Snapshot } from '../../../model/data-format.ts'
import { DataFileError } from '../../errors.ts'
import { copyToPrivateFile } from '../../temp-directory.ts'
import { readLayers } from '../geopackage/layer.ts'
import { refreshRegistries } from '../geopackage/refresh-registries.ts'
import { detectGeoPackage } from '../geopackage/registries.ts'
import { type Database, openDatabase, quoteIdentifier, selectRows, selectValue } from './driver.ts'
import { checkForeignKeys } from './integrity.ts'
import { listDataTables, listTables, type TableSchema } from './schema.ts'

/** Modifies one table, whose rejected rows are listed in `temp.dq_rejects`. */
type TableFilter = (database: Database, schema: TableSchema, rejectedRows: RejectedRows) => void

function loadRejectedRows(
  database: Database,
  { name, rowidAlias }: TableSchema,
  { failedTests }: RejectedRows
): void {
  if (!rowidAlias && failedTests.size > 0)
    throw new DataFileError(
      `rows cannot be removed from ${name}, which is a view or has no usable rowid. Use "on_fail: abort"`
    )
  database.exec('DELETE FROM temp.dq_rejects')
  const insertStatement = database.prepare('INSERT INTO temp.dq_rejects VALUES (?, ?)')
  for (const [rowId, testLabels] of failedTests) insertStatement.run(rowId, testLabels)
}

/** An external-content FTS index is updated by triggers, so it would still match the removed rows. */
function rebuildFullTextIndexes(database: Database): void {
  for (const { name } of listTables(database).filter(({ type }) => type === 'virtual')) {
    const definition = String(selectValue(database, 'SELECT sql FROM sqlite_schema WHERE name = ?', name))
    if (/\bUSING\s+fts[45]\b.*\bcontent\s*=\s*["'`]?\w/is.test(definition))
      database.exec(`INSERT INTO ${quoteIdentifier(name)} (${quoteIdentifier(name)}) VALUES ('rebuild')`)
  }
}

/**
 * Applies `filterTable` to each table in `rejectedRowsByTable`. Triggers are dropped and then recreated, because
 * they could modify validated rows. VACUUM removes the deleted rows from the file.
 */
async function filterDatabase(
  database: Database,
  rejectedRowsByTable: Map<string, RejectedRows>,
  filterTable: TableFilter
): Promise<void> {
  database.exec(`
    PRAGMA synchronous = OFF; PRAGMA secure_delete = ON; PRAGMA cache_size = -65536; BEGIN;
    CREATE TEMP TABLE dq_rejects (id INTEGER PRIMARY KEY, tests TEXT)`)
  const triggers = selectRows<{ name: string; sql: string }>(
    database,
    "SELECT name, sql FROM sqlite_schema WHERE type = 'trigger'"
  )
  for (const { name } of triggers) database.exec(`DROP TRIGGER ${quoteIdentifier(name)}`)
  const isGeoPackage = detectGeoPackage(database)
  const layers = isGeoPackage ? readLayers(database) : undefined
  for (const schema of listDataTables(database, isGeoPackage)) {
    const rejectedRows = rejectedRowsByTable.get(schema.name)
    if (!rejectedRows) continue
    loadRejectedRows(database, schema, rejectedRows)
    if (schema.isView) continue
    filterTable(database, schema, rejectedRows)
    if (layers) await refreshRegistries(database, schema, layers.get(schema.name.toLowerCase()))
  }
  for (const { sql } of triggers) database.prepare(sql).run()
  database.exec('COMMIT; VACUUM')
  // This follows VACUUM, which may change rowids.
  rebuildFullTextIndexes(database)
}

const deleteRejectedRows: TableFilter = (database, { name, rowidAlias }) =>
  database.exec(
    `DELETE FROM ${quoteIdentifier(name)} WHERE ${rowidAlias} IN (SELECT id FROM temp.dq_rejects)`
  )

const keepRejectedRows: TableFilter = (
  database,
  { name, rowidAlias },
  { failedTests, failedTestsColumn }
) => {
  const tableName = quoteIdentifier(name)
  if (failedTests.size === 0) return database.exec(`DELETE FROM ${tableName}`)
  database.exec(`
    DELETE FROM ${tableName} WHERE ${rowidAlias} NOT IN (SELECT id FROM temp.dq_rejects);
    ALTER TABLE ${tableName} ADD COLUMN ${failedTestsColumn} TEXT;
    UPDATE ${tableName} SET ${failedTestsColumn} = (SELECT tests FROM temp.dq_rejects WHERE dq_rejects.id = ${tableName}.${rowidAlias})`)
}

function assertForeignKeys(path: string): void {
  using database = openDatabase(path)
  const { errorMessage } = checkForeignKeys(database, detectGeoPackage(database))
  if (errorMessage)
    throw new DataFileError(`removing the rejected rows would violate a foreign key. ${errorMessage}`)
}

/** Both output files are databases with the format and schema of the snapshot. */
export async function partitionDatabase(
  { path }: Snapshot,
  rejectedRowsByTable: Map<string, RejectedRows>,
  { keptPath, rejectedPath }: PartitionPaths
): Promise<void> {
  const writeFilteredCopy = async (
    copyPath: string,
    tables: Map<string, RejectedRows>,
    filterTable: TableFilter
  ): Promise<void> => {
    copyToPrivateFile(path, copyPath)
    using database = openDatabase(copyPath)
    await filterDatabase(database, tables, filterTable)
  }
  const affectedTables = new Map(
    [...rejectedRowsByTable].filter(([, { failedTests }]) => failedTests.size > 0)
  )
  await writeFilteredCopy(keptPath, affectedTables, deleteRejectedRows)
  assertForeignKeys(keptPath)
  if (rejectedPath) await writeFilteredCopy(rejectedPath, rejectedRowsByTable, keepRejectedRows)
}
