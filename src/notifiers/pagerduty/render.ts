import { type Check, formatCheckTitle } from '../../model/check.ts'
import type { Origin } from '../../model/notifier.ts'
import type { Report } from '../../model/report.ts'
import { formatCount, formatList } from '../../util/format.ts'
import { truncateLine, formatCheckSummary, getSafeRunUrl, formatCheckReason } from '../format.ts'
import { buildTableRows, countRowChecks } from '../../reporters/error-groups.ts'
import { formatOmittedCount } from '../../reporters/view.ts'

const MAX_ROWS = 50
/** PagerDuty allows 1,024, and does not document whether it counts characters or bytes. */
const MAX_SUMMARY_LENGTH = 340

/** The fields of a PagerDuty trigger that describe the blockers. PagerDuty shows them as plain text. */
export function renderTriggerEvent(
  blockers: Check[],
  owner: string | undefined,
  report: Report,
  origin: Origin
): object {
  const rows = buildTableRows(blockers)
  const visibleRows = rows.slice(0, MAX_ROWS)
  const omittedCount = blockers.length - countRowChecks(visibleRows)
  const titles = rows.map(({ check }) => formatCheckTitle(check))
  const source = truncateLine(origin.label ?? '', 80)
  const href = getSafeRunUrl(origin)
  const subject = `${formatCount(blockers.length, 'blocker')}${owner === undefined ? '' : ` for ${truncateLine(owner, 80)}`}`
  return {
    payload: {
      summary: truncateLine(
        `Data quality NO-GO${source && ` in ${source}`}, ${subject}: ${formatList(titles, 3)}`,
        MAX_SUMMARY_LENGTH
      ),
      source: source || 'dq-gate',
      severity: 'critical',
      custom_details: {
        blockers: [
          ...visibleRows.map(({ check }) =>
            [formatCheckSummary(check), formatCheckReason(check)].filter(Boolean).join(' · ')
          ),
          ...(omittedCount > 0 ? [formatOmittedCount(omittedCount)] : [])
        ],
        commit: report.commit && truncateLine(report.commit, 64)
      }
    },
    links: href ? [{ href, text: 'The run, with the full report' }] : undefined
  }
}
