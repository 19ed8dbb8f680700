import { rmSync } from 'node:fs'
import { findNameBoundary, RANGE_OPERATOR, type Token, tokenizeQuery } from '../formats/sql-tokens.ts'
import {
  type Database,
  openDatabase,
  quoteIdentifier,
  selectRows,
  selectValue
} from '../formats/sqlite/driver.ts'
import type { QueryRequest } from '../query-process/protocol.ts'
import { copyToPrivateFile } from '../temp-directory.ts'

// SQLite indexes a join by itself, but scans a table once per outer row for most correlated subqueries.

/** Repeated scans of a smaller table cost less than a copy of its database. */
const MIN_INDEXED_ROWS = 100

const FULL_SCAN = /^(?:SCAN|SEARCH) (.+?)(?: EXISTS)?(?: USING [^(]*)?(?: LEFT-JOIN)?$/
const INDEXABLE_EQUALITY_OPERATOR = /^(?:==?|is|in)$/
const INDEXABLE_FUNCTION = /^(?:lower|upper|trim|abs)$/

/** A row of EXPLAIN QUERY PLAN. */
interface PlanStep {
  id: number
  parent: number
  detail: string
}

interface IndexDefinition {
  schema: string
  table: string
  /** A list of SQL expressions. */
  key: string
}

/** Returns the aliases, in lower case, of the tables that `query` scans in full inside a loop. */
function listRepeatedScans(database: Database, query: string): Set<string> {
  const repeatedStepIds = new Set<number>()
  const loopParentIds = new Set<number>()
  const aliases = new Set<string>()
  for (const { id, parent, detail } of selectRows<PlanStep>(database, `EXPLAIN QUERY PLAN ${query}`)) {
    if (detail.startsWith('CORRELATED') || repeatedStepIds.has(parent)) repeatedStepIds.add(id)
    if (!/^(?:SCAN|SEARCH) /.test(detail)) continue
    const alias = detail.includes('(') ? undefined : FULL_SCAN.exec(detail)?.[1]
    if (alias && (repeatedStepIds.has(id) || loopParentIds.has(parent))) aliases.add(alias.toLowerCase())
    loopParentIds.add(parent)
  }
  return aliases
}

/** Returns the expressions over `columnNames` of `alias` that are an operand of `operator`. */
function listOperands(tokens: Token[], alias: string, columnNames: string[], operator: RegExp): string[] {
  const getText = (index: number): string => tokens[index]?.text ?? ''
  const operands = tokens.flatMap(({ kind, text }, index) => {
    const column = columnNames.find((name) => name.toLowerCase() === text)
    const start = findNameBoundary(tokens, index, -1)
    if (kind !== 'name' || column === undefined || (start < index && getText(index - 2) !== alias)) return []
    const functionName = getText(start - 2)
    const isArgument =
      INDEXABLE_FUNCTION.test(functionName) && getText(start - 1) + getText(index + 1) === '()'
    const neighborIndexes = isArgument ? [start - 3, index + 2] : [start - 1, index + 1]
    if (!neighborIndexes.some((neighborIndex) => operator.test(getText(neighborIndex)))) return []
    return isArgument ? `${functionName}(${quoteIdentifier(column)})` : quoteIdentifier(column)
  })
  return [...new Set(operands)]
}

/** Returns an index on each compared column, and one on all that are compared for equality. SQLite picks among them. */
function listIndexKeys(tokens: Token[], alias: string, columnNames: string[]): string[] {
  const equalityKeys = listOperands(tokens, alias, columnNames, INDEXABLE_EQUALITY_OPERATOR)
  const rangeKeys = listOperands(tokens, alias, columnNames, RANGE_OPERATOR)
  if (equalityKeys.length === 0) return rangeKeys
  return [...equalityKeys, [...equalityKeys, ...rangeKeys.slice(0, 1)].join(', ')]
}

function planIndexes(database: Database, query: string): IndexDefinition[] {
  const tokens = tokenizeQuery(query).filter(({ kind, text }) => kind !== 'name' || text !== 'as')
  const tables = selectRows<{ schema: string; name: string }>(
    database,
    "SELECT schema, name FROM pragma_table_list WHERE type = 'table' AND name NOT LIKE 'sqlite!_%' ESCAPE '!'"
  )
  const definitions = new Map<string, IndexDefinition>()
  for (const alias of listRepeatedScans(database, query)) {
    // An alias follows the name of its table.
    const tableNames = [
      alias,
      ...tokens.filter((_, index) => tokens[index + 1]?.text === alias).map(({ text }) => text)
    ]
    for (const { schema, name: table } of tables.filter(({ name }) =>
      tableNames.includes(name.toLowerCase())
    )) {
      const qualifiedName = `${quoteIdentifier(schema)}.${quoteIdentifier(table)}`
      if (!selectValue(database, `SELECT 1 FROM ${qualifiedName} LIMIT 1 OFFSET ?`, MIN_INDEXED_ROWS - 1))
        continue
      const columns = selectRows<{ name: string }>(
        database,
        'SELECT name FROM pragma_table_info(?, ?)',
        table,
        schema
      )
      for (const key of listIndexKeys(
        tokens,
        alias,
        columns.map(({ name }) => name)
      ))
        definitions.set(`${qualifiedName} ${key}`, { schema, table, key })
    }
  }
  return [...definitions.values()]
}

function createIndexes(path: string, definitions: IndexDefinition[]): void {
  using database = openDatabase(path)
  database.exec('PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF')
  for (const [position, { table, key }] of definitions.entries()) {
    const indexName = `dq_gate_index_${position}`
    database.exec(`CREATE INDEX ${indexName} ON ${quoteIdentifier(table)} (${key}); ANALYZE ${indexName}`)
  }
}

/**
 * Returns the files of `database` for the query process. A file that lacks an index for `query` is replaced by an
 * indexed copy, which `resources` removes: the checked bytes never change.
 */
export function prepareIndexedFiles(
  database: Database,
  query: string,
  createTempPath: () => string,
  resources: DisposableStack
): QueryRequest['databases'] {
  const definitionsBySchema = Map.groupBy(planIndexes(database, query), ({ schema }) => schema)
  return selectRows<{ name: string; file: string }>(
    database,
    "SELECT name, file FROM pragma_database_list WHERE file <> '' ORDER BY seq"
  ).map(({ name, file }) => {
    const definitions = definitionsBySchema.get(name)
    if (!definitions) return { name, file }
    const copyPath = resources.adopt(createTempPath(), (path) => rmSync(path, { force: true }))
    copyToPrivateFile(file, copyPath)
    createIndexes(copyPath, definitions)
    return { name, file: copyPath }
  })
}
