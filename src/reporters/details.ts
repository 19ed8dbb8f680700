import { getBaseId } from '../evaluation/check-ids.ts'
import { type Check, isFailing, formatCheckTitle } from '../model/check.ts'
import { formatLocation } from '../model/location.ts'
import { isOutsideBand, type Report, type RowTrend } from '../model/report.ts'
import { formatCount, formatList, formatNumber } from '../util/format.ts'
import { sanitizeLine } from '../util/sanitize.ts'
import { formatArguments, formatInlineArguments } from './arguments.ts'

/** Unescaped details of a check or a row-count trend, shared by all output formats. */

export const formatCheckLocation = ({ location }: Check): string | undefined =>
  location && formatLocation(location)

export const formatPartialList = (names: string[], totalCount: number): string =>
  formatList(names, names.length) +
  (totalCount > names.length ? ` and ${formatNumber(totalCount - names.length)} more` : '')

export function formatDownstreamImpact({ impact }: Check): string | undefined {
  if (!impact) return undefined
  const { models = 0, exposures = [], exposure_count = 0 } = impact
  const parts = [
    models > 0 ? formatCount(models, 'model') : [],
    exposure_count > 0
      ? `${exposure_count === 1 ? 'the exposure' : 'the exposures'} ${formatPartialList(exposures, exposure_count)}`
      : []
  ]
  return parts.flat().join(' and ') || undefined
}

export type CheckTitleLookup = (checkId: string) => string

/** Maps the id of a skipped check to its title. An id that is not in `report.skipped` is returned as is. */
export function createSkippedTitleLookup({ skipped }: Report): CheckTitleLookup {
  const checksById = new Map(skipped.map((check) => [getBaseId(check), check]))
  return (checkId) => {
    const check = checksById.get(checkId)
    return check ? formatCheckTitle(check) : checkId
  }
}

function formatSkippedTests({ impact = {} }: Check, getCheckTitle: CheckTitleLookup): string | undefined {
  const { skipped = [], skipped_count = 0 } = impact
  return skipped_count > 0
    ? formatPartialList(skipped.slice(0, 5).map(getCheckTitle), skipped_count)
    : undefined
}

const STATUS_SYMBOLS: Record<string, string> = { p: '🟩', w: '🟨', f: '🟥', e: '⬛' }

/** One square per recent status, oldest first. Undefined with fewer than two runs. */
const formatRecentStatuses = ({ history }: Check): string | undefined =>
  history && history.recent.length > 1
    ? Array.from(history.recent, (letter) => STATUS_SYMBOLS[letter] ?? '').join('')
    : undefined

export interface DetailField {
  label: string
  text: string
  /** Determines the markup of `text`. Undefined for plain text. */
  type?: 'location' | 'identifier' | 'command' | 'symbols'
}

/** A longer `rerun` command is omitted, because truncation would change its effect. */
const MAX_COMMAND_LENGTH = 1000

export const getRerunCommand = ({ rerun }: Check): string | undefined =>
  rerun && rerun.length <= MAX_COMMAND_LENGTH ? rerun : undefined

/** The arguments are omitted if `check` has none, or if its explanation already shows them in full. */
export function getDetailFields(check: Check, getCheckTitle: CheckTitleLookup): DetailField[] {
  const isShownInline = isFailing(check) && formatInlineArguments(check) === formatArguments(check)
  const fields: Partial<DetailField>[] = [
    { label: 'Defined in', text: formatCheckLocation(check), type: 'location' },
    { label: 'Arguments', text: isShownInline ? undefined : formatArguments(check) },
    { label: 'Rerun', text: getRerunCommand(check), type: 'command' },
    { label: 'Failing rows', text: check.failures_table, type: 'identifier' },
    { label: 'Downstream', text: formatDownstreamImpact(check) },
    { label: 'Skipped tests', text: formatSkippedTests(check, getCheckTitle) },
    { label: 'Recent runs', text: formatRecentStatuses(check), type: 'symbols' }
  ]
  return fields.filter((field): field is DetailField => Boolean(field.text))
}

const TREND_LEVELS = ['outside', 'warning', 'within', 'unlimited'] as const

/** Classifies the current row count against `band` and `warn_band`. */
export function getTrendLevel({ points, band, warn_band }: RowTrend): (typeof TREND_LEVELS)[number] {
  const rows = points.at(-1)?.rows ?? 0
  if (isOutsideBand(rows, band)) return 'outside'
  return isOutsideBand(rows, warn_band) ? 'warning' : (band ?? warn_band) ? 'within' : 'unlimited'
}

export const sortTrendsByLevel = (trends: RowTrend[]): RowTrend[] =>
  trends.toSorted((a, b) => TREND_LEVELS.indexOf(getTrendLevel(a)) - TREND_LEVELS.indexOf(getTrendLevel(b)))

const SPARKLINE_BARS = '▁▂▃▄▅▆▇█'

/** The scale starts at zero, so bar heights are proportional to the row counts. */
export function renderSparkline({ points }: RowTrend): string {
  const maxRowCount = Math.max(1, ...points.map(({ rows }) => rows))
  return points
    .map(({ rows }) => SPARKLINE_BARS[Math.round((rows / maxRowCount) * (SPARKLINE_BARS.length - 1))])
    .join('')
}

export function describeBand(band: RowTrend['band']): string {
  const { min, max } = band ?? {}
  if (min === undefined) return max === undefined ? '' : `at most ${formatNumber(max)}`
  return max === undefined ? `at least ${formatNumber(min)}` : `${formatNumber(min)} to ${formatNumber(max)}`
}

/** Whether `file` is a printable relative path without a `..` segment. */
export const isInRepository = ({ file }: NonNullable<Check['location']>): boolean =>
  file.length <= 500 && sanitizeLine(file) === file && !/^([a-z]:|[\\/]|$)|(^|[\\/])\.\.([\\/]|$)/i.test(file)

/** `filesUrl` is the base URL of the repository's files at the commit under test. */
export function buildLocationUrl(
  filesUrl: string | undefined,
  location: Check['location']
): string | undefined {
  if (!filesUrl || !location || !isInRepository(location)) return undefined
  const encodeSegment = (part: string): string =>
    encodeURIComponent(part).replace(/[()'*!~]/g, (character) => `%${character.charCodeAt(0).toString(16)}`)
  return `${filesUrl}/${location.file.split('/').map(encodeSegment).join('/')}${location.line ? `#L${location.line}` : ''}`
}
