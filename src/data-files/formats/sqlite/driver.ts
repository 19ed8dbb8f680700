import type { DatabaseSync, DatabaseSyncOptions } from 'node:sqlite'
import { memoizeValue } from '../../../util/memoize.ts'

export type Database = DatabaseSync

const [SQLITE_ERROR, SQLITE_BUSY, SQLITE_LOCKED, SQLITE_CORRUPT, SQLITE_NOTADB] = [1, 5, 6, 11, 26]

/** Loads `node:sqlite` on first use, because a flat file needs it only for an `sql` test. */
export const loadSqlite = memoizeValue(() => {
  // eslint-disable-next-line @typescript-eslint/unbound-method -- It is restored below, and not called.
  const { emitWarning } = process
  // Before Node 24.15, which an Actions runner may have, loading the module emits an ExperimentalWarning.
  process.emitWarning = () => undefined
  try {
    return process.getBuiltinModule('node:sqlite')
  } finally {
    process.emitWarning = emitWarning
  }
})

/** Reading an index visits pages in random order, which is much slower with the default 2 MB cache. */
export const CACHE_SIZE_PRAGMA = 'PRAGMA cache_size = -32768'

export const hasSqliteSignature = (header: Buffer): boolean =>
  header.toString('latin1', 0, 16) === 'SQLite format 3\0'

export const openDatabase = (path: string, options: DatabaseSyncOptions = {}): Database =>
  new (loadSqlite().DatabaseSync)(path, { enableForeignKeyConstraints: false, timeout: 2000, ...options })

export const quoteIdentifier = (name: string): string => `"${name.replaceAll('"', '""')}"`

export const selectRows = <Row>(
  database: Database,
  query: string,
  ...parameters: (string | number)[]
): Row[] => database.prepare(query).all(...parameters) as Row[]

export const selectValue = (database: Database, query: string, ...parameters: (string | number)[]): unknown =>
  Object.values(database.prepare(query).get(...parameters) ?? {})[0]

export const hasTable = (database: Database, name: string): boolean =>
  selectValue(
    database,
    "SELECT 1 FROM sqlite_schema WHERE type IN ('table', 'view') AND name = ? COLLATE NOCASE",
    name
  ) === 1

const getPrimaryCode = (error: unknown): number => ((error as { errcode?: number }).errcode ?? 0) & 0xff

export const isBusyError = (error: unknown): boolean =>
  [SQLITE_BUSY, SQLITE_LOCKED].includes(getPrimaryCode(error))

export const isCorruptionError = (error: unknown): boolean =>
  [SQLITE_CORRUPT, SQLITE_NOTADB].includes(getPrimaryCode(error))

/** A virtual table, such as a spatial index, cannot be queried if its shadow tables were dropped. */
export function isQueryableTable(database: Database, name: string): boolean {
  try {
    selectValue(database, `SELECT 1 FROM ${quoteIdentifier(name)} LIMIT 1`)
    return true
  } catch (error) {
    if (getPrimaryCode(error) === SQLITE_ERROR) return false
    throw error
  }
}

export const isMissingFunctionError = (error: unknown): boolean =>
  /^no such function/.test((error as Error).message)
