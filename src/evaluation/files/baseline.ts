import { getDatasetKey, type Measurement } from '../../model/dataset.ts'
import type { DataFile } from '../../model/evidence.ts'
import type { DatasetHistory, History } from '../../model/history.ts'
import type { EvaluationContext } from '../context.ts'
import { DATA_FILE_KEY_PREFIX, getDataFileSourceKey } from '../datasets/source-keys.ts'
import { filterSeriesBySource } from '../drift/row-count-baseline.ts'
import type { EvaluatedCheck } from '../evaluated-check.ts'

/** By dataset key, the earlier measurements of the tables of one data file. */
export type FileBaseline = Map<string, DatasetHistory>

export interface RunMeasurements {
  files: DataFile[]
  /** The measurements from both engine results and `files`. */
  datasets: Measurement[]
}

export const getFileMeasurements = ({ path }: DataFile, measurements: Measurement[]): Measurement[] =>
  measurements.filter(({ source }) => source === path)

/** If `file.path` has no history, returns the latest unused source key that has one of its tables. */
function findStoredSourceKey(
  file: DataFile,
  { files, datasets }: RunMeasurements,
  storedDatasets: History['datasets']
): string {
  const sourceKey = getDataFileSourceKey(file)
  if (storedDatasets.values().some(({ columns }) => sourceKey in columns)) return sourceKey
  const usedKeys = new Set(files.map(getDataFileSourceKey))
  const candidateKeys = getFileMeasurements(file, datasets).flatMap(({ name }) =>
    Object.keys(storedDatasets.get(getDatasetKey(name))?.columns ?? {})
  )
  return (
    candidateKeys.findLast((key) => key.startsWith(DATA_FILE_KEY_PREFIX) && !usedKeys.has(key)) ?? sourceKey
  )
}

/** Returns the tables of `file` in `history`, except dropped tables, which are stored with no columns. */
export function getHistoryBaseline(
  file: DataFile,
  runMeasurements: RunMeasurements,
  history: History | undefined
): FileBaseline {
  const baseline: FileBaseline = new Map()
  if (!history) return baseline
  const storedKey = findStoredSourceKey(file, runMeasurements, history.datasets)
  const sourceKey = getDataFileSourceKey(file)
  for (const [datasetKey, datasetHistory] of history.datasets) {
    const columns = datasetHistory.columns[storedKey] ?? {}
    const layout = datasetHistory.layouts?.[storedKey]
    if (Object.keys(columns).length > 0)
      baseline.set(datasetKey, {
        ...datasetHistory,
        rows: filterSeriesBySource(storedKey, datasetHistory.rows),
        columns: { [sourceKey]: columns },
        layouts: layout && { [sourceKey]: layout }
      })
  }
  return baseline
}

/** Returns the published version of `file` as a history of one run. */
export function getPublishedBaseline(file: DataFile): FileBaseline | undefined {
  if (!file.published) return undefined
  const { time, tables } = file.published
  const sourceKey = getDataFileSourceKey(file)
  return new Map(
    tables.map(({ name, rows = 0, columns = {}, layout }) => [
      getDatasetKey(name),
      {
        rows: [{ time, rows }],
        columns: { [sourceKey]: columns },
        layouts: layout && { [sourceKey]: layout },
        seenAt: time
      }
    ])
  )
}

/** Returns a measurement with no columns for each table of `baseline` that `measurements` lacks. */
export const findRemovedTables = (
  baseline: FileBaseline,
  measurements: Measurement[],
  file: DataFile
): Measurement[] =>
  [...baseline.keys()]
    .filter((datasetKey) => !measurements.some(({ name }) => getDatasetKey(name) === datasetKey))
    .map((name) => ({ name, columns: {}, source: file.path, sourceKey: getDataFileSourceKey(file) }))

/** Accepts all tables of a data file or none; otherwise the next run would report an omitted table as added. */
export function selectAcceptedDatasets(
  runMeasurements: RunMeasurements,
  evaluatedChecks: EvaluatedCheck[],
  { baseline, settings }: EvaluationContext
): Measurement[] {
  const blockers =
    settings.failOn === 'never' ? [] : evaluatedChecks.filter(({ category }) => category === 'blockers')
  return runMeasurements.files.reduce((accepted, file) => {
    const measurements = getFileMeasurements(file, runMeasurements.datasets)
    const removedTables = file.isStructureValid
      ? findRemovedTables(getHistoryBaseline(file, runMeasurements, baseline), measurements, file)
      : []
    const datasetKeys = new Set([...measurements, ...removedTables].map(({ name }) => getDatasetKey(name)))
    const isBlocked = blockers.some(
      ({ check }) => check.source === file.path || datasetKeys.has(getDatasetKey(check.dataset ?? ''))
    )
    return isBlocked ? accepted.filter(({ source }) => source !== file.path) : accepted.concat(removedTables)
  }, runMeasurements.datasets)
}
