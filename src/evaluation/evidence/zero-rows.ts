import type { Check } from '../../model/check.ts'
import { DATA_FILE_ENGINE } from '../../model/codes.ts'
import { getCheckDatasetKey, getDatasetKey } from '../../model/dataset.ts'
import type { EngineRun, EvidenceError, SourcedRun } from '../../model/evidence.ts'
import type { Policy } from '../../model/policy.ts'
import { compareText, formatList } from '../../util/format.ts'
import { isEmptyAllowed } from '../datasets/allow-empty.ts'

const isPassingVolumeCheck = (check: Check): boolean => check.kind === 'volume' && check.status === 'pass'

/**
 * Returns the keys of the datasets for which a passing volume check accepts zero rows. A check whose run counted
 * more than zero rows is ignored, because it measured another batch or warehouse.
 */
export function findDatasetsWithVolumeCheck(runs: SourcedRun[]): Set<string> {
  return new Set(
    runs.flatMap(({ run }) => {
      const checkedKeys = run.checks.filter(isPassingVolumeCheck).map(getCheckDatasetKey)
      if (checkedKeys.length === 0) return []
      const nonEmptyKeys = new Set(
        run.datasets.filter(({ rows }) => rows).map(({ name }) => getDatasetKey(name))
      )
      return checkedKeys.filter((key) => key !== '' && !nonEmptyKeys.has(key))
    })
  )
}

/** Returns the keys of the datasets that may be empty in `runs` and that have `allow_empty`. */
export function findAllowEmptyDatasets(runs: SourcedRun[], policy: Policy): Set<string> {
  const emptyKeys = runs.flatMap(({ run }) => [
    ...run.datasets.filter(({ rows }) => rows === 0).map(({ name }) => getDatasetKey(name)),
    ...run.checks.filter(({ total }) => total === 0).map(getCheckDatasetKey)
  ])
  return new Set([...new Set(emptyKeys)].filter((name) => isEmptyAllowed({ name }, policy)))
}

/** Returns an error if checks passed vacuously on an empty dataset whose key is not in `getAllowedEmptyKeys()`. */
export function detectZeroRows(run: EngineRun, getAllowedEmptyKeys?: () => Set<string>): EvidenceError[] {
  // Data file validation creates its own `zero rows` error.
  if (run.engine === DATA_FILE_ENGINE) return []
  if (!run.datasets.some(({ rows }) => rows === 0) && !run.checks.some(({ total }) => total === 0)) return []
  const rowCounts = new Map(run.datasets.map(({ name, rows }) => [getDatasetKey(name), rows]))
  const emptyDatasets = [...Map.groupBy(run.checks, getCheckDatasetKey)].filter(([key, checks]) => {
    const rowCount = rowCounts.get(key)
    const totals = checks.flatMap(({ total }) => total ?? [])
    const isEmpty = rowCount === 0 || (!rowCount && totals.length > 0 && totals.every((total) => total === 0))
    const hasPassingDataCheck = checks.some(({ status, kind }) => status === 'pass' && kind !== 'schema')
    return (
      isEmpty &&
      hasPassingDataCheck &&
      !getAllowedEmptyKeys?.().has(key) &&
      !checks.some(isPassingVolumeCheck)
    )
  })
  if (emptyDatasets.length === 0) return []
  const names = formatList(
    emptyDatasets.map(([, checks]) => checks[0]?.dataset ?? 'the data').sort(compareText)
  )
  const message = `Checks passed on zero rows of ${names}. Load the data. If it may be empty, add a row-count check that allows that, or "allow-empty" to the results line.`
  return [{ code: 'zero rows', message, excusedBy: 'allow-empty' }]
}
