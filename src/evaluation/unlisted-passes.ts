import type { Check } from '../model/check.ts'
import { getDatasetKey } from '../model/dataset.ts'
import type { SourcedRun } from '../model/evidence.ts'
import type { CheckHistory } from '../model/history.ts'
import type { CheckAggregate } from './aggregate.ts'
import type { EvaluationContext } from './context.ts'

/** The records of engines with `listsOnlyFailures`, by `getScopeKey`. */
export type ListedChecks = Map<string, Check[]>

const getScopeKey = ({ engine, dataset = '' }: Pick<Check, 'engine' | 'dataset'>): string =>
  `${engine}.${getDatasetKey(dataset)}`

export const groupListedChecks = (runs: SourcedRun[], { engineTraits }: EvaluationContext): ListedChecks =>
  Map.groupBy(
    runs
      .filter(({ run }) => engineTraits.get(run.engine)?.listsOnlyFailures)
      .flatMap(({ run }) => run.checks)
      .filter(({ dataset }) => dataset !== undefined),
    getScopeKey
  )

/** Whether the absence of `stored` is no sign that it was removed. */
export const isInListedScope = (stored: CheckHistory, listedChecks: ListedChecks): boolean =>
  listedChecks.has(getScopeKey(stored))

/** After a crash or a schema failure, the engine may not have run the other checks of the dataset. */
const isConclusive = ({ status, kind }: Check): boolean =>
  status === 'pass' || (status === 'fail' && kind !== 'schema')

/** Returns the longest key of `listedChecks` that is a prefix of `checkId`, up to a dot. */
function findScopeKey(checkId: string, listedChecks: ListedChecks): string | undefined {
  const parts = getDatasetKey(checkId).split('.')
  return parts.map((_, index) => parts.slice(0, index).join('.')).findLast((key) => listedChecks.has(key))
}

/**
 * Returns a pass for each check that is failing in the history or has a ratchet entry, if its engine lists only
 * failures, validated the whole dataset and did not list it. `blockedPaths` have evidence blockers.
 */
export function inferUnlistedPasses(
  listedChecks: ListedChecks,
  aggregates: Map<string, CheckAggregate>,
  blockedPaths: Set<string | undefined>,
  { baseline, policy }: EvaluationContext
): Check[] {
  if (listedChecks.size === 0) return []
  const failingChecks = [...(baseline?.checks.values() ?? [])].filter(
    ({ failingSince }) => failingSince !== undefined
  )
  const checkIds = new Set([...failingChecks, ...policy.ratchet].map(({ check_id }) => check_id))
  return [...checkIds].flatMap((check_id): Check[] => {
    const stored = baseline?.checks.get(check_id)
    const scopeKey = stored ? getScopeKey(stored) : findScopeKey(check_id, listedChecks)
    const checks = listedChecks.get(scopeKey ?? '') ?? []
    const [listedCheck] = checks
    if (!listedCheck || aggregates.has(check_id)) return []
    if (!checks.every((check) => isConclusive(check) && !blockedPaths.has(check.source))) return []
    const { engine, dataset, source } = listedCheck
    const { name = check_id, kind = 'other', severity = 'error', column, owner, tags } = stored ?? {}
    return [{ check_id, engine, status: 'pass', name, kind, severity, dataset, column, owner, tags, source }]
  })
}
