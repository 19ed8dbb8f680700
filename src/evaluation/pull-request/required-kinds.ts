import type { Check, Kind } from '../../model/check.ts'
import { getDatasetKey } from '../../model/dataset.ts'
import type { SourcedRun } from '../../model/evidence.ts'
import type { LineageNode } from '../../model/lineage.ts'
import type { EvaluationContext } from '../context.ts'
import { evaluateRequiredKinds } from '../datasets/limits.ts'
import type { ResolvedDataset } from '../datasets/resolve-policies.ts'
import type { RunMeasurements } from '../files/baseline.ts'
import type { Finding } from '../finding.ts'

const listDatasetNodes = (runs: SourcedRun[]): LineageNode[] =>
  runs.flatMap(({ run }) => run.lineage?.nodes.filter(({ type }) => !type) ?? [])

/** By dataset key, for each dataset in a lineage: the kinds of its checks that a run did not select. */
export const collectNotRunKinds = (runs: SourcedRun[]): Map<string, Kind[]> =>
  new Map(
    Array.from(
      Map.groupBy(listDatasetNodes(runs), ({ name }) => getDatasetKey(name)),
      ([key, nodes]) => [key, nodes.flatMap(({ not_run_kinds = [] }) => not_run_kinds)]
    )
  )

/** Groups the checks on `changedDatasets` by dataset key. Filtering first is faster than grouping all checks. */
export function groupChangedChecks(
  checks: Check[],
  changedDatasets: Map<string, string>
): Map<string, Check[]> {
  const getKey = ({ dataset = '' }: Check): string => getDatasetKey(dataset)
  return Map.groupBy(
    checks.filter((check) => changedDatasets.has(getKey(check))),
    getKey
  )
}

/** Returns the names of all datasets that the repository defines or that a result mentions, by key. */
function listAllDatasets(
  runs: SourcedRun[],
  checks: Check[],
  { datasets }: RunMeasurements
): Map<string, string> {
  const names = [
    ...listDatasetNodes(runs).flatMap(({ name, file, properties_file }) =>
      (file ?? properties_file) ? name : []
    ),
    ...checks.flatMap(({ dataset }) => dataset ?? []),
    ...datasets.map(({ name }) => name)
  ]
  return new Map(names.map((name) => [getDatasetKey(name), name]))
}

/** Evaluates `changed_datasets.require`. If the changed files are unknown, every dataset counts as changed. */
export function evaluateChangedDatasets(
  runs: SourcedRun[],
  checks: Check[],
  resolvedDatasets: Map<string, ResolvedDataset>,
  measurements: RunMeasurements,
  { policy, isPullRequest, changeMap, settings }: EvaluationContext
): Finding[] {
  const requiredKinds = policy.changed_datasets?.require
  if (!requiredKinds || !isPullRequest) return []
  const changedDatasets = changeMap?.changedDatasets ?? listAllDatasets(runs, checks, measurements)
  const checksByKey = groupChangedChecks(checks, changedDatasets)
  const notRunKinds = collectNotRunKinds(runs)
  const location = policy.getLocation('changed_datasets', 'require')
  const scope = changeMap ? 'a changed dataset' : 'every dataset, because the changed files are unknown'

  return [...changedDatasets].flatMap(([key, name]) => {
    const resolvedDataset = resolvedDatasets.get(key)
    const datasetPolicy = resolvedDataset?.policy
    const findings = evaluateRequiredKinds({
      name,
      measurements: [],
      suggestName: () => '',
      findNearMatches: () => [],
      ...resolvedDataset,
      // The dataset's own `require` creates findings with the same ids.
      policy: {
        ...datasetPolicy,
        require: requiredKinds.filter((kind) => !datasetPolicy?.require?.includes(kind))
      },
      checks: checksByKey.get(key) ?? [],
      getLocation: () => location
    })
    return findings.map((finding): Finding => {
      if (finding.outcome === 'passed') return finding
      // A partial run is excused unless the lineage shows that no such check exists. Another shard may have one.
      const isUndefined = notRunKinds.get(key)?.includes(finding.kind) === false && !settings.shard
      const message = `No ${finding.kind} check ran, and one is required on ${scope}. Add one, or run it`
      return { ...finding, outcome: isUndefined ? 'failed' : 'missing-data', message }
    })
  })
}
