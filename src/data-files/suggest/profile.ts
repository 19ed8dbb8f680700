import type { Bounds, Cell, CellParser, ColumnType, Table } from '../../model/data-table.ts'
import { ColumnTypeCounter } from '../column-types.ts'
import { DataFileError } from '../errors.ts'

export const MAX_VALUE_COUNT = 10
const SAMPLE_ROW_COUNT = 5000

export interface ColumnProfile {
  name: string
  type?: ColumnType
  nullCount: number
  /** The distinct non-null cells. It stops growing above `MAX_VALUE_COUNT`. */
  values: Set<string | number>
  /** The cells of the first rows. */
  sample: Cell[]
  /** Of a number column, or of a date column in epoch milliseconds. */
  range?: { min: number; max: number; hasFractions: boolean }
}

export interface TableProfile {
  table: Table
  rowCount: number
  columns: ColumnProfile[]
  /** Of all geometries, if there are any. */
  bounds?: Bounds
}

const mergeBounds = (total: Bounds | undefined, bounds: Bounds): Bounds => ({
  minX: Math.min(total?.minX ?? Infinity, bounds.minX),
  minY: Math.min(total?.minY ?? Infinity, bounds.minY),
  maxX: Math.max(total?.maxX ?? -Infinity, bounds.maxX),
  maxY: Math.max(total?.maxY ?? -Infinity, bounds.maxY)
})

/** Returns undefined if the column has no range, or if its number or date format is ambiguous. */
async function getRangeParser(table: Table, { name, type }: ColumnProfile): Promise<CellParser | undefined> {
  try {
    if (type === 'date') return await table.getTimeParser(name)
    return type === 'number' ? table.getNumberParser(name) : undefined
  } catch (error) {
    if (error instanceof DataFileError) return undefined
    throw error
  }
}

async function measureRanges(table: Table, columns: ColumnProfile[]): Promise<void> {
  const parsedColumns: { profile: ColumnProfile; parseCell: CellParser }[] = []
  for (const profile of columns) {
    const parseCell = await getRangeParser(table, profile)
    if (parseCell) parsedColumns.push({ profile, parseCell })
  }
  if (parsedColumns.length === 0) return
  const names = parsedColumns.map(({ profile }) => profile.name)
  await table.scanRows(names, {
    onBatch(batch) {
      for (const [columnIndex, { profile, parseCell }] of parsedColumns.entries())
        for (const cell of batch.columns[columnIndex] ?? []) {
          const value = cell === null ? NaN : parseCell(cell)
          if (!Number.isFinite(value)) continue
          const range = (profile.range ??= { min: value, max: value, hasFractions: false })
          range.min = Math.min(range.min, value)
          range.max = Math.max(range.max, value)
          range.hasFractions ||= !Number.isInteger(value)
        }
    }
  })
}

/**
 * Scans `table` twice: the second scan parses each column by the type that the first one found. `isFlat` means that
 * the scan itself returns the types.
 */
export async function profileTable(table: Table, isFlat: boolean): Promise<TableProfile> {
  const names = Object.keys(table.columns).filter(
    (name) => !/blob| in SRS /i.test(table.columns[name]?.type ?? '')
  )
  const columns = names.map((name): ColumnProfile => ({ name, nullCount: 0, values: new Set(), sample: [] }))
  const typeCounters = isFlat ? [] : names.map(() => new ColumnTypeCounter())
  let bounds: Bounds | undefined
  const { rowCount, columnTypes = {} } = await table.scanRows(names, {
    onBatch(batch) {
      for (const [columnIndex, profile] of columns.entries())
        for (const cell of batch.columns[columnIndex] ?? []) {
          if (profile.sample.length < SAMPLE_ROW_COUNT) profile.sample.push(cell)
          if (cell === null) profile.nullCount++
          else {
            typeCounters[columnIndex]?.addCell(cell)
            if (profile.values.size <= MAX_VALUE_COUNT) profile.values.add(cell)
          }
        }
    },
    onBounds: (_, geometryBounds) => (bounds = mergeBounds(bounds, geometryBounds))
  })
  for (const [columnIndex, profile] of columns.entries())
    profile.type = Object.hasOwn(columnTypes, profile.name)
      ? columnTypes[profile.name]
      : typeCounters[columnIndex]?.getType()
  await measureRanges(table, columns)
  return { table, rowCount, columns, bounds }
}
