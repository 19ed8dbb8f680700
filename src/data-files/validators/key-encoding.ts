import type { Cell } from '../../model/data-table.ts'
import { NULL_OFFSET, type PlainColumn, type TextSpans } from '../encoded-batch.ts'

/** The cells of one key column as bytes. A null cell has none, and a number has those of its text. */
export interface KeyBytes {
  bytes: Uint8Array
  /** By cell, its end offset in `bytes`. */
  ends: Uint32Array
}

const CELL_END = 0xff
const WIDE_CODE_UNIT = 0x80
/** The longest text of a double has 25 characters. */
const MAX_NUMBER_BYTES = 32

/** Writes at most three bytes per code unit, and returns the next offset. */
function encodeText(
  text: string,
  start: number,
  end: number,
  bytes: Uint8Array,
  startOffset: number
): number {
  let offset = startOffset
  for (let index = start; index < end; index++) {
    const code = text.charCodeAt(index)
    if (code >= WIDE_CODE_UNIT) {
      bytes[offset++] = WIDE_CODE_UNIT | (code >> 14)
      bytes[offset++] = (code >> 7) & 0x7f
    }
    bytes[offset++] = code & 0x7f
  }
  return offset
}

/** Encodes the text of an unsigned 32-bit integer, without allocating the string. */
function encodeInteger(value: number, bytes: Uint8Array, startOffset: number): number {
  let endOffset = startOffset + 1
  for (let limit = 10; limit <= value; limit *= 10) endOffset++
  for (let offset = endOffset - 1, rest = value >>> 0; offset >= startOffset; offset--) {
    const quotient = (rest / 10) >>> 0
    bytes[offset] = 48 + rest - quotient * 10
    rest = quotient
  }
  return endOffset
}

function encodeSpans({ text, bounds }: TextSpans, { bytes, ends }: KeyBytes): void {
  for (let index = 0, offset = 0, { length } = ends; index < length; index++) {
    const start = bounds[index * 2] as number
    if (start !== NULL_OFFSET) {
      offset = encodeText(text, start, bounds[index * 2 + 1] as number, bytes, offset)
      bytes[offset++] = CELL_END
    }
    ends[index] = offset
  }
}

function encodeCells(cells: Cell[] | Float64Array, { bytes, ends }: KeyBytes): void {
  for (let index = 0, offset = 0, { length } = ends; index < length; index++) {
    const cell = cells[index] as Cell
    if (typeof cell === 'number' && cell >>> 0 === cell) offset = encodeInteger(cell, bytes, offset)
    else if (cell !== null) {
      const text = String(cell)
      offset = encodeText(text, 0, text.length, bytes, offset)
    }
    if (cell !== null) bytes[offset++] = CELL_END
    ends[index] = offset
  }
}

function countCodeUnits(bounds: Int32Array): number {
  let codeUnitCount = 0
  for (let index = 0, { length } = bounds; index < length; index += 2)
    if (bounds[index] !== NULL_OFFSET)
      codeUnitCount += (bounds[index + 1] as number) - (bounds[index] as number)
  return codeUnitCount
}

function getMaxBytes(column: PlainColumn): number {
  if ('bounds' in column) return countCodeUnits(column.bounds) * 3 + column.bounds.length
  if (!Array.isArray(column)) return column.length * MAX_NUMBER_BYTES
  return column.reduce<number>(
    (sum, cell) => sum + (typeof cell === 'string' ? cell.length * 3 + 1 : MAX_NUMBER_BYTES),
    0
  )
}

export class KeyEncoder {
  #scratch = new Uint8Array(0)

  encodeColumn(column: PlainColumn, cellCount: number): KeyBytes {
    const maxBytes = getMaxBytes(column)
    if (maxBytes > this.#scratch.length) this.#scratch = new Uint8Array(maxBytes * 2)
    const output = { bytes: this.#scratch, ends: new Uint32Array(cellCount) }
    if ('bounds' in column) encodeSpans(column, output)
    else encodeCells(column, output)
    return { bytes: output.bytes.slice(0, output.ends.at(-1) ?? 0), ends: output.ends }
  }
}

/** Adds the bytes of each cell to its entry of `hashes`: FNV-1a, then a mix so that each bit depends on every byte. */
export function updateHashes({ bytes, ends }: KeyBytes, hashes: Int32Array): void {
  for (let index = 0, offset = 0, { length } = ends; index < length; index++) {
    let hash = (hashes[index] as number) ^ 0x811c9dc5
    for (const end = ends[index] as number; offset < end; offset++)
      hash = Math.imul(hash ^ (bytes[offset] as number), 0x01000193)
    hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b)
    hashes[index] = hash ^ (hash >>> 13)
  }
}

const getStartOffset = ({ ends }: KeyBytes, index: number): number =>
  index > 0 ? (ends[index - 1] as number) : 0

export const countCellBytes = (column: KeyBytes, index: number): number =>
  (column.ends[index] as number) - getStartOffset(column, index)

export function areCellsEqual(
  left: KeyBytes,
  leftIndex: number,
  right: KeyBytes,
  rightIndex: number
): boolean {
  const length = countCellBytes(left, leftIndex)
  if (length !== countCellBytes(right, rightIndex)) return false
  const leftStart = getStartOffset(left, leftIndex)
  const rightStart = getStartOffset(right, rightIndex)
  for (let offset = 0; offset < length; offset++)
    if (left.bytes[leftStart + offset] !== right.bytes[rightStart + offset]) return false
  return true
}
