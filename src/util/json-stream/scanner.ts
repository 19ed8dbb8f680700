const QUOTE = 0x22
export const COMMA = 0x2c
export const OPEN_BRACE = 0x7b
const CLOSE_BRACE = 0x7d
const COLON = 0x3a
/** The bit in which a square bracket differs from the corresponding brace. */
const BRACE_BIT = 0x20
/** Quotes after the last byte, which end every loop without a bounds check. */
const PADDING_BYTES = 16
/** The number of bytes that one load compares. */
export const WORD_BYTES = 8

const HIGH_BITS = 0x80808080 | 0

const { clz32 } = Math

export const isOpeningByte = (byte: number | undefined): boolean =>
  ((byte as number) | BRACE_BIT) === OPEN_BRACE

export const getClosingByte = (openingByte: number): number => openingByte + 2

/**
 * Finds the boundaries of JSON tokens in `bytes` without decoding them. Each `skip` method returns the offset after
 * the token. An offset of `end` or more means that the token continues after the buffered bytes.
 */
export class JsonScanner {
  readonly capacity: number
  readonly bytes: Uint8Array
  protected readonly words: DataView
  /** The number of valid bytes. */
  end = 0

  constructor(capacity: number) {
    this.capacity = capacity
    this.bytes = new Uint8Array(capacity + PADDING_BYTES)
    this.words = new DataView(this.bytes.buffer)
    this.bytes.fill(QUOTE, 0, PADDING_BYTES)
  }

  setEnd(end: number): void {
    this.end = end
    this.bytes.fill(QUOTE, end, end + PADDING_BYTES)
  }

  /** Throws unless the byte at `offset` is `expectedByte` or is not buffered yet. */
  expectByte(offset: number, expectedByte: number): void {
    if (this.bytes[offset] !== expectedByte && offset < this.end) throw new SyntaxError('Unexpected byte')
  }

  startsWith(prefix: Uint8Array, offset: number): boolean {
    const { bytes } = this
    for (let index = 0; index < prefix.length; index++)
      if (prefix[index] !== bytes[offset + index]) return false
    return true
  }

  /**
   * Whether the `length` bytes at `offset` equal those at `otherOffset`. `length` is at least `WORD_BYTES`. Bytes that
   * form a NaN are reported as different.
   */
  hasEqualBytes(offset: number, otherOffset: number, length: number): boolean {
    const { words } = this
    const lastIndex = length - WORD_BYTES
    for (let index = 0; index < lastIndex; index += WORD_BYTES)
      if (words.getFloat64(offset + index, true) !== words.getFloat64(otherOffset + index, true)) return false
    return words.getFloat64(offset + lastIndex, true) === words.getFloat64(otherOffset + lastIndex, true)
  }

  skipWhitespace(offset: number): number {
    while ((this.bytes[offset] as number) <= 0x20) offset++
    return offset
  }

  skipString(offset: number): number {
    const { words } = this
    for (offset++; ;) {
      // Tests four bytes at once: (x - 0x01010101) & ~x & 0x80808080 marks the lowest zero byte of x.
      const word = words.getInt32(offset, true)
      const quotes = word ^ 0x22222222
      const backslashes = word ^ 0x5c5c5c5c
      const matches =
        (((quotes - 0x01010101) & ~quotes) | ((backslashes - 0x01010101) & ~backslashes)) & HIGH_BITS
      if (matches === 0) offset += 4
      else {
        const shift = 24 - clz32(matches & ~(matches - 1))
        offset += shift >> 3
        if (((quotes >> shift) & 0xff) === 0) return offset + 1
        offset += 2
      }
    }
  }

  skipKey(offset: number): number {
    this.expectByte(offset, QUOTE)
    return this.skipString(offset)
  }

  /** Skips the colon after the key that ends at `offset`, and the whitespace around it. */
  skipColon(offset: number): number {
    if (this.bytes[offset] !== COLON) this.expectByte((offset = this.skipWhitespace(offset)), COLON)
    return this.skipWhitespace(offset + 1)
  }

  /** Returns the offset of the comma or closing byte after the value. Checks only that quotes and brackets close. */
  skipValue(offset: number): number {
    const { bytes, end } = this
    for (let depth = 0; offset < end;) {
      const byte = bytes[offset] as number
      if (byte === QUOTE) offset = this.skipString(offset)
      else if (byte === COMMA ? depth === 0 : (byte | BRACE_BIT) === CLOSE_BRACE && depth-- === 0) break
      else {
        if ((byte | BRACE_BIT) === OPEN_BRACE) depth++
        offset++
      }
    }
    return offset
  }
}
