import { listFormatNames } from '../../../model/data-format.ts'
import { DataFileError } from '../../errors.ts'
import { DecodingError, readTextChunks, type TextChunk } from '../text-stream.ts'
import {
  type CsvSyntax,
  CsvTokenizer,
  getCellCount,
  isQuotedCell,
  readCell,
  type RecordChunk
} from './tokenizer.ts'

/** In UTF-16 code units. It bounds the memory that an unclosed quote takes. */
export const MAX_RECORD_LENGTH = 2 ** 24

export const createUnsupportedFormatError = (cause = ''): DataFileError =>
  new DataFileError(
    `The file is not in a supported format (${listFormatNames().join(', ')})${cause}. Save it as one of these`
  )

/** `precedingText` starts on `firstLine`, and ends before the NUL byte. */
export function createNulError(precedingText: string, firstLine: number): DataFileError {
  const line = firstLine + precedingText.split(/\r\n?|\n/).length - 1
  return new DataFileError(
    `${createUnsupportedFormatError(`: line ${line} contains a NUL byte`).message}; for UTF-16 with no byte order mark, set "csv.encoding"`
  )
}

/** `encoding` is the value of `csv.encoding`. */
export async function* readCsvText(path: string, encoding: string | undefined): AsyncGenerator<TextChunk> {
  try {
    yield* readTextChunks(path, encoding)
  } catch (error) {
    if (!(error instanceof DecodingError)) throw error
    throw new DataFileError(
      `${error.description}. Set "csv.encoding" to the file's encoding, such as windows-1252`
    )
  }
}

/** Streams the records of the file at `path`. `fraction` is the progress from 0 to 1. */
export async function* readRecordChunks(
  path: string,
  { encoding, ...syntax }: CsvSyntax & { encoding?: string }
): AsyncGenerator<{ chunk: RecordChunk; fraction: number }> {
  const tokenizer = new CsvTokenizer(syntax)
  let parts: string[] = []
  let [line, pendingLength, remainderLength] = [1, 0, 0]
  const tokenizeParts = (isFinal: boolean): RecordChunk => {
    // Unlike +, join returns a flat string, which is faster to index.
    const text = parts.join('')
    const nulOffset = text.indexOf('\0')
    if (nulOffset !== -1) throw createNulError(text.slice(0, nulOffset), line)
    const chunk = tokenizer.tokenize(text, line, isFinal)
    const remainder = text.slice(chunk.offsets[chunk.recordCount])
    parts = [remainder]
    pendingLength = remainderLength = remainder.length
    line = chunk.lines[chunk.recordCount] as number
    return chunk
  }
  for await (const { text, fraction } of readCsvText(path, encoding)) {
    parts.push(text)
    pendingLength += text.length
    // An incomplete record is tokenized again only after it has doubled, which keeps the time linear.
    if (pendingLength < 2 * remainderLength && pendingLength <= MAX_RECORD_LENGTH) continue
    yield { chunk: tokenizeParts(false), fraction }
    if (remainderLength > MAX_RECORD_LENGTH)
      throw new DataFileError(
        `The row on line ${line} exceeds the limit of ${MAX_RECORD_LENGTH / 2 ** 20} MiB. Check it for a quote that is not closed`
      )
  }
  yield { chunk: tokenizeParts(true), fraction: 1 }
}

/** Returns `blank` for a line of whitespace, and `empty` for a record of delimiters and blank cells. */
export function getRecordKind(chunk: RecordChunk, recordIndex: number): 'blank' | 'empty' | 'filled' {
  const firstCell = chunk.firstCells[recordIndex] as number
  const start = chunk.cellStarts[firstCell] as number
  if (start < (chunk.cellEnds[firstCell] as number) && (chunk.codes[start] as number) > 32) return 'filled'
  if (chunk.quoteErrors.has(recordIndex)) return 'filled'
  const cellCount = getCellCount(chunk, recordIndex)
  for (let cellIndex = firstCell; cellIndex < firstCell + cellCount; cellIndex++)
    if (readCell(chunk, cellIndex).trim() !== '') return 'filled'
  return cellCount > 1 ? 'empty' : isQuotedCell(chunk, firstCell) ? 'filled' : 'blank'
}

export const isMalformedRecord = (chunk: RecordChunk, recordIndex: number, columnCount: number): boolean =>
  getCellCount(chunk, recordIndex) !== columnCount ||
  (chunk.quoteErrors.size > 0 && chunk.quoteErrors.has(recordIndex))
