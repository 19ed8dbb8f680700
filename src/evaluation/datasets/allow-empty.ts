import { type Dataset, getDatasetKey } from '../../model/dataset.ts'
import { toNameList } from '../../model/expected-change.ts'
import type { Policy } from '../../model/policy.ts'
import { resolveDatasetPolicies } from './resolve-policies.ts'

/** Whether the `datasets` entries of `name`, which may be an alias, set `allow_empty`. */
export function isEmptyAllowed({ name }: Pick<Dataset, 'name'>, policy: Policy): boolean {
  if (!policy.datasets.some((entry) => entry.policy.allow_empty)) return false
  const aliasEntry = policy.datasets.find((entry) =>
    toNameList(entry.policy.aliases).map(getDatasetKey).includes(getDatasetKey(name))
  )
  const measurement = { name: aliasEntry?.pattern ?? name, sourceKey: '' }
  const resolvedDatasets = resolveDatasetPolicies(policy, [], [measurement])
  return resolvedDatasets.get(getDatasetKey(measurement.name))?.policy.allow_empty === true
}
