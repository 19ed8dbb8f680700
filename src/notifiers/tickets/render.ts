import { getBaseId } from '../../evaluation/check-ids.ts'
import type { NotifiedCheck } from '../../model/alerts.ts'
import { type Check, formatCheckTitle } from '../../model/check.ts'
import type { Origin } from '../../model/notifier.ts'
import { truncateLine, getSafeRunUrl } from '../format.ts'
import { formatDownstreamImpact, buildLocationUrl, formatCheckLocation } from '../../reporters/details.ts'
import { renderIdentifier, renderText } from '../../reporters/markdown/writer.ts'
import { formatFailureCount, formatOmittedCount, formatReason } from '../../reporters/view.ts'

const MAX_REPEATS = 5

export interface TicketDetails {
  /** The check, and its repeats. */
  records: [Check, ...Check[]]
  category: NotifiedCheck['category']
  /** As YYYY-MM-DD. */
  due: string
  isOverdue: boolean
}

const CATEGORY_DESCRIPTIONS = {
  blockers: 'It blocks the gate.',
  warnings: 'It is a warning, and does not block the gate.',
  ratcheted: 'It is ratcheted, and does not block the gate.',
  overridden: 'It was overridden in the last run.'
}

/** GitHub renders code spans in titles, and creates no mention or reference inside one. */
export const renderTicketTitle = (check: Check): string =>
  `Data quality: \`${truncateLine(formatCheckTitle(check).replaceAll('`', "'"), 200) || 'check'}\``

const renderField = (title: string, value: string | undefined): string[] =>
  value ? [`- **${title}:** ${value}`] : []
const renderName = (text = ''): string => renderIdentifier(text, 'line')

function renderResults(records: Check[]): string[] {
  const lines = records.slice(0, MAX_REPEATS).flatMap((check) => [
    ...renderField('Source', records.length > 1 ? renderName(check.source) : undefined),
    ...renderField('Failures', formatFailureCount(check)),
    // The failure's age is omitted: it would change the body every day.
    ...renderField('Why', renderText(formatReason({ ...check, history: undefined }), 'line'))
  ])
  return records.length > MAX_REPEATS
    ? [...lines, `- ${formatOmittedCount(records.length - MAX_REPEATS)}`]
    : lines
}

function renderFooter(origin: Origin, action: string): string {
  const [url, label] = [getSafeRunUrl(origin), renderName(origin.label)]
  return `${action} by ${url ? `[this run](${url})` : 'a run'} of dq-gate${label && ` in ${label}`}.`
}

export function renderTicketBody(
  { records, category, due, isOverdue }: TicketDetails,
  origin: Origin
): string {
  const [check] = records
  const [location, url] = [
    renderName(formatCheckLocation(check)),
    buildLocationUrl(origin.filesUrl, check.location)
  ]
  const fields = [
    renderField('Check', renderName(getBaseId(check))),
    renderField('Owner', renderName(check.owner) || 'none'),
    renderField('Due', isOverdue ? `${due}, overdue` : due),
    renderResults(records),
    renderField('Downstream', renderText(formatDownstreamImpact(check) ?? '', 'line')),
    renderField('Defined in', url && location ? `[${location}](${url})` : location),
    renderField('Failing rows', renderName(check.failures_table)),
    renderField('Run it again', (check.rerun?.length ?? 0) <= 200 ? renderName(check.rerun) : undefined)
  ]
  return [
    `The check ${renderName(formatCheckTitle(check))} fails. ${CATEGORY_DESCRIPTIONS[category]}`,
    fields.flat().join('\n'),
    'This ticket closes when the check passes. Closed by hand while the check still warns, it is opened again; to put it off, give the check a ratchet entry.',
    renderFooter(origin, 'Last changed')
  ].join('\n\n')
}

export const renderClosedTicketBody = (id: string, date: string, origin: Origin): string =>
  `The check ${renderName(id)} passed on ${date}.\n\n${renderFooter(origin, 'Closed')}`
