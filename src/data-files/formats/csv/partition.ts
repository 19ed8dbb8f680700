import type { PartitionPaths, RejectedRows, Snapshot } from '../../../model/data-format.ts'
import { memoizeByKey } from '../../../util/memoize.ts'
import { CELL_CLASSES, classifyCell } from '../../cell-classes.ts'
import { createByteWriter, hasGzipSignature } from '../byte-stream.ts'
import { resolveEncoding } from '../text-stream.ts'
import { type CsvDialect, detectDialect, type DetectedDialect } from './dialect.ts'
import { createTextEncoder } from './encoder.ts'
import { getRecordKind, isMalformedRecord, readRecordChunks } from './records.ts'
import { type RecordChunk } from './tokenizer.ts'

/** Matches escaped formulas too, so that removing one apostrophe always restores the cell. */
const FORMULA_PREFIX = /'*[^\S\r\n]*[=+\-@]/y

/** Whether a spreadsheet would evaluate the cell from `start` to `end` in `text`. A signed number is no formula. */
function isFormula(text: string, start: number, end: number): boolean {
  if (text.charCodeAt(start) > 64) return false
  FORMULA_PREFIX.lastIndex = start
  return (
    FORMULA_PREFIX.test(text) &&
    FORMULA_PREFIX.lastIndex <= end &&
    classifyCell(text.slice(start, end)) === CELL_CLASSES.text
  )
}

function formatCell(cell: string, delimiter: string): string {
  const text = isFormula(cell, 0, cell.length) ? `'${cell}` : cell
  return /["\r\n]/.test(text) || text.includes(delimiter) ? `"${text.replaceAll('"', '""')}"` : text
}

/** Returns the offset of the record's line end. */
function getContentEnd({ text, offsets }: RecordChunk, recordIndex: number): number {
  const start = offsets[recordIndex] as number
  let end = offsets[recordIndex + 1] as number
  if (end > start && text[end - 1] === '\n') end--
  return end > start && text[end - 1] === '\r' ? end - 1 : end
}

/** Returns the record without its line end, and with an apostrophe before each formula. */
function escapeRecord(chunk: RecordChunk, recordIndex: number): string {
  const { text, offsets, firstCells, cellStarts, cellEnds } = chunk
  let escapedText = ''
  let offset = offsets[recordIndex] as number
  for (
    let index = firstCells[recordIndex] as number;
    index < (firstCells[recordIndex + 1] as number);
    index++
  ) {
    const start = cellStarts[index] as number
    if (!isFormula(text, start, cellEnds[index] as number)) continue
    escapedText += `${text.slice(offset, start)}'`
    offset = start
  }
  return escapedText + text.slice(offset, getContentEnd(chunk, recordIndex))
}

/** A malformed row becomes the first cell of a row of the header's length, so that the quarantine is well-formed. */
function formatRejectedRow(
  chunk: RecordChunk,
  recordIndex: number,
  { header, delimiter }: CsvDialect
): string {
  if (!isMalformedRecord(chunk, recordIndex, header.length)) return escapeRecord(chunk, recordIndex)
  const content = chunk.text.slice(chunk.offsets[recordIndex], getContentEnd(chunk, recordIndex))
  return formatCell(content, delimiter) + delimiter.repeat(header.length - 1)
}

/** Returns a function that splits consecutive chunks into the text of the two files. */
function createChunkSplitter(
  { dialect, sampleChunk }: DetectedDialect,
  { failedTests, failedTestsColumn }: RejectedRows,
  isUnicode: boolean
): (chunk: RecordChunk) => { keptText: string; rejectedText: string } {
  const { delimiter, headerLine } = dialect
  const lineEnd = sampleChunk.text.slice(getContentEnd(sampleChunk, 0), sampleChunk.offsets[1]) || '\n'
  // A legacy encoding may lack the characters of a test's name.
  const formatSuffix = memoizeByKey(
    (cell: string) =>
      delimiter + formatCell(isUnicode ? cell : cell.replace(/[^ -~]/gu, '?'), delimiter) + lineEnd
  )
  return (chunk) => {
    const { text, recordCount, offsets, lines } = chunk
    let [keptText, rejectedText, keptOffset] = ['', '', 0]
    for (let index = 0; index < recordCount; index++) {
      const line = lines[index] as number
      if (line <= headerLine) {
        rejectedText +=
          escapeRecord(chunk, index) + (line < headerLine ? lineEnd : formatSuffix(failedTestsColumn))
        continue
      }
      const testLabels = failedTests.get(line)
      if (testLabels !== undefined)
        rejectedText += formatRejectedRow(chunk, index, dialect) + formatSuffix(testLabels)
      else if (getRecordKind(chunk, index) !== 'empty') continue
      keptText += text.slice(keptOffset, offsets[index])
      keptOffset = offsets[index + 1] as number
    }
    return { keptText: keptText + text.slice(keptOffset, offsets[recordCount]), rejectedText }
  }
}

/** Copies whole records, so that every kept cell, quote and line end stays as typed. Empty rows go to neither file. */
export async function partitionCsv(
  snapshot: Snapshot,
  rejectedRows: RejectedRows,
  { keptPath, rejectedPath }: PartitionPaths
): Promise<void> {
  const detectedDialect = await detectDialect(snapshot)
  const { dialect } = detectedDialect
  const encoding = await resolveEncoding(snapshot.path, dialect.encoding)
  const encodeText = createTextEncoder(encoding.name)
  const splitChunk = createChunkSplitter(detectedDialect, rejectedRows, encoding.name.startsWith('utf-'))
  const isGzip = hasGzipSignature(snapshot.header)
  using keptWriter = createByteWriter(keptPath, isGzip)
  using rejectedWriter = rejectedPath ? createByteWriter(rejectedPath, isGzip) : undefined
  let prefix = encoding.hasBom ? '\ufeff' : ''
  for await (const { chunk } of readRecordChunks(snapshot.path, dialect)) {
    const { keptText, rejectedText } = splitChunk(chunk)
    await keptWriter.write(encodeText(prefix + keptText))
    await rejectedWriter?.write(encodeText(prefix + rejectedText))
    prefix = ''
  }
  await keptWriter.end()
  await rejectedWriter?.end()
}
