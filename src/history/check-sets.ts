import type { RunCheckSet } from '../evaluation/drift/check-count-drift.ts'
import { findComparableSet } from '../evaluation/drift/check-sets.ts'
import { isNewMeasurement } from '../evaluation/timestamps.ts'
import { type CheckSet, type History, isOlderRun } from '../model/history.ts'
import type { State } from '../model/state.ts'

/** Bounds the size of the history. The least recently updated set is dropped first. */
const MAX_SET_COUNT = 20

/** Replaces the set that is comparable with `accepted`, unless a newer run stored it. */
export function updateCheckSets(
  checkSets: CheckSet[] = [],
  accepted: RunCheckSet | undefined,
  { runTime, now, runId }: { runTime?: number; now: number; runId?: number }
): CheckSet[] {
  if (!accepted) return checkSets
  const stored = findComparableSet(checkSets, accepted)
  if (stored && (isOlderRun(runId, stored) || !isNewMeasurement(runTime, false, stored.time, now)))
    return checkSets
  const id = stored?.id ?? Math.max(0, ...checkSets.map((checkSet) => checkSet.id)) + 1
  const otherSets = checkSets.filter((checkSet) => checkSet !== stored)
  return [...otherSets, { ...accepted, id, time: runTime ?? now, runId }].slice(-MAX_SET_COUNT)
}

/** Stores the members of a set as a run-length encoding over `history.checks`. */
export function encodeCheckSets({ checkSets, checks }: History): State['check_sets'] {
  if (!checkSets?.length) return undefined
  return checkSets.map(({ checkIds, runId, ...checkSet }) => {
    const memberIds = new Set(checkIds)
    const lengths: number[] = []
    let length = 0
    for (const id of checks.keys()) {
      // Even indexes count members, and odd indexes count other checks.
      if (memberIds.has(id) !== (lengths.length % 2 === 0)) {
        lengths.push(length)
        length = 0
      }
      length++
    }
    return { ...checkSet, run_id: runId, checks: [...lengths, length] }
  })
}

export function decodeCheckSets(
  encodedSets: State['check_sets'],
  checks: History['checks']
): CheckSet[] | undefined {
  const storedIds = [...checks.keys()]
  return encodedSets?.map(({ id, lines, selections, time, run_id, checks: lengths }) => {
    let offset = 0
    const checkIds = lengths.flatMap((length, index) => {
      offset += length
      return index % 2 === 0 ? storedIds.slice(offset - length, offset) : []
    })
    if (offset !== storedIds.length)
      throw new RangeError(`"check_sets" describes ${offset} checks; expected ${storedIds.length}`)
    return { id, lines, selections, time, runId: run_id, checkIds }
  })
}
