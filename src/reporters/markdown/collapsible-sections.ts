import { type Check, formatCheckTitle } from '../../model/check.ts'
import { getFailingChecks, type Report } from '../../model/report.ts'
import { compareText, formatList, formatNumber } from '../../util/format.ts'
import { sortDistinctErrorsFirst } from '../error-groups.ts'
import {
  type CheckTitleLookup,
  createSkippedTitleLookup,
  sortTrendsByLevel,
  describeBand,
  type DetailField,
  getDetailFields,
  getTrendLevel,
  renderSparkline
} from '../details.ts'
import { escapeAsCode } from './escape.ts'
import { describeSource } from '../view.ts'
import {
  renderCollapsibleSection,
  renderCollapsibleList,
  renderIdentifier,
  renderOmittedCount,
  type SizeLimitedWriter,
  renderText,
  renderTable,
  renderTableRow
} from './writer.ts'

/** The collapsed `<details>` sections below the verdict tables. */

const MAX_DETAILED_CHECKS = 100
const MAX_TRENDS = 30

const LEVEL_ICONS = { outside: '❌ ', warning: '⚠️ ', within: '', unlimited: '' }

/**
 * Adds the id that rules and ratchet entries match, which duplicates share. Evidence errors match no rule.
 */
function getDetailFieldsWithId(check: Check, getCheckTitle: CheckTitleLookup): DetailField[] {
  const { check_id, repeat_of, kind, source } = check
  const fields = getDetailFields(check, getCheckTitle)
  if (repeat_of !== undefined && source)
    fields.push({ label: 'Result file', text: source, type: 'identifier' })
  if (kind !== 'evidence') fields.push({ label: 'Id', text: repeat_of ?? check_id, type: 'identifier' })
  return fields
}

function renderDetailField({ text, type }: DetailField, check: Check, writer: SizeLimitedWriter): string {
  if (type === 'location') return writer.renderLocationLink(renderIdentifier(text, 'line'), check)
  if (type === 'identifier') return renderIdentifier(text, 'line')
  if (type === 'command') return escapeAsCode(text, 'line')
  return type === 'symbols' ? text : renderText(text, 'line')
}

export function renderDetailsSection(report: Report, writer: SizeLimitedWriter): string[] {
  const checks = sortDistinctErrorsFirst(getFailingChecks(report)).filter(
    ({ kind, location }) => kind !== 'evidence' || location
  )
  const getCheckTitle = createSkippedTitleLookup(report)
  const items = writer.renderItems(checks.slice(0, MAX_DETAILED_CHECKS), (check) =>
    [
      `- ${renderText(formatCheckTitle(check), 'line')}`,
      ...getDetailFieldsWithId(check, getCheckTitle).map(
        (field) => `  - ${field.label}: ${renderDetailField(field, check, writer)}`
      )
    ].join('\n')
  )
  return items.length > 0
    ? renderCollapsibleSection('Where to look', [
        items.join('\n'),
        ...renderOmittedCount(checks.length - items.length)
      ])
    : []
}

export function renderOwnersSection(
  { blockers, warnings, overridden, ratcheted }: Report,
  writer: SizeLimitedWriter
): string[] {
  const categories = Object.entries({
    Blockers: blockers,
    Warnings: warnings,
    Overridden: overridden,
    Ratcheted: ratcheted
  }).filter(([, checks]) => checks.length > 0)
  const ownerGroups = categories.map(([, checks]) => Map.groupBy(checks, ({ owner }) => owner))
  const owners = [...new Set(ownerGroups.flatMap((byOwner) => [...byOwner.keys()]))]
  if (owners.every((owner) => owner === undefined)) return []
  const getCheckCounts = (owner: string | undefined): number[] =>
    ownerGroups.map((byOwner) => byOwner.get(owner)?.length ?? 0)
  owners.sort((a, b) => (getCheckCounts(b)[0] ?? 0) - (getCheckCounts(a)[0] ?? 0) || compareText(a, b))
  const rows = writer.renderItems(owners, (owner) => {
    const subjects = new Set(
      ownerGroups.flatMap((byOwner) => byOwner.get(owner) ?? []).map((check) => check.subject ?? check.name)
    )
    return renderTableRow([
      owner === undefined ? 'no owner' : renderIdentifier(owner, 'cell'),
      ...getCheckCounts(owner).map(formatNumber),
      renderText(formatList([...subjects]), 'cell')
    ])
  })
  const columns = [
    { title: 'Owner' },
    ...categories.map(([title]) => ({ title, isNumber: true })),
    { title: 'On' }
  ]
  return rows.length > 0
    ? renderCollapsibleSection('By owner', [
        renderTable(columns, rows),
        ...renderOmittedCount(owners.length - rows.length)
      ])
    : []
}

export function renderTrendsSection({ trends = [] }: Report, writer: SizeLimitedWriter): string[] {
  const sortedTrends = sortTrendsByLevel(trends.filter(({ points }) => points.length > 1))
  const rows = writer.renderItems(sortedTrends.slice(0, MAX_TRENDS), (trend) =>
    renderTableRow([
      renderIdentifier(trend.dataset, 'cell'),
      `\`${renderSparkline(trend)}\``,
      LEVEL_ICONS[getTrendLevel(trend)] + formatNumber(trend.points.at(-1)?.rows ?? 0),
      describeBand(trend.band)
    ])
  )
  const columns = [
    { title: 'Dataset' },
    { title: 'Recent runs' },
    { title: 'Rows', isNumber: true },
    { title: 'Allowed' }
  ]
  return rows.length > 0
    ? renderCollapsibleSection('Row counts', [
        renderTable(columns, rows),
        ...renderOmittedCount(sortedTrends.length - rows.length)
      ])
    : []
}

export const renderFilesSection = ({ sources }: Report, writer: SizeLimitedWriter): string[] =>
  renderCollapsibleList(
    'Files',
    sources.length,
    writer.renderBulletList(
      sources,
      (source) => `${renderIdentifier(source.file, 'line')}: ${renderText(describeSource(source), 'line')}`
    )
  )
