import type { RowBatch } from '../../../model/data-table.ts'
import { LazyRowBatch } from '../../encoded-batch.ts'

/** The requested cells of one chunk as offsets, which can be sent between threads much faster than strings. */
export interface PackedBatch {
  text: string
  rowIds: Int32Array
  /** For each column, then for each row, the start and the end of the cell in `text`. */
  bounds: Int32Array
  /** The fraction of the file that has been read, from 0 to 1. */
  fraction: number
}

export function unpackBatch({ text, rowIds, bounds }: PackedBatch, columnCount: number): RowBatch {
  const length = rowIds.length * 2
  const columns = Array.from({ length: columnCount }, (_, index) => ({
    text,
    bounds: bounds.subarray(index * length, (index + 1) * length)
  }))
  return new LazyRowBatch({ rowIds, columns })
}
