import { COMMA, getClosingByte, isOpeningByte, JsonScanner, OPEN_BRACE, WORD_BYTES } from './scanner.ts'

/**
 * The members of an object to keep. `true` keeps a value whole and `false` omits it. The key `*` stands for any other
 * member, and for each element of an array. Members that are null or end up as `{}` are omitted. A string
 * is the JSON of a default value, other than a number: the member is kept whole unless it has that value.
 */
export interface FieldSelection {
  [key: string]: FieldSelection | boolean | string
}

interface KeySelection {
  key: Uint8Array
  selection: CompiledSelection
  defaultValue: Uint8Array | undefined
}

interface ObjectSelection {
  byLength: KeySelection[][]
  other: CompiledSelection
  otherDefault: Uint8Array | undefined
  /** The index of this selection's first entry in `JsonSelector`'s table of omitted members. */
  tableIndex: number
}

/** A `FieldSelection` that is indexed for matching keys that are still bytes. */
export type CompiledSelection = boolean | ObjectSelection

/** The table has entries for this many members of an object, and for this many selections. */
const TABLE_MEMBERS = 64
const TABLE_SELECTIONS = 64

const N_OF_NULL = 0x6e
const NO_KEYS: KeySelection[] = []

export function compileSelection(
  fields: FieldSelection[string],
  counter = { selectionCount: 0 }
): CompiledSelection {
  if (typeof fields !== 'object') return fields !== false
  const { '*': other = false, ...namedFields } = fields
  const encoder = new TextEncoder()
  const encodeDefault = (inner: FieldSelection[string]): Uint8Array | undefined =>
    typeof inner === 'string' ? encoder.encode(inner) : undefined
  const byLength: KeySelection[][] = []
  for (const [name, inner] of Object.entries(namedFields)) {
    const key = encoder.encode(`"${name}"`)
    while (byLength.length <= key.length) byLength.push([])
    byLength[key.length]?.push({
      key,
      selection: compileSelection(inner, counter),
      defaultValue: encodeDefault(inner)
    })
  }
  return {
    byLength,
    other: compileSelection(other, counter),
    otherDefault: encodeDefault(other),
    tableIndex: TABLE_MEMBERS * counter.selectionCount++
  }
}

/** Copies the selected members of a JSON container from `bytes` to `output`, which is then JSON too. */
export class JsonSelector extends JsonScanner {
  readonly output = new Uint8Array(this.bytes.length)
  readonly #outputWords = new DataView(this.output.buffer)
  outputLength = 0
  /**
   * For each selection and member index, the offset and length in `bytes` of the last member that was omitted, with its
   * comma. Records of one type repeat most such members, and comparing bytes is faster than scanning them.
   */
  readonly #omittedOffsets = new Int32Array(TABLE_MEMBERS * TABLE_SELECTIONS)
  readonly #omittedLengths = new Int32Array(TABLE_MEMBERS * TABLE_SELECTIONS)
  /** Whether the last `copyMembers` call reached the closing byte. */
  isClosed = false

  override setEnd(end: number): void {
    super.setEnd(end)
    this.#omittedLengths.fill(0)
  }

  /** Returns the selection for the member of an object whose key, with its quotes, is from `start` to `end`. */
  selectMember(
    selection: CompiledSelection,
    start: number,
    end: number,
    valueOffset: number
  ): CompiledSelection {
    if (typeof selection === 'boolean') return selection
    const candidates =
      end - start < selection.byLength.length ? (selection.byLength[end - start] as KeySelection[]) : NO_KEYS
    for (let index = 0; index < candidates.length; index++) {
      const candidate = candidates[index] as KeySelection
      if (this.startsWith(candidate.key, start))
        return !this.#hasValue(valueOffset, candidate.defaultValue) && candidate.selection
    }
    return !this.#hasValue(valueOffset, selection.otherDefault) && selection.other
  }

  #hasValue(offset: number, value: Uint8Array | undefined): boolean {
    return value !== undefined && this.startsWith(value, offset)
  }

  #copyRange(start: number, end: number): void {
    const { words, outputLength } = this
    const outputWords = this.#outputWords
    // The last word may copy up to three more bytes, which the next write replaces.
    for (let index = 0; start + index < end; index += 4)
      outputWords.setInt32(outputLength + index, words.getInt32(start + index, true), true)
    this.outputLength += end - start
  }

  /** Copies the value at `offset` and the key before it, from `start`. Returns the offset of the next delimiter. */
  #copyValue(start: number, offset: number, selection: CompiledSelection): number {
    const byte = this.bytes[offset] as number
    if (selection === true || !isOpeningByte(byte)) {
      offset = this.skipValue(offset)
      this.#copyRange(start, offset)
      return offset
    }
    this.#copyRange(start, offset)
    offset = this.copyMembers(this.skipWhitespace(offset + 1), byte, selection, true)
    return this.isClosed ? this.skipWhitespace(offset + 1) : this.end
  }

  /**
   * Writes one container of the type `openingByte` with the complete members from `offset` on. Returns the offset of
   * the closing byte, or else of the first member that continues after the buffered bytes.
   */
  copyMembers(offset: number, openingByte: number, selection: CompiledSelection, isFirst: boolean): number {
    const { bytes, output, end } = this
    const closingByte = getClosingByte(openingByte)
    const isObject = openingByte === OPEN_BRACE
    const elementSelection = selectElement(selection)
    output[this.outputLength++] = openingByte
    const emptyLength = this.outputLength
    let isClosed = isFirst && bytes[offset] === closingByte
    const omittedOffsets = this.#omittedOffsets
    const omittedLengths = this.#omittedLengths
    let entry = isObject && typeof selection === 'object' ? selection.tableIndex : omittedLengths.length
    const entryLimit = Math.min(entry + TABLE_MEMBERS, omittedLengths.length)
    for (; !isClosed && offset < end; entry++) {
      const omittedLength = entry < entryLimit ? (omittedLengths[entry] as number) : 0
      if (
        omittedLength >= WORD_BYTES &&
        offset + omittedLength < end &&
        this.hasEqualBytes(offset, omittedOffsets[entry] as number, omittedLength)
      ) {
        offset = this.skipWhitespace(offset + omittedLength)
        continue
      }
      const previousLength = this.outputLength
      let valueOffset = offset
      let memberSelection = elementSelection
      if (isObject) {
        const keyEnd = this.skipKey(offset)
        valueOffset = this.skipColon(keyEnd)
        const isOmittedNull = bytes[valueOffset] === N_OF_NULL && selection !== true
        memberSelection = !isOmittedNull && this.selectMember(selection, offset, keyEnd, valueOffset)
      }
      let delimiterOffset: number
      if (memberSelection === false) delimiterOffset = this.skipValue(valueOffset)
      else {
        if (previousLength > emptyLength) output[this.outputLength++] = COMMA
        const valueStart = this.outputLength + valueOffset - offset
        delimiterOffset = this.#copyValue(offset, valueOffset, memberSelection)
        const isEmptyObject = this.outputLength === valueStart + 2 && output[valueStart] === OPEN_BRACE
        if (isObject && memberSelection !== true && isEmptyObject) this.outputLength = previousLength
      }
      if (delimiterOffset >= end) {
        this.outputLength = previousLength
        break
      }
      if (delimiterOffset === valueOffset) throw new SyntaxError('Missing value')
      isClosed = bytes[delimiterOffset] !== COMMA
      if (isClosed) this.expectByte(delimiterOffset, closingByte)
      else if (entry < entryLimit) {
        omittedOffsets[entry] = offset
        omittedLengths[entry] = this.outputLength === previousLength ? delimiterOffset + 1 - offset : 0
      }
      offset = isClosed ? delimiterOffset : this.skipWhitespace(delimiterOffset + 1)
    }
    output[this.outputLength++] = closingByte
    this.isClosed = isClosed
    return offset
  }
}

/** Returns the selection for the elements of an array, which are kept whole unless `selection` has the key `*`. */
export const selectElement = (selection: CompiledSelection): CompiledSelection =>
  typeof selection === 'boolean' ? selection : selection.other || true
