import type { Report } from '../../model/report.ts'
import type { RenderOptions } from '../../model/reporter.ts'
import {
  renderFilesSection,
  renderDetailsSection,
  renderOwnersSection,
  renderTrendsSection
} from './collapsible-sections.ts'
import { renderCollapsibleList, renderIdentifier, SizeLimitedWriter, renderText } from './writer.ts'
import { renderCheckTable, renderCheckSection } from './tables.ts'
import {
  getReviewWarnings,
  formatFixedChecks,
  formatHeadline,
  getGeneralNotes,
  getShortCommit,
  formatCategoryCounts
} from '../view.ts'
import {
  formatExpectedChangesBlock,
  formatExpectedChangesHint,
  LONG_ENTRIES_HINT
} from '../expected-changes.ts'
import { renderChangesSection } from './changes.ts'

/** GitHub's comment size limit, in either bytes or characters, minus space for the comment marker. */
export const COMMENT_BYTES = 65_000
export const SUMMARY_BYTES = 1_000_000

/** Reserved for headings, table headers and the counts of omitted items. */
const RESERVED_BYTES = 3500
const MAX_EXPANDED_NOTES = 5

const MAX_PROPOSED_ENTRIES = 50
const MAX_PROPOSAL_LENGTH = 10_000

function renderExpectedChanges(report: Report, writer: SizeLimitedWriter): string[] {
  const yaml = formatExpectedChangesBlock(report.blockers, MAX_PROPOSED_ENTRIES).join('\n')
  if (yaml === '') return []
  if (yaml.length > MAX_PROPOSAL_LENGTH) return [LONG_ENTRIES_HINT]
  return writer.renderItems(
    [yaml],
    () => `${formatExpectedChangesHint(report)}\n\n\`\`\`yaml\n${yaml}\n\`\`\``
  )
}

export function renderMarkdown(
  report: Report,
  { maxBytes = SUMMARY_BYTES, runUrl, filesUrl }: RenderOptions
): string {
  const writer = new SizeLimitedWriter(maxBytes - RESERVED_BYTES - (runUrl?.length ?? 0), filesUrl)
  const renderLine = (text: string): string => renderText(text, 'line')
  const allNotes = getGeneralNotes(report)

  // Rendered in order of priority, because each section consumes the remaining bytes.
  const alerts = writer.renderItems(
    getReviewWarnings(report),
    (alert) => `> [!WARNING]\n> ${renderLine(alert)}`
  )
  const expectedChanges = renderExpectedChanges(report, writer)
  const blockers = renderCheckSection('Blockers', report.blockers, writer)
  const overridden =
    report.overridden.length > 0 ? renderCheckSection('Overridden', report.overridden, writer) : []
  const notes = writer.renderBulletList(allNotes, renderLine)
  const warnings = renderCheckSection('Warnings', report.warnings, writer)
  const changes = renderChangesSection(report, writer)
  const fixed = writer.renderItems(formatFixedChecks(report), renderLine)
  const ratcheted = renderCollapsibleList(
    'Ratcheted',
    report.ratcheted.length,
    renderCheckTable(report.ratcheted, writer, Infinity)
  )
  const collapsedSections = [
    renderDetailsSection,
    renderOwnersSection,
    renderTrendsSection,
    renderFilesSection
  ].flatMap((render) => render(report, writer))

  const commit = getShortCommit(report)
  const footer = [
    formatCategoryCounts(report),
    commit ? `commit ${renderIdentifier(commit, 'line')}` : [],
    runUrl ? `[full report](${runUrl})` : []
  ]
  const blocks = [
    `## ${report.verdict === 'go' ? '✅' : '❌'} ${formatHeadline(report)}`,
    alerts,
    blockers,
    expectedChanges,
    warnings,
    overridden,
    changes,
    fixed,
    footer.flat().join(' · '),
    allNotes.length > MAX_EXPANDED_NOTES ? renderCollapsibleList('Notes', allNotes.length, notes) : notes,
    ratcheted,
    collapsedSections
  ]
  return `${blocks.flat().filter(Boolean).join('\n\n')}\n`
}
