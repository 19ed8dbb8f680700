import type { Cell } from '../../model/data-table.ts'
import {
  countCells,
  type EncodedColumn,
  NULL_OFFSET,
  type PlainColumn,
  type TextSpans
} from '../encoded-batch.ts'

// These functions return ascending cell indexes. Each layout has its own loop, which V8 compiles for that layout.

export type CellPredicate = (cell: string | number) => boolean

function findNullOffsets(offsets: Int32Array, stride: number): number[] {
  const indexes: number[] = []
  for (let index = 0, { length } = offsets; index < length; index += stride)
    if (offsets[index] === NULL_OFFSET) indexes.push(index / stride)
  return indexes
}

export function findNullCells(column: EncodedColumn): number[] {
  if ('indexes' in column) return findNullOffsets(column.indexes, 1)
  if ('bounds' in column) return findNullOffsets(column.bounds, 2)
  const indexes: number[] = []
  if (Array.isArray(column))
    for (let index = column.indexOf(null); index !== -1; index = column.indexOf(null, index + 1))
      indexes.push(index)
  return indexes
}

function findInvalidSpans({ text, bounds }: TextSpans, isValid: CellPredicate): number[] {
  const indexes: number[] = []
  for (let index = 0, { length } = bounds; index < length; index += 2) {
    const start = bounds[index] as number
    if (start !== NULL_OFFSET && !isValid(text.substring(start, bounds[index + 1]))) indexes.push(index / 2)
  }
  return indexes
}

function findInvalidValues(cells: Cell[] | Float64Array, isValid: CellPredicate): number[] {
  const indexes: number[] = []
  for (let index = 0, { length } = cells; index < length; index++) {
    const cell = cells[index] as Cell
    if (cell !== null && !isValid(cell)) indexes.push(index)
  }
  return indexes
}

function findFlaggedEntries(entryIndexes: Int32Array, flags: Uint8Array): number[] {
  const indexes: number[] = []
  for (let index = 0, { length } = entryIndexes; index < length; index++) {
    const entryIndex = entryIndexes[index] as number
    if (entryIndex !== NULL_OFFSET && flags[entryIndex] === 1) indexes.push(index)
  }
  return indexes
}

/** Returns a function that finds the non-null cells that are not valid. It tests each dictionary entry once. */
export function createInvalidCellFinder(isValid: CellPredicate): (column: EncodedColumn) => number[] {
  let testedEntries: PlainColumn | undefined
  let invalidFlags = new Uint8Array()
  return function findInvalidCells(column) {
    if ('bounds' in column) return findInvalidSpans(column, isValid)
    if (!('indexes' in column)) return findInvalidValues(column, isValid)
    if (column.entries !== testedEntries) {
      testedEntries = column.entries
      invalidFlags = new Uint8Array(countCells(testedEntries))
      for (const entryIndex of findInvalidCells(testedEntries)) invalidFlags[entryIndex] = 1
    }
    return findFlaggedEntries(column.indexes, invalidFlags)
  }
}
