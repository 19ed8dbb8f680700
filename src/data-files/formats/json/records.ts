import { DataFileError } from '../../errors.ts'
import { readTextChunks } from '../text-stream.ts'

/** In UTF-16 code units. It bounds the memory that an unclosed string or bracket takes. */
const MAX_RECORD_LENGTH = 2 ** 24

const [QUOTE, COMMA, OPEN_BRACKET, BACKSLASH, CLOSE_BRACKET, OPEN_BRACE, CLOSE_BRACE] = [
  34, 44, 91, 92, 93, 123, 125
]

export type JsonLayout = 'array' | 'lines'

export interface RecordChunk {
  /** Each is a line with its line end, or an array element with the whitespace around it. */
  records: string[]
  /** The 1-based line or position of the first record. */
  firstRowId: number
  /** The fraction of the file that has been read, from 0 to 1. */
  fraction: number
}

interface RecordSplitter {
  /** The start of a record that the next text continues. */
  readonly pendingText: string
  splitText(text: string): string[]
  /** Returns the records that the end of the file completes. */
  endInput(): string[]
}

class LineSplitter implements RecordSplitter {
  pendingText = ''

  splitText(text: string): string[] {
    // A final carriage return can be the first half of a CRLF.
    const end = Math.max(text.lastIndexOf('\n'), text.slice(0, -1).lastIndexOf('\r')) + 1
    const lines = end > 0 ? (this.pendingText + text.slice(0, end)).match(/[^\r\n]*(?:\r\n?|\n)/g) : null
    this.pendingText = (end > 0 ? '' : this.pendingText) + text.slice(end)
    return lines ?? []
  }

  endInput(): string[] {
    return this.pendingText.match(/[^\r]+\r?|\r/g) ?? []
  }
}

/** Finds the elements of the top-level array. `JSON.parse` validates each of them later. */
class ArraySplitter implements RecordSplitter {
  pendingText = ''
  #depth = 0
  #isInString = false
  #isEscaped = false
  #hasElements = false
  #isClosed = false

  splitText(text: string): string[] {
    const elements: string[] = []
    let [start, index] = [0, 0]
    for (; index < text.length && !this.#isClosed; index++) {
      const code = text.charCodeAt(index)
      if (this.#isInString) {
        this.#isInString = this.#isEscaped || code !== QUOTE
        this.#isEscaped = !this.#isEscaped && code === BACKSLASH
      } else if (code === QUOTE) this.#isInString = true
      else if (code === OPEN_BRACKET || code === OPEN_BRACE) {
        if (this.#depth++ === 0) start = index + 1
      } else if (this.#depth === 1 && (code === COMMA || code === CLOSE_BRACKET)) {
        const element = this.pendingText + text.slice(start, index)
        this.#isClosed = code === CLOSE_BRACKET
        this.#hasElements ||= !this.#isClosed || element.trim() !== ''
        if (this.#hasElements) elements.push(element)
        this.pendingText = ''
        start = index + 1
      } else if (this.#depth > 1 && (code === CLOSE_BRACKET || code === CLOSE_BRACE)) this.#depth--
    }
    if (!this.#isClosed) this.pendingText += text.slice(start)
    else if (text.slice(index).trim())
      throw new DataFileError(
        'The file has text after the end of its JSON array. Expected one array of objects, or one object per line'
      )
    return elements
  }

  endInput(): string[] {
    if (this.#isClosed) return []
    throw new DataFileError(
      'The JSON array is not closed. Check that the file is complete, and that its quotes and brackets are balanced'
    )
  }
}

export async function detectLayout(path: string): Promise<JsonLayout> {
  for await (const { text } of readTextChunks(path)) {
    const firstCharacter = /\S/.exec(text)?.[0]
    if (firstCharacter) return firstCharacter === '[' ? 'array' : 'lines'
  }
  return 'lines'
}

/** Streams the records of the file at `path` as they are written. */
export async function* readRecordChunks(path: string, layout: JsonLayout): AsyncGenerator<RecordChunk> {
  const splitter: RecordSplitter = layout === 'array' ? new ArraySplitter() : new LineSplitter()
  let firstRowId = 1
  for await (const { text, fraction } of readTextChunks(path)) {
    const records = splitter.splitText(text)
    yield { records, firstRowId, fraction }
    firstRowId += records.length
    if (splitter.pendingText.length > MAX_RECORD_LENGTH)
      throw new DataFileError(
        `${layout === 'array' ? 'Row' : 'Line'} ${firstRowId} exceeds the limit of ${MAX_RECORD_LENGTH / 2 ** 20} MiB. Expected one array of objects, or one object per line`
      )
  }
  yield { records: splitter.endInput(), firstRowId, fraction: 1 }
}
