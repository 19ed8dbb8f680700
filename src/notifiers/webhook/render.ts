import type { Check } from '../../model/check.ts'
import type { Origin } from '../../model/notifier.ts'
import { formatCheckReason, getSafeRunUrl, truncateLine } from '../format.ts'
import type { Message } from '../messages/message.ts'

const BODY_VERSION = 1
const MAX_LIST_LENGTH = 100
const MAX_TEXT_LENGTH = 500

const toField = (text: string | undefined): string | null =>
  text ? truncateLine(text, MAX_TEXT_LENGTH) : null

const describeFailure = (check: Check, category: string): object => ({
  check_id: toField(check.check_id),
  category,
  name: toField(check.name),
  subject: toField(check.subject),
  owner: toField(check.owner),
  failures: check.failures ?? null,
  message: toField(formatCheckReason(check))
})

/** The documented JSON body. Every key is always present, with null for a missing value. */
export function renderWebhookBody(message: Message, origin: Origin): object {
  const { report, blockers, warnings, tolerated } = message
  const failures = Object.entries({ blocker: blockers, warning: warnings, tolerated })
    .flatMap(([category, checks]) =>
      checks.slice(0, MAX_LIST_LENGTH).map((check) => describeFailure(check, category))
    )
    .slice(0, MAX_LIST_LENGTH)
  return {
    schema_version: BODY_VERSION,
    verdict: report.verdict,
    recovered: message.isRecovery,
    advisory: message.isAdvisory,
    name: toField(origin.label),
    commit: toField(report.commit),
    run_url: getSafeRunUrl(origin) ?? null,
    blocker_count: report.blocker_count,
    warning_count: report.warning_count,
    passed_count: report.passed.length,
    failures,
    omitted_failure_count: blockers.length + warnings.length + tolerated.length - failures.length,
    fixed: message.fixed.slice(0, MAX_LIST_LENGTH).map(toField),
    unreported: message.unreported.slice(0, MAX_LIST_LENGTH).map(toField)
  }
}
