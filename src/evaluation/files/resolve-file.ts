import type { Check } from '../../model/check.ts'
import { GATE_ENGINE } from '../../model/codes.ts'
import { getDatasetKey } from '../../model/dataset.ts'
import type { History } from '../../model/history.ts'
import {
  getFileMeasurements,
  getHistoryBaseline,
  getPublishedBaseline,
  type RunMeasurements
} from './baseline.ts'

/** Returns the path of the only data file that `check` concerns. A finding concerns the file that has or had its table. */
export function findDataFilePath(
  { engine, source, dataset = '' }: Check,
  runMeasurements: RunMeasurements,
  history: History | undefined
): string | undefined {
  const key = getDatasetKey(dataset)
  const matchingFiles = runMeasurements.files.filter((file) =>
    engine === GATE_ENGINE
      ? getFileMeasurements(file, runMeasurements.datasets).some(({ name }) => getDatasetKey(name) === key) ||
        (getPublishedBaseline(file) ?? getHistoryBaseline(file, runMeasurements, history)).has(key)
      : file.path === source
  )
  return matchingFiles.length === 1 ? matchingFiles[0]?.path : undefined
}
