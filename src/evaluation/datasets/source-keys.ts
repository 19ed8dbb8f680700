import { DATA_FILE_ENGINE } from '../../model/codes.ts'
import { type Dataset, getDatasetKey, type Measurement } from '../../model/dataset.ts'
import type { EngineTraitsById } from '../../model/engine-traits.ts'
import type { DataFile } from '../../model/evidence.ts'
import { isPathGlob } from '../../model/file-patterns.ts'

/** Source keys are stored in the history, so their derivation must not change. */

const DATE_OR_ID = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}|(\d{4}-\d\d-\d\d|\d{6})[\dT:._Z-]*/g

export const replaceDatesAndIds = (path: string): string => path.replace(DATE_OR_ID, '*')

export const DATA_FILE_KEY_PREFIX = `${DATA_FILE_ENGINE}:`

/**
 * The path is not normalized: the policy names each data file, so paths that differ in a number are distinct files.
 * All matches of a glob have one key.
 */
export const getDataFileSourceKey = ({ path, policy }: DataFile): string =>
  DATA_FILE_KEY_PREFIX + (isPathGlob(policy.path) ? policy.path : path)

function getSourceKey(
  { engine, source = '' }: Dataset,
  runDirectoryPatterns: RegExp[],
  files: DataFile[]
): string {
  if (engine === DATA_FILE_ENGINE) {
    const file = files.find(({ path }) => path === source)
    return file ? getDataFileSourceKey(file) : DATA_FILE_KEY_PREFIX + source
  }
  const stablePath = runDirectoryPatterns.reduce((path, pattern) => path.replace(pattern, ''), source)
  return `${engine}:${replaceDatesAndIds(stablePath)}`
}

/**
 * Adds a `sourceKey` to each of `datasets`: its engine and its path without run directories, dates and ids.
 * Measurements of one dataset with equal keys, such as two suites in one file, get the suffixes `#2`, `#3`, ...
 */
export function assignSourceKeys(
  datasets: Dataset[],
  engineTraits: EngineTraitsById,
  files: DataFile[]
): Measurement[] {
  const runDirectoryPatterns = [...engineTraits.values()].flatMap(
    ({ runDirectoryPattern }) => runDirectoryPattern ?? []
  )
  const occurrenceCounts = new Map<string, number>()
  return datasets.map((dataset) => {
    const sourceKey = getSourceKey(dataset, runDirectoryPatterns, files)
    const occurrenceKey = `${getDatasetKey(dataset.name)}\0${sourceKey}`
    const occurrence = (occurrenceCounts.get(occurrenceKey) ?? 0) + 1
    occurrenceCounts.set(occurrenceKey, occurrence)
    return { ...dataset, sourceKey: occurrence === 1 ? sourceKey : `${sourceKey}#${occurrence}` }
  })
}
