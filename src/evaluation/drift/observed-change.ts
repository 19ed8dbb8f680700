import { getDatasetKey } from '../../model/dataset.ts'
import { type ChangeDescription, toNameList } from '../../model/expected-change.ts'
import type { Threshold } from '../../model/policy.ts'
import { compareRowCount, splitThreshold } from './row-count-comparison.ts'

/** One change that a drift finding reports. The finding passes if `expected_changes` covers all of its changes. */
export interface ObservedChange {
  /** The entry that would cover the change. */
  description: ChangeDescription
  /** Returns those of `entries` that cover the change, or an empty list if it is not covered. */
  selectCoveringEntries<Entry extends ChangeDescription>(entries: Entry[]): Entry[]
}

/** Creates a change that one entry covers: it has the dataset of `description` and satisfies `isCoveredBy`. */
export const createDatasetChange = (
  description: ChangeDescription & { dataset: string },
  isCoveredBy: (entry: ChangeDescription) => boolean
): ObservedChange => ({
  description,
  selectCoveringEntries: (entries) =>
    entries.filter(
      (entry) =>
        getDatasetKey(entry.dataset ?? '') === getDatasetKey(description.dataset) && isCoveredBy(entry)
    )
})

/** `rowCount` must be within `threshold` of the entry's `rows`. A one-sided `threshold` applies in both directions. */
export function createRowCountChange(
  dataset: string,
  rowCount: number,
  threshold?: Threshold
): ObservedChange {
  const { drop, rise } = splitThreshold(threshold)
  const limits = { change_threshold: { drop: drop ?? rise, rise: rise ?? drop } }
  return createDatasetChange(
    { dataset, rows: rowCount },
    ({ rows }) => rows !== undefined && !compareRowCount(rowCount, limits, rows).severity
  )
}

export const createColumnChange = (dataset: string, column: string): ObservedChange =>
  createDatasetChange({ dataset, columns: [column] }, ({ columns }) =>
    toNameList(columns).map(getDatasetKey).includes(getDatasetKey(column))
  )

export const createTableChange = (dataset: string, table: ChangeDescription['table']): ObservedChange =>
  createDatasetChange({ dataset, table }, (entry) => entry.table === table)
