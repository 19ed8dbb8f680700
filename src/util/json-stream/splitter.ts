import { COMMA, getClosingByte, isOpeningByte, OPEN_BRACE } from './scanner.ts'
import {
  type CompiledSelection,
  compileSelection,
  type FieldSelection,
  JsonSelector,
  selectElement
} from './selector.ts'

/** Fills `buffer` from its start and returns the number of bytes, which is 0 only at the end of the input. */
export type ByteReader = (buffer: Uint8Array) => number

/** A step in building a document. Its bytes are JSON, and are valid only until the next part is emitted. */
export type JsonPart =
  /** Starts a container in the current one. `key` is absent for the document and for an element of an array. */
  | { type: 'open'; isArray: boolean; key?: Uint8Array }
  /** A container with the next members of the current one. */
  | { type: 'members'; bytes: Uint8Array }
  | { type: 'close'; shouldOmitIfEmpty: boolean }

const BUFFER_BYTES = 2 ** 20
/** Each level scans the buffer again, so a container that is nested more deeply is parsed whole. */
const MAX_DEPTH = 8
const EMPTY_CONTAINER_BYTES = '{}'.length

class JsonSplitter {
  readonly #readBytes: ByteReader
  readonly #emit: (part: JsonPart) => void
  #selector: JsonSelector
  #offset = 0

  constructor(readBytes: ByteReader, emit: (part: JsonPart) => void, bufferBytes: number) {
    this.#readBytes = readBytes
    this.#emit = emit
    this.#selector = new JsonSelector(bufferBytes)
  }

  splitDocument(selection: CompiledSelection): void {
    if (!isOpeningByte(this.#peekByte())) throw new SyntaxError('Not an object or an array')
    this.#splitContainer(selection, 0)
    if (this.#peekByte() !== undefined) throw new SyntaxError('Content after the document')
  }

  /** Discards the consumed bytes and reads more, into a larger buffer if it is full. Returns false at the end. */
  #fillBuffer(): boolean {
    const unreadBytes = this.#selector.bytes.subarray(this.#offset, this.#selector.end)
    if (unreadBytes.length === this.#selector.capacity)
      this.#selector = new JsonSelector(unreadBytes.length * 2)
    const { bytes, capacity } = this.#selector
    bytes.set(unreadBytes)
    const byteCount = this.#readBytes(bytes.subarray(unreadBytes.length, capacity))
    this.#selector.setEnd(unreadBytes.length + byteCount)
    this.#offset = 0
    return byteCount > 0
  }

  /** Skips whitespace and returns the next byte, or undefined at the end of the input. */
  #peekByte(): number | undefined {
    do {
      this.#offset = Math.min(this.#selector.skipWhitespace(this.#offset), this.#selector.end)
      if (this.#offset < this.#selector.end) return this.#selector.bytes[this.#offset]
    } while (this.#fillBuffer())
    return undefined
  }

  #splitContainer(selection: CompiledSelection, depth: number, key?: Uint8Array): void {
    const openingByte = this.#selector.bytes[this.#offset++] as number
    const closingByte = getClosingByte(openingByte)
    const isArray = openingByte !== OPEN_BRACE
    const emit = selection === false ? undefined : this.#emit
    emit?.({ type: 'open', isArray, key })
    for (let isClosed = this.#peekByte() === closingByte; !isClosed;) {
      if (this.#peekByte() === undefined) throw new SyntaxError('Unexpected end')
      const selector = this.#selector
      selector.outputLength = 0
      this.#offset = selector.copyMembers(this.#offset, openingByte, selection, false)
      if (selector.outputLength > EMPTY_CONTAINER_BYTES)
        emit?.({ type: 'members', bytes: selector.output.subarray(0, selector.outputLength) })
      if (selector.isClosed) break

      const isBufferFull = selector.end - this.#offset === selector.capacity
      if (isBufferFull && depth < MAX_DEPTH && this.#splitLargeMember(isArray, selection, depth)) {
        const delimiter = this.#peekByte()
        isClosed = delimiter === closingByte
        if (delimiter === COMMA) this.#offset++
        else if (!isClosed) throw new SyntaxError('Missing delimiter')
      } else if (!this.#fillBuffer()) throw new SyntaxError('Unexpected end')
    }
    this.#offset++
    emit?.({ type: 'close', shouldOmitIfEmpty: key !== undefined && !isArray && selection !== true })
  }

  /** Splits the member that fills the buffer. Returns false if its value is not a container. */
  #splitLargeMember(isElement: boolean, selection: CompiledSelection, depth: number): boolean {
    const selector = this.#selector
    const keyEnd = isElement ? 0 : selector.skipKey(0)
    const valueOffset = isElement ? 0 : selector.skipColon(keyEnd)
    if (!isOpeningByte(selector.bytes[valueOffset])) return false
    this.#offset = valueOffset
    if (isElement) this.#splitContainer(selectElement(selection), depth + 1)
    else {
      const memberSelection = selector.selectMember(selection, 0, keyEnd, valueOffset)
      this.#splitContainer(memberSelection, depth + 1, selector.bytes.subarray(0, keyEnd))
    }
    return true
  }
}

/**
 * Emits the `fields` of a JSON object or array in parts, without parsing them. Throws a `SyntaxError` if the input is
 * not one such document. Values are checked only for closed quotes and brackets.
 */
export function splitJson(
  readBytes: ByteReader,
  fields: FieldSelection | true,
  emit: (part: JsonPart) => void,
  bufferBytes = BUFFER_BYTES
): void {
  new JsonSplitter(readBytes, emit, bufferBytes).splitDocument(compileSelection(fields))
}
