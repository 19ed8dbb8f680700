import { type Check, isFailing, formatCheckTitle } from '../model/check.ts'
import type { Report } from '../model/report.ts'
import { formatCount, formatList, formatNumber } from '../util/format.ts'
import { formatInlineArguments } from './arguments.ts'
import { formatRelation } from './changes.ts'

/** Unescaped text shared by the Markdown, HTML and terminal output. */

export const formatHeadline = ({ verdict }: Report): string =>
  `Data Quality Gate — verdict: ${verdict.toUpperCase()}`

export interface TableColumn {
  id: 'engine' | 'subject' | 'check' | 'failures' | 'owner' | 'reason' | 'source'
  title: string
  formatCell(check: Check): string
  /** The cell is an identifier, which Markdown shows as code. */
  isIdentifier?: boolean
  isNumber?: boolean
}

export function formatFailureCount({ status, failures, total, kind }: Check): string {
  if (status === 'error') return kind === 'evidence' ? '' : 'error'
  if (failures === undefined) return ''
  return total === undefined ? formatNumber(failures) : `${formatNumber(failures)} of ${formatNumber(total)}`
}

/** Describes the trend and the age of a failure, if the check has a history. */
export function formatHistoryLabel({ history }: Check): string | undefined {
  if (!history) return undefined
  const { trend, red_days, failures_before, flapping } = history
  const age = red_days > 0 ? ` for ${formatCount(red_days, 'day')}` : ''
  const previousCount = failures_before === undefined ? '' : ` (was ${formatNumber(failures_before)})`
  const historyLabel = {
    new: 'New',
    worse: `Worse${previousCount}${age && `, red${age}`}`,
    same: `Still red${age}`
  }[trend]
  return flapping ? `${historyLabel}, flapping` : historyLabel
}

/**
 * Joins the engine's message, the reasons for policy changes and `historyLabel`. `escapeText` is applied to
 * all but `historyLabel`.
 */
export function formatExplanation(
  check: Check,
  historyLabel: string | undefined,
  escapeText = (text: string): string => text
): string {
  if (!isFailing(check) && !check.message && !check.changes && !check.relation) return historyLabel ?? ''
  // The Owner column already shows the result of the `owner` stage.
  const changes = check.changes?.filter(({ stage }) => stage !== 'owner').map(({ why }) => why) ?? []
  const inlineArguments = isFailing(check) && formatInlineArguments(check)
  const message = inlineArguments
    ? `${check.message?.replace(/\.$/, '') ?? 'The check failed'} (${inlineArguments})`
    : check.message
  const sentences = [message ?? '', ...changes, formatRelation(check) ?? ''].filter(Boolean)
  const terminatedSentences = sentences.map((sentence, index) =>
    historyLabel || index < sentences.length - 1 ? sentence.replace(/(?<![.?!])$/, '.') : sentence
  )
  return [...terminatedSentences.map(escapeText), historyLabel].filter(Boolean).join(' ')
}

export const formatReason = (check: Check): string => formatExplanation(check, formatHistoryLabel(check))

const COLUMNS: TableColumn[] = [
  { id: 'engine', title: 'Engine', formatCell: ({ engine }) => engine },
  { id: 'subject', title: 'Subject', formatCell: ({ subject }) => subject ?? '', isIdentifier: true },
  { id: 'check', title: 'Check', formatCell: ({ name }) => name },
  { id: 'failures', title: 'Failures', formatCell: formatFailureCount, isNumber: true },
  { id: 'owner', title: 'Owner', formatCell: ({ owner }) => owner ?? '', isIdentifier: true },
  { id: 'reason', title: 'Why', formatCell: formatReason }
]
const SOURCE_COLUMN: TableColumn = {
  id: 'source',
  title: 'Source',
  formatCell: ({ source }) => source ?? '',
  isIdentifier: true
}

/** Whether `source` is needed to identify the check: its id is repeated, or it has no subject. */
const needsSource = ({ source, repeat_of, kind, subject }: Check): boolean =>
  source !== undefined &&
  (repeat_of !== undefined || kind === 'evidence' || (kind === 'execution' && subject === undefined))

export const selectColumns = (checks: Check[]): TableColumn[] =>
  checks.some(needsSource) ? [...COLUMNS, SOURCE_COLUMN] : COLUMNS

export function formatCategoryCounts({ passed, skipped, ratcheted, overridden }: Report): string[] {
  const tolerated = Object.entries({ ratcheted, overridden }).filter(([, checks]) => checks.length > 0)
  return [...Object.entries({ passed, skipped }), ...tolerated].map(
    ([category, checks]) => `${formatNumber(checks.length)} ${category}`
  )
}

export const getShortCommit = ({ commit }: Report): string | undefined => commit?.slice(0, 7)

export function describeSource({ state, engine, checks = 0, time, why }: Report['sources'][number]): string {
  if (state === 'unreadable') return state
  if (state === 'merged') return 'dq-gate report; its checks were re-evaluated with the current policy'
  if (state === 'passed over') return `passed over: ${why}`
  if (state === 'companion') return 'companion of a result file in the same directory'
  if (state === 'superseded') return 'superseded by a newer run'
  const runTime = time ? `run ${time.slice(0, 10)} at ${time.slice(11, 16)} UTC` : 'no timestamp'
  return `${engine}, ${formatCount(checks, 'check')}, ${runTime}`
}

export const formatOmittedCount = (omittedCount: number): string =>
  `${formatNumber(omittedCount)} more not shown; the JSON report has them all.`

/** The policy relaxation and override warnings, which are shown directly under the headline. */
export function getReviewWarnings({ relaxation_notes = [], override, overridden }: Report): string[] {
  const overrideWarning =
    override &&
    `Override by ${override.by}, which lifted ${formatCount(overridden.length, 'blocker')}: ${override.reason}`
  return [...relaxation_notes, ...(overrideWarning ? [overrideWarning] : [])]
}

export const getGeneralNotes = ({ notes, relaxation_notes = [] }: Report): string[] =>
  notes.filter((note) => !relaxation_notes.includes(note))

export function formatFixedChecks({ fixed = [] }: Report): string[] {
  const names = fixed.map(formatCheckTitle)
  return names.length > 0 ? [`Fixed: ${formatList(names, 10)}`] : []
}
