import type { EngineRun, SourcedRun } from '../model/evidence.ts'
import { getLastOutcome, type CheckHistory } from '../model/history.ts'
import type { EvaluationContext } from './context.ts'
import { createCheckMatcher } from './matching.ts'

export type RemovalContext = Pick<EvaluationContext, 'baseline' | 'policy' | 'isPartialRun'>

/** One run can contain the checks of several engines. */
function groupRunsByEngine(runs: SourcedRun[]): Map<string, Set<EngineRun>> {
  const runsByEngine = new Map<string, Set<EngineRun>>()
  for (const { run } of runs)
    for (const { engine } of run.checks.length > 0 ? run.checks : [run])
      runsByEngine.set(engine, (runsByEngine.get(engine) ?? new Set<EngineRun>()).add(run))
  return runsByEngine
}

/** Returns the indexes of the `checks` that have a `required` duration, and so need not be in every run. */
export function findPeriodicIndexes(checks: CheckHistory[], policy: RemovalContext['policy']): Set<number> {
  const findMatchingIndexes = createCheckMatcher(checks)
  return new Set(
    policy.rules.flatMap(({ match, required }) =>
      typeof required === 'string' ? findMatchingIndexes(match) : []
    )
  )
}

/** Whether one of the projects of `runs` no longer defines `checkId`, and no other defines it. */
export function isDeletedCheck(checkId: string, runs: EngineRun[]): boolean {
  const definitionFlags = runs.map(({ definesCheck }) => definesCheck?.(checkId))
  return definitionFlags.includes(false) && !definitionFlags.includes(true)
}

/**
 * Returns the checks in the history that the project no longer defines. Not running is insufficient: a partial run
 * selects a subset, a workflow may omit an engine, and a check with a `required` duration runs only periodically.
 */
export function findRemovedChecks(
  runs: SourcedRun[],
  currentIds: Pick<Set<string>, 'has'>,
  { baseline, policy, isPartialRun }: RemovalContext
): CheckHistory[] {
  // A failed step may have ended before it ran the absent checks.
  if (runs.some(({ unverifiedStep }) => unverifiedStep)) return []
  const absentChecks: CheckHistory[] = []
  for (const stored of baseline?.checks.values() ?? [])
    if (!currentIds.has(stored.check_id) && getLastOutcome(stored) && stored.kind !== 'execution')
      absentChecks.push(stored)
  if (absentChecks.length === 0) return []

  const periodicCheckIndexes = findPeriodicIndexes(absentChecks, policy)
  const runsByEngine = groupRunsByEngine(runs)
  const projectRunsByEngine = new Map(
    Array.from(runsByEngine, ([engine, engineRuns]) => [
      engine,
      [...engineRuns].filter(({ definesCheck }) => definesCheck)
    ])
  )
  return absentChecks.filter(({ check_id, engine }, index) => {
    const projectRuns = projectRunsByEngine.get(engine)
    if (!projectRuns) return false
    if (projectRuns.length === 0) return !isPartialRun && !periodicCheckIndexes.has(index)
    return isDeletedCheck(check_id, projectRuns)
  })
}
