import type { Check } from '../model/check.ts'
import { memoizeByKey } from '../util/memoize.ts'

/** Returns the id without the suffix from `assignUniqueIds`. The ratchet file and the history use this id. */
export const getBaseId = (check: Check): string => check.repeat_of ?? check.check_id

/** Appends `@source`, `#n` or both to each duplicate `check_id`, and stores the original id in `repeat_of`. */
export function assignUniqueIds(checks: Check[]): Check[] {
  // Engine output is nearly sorted, so sorting is faster than hashing every id.
  const ids = checks.map(({ check_id }) => check_id).sort()
  const duplicateIds = new Set(ids.filter((id, index) => id === ids[index + 1]))
  if (duplicateIds.size === 0) return checks

  // Hashing every id is slow, and a suffix can cause a collision only if its separators occur elsewhere.
  const canCollide = checks.some(({ check_id, source }) => /[@#]/.test(check_id) || source?.includes('#'))
  const usedIds = canCollide ? new Set(ids) : undefined
  const getSequence = memoizeByKey((id) =>
    memoizeByKey((source: string | undefined) => ({ prefix: source ? `${id}@${source}` : id, count: 0 }))
  )
  return checks.map((check) => {
    if (!duplicateIds.has(check.check_id)) return check
    const sequence = getSequence(check.check_id)(check.source)
    let id: string
    do id = ++sequence.count === 1 && check.source ? sequence.prefix : `${sequence.prefix}#${sequence.count}`
    while (usedIds?.has(id))
    usedIds?.add(id)
    return { ...check, check_id: id, repeat_of: check.check_id }
  })
}
