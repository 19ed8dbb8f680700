import type { CheckHistory } from '../model/history.ts'
import type { State } from '../model/state.ts'

/** Returns undefined if no check has a unit, a row count or failing cases. */
export function encodeCounts(checks: Iterable<CheckHistory>): State['counts'] {
  const counts: NonNullable<State['counts']> = []
  let index = 0
  for (const { unit, rowCount, missedBy, cases } of checks) {
    if ((unit ?? rowCount ?? cases) !== undefined)
      counts.push({ check: index, unit, rows: rowCount, missed_by: missedBy, cases })
    index++
  }
  return counts.length > 0 ? counts : undefined
}

/** Adds the stored `counts` to `checks`, which are in the order of the state file. */
export function decodeCounts(counts: State['counts'], checks: Iterable<CheckHistory>): void {
  if (!counts) return
  const checkList = [...checks]
  for (const { check: index, unit, rows, missed_by, cases } of counts) {
    const check = checkList[index]
    if (!check) throw new RangeError(`"counts" refers to check ${index} of ${checkList.length}`)
    Object.assign(check, { unit, rowCount: rows, missedBy: missed_by, cases })
  }
}
