// CSV libraries return a string for every cell, and no offsets. This tokenizer returns offsets only, so that a scan
// allocates strings for the tested columns alone, and a partition can copy each record unchanged.

const LINE_FEED = 10
const CARRIAGE_RETURN = 13
const SPACE = 32
const QUOTE = 34

export interface CsvSyntax {
  /** One UTF-16 code unit. */
  delimiter: string
  /** Spaces after a delimiter are not part of the cell. */
  skipsSpaces: boolean
}

/**
 * `stray`: text follows a closing quote, and the record is one line. `unclosed`: the end of the record is unknown,
 * so the following records are unreliable.
 */
type QuoteError = 'stray' | 'unclosed'

/** Complete records. Each per-record array has one more entry, for the record that would follow. */
export interface RecordChunk {
  text: string
  /** Starts with the code units of `text`, which are faster to index here. */
  codes: Uint16Array
  recordCount: number
  /** By record, its offset in `text`. */
  offsets: Int32Array
  /** By record, the 1-based number of its first line. */
  lines: Int32Array
  /** By record, the index of its first cell in `cellStarts` and `cellEnds`. */
  firstCells: Int32Array
  /** By cell, the offsets of its content, without enclosing quotes. */
  cellStarts: Int32Array
  cellEnds: Int32Array
  /** Whether a quoted cell contains a quote or a line end. */
  hasEscapes: boolean
  /** By record index. */
  quoteErrors: Map<number, QuoteError>
}

const isLineEnd = (code: number): boolean => code === LINE_FEED || code === CARRIAGE_RETURN

const allocateArrays = (
  length: number
): Omit<RecordChunk, 'text' | 'codes' | 'recordCount' | 'hasEscapes' | 'quoteErrors'> => ({
  offsets: new Int32Array(length),
  lines: new Int32Array(length),
  firstCells: new Int32Array(length),
  cellStarts: new Int32Array(length),
  cellEnds: new Int32Array(length)
})

/** Returns the offset of the quote that closes the cell whose content starts at `start`, or the length of the text. */
function findClosingQuote(chunk: RecordChunk, start: number): number {
  const { codes, text, lines, recordCount } = chunk
  for (let index = start; index < text.length; index++) {
    const code = codes[index] as number
    if (code > QUOTE || (code !== QUOTE && !isLineEnd(code))) continue
    if (code === QUOTE && codes[++index] !== QUOTE) return index - 1
    if (code === LINE_FEED || (code === CARRIAGE_RETURN && codes[index + 1] !== LINE_FEED))
      lines[recordCount + 1] = (lines[recordCount + 1] as number) + 1
    chunk.hasEscapes = true
  }
  return text.length
}

/** Returns the offset of the first delimiter or line end from `start`. */
function findCellEnd(codes: Uint16Array, start: number, delimiter: number): number {
  for (let index = start; ; index++) {
    const code = codes[index] as number
    if (code === delimiter || (code <= CARRIAGE_RETURN && isLineEnd(code))) return index
  }
}

/** Records the quoted cell that starts at `start`, and returns the offset of the delimiter or line end after it. */
function readQuotedCell(chunk: RecordChunk, cellIndex: number, start: number, delimiter: number): number {
  const { text, codes, lines, recordCount, quoteErrors } = chunk
  const quoteOffset = findClosingQuote(chunk, start + 1)
  chunk.cellStarts[cellIndex] = start + 1
  chunk.cellEnds[cellIndex] = quoteOffset
  const isClosed = quoteOffset < text.length
  const end = isClosed ? findCellEnd(codes, quoteOffset + 1, delimiter) : quoteOffset
  if (isClosed && (end === quoteOffset + 1 || text.slice(quoteOffset + 1, end).trim() === '')) return end
  const isOneLine = lines[recordCount + 1] === (lines[recordCount] as number) + 1
  quoteErrors.set(recordCount, isClosed && isOneLine ? 'stray' : 'unclosed')
  return findCellEnd(codes, end, LINE_FEED)
}

/** Fills the arrays of `chunk`, whose first record starts at offset 0 on `chunk.lines[0]`. */
function splitRecords(chunk: RecordChunk, syntax: CsvSyntax, isFinal: boolean): void {
  const { codes, offsets, lines, firstCells, cellStarts, cellEnds } = chunk
  const { length } = chunk.text
  const { skipsSpaces } = syntax
  const delimiter = syntax.delimiter.charCodeAt(0)
  for (let index = 0, cellCount = 0, recordCount = 0; index < length;) {
    lines[recordCount + 1] = (lines[recordCount] as number) + 1
    let code: number
    do {
      if (skipsSpaces) while (codes[index] === SPACE) index++
      if (codes[index] === QUOTE) index = readQuotedCell(chunk, cellCount, index, delimiter)
      else {
        cellStarts[cellCount] = index
        cellEnds[cellCount] = index = findCellEnd(codes, index, delimiter)
      }
      cellCount++
      code = codes[index++] as number
    } while (code === delimiter)
    // The sentinel also follows a final carriage return, which may be the first half of CRLF.
    if (code === CARRIAGE_RETURN && codes[index] === LINE_FEED) index++
    if (index > length && !isFinal) return
    offsets[++recordCount] = Math.min(index, length)
    firstCells[recordCount] = cellCount
    chunk.recordCount = recordCount
  }
}

/** Splits text into records. A chunk is valid until the next call of `tokenize`, which reuses its arrays. */
export class CsvTokenizer {
  readonly #syntax: CsvSyntax
  #codes = new Uint16Array(0)
  #arrays = allocateArrays(0)

  constructor(syntax: CsvSyntax) {
    this.#syntax = syntax
  }

  /** Copies `text` to `#codes`, and appends a line feed as a sentinel. */
  #loadText(text: string): void {
    if (this.#codes.length < text.length + 2) {
      this.#codes = new Uint16Array(Math.ceil(text.length * 1.25) + 2)
      this.#arrays = allocateArrays(this.#codes.length)
    }
    Buffer.from(this.#codes.buffer).write(text, 'utf16le')
    this.#codes.fill(LINE_FEED, text.length, text.length + 1)
  }

  /** `text` starts a record on `firstLine`. Unless `isFinal`, a record that may continue after `text` is left out. */
  tokenize(text: string, firstLine: number, isFinal: boolean): RecordChunk {
    this.#loadText(text)
    const { offsets, lines, firstCells, cellStarts, cellEnds } = this.#arrays
    const chunk: RecordChunk = {
      text,
      codes: this.#codes,
      recordCount: 0,
      offsets,
      lines,
      firstCells,
      cellStarts,
      cellEnds,
      hasEscapes: false,
      quoteErrors: new Map()
    }
    lines[0] = firstLine
    splitRecords(chunk, this.#syntax, isFinal)
    return chunk
  }
}

export const getCellCount = ({ firstCells }: RecordChunk, recordIndex: number): number =>
  (firstCells[recordIndex + 1] as number) - (firstCells[recordIndex] as number)

export const isQuotedCell = ({ codes, cellStarts }: RecordChunk, cellIndex: number): boolean =>
  codes[(cellStarts[cellIndex] as number) - 1] === QUOTE

const sliceCell = ({ text, cellStarts, cellEnds }: RecordChunk, cellIndex: number): string =>
  text.slice(cellStarts[cellIndex], cellEnds[cellIndex])

/** Whether `readCell` returns something other than the cell's text in the file. */
export const hasEscapedContent = (chunk: RecordChunk, cellIndex: number): boolean =>
  chunk.hasEscapes && isQuotedCell(chunk, cellIndex) && /["\r]/.test(sliceCell(chunk, cellIndex))

/** Returns the content of a cell, with each line end as \n. */
export function readCell(chunk: RecordChunk, cellIndex: number): string {
  const cell = sliceCell(chunk, cellIndex)
  return hasEscapedContent(chunk, cellIndex) ? cell.replaceAll('""', '"').replace(/\r\n?/g, '\n') : cell
}

export const readRecord = (chunk: RecordChunk, recordIndex: number): string[] =>
  Array.from({ length: getCellCount(chunk, recordIndex) }, (_, index) =>
    readCell(chunk, (chunk.firstCells[recordIndex] as number) + index)
  )
