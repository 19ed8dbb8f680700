import { getDatasetKey } from '../../model/dataset.ts'
import { type Lineage, type LineageNode, toLineagePath } from '../../model/lineage.ts'
import type { EntryChange, FileChanges } from './input.ts'

export interface ChangedNodes {
  /** The changed files that belong to the lineage. */
  paths: string[]
  /** The datasets whose code, settings or checks changed. */
  changedNodes: LineageNode[]
  /** The datasets whose code or settings changed. */
  rootNodes: Set<LineageNode>
  /** `rootNodes` and all nodes downstream of them. */
  affectedNodes: Set<LineageNode>
}

/** Maps the changed files onto one project's dependency graph. */
export function findChangedNodes(lineage: Lineage, { statuses, entryChanges }: FileChanges): ChangedNodes {
  const { nodes, check_files } = lineage
  const prefix = toLineagePath(lineage, '')
  const changedFiles = new Set(
    [...statuses.keys()].filter((path) => path.startsWith(prefix)).map((path) => path.slice(prefix.length))
  )
  const mappedFiles = new Set(
    [nodes.map(({ file }) => file), nodes.map(({ properties_file }) => properties_file), check_files]
      .flat()
      .filter((file): file is string => file !== undefined && changedFiles.has(file))
  )
  // An entry can be in another file than `properties_file`: a deleted one, or a unit test.
  const changesByKey = new Map<string, EntryChange>()
  for (const file of mappedFiles)
    for (const [key, change] of entryChanges.get(prefix + file) ?? [])
      if (change !== 'none' && changesByKey.get(key) !== 'settings') changesByKey.set(key, change)

  const classifyNode = ({
    name,
    original_name,
    type,
    file = '',
    properties_file = ''
  }: LineageNode): EntryChange => {
    if (type) return 'none'
    const key = getDatasetKey(original_name ?? name)
    const isEntryUnknown =
      mappedFiles.has(properties_file) && !entryChanges.get(prefix + properties_file)?.has(key)
    return mappedFiles.has(file) || isEntryUnknown ? 'settings' : (changesByKey.get(key) ?? 'none')
  }
  const changedNodes = nodes.filter((node) => classifyNode(node) !== 'none')
  const rootNodes = new Set(changedNodes.filter((node) => classifyNode(node) === 'settings'))
  const affectedNodes = new Set(rootNodes)
  for (const { children = [] } of affectedNodes)
    for (const index of children) if (nodes[index]) affectedNodes.add(nodes[index])
  return { paths: Array.from(mappedFiles, (file) => prefix + file), changedNodes, rootNodes, affectedNodes }
}
