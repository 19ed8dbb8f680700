import { type Check, formatSubject } from '../model/check.ts'
import { getLastOutcome, OUTCOME_LETTERS, REMOVED_MARKER, type CheckHistory } from '../model/history.ts'
import type { Report } from '../model/report.ts'
import { DAY } from '../util/time.ts'
import { type EvaluatedCheck, getReportCategory } from './evaluated-check.ts'
import { isExpectedChange } from './drift/expected-changes.ts'
import type { CheckAggregate } from './aggregate.ts'
import { getSettingChanges, hasUnknownChange } from './setting-changes.ts'
import { isNewMeasurement, type TimestampResolver } from './timestamps.ts'
import { isSampleOfStoredFailure } from './sampling.ts'
import type { EvaluationContext } from './context.ts'

/** Matches three failing periods that are separated by passes. */
const isFlapping = (recent: string): boolean => /[wfe]p+[wfe]+p+[wfe]/.test(recent)

function classifyTrend(
  check: Check,
  stored: CheckHistory | undefined,
  aggregate: CheckAggregate | undefined
): 'new' | 'worse' | 'same' {
  if (stored?.failingSince === undefined) return 'new'
  const hasMoreFailures =
    (aggregate?.failures ?? 0) > (stored.failures ?? Infinity) ||
    // Unchanged data misses a freshness limit by more in each run.
    (stored.unit !== 'hours' && (aggregate?.missedBy ?? 0) > (stored.missedBy ?? Infinity))
  const wasWarning = getLastOutcome(stored) === 'warn' || stored.severity === 'warn'
  return hasMoreFailures || (wasWarning && getReportCategory(check) === 'blockers') ? 'worse' : 'same'
}

/** Returns `stored.recentOutcomes` with the current outcome appended, unless it is a duplicate or older. */
export function appendOutcome(
  stored: CheckHistory | undefined,
  { check: { status }, failures }: Pick<CheckAggregate, 'check' | 'failures'>,
  measuredAt: number | undefined,
  now: number
): string {
  const letter = status === 'skipped' ? '' : OUTCOME_LETTERS[status]
  if (!stored) return letter
  const isSameValue =
    stored.recentOutcomes.endsWith(letter) && (status === 'pass' || stored.failures === failures)
  return isNewMeasurement(measuredAt, isSameValue, stored.seenAt, now)
    ? stored.recentOutcomes + letter
    : stored.recentOutcomes
}

/** Adds `history` to a failing check: its trend, how long it has been failing, and its recent outcomes. */
export function addCheckTrend(
  evaluatedCheck: EvaluatedCheck,
  stored: CheckHistory | undefined,
  aggregate: CheckAggregate | undefined,
  getTimestamp: TimestampResolver,
  now: number
): EvaluatedCheck {
  const { check } = evaluatedCheck
  const time = getTimestamp(check)
  const failingSince = stored?.failingSince ?? Math.min(time, now)
  const measuredAt = time === now ? undefined : time
  const recent = appendOutcome(stored, aggregate ?? { check }, measuredAt, now).replaceAll(REMOVED_MARKER, '')
  const trend = classifyTrend(check, stored, aggregate)
  const history: Check['history'] = {
    trend,
    red_since: new Date(failingSince).toISOString(),
    red_days: Math.max(0, Math.floor((now - failingSince) / DAY)),
    failures_before:
      trend === 'worse' && check.unit !== 'custom' && stored?.failures !== aggregate?.failures
        ? stored?.failures
        : undefined,
    recent,
    flapping: isFlapping(recent) || undefined
  }
  return { ...evaluatedCheck, check: { ...check, history } }
}

/** Returns the checks that were failing and have passed. A skipped, absent, redefined or approved one is not fixed. */
export function findFixedChecks(
  aggregates: Map<string, CheckAggregate>,
  context: EvaluationContext
): Report['fixed'] {
  const fixed: NonNullable<Report['fixed']> = []
  for (const stored of context.baseline?.checks.values() ?? []) {
    const { check_id, failingSince, name, dataset, column } = stored
    const check = failingSince === undefined ? undefined : aggregates.get(check_id)?.check
    if (
      check?.status === 'pass' &&
      !isExpectedChange(check) &&
      !isSampleOfStoredFailure(check, stored) &&
      getSettingChanges(check, context).length === 0 &&
      !hasUnknownChange(check, context)
    )
      fixed.push({ check_id, name, subject: formatSubject(dataset, column) })
  }
  return fixed
}
