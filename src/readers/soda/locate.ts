import { selectArguments } from '../../model/check-arguments.ts'
import type { Check } from '../../model/check.ts'
import type { CheckLocation, Workspace } from '../../model/reader.ts'
import { type JsonObject, toObject, toText } from '../../util/json.ts'
import { createFileSearch, createNodeLookups, memoizeByWorkspace, selectOnly } from '../shared/definitions.ts'
import { buildRerunCommand } from './rerun-command.ts'
import { filterByName, listItems, normalizeIdentifier, type YamlNode } from '../shared/yaml-nodes.ts'

export const CONTRACT_CHECK_TYPES: Partial<Record<Check['kind'], string>> = {
  completeness: 'missing',
  validity: 'invalid',
  uniqueness: 'duplicate',
  volume: 'row_count',
  schema: 'schema',
  freshness: 'freshness',
  logic: 'failed_rows'
}

/** A check is a string, or a mapping from that string to its settings. */
const getExpression = ({ value }: YamlNode): string => toText(value) ?? Object.keys(toObject(value))[0] ?? ''

const getCustomName = (node: YamlNode): unknown => toObject(toObject(node.value)[getExpression(node)]).name

/** Finds `check` in a v4 contract or a v3 checks file: by custom name, then expression, then type, then column. */
function findCheckNode(root: YamlNode, check: Check): YamlNode | undefined {
  const sections = Object.keys(toObject(root.value)).filter(
    (key) =>
      normalizeIdentifier(/^checks for (.+?)(?: \[.*)?$/.exec(key)?.[1]) ===
      normalizeIdentifier(check.dataset)
  )
  const columns = filterByName(listItems(root, 'columns'), check.column)
  const checkNodes =
    columns.length > 0
      ? columns.flatMap((column) => listItems(column, 'checks'))
      : listItems(root, ...sections, 'checks')
  const unnamedNodes = checkNodes.filter((node) => getCustomName(node) === undefined)
  const matches = [
    checkNodes.filter((node) => getCustomName(node) === check.name),
    unnamedNodes.filter((node) => getExpression(node) === check.name),
    unnamedNodes.filter((node) => getExpression(node) !== '' && check.name.startsWith(getExpression(node))),
    unnamedNodes.filter((node) => getExpression(node) === CONTRACT_CHECK_TYPES[check.kind]),
    columns
  ].find((nodes) => nodes.length > 0)
  // Of several matches, the first gives a nearby line, but its arguments may be another check's.
  return matches?.[0] && { ...matches[0], value: matches.length === 1 ? matches[0].value : undefined }
}

/** Includes the expression of a check that has a custom name, because the threshold is part of it. */
function getArguments(node: YamlNode, check: Check): JsonObject | undefined {
  if (node.path.at(-2) === 'columns') return undefined
  const expression = getExpression(node)
  const isRedundant = check.name.startsWith(expression) || /^\w+$/.test(expression)
  return selectArguments(
    { check: isRedundant ? undefined : expression, ...toObject(toObject(node.value)[expression]) },
    ['name', 'attributes', 'identity']
  )
}

const listCheckFiles = createFileSearch(/\.ya?ml$/, /^(checks for |dataset: )/m)

/** For output that names no file, returns the only file that has checks for the dataset. */
const findDatasetFile = memoizeByWorkspace((workspace, dataset) => {
  const pattern = new RegExp(
    `^(?:checks for |dataset: .*/)["'\`]?${RegExp.escape(dataset)}(?![\\w./-])`,
    'im'
  )
  return selectOnly(listCheckFiles(workspace).filter(({ text }) => pattern.test(text)))?.path
})

/** Soda reports a path relative to its working directory, which the results do not record, and substitutes variables. */
export function locateCheck(check: Check, workspace: Workspace): CheckLocation {
  const file = check.location?.file
  const path =
    file === undefined
      ? check.dataset && findDatasetFile(workspace, check.dataset)
      : (workspace.findFile(file, check.source) ?? workspace.toRelativePath(file))
  return {
    path,
    rerun: path && buildRerunCommand(workspace, path),
    ...createNodeLookups(
      workspace,
      (root) => findCheckNode(root, check),
      (node) => getArguments(node, check)
    )
  }
}
