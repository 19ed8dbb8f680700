import type { Check } from '../../model/check.ts'
import { DATA_FILE_ENGINE, GATE_ENGINE } from '../../model/codes.ts'
import { getDatasetKey } from '../../model/dataset.ts'
import type { EngineRun, SourcedRun } from '../../model/evidence.ts'
import type { History } from '../../model/history.ts'
import type { Lineage } from '../../model/lineage.ts'
import { getBaseId } from '../check-ids.ts'
import { findChangedNodes } from './changed-nodes.ts'
import type { FileChanges } from './input.ts'

const DOCUMENTATION_PATH =
  /\.(md|mdx|markdown|rst|adoc|png|jpe?g|gif|svg)$|(^|\/)(README|LICEN[CS]E|NOTICE|CHANGELOG|CODEOWNERS)(\.txt)?$/i

/** The changed files of a pull request, mapped onto datasets and checks. */
export interface ChangeMap {
  /** The names of the datasets whose code, settings or checks changed, by key. */
  changedDatasets: Map<string, string>
  /** The changed files that belong to no dataset or check, except documentation. */
  unmappedFiles: string[]
  getRelation(check: Check): Check['relation']
}

/** A committed data file is a project of its own, with no edges. */
const toDataFileLineage = ({ dataFile, datasets }: EngineRun, fileChanges: FileChanges): Lineage[] => {
  if (!dataFile) return []
  const file = fileChanges.toRepositoryPath(dataFile.policy.path)
  return [{ project: file, nodes: datasets.map(({ name }) => ({ name, file })), check_files: [] }]
}

/** Whether the history or the base version of `path` shows that the definition of `check` is unchanged. */
function isDefinitionUnchanged(
  check: Check,
  path: string,
  { entryChanges }: FileChanges,
  baseline?: History
): boolean {
  const storedDefinition = baseline?.checks.get(getBaseId(check))?.definition
  if (storedDefinition !== undefined) return storedDefinition === check.definition
  return entryChanges.get(path)?.get(getDatasetKey(check.original_dataset ?? check.dataset ?? '')) === 'none'
}

/** Whether the change to `path`, which defines `check`, cannot affect any data. */
function isCheckOnlyChange(
  check: Check,
  path: string,
  { pipelineEngines, entryChanges }: FileChanges
): boolean {
  if (!pipelineEngines.has(check.engine)) return true
  return (
    entryChanges
      .get(path)
      ?.values()
      .every((change) => change !== 'settings') ?? false
  )
}

export function mapChanges(
  runs: SourcedRun[],
  checks: Check[],
  fileChanges: FileChanges,
  baseline: History | undefined
): ChangeMap {
  const mappedPaths = new Set([...fileChanges.policyPaths, ...fileChanges.resultPaths])
  const changedDatasets = new Map<string, string>()
  /** Dataset keys, and the ids of checks that read several datasets. */
  const [rootKeys, affectedKeys] = [new Set<string>(), new Set<string>()]
  const keysByChangedProject = new Map<string, Set<string>>()
  for (const lineage of runs.flatMap(({ run }) => run.lineage ?? toDataFileLineage(run, fileChanges))) {
    const { paths, changedNodes, rootNodes, affectedNodes } = findChangedNodes(lineage, fileChanges)
    for (const path of paths) mappedPaths.add(path)
    for (const { name } of changedNodes) changedDatasets.set(getDatasetKey(name), name)
    for (const { name } of rootNodes) rootKeys.add(getDatasetKey(name))
    for (const { name } of affectedNodes) affectedKeys.add(getDatasetKey(name))
    if (rootNodes.size === 0) continue
    const project = `${lineage.directory} ${lineage.project}`
    keysByChangedProject.set(project, new Set(lineage.nodes.map(({ name }) => getDatasetKey(name))))
  }

  const changedCheckIds = new Set<string>()
  for (const check of checks) {
    const path = fileChanges.findChangedPath(check)
    if (path === undefined) continue
    if (isCheckOnlyChange(check, path, fileChanges)) mappedPaths.add(path)
    if (isDefinitionUnchanged(check, path, fileChanges, baseline)) continue
    changedCheckIds.add(check.check_id)
    if (check.dataset) changedDatasets.set(getDatasetKey(check.dataset), check.dataset)
  }
  const unmappedFiles = [...fileChanges.statuses]
    .filter(
      ([path, status]) => status !== 'untracked' && !mappedPaths.has(path) && !DOCUMENTATION_PATH.test(path)
    )
    .map(([path]) => path)
    .sort()
  const isPolicyChanged = fileChanges.policyPaths.some((path) => fileChanges.statuses.has(path))

  function getRelation(check: Check): Check['relation'] {
    const [datasetKey, checkKey] = [getDatasetKey(check.dataset ?? ''), getDatasetKey(getBaseId(check))]
    const isFinding = check.engine === GATE_ENGINE
    if (isFinding && !check.dataset) return undefined
    if (changedCheckIds.has(check.check_id) || (isFinding ? changedDatasets : rootKeys).has(datasetKey))
      return 'changed'
    if (affectedKeys.has(datasetKey) || affectedKeys.has(checkKey) || unmappedFiles.length > 0)
      return 'downstream'
    // A lineage excludes a relation only for its own nodes.
    const isExcluded = keysByChangedProject
      .values()
      .every((keys) => keys.has(datasetKey) || keys.has(checkKey))
    return isExcluded && !(isPolicyChanged && check.engine === DATA_FILE_ENGINE) ? 'unrelated' : 'possible'
  }
  return { changedDatasets, unmappedFiles, getRelation }
}
