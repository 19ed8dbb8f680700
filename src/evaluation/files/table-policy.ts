import { isFlatFormat } from '../../model/data-format.ts'
import { getDatasetKey, type Measurement } from '../../model/dataset.ts'
import type { DataFile } from '../../model/evidence.ts'
import { type DatasetPolicy, hasRowCountDrift, type Policy } from '../../model/policy.ts'
import { type ResolvedDataset, resolveDatasetPolicies } from '../datasets/resolve-policies.ts'

/** A change equal to a threshold passes, so this is just below a rise of 900%. */
const TENFOLD_RISE = 9 - 1e-9

/** A flat file is usually one day's rows, and a database a complete dataset that changes slowly. */
const FLAT_DEFAULTS = { schema: 'breaking', change_threshold: { drop: 0.5, rise: TENFOLD_RISE } } as const
const DATABASE_DEFAULTS = { schema: 'exact', change_threshold: 0.1 } as const

export interface ResolvedTable extends ResolvedDataset {
  hasDefaultThreshold: boolean
}

/** Resolves the `datasets` entries of one table of `file`. `schema` and `row_count` default by the file's format. */
export function resolveTablePolicy(measurement: Measurement, file: DataFile, policy: Policy): ResolvedTable {
  const datasets = [{ pattern: '*', policy: {}, location: file.location }, ...policy.datasets]
  const resolvedDatasets = resolveDatasetPolicies({ ...policy, datasets }, [], [measurement])
  const table = resolvedDatasets.get(getDatasetKey(measurement.name)) as ResolvedDataset
  const { schema, change_threshold } = isFlatFormat(file.format) ? FLAT_DEFAULTS : DATABASE_DEFAULTS
  const hasDefaultThreshold = !hasRowCountDrift(table.policy)
  const defaults: DatasetPolicy = {
    ...(table.policy.schema === undefined && { schema }),
    ...(hasDefaultThreshold && { row_count: { change_threshold, against: table.policy.row_count?.against } })
  }
  return {
    ...table,
    hasDefaultThreshold,
    policy: { ...table.policy, ...defaults },
    getLocation: (key) => (key in defaults ? file.location : table.getLocation(key))
  }
}
