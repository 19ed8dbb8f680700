import type { Check } from '../model/check.ts'
import { decodeDefinition } from '../model/check-definition.ts'
import type { SourcedRun } from '../model/evidence.ts'
import type { CheckHistory, History } from '../model/history.ts'
import { getBaseId } from './check-ids.ts'
import { findRemovedChecks, type RemovalContext } from './removed-checks.ts'
import type { NotificationState, NotifiedCheck } from '../model/alerts.ts'

/** The previous id of each renamed check, by its current id. */
export type Renames = Map<string, string>

type ComparableCheck = Pick<Check, 'engine' | 'name' | 'dataset' | 'column' | 'definition'>

/** A check that has its own query is identified by it, because its `name` is the part that a rename changes. */
function getSubjectKey({ engine, name, dataset, column, definition = '' }: ComparableCheck): string {
  return JSON.stringify([engine, dataset, column, decodeDefinition(definition).get('query') ?? name])
}

const getDefinitionKey = (check: ComparableCheck): string => getSubjectKey(check) + check.definition

/**
 * Pairs each new check with the removed check of the same type and subject, preferring an equal definition. An
 * ambiguous pair is not a rename. An id that contains the check's arguments changes with them, so that is a rename too.
 */
export function findRenames(runs: SourcedRun[], checks: Check[], context: RemovalContext): Renames {
  const renames: Renames = new Map()
  const storedChecks = context.baseline?.checks
  if (!storedChecks) return renames
  const newChecks = checks.filter(
    (check) => check.definition !== undefined && !storedChecks.has(getBaseId(check))
  )
  if (newChecks.length === 0) return renames

  const newChecksById = new Map(newChecks.map((check) => [getBaseId(check), check]))
  const removedChecks = new Set(
    findRemovedChecks(runs, new Set(checks.map(getBaseId)), context).filter(
      ({ definition }) => definition !== undefined
    )
  )
  for (const getKey of [getDefinitionKey, getSubjectKey]) {
    const removedByKey = Map.groupBy(removedChecks, getKey)
    for (const [key, [check, ...otherChecks]] of Map.groupBy(newChecksById.values(), getKey)) {
      const [stored, ...otherStored] = removedByKey.get(key) ?? []
      if (!check || !stored || otherChecks.length + otherStored.length > 0) continue
      renames.set(getBaseId(check), stored.check_id)
      newChecksById.delete(getBaseId(check))
      removedChecks.delete(stored)
    }
  }
  return renames
}

/** Maps each previous id to the current one. */
export const invertRenames = (renames: Renames): Map<string, string> =>
  new Map(Array.from(renames, ([checkId, previousId]) => [previousId, checkId]))

function renameNotifiedChecks(alerts: NotificationState, renames: Renames): NotificationState {
  const currentIds = invertRenames(renames)
  const renameChecks = <State extends { checks: NotifiedCheck[] }>(state: State): State => ({
    ...state,
    checks: state.checks.map((check) => ({ ...check, id: currentIds.get(check.id) ?? check.id }))
  })
  return Object.fromEntries(
    Object.entries(alerts).map(([key, state]) => [
      key,
      Array.isArray(state) ? state.map(renameChecks) : state && renameChecks(state)
    ])
  )
}

/** Returns `history` with each renamed check under its current id. */
export function applyRenames(history: History | undefined, renames: Renames): History | undefined {
  if (!history || renames.size === 0) return history
  const checks = new Map<string, CheckHistory>(history.checks)
  for (const [check_id, previousId] of renames) {
    const stored = checks.get(previousId)
    if (stored && !checks.has(check_id)) checks.set(check_id, { ...stored, check_id })
    checks.delete(previousId)
  }
  return { ...history, checks, alerts: history.alerts && renameNotifiedChecks(history.alerts, renames) }
}
