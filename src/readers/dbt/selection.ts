import { toObject, toText, toTextList, type JsonObject } from '../../util/json.ts'
import { type DbtManifest, getResourceType } from './manifest.ts'

/** Evaluates the subset of dbt's selection syntax that depends only on the manifest. */

type NodePredicate = (id: string, node: JsonObject) => boolean

const RESOURCE_TYPES_BY_COMMAND = new Map([
  ['build', ['model', 'seed', 'snapshot', 'test', 'unit_test']],
  ['test', ['test', 'unit_test']],
  ['run', ['model']],
  ['seed', ['seed']],
  ['snapshot', ['snapshot']]
])
const CRITERION = /^(\+)?(?:(\w+):)?([\w./-]+)(\+)?$/

export const isTestId = (id: string): boolean => getResourceType(id).endsWith('test')

function matchesFqn(value: string, id: string, node: JsonObject): boolean {
  const fqn = toTextList(node.fqn)
  const hasPrefix = (parts: string[]): boolean => `${parts.join('.')}.`.startsWith(`${value}.`)
  return (
    getResourceType(id) !== 'source' && (node.name === value || hasPrefix(fqn) || hasPrefix(fqn.slice(1)))
  )
}

/** Returns undefined for a method that needs more than the manifest, such as `state` or `result`. */
function createPredicate(method: string | undefined, value: string): NodePredicate | undefined {
  if (method === 'tag') return (_, node) => toTextList(node.tags).includes(value)
  if (method === 'resource_type') return (id) => getResourceType(id) === value
  const isName = method === 'fqn' || (method === undefined && !/\/|\.(sql|py|csv)$/.test(value))
  return isName ? (id, node) => matchesFqn(value, id, node) : undefined
}

function collectReachable(ids: string[], getNextIds: (id: string) => string[]): Set<string> {
  const reachableIds = new Set(ids)
  for (const id of reachableIds) for (const nextId of getNextIds(id)) reachableIds.add(nextId)
  return reachableIds
}

/** Includes the tests of the selected nodes, as dbt's default `eager` indirect selection does. */
function selectByCriterion(criterion: string, manifest: DbtManifest): Set<string> | undefined {
  const [, withParents, method, value, withChildren] = CRITERION.exec(criterion) ?? []
  const predicate = value === undefined ? undefined : createPredicate(method, value)
  if (!predicate) return undefined
  const matchedIds = manifest.listNodeIds().filter((id) => predicate(id, manifest.getNode(id)))
  const ids = [
    ...collectReachable(matchedIds, (id) => (withParents ? manifest.getParents(id) : [])),
    ...collectReachable(matchedIds, (id) => (withChildren ? manifest.getChildren(id) : []))
  ]
  return new Set(ids.concat(ids.flatMap((id) => manifest.getChildren(id).filter(isTestId))))
}

/** A space is a union, and a comma is an intersection. */
function selectByExpressions(expressions: string[], manifest: DbtManifest): Set<string> | undefined {
  let selectedIds = new Set<string>()
  for (const expression of expressions.flatMap((text) => text.trim().split(/\s+/))) {
    const idSets = expression.split(',').map((criterion) => selectByCriterion(criterion, manifest))
    if (!idSets.every((ids) => ids !== undefined)) return undefined
    selectedIds = selectedIds.union(idSets.reduce((a, b) => a.intersection(b)))
  }
  return selectedIds
}

const getIncludeExpressions = (args: JsonObject): string[] => [args.select, args.models].flatMap(toTextList)

export const hasSelection = (args: JsonObject): boolean =>
  getIncludeExpressions(args).length + toTextList(args.exclude).length > 0

function isExecutable(node: JsonObject): boolean {
  const { enabled, materialized } = toObject(node.config)
  return enabled !== false && materialized !== 'ephemeral'
}

/** Returns the ids of the nodes that the invocation with `args` selects, or undefined if they cannot be derived. */
export function resolveSelection(args: JsonObject, manifest: DbtManifest): string[] | undefined {
  const commandTypes = RESOURCE_TYPES_BY_COMMAND.get(toText(args.which) ?? '')
  const usesYamlSelector = Boolean(args.selector ?? args.selector_name) || manifest.hasDefaultSelector()
  const isEager = (args.indirect_selection ?? 'eager') === 'eager'
  if (!commandTypes || usesYamlSelector || (hasSelection(args) && !isEager)) return undefined
  const expressions = getIncludeExpressions(args)
  const includedIds =
    expressions.length > 0 ? selectByExpressions(expressions, manifest) : manifest.listNodeIds()
  const excludedIds = selectByExpressions(toTextList(args.exclude), manifest)
  if (!includedIds || !excludedIds) return undefined

  const requestedTypes = toTextList(args.resource_types)
  const hasAllTypes =
    requestedTypes.length === 0 || requestedTypes.some((type) => /^(all|default)$/.test(type))
  const excludedTypes = toTextList(args.exclude_resource_types)
  const types = commandTypes.filter(
    (type) => (hasAllTypes || requestedTypes.includes(type)) && !excludedTypes.includes(type)
  )
  return [...includedIds].filter(
    (id) => !excludedIds.has(id) && types.includes(getResourceType(id)) && isExecutable(manifest.getNode(id))
  )
}
