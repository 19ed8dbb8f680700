import type { Cell, RowBatch } from '../model/data-table.ts'

// The layouts in which a reader has the cells of a column, before there is a JavaScript value for each.

/** Marks a null cell in `TextSpans.bounds` and in `IndexedColumn.indexes`. */
export const NULL_OFFSET = -1

export interface TextSpans {
  text: string
  /** For each cell, its start and its end in `text`. */
  bounds: Int32Array
}

/** One entry for each cell. */
export type PlainColumn = Cell[] | Float64Array | TextSpans

/** A dictionary-encoded column. Consecutive batches can have the same `entries`, of which none is null. */
interface IndexedColumn {
  entries: PlainColumn
  /** For each cell, its index in `entries`. */
  indexes: Int32Array
}

export type EncodedColumn = PlainColumn | IndexedColumn

export interface EncodedBatch {
  rowIds: ArrayLike<number>
  columns: EncodedColumn[]
}

export const countCells = (column: PlainColumn): number =>
  'bounds' in column ? column.bounds.length / 2 : column.length

export function decodeCell(column: EncodedColumn, index: number): Cell {
  if ('indexes' in column) {
    const entryIndex = column.indexes[index] as number
    return entryIndex === NULL_OFFSET ? null : decodeCell(column.entries, entryIndex)
  }
  if (!('bounds' in column)) return column[index] ?? null
  const start = column.bounds[index * 2] as number
  return start === NULL_OFFSET ? null : column.text.substring(start, column.bounds[index * 2 + 1])
}

function decodeCells(column: EncodedColumn, cellCount: number): Cell[] {
  if (Array.isArray(column)) return column
  const cells = new Array<Cell>(cellCount).fill(null)
  for (let index = 0; index < cellCount; index++) cells[index] = decodeCell(column, index)
  return cells
}

function selectSpans(entryBounds: Int32Array, indexes: Int32Array): Int32Array {
  const bounds = new Int32Array(indexes.length * 2)
  for (let index = 0; index < indexes.length; index++) {
    const entryIndex = indexes[index] as number
    if (entryIndex === NULL_OFFSET) bounds[index * 2] = NULL_OFFSET
    else {
      bounds[index * 2] = entryBounds[entryIndex * 2] as number
      bounds[index * 2 + 1] = entryBounds[entryIndex * 2 + 1] as number
    }
  }
  return bounds
}

export function resolveIndexes(column: EncodedColumn): PlainColumn {
  if (!('indexes' in column)) return column
  const { entries, indexes } = column
  return 'bounds' in entries
    ? { text: entries.text, bounds: selectSpans(entries.bounds, indexes) }
    : decodeCells(column, indexes.length)
}

/** Decodes its cells on first access. */
export class LazyRowBatch implements RowBatch {
  readonly encoded: EncodedBatch
  #rowIds?: number[]
  #columns?: Cell[][]

  constructor(encoded: EncodedBatch) {
    this.encoded = encoded
  }

  get rowIds(): number[] {
    return (this.#rowIds ??= Array.from(this.encoded.rowIds))
  }

  get columns(): Cell[][] {
    const { rowIds, columns } = this.encoded
    return (this.#columns ??= columns.map((column) => decodeCells(column, rowIds.length)))
  }
}

/** Returns the cells of `batch` without decoding them. */
export const getEncodedBatch = (batch: RowBatch): EncodedBatch =>
  batch instanceof LazyRowBatch ? batch.encoded : batch
