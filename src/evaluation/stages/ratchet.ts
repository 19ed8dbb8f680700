import type { Check } from '../../model/check.ts'
import { getFailureSize } from '../../model/failure-count.ts'
import type { WithLocation } from '../../model/policy.ts'
import type { RatchetEntry } from '../../model/ratchet.ts'
import { formatCount, formatNumber } from '../../util/format.ts'
import { DAY, formatIsoDate } from '../../util/time.ts'
import type { CheckAggregate } from '../aggregate.ts'
import {
  compareFailures,
  describeIncomparableUnit,
  formatFailureRatio,
  formatFailureSize
} from '../compare-failures.ts'
import type { EvaluationContext } from '../context.ts'
import { type EvaluatedCheck, reclassifyCheck } from '../evaluated-check.ts'
import { appendLocation } from '../finding.ts'
import { findFullRowCount } from '../sampling.ts'

const countDaysLeft = ({ until }: RatchetEntry, now: number): number =>
  (Date.parse(until) - Date.parse(formatIsoDate(now))) / DAY

/** Returns the reason why the ceiling `maxFailures` does not cover the failure, or undefined if it does. */
function explainExceededCeiling(
  maxFailures: number | undefined,
  aggregate: CheckAggregate,
  { engineTraits, baseline }: EvaluationContext
): string | undefined {
  const { check, unit, knownFailureCount } = aggregate
  // An entry without `max_failures` covers only a boolean check, whose failure count is 1 or absent.
  const count = maxFailures === undefined ? { failures: knownFailureCount, unit } : aggregate
  const rowCount = unit === 'sampled' ? findFullRowCount(check, baseline) : undefined
  const comparison = compareFailures(count, { failures: maxFailures ?? 1, rowCount })
  if (comparison.outcome === 'worse' && comparison.cause === 'rate')
    return `Exceeds its ratchet entry by rate: ${formatFailureRatio(aggregate)} sampled rows fail, and the entry allows ${formatFailureRatio({ failures: maxFailures, rowCount })}`
  if (comparison.outcome === 'no-worse') return undefined
  if (comparison.outcome === 'not-comparable') {
    const fix = engineTraits.get(check.engine)?.describeCountFix?.(check)
    const reason = `Its ratchet entry cannot show that the failure is no worse, because ${describeIncomparableUnit(comparison.unit)}`
    return `${reason}. ${fix ? `To count rows, ${fix}. ` : ''}To tolerate any number, set max_failures: unlimited`
  }
  const size = formatFailureSize(knownFailureCount, aggregate)
  if (maxFailures === undefined)
    return `Its ratchet entry has no max_failures, so it does not cover ${size}. To tolerate that, set max_failures: ${knownFailureCount}`
  return getFailureSize(aggregate) === undefined
    ? `Its ratchet entry allows ${formatCount(maxFailures, 'failure')}, but the result gives no count. To tolerate any number, set max_failures: unlimited`
    : `Exceeds its ratchet entry: ${size}, and max_failures is ${formatNumber(maxFailures)}`
}

/** Returns the reason why `entry` does not cover the check, or undefined if it does. */
function explainUncoveredFailure(
  entry: RatchetEntry,
  { status }: Check,
  aggregate: CheckAggregate,
  context: EvaluationContext
): string | undefined {
  if (status === 'error') return 'Its ratchet entry does not cover a crash'
  if (countDaysLeft(entry, context.now) < 0) return `Its ratchet entry expired on ${entry.until}`
  return entry.max_failures === 'unlimited'
    ? undefined
    : explainExceededCeiling(entry.max_failures, aggregate, context)
}

function describeCeiling({ max_failures }: RatchetEntry, aggregate: CheckAggregate): string {
  if (max_failures === 'unlimited') return ', unbounded,'
  return max_failures === undefined ? '' : ` up to ${formatFailureSize(max_failures, aggregate)}`
}

function describeEntry(entry: RatchetEntry, aggregate: CheckAggregate, now: number): string {
  const daysLeft = countDaysLeft(entry, now)
  return `Tolerated${describeCeiling(entry, aggregate)} until ${entry.until}, ${daysLeft === 0 ? 'its last day' : `${formatCount(daysLeft, 'day')} left`}: ${entry.reason}`
}

/**
 * Whether a check of severity `error` is a warning only because of a threshold in its engine. Such a threshold keeps
 * the engine running past a ratcheted failure, and must not outlast the entry.
 */
const isWarningByThreshold = ({ check, ruleSeverity }: EvaluatedCheck): boolean =>
  check.status === 'warn' &&
  (ruleSeverity ?? check.severity) === 'error' &&
  !check.changes?.some(({ stage }) => stage === 'pass rate')

/** Applies a result file's `ratchet` flag. It has no count limit and no expiry date, so only `max_red_days` ends it. */
function applyRatchetFlag(evaluatedCheck: EvaluatedCheck): EvaluatedCheck {
  const { check, category, escalated } = evaluatedCheck
  if (!check.ratchet || escalated === 'overdue') return evaluatedCheck
  return check.status === 'error'
    ? reclassifyCheck(evaluatedCheck, category, 'ratchet', 'Its "ratchet" flag does not cover a crash')
    : reclassifyCheck(
        evaluatedCheck,
        'ratcheted',
        'ratchet',
        'Marked "ratchet" in its result file, with no end date'
      )
}

/** Moves a failure to `ratcheted` if `entry`, or else the check's own `ratchet` flag, covers it. */
export function applyRatchet(
  evaluatedCheck: EvaluatedCheck,
  entry: WithLocation<RatchetEntry> | undefined,
  aggregate: CheckAggregate | undefined,
  context: EvaluationContext
): EvaluatedCheck {
  if (!entry || !aggregate) return applyRatchetFlag(evaluatedCheck)
  const { check } = evaluatedCheck
  const category = isWarningByThreshold(evaluatedCheck) ? 'blockers' : evaluatedCheck.category
  const uncoveredReason = explainUncoveredFailure(entry, check, aggregate, context)
  const reason = appendLocation(
    uncoveredReason ?? describeEntry(entry, aggregate, context.now),
    entry.location
  )
  return uncoveredReason
    ? applyRatchetFlag(reclassifyCheck(evaluatedCheck, category, 'ratchet', reason))
    : reclassifyCheck(
        { ...evaluatedCheck, check: { ...check, ratchet: true } },
        'ratcheted',
        'ratchet',
        reason
      )
}
