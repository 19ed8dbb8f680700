import { statSync } from 'node:fs'
import type { StructureCheckResult } from '../../../model/data-table.ts'
import { formatCount, formatList } from '../../../util/format.ts'
import type { QueryProcess } from '../../query-process/index.ts'
import {
  CACHE_SIZE_PRAGMA,
  type Database,
  isCorruptionError,
  isQueryableTable,
  quoteIdentifier,
  selectRows,
  selectValue
} from './driver.ts'
import { listTables } from './schema.ts'

const formatCitation = (requirement: number, isGeoPackage: boolean): string =>
  isGeoPackage ? ` (OGC requirement ${requirement})` : ''

export const createSignatureFailure = (isGeoPackage: boolean): StructureCheckResult => ({
  name: 'integrity',
  errorMessage: `The file is not an SQLite database${formatCitation(1, isGeoPackage)}. Rebuild it`
})

export const createCorruptionFailure = (isGeoPackage: boolean): StructureCheckResult => ({
  name: 'integrity',
  errorMessage: `The database is corrupt or truncated${formatCitation(6, isGeoPackage)}. Rebuild it`
})

/** For a smaller file, starting a process takes longer than the integrity check. */
const PROCESS_THRESHOLD_BYTES = 8 * 2 ** 20
const INTEGRITY_QUERY = "SELECT 1 FROM pragma_integrity_check WHERE integrity_check <> 'ok' LIMIT 1"

/** The check of the whole file throws at a virtual table that cannot be queried, so then each other table is checked. */
function runIntegrityCheck(database: Database): boolean {
  database.exec(CACHE_SIZE_PRAGMA)
  try {
    return selectValue(database, INTEGRITY_QUERY) === undefined
  } catch (error) {
    if (isCorruptionError(error)) throw error
    const tables = listTables(database).filter(({ type }) => type !== 'view')
    const checkableTables = tables.filter(
      ({ name, type }) => type !== 'virtual' || isQueryableTable(database, name)
    )
    if (checkableTables.length === tables.length) throw error
    return checkableTables.every(
      ({ name }) => selectValue(database, `PRAGMA integrity_check(${quoteIdentifier(name)})`) === 'ok'
    )
  }
}

/**
 * Starts SQLite's integrity check in `queryProcess` if the file is large, since it takes as long as the scan. The
 * returned function waits for it, and runs the check in this process if there is no result. SQLite's diagnostic text
 * is discarded, because it can contain key values.
 */
export function startIntegrityCheck(
  database: Database,
  path: string,
  queryProcess: QueryProcess
): () => Promise<boolean> {
  const request = { databases: [{ name: 'main', file: path }], query: INTEGRITY_QUERY, collectsRowIds: false }
  const pendingResult =
    statSync(path).size > PROCESS_THRESHOLD_BYTES
      ? queryProcess.runQuery(request).catch(() => undefined)
      : undefined
  return async () => {
    const result = await pendingResult
    if (result) return result.rowCount === 0
    try {
      return runIntegrityCheck(database)
    } catch (error) {
      if (isCorruptionError(error)) return false
      throw error
    }
  }
}

export function checkForeignKeys(database: Database, isGeoPackage: boolean): StructureCheckResult {
  const name = 'foreign keys'
  const citation = formatCitation(7, isGeoPackage)
  try {
    const violations = selectRows<{ child: string; parent: string; rowCount: number }>(
      database,
      'SELECT "table" AS child, parent, count(*) AS rowCount FROM pragma_foreign_key_check GROUP BY 1, 2'
    )
    if (violations.length === 0) return { name }
    const descriptions = violations.map(
      ({ child, parent, rowCount }) =>
        `${formatCount(rowCount, 'row')} of ${child} with no match in ${parent}`
    )
    const failureCount = violations.reduce((sum, { rowCount }) => sum + rowCount, 0)
    return {
      name,
      failureCount,
      errorMessage: `Found ${formatList(descriptions)}${citation}. Correct or remove them`
    }
  } catch (error) {
    if (!(error as Error).message.includes('foreign key mismatch')) throw error
    return {
      name,
      errorMessage: `A foreign key references columns that are not a unique key${citation}. Correct its definition`
    }
  }
}
