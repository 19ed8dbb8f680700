import type { Check } from '../../model/check.ts'
import type { EngineRun } from '../../model/evidence.ts'
import { toArray, toNumber, toObject, toText, toTextList, type JsonObject } from '../../util/json.ts'
import { parseOwner } from '../shared/owner.ts'
import { createDefinitionLookup, getPackageName, toNodeId } from '../shared/project-checks.ts'

export const getResourceType = (id: string): string => id.slice(0, id.indexOf('.'))

const CHECKED_TYPES = new Set(['test', 'unit_test', 'source'])

export function hasFreshnessRules(source: JsonObject): boolean {
  const rules = toObject(source.freshness ?? toObject(source.config).freshness)
  return [rules.warn_after, rules.error_after].some((limit) => toNumber(toObject(limit).count) !== undefined)
}

/** A model's own id belongs to the check of its build, so its freshness check has the type `freshness`. */
export const toFreshnessId = (nodeId: string): string => nodeId.replace(/^model\./, 'freshness.')

export const toModelId = (id: string): string => id.replace(/^freshness\./, 'model.')

export const unquoteColumn = (name: string): string => /^["`[](.*)["`\]]$/.exec(name)?.[1] ?? name

/** Depending on the dbt version, `meta` is a key of the node or of its `config`. */
const getMetaOwner = (node: JsonObject): string | undefined =>
  parseOwner(toObject(node.meta).owner) ?? parseOwner(toObject(toObject(node.config).meta).owner)

/** Node lookups in a manifest, which is empty if the file is absent. */
export class DbtManifest {
  readonly sources: JsonObject
  readonly adapterType: string
  readonly #manifest: JsonObject
  readonly #nodes: JsonObject
  readonly #unitTests: JsonObject
  readonly #groupOwners = new Map<unknown, string | undefined>()
  #nodeIds?: string[]

  constructor(manifest: JsonObject) {
    this.#manifest = manifest
    this.#nodes = toObject(manifest.nodes)
    this.#unitTests = toObject(manifest.unit_tests)
    this.sources = toObject(manifest.sources)
    this.adapterType = toText(toObject(manifest.metadata).adapter_type) ?? ''
    for (const group of Object.values(toObject(manifest.groups)).map(toObject)) {
      this.#groupOwners.set(group.name, parseOwner(group.owner))
    }
  }

  get invocationId(): unknown {
    return toObject(this.#manifest.metadata).invocation_id
  }

  listNodeIds(): readonly string[] {
    return (this.#nodeIds ??= Object.keys(this.#nodes).concat(
      Object.keys(this.sources),
      Object.keys(this.#unitTests)
    ))
  }

  get projectName(): string | undefined {
    return toText(toObject(this.#manifest.metadata).project_name)
  }

  get exposures(): JsonObject {
    return toObject(this.#manifest.exposures)
  }

  /** A default selector in selectors.yml applies without being recorded in the arguments. */
  hasDefaultSelector(): boolean {
    return Object.values(toObject(this.#manifest.selectors)).some((selector) => toObject(selector).default)
  }

  getNode(id: string): JsonObject {
    return toObject(this.#nodes[id] ?? this.sources[id] ?? this.#unitTests[id])
  }

  /** Lists the project's packages and the checks that are not in `checks`. Returns {} without a manifest. */
  describeProject(checks: Check[]): Pick<EngineRun, 'project' | 'definesCheck'> {
    const ids = this.listNodeIds()
    if (ids.length === 0) return {}
    const { projectName } = this
    const packages = new Set(projectName ? [projectName] : [])
    const executedIds = new Set(checks.map(({ check_id }) => toNodeId(check_id)))
    const ownTestPrefix = `test.${projectName}.`
    const notRunIds: string[] = []
    for (const id of ids) {
      const type = getResourceType(id)
      // A manifest also contains other projects' public models, but not their tests.
      if (!projectName || (type === 'test' && !id.startsWith(ownTestPrefix))) packages.add(getPackageName(id))
      if (!(type === 'model' ? hasFreshnessRules(this.getNode(id)) : CHECKED_TYPES.has(type))) continue
      const checkedId = type === 'model' ? toFreshnessId(id) : id
      if (!executedIds.has(checkedId)) notRunIds.push(checkedId)
    }
    const project = { packages: [...packages].sort(), not_run: notRunIds.sort() }
    return { project, definesCheck: createDefinitionLookup(project, checks) }
  }

  getChildren(id: string): string[] {
    return toTextList(toObject(this.#manifest.child_map)[id])
  }

  getParents(id: string): string[] {
    return toTextList(toObject(this.getNode(id).depends_on).nodes)
  }

  /** Derives the name from `id`, so it works without a manifest. */
  getDatasetName(id: string): string {
    const name = id.slice(id.indexOf('.', id.indexOf('.') + 1) + 1)
    return getResourceType(id) === 'model' ? name.replace(/\.(v[^.]+)/, '_$1') : name
  }

  /** Returns the node id of the dataset that `test` checks. */
  findTestedDataset(id: string, test: JsonObject): string | undefined {
    const attachedId = toText(test.attached_node)
    if (attachedId) return attachedId
    const parentIds = [...new Set(this.getParents(id))]
    if (parentIds.length < 2) return parentIds[0]
    const modelExpression = toText(toObject(toObject(test.test_metadata).kwargs).model) ?? ''
    const datasetReference =
      toText(test.model) ??
      [...modelExpression.matchAll(/['"]([^'"]+)['"]/g)].map(([, part]) => part).join('.')
    return parentIds.find((parent) => datasetReference !== '' && parent.endsWith(`.${datasetReference}`))
  }

  /** Returns the first owner that is set, in the order: test, column, dataset, source, group. */
  getOwner(test: JsonObject, dataset: JsonObject, column?: string): string | undefined {
    const columns = toObject(dataset.columns)
    return (
      getMetaOwner(test) ??
      (column && getMetaOwner(toObject(columns[column] ?? columns[unquoteColumn(column)]))) ??
      getMetaOwner(dataset) ??
      parseOwner(toObject(dataset.source_meta).owner) ??
      this.#groupOwners.get(dataset.group ?? toObject(dataset.config).group)
    )
  }

  /** Returns the union of the nodes' tags, because a test inherits its dataset's tags in dbt's selection. */
  getTags(...nodes: JsonObject[]): string[] | undefined {
    let tags: Set<string> | undefined
    for (const node of nodes) {
      for (const tag of toArray(node.tags ?? toObject(node.config).tags))
        (tags ??= new Set()).add(String(tag))
    }
    return tags && [...tags]
  }

  getLocation(node: JsonObject): { file: string } | undefined {
    const file = toText(node.original_file_path)
    return file === undefined ? undefined : { file: file.replaceAll('\\', '/') }
  }
}
