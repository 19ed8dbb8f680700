import { stripVTControlCharacters } from 'node:util'
import { formatCount, formatList } from '../../util/format.ts'

const CHANGE_MARKER = /^(→|-+>)$/
const isColumnName = (text: string): boolean => /^[\p{L}\p{N}_$ ]{1,128}$/u.test(text)

/** dbt does not quote a cell that contains a comma, but colours the separator. */
function splitCells(line: string): string[] {
  const colouredSeparator = '\x1b[33m,'
  return line
    .split(line.includes(colouredSeparator) ? colouredSeparator : ',')
    .map((cell) => stripVTControlCharacters(cell).trim())
}

/** Describes the row diff in a failed unit test's `message`, without its cell values. */
export function describeUnitTestDiff(message: string): string | undefined {
  const lines = message.split('\n').map(splitCells)
  const headerIndex = lines.findIndex(([marker]) => marker === '@@')
  const header = lines[headerIndex]
  if (!header) return undefined
  const rows = lines.slice(headerIndex + 1)
  const changedRows = rows.filter(
    (cells) => CHANGE_MARKER.test(cells[0] ?? '') && cells.length === header.length
  )
  const columns = header.filter(
    (name, index) => isColumnName(name) && changedRows.some((cells) => cells[index]?.includes(cells[0] ?? ''))
  )
  const [missingCount = 0, unexpectedCount = 0] = ['---', '+++'].map(
    (expectedMarker) => rows.filter(([marker]) => marker === expectedMarker).length
  )
  const descriptions = [
    columns.length > 0 && `${columns.length === 1 ? 'column' : 'columns'} ${formatList(columns, 10)}`,
    missingCount > 0 && formatCount(missingCount, 'missing row'),
    unexpectedCount > 0 && formatCount(unexpectedCount, 'unexpected row')
  ]
  return descriptions.filter(Boolean).join('; ') || undefined
}
