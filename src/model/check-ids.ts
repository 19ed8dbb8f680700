import type { Check } from './check.ts'
import { computeShortHash } from '../util/hash.ts'

/**
 * Appends a hash of `getDiscriminator(index)` to each duplicate `check_id`. Call it with the most stable
 * discriminator first. Checks with equal discriminators keep the same id, and evaluation sets `repeat_of` on them.
 */
export function deduplicateCheckIds(checks: Check[], getDiscriminator: (index: number) => string): void {
  const checksById = Map.groupBy(checks.entries(), ([, check]) => check.check_id)
  for (const group of checksById.values()) {
    if (group.length === 1) continue
    const byDiscriminator = Map.groupBy(group, ([index]) => getDiscriminator(index))
    if (byDiscriminator.size === 1) continue
    for (const [discriminator, members] of byDiscriminator) {
      for (const [, check] of members) check.check_id += `.${computeShortHash(discriminator)}`
    }
  }
}
