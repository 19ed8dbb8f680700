import type { Check } from '../../model/check.ts'
import type { EngineTraitsById } from '../../model/engine-traits.ts'
import type { SourcedRun } from '../../model/evidence.ts'
import type { CheckHistory } from '../../model/history.ts'
import { formatCount, formatList, formatNumber } from '../../util/format.ts'
import { findPeriodicIndexes } from '../removed-checks.ts'
import type { EvaluationContext } from '../context.ts'

/** An engine that lists only failures has fewer records after a fix, so each of its datasets counts once. */
const getCountKey = (
  { check_id, engine, dataset }: Check | CheckHistory,
  engineTraits: EngineTraitsById
): string => (engineTraits.get(engine)?.listsOnlyFailures ? `${engine}.${dataset}` : check_id)

/** Describes the loss of an engine, or of over half of `storedChecks`. Returns undefined if there is neither. */
export function describeMajorLoss(
  storedChecks: CheckHistory[],
  checksById: Map<string, Check>,
  engineTraits: EngineTraitsById
): string | undefined {
  const storedEngines = new Set(storedChecks.map(({ engine }) => engine))
  const absentEngines = [
    ...storedEngines.difference(new Set(checksById.values().map(({ engine }) => engine)))
  ].sort()
  if (absentEngines.length > 0)
    return `No check of ${formatList(absentEngines)} ran, unlike in the last accepted run`
  // The ids are unique, so only the checks that share a key need a set.
  const countChecks = (checks: (Check | CheckHistory)[]): number => {
    const listedChecks = checks.filter(({ engine }) => engineTraits.get(engine)?.listsOnlyFailures)
    return (
      checks.length -
      listedChecks.length +
      new Set(listedChecks.map((check) => getCountKey(check, engineTraits))).size
    )
  }
  const checkCount = countChecks([...checksById.values()])
  const storedCount = countChecks(storedChecks)
  return checkCount * 2 < storedCount
    ? `${formatCount(checkCount, 'check')} ran, fewer than half of the ${formatNumber(storedCount)} in the last accepted run`
    : undefined
}

/**
 * Describes the `storedChecks` that a failed step may not have reached: they are of its engines, and no run reports
 * them. Periodic checks are excluded. So is a data check that never passed, because a script may write only failures.
 */
export function describeUnreachedChecks(
  storedChecks: CheckHistory[],
  runs: SourcedRun[],
  { engineTraits, policy }: EvaluationContext
): string | undefined {
  const failedRuns = runs.filter(({ mayHaveStopped }) => mayHaveStopped)
  if (failedRuns.length === 0) return undefined
  const engines = new Set(failedRuns.flatMap(({ run }) => run.checks.map(({ engine }) => engine)))
  const reportedKeys = new Set(
    runs.flatMap(({ run }) => run.checks.map((check) => getCountKey(check, engineTraits)))
  )
  const absentChecks = storedChecks
    .filter(
      ({ engine, passedAt, unit }) => engines.has(engine) && (passedAt !== undefined || unit === 'cases')
    )
    .filter((stored) => !reportedKeys.has(getCountKey(stored, engineTraits)))
  const periodicIndexes = findPeriodicIndexes(absentChecks, policy)
  const absentIds = absentChecks.flatMap(({ check_id }, index) =>
    periodicIndexes.has(index) ? [] : check_id
  )
  if (absentIds.length === 0) return undefined
  return `A step failed and may have stopped early: its results lack ${formatCount(absentIds.length, 'check')} of the last accepted run (${formatList(absentIds, 3)})`
}
