import type { MeasuredFile } from '../model/evidence.ts'
import { type DatasetPolicy, hasRowCountDrift, type Policy } from '../model/policy.ts'
import type { Settings } from '../model/settings.ts'

const isComparedToPreviousRun = ({ row_count }: DatasetPolicy): boolean =>
  (row_count?.against ?? 'previous') === 'previous' && !row_count?.days

const hasDriftRule = (policy: DatasetPolicy): boolean =>
  policy.schema !== undefined || hasRowCountDrift(policy)

/** If all datasets come from files with `publish`, their manifests are the baseline for `against: previous`. */
function needsHistoryForDrift({ files = [], datasets }: Policy, { results }: Settings): boolean {
  const hasManifests = results.length === 0 && files.every(({ publish }) => publish)
  return datasets.some(({ policy }) =>
    hasManifests ? hasRowCountDrift(policy) && !isComparedToPreviousRun(policy) : hasDriftRule(policy)
  )
}

/**
 * A data file with no published baseline, as on a new runner, is compared with the history. Files have drift
 * rules by default, but those require the history only if `isNamed` (`state` or `name` is set).
 */
export const needsHistoryForFiles = (files: MeasuredFile[], { datasets }: Policy, isNamed = false): boolean =>
  files.some(
    ({ isStructureValid, published }) =>
      isStructureValid && !published && (isNamed || datasets.some(({ policy }) => hasDriftRule(policy)))
  )

export const needsHistory = (policy: Policy, settings: Settings): boolean =>
  policy.only_new === true ||
  policy.max_red_days !== undefined ||
  policy.rules.some(({ required }) => typeof required === 'string') ||
  needsHistoryForDrift(policy, settings)
