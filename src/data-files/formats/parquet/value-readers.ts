import { isAscii } from 'node:buffer'
import type { Cell } from '../../../model/data-table.ts'
import type { PlainColumn } from '../../encoded-batch.ts'
import { convertBytes, convertInt64, keepNumber } from './value-types.ts'

/** Returns the next `count` non-null values of a page. */
export type ValueReader = (count: number) => PlainColumn

export type ValueConverter = (value: unknown) => Cell

/** The high half of a safe integer is within this limit of 0. */
const MAX_SAFE_HIGH_HALF = 2 ** 21 - 1

/** Converts without allocating a bigint for each value. Returns undefined if a value may not be a safe integer. */
function convertSafeIntegers(values: BigInt64Array): Float64Array | undefined {
  const view = new DataView(values.buffer, values.byteOffset, values.byteLength)
  const numbers = new Float64Array(values.length)
  for (let index = 0, { length } = numbers; index < length; index++) {
    const highHalf = view.getInt32(index * 8 + 4, true)
    if (Math.abs(highHalf) > MAX_SAFE_HIGH_HALF) return undefined
    numbers[index] = highHalf * 2 ** 32 + view.getUint32(index * 8, true)
  }
  return numbers
}

/** Returns undefined unless `convertValue` would return each of `values` as the same number. */
function toNumbers(values: ArrayLike<unknown>, convertValue: unknown): Float64Array | undefined {
  if (convertValue === convertInt64 && values instanceof BigInt64Array) return convertSafeIntegers(values)
  if (convertValue !== keepNumber) return undefined
  return values instanceof Float64Array ? values : new Float64Array(values as ArrayLike<number>)
}

export function createValueReader(values: ArrayLike<unknown>, convertValue: ValueConverter): ValueReader {
  const numbers = toNumbers(values, convertValue)
  let offset = 0
  return (count) => {
    const start = offset
    offset += count
    if (offset > values.length) throw new RangeError('The page has too few values')
    if (numbers) return numbers.subarray(start, offset)
    const cells = new Array<Cell>(count)
    for (let index = 0; index < count; index++) cells[index] = convertValue(values[start + index])
    return cells
  }
}

/** Returns the start and the end of each of `count` length-prefixed strings, relative to the start of `view`. */
function findStringBounds(view: DataView, count: number): Int32Array {
  const bounds = new Int32Array(count * 2)
  const { byteLength } = view
  let end = 0
  for (let index = 0, { length } = bounds; index < length; index += 2) {
    bounds[index] = end + 4
    bounds[index + 1] = end += 4 + view.getUint32(end, true)
    if (end > byteLength) throw new RangeError('The string exceeds its page')
  }
  return bounds
}

function decodeStrings(buffer: Buffer, bounds: Int32Array): Cell[] {
  return Array.from({ length: bounds.length / 2 }, (_, index) => {
    const [start, end] = [bounds[index * 2], bounds[index * 2 + 1]]
    const text = buffer.toString('utf8', start, end)
    return text.includes('\ufffd') ? convertBytes(buffer.subarray(start, end)) : text
  })
}

/** Reads length-prefixed strings. hyparquet would allocate a view of `bytes` for each. */
export function createTextReader(bytes: Uint8Array): ValueReader {
  let offset = 0
  return (count) => {
    const bounds = findStringBounds(
      new DataView(bytes.buffer, bytes.byteOffset + offset, bytes.length - offset),
      count
    )
    const buffer = Buffer.from(bytes.buffer, bytes.byteOffset + offset, bounds.at(-1) ?? 0)
    offset += buffer.length
    return isAscii(buffer) ? { text: buffer.toString('latin1'), bounds } : decodeStrings(buffer, bounds)
  }
}
