import type { Check } from '../../model/check.ts'

/** Returns the index of a duplicate id within its file, from the "#N" suffix. */
const getRepeatIndex = ({ check_id, repeat_of }: Check): number =>
  repeat_of === undefined ? 0 : Number(/#(\d+)$/.exec(check_id)?.[1] ?? 0)

function restoreCheck(record: Check, ownRatchets: Set<string>): Check {
  const { changes, repeat_of, original_dataset, ...check } = record
  const ownerChange = changes?.find(({ stage }) => stage === 'owner')
  if (ownerChange) check.owner = ownerChange.owner_was
  if (repeat_of !== undefined) check.check_id = repeat_of
  check.ratchet = ownRatchets.has(record.check_id) || undefined
  if (original_dataset !== undefined) check.dataset = original_dataset
  check.history = undefined
  check.relation = undefined
  // Users paste `rerun` into a shell, so it is regenerated and never imported.
  check.rerun = undefined
  return check
}

/** Returns the records as the readers produced them, without the changes of the previous evaluation. */
export const restoreChecks = (records: Check[], ownRatchets: Set<string>): Check[] =>
  records
    .toSorted((a, b) => getRepeatIndex(a) - getRepeatIndex(b))
    .map((record) => restoreCheck(record, ownRatchets))
