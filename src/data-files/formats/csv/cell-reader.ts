import type { CsvOptions } from '../../../model/csv-options.ts'
import type { CellParser } from '../../../model/data-table.ts'
import { CELL_CLASSES, classifyByParsing, classifyCodeUnits, UNCLASSIFIED } from '../../cell-classes.ts'
import type { ColumnTypeCounter } from '../../column-types.ts'
import { getDeclaredTimeParser } from '../../date-formats.ts'
import { NULL_OFFSET } from '../../encoded-batch.ts'
import type { PackedBatch } from './packed-batch.ts'
import { NO_CELL, type SelectedRows } from './rows.ts'
import { hasEscapedContent, readCell, type RecordChunk } from './tokenizer.ts'

const DEFAULT_NULL_VALUES = ['NULL', '\\N']

/** Returns `packedText`, followed by the cells whose content differs from their text in the file. Updates `bounds`. */
function appendEscapedCells(
  chunk: RecordChunk,
  firstCells: Int32Array,
  columnIndex: number,
  bounds: Int32Array,
  packedText: string
): string {
  for (let rowIndex = 0; rowIndex < firstCells.length; rowIndex++) {
    const cellIndex = (firstCells[rowIndex] as number) + columnIndex
    if (bounds[rowIndex * 2] === NULL_OFFSET || !hasEscapedContent(chunk, cellIndex)) continue
    bounds[rowIndex * 2] = packedText.length
    packedText += readCell(chunk, cellIndex)
    bounds[rowIndex * 2 + 1] = packedText.length
  }
  return packedText
}

/** Reads the cells of the rows that a `RowSelector` selected, column by column. */
export class CellReader {
  readonly #nullValues: Set<string>
  /** By the low byte of a cell's first code unit, whether the cell may be null. */
  readonly #nullPrefixFlags = new Uint8Array(256).fill(1, 0, 33)
  readonly #parseDeclaredTime?: CellParser

  constructor({ null_values = DEFAULT_NULL_VALUES, date_format }: CsvOptions) {
    // YAML parses an unquoted NULL, Null or null to the same value.
    const values = null_values.flatMap((value) =>
      value === null ? ['NULL', 'Null', 'null'] : String(value).trim()
    )
    this.#nullValues = new Set(['', ...values])
    for (const value of values) this.#nullPrefixFlags[value.charCodeAt(0) & 0xff] = 1
    if (date_format) this.#parseDeclaredTime = getDeclaredTimeParser(date_format)
  }

  #hasNullValue(chunk: RecordChunk, cellIndex: number): boolean {
    return this.#nullValues.has(readCell(chunk, cellIndex).trim())
  }

  /** Handles a cell to which `classifyCodeUnits` gave `cellClass`, if that may not be final. */
  #reclassifyCell(cell: string, cellClass: number): number {
    const parsedClass = cellClass === UNCLASSIFIED ? classifyByParsing(cell) : cellClass
    const isDate = parsedClass === CELL_CLASSES.text && !Number.isNaN(this.#parseDeclaredTime?.(cell) ?? NaN)
    return isDate ? CELL_CLASSES.otherDate : parsedClass
  }

  /** Fills `bounds` with the offsets of one column's cells in the file's text, and adds their classes to `counts`. */
  #readColumn(
    chunk: RecordChunk,
    firstCells: Int32Array,
    columnIndex: number,
    bounds: Int32Array,
    counts?: Float64Array
  ): void {
    const { codes, cellStarts, cellEnds } = chunk
    const nullPrefixFlags = this.#nullPrefixFlags
    const maybeDateClass = this.#parseDeclaredTime ? CELL_CLASSES.text : UNCLASSIFIED
    for (let rowIndex = 0, rowCount = firstCells.length; rowIndex < rowCount; rowIndex++) {
      const cellIndex = (firstCells[rowIndex] as number) + columnIndex
      const start = cellIndex === NO_CELL ? 0 : (cellStarts[cellIndex] as number)
      const end = cellIndex === NO_CELL ? 0 : (cellEnds[cellIndex] as number)
      if (
        start === end ||
        (nullPrefixFlags[(codes[start] as number) & 0xff] === 1 && this.#hasNullValue(chunk, cellIndex))
      ) {
        bounds[rowIndex * 2] = NULL_OFFSET
        continue
      }
      bounds[rowIndex * 2] = start
      bounds[rowIndex * 2 + 1] = end
      if (!counts) continue
      let cellClass = classifyCodeUnits(codes, start, end)
      if (cellClass === UNCLASSIFIED || cellClass === maybeDateClass)
        cellClass = this.#reclassifyCell(readCell(chunk, cellIndex), cellClass)
      counts[cellClass] = (counts[cellClass] as number) + 1
    }
  }

  /** Packs the cells of `columnIndexes`, and adds all cells to `counters`, which has one entry for each column, or none. */
  readCells(
    chunk: RecordChunk,
    { rowIds, firstCells }: SelectedRows,
    columnIndexes: number[],
    counters: ColumnTypeCounter[]
  ): Omit<PackedBatch, 'fraction'> {
    const length = rowIds.length * 2
    const bounds = new Int32Array(columnIndexes.length * length)
    const unpackedCounters = new Map(counters.entries())
    let text = columnIndexes.length > 0 ? chunk.text : ''
    for (const [index, columnIndex] of columnIndexes.entries()) {
      const columnBounds = bounds.subarray(index * length)
      this.#readColumn(
        chunk,
        firstCells,
        columnIndex,
        columnBounds,
        unpackedCounters.get(columnIndex)?.counts
      )
      unpackedCounters.delete(columnIndex)
      if (chunk.hasEscapes) text = appendEscapedCells(chunk, firstCells, columnIndex, columnBounds, text)
    }
    const scratchBounds = new Int32Array(length)
    for (const [columnIndex, { counts }] of unpackedCounters)
      this.#readColumn(chunk, firstCells, columnIndex, scratchBounds, counts)
    return { text, rowIds, bounds }
  }
}
