import type { Check } from '../../model/check.ts'
import { memoizeByKey } from '../../util/memoize.ts'
import { formatNumber } from '../../util/format.ts'
import { buildTableRows, countRowChecks } from '../error-groups.ts'
import { type TableColumn, selectColumns, formatExplanation, formatHistoryLabel } from '../view.ts'
import {
  renderCollapsibleSection,
  renderIdentifier,
  renderOmittedCount,
  type SizeLimitedWriter,
  renderText,
  renderTable,
  renderTableRow
} from './writer.ts'

const MAX_EXPANDED_ROWS = 25
/** An identifier does not wrap, so a longer one would leave too little width for the reason. */
const MAX_UNWRAPPED_LENGTH = 26

/**
 * Replaces the underscores of a long snake_case name, so that it wraps. The details section has the exact
 * name.
 */
const splitLongIdentifier = (text: string): string =>
  text.length > MAX_UNWRAPPED_LENGTH && /^[a-z\d]+(_+[a-z\d]+)+$/i.test(text)
    ? text.replace(/_+/g, ' ')
    : text

function renderSubjectCell({ subject = '', dataset, column }: Check): string {
  const isLong = subject.length > MAX_UNWRAPPED_LENGTH && subject === `${dataset}.${column}`
  return (isLong ? [`${dataset}`, `.${column}`] : [subject])
    .map((part) => renderIdentifier(part, 'cell'))
    .join('<br>')
}

type CellEscaper = (text: string) => string

function renderReasonCell(check: Check, escapeCell: CellEscaper): string {
  const historyLabel = formatHistoryLabel(check)
  const emphasis = check.history?.trend === 'same' ? '_' : '**'
  return formatExplanation(check, historyLabel && `${emphasis}${historyLabel}${emphasis}`, escapeCell)
}

function renderCell(
  check: Check,
  column: TableColumn,
  writer: SizeLimitedWriter,
  escapeCell: CellEscaper
): string {
  if (column.id === 'subject') return renderSubjectCell(check)
  if (column.id === 'check')
    return writer.renderLocationLink(renderText(splitLongIdentifier(check.name), 'cell'), check)
  if (column.id === 'reason') return renderReasonCell(check, escapeCell)
  return column.isIdentifier
    ? renderIdentifier(column.formatCell(check), 'cell')
    : escapeCell(column.formatCell(check))
}

export function renderCheckTable(
  checks: Check[],
  writer: SizeLimitedWriter,
  maxExpandedRows = MAX_EXPANDED_ROWS
): string[] {
  // Most cells of a long table repeat a few messages.
  const escapeCell = memoizeByKey((text) => renderText(text, 'cell'))
  const columns = selectColumns(checks)
  const rows = buildTableRows(checks)
  const lines = writer.renderItems(rows, ({ check }) =>
    renderTableRow(columns.map((column) => renderCell(check, column, writer, escapeCell)))
  )
  const [expandedLines, collapsedLines] = [lines.slice(0, maxExpandedRows), lines.slice(maxExpandedRows)]
  return [
    expandedLines.length > 0 ? renderTable(columns, expandedLines) : [],
    collapsedLines.length > 0
      ? renderCollapsibleSection(
          `${formatNumber(countRowChecks(rows.slice(maxExpandedRows, lines.length)))} more`,
          [renderTable(columns, collapsedLines)]
        )
      : [],
    renderOmittedCount(countRowChecks(rows.slice(lines.length)))
  ].flat()
}

export const renderCheckSection = (title: string, checks: Check[], writer: SizeLimitedWriter): string[] => [
  `### ${title}: ${formatNumber(checks.length)}`,
  ...renderCheckTable(checks, writer)
]
