import type { HistoryUpdate } from '../evaluation/history-update.ts'
import { getBaseId } from '../evaluation/check-ids.ts'
import { alertsSchema, type NotifiedCheck } from '../model/alerts.ts'
import { isOlderRun } from '../model/history.ts'
import type { AlertContext, Failure } from '../model/notifier.ts'
import { DAY, parseDuration } from '../util/time.ts'

/** A check with no result for this long counts as deleted, and its recovery is no longer awaited. */
const EXPIRY_MS = 14 * DAY

/** The outcome of a run, as the pipeline passes it to the notifiers. */
export interface NotificationInput extends Pick<
  AlertContext,
  'report' | 'policy' | 'baseline' | 'canSaveState' | 'historyGap' | 'isAdvisory'
> {
  /** Absent if the run failed before it evaluated the policy. */
  historyUpdate?: HistoryUpdate
}

export type AlertInput = NotificationInput &
  Pick<AlertContext, 'config' | 'retryBudget' | 'now' | 'runId' | 'isRerun'>

export const toNotifiedCheck = ({ id, category, owner, evidence }: NotifiedCheck): NotifiedCheck => ({
  id,
  category,
  owner,
  evidence
})

/** True if a newer run has reported the check. An older run or a re-run sends nothing about such a check. */
function isSuperseded({ id, evidence }: Pick<NotifiedCheck, 'id' | 'evidence'>, input: AlertInput): boolean {
  const { baseline, runId, isRerun = false } = input
  return evidence ? isRerun && isOlderRun(runId, baseline) : isOlderRun(runId, baseline?.checks.get(id))
}

function collectFailures(input: AlertInput): Map<string, Failure> {
  const failures = new Map<string, Failure>()
  for (const category of ['blockers', 'warnings', 'overridden', 'ratcheted'] as const) {
    for (const check of input.report[category]) {
      const id = getBaseId(check)
      const existing = failures.get(id)
      const evidence = check.kind === 'evidence' || undefined
      if (isSuperseded({ id, evidence }, input)) continue
      if (!existing) failures.set(id, { id, category, owner: check.owner, evidence, records: [check] })
      else if (existing.category === category) existing.records.push(check)
    }
  }
  return failures
}

function createFixedPredicate(input: AlertInput, failures: Map<string, Failure>): AlertContext['isFixed'] {
  const { report, historyUpdate, baseline, now, runId, isRerun } = input
  // Two calls of a reusable workflow share a history, and a pass in one is no fix of a failure in the other.
  const isFromThisAttempt = (stored?: { runId?: number }): boolean =>
    !isRerun && runId !== undefined && stored?.runId === runId
  const isEvidenceValid = !report.blockers.some(({ kind }) => kind === 'evidence')
  return ({ id, evidence }) => {
    if (!historyUpdate || failures.has(id) || isSuperseded({ id }, input)) return false
    // An evidence blocker has no passing record, and can mask another, so it is fixed only when none remains.
    if (evidence) return isEvidenceValid && !isOlderRun(runId, baseline) && !isFromThisAttempt(baseline)
    const check = historyUpdate.aggregates.get(id)?.check
    if (check?.status !== 'pass' || isFromThisAttempt(baseline?.checks.get(id))) return false
    const time =
      check.source === undefined ? historyUpdate.runTime : historyUpdate.fileTimestamps.get(check.source)
    // A result that is older than the recorded failure does not show a fix.
    return (time ?? now) >= Math.min(baseline?.checks.get(id)?.seenAt ?? 0, now)
  }
}

export function buildAlertContext(input: AlertInput): AlertContext {
  const { policy, baseline, now } = input
  const defaults = alertsSchema.properties
  const throttleMs = parseDuration(policy.alerts?.throttle ?? defaults.throttle.default) ?? 0
  const failures = collectFailures(input)
  const normalizeName = (name: string): string => name.trim().toLowerCase()
  const owners = new Map(
    Object.entries(policy.owners ?? {}).map(([name, contact]) => [normalizeName(name), { ...contact, name }])
  )
  return {
    ...input,
    evaluatedCheckIds: input.historyUpdate?.aggregates.keys().toArray(),
    renames: input.historyUpdate?.renames,
    failures,
    events: policy.alerts?.events ?? defaults.events.default,
    ticketDueMs: parseDuration(policy.alerts?.ticket_due ?? defaults.ticket_due.default) ?? 0,
    resolveOwners: ({ owner = '' }) =>
      (owners.has(normalizeName(owner)) ? [owner] : owner.split(',')).flatMap(
        (name) => owners.get(normalizeName(name)) ?? []
      ),
    // A future `sentAt` comes from clock skew, and must not suppress a notification.
    isThrottled: (sentAt) => sentAt <= now && now - sentAt < throttleMs,
    isFixed: createFixedPredicate(input, failures),
    isExpired: ({ id, evidence }) =>
      !evidence && !failures.has(id) && now - (baseline?.checks.get(id)?.seenAt ?? 0) > EXPIRY_MS
  }
}
