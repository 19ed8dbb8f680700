import { selectArguments } from '../../model/check-arguments.ts'
import type { Check } from '../../model/check.ts'
import type { CheckLocation, Workspace } from '../../model/reader.ts'
import { type JsonObject, toObject } from '../../util/json.ts'
import { quoteShellArgument } from '../../util/shell.ts'
import { createNodeLookups } from '../shared/definitions.ts'
import { listItems, normalizeIdentifier, type YamlNode } from '../shared/yaml-nodes.ts'
import { extractContractId, isContractFile, SERVER_TAG_PREFIX } from './contract-file.ts'

interface Contract {
  id: string
  path: string
  text: string
}

const contractsByWorkspace = new WeakMap<Workspace, Contract[]>()

function listContracts(workspace: Workspace): Contract[] {
  const contracts =
    contractsByWorkspace.get(workspace) ??
    workspace.listFiles(/\.ya?ml$/).flatMap((path) => {
      const text = workspace.readText(path) ?? ''
      const id = isContractFile(text, path) ? extractContractId(text) : undefined
      return id === undefined ? [] : { id, path, text }
    })
  contractsByWorkspace.set(workspace, contracts)
  return contracts
}

/** The result has the contract's id and no path. Returns undefined unless exactly one file has that id. */
function findContract({ check_id }: Check, workspace: Workspace): Contract | undefined {
  const [contract, otherContract] = listContracts(workspace)
    .filter(({ id }) => check_id.startsWith(`datacontract.${id}.`))
    .sort((a, b) => b.id.length - a.id.length)
  return contract?.id === otherContract?.id ? undefined : contract
}

/** Searches an ODCS array by `physicalName` or `name`, or a Data Contract Specification mapping by key. */
function findChild(
  parent: YamlNode,
  arrayKey: string,
  mappingKey: string,
  name?: string
): YamlNode | undefined {
  if (name === undefined) return undefined
  const value = toObject(toObject(parent.value)[mappingKey])[name]
  if (value !== undefined) return { value, path: [...parent.path, mappingKey, name] }
  return listItems(parent, arrayKey).find((item) => {
    const { physicalName, name: logicalName } = toObject(item.value)
    return [physicalName, logicalName].map(normalizeIdentifier).includes(normalizeIdentifier(name))
  })
}

/** Returns the rule whose id is the check's name, else its property, else its schema. */
function findCheckNode(root: YamlNode, { dataset, column, name }: Check): YamlNode | undefined {
  const schema = findChild(root, 'schema', 'models', dataset)
  const property = schema && findChild(schema, 'properties', 'fields', column)
  const rule = [property, schema, root]
    .flatMap((node) => (node ? listItems(node, 'quality', 'slaProperties') : []))
    .find(({ value }) => toObject(value).id === name)
  return rule ?? property ?? schema
}

/** Returns a rule's settings, or the constraint of a property that the check's type names, as field_max_length does. */
function getArguments({ value }: YamlNode, { name }: Check): JsonObject | undefined {
  const settings = toObject(value)
  if (settings.id === name)
    return selectArguments(settings, ['id', 'name', 'description', 'dimension', 'severity', 'tags'])
  const constraintName = name.replace(/^field_|_/g, '').replace(/^regex$/, 'pattern')
  const constraints = Object.entries({ ...settings, ...toObject(settings.logicalTypeOptions) }).filter(
    ([key, limit]) => key.toLowerCase() === constraintName && limit !== true
  )
  return selectArguments(Object.fromEntries(constraints))
}

const hasEntry = (text: string, key: string, value: string): boolean =>
  new RegExp(`(?<!\\w)${key}: *["']?${RegExp.escape(value)}["']?(?![\\w.-])`).test(text)

function buildSelection({ name, dataset }: Check, { id, text }: Contract): string[] {
  if (name !== id && hasEntry(text, 'id', name)) return ['--quality-id', name]
  // The result has the physical name, and --schema-name takes the logical name.
  return dataset !== undefined && hasEntry(text, 'name', dataset) ? ['--schema-name', dataset] : []
}

export function locateCheck(check: Check, workspace: Workspace): CheckLocation {
  const contract = findContract(check, workspace)
  if (!contract) return {}
  const server = check.tags
    ?.findLast((tag) => tag.startsWith(SERVER_TAG_PREFIX))
    ?.slice(SERVER_TAG_PREFIX.length)
  const serverArguments = server ? ['--server', server] : []
  return {
    path: contract.path,
    rerun: ['datacontract', 'test', contract.path, ...serverArguments, ...buildSelection(check, contract)]
      .map(quoteShellArgument)
      .join(' '),
    ...createNodeLookups(
      workspace,
      (root) => findCheckNode(root, check),
      (node) => getArguments(node, check)
    )
  }
}
