import type { Check } from '../../model/check.ts'
import { type Dataset, getDatasetKey } from '../../model/dataset.ts'
import type { EngineRun, Evidence, MeasuredFile, ParseResult } from '../../model/evidence.ts'
import { toNameList } from '../../model/expected-change.ts'
import type { History } from '../../model/history.ts'
import type { Policy } from '../../model/policy.ts'
import type { EvaluationInput } from '../context.ts'
import type { LineageNode } from '../../model/lineage.ts'

/** By the dataset key of an alias, the dataset's name in the policy. */
type NamesByAlias = Map<string, string>

const indexAliases = ({ datasets }: Policy): NamesByAlias =>
  new Map(
    datasets.flatMap(({ pattern, policy }) =>
      toNameList(policy.aliases).map((alias) => [getDatasetKey(alias), pattern] as const)
    )
  )

/** Returns `evidence` with each alias replaced by its dataset's name. Check ids and subjects are unchanged. */
function resolveEvidenceAliases(evidence: Evidence, namesByAlias: NamesByAlias): Evidence {
  const renameCheck = (check: Check): Check => {
    const dataset = namesByAlias.get(getDatasetKey(check.dataset ?? ''))
    return dataset === undefined ? check : { ...check, dataset, original_dataset: check.dataset }
  }
  const renameDataset = (dataset: Dataset): Dataset => {
    const name = namesByAlias.get(getDatasetKey(dataset.name))
    return name === undefined ? dataset : { ...dataset, name, original_name: dataset.name }
  }
  const renameNode = (node: LineageNode): LineageNode => {
    const name = node.type ? undefined : namesByAlias.get(getDatasetKey(node.name))
    return name === undefined ? node : { ...node, name, original_name: node.name }
  }
  const renameFile = <File extends MeasuredFile>(file: File): File => ({
    ...file,
    published: file.published && { ...file.published, tables: file.published.tables.map(renameDataset) }
  })
  const renameRun = (run: EngineRun): EngineRun => ({
    ...run,
    checks: run.checks.map(renameCheck),
    datasets: run.datasets.map(renameDataset),
    lineage: run.lineage && { ...run.lineage, nodes: run.lineage.nodes.map(renameNode) },
    dataFile: run.dataFile && renameFile(run.dataFile)
  })
  const renameResult = (result: ParseResult): ParseResult => {
    if (result.is === 'result') return { ...result, runs: result.runs.map(renameRun) }
    if (result.is !== 'report') return result
    const runs = result.report.runs.map((sourcedRun) => ({ ...sourcedRun, run: renameRun(sourcedRun.run) }))
    return { ...result, report: { ...result.report, runs } }
  }
  return {
    ...evidence,
    parsedFiles: new Map(Array.from(evidence.parsedFiles, ([file, result]) => [file, renameResult(result)])),
    files: evidence.files?.map(renameFile)
  }
}

/** Moves the baselines that were stored under an alias to its dataset, so that adding an alias keeps them. */
export function resolveHistoryAliases(datasets: History['datasets'], policy: Policy): History['datasets'] {
  const storedAliases = [...indexAliases(policy)].filter(([alias]) => datasets.has(alias))
  if (storedAliases.length === 0) return datasets
  const resolved = new Map(datasets)
  for (const [alias, name] of storedAliases) {
    const [aliasHistory, history] = [resolved.get(alias), resolved.get(getDatasetKey(name))]
    if (!aliasHistory) continue
    resolved.delete(alias)
    resolved.set(getDatasetKey(name), {
      ...(history?.rows.length ? history : aliasHistory),
      columns: { ...aliasHistory.columns, ...history?.columns },
      layouts: (aliasHistory.layouts ?? history?.layouts) && { ...aliasHistory.layouts, ...history?.layouts }
    })
  }
  return resolved
}

/** Replaces each alias by its dataset's name in the evidence, the history, `expected_changes` and `override-scope`. */
export function resolveAliases(
  evidence: Evidence,
  input: EvaluationInput
): { evidence: Evidence; input: EvaluationInput } {
  const { policy, settings, baseline } = input
  const namesByAlias = indexAliases(policy)
  if (namesByAlias.size === 0) return { evidence, input }
  const resolveName = (name: string): string => namesByAlias.get(getDatasetKey(name)) ?? name
  const entries = policy.expected_changes.map((entry) => ({
    ...entry,
    dataset: entry.dataset && resolveName(entry.dataset)
  }))
  return {
    evidence: resolveEvidenceAliases(evidence, namesByAlias),
    input: {
      ...input,
      policy: { ...policy, expected_changes: entries },
      settings: { ...settings, overrideScope: settings.overrideScope?.map(resolveName) },
      baseline: baseline && { ...baseline, datasets: resolveHistoryAliases(baseline.datasets, policy) }
    }
  }
}
