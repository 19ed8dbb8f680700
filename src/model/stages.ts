/** The serialized values of `changes[].stage`, in the order of evaluation. */
export const STAGE_IDS = [
  'expected_changes',
  'owner',
  'rule',
  'pass rate',
  'on_fail',
  'require_owner',
  'max_red_days',
  'ratchet',
  'only_new',
  'fail-on',
  'override'
] as const

export type StageId = (typeof STAGE_IDS)[number]
