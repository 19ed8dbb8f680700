import { expect, test } from '@jest/globals'
import * as fc from 'fast-check'
import { ByteWriter } from 'hyparquet-writer/src/bytewriter.js'
import { writeRleBitPackedHybrid } from 'hyparquet-writer/src/encoding.js'
import { createBatchQueue } from '../../src/data-files/batch-queue.ts'
import { LazyRowBatch } from '../../src/data-files/encoded-batch.ts'
import { decodeHybridRuns } from '../../src/data-files/formats/parquet/rle.ts'
import { createValueReader } from '../../src/data-files/formats/parquet/value-readers.ts'
import { convertInt64 } from '../../src/data-files/formats/parquet/value-types.ts'
import { createInvalidCellFinder, findNullCells } from '../../src/data-files/validators/cell-search.ts'
import { KeyStore } from '../../src/data-files/validators/key-store.ts'

const findIndexes = (cells, predicate) => cells.flatMap((cell, index) => (predicate(cell) ? index : []))

function encodeSpans(cells) {
  let text = ''
  const bounds = cells.flatMap((cell) =>
    cell === null ? [-1, 0] : [(text += ',').length, (text += cell).length]
  )
  return { text, bounds: Int32Array.from(bounds) }
}

const encodeDictionary = (encodeEntries) => (cells) => {
  const entries = [...new Set(cells)].filter((cell) => cell !== null)
  return { entries: encodeEntries(entries), indexes: Int32Array.from(cells, (cell) => entries.indexOf(cell)) }
}

const TEXTS = ['', '7', '07', 'é', '\u0169', 'i', '\u00ff', '😀']
const NUMBERS = [0, 7, -7, 1.5, 2 ** 32, -1.2345678901234567e-6]

test.each([
  ['an array', (cells) => cells, [...TEXTS, ...NUMBERS, null]],
  ['a typed array', (cells) => Float64Array.from(cells), NUMBERS],
  ['spans', encodeSpans, [...TEXTS, null]],
  ['a dictionary in an array', encodeDictionary((cells) => cells), [...TEXTS, ...NUMBERS, null]],
  [
    'a dictionary in a typed array',
    encodeDictionary((cells) => Float64Array.from(cells)),
    [...NUMBERS, null]
  ],
  ['a dictionary in spans', encodeDictionary(encodeSpans), [...TEXTS, null]]
])(
  'a column stored as %s has the same cells, nulls, invalid cells and duplicates',
  (_, encodeColumn, values) => {
    const isValid = (cell) => !String(cell).includes('7')
    const findInvalidCells = createInvalidCellFinder(isValid)
    const property = fc.property(fc.array(fc.constantFrom(...values)), (cells) => {
      const [column, rowIds] = [encodeColumn(cells), [...cells.keys()]]
      const batch = new LazyRowBatch({ rowIds: Int32Array.from(rowIds), columns: [column] })
      expect([batch.rowIds, batch.columns]).toEqual([rowIds, [cells]])
      expect(findNullCells(column)).toEqual(findIndexes(cells, (cell) => cell === null))
      expect(findInvalidCells(column)).toEqual(findIndexes(cells, (cell) => !isValid(cell)))

      const keyStore = new KeyStore()
      keyStore.addKeys([column], rowIds)
      keyStore.addKeys([['7']], [cells.length])
      const keys = [...cells, '7'].map((cell) => cell?.toString())
      expect(keyStore.findDuplicateRowIds()).toEqual(
        findIndexes(keys, (key) => key !== undefined && keys.indexOf(key) !== keys.lastIndexOf(key))
      )
    })
    fc.assert(property, { seed: 7 })
  }
)

test('a dictionary entry is tested once for all of its batches', () => {
  const testedCells = []
  const findInvalidCells = createInvalidCellFinder((cell) => testedCells.push(cell) > 1)
  const entries = ['a', 'b']
  expect(findInvalidCells({ entries, indexes: Int32Array.of(0, 1, 0) })).toEqual([0, 2])
  expect(findInvalidCells({ entries, indexes: Int32Array.of(1, -1, 0) })).toEqual([2])
  expect(testedCells).toEqual(entries)
})

test('different keys with the same hash are no duplicates', () => {
  // Among this many keys, about 10 pairs have the same 32-bit hash.
  const keys = Array.from({ length: 300_000 }, (_, index) => Math.imul(index, 2654435761) >>> 0)
  const keyStore = new KeyStore()
  keyStore.addKeys([[...keys, keys[5]]], [...keys.keys(), keys.length])
  expect(keyStore.findDuplicateRowIds()).toEqual([5, keys.length])
})

test('run-length encoded and bit-packed values of every width are decoded', () => {
  const runs = fc.array(fc.tuple(fc.nat(), fc.integer({ min: 1, max: 20 })), { minLength: 1 })
  const property = fc.property(fc.integer({ min: 1, max: 24 }), runs, (width, pairs) => {
    const values = pairs.flatMap(([value, count]) => Array(count).fill(value % 2 ** width))
    const writer = new ByteWriter()
    writeRleBitPackedHybrid(writer, values, width)
    expect([...decodeHybridRuns(new Uint8Array(writer.getBuffer()), width, values.length)]).toEqual(values)
  })
  fc.assert(property, { seed: 8, numRuns: 300 })
  expect([...decodeHybridRuns(Uint8Array.of(3, 1, 0, 0, 0xe0, 0xff, 0xff, 0xff, 0x0f), 30, 2)]).toEqual([
    2 ** 29 + 1,
    2 ** 30 - 1
  ])
  expect([...decodeHybridRuns(Uint8Array.of(), 0, 2)]).toEqual([0, 0])
})

test.each([
  ['a missing run', [4, 1]],
  ['a truncated bit-packed run', [3, 1, 2]]
])('%s is an error', (_, bytes) => {
  expect(() => decodeHybridRuns(Uint8Array.from(bytes), 8, 3)).toThrow(/outside the bounds/)
})

test.each([0n, -1n, 2n ** 32n, -(2n ** 40n) - 1n, 2n ** 53n - 1n, 2n ** 53n, 1n - 2n ** 53n, -(2n ** 53n)])(
  'the 64-bit integer %p is read exactly',
  (value) => {
    const cells = createValueReader(BigInt64Array.of(value), convertInt64)(1)
    expect([...cells]).toEqual([Number.isSafeInteger(Number(value)) ? Number(value) : String(value)])
  }
)

test.each([
  [1, 33, [32, 1]],
  [16_000, 5, [2, 2, 1]],
  [16_000, 2, [2]]
])('batches of %i rows, %i times, are processed in groups of %j', (rowCount, batchCount, expectedSizes) => {
  const sizes = []
  const { addBatch, flushBatches } = createBatchQueue((batches) => sizes.push(batches.length))
  for (let index = 0; index < batchCount; index++) addBatch({ rowIds: Array(rowCount), columns: [] })
  flushBatches()
  expect(sizes).toEqual(expectedSizes)
})
