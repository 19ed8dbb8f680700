import { type EncodedColumn, resolveIndexes } from '../encoded-batch.ts'
import { areCellsEqual, countCellBytes, type KeyBytes, KeyEncoder, updateHashes } from './key-encoding.ts'

/** The keys of one batch. */
interface Segment {
  /** The index of its first key among all keys. */
  firstKeyIndex: number
  columns: KeyBytes[]
  hashes: Int32Array
  rowIds: ArrayLike<number>
}

/** Keys are grouped by the high bits of their hash, so that the hash table of one group fits in the CPU cache. */
const PARTITION_BITS = 8
const PARTITION_COUNT = 2 ** PARTITION_BITS
const PARTITION_SHIFT = 32 - PARTITION_BITS

function countByPartition(hashes: Int32Array, counts: Int32Array): void {
  for (let index = 0, { length } = hashes; index < length; index++) {
    const partition = (hashes[index] as number) >>> PARTITION_SHIFT
    counts[partition] = (counts[partition] as number) + 1
  }
}

/** Writes the hash and the index of each key to `entries`, at the offset of its partition, and advances that offset. */
function distributeKeys({ hashes, firstKeyIndex }: Segment, entries: Int32Array, offsets: Uint32Array): void {
  for (let index = 0, { length } = hashes; index < length; index++) {
    const hash = hashes[index] as number
    const offset = offsets[hash >>> PARTITION_SHIFT] as number
    offsets[hash >>> PARTITION_SHIFT] = offset + 2
    entries[offset] = hash
    entries[offset + 1] = firstKeyIndex + index
  }
}

/**
 * Adds the `entries` of one partition to `slots`, an empty hash table with linear probing. Calls `matchKeys` for two
 * keys with the same hash; if it returns true, the second is not added.
 */
function probeEntries(
  entries: Int32Array,
  slots: Int32Array,
  matchKeys: (leftIndex: number, rightIndex: number) => boolean
): void {
  const mask = slots.length - 1
  for (let offset = 0, { length } = entries; offset < length; offset += 2) {
    const hash = entries[offset] as number
    // A slot has the offset of a key index in `entries`, which is never 0.
    for (let slot = hash & mask; ; slot = (slot + 1) & mask) {
      const otherOffset = slots[slot] as number
      if (otherOffset === 0) {
        slots[slot] = offset + 1
        break
      }
      if (
        entries[otherOffset - 1] === hash &&
        matchKeys(entries[otherOffset] as number, entries[offset + 1] as number)
      )
        break
    }
  }
}

/** Frees the memory at once. The garbage collector would keep it until the rows have been partitioned. */
function freeArrays(arrays: ArrayBufferView[]): void {
  for (const { buffer } of arrays) (buffer as ArrayBuffer).transfer(0)
}

/** Stores the exact key of each row outside the JavaScript heap. */
export class KeyStore {
  readonly #segments: Segment[] = []
  readonly #encoder = new KeyEncoder()
  readonly #partitionSizes = new Int32Array(PARTITION_COUNT)
  #keyCount = 0

  /** A row whose `keyColumns` are all null is no duplicate. In any other key, null equals null. */
  addKeys(keyColumns: EncodedColumn[], batchRowIds: ArrayLike<number>): void {
    const rowIds = Array.isArray(batchRowIds) ? new Float64Array(batchRowIds) : batchRowIds
    const columns = keyColumns.map((column) =>
      this.#encoder.encodeColumn(resolveIndexes(column), rowIds.length)
    )
    const hashes = new Int32Array(rowIds.length)
    for (const column of columns) updateHashes(column, hashes)
    countByPartition(hashes, this.#partitionSizes)
    this.#segments.push({ firstKeyIndex: this.#keyCount, columns, hashes, rowIds })
    this.#keyCount += rowIds.length
  }

  clear(): void {
    for (const { columns, hashes } of this.#segments.splice(0))
      freeArrays([hashes, ...columns.flatMap(({ bytes, ends }) => [bytes, ends])])
    this.#partitionSizes.fill(0)
    this.#keyCount = 0
  }

  #findSegment(keyIndex: number): Segment {
    let low = 0
    for (let high = this.#segments.length - 1; low < high;) {
      const middle = (low + high + 1) >>> 1
      if ((this.#segments[middle] as Segment).firstKeyIndex <= keyIndex) low = middle
      else high = middle - 1
    }
    return this.#segments[low] as Segment
  }

  /** Returns whether the keys are equal. Flags both if so, unless they are all null. */
  #matchKeys(leftKeyIndex: number, rightKeyIndex: number, duplicateFlags: Uint8Array): boolean {
    const left = this.#findSegment(leftKeyIndex)
    const right = this.#findSegment(rightKeyIndex)
    const leftIndex = leftKeyIndex - left.firstKeyIndex
    const rightIndex = rightKeyIndex - right.firstKeyIndex
    const isEqual = left.columns.every((column, columnIndex) =>
      areCellsEqual(column, leftIndex, right.columns[columnIndex] as KeyBytes, rightIndex)
    )
    if (isEqual && left.columns.some((column) => countCellBytes(column, leftIndex) > 0))
      duplicateFlags[leftKeyIndex] = duplicateFlags[rightKeyIndex] = 1
    return isEqual
  }

  #flagDuplicates(): Uint8Array {
    const sizes = this.#partitionSizes
    const offsets = new Uint32Array(PARTITION_COUNT)
    for (let partition = 1; partition < PARTITION_COUNT; partition++)
      offsets[partition] = (offsets[partition - 1] as number) + (sizes[partition - 1] as number) * 2
    const entries = new Int32Array(this.#keyCount * 2)
    for (const segment of this.#segments) distributeKeys(segment, entries, offsets)
    const duplicateFlags = new Uint8Array(this.#keyCount)
    const matchKeys = (left: number, right: number): boolean => this.#matchKeys(left, right, duplicateFlags)
    // A table that is at most a quarter full rarely needs a second probe.
    const getSlotCount = (size: number): number => 2 ** Math.ceil(Math.log2(size * 4 + 1))
    const slots = new Int32Array(getSlotCount(Math.max(...sizes)))
    for (const [partition, size] of sizes.entries()) {
      const end = offsets[partition] as number
      probeEntries(
        entries.subarray(end - size * 2, end),
        slots.subarray(0, getSlotCount(size)).fill(0),
        matchKeys
      )
    }
    freeArrays([entries, slots])
    return duplicateFlags
  }

  /** Returns the ids of all rows whose key equals another's, in the order in which they were added. */
  findDuplicateRowIds(): number[] {
    const flags = Buffer.from(this.#flagDuplicates().buffer)
    const duplicateRowIds: number[] = []
    for (let keyIndex = flags.indexOf(1); keyIndex !== -1; keyIndex = flags.indexOf(1, keyIndex + 1)) {
      const { rowIds, firstKeyIndex } = this.#findSegment(keyIndex)
      duplicateRowIds.push(rowIds[keyIndex - firstKeyIndex] as number)
    }
    return duplicateRowIds
  }
}
