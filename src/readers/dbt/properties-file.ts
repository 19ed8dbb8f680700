import type { Check } from '../../model/check.ts'
import type { NodePath } from '../../model/reader.ts'
import { type JsonObject, toObject, toText } from '../../util/json.ts'
import { filterByName, listItems, type YamlNode } from '../shared/yaml-nodes.ts'
import { getTestName, parseCheckId } from './check-id.ts'

/** A test is a type name, a mapping from the type name to its settings, or a mapping with `test_name`. */
export function parseTestNode({ value }: YamlNode): { type: string; settings: JsonObject } {
  const entry = toObject(value)
  const [key = toText(value) ?? ''] = Object.keys(entry)
  const type = toText(entry.test_name) ?? key
  return {
    type: type.slice(type.lastIndexOf('.') + 1),
    settings: 'test_name' in entry ? entry : toObject(entry[key])
  }
}

/** Among the tests of the check's type, selects the one with its custom name, or whose arguments best match its id. */
function findTestNode(parents: YamlNode[], check: Check): YamlNode | undefined {
  const testName = getTestName(check)
  const nameTokens = new Set(testName.split('_'))
  const computeScore = (node: YamlNode): number => {
    const { name: customName, config, description, ...settings } = parseTestNode(node).settings
    if (customName !== undefined) return customName === testName ? Infinity : -Infinity
    const argumentText = JSON.stringify(Object.values(toObject(settings.arguments ?? settings)))
    const tokens = argumentText.match(/[a-z\d]+/gi) ?? []
    return tokens.reduce((score, token) => score + (nameTokens.has(token) ? 1 : -1), 0)
  }
  const candidates = parents
    .flatMap((parent) => listItems(parent, 'data_tests', 'tests'))
    .filter((node) => parseTestNode(node).type === check.name)
  return candidates.length < 2
    ? candidates[0]
    : candidates.reduce((best, node) => (computeScore(node) > computeScore(best) ? node : best))
}

function findDatasetNodes(root: YamlNode, dataset: string): YamlNode[] {
  const [source, table] = dataset.split('.')
  if (table !== undefined) {
    const sources = filterByName(listItems(root, 'sources'), source)
    return sources.flatMap((node) => filterByName(listItems(node, 'tables'), table))
  }
  const models = listItems(root, 'models', 'seeds', 'snapshots')
  const [, name, version] = /^(.+)_v([^_]+)$/.exec(dataset) ?? []
  const versionNodes = filterByName(models, name).flatMap((model) => [
    ...listItems(model, 'versions').filter(({ value }) => String(toObject(value).v) === version),
    model
  ])
  return [...filterByName(models, dataset), ...versionNodes]
}

/** Finds `check` in a properties file such as schema.yml. Falls back to its column, then to its dataset. */
export function findCheckNode(document: unknown, check: Check): NodePath | undefined {
  const root: YamlNode = { value: document, path: [] }
  if (parseCheckId(check).resourceType === 'unit_test')
    return filterByName(listItems(root, 'unit_tests'), check.name)[0]?.path
  const datasets = findDatasetNodes(root, check.dataset ?? '')
  const columns = datasets.flatMap((dataset) => filterByName(listItems(dataset, 'columns'), check.column))
  return (findTestNode(columns, check) ?? findTestNode(datasets, check) ?? columns[0] ?? datasets[0])?.path
}
