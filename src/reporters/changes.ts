import type { ChangedDataset } from '../model/change-summary.ts'
import type { Check } from '../model/check.ts'
import type { Report } from '../model/report.ts'
import { formatCount, formatList, formatNumber, formatPercent } from '../util/format.ts'
import { formatPartialList } from './details.ts'

/** Unescaped text about the changes of a pull request, shared by the Markdown, HTML and terminal output. */

const MAX_LISTED_ITEMS = 3

const RELATION_LABELS: Record<NonNullable<Check['relation']>, string> = {
  changed: 'Changed in this pull request',
  downstream: 'Downstream of a change',
  possible: 'May be downstream of a change',
  unrelated: 'Unrelated to this pull request'
}

export const formatRelation = ({ relation }: Check): string | undefined =>
  relation && RELATION_LABELS[relation]

function formatCheckCounts({ passed, failed, skipped }: ChangedDataset): string {
  const counts = Object.entries({ failed, passed, skipped }).filter(([, count]) => count > 0)
  return counts.map(([status, count]) => `${formatNumber(count)} ${status}`).join(', ') || 'none'
}

function formatRowChange({ rows, base_rows }: ChangedDataset): string {
  if (rows === undefined || base_rows === undefined) return rows === undefined ? '' : formatNumber(rows)
  if (rows === base_rows) return `${formatNumber(rows)}, unchanged`
  const change =
    base_rows > 0 ? `${rows > base_rows ? '+' : '-'}${formatPercent(Math.abs(rows / base_rows - 1))}, ` : ''
  return `${formatNumber(rows)} (${change}was ${formatNumber(base_rows)})`
}

export interface ChangeColumn {
  title: string
  formatCell(dataset: ChangedDataset): string
}

const CHANGE_COLUMNS: ChangeColumn[] = [
  { title: 'Checks', formatCell: formatCheckCounts },
  { title: 'Missing checks', formatCell: ({ missing_kinds }) => missing_kinds.join(', ') },
  { title: 'Rows', formatCell: formatRowChange },
  {
    title: 'Columns',
    formatCell: ({ column_changes }) =>
      column_changes ? formatList(column_changes, MAX_LISTED_ITEMS) || 'unchanged' : ''
  },
  {
    title: 'Exposures',
    formatCell: ({ exposures = [], exposure_count = 0 }) =>
      formatPartialList(exposures.slice(0, MAX_LISTED_ITEMS), exposure_count)
  }
]

/** Omits the columns that are empty for all of `datasets`. */
export const selectChangeColumns = (datasets: ChangedDataset[]): ChangeColumn[] =>
  CHANGE_COLUMNS.filter((column) => datasets.some((dataset) => column.formatCell(dataset) !== ''))

/** Explains why every failure is labelled as downstream. Empty if none is. */
export function formatUnmappedFiles({
  pull_request,
  blockers,
  warnings,
  ratcheted,
  overridden
}: Report): string[] {
  const files = pull_request?.unmapped_files ?? []
  const hasRelation = [blockers, warnings, ratcheted, overridden]
    .flat()
    .some(({ relation }) => relation === 'downstream')
  if (files.length === 0 || !hasRelation) return []
  const subject = formatCount(files.length, 'changed file belongs', 'changed files belong')
  return [
    `${subject} to no dataset or check, so everything counts as downstream: ${formatList(files, MAX_LISTED_ITEMS)}`
  ]
}

/** The result of `formatUnmappedFiles`, and one line for each changed dataset. */
export function formatChangeLines(report: Report): string[] {
  const lines = (report.pull_request?.datasets ?? []).map((dataset) => {
    const fields = selectChangeColumns([dataset]).map(
      (column) => `${column.title.toLowerCase()}: ${column.formatCell(dataset)}`
    )
    return `Changed ${dataset.name}: ${fields.join('; ')}`
  })
  return [...formatUnmappedFiles(report), ...lines]
}
