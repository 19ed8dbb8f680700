import type { CsvOptions } from '../../../model/csv-options.ts'
import type { ColumnType, StructureCheckResult } from '../../../model/data-table.ts'
import { formatList } from '../../../util/format.ts'
import { CELL_CLASSES, classifyCell } from '../../cell-classes.ts'
import { ColumnTypeCounter } from '../../column-types.ts'

/** A record that is neither blank nor empty. */
export interface SampleRecord {
  cells: string[]
  line: number
}

export interface CsvHeader {
  header: string[]
  /** 0 if the file has no header. */
  headerLine: number
  /** Set if the position of the header is ambiguous. */
  headerError?: string
  /** A header cell is a date above a column of numbers, as in a pivot table, so the row is not data. */
  hasDateNames?: boolean
}

const MAX_TITLE_ROWS = 30

const isBlank = (cell: string): boolean => cell.trim() === ''

/** Whether `cell` is an email address, a date or a number. Years are excluded: they are common column names. */
const isDataValue = (cell: string): boolean =>
  /\S@\S/.test(cell) ||
  (!isBlank(cell) && classifyCell(cell) > CELL_CLASSES.boolean && !/^\s*(?:19|20)\d\d\s*$/.test(cell))

/** `referencedNames` are in lower case. */
export const countReferences = (cells: string[], referencedNames: Set<string>): number =>
  cells.filter((cell) => referencedNames.has(cell.trim().toLowerCase())).length

const hasOnlyFirstCell = ({ cells }: SampleRecord): boolean => cells.slice(1).every(isBlank)

/** Whether the first cell of one of `rows` is text too, and like `cell` has one word or several. */
function resemblesFirstColumn(cell: string, rows: SampleRecord[]): boolean {
  const hasSeveralWords = (text: string): boolean => /\S\s+\S/.test(text)
  return rows.some(
    ({ cells: [other = ''] }) =>
      !isBlank(other) && !isDataValue(other) && hasSeveralWords(other) === hasSeveralWords(cell)
  )
}

/**
 * A title starts with text, and is no data row: it has fewer cells than the header, or only that text, which is
 * separated from the header by an empty line or is unlike the first column.
 */
function isTitle(record: SampleRecord, records: SampleRecord[], headerIndex: number): boolean {
  const [firstCell = ''] = record.cells
  const { cells, line } = records[headerIndex] as SampleRecord
  if (isBlank(firstCell) || isDataValue(firstCell) || cells.length < 2) return false
  if (record.cells.length < cells.length) return true
  const hasEmptyLineAboveHeader = records[headerIndex - 1]?.line !== line - 1
  return (
    hasOnlyFirstCell(record) &&
    (hasEmptyLineAboveHeader || !resemblesFirstColumn(firstCell, records.slice(headerIndex + 1)))
  )
}

function detectColumnType(records: SampleRecord[], columnIndex: number): ColumnType | undefined {
  const counter = new ColumnTypeCounter()
  for (const { cells } of records) if (cells[columnIndex]?.trim()) counter.addCell(cells[columnIndex])
  return counter.getType()
}

const hasDateAboveNumbers = (records: SampleRecord[]): boolean =>
  (records[0]?.cells ?? []).some(
    (_, index) =>
      detectColumnType(records.slice(0, 1), index) === 'date' &&
      detectColumnType(records.slice(1), index) === 'number'
  )

/** The header is the row with the most `referencedNames` or, if no row has any, the first row with several cells. */
function detectHeader(records: SampleRecord[], referencedNames: Set<string>): CsvHeader {
  const candidates = records.slice(0, MAX_TITLE_ROWS + 1)
  const referenceCounts = candidates.map(({ cells }) => countReferences(cells, referencedNames))
  const maxReferenceCount = Math.max(0, ...referenceCounts)
  const headerIndex =
    maxReferenceCount > 0
      ? referenceCounts.indexOf(maxReferenceCount)
      : candidates.findIndex((record) => !hasOnlyFirstCell(record))
  const firstRow = { header: records[0]?.cells ?? [], headerLine: records[0]?.line ?? 0 }
  const record = records[headerIndex]
  if (!record || headerIndex === 0) return { ...firstRow, hasDateNames: hasDateAboveNumbers(records) }

  const { cells, line } = record
  const nonTitle = records.slice(0, headerIndex).find((above) => !isTitle(above, records, headerIndex))
  const isConfirmed =
    maxReferenceCount > 0 ||
    (!cells.some(isDataValue) && records.slice(headerIndex + 1).some((row) => row.cells.some(isDataValue)))
  if (isConfirmed && !nonTitle) return { header: cells, headerLine: line }
  if (referenceCounts[0] !== 0) return firstRow
  const cause =
    isConfirmed && nonTitle
      ? `Line ${line} appears to be the header, but line ${nonTitle.line} above it may be a data row`
      : `The header could be on line ${firstRow.headerLine} or line ${line}`
  const headerError = `${cause}. Set "csv.header" to the header's line number; the lines above it are not tested`
  return maxReferenceCount > 0
    ? { header: cells, headerLine: line, headerError }
    : { ...firstRow, headerError }
}

/** `declaredHeader` is the value of `csv.header`. */
export function resolveHeader(
  records: SampleRecord[],
  declaredHeader: CsvOptions['header'],
  referencedNames: Set<string>
): CsvHeader {
  if (declaredHeader === undefined) return detectHeader(records, referencedNames)
  if (Array.isArray(declaredHeader)) return { header: declaredHeader, headerLine: 0 }
  if (declaredHeader === false) return { header: records[0]?.cells.map(() => '') ?? [], headerLine: 0 }
  const record = records.find(({ line }) => declaredHeader === true || line === declaredHeader)
  if (record) return { header: record.cells, headerLine: record.line }
  const headerError = `"csv.header" is ${declaredHeader}, but no row starts on that line. Correct it, or the file`
  return { header: [], headerLine: 0, headerError }
}

/** An unnamed column is named by its number. A repeated name gets that number as a suffix. */
export function buildColumnNames(header: string[]): string[] {
  const usedKeys = new Set<string>()
  return header.map((cell, index) => {
    let name = cell.trim() || `column ${index + 1}`
    while (usedKeys.has(name.toLowerCase())) name += ` (column ${index + 1})`
    usedKeys.add(name.toLowerCase())
    return name
  })
}

export function checkHeader(
  { header, headerLine, headerError, hasDateNames }: CsvHeader,
  referencedNames: Set<string>,
  isDeclared: boolean
): StructureCheckResult {
  const name = 'header'
  if (headerError) return { name, errorMessage: headerError }
  const keys = header.map((cell) => cell.trim().toLowerCase())
  const duplicateColumnNumbers = keys.flatMap((key, index) =>
    referencedNames.has(key) && keys.indexOf(key) < index ? String(index + 1) : []
  )
  if (duplicateColumnNumbers.length > 0) {
    const errorMessage = `The header repeats the name of a tested column, in column ${formatList(duplicateColumnNumbers)}. Give each tested column a unique name`
    return { name, errorMessage }
  }
  if (isDeclared || hasDateNames || countReferences(header, referencedNames) > 0 || !header.some(isDataValue))
    return { name }
  const errorMessage = `Line ${headerLine} appears to be a data row, not a header. Set "csv.header" to the column names, or to ${headerLine} if it is the header`
  return { name, errorMessage }
}
