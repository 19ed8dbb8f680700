import type { Check } from '../../model/check.ts'
import type { EngineTraitsById } from '../../model/engine-traits.ts'
import type { EngineRun, SourcedRun } from '../../model/evidence.ts'
import { compareText, formatCount } from '../../util/format.ts'
import { getBaseId } from '../check-ids.ts'
import type { EvaluatedCheck } from '../evaluated-check.ts'
import { createEvidenceBlocker } from '../finding.ts'

/** Returns the skipped checks that are reachable from `failures` in the run's `skips` graph. */
function findChecksSkippedBy(failures: Check[], { skips, checks }: EngineRun): Check[] {
  const reachableIds = new Set(failures.map(({ check_id }) => check_id))
  for (const id of reachableIds) for (const dependentId of skips?.get(id) ?? []) reachableIds.add(dependentId)
  return checks.filter(({ status, check_id }) => status === 'skipped' && reachableIds.has(check_id))
}

const buildCheckKey = (file: string | undefined, checkId: string): string => `${file}\n${checkId}`

/** Returns a blocker for each run in which the engine skipped checks because of a failure that the policy tolerates. */
export function findSkippedDependents(
  runs: SourcedRun[],
  evaluatedChecks: EvaluatedCheck[],
  engineTraits: EngineTraitsById
): Check[] {
  const runsWithSkips = runs.filter(({ run }) => run.skips)
  if (runsWithSkips.length === 0) return []
  const blockerKeys = new Set(
    evaluatedChecks
      .filter(({ category }) => category === 'blockers')
      .map(({ check }) => buildCheckKey(check.source, getBaseId(check)))
  )
  return runsWithSkips.flatMap(({ file, run }) => {
    const failures = run.checks.filter(({ status }) => status === 'fail' || status === 'error')
    const toleratedFailures = failures
      .filter(({ check_id }) => !blockerKeys.has(buildCheckKey(file, check_id)))
      .sort((a, b) => compareText(a.check_id, b.check_id))
    if (toleratedFailures.length === 0) return []
    // If every failure is tolerated, every skipped check counts, even one that the graph does not reach.
    const skippedChecks =
      toleratedFailures.length === failures.length
        ? run.checks.filter(({ status }) => status === 'skipped')
        : findChecksSkippedBy(toleratedFailures, run)
    if (skippedChecks.length === 0) return []
    const message =
      engineTraits.get(run.engine)?.formatSkippedDependents?.(skippedChecks.length, toleratedFailures) ??
      `${formatCount(skippedChecks.length, 'check')} never ran because of a failure that the policy tolerates. Fix the failure.`
    return [createEvidenceBlocker(file, { code: 'tests never ran', message })]
  })
}
