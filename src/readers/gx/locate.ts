import { posix } from 'node:path'
import { selectArguments } from '../../model/check-arguments.ts'
import type { Check } from '../../model/check.ts'
import type { CheckLocation, Workspace } from '../../model/reader.ts'
import { type JsonObject, parseJson, toObject, toText } from '../../util/json.ts'
import {
  createFileSearch,
  createNodeLookups,
  formatCommand,
  getLineNumber,
  memoizeByWorkspace,
  selectOnly
} from '../shared/definitions.ts'
import { listItems, type YamlNode } from '../shared/yaml-nodes.ts'
import { findExpectationCalls } from './python-calls.ts'

const NON_ARGUMENT_KEYS = [
  'column',
  'batch_id',
  'result_format',
  'catch_exceptions',
  'meta',
  'notes',
  'description',
  'severity'
]

const listConfigFiles = createFileSearch(/^great_expectations\.yml$/, /^/)
const listScripts = createFileSearch(/\.py$/, /^\s*(import|from) great_expectations/m)

const loadValidationDefinitions = memoizeByWorkspace((workspace, contextDirectory) =>
  workspace
    .listFiles(/\.json$/)
    .filter((path) => posix.dirname(path) === posix.join(contextDirectory, 'validation_definitions'))
    .map((path) => toObject(toObject(parseJson(workspace.readText(path) ?? '')).value))
)

/** GX 0.18 stores the suite a.b as a/b.json. */
function findStoredSuite(
  suite: string,
  workspace: Workspace
): { path: string; contextDirectory: string } | undefined {
  const files = [...new Set([suite, suite.replaceAll('.', '/')])].map((name) => `expectations/${name}.json`)
  return selectOnly(
    listConfigFiles(workspace)
      .map(({ path }) => posix.dirname(path))
      .flatMap((contextDirectory) =>
        files.map((file) => ({ path: posix.join(contextDirectory, file), contextDirectory }))
      )
      .filter(({ path }) => !suite.includes('..') && workspace.hasFile(path))
  )
}

function listMatchingNodes(root: YamlNode, { name, column }: Check): YamlNode[] {
  return listItems(root, 'expectations').filter(({ value }) => {
    const { type, expectation_type, kwargs } = toObject(value)
    return (type ?? expectation_type) === name && String(toObject(kwargs).column) === String(column)
  })
}

/** The assets that need a data frame from the script that runs them. */
const listDataFrameAssets = memoizeByWorkspace((workspace, contextDirectory) => {
  const config = workspace.readText(posix.join(contextDirectory, 'great_expectations.yml')) ?? ''
  return Array.from(config.matchAll(/^ +(\S.*):\r?\n +type: dataframe\b/gm), ([, name]) => name)
})

const getAssetName = ({ data }: JsonObject): string | undefined => toText(toObject(toObject(data).asset).name)

/** Runs the validation definition that applies `suite` to `dataset`. */
function buildRerunCommand(
  suite: string,
  contextDirectory: string,
  dataset: string | undefined,
  workspace: Workspace
): string | undefined {
  const definitions = loadValidationDefinitions(workspace, contextDirectory)
    .filter((definition) => toObject(definition.suite).name === suite)
    .filter((definition) => dataset === undefined || getAssetName(definition) === dataset)
  const definition = selectOnly(definitions) ?? {}
  const name = toText(definition.name)
  if (
    name === undefined ||
    listDataFrameAssets(workspace, contextDirectory).includes(getAssetName(definition))
  )
    return undefined
  const context = `gx.get_context(context_root_dir=${JSON.stringify(contextDirectory)})`
  return formatCommand([
    'python',
    '-c',
    `import great_expectations as gx; print(${context}.validation_definitions.get(${JSON.stringify(name)}).run())`
  ])
}

/** `key` is the expectation type, a space and the suite name. */
const listSuiteCalls = memoizeByWorkspace((workspace, key) => {
  const [type = '', suite] = key.split(/ (.*)/s)
  return listScripts(workspace)
    .filter(({ text }) => text.includes(`"${suite}"`) || text.includes(`'${suite}'`))
    .flatMap((script) => findExpectationCalls(script.text, type).map((call) => ({ ...script, ...call })))
})

function locateInScript(
  { name, column }: Check,
  suite: string,
  workspace: Workspace
): CheckLocation | undefined {
  const call = selectOnly(
    listSuiteCalls(workspace, `${name} ${suite}`).filter(
      (match) => match.column === undefined || match.column === column
    )
  )
  return (
    call && {
      path: call.path,
      findLine: () => Promise.resolve(getLineNumber(call.text, call.offset)),
      findArguments: () => Promise.resolve(selectArguments(call.kwargs, NON_ARGUMENT_KEYS))
    }
  )
}

/** The `kwargs` of a result may be computed from variables or data, so arguments come only from the repository. */
export function locateCheck(check: Check, workspace: Workspace): CheckLocation {
  const suite = check.check_id.slice('gx.'.length, Math.max(0, check.check_id.indexOf(`.${check.name}`)))
  const storedSuite = suite ? findStoredSuite(suite, workspace) : undefined
  if (!storedSuite) {
    const path = check.location && workspace.toRelativePath(check.location.file)
    return (suite ? locateInScript(check, suite, workspace) : undefined) ?? { path }
  }
  const getArguments = ({ value }: YamlNode): JsonObject | undefined =>
    selectArguments(toObject(value).kwargs, NON_ARGUMENT_KEYS)
  return {
    path: storedSuite.path,
    rerun: buildRerunCommand(suite, storedSuite.contextDirectory, check.dataset, workspace),
    ...createNodeLookups(workspace, (root) => selectOnly(listMatchingNodes(root, check)), getArguments)
  }
}
