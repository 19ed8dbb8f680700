import type { EngineRun } from '../../model/evidence.ts'
import type { Kind } from '../../model/check.ts'
import type { Lineage, LineageNode } from '../../model/lineage.ts'
import { type JsonObject, toArray, toObject, toText } from '../../util/json.ts'
import { inferKind } from '../shared/kinds.ts'
import { type DbtManifest, getResourceType, hasFreshnessRules } from './manifest.ts'
import { toCheckId } from './rows.ts'

const DATASET_TYPES = new Set(['model', 'seed', 'snapshot', 'source'])

const toPosixFile = (path: unknown): string | undefined => toText(path)?.replaceAll('\\', '/')

/** `patch_path` has the form <package>://<file>. */
function getNodeFiles(node: JsonObject): Pick<LineageNode, 'file' | 'properties_file'> {
  const file = toPosixFile(node.original_file_path)
  return file && /\.ya?ml$/.test(file)
    ? { properties_file: file }
    : { file, properties_file: toPosixFile(node.patch_path)?.replace(/^\w+:\/\//, '') }
}

/** Returns the dataset and the kind of the test or source freshness check `id`. */
function describeCheck(id: string, manifest: DbtManifest): { datasetId?: string; kind: Kind } {
  const node = manifest.getNode(id)
  if (getResourceType(id) === 'source')
    return { datasetId: hasFreshnessRules(node) ? id : undefined, kind: 'freshness' }
  const testType = toText(toObject(node.test_metadata).name)
  return { datasetId: manifest.findTestedDataset(id, node), kind: testType ? inferKind(testType) : 'logic' }
}

/** The nodes of an installed package have no files, because those are not in the repository. */
export function buildLineage(manifest: DbtManifest, description: EngineRun['project']): Lineage | undefined {
  if (!description) return undefined
  const project = manifest.projectName
  const packagePrefix = project === undefined ? '' : `${project}.`
  const nodes: LineageNode[] = []
  const indexesById = new Map<string | undefined, number>()
  const checkFiles = new Set<unknown>()
  const multiParentTestIds: string[] = []
  for (const id of manifest.listNodeIds().concat(Object.keys(manifest.exposures))) {
    const type = getResourceType(id)
    const node = type === 'exposure' ? toObject(manifest.exposures[id]) : manifest.getNode(id)
    const isOwnNode = id.startsWith(packagePrefix, type.length + 1)
    if (type === 'test' || type === 'unit_test') {
      if (isOwnNode) checkFiles.add(node.original_file_path)
      if (toArray(toObject(node.depends_on).nodes).length > 1) multiParentTestIds.push(id)
    } else if (DATASET_TYPES.has(type) || type === 'exposure') {
      const { file, properties_file } = isOwnNode ? getNodeFiles(node) : {}
      indexesById.set(id, nodes.length)
      nodes.push({
        name: manifest.getDatasetName(id),
        type: type === 'exposure' ? type : undefined,
        file,
        properties_file
      })
    }
  }
  const findNode = (id: string | undefined): LineageNode | undefined => nodes[indexesById.get(id) ?? -1]
  const addEdge = (parent: LineageNode | undefined, childIndex: number | undefined): void => {
    if (parent && childIndex !== undefined) (parent.children ??= []).push(childIndex)
  }
  for (const [id = '', index] of indexesById)
    for (const childId of manifest.getChildren(id))
      if (!childId.startsWith('test.')) addEdge(nodes[index], indexesById.get(childId))
  for (const id of multiParentTestIds) {
    for (const parentId of manifest.getParents(id)) addEdge(findNode(parentId), nodes.length)
    nodes.push({ name: toCheckId(id), type: 'check' })
  }
  for (const id of description.not_run) {
    const { datasetId, kind } = describeCheck(id, manifest)
    const dataset = findNode(datasetId)
    if (dataset && !dataset.not_run_kinds?.includes(kind)) (dataset.not_run_kinds ??= []).push(kind)
  }
  return { project, nodes, check_files: [...checkFiles].flatMap((file) => toPosixFile(file) ?? []) }
}
