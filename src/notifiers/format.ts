import { type Check, formatCheckTitle } from '../model/check.ts'
import type { Origin } from '../model/notifier.ts'
import { truncateText } from '../util/format.ts'
import { sanitizeLine } from '../util/sanitize.ts'
import { formatFailureCount, formatReason } from '../reporters/view.ts'
import { formatExpectedChangesLine } from '../reporters/expected-changes.ts'

// Unescaped text that several notifiers show. Each escapes it for its own format.

/** One line of at most `length` characters. Lone surrogates are replaced, since some JSON parsers reject them. */
export const truncateLine = (text: string, length: number): string =>
  truncateText(sanitizeLine(text).replace(/\p{Cs}/gu, '\ufffd'), length)

export function formatCheckSummary(check: Check): string {
  const failureCount = check.status === 'error' ? '' : formatFailureCount(check)
  return [
    truncateLine(formatCheckTitle(check), 160),
    failureCount && `failures: ${failureCount}`,
    check.kind === 'evidence' ? '' : check.owner ? `owner: ${truncateLine(check.owner, 80)}` : 'no owner'
  ]
    .filter(Boolean)
    .join(' · ')
}

const MAX_REASON_LENGTH = 500

export const formatCheckReason = (check: Check): string =>
  [formatReason(check), formatExpectedChangesLine(check, MAX_REASON_LENGTH)]
    .flatMap((text) => (text ? truncateLine(text, MAX_REASON_LENGTH) : []))
    .join(' · ')

/** Returns `runUrl` if it is an HTTP URL with no character that could end a link. */
export const getSafeRunUrl = ({ runUrl = '' }: Origin): string | undefined =>
  /^https?:\/\/[^\s<>|\p{C}]{1,1000}$/u.test(runUrl) ? runUrl : undefined
