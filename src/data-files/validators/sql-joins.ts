import type { TableSet } from '../../model/data-table.ts'
import type { FileTest } from '../../model/files.ts'
import { DataFileError } from '../errors.ts'
import type { Database } from '../formats/sqlite/driver.ts'
import { resolveSharedTable } from '../resolve-names.ts'

export interface JoinContext {
  tableSet: TableSet
  /** The other readable files of the policy. */
  otherTableSets: TableSet[]
  /** Throws if the timeout of the test's file has expired. */
  checkTimeout: () => void
}

/** SQLite's default for SQLITE_MAX_ATTACHED. */
const MAX_ATTACHED_COUNT = 10

/** Returns the first table of `query` that `database` lacks. Any other error is left to the caller's `prepare`. */
function findMissingTable(database: Database, query: string): string | undefined {
  try {
    database.prepare(`EXPLAIN ${query}`)
    return undefined
  } catch (error) {
    return /^no such table: ([^]+)/.exec((error as Error).message)?.[1]
  }
}

/** Loads and attaches to `database` only the files of `otherTableSets` whose tables `query` reads. Returns their count. */
export async function attachJoinedFiles(
  database: Database,
  query: string,
  test: FileTest,
  { tableSet, otherTableSets, checkTimeout }: JoinContext
): Promise<number> {
  const openTableSets = [tableSet]
  for (let tableName; (tableName = findMissingTable(database, query)) !== undefined;) {
    const owner = resolveSharedTable(tableName, tableSet, otherTableSets).tableSet
    if (openTableSets.includes(owner)) break
    if (openTableSets.length > MAX_ATTACHED_COUNT)
      throw new DataFileError(
        `"query" reads more than ${MAX_ATTACHED_COUNT} other files. Split it into several tests`
      )
    using ownerDatabase = await owner.openSqlConnection(test, checkTimeout)
    database.prepare('ATTACH ? AS ?').run(ownerDatabase.location(), `file_${openTableSets.push(owner)}`)
  }
  return openTableSets.length - 1
}
