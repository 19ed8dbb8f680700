import type { Check, Kind } from './check.ts'
import { GATE_ENGINE, hasCode } from './codes.ts'

/** The kinds of check that every dataset is expected to have. */
export const BASIC_KINDS = ['freshness', 'volume', 'schema', 'uniqueness'] as const

/** Returns the kind that `check` provides coverage for. A drift finding counts as the kind that it measures. */
export function getCoveredKind(check: Check): Kind | undefined {
  const { kind, status } = check
  if (check.engine !== GATE_ENGINE) return kind
  // A failed requirement means that no such check exists. A passed one means that the results or the policy have one.
  if (hasCode(check, `require ${kind}`)) return status === 'pass' ? kind : undefined
  if (hasCode(check, 'row_count_change')) return 'volume'
  return hasCode(check, 'schema_change') ? 'schema' : kind
}
