import type { Check } from '../../model/check.ts'
import { type FailureCount, getFailureSize, UNIDENTIFIED_CASE } from '../../model/failure-count.ts'
import { type CheckHistory, getLastOutcome } from '../../model/history.ts'
import { formatNumber } from '../../util/format.ts'
import { HOUR } from '../../util/time.ts'
import type { CheckAggregate } from '../aggregate.ts'
import {
  compareFailures,
  describeIncomparableUnit,
  type FailureComparison,
  formatFailureRatio,
  formatFailureSize
} from '../compare-failures.ts'
import type { EvaluationContext } from '../context.ts'
import { type EvaluatedCheck, reclassifyCheck } from '../evaluated-check.ts'
import { appendLocation, isDriftFinding } from '../finding.ts'
import { formatSettingChanges, getSettingChanges } from '../setting-changes.ts'

/** `unidentified`: the count is no higher, but the failing cases of one side are not known. */
type BaseComparison = FailureComparison | { outcome: 'unidentified' }

/** Unchanged data ages between the base branch's run and the pull request's. At most this many hours are excused. */
const MAX_AGING_HOURS = 24

/** If the history has no row count, a changed count is tolerated only up to this failure rate. */
const MAX_UNVERIFIED_RATE = 0.1

/** Returns the base branch's failure, with the miss that it would have at `now`. */
function addElapsedHours(baseHistory: CheckHistory, now: number): FailureCount {
  const { missedBy, unit, seenAt } = baseHistory
  if (unit !== 'hours') return baseHistory
  const elapsedHours = Math.ceil(Math.max(0, now - seenAt) / HOUR)
  return { unit, missedBy: (missedBy ?? 0) + Math.min(elapsedHours, MAX_AGING_HOURS) }
}

/** Extends `compareFailures` to a history or report that lacks case digests or row counts. */
function compareWithBase(current: CheckAggregate, baseHistory: CheckHistory, now: number): BaseComparison {
  if ([current, baseHistory].some(({ cases }) => cases?.[0] === UNIDENTIFIED_CASE)) {
    const comparison = compareFailures({ ...current, cases: undefined }, addElapsedHours(baseHistory, now))
    return comparison.outcome === 'no-worse' ? { outcome: 'unidentified' } : comparison
  }
  // Without digests on both sides, only the first failing case is identified, by its name.
  if (!current.cases !== !baseHistory.cases && current.check.name !== baseHistory.name)
    return { outcome: 'worse', cause: 'case' }
  const comparison = compareFailures(current, addElapsedHours(baseHistory, now))
  const { failures = 0, rowCount = Infinity } = current
  const isRateUnverified =
    baseHistory.rowCount === undefined &&
    failures !== baseHistory.failures &&
    failures / rowCount > MAX_UNVERIFIED_RATE
  return comparison.outcome === 'no-worse' && isRateUnverified ? { outcome: 'mismatched' } : comparison
}

/** Whether the counts show nothing either way. An `ambiguous` count is excluded, because it may be a crash. */
function isInconclusive(comparison: BaseComparison, baseHistory: CheckHistory): boolean {
  if (comparison.outcome === 'not-comparable') return comparison.unit !== 'ambiguous'
  if (comparison.outcome === 'unidentified') return true
  return comparison.outcome === 'mismatched' && getFailureSize(baseHistory) === undefined
}

/** Explains a result that the counts in the report do not make obvious. */
function explainComparison(
  comparison: BaseComparison,
  check: Check,
  baseHistory: CheckHistory,
  { engineTraits }: EvaluationContext
): string | undefined {
  if (comparison.outcome === 'not-comparable') {
    const fix = engineTraits.get(check.engine)?.describeCountFix?.(check)
    const reason = `Also fails on the base branch, but may be worse here, because ${describeIncomparableUnit(comparison.unit)}`
    return `${reason}. ${fix ? `To count rows, ${fix}. ` : ''}To tolerate any number, add a ratchet entry with max_failures: unlimited`
  }
  if (comparison.outcome === 'unidentified')
    return 'Also fails on the base branch, but the history or the report does not identify the failing cases. Run the gate there, set only_new or shard in each job that writes a report, or add a ratchet entry'
  if (comparison.outcome !== 'worse')
    return 'Also fails on the base branch, whose history has no comparable count. Run the gate there, or add a ratchet entry'
  if (comparison.cause === 'case') return 'A case fails that does not fail on the base branch'
  if (comparison.cause === 'rate')
    return `Fails at a higher rate than on the base branch, which has ${formatFailureRatio(baseHistory)}`
  return baseHistory.missedBy === undefined
    ? undefined
    : `Worse than on the base branch, which has ${formatFailureSize(baseHistory.missedBy, baseHistory)}`
}

function describeTolerance(baseHistory: CheckHistory): string {
  const size = getFailureSize(baseHistory)
  if (size === undefined) return 'Fails no worse than on the base branch'
  const sizeText =
    baseHistory.missedBy === undefined ? formatNumber(size) : formatFailureSize(size, baseHistory)
  return `Fails no worse than on the base branch, which has ${sizeText}`
}

/** On a pull request, tolerates a failure whose status, severity and count are no worse than in `baseHistory`. */
export function applyOnlyNew(
  evaluatedCheck: EvaluatedCheck,
  baseHistory: CheckHistory | undefined,
  aggregate: CheckAggregate | undefined,
  context: EvaluationContext
): EvaluatedCheck {
  const { policy, isPullRequest, now } = context
  const { check, category, escalated } = evaluatedCheck
  if (!policy.only_new || !isPullRequest || !baseHistory || !aggregate || category === 'ratcheted')
    return evaluatedCheck
  // Drift has no failure count to compare, and the base branch's drift may have been accepted since.
  if (escalated || isDriftFinding(check) || check.status === 'error') return evaluatedCheck
  const baseStatus = getLastOutcome(baseHistory)
  if (baseStatus !== 'fail' && baseStatus !== check.status) return evaluatedCheck
  if (baseHistory.severity === 'warn' && check.severity === 'error') return evaluatedCheck

  const comparison = compareWithBase(aggregate, baseHistory, now)
  const location = policy.getLocation('only_new')
  const settingChanges = getSettingChanges(check, context).filter(({ key }) => key !== 'severity')
  if (settingChanges.length > 0) {
    const reason = `Also fails on the base branch, but with another definition (${formatSettingChanges(settingChanges)}), so it may be worse here. To tolerate it, add a ratchet entry`
    return reclassifyCheck(evaluatedCheck, category, 'only_new', appendLocation(reason, location))
  }
  const isUnaffected = check.relation === 'unrelated' && isInconclusive(comparison, baseHistory)
  if (comparison.outcome === 'no-worse' || isUnaffected)
    return reclassifyCheck(
      evaluatedCheck,
      'ratcheted',
      'only_new',
      appendLocation(describeTolerance(baseHistory), location)
    )
  const reason = explainComparison(comparison, check, baseHistory, context)
  return reason === undefined
    ? evaluatedCheck
    : reclassifyCheck(evaluatedCheck, category, 'only_new', appendLocation(reason, location))
}
