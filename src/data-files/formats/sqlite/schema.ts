import { type Database, quoteIdentifier, selectRows } from './driver.ts'

/** A row of `pragma_table_xinfo`. */
interface ColumnInfo {
  name: string
  type: string
  notnull: number
  pk: number
}

export interface TableSchema {
  name: string
  isView: boolean
  columns: ColumnInfo[]
  /** The INTEGER PRIMARY KEY column. */
  keyColumn?: string
  /** The identifier that selects the rowid. Undefined if there is none, or if a rowid is not a safe integer. */
  rowidAlias?: string
}

/** A row of `pragma_table_list`. */
interface TableListEntry {
  name: string
  type: 'table' | 'view' | 'virtual' | 'shadow'
  isWithoutRowid: number
}

const SQLITE_SYSTEM_TABLE = /^sqlite_/i
const GEOPACKAGE_SYSTEM_TABLE = /^(sqlite|gpkg|gpkgext|rtree)_/i

export const listTables = (database: Database): TableListEntry[] =>
  selectRows(
    database,
    "SELECT name, type, wr AS isWithoutRowid FROM pragma_table_list WHERE schema = 'main' ORDER BY name"
  )

function hasSafeRowIds(database: Database, tableName: string, rowidAlias: string): boolean {
  const hasRowId = (comparison: string): boolean =>
    selectRows(
      database,
      `SELECT 1 FROM ${quoteIdentifier(tableName)} WHERE ${rowidAlias} ${comparison} LIMIT 1`
    ).length > 0
  return !hasRowId(`> ${Number.MAX_SAFE_INTEGER}`) && !hasRowId(`< ${Number.MIN_SAFE_INTEGER}`)
}

/** Returns the first rowid alias that none of `columnNames` shadows. */
export const findRowidAlias = (columnNames: string[]): string | undefined =>
  ['rowid', '_rowid_', 'oid'].find((alias) => columnNames.every((column) => column.toLowerCase() !== alias))

function readTableSchema(database: Database, { name, type, isWithoutRowid }: TableListEntry): TableSchema {
  const columns = selectRows<ColumnInfo>(
    database,
    'SELECT * FROM pragma_table_xinfo(?) WHERE hidden <> 1',
    name
  )
  const [firstKey, secondKey] = columns.filter(({ pk }) => pk)
  const keyColumn = !secondKey && firstKey?.type.toUpperCase() === 'INTEGER' ? firstKey.name : undefined
  const alias = findRowidAlias(columns.map((column) => column.name))
  const hasUsableRowid = type === 'table' && !isWithoutRowid && alias && hasSafeRowIds(database, name, alias)
  return { name, isView: type === 'view', columns, keyColumn, rowidAlias: hasUsableRowid ? alias : undefined }
}

/** Returns all tables except system tables, and the views that a GeoPackage lists in `gpkg_contents`. */
export function listDataTables(database: Database, isGeoPackage: boolean): TableSchema[] {
  const contents = isGeoPackage
    ? selectRows<{ name: string }>(database, 'SELECT table_name AS name FROM gpkg_contents')
    : []
  const registeredNames = new Set(contents.map(({ name }) => name.toLowerCase()))
  const systemTablePattern = isGeoPackage ? GEOPACKAGE_SYSTEM_TABLE : SQLITE_SYSTEM_TABLE
  return listTables(database)
    .filter(
      ({ name, type }) =>
        registeredNames.has(name.toLowerCase()) || (type === 'table' && !systemTablePattern.test(name))
    )
    .map((entry) => readTableSchema(database, entry))
}

/** Returns SQL for a row's id: its rowid, or else its 1-based position. */
export const getRowIdExpression = ({ rowidAlias }: TableSchema): string =>
  rowidAlias ?? 'row_number() OVER ()'
