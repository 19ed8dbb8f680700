import type { CellParser, DecimalMark } from '../../../model/data-table.ts'
import { parseIsoTime } from '../../cells.ts'
import { type ColumnTypeCounter, isDominantCount } from '../../column-types.ts'
import { createLocaleTimeParser } from '../../date-formats.ts'

// These functions decide from the counts of all cells. They return undefined if the cells are ambiguous.

/** One mistyped cell must not change how the other cells are read. */
const MIN_EVIDENCE_COUNT = 2

/** The numbers of cells that parse with only that decimal mark. */
interface MarkCounts {
  point: number
  comma: number
}

function countDecimalMarks(counters: ColumnTypeCounter[]): MarkCounts {
  const sumCounts = (cellClass: 'pointNumber' | 'commaNumber'): number =>
    counters.reduce((sum, counter) => sum + counter.getCount(cellClass), 0)
  return { point: sumCounts('pointNumber'), comma: sumCounts('commaNumber') }
}

/** Point and comma are the usual marks with commas and semicolons as `delimiter`, so one cell then suffices. */
function selectDominantMark({ point, comma }: MarkCounts, delimiter: string): DecimalMark | undefined {
  const isEstablished = (count: number, usualDelimiter: string): boolean =>
    count >= (delimiter === usualDelimiter ? 1 : MIN_EVIDENCE_COUNT) && isDominantCount(count, point + comma)
  return isEstablished(point, ',') ? '.' : isEstablished(comma, ';') ? ',' : undefined
}

const countFileMarks = (counters: ColumnTypeCounter[]): MarkCounts =>
  countDecimalMarks(counters.filter((counter) => counter.getType() === 'number'))

/** Returns the mark of at least 90% of the cells that show one, over the number columns among `counters`. */
export const detectFileDecimalMark = (
  counters: ColumnTypeCounter[],
  delimiter: string
): DecimalMark | undefined => selectDominantMark(countFileMarks(counters), delimiter)

/** `column` is one of `counters`. */
export function detectColumnDecimalMark(
  column: ColumnTypeCounter,
  counters: ColumnTypeCounter[],
  delimiter: string
): DecimalMark | undefined {
  const columnCounts = countDecimalMarks([column])
  const fileCounts = countFileMarks(counters.filter((counter) => counter !== column))
  fileCounts.point += columnCounts.point
  fileCounts.comma += columnCounts.comma
  const columnMark = selectDominantMark(columnCounts, delimiter)
  const fileMark = selectDominantMark(fileCounts, delimiter)
  if (column.getCount('ambiguousPointNumber', 'ambiguousCommaNumber') === 0) {
    const hasMostlyCommas = delimiter !== ',' && columnCounts.comma > columnCounts.point
    return columnMark ?? fileMark ?? (hasMostlyCommas ? ',' : '.')
  }
  if (fileMark) return (columnMark ?? fileMark) === fileMark ? fileMark : undefined
  const hasCommas = fileCounts.comma + column.getCount('ambiguousCommaNumber') > 0
  return delimiter === ',' && !hasCommas ? '.' : undefined
}

const parseDayFirstTime = createLocaleTimeParser(true)
const parseMonthFirstTime = createLocaleTimeParser(false)

/** Returns `parseIsoTime` itself, unless most dates of `column` are in another format. */
export function detectTimeParser(column: ColumnTypeCounter): CellParser | undefined {
  const dayFirstCount = column.getCount('dayFirstDate')
  const monthFirstCount = column.getCount('monthFirstDate')
  const ambiguousCount = column.getCount('ambiguousDate')
  const orderedCount = dayFirstCount + monthFirstCount
  if (orderedCount + ambiguousCount + column.getCount('otherDate') <= column.getCount('isoDate'))
    return parseIsoTime
  const evidenceCount = Math.max(dayFirstCount, monthFirstCount)
  // About 60% of all dates have a day above 12. Under 10% could be typing errors.
  const isEstablished =
    evidenceCount >= MIN_EVIDENCE_COUNT &&
    isDominantCount(evidenceCount, orderedCount) &&
    !isDominantCount(ambiguousCount, ambiguousCount + evidenceCount)
  if (ambiguousCount > 0 && !isEstablished) return undefined
  return dayFirstCount > monthFirstCount ? parseDayFirstTime : parseMonthFirstTime
}
