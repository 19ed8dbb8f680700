// hyparquet's decoder takes one step per byte and per value, which is several times slower.

const BITS_PER_BYTE = 8
/** With up to 7 bits before it in its first byte, a value of this width is within one 32-bit word. */
const MAX_SINGLE_WORD_WIDTH = 25

/** Returns the `width` bits from `bitOffset`, least significant first. Throws past the end of `view`. */
function readBits(view: DataView, bitOffset: number, width: number): number {
  let value = 0
  for (let bit = 0, offset = bitOffset; bit < width; bit++, offset++)
    value |= ((view.getUint8(Math.floor(offset / BITS_PER_BYTE)) >> (offset % BITS_PER_BYTE)) & 1) << bit
  return value
}

function unpackBits(
  view: DataView,
  byteOffset: number,
  width: number,
  output: Int32Array,
  start: number,
  end: number
): void {
  const mask = (1 << width) - 1
  const lastWordOffset = width > MAX_SINGLE_WORD_WIDTH ? -1 : view.byteLength - 4
  for (let index = start, offset = byteOffset, shift = 0; index < end; index++) {
    output[index] =
      offset <= lastWordOffset
        ? (view.getInt32(offset, true) >> shift) & mask
        : readBits(view, offset * BITS_PER_BYTE + shift, width)
    offset += (shift + width) >> 3
    shift = (shift + width) & 7
  }
}

/** Decodes `count` values of `width` bits in Parquet's hybrid of run-length encoding and bit packing. */
export function decodeHybridRuns(bytes: Uint8Array, width: number, count: number): Int32Array {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length)
  const output = new Int32Array(count)
  if (width > 32) throw new RangeError(`The bit width ${width} exceeds 32`)
  for (let index = 0, offset = 0; index < count && width > 0;) {
    let header = 0
    for (let shift = 0, byte = 0x80; byte >= 0x80; shift += 7) {
      byte = view.getUint8(offset++)
      header |= (byte & 0x7f) << shift
    }
    const runLength = header >>> 1
    const isPacked = (header & 1) === 1
    const end = Math.min(count, index + (isPacked ? runLength * BITS_PER_BYTE : runLength))
    if (isPacked) {
      unpackBits(view, offset, width, output, index, end)
      offset += runLength * width
    } else {
      let value = 0
      for (let shift = 0; shift < width; shift += BITS_PER_BYTE) value |= view.getUint8(offset++) << shift
      output.fill(value, index, end)
    }
    index = end
  }
  return output
}
