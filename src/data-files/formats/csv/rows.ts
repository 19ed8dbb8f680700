import type { LineCounts, ScanResult, StructureCheckResult } from '../../../model/data-table.ts'
import { formatCount } from '../../../util/format.ts'
import { FailingRowCounter, formatRowIds } from '../../structure.ts'
import type { CsvDialect } from './dialect.ts'
import { getRecordKind, isMalformedRecord } from './records.ts'
import { type RecordChunk } from './tokenizer.ts'

export const ROW_ID_LABEL = 'line'

/** In place of a cell index, marks a blank line that is a null row of a one-column file. */
export const NO_CELL = -1

/** By row, its line and the index of its first cell. */
export interface SelectedRows {
  rowIds: Int32Array
  firstCells: Int32Array
}

/** Selects the well-formed rows of consecutive chunks, and accounts for all other lines. */
export class RowSelector {
  readonly #dialect: CsvDialect
  readonly #lineCounts: Omit<LineCounts, 'rows'> = { total: 0, header: 0, blank: 0, empty: 0 }
  readonly #wrongLengthRows = new FailingRowCounter()
  /** Undefined unless malformed rows can be rejected. */
  readonly #malformedRowIds?: number[]
  #rowCount = 0
  #emptyRowCount = 0
  #isLastRowMalformed = false
  #firstQuoteErrorLine?: number
  #unclosedQuoteLine?: number
  /** In a one-column file, the blank lines since the last row. They are null rows if another row follows. */
  #pendingLines: number[] = []

  constructor(dialect: CsvDialect, canRejectMalformedRows: boolean) {
    this.#dialect = dialect
    if (canRejectMalformedRows) this.#malformedRowIds = []
  }

  /** If true, the rest of the file cannot be split into records. */
  get hasUnclosedQuote(): boolean {
    return this.#unclosedQuoteLine !== undefined
  }

  #addMalformedRow(line: number, hasQuoteError: boolean): void {
    if (hasQuoteError) this.#firstQuoteErrorLine ??= line
    else this.#wrongLengthRows.addRow(line)
    this.#malformedRowIds?.push(line)
    this.#rowCount++
  }

  selectRows(chunk: RecordChunk): SelectedRows {
    const maxRowCount = chunk.recordCount + this.#pendingLines.length
    const rows = { rowIds: new Int32Array(maxRowCount), firstCells: new Int32Array(maxRowCount) }
    const rowCount = this.#fillRows(chunk, rows)
    this.#rowCount += rowCount
    this.#lineCounts.total = (chunk.lines[chunk.recordCount] as number) - 1
    return { rowIds: rows.rowIds.slice(0, rowCount), firstCells: rows.firstCells.subarray(0, rowCount) }
  }

  /** Returns the number of rows. */
  #fillRows(chunk: RecordChunk, { rowIds, firstCells }: SelectedRows): number {
    const { header, headerLine } = this.#dialect
    const { recordCount, lines, quoteErrors } = chunk
    const hasQuoteErrors = quoteErrors.size > 0
    let rowCount = 0
    for (let index = 0; index < recordCount; index++) {
      const line = lines[index] as number
      if (hasQuoteErrors && quoteErrors.get(index) === 'unclosed') {
        this.#unclosedQuoteLine = line
        break
      }
      const kind = line <= headerLine ? 'header' : getRecordKind(chunk, index)
      if (kind !== 'filled') {
        this.#lineCounts[kind] += (lines[index + 1] as number) - line
        if (kind === 'empty') this.#emptyRowCount++
        if (kind === 'blank' && header.length === 1) this.#pendingLines.push(line)
        continue
      }
      if (this.#pendingLines.length > 0) {
        rowIds.set(this.#pendingLines, rowCount)
        firstCells.fill(NO_CELL, rowCount, (rowCount += this.#pendingLines.length))
        this.#lineCounts.blank -= this.#pendingLines.length
        this.#pendingLines = []
      }
      this.#isLastRowMalformed = isMalformedRecord(chunk, index, header.length)
      if (this.#isLastRowMalformed) this.#addMalformedRow(line, quoteErrors.has(index))
      else {
        rowIds[rowCount] = line
        firstCells[rowCount++] = chunk.firstCells[index] as number
      }
    }
    return rowCount
  }

  #checkRowLength(): StructureCheckResult {
    const name = 'row length'
    const { rowIds, totalCount } = this.#wrongLengthRows
    if (totalCount === 0) return { name }
    const { header, headerLine } = this.#dialect
    const origin = headerLine > 0 ? `the header on line ${headerLine}` : '"csv.header"'
    const cause = `${formatCount(totalCount, 'row does', 'rows do')} not have the ${formatCount(header.length, 'cell')} of ${origin}`
    const fix =
      'Quote any cell that contains the separator, remove totals, and check that the file is complete. If the separator or the header is misread, set "csv.delimiter" or "csv.header"'
    const errorMessage = `${cause} (${formatRowIds(ROW_ID_LABEL, rowIds, totalCount)}). ${fix}`
    return { name, failureCount: totalCount, errorMessage }
  }

  #checkQuotes(): StructureCheckResult {
    const name = 'quotes'
    const line = this.#unclosedQuoteLine ?? this.#firstQuoteErrorLine
    if (line === undefined) return { name }
    const errorMessage = `A quote in the row on line ${line} is not closed at the end of its cell. Close it, and double any quote inside a cell`
    return { name, errorMessage }
  }

  getResult(): ScanResult {
    const { total, header, blank, empty } = this.#lineCounts
    const counts = {
      rowCount: this.#rowCount,
      emptyRowCount: this.#emptyRowCount,
      lineCounts: { total, header, rows: total - header - blank - empty, blank, empty }
    }
    const rowIds = this.#malformedRowIds ?? []
    // A malformed last row means that the file may be truncated.
    if (rowIds.length === 0 || this.#isLastRowMalformed || this.hasUnclosedQuote)
      return { ...counts, structureResults: [this.#checkRowLength(), this.#checkQuotes()] }
    const message = `${formatCount(rowIds.length, 'row has', 'rows have')} a stray quote, or not the ${formatCount(this.#dialect.header.length, 'cell')} of the header (${formatRowIds(ROW_ID_LABEL, rowIds)})`
    return { ...counts, structureResults: [{ name: 'quotes' }], malformedRows: { rowIds, message } }
  }
}
