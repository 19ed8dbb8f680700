import type { ChangedDataset, ChangeSummary } from '../../model/change-summary.ts'
import { getCoveredKind, BASIC_KINDS } from '../../model/basic-kinds.ts'
import { isFailing } from '../../model/check.ts'
import { GATE_ENGINE } from '../../model/codes.ts'
import { getDatasetKey, type Measurement } from '../../model/dataset.ts'
import type { SourcedRun } from '../../model/evidence.ts'
import type { DatasetHistory } from '../../model/history.ts'
import type { Lineage } from '../../model/lineage.ts'
import { compareText } from '../../util/format.ts'
import { computeReachability } from '../../util/reachability.ts'
import type { EvaluationContext } from '../context.ts'
import { filterSeriesBySource } from '../drift/row-count-baseline.ts'
import { diffColumns, findBaselineColumns } from '../drift/schema-drift.ts'
import { collectNotRunKinds, groupChangedChecks } from './required-kinds.ts'
import type { EvaluatedCheck } from '../evaluated-check.ts'

const MAX_LISTED_EXPOSURES = 10

type Exposures = Pick<ChangedDataset, 'exposures' | 'exposure_count'>

function findExposures({ nodes }: Lineage, changedDatasets: Map<string, string>): [key: string, Exposures][] {
  if (!nodes.some(({ children }) => children?.some((index) => nodes[index]?.type === 'exposure'))) return []
  const startNodes = [...nodes.entries()].filter(
    ([, { name, type }]) => !type && changedDatasets.has(getDatasetKey(name))
  )
  const results = computeReachability(
    startNodes.map(([index]) => [String(index)]),
    (id) => nodes[Number(id)]?.children?.map(String) ?? [],
    () => false,
    (id) => nodes[Number(id)]?.type === 'exposure',
    MAX_LISTED_EXPOSURES
  )
  return results.flatMap(({ listed, listedCount }, index): [string, Exposures][] => {
    const exposures = listed.map((id) => nodes[Number(id)]?.name ?? id).sort(compareText)
    const key = getDatasetKey(startNodes[index]?.[1].name ?? '')
    return listedCount > 0 ? [[key, { exposures, exposure_count: listedCount }]] : []
  })
}

function compareMeasurements(
  measurements: Measurement[],
  history: DatasetHistory | undefined
): Pick<ChangedDataset, 'rows' | 'base_rows' | 'column_changes'> {
  const counted = measurements.find(({ rows }) => rows !== undefined)
  const described = measurements.find(({ columns }) => columns)
  const baseColumns = described && history && findBaselineColumns(history.columns, described.sourceKey)
  return {
    rows: counted?.rows,
    base_rows: counted && history && filterSeriesBySource(counted.sourceKey, history.rows).at(-1)?.rows,
    column_changes:
      baseColumns &&
      Array.from(
        diffColumns(baseColumns, described.columns ?? {}),
        ({ column, description }) => `${column} ${description}`
      )
  }
}

/** Describes each changed dataset. Datasets with more failures are listed first. */
export function buildChangeSummary(
  runs: SourcedRun[],
  evaluatedChecks: EvaluatedCheck[],
  measurements: Measurement[],
  { pullRequest, changeMap, baseline }: EvaluationContext
): ChangeSummary | undefined {
  if (!pullRequest?.fileChanges || !changeMap) return undefined
  const { changedDatasets, unmappedFiles } = changeMap
  const checksByKey = groupChangedChecks(
    evaluatedChecks.map(({ check }) => check),
    changedDatasets
  )
  const measurementsByKey = Map.groupBy(measurements, ({ name }) => getDatasetKey(name))
  const notRunKinds = collectNotRunKinds(runs)
  const exposuresByKey = new Map(
    runs.flatMap(({ run }) => (run.lineage ? findExposures(run.lineage, changedDatasets) : []))
  )
  const datasets = Array.from(changedDatasets, ([key, name]): ChangedDataset => {
    const records = checksByKey.get(key) ?? []
    const engineChecks = records.filter(({ engine }) => engine !== GATE_ENGINE)
    const coveredKinds = new Set([...records.map(getCoveredKind), ...(notRunKinds.get(key) ?? [])])
    return {
      name,
      passed: engineChecks.filter(({ status }) => status === 'pass').length,
      failed: engineChecks.filter(isFailing).length,
      skipped: engineChecks.filter(({ status }) => status === 'skipped').length,
      missing_kinds: BASIC_KINDS.filter((kind) => !coveredKinds.has(kind)),
      ...compareMeasurements(measurementsByKey.get(key) ?? [], baseline?.datasets.get(key)),
      ...exposuresByKey.get(key)
    }
  })
  datasets.sort(
    (a, b) =>
      b.failed - a.failed || b.missing_kinds.length - a.missing_kinds.length || compareText(a.name, b.name)
  )
  return { base_commit: pullRequest.fileChanges.baseSha, datasets, unmapped_files: unmappedFiles }
}
