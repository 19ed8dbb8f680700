import type { StatementSync } from 'node:sqlite'
import type { Table } from '../../model/data-table.ts'
import type { FileTest } from '../../model/files.ts'
import { formatCount } from '../../util/format.ts'
import { DataFileError } from '../errors.ts'
import {
  type Database,
  isMissingFunctionError,
  loadSqlite,
  quoteIdentifier,
  selectValue
} from '../formats/sqlite/driver.ts'
import { findRowidAlias } from '../formats/sqlite/schema.ts'
import type { QueryRequest, QueryResult } from '../query-process/protocol.ts'
import { findSharedTable } from '../resolve-names.ts'
import { prepareIndexedFiles } from './sql-indexes.ts'
import { assertDistinctJoinKeys } from './sql-join-keys.ts'
import { attachJoinedFiles, type JoinContext } from './sql-joins.ts'
import { createRowTestResult, type TestResult } from './validator.ts'

export interface SqlTestContext extends JoinContext {
  createTempPath: () => string
  /** Runs the query in another process, under the file's timeout. */
  runQuery: (request: Omit<QueryRequest, 'useSpatialite'>) => Promise<QueryResult>
}

const NOT_READ_ONLY_MESSAGE = '"query" must be one SELECT statement that only reads. Change the query'
const LEADING_TRIVIA = /^(?:[\s;]|--[^\n]*(?:\n|$)|\/\*(?:[^*]|\*(?!\/))*\*\/)*/

/** Removes leading whitespace, semicolons and comments. */
const stripLeadingTrivia = (sql: string): string => sql.replace(LEADING_TRIVIA, '')

/** Uses an authorizer, because a read-only connection still allows VACUUM INTO, ATTACH and temporary tables. */
function prepareReadOnlyQuery(
  database: Database,
  query: string
): { statement: StatementSync; readTableNames: Set<string> } {
  const { constants } = loadSqlite()
  const allowedActions = [
    constants.SQLITE_SELECT,
    constants.SQLITE_READ,
    constants.SQLITE_FUNCTION,
    constants.SQLITE_RECURSIVE
  ]
  const readTableNames = new Set<string>()
  let isDenied = false
  try {
    // A virtual table, such as a spatial index, prepares write statements on first use, which the authorizer would deny.
    database.prepare(`EXPLAIN ${query}`)
    database.setAuthorizer((action, tableName) => {
      if (action === constants.SQLITE_READ && tableName) readTableNames.add(tableName)
      isDenied ||= !allowedActions.includes(action)
      return isDenied ? constants.SQLITE_DENY : constants.SQLITE_OK
    })
    const statement = database.prepare(query)
    database.setAuthorizer(null)
    // prepare() ignores any text after the first statement.
    if (stripLeadingTrivia(query.slice(statement.sourceSQL.length)))
      throw new DataFileError(NOT_READ_ONLY_MESSAGE)
    // An unbound parameter is NULL, which would make the test pass.
    if (statement.expandedSQL !== statement.sourceSQL)
      throw new DataFileError('"query" has a parameter with no value. Replace the parameter with a literal')
    return { statement, readTableNames }
  } catch (error) {
    if (isDenied) throw new DataFileError(NOT_READ_ONLY_MESSAGE)
    if (!isMissingFunctionError(error)) throw error
    throw new DataFileError(
      '"query" calls a function that does not exist. For SpatiaLite functions, set "spatialite: true"'
    )
  }
}

/** Whether the first result column of `statement` originates from the row id of `table`. */
function isRowIdQuery(statement: StatementSync, { name, columns, keyColumn, hasRowIds }: Table): boolean {
  const [origin] = statement.columns()
  if (!hasRowIds || origin?.table !== name) return false
  return origin.column === 'rowid' ? !Object.hasOwn(columns, 'rowid') : origin.column === keyColumn
}

/** A UNION reports the column origin of one of its SELECTs only, so each returned id must be verified. */
function containsAllRows(database: Database, { name, columns }: Table, rowIds: number[]): boolean {
  const rowidAlias = findRowidAlias(Object.keys(columns))
  const query = `SELECT count(*) FROM ${quoteIdentifier(name)} WHERE ${rowidAlias} IN (SELECT value FROM json_each(?))`
  return selectValue(database, query, JSON.stringify(rowIds)) === rowIds.length
}

/**
 * Runs `test.query`. The result is row-level if the first column is the row id of `testTable` or, if that is
 * undefined, of the only table that the query reads.
 */
export async function runSqlTest(
  test: FileTest,
  testTable: Table | undefined,
  context: SqlTestContext
): Promise<{ result: TestResult; table?: Table }> {
  const { tableSet, createTempPath, runQuery } = context
  const query = stripLeadingTrivia(test.query ?? '')
  if (!/^(?:select|with)\b/i.test(query)) throw new DataFileError(NOT_READ_ONLY_MESSAGE)
  using resources = new DisposableStack()
  const database = resources.use(await tableSet.openSqlConnection(test, context.checkTimeout))
  const attachedFileCount = await attachJoinedFiles(database, query, test, context)
  const { statement, readTableNames } = prepareReadOnlyQuery(database, query)
  // Throws for a name that two other files have, of which SQLite would silently take the first.
  for (const name of readTableNames) findSharedTable(name, tableSet, context.otherTableSets)
  if (attachedFileCount > 0) assertDistinctJoinKeys(database, statement.sourceSQL)
  const readTables = tableSet.tables.filter(({ name }) => readTableNames.has(name))
  const table = testTable ?? (readTables.length === 1 ? readTables[0] : undefined)
  const { rowCount: resultRowCount, rowIds } = await runQuery({
    databases: prepareIndexedFiles(database, statement.sourceSQL, createTempPath, resources),
    query: statement.sourceSQL,
    collectsRowIds: table !== undefined && isRowIdQuery(statement, table)
  })
  if (table && rowIds && containsAllRows(database, table, rowIds))
    return { result: createRowTestResult(rowIds, table, ['breaks the rule', 'break the rule']), table }
  if (test.on_fail === 'quarantine')
    throw new DataFileError(
      'With "on_fail: quarantine", the first column of "query" must be the rowid. Select it, and set "table"'
    )
  const message = resultRowCount > 0 ? `The query returns ${formatCount(resultRowCount, 'row')}` : undefined
  return { result: { failureCount: resultRowCount, message }, table }
}
