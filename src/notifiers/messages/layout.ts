import type { Origin } from '../../model/notifier.ts'
import { buildTableRows, countRowChecks } from '../../reporters/error-groups.ts'
import {
  formatCategoryCounts,
  formatHeadline,
  formatOmittedCount,
  getShortCommit
} from '../../reporters/view.ts'
import { formatCount, formatList, formatNumber } from '../../util/format.ts'
import { formatCheckReason, formatCheckSummary, truncateLine } from '../format.ts'
import type { Message } from './message.ts'

export const MAX_ROW_COUNT = 10

interface CheckGroup {
  heading: string
  /** Each row has a summary, and a reason if there is one. The last may count the omitted checks instead. */
  rows: string[][]
}

/** The unescaped text of a chat message. Only `title`, `counts` and the headings contain no text from results. */
export interface MessageLayout {
  title: string
  counts: string[]
  groups: CheckGroup[]
  notes: string[]
  footer: string
}

function buildGroups({ blockers, warnings, tolerated }: Message, maxRowCount: number): CheckGroup[] {
  const groups = { Blockers: blockers, Warnings: warnings, 'Still failing, but tolerated': tolerated }
  let remainingRowCount = maxRowCount
  return Object.entries(groups).flatMap(([title, checks]) => {
    if (checks.length === 0) return []
    const rows = buildTableRows(checks).slice(0, remainingRowCount)
    const omittedCount = checks.length - countRowChecks(rows)
    remainingRowCount -= rows.length
    return {
      heading: `${title}: ${formatNumber(checks.length)}`,
      rows: [
        ...rows.map(({ check }) => [formatCheckSummary(check), formatCheckReason(check)].filter(Boolean)),
        ...(omittedCount > 0 ? [[formatOmittedCount(omittedCount)]] : [])
      ]
    }
  })
}

const formatTitles = (prefix: string, titles: string[]): string[] =>
  titles.length > 0 ? [`${prefix}: ${formatList(titles.map((title) => truncateLine(title, 100)))}`] : []

export function buildMessageLayout(
  message: Message,
  { label = '' }: Origin,
  maxRowCount = MAX_ROW_COUNT
): MessageLayout {
  const { report } = message
  const counts = [formatCount(report.blocker_count, 'blocker'), formatCount(report.warning_count, 'warning')]
  const commit = getShortCommit(report)
  const footer = [
    truncateLine(label, 100),
    ...counts,
    ...formatCategoryCounts(report),
    commit && `commit ${truncateLine(commit, 7)}`
  ]
  return {
    title: `${report.verdict === 'go' ? '✅' : '❌'} ${formatHeadline(report)}${message.isRecovery ? ', recovered' : ''}`,
    counts,
    groups: buildGroups(message, maxRowCount),
    notes: [
      formatTitles('Fixed', message.fixed),
      formatTitles('No result in this run, so not known to be fixed', message.unreported),
      message.isAdvisory ? 'This does not fail the job, because fail-on is never.' : []
    ].flat(),
    footer: footer.filter(Boolean).join(' · ')
  }
}
