import { type Check, formatCheckTitle } from '../../model/check.ts'
import { serializeCanonically } from '../../model/check-definition.ts'
import { formatLocation } from '../../model/location.ts'
import type { Policy, WithLocation } from '../../model/policy.ts'
import { formatCount, formatList } from '../../util/format.ts'
import { getBaseId } from '../check-ids.ts'
import type { EvaluationContext } from '../context.ts'
import type { BasePolicy } from './input.ts'

const serializeEntry = (entry: WithLocation<object>): string =>
  serializeCanonically({ ...entry, location: undefined })

/** Whether the base ratchet file has the check's current entry under the check's previous id. */
function hasRenamedEntry(check: Check, basePolicy: Policy, { policy, renames }: EvaluationContext): boolean {
  const previousId = renames.get(getBaseId(check))
  const entry = previousId && policy.ratchet.find(({ check_id }) => check_id === getBaseId(check))
  return Boolean(
    entry &&
    basePolicy.ratchet
      .map(serializeEntry)
      .includes(serializeEntry({ ...entry, check_id: previousId } as typeof entry))
  )
}

/** Lists what blocks under the base policy but not under the pull request's. `blockers` are the blockers under that policy. */
export function describeBaseDifferences(
  base: BasePolicy,
  blockers: Check[],
  context: EvaluationContext
): string[] {
  const { policy, settings } = context
  const blockerIds = new Set(settings.failOn === 'never' ? [] : blockers.map(getBaseId))
  const unblockedChecks = base.blockers.filter(
    (check) => !blockerIds.has(getBaseId(check)) && !hasRenamedEntry(check, base.policy, context)
  )
  const baseEntries = new Set(base.policy.expected_changes.map(serializeEntry))
  const newEntries = policy.expected_changes
    .filter((entry) => !baseEntries.has(serializeEntry(entry)))
    .map(
      ({ dataset, removed_checks, location }) =>
        `${String(dataset ?? removed_checks)} at ${formatLocation(location)}`
    )
  return [
    base.uncomparedChanges,
    newEntries.length > 0
      ? `${formatCount(newEntries.length, 'expected change')} added (${formatList(newEntries)})`
      : [],
    unblockedChecks.length > 0
      ? `${formatCount(unblockedChecks.length, 'check')} would block under the base branch's policy (${formatList(unblockedChecks.map(formatCheckTitle), 10)})`
      : []
  ].flat()
}
