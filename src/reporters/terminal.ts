import type { Check } from '../model/check.ts'
import type { Report } from '../model/report.ts'
import { formatNumber, truncateText } from '../util/format.ts'
import { buildTableRows, countRowChecks } from './error-groups.ts'
import { escapeLogCommands, sanitizeLine } from '../util/sanitize.ts'
import {
  getReviewWarnings,
  selectColumns,
  describeSource,
  formatFixedChecks,
  formatHeadline,
  formatOmittedCount,
  getGeneralNotes,
  getShortCommit,
  formatCategoryCounts
} from './view.ts'
import { formatExpectedChangesBlock, formatExpectedChangesHint } from './expected-changes.ts'
import { formatChangeLines } from './changes.ts'

const MAX_ROWS = 200
const MAX_LIST_LINES = 20
const MAX_CELL_LENGTH = 4000
/** Maximum column width. A longer cell overflows in its own row only. */
const MAX_COLUMN_WIDTH = 48

export interface TerminalOptions {
  colour?: boolean
  /** Terminal width in characters. If a row exceeds it, the reasons move to separate lines. */
  width?: number
}

function renderTable(checks: Check[], width: number): string[] {
  if (checks.length === 0) return []
  const visibleRows = buildTableRows(checks).slice(0, MAX_ROWS)
  const visibleItems = visibleRows.map(({ check }) => check)
  const columns = selectColumns(visibleItems)
  const rows = [
    columns.map(({ title }) => title),
    ...visibleItems.map((check) =>
      columns.map((column) => sanitizeLine(truncateText(column.formatCell(check), MAX_CELL_LENGTH)) || '-')
    )
  ]
  const widths = columns.map((_, index) =>
    Math.min(MAX_COLUMN_WIDTH, Math.max(...rows.map((row) => row[index]?.length ?? 0)))
  )
  const formatRow = (cells: string[]): string =>
    `  ${cells.map((cell, index) => (columns[index]?.isNumber ? cell.padStart(widths[index] ?? 0) : cell.padEnd(widths[index] ?? 0))).join('  ')}`.trimEnd()

  const reasonIndex = columns.findIndex(({ id }) => id === 'reason')
  const lines = rows.map(formatRow).every((line) => line.length <= width)
    ? rows.map(formatRow)
    : rows.flatMap((row, index) => [
        formatRow(row.slice(0, reasonIndex)),
        ...(index > 0 ? row.slice(reasonIndex) : []).map((cell) => `      ${cell}`)
      ])
  return countRowChecks(visibleRows) < checks.length
    ? [...lines, `  ${formatOmittedCount(checks.length - countRowChecks(visibleRows))}`]
    : lines
}

function truncateLines(lines: string[]): string[] {
  const visibleItems = lines
    .slice(0, MAX_LIST_LINES)
    .map((line) => sanitizeLine(truncateText(line, MAX_CELL_LENGTH)))
  return lines.length > visibleItems.length
    ? [...visibleItems, formatOmittedCount(lines.length - visibleItems.length)]
    : visibleItems
}

export function renderTerminal(
  report: Report,
  { colour = false, width = Infinity }: TerminalOptions = {}
): string {
  const applyStyle = (style: string, text: string): string => (colour ? `\x1b[${style}m${text}\x1b[0m` : text)
  const renderSection = (title: string, checks: Check[]): string[] => [
    applyStyle('1', `${title}: ${formatNumber(checks.length)}`),
    ...renderTable(checks, width),
    ''
  ]
  const expectedChanges = formatExpectedChangesBlock(report.blockers)
  const commit = getShortCommit(report)
  const ignoredSources = report.sources.filter(
    ({ state }) => state === 'passed over' || state === 'superseded'
  )
  const lines = [
    applyStyle(report.verdict === 'go' ? '1;32' : '1;31', formatHeadline(report)),
    truncateLines(getReviewWarnings(report)).map((line) => applyStyle('1;33', line)),
    '',
    renderSection('Blockers', report.blockers),
    expectedChanges.length > 0 ? [formatExpectedChangesHint(report), ...expectedChanges, ''] : [],
    renderSection('Warnings', report.warnings),
    report.overridden.length > 0 ? renderSection('Overridden', report.overridden) : [],
    report.ratcheted.length > 0 ? renderSection('Ratcheted', report.ratcheted) : [],
    [...formatCategoryCounts(report), ...(commit ? [`commit ${sanitizeLine(commit)}`] : [])].join(', '),
    truncateLines(formatChangeLines(report)),
    truncateLines(formatFixedChecks(report)),
    truncateLines(getGeneralNotes(report).map((note) => `Note: ${note}`)),
    truncateLines(ignoredSources.map((source) => `${source.file}: ${describeSource(source)}`)).map((line) =>
      applyStyle('2', line)
    )
  ]
  return `${lines.flat().map(escapeLogCommands).join('\n')}\n`
}
