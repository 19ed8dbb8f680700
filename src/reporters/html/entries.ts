import { type Check, isFailing } from '../../model/check.ts'
import { getCheckDatasetKey } from '../../model/dataset.ts'
import type { Report, ReportCategory } from '../../model/report.ts'
import { concatArrays } from '../../util/arrays.ts'
import { memoizeByKey } from '../../util/memoize.ts'
import { buildLocationUrl, createSkippedTitleLookup, getDetailFields } from '../details.ts'
import { formatFailureCount, formatReason } from '../view.ts'
import type { EntryRow, EntryTable } from './entry.ts'
import { sanitizeText } from './markup.ts'

/** In order of priority: the report key, its singular label and its plural label. */
export const CATEGORIES: [ReportCategory, string, string][] = [
  ['blockers', 'Blocker', 'Blockers'],
  ['warnings', 'Warning', 'Warnings'],
  ['overridden', 'Overridden', 'Overridden'],
  ['ratcheted', 'Ratcheted', 'Ratcheted'],
  ['skipped', 'Skipped', 'Skipped'],
  ['passed', 'Passed', 'Passed']
]

export const getAllChecks = (report: Report): Check[] =>
  concatArrays(CATEGORIES.map(([category]) => report[category]))

const CLASS_NAMES = { location: 'name', identifier: 'name', command: 'command', symbols: '', text: '' }

export function buildEntryTable(report: Report, filesUrl: string | undefined): EntryTable {
  const texts = ['']
  const addText = (text: string): number => texts.push(text) - 1
  const internText = memoizeByKey((text) => addText(sanitizeText(text)))
  const getIndex = (text: string | undefined): number => (text ? internText(text) : 0)
  const getCheckTitle = createSkippedTitleLookup(report)

  const buildRow = (check: Check, categoryIndex: number): EntryRow => {
    const { subject, status, severity, kind, total, tags, source, location } = check
    const row: EntryRow = [
      categoryIndex,
      getIndex(check.engine),
      getIndex(check.name),
      subject ? addText(sanitizeText(subject)) : 0,
      getIndex(getCheckDatasetKey(check)),
      status === 'pass' && total === undefined ? 0 : getIndex(formatFailureCount(check)),
      getIndex(check.owner),
      getIndex(formatReason(check))
    ]
    const addDetail = (label: string, textIndex: number, className?: string, url?: string): void => {
      if (textIndex > 0) row.push(getIndex(label), textIndex, getIndex(className), url ? addText(url) : 0)
    }
    // Only a failing check has a repository path. Other locations are relative to the engine's project directory.
    const url = isFailing(check) ? buildLocationUrl(filesUrl, location) : undefined
    for (const { label, text, type } of getDetailFields(check, getCheckTitle))
      addDetail(label, getIndex(text), CLASS_NAMES[type ?? 'text'], type === 'location' ? url : undefined)
    addDetail('As read', getIndex(`${status}, severity ${severity}, kind ${kind}`))
    addDetail('Tags', getIndex(tags?.join(', ')))
    addDetail('Result file', getIndex(source), 'name')
    addDetail('Id', addText(sanitizeText(check.check_id)), 'name')
    return row
  }
  const rows: EntryRow[] = []
  for (const [index, [category]] of CATEGORIES.entries())
    for (const check of report[category]) rows.push(buildRow(check, index))
  return { texts, rows }
}
