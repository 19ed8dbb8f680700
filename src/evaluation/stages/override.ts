import type { Check } from '../../model/check.ts'
import { getDatasetKey } from '../../model/dataset.ts'
import { POLICY_DEFAULTS } from '../../model/settings.ts'
import type { Policy } from '../../model/policy.ts'
import { formatList, sortUnique } from '../../util/format.ts'
import { compileGlob } from '../../util/glob.ts'
import { getBaseId } from '../check-ids.ts'
import type { EvaluationInput } from '../context.ts'
import { type EvaluatedCheck, reclassifyCheck, selectChecks } from '../evaluated-check.ts'

/** What a blocker concerns. `name` is its dataset or, if it has none, its id. */
interface OverrideTarget {
  name: string
  dataFile?: string
}

const MAX_LISTED_NAMES = 20

const getOverridableKinds = (policy: Policy): readonly string[] =>
  [policy.overridable ?? POLICY_DEFAULTS.overridable].flat()

const hasOneTarget = (targets: OverrideTarget[]): boolean =>
  new Set(targets.map(({ name }) => getDatasetKey(name))).size === 1 ||
  targets.every(({ dataFile }) => dataFile !== undefined && dataFile === targets[0]?.dataFile)

function createScopeFilter(scope: string[], targets: OverrideTarget[]): (target: OverrideTarget) => boolean {
  if (scope.length === 0) {
    const isSingleTarget = hasOneTarget(targets)
    return () => isSingleTarget
  }
  const glob = compileGlob(scope)
  return ({ name, dataFile }) => glob.test(name) || glob.test(dataFile ?? name)
}

function buildScopeNotes(scope: string[], remainingTargets: OverrideTarget[]): string[] {
  if (remainingTargets.length === 0) return []
  const names = formatList(sortUnique(remainingTargets.map(({ name }) => name)), MAX_LISTED_NAMES)
  return [
    scope.length > 0
      ? `The override does not apply to ${names}, because override-scope is ${formatList(scope)}.`
      : `The override lifted nothing, because the blockers concern more than one dataset or data file. Set override-scope to those that the reason covers: ${names}.`
  ]
}

/**
 * Moves the blockers of the `overridable` kinds to `overridden` if `override-scope` matches them. Without a scope,
 * they must all concern one dataset or one data file. `getDataFile` returns the path of a check's data file.
 */
export function applyOverride(
  evaluatedChecks: EvaluatedCheck[],
  { settings: { override, overrideScope = [] }, policy }: EvaluationInput,
  getDataFile: (check: Check) => string | undefined
): { evaluatedChecks: EvaluatedCheck[]; notes: string[] } {
  if (!override) return { evaluatedChecks, notes: [] }
  const kinds = getOverridableKinds(policy)
  const blockers = selectChecks(evaluatedChecks, 'blockers')
  const targets = new Map(
    blockers
      .filter((check) => kinds.includes('all') || kinds.includes(check.kind))
      .map((check) => [check, { name: check.dataset ?? getBaseId(check), dataFile: getDataFile(check) }])
  )
  const isInScope = createScopeFilter(overrideScope, [...targets.values()])
  const reason = `Overridden by ${override.by}: ${override.reason}`
  const kindNote = `The override applies only to blockers of kind ${kinds.join(', ') || 'none'}; "overridable" in the policy sets these.`
  return {
    evaluatedChecks: evaluatedChecks.map((evaluatedCheck) => {
      const target = targets.get(evaluatedCheck.check)
      return target && isInScope(target)
        ? reclassifyCheck(evaluatedCheck, 'overridden', 'override', reason)
        : evaluatedCheck
    }),
    notes: buildScopeNotes(
      overrideScope,
      [...targets.values()].filter((target) => !isInScope(target))
    ).concat(targets.size < blockers.length ? kindNote : [])
  }
}
