import type { Check, Kind } from '../../model/check.ts'
import { getDatasetKey, type Measurement } from '../../model/dataset.ts'
import type { DatasetEntry, DatasetPolicy, Policy } from '../../model/policy.ts'
import type { SourceLocation } from '../../model/location.ts'
import { compileGlob, isGlob } from '../../util/glob.ts'
import { suggestSpelling } from '../../util/spelling.ts'
import { toNameList } from '../../model/expected-change.ts'
import { createSimilarNameFinder } from './similar-names.ts'

/** A dataset with its merged `datasets` entries, and its checks and measurements in this run. */
export interface ResolvedDataset {
  name: string
  policy: DatasetPolicy
  /** Returns the location of the entry whose value for `key` applies. */
  getLocation(key: keyof DatasetPolicy): SourceLocation
  ownership?: { owner: string; location: SourceLocation }
  checks: Check[]
  /** One per source. */
  measurements: Measurement[]
  /** Returns a "Did you mean" sentence with the closest dataset name in the run, or an empty string. */
  suggestName(): string
  /** Returns the datasets in the run that have a check of `kind` and may be this dataset under another name. */
  findNearMatches(kind: Kind): string[]
}

/** Tries schema-qualified variants of `key` first: their edit distance is too large for `suggestSpelling`. */
function suggestDatasetName(key: string, runDatasetKeys: string[]): string {
  const qualifiedKey = runDatasetKeys.find(
    (candidate) => candidate.endsWith(`.${key}`) || key.endsWith(`.${candidate}`)
  )
  return qualifiedKey ? ` Did you mean "${qualifiedKey}"?` : suggestSpelling(key, runDatasetKeys)
}

interface RunDatasets {
  runDatasetKeys: string[]
  findSimilarKeys: (key: string) => string[]
  checksByKey: Map<string, Check[]>
}

function resolveDataset(
  name: string,
  entries: DatasetEntry[],
  rootPolicy: Policy,
  checks: Check[],
  measurements: Measurement[],
  { runDatasetKeys, findSimilarKeys, checksByKey }: RunDatasets
): ResolvedDataset {
  const policy = Object.assign({}, ...entries.map((entry) => entry.policy)) as DatasetPolicy
  const getLocation: ResolvedDataset['getLocation'] = (key) =>
    rootPolicy.getLocation('datasets', entries.findLast((entry) => key in entry.policy)?.pattern ?? '', key)
  // Within one engine, a similar name is usually another model, so it is suggested only for a dataset named exactly.
  const isCandidate = ({ engine }: Check): boolean =>
    entries.some(({ pattern }) => !isGlob(pattern)) || checks.every((check) => check.engine !== engine)
  const findNearMatches = (kind: Kind): string[] =>
    findSimilarKeys(getDatasetKey(name)).flatMap(
      (key) => checksByKey.get(key)?.find((check) => check.kind === kind && isCandidate(check))?.dataset ?? []
    )
  return {
    name,
    findNearMatches,
    policy,
    getLocation,
    checks,
    measurements,
    suggestName: () => suggestDatasetName(getDatasetKey(name), runDatasetKeys),
    ownership:
      policy.owner === undefined ? undefined : { owner: policy.owner, location: getLocation('owner') }
  }
}

/** Returns datasets by key. An entry that matches nothing is included, with no checks and no measurements. */
export function resolveDatasetPolicies(
  policy: Policy,
  checks: Check[],
  measurements: Measurement[]
): Map<string, ResolvedDataset> {
  const resolvedDatasets = new Map<string, ResolvedDataset>()
  if (policy.datasets.length === 0) return resolvedDatasets
  const checksByKey = Map.groupBy(checks, ({ dataset }) => getDatasetKey(dataset ?? ''))
  const measurementsByKey = Map.groupBy(measurements, ({ name }) => getDatasetKey(name))
  const exactEntries = Map.groupBy(
    policy.datasets.filter(({ pattern }) => !isGlob(pattern)),
    ({ pattern }) => getDatasetKey(pattern)
  )
  const globEntries = policy.datasets
    .filter(({ pattern }) => isGlob(pattern))
    .map((entry) => ({ entry, glob: compileGlob(entry.pattern) }))
  const unmatchedGlobEntries = new Set(globEntries.map(({ entry }) => entry))
  const runDatasetKeys = [...checksByKey.keys(), ...measurementsByKey.keys()].filter(Boolean)
  const runDatasets = {
    runDatasetKeys,
    checksByKey,
    findSimilarKeys: createSimilarNameFinder(runDatasetKeys)
  }

  for (const key of new Set([...runDatasetKeys, ...exactEntries.keys()])) {
    const aliases = exactEntries.get(key)?.flatMap((entry) => toNameList(entry.policy.aliases)) ?? []
    const entries = globEntries
      .filter(({ glob }) => glob.test(key) || aliases.some((alias) => glob.test(alias)))
      .map(({ entry }) => entry)
      .concat(exactEntries.get(key) ?? [])
    if (entries.length === 0) continue
    const [datasetChecks = [], datasetMeasurements = []] = [checksByKey.get(key), measurementsByKey.get(key)]
    const name =
      exactEntries.get(key)?.[0]?.pattern ?? datasetChecks[0]?.dataset ?? datasetMeasurements[0]?.name ?? key
    resolvedDatasets.set(
      key,
      resolveDataset(name, entries, policy, datasetChecks, datasetMeasurements, runDatasets)
    )
    for (const entry of entries) unmatchedGlobEntries.delete(entry)
  }
  for (const entry of unmatchedGlobEntries)
    resolvedDatasets.set(
      getDatasetKey(entry.pattern),
      resolveDataset(entry.pattern, [entry], policy, [], [], runDatasets)
    )
  return resolvedDatasets
}

export const isInRun = ({ checks, measurements }: ResolvedDataset): boolean =>
  checks.length > 0 || measurements.length > 0
