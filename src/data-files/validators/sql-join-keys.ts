import { DataFileError } from '../errors.ts'
import { PADDED_NUMBER_TYPE } from '../formats/sql-columns.ts'
import { type Database, quoteIdentifier, selectRows, selectValue } from '../formats/sqlite/driver.ts'
import { analyzeProgram, type Instruction } from './sql-bytecode.ts'

interface AttachedColumn {
  schema: string
  tableName: string
  name: string
  /** Null for the row id of an index. */
  type: string | null
}

const TEXT_TYPE = /char|clob|text/i
const NUMBER_TYPE = /int|real|floa|doub|^numeric|decimal/i

/** Returns the column of each field of the table or index at `rootPage`. */
function listFields(database: Database, databaseIndex: number, rootPage: number): AttachedColumn[][] {
  const schema = String(
    selectValue(database, 'SELECT name FROM pragma_database_list WHERE seq = ?', databaseIndex)
  )
  // An index and a WITHOUT ROWID table have their own order of fields.
  return selectRows<AttachedColumn>(
    database,
    `SELECT ?1 AS schema, s.tbl_name AS tableName, c.name, c.type
     FROM ${quoteIdentifier(schema)}.sqlite_schema s
     LEFT JOIN pragma_index_xinfo(s.name, ?1) i
     LEFT JOIN pragma_table_info(s.tbl_name, ?1) c ON i.cid IS NULL OR i.cid = c.cid
     WHERE s.rootpage = ?2 ORDER BY i.seqno, c.cid`,
    schema,
    rootPage
  ).map((column) => [column])
}

function hasZeroPaddedValue(database: Database, { schema, tableName, name }: AttachedColumn): boolean {
  const [table, column] = [`${quoteIdentifier(schema)}.${quoteIdentifier(tableName)}`, quoteIdentifier(name)]
  const query = `SELECT 1 FROM ${table} WHERE ${column} GLOB '0[0-9]*' AND ${column} NOT GLOB '*[^0-9]*' LIMIT 1`
  return selectValue(database, query) !== undefined
}

/** Returns the zero-padded column of `left` that is stored as numbers, if `right` has a number column of another file. */
const findPaddedNumberColumn = (
  left: AttachedColumn[],
  right: AttachedColumn[]
): AttachedColumn | undefined =>
  left.find(
    ({ schema, type }) =>
      type === PADDED_NUMBER_TYPE &&
      right.some((other) => other.schema !== schema && NUMBER_TYPE.test(other.type ?? ''))
  )

const createJoinKeyError = ({ tableName, name }: AttachedColumn, distinctKeysFix: string): DataFileError =>
  new DataFileError(
    `"query" compares ${tableName}.${name}, which has leading zeros, with a number column. ${distinctKeysFix} to keep the keys distinct, or use CAST(${name} AS INTEGER) to ignore the zeros`
  )

/** Throws if `query` tests zero-padded keys for equality with a number column: SQLite would match 007 with 7. */
export function assertDistinctJoinKeys(database: Database, query: string): void {
  const { convertedColumns, comparisons } = analyzeProgram(
    selectRows<Instruction>(database, `EXPLAIN ${query}`),
    (databaseIndex, rootPage) => listFields(database, databaseIndex, rootPage)
  )
  for (const column of convertedColumns)
    if (TEXT_TYPE.test(column.type ?? '') && hasZeroPaddedValue(database, column))
      throw createJoinKeyError(column, 'Cast the number column to TEXT')
  for (const [left, right] of comparisons) {
    const column = findPaddedNumberColumn(left, right) ?? findPaddedNumberColumn(right, left)
    if (column)
      throw createJoinKeyError(column, `Cast the number column and each use of ${column.name} to TEXT`)
  }
}
