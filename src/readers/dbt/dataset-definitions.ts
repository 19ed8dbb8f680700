import {
  type CheckDefinition,
  type DatasetDefinition,
  type DatasetDefinitions,
  type DefinitionFile,
  NO_DATASET
} from '../../model/base-commit.ts'
import { serializeCanonically } from '../../model/check-definition.ts'
import { type JsonObject, toArray, toObject, toText } from '../../util/json.ts'
import { encodeTestDefinition } from './definition.ts'
import { describeProjectConfig } from './project-config.ts'
import { listSqlTests } from './sql-tests.ts'
import { parseTestNode } from './properties-file.ts'

const CONFIG_KEYS = new Set(
  'where limit error_if warn_if fail_calc severity enabled tags meta store_failures store_failures_as alias schema database'.split(
    ' '
  )
)

const listObjects = (parent: JsonObject, ...keys: string[]): JsonObject[] =>
  keys.flatMap((key) => toArray(parent[key]).map(toObject))

const isEnabled = ({ enabled, config }: JsonObject): boolean =>
  (toObject(config).enabled ?? enabled) !== false

/** Before dbt 1.10, the config and the arguments of a test are both keys of its entry. */
function parseTest(value: unknown, column: string | undefined): CheckDefinition {
  const { type, settings } = parseTestNode({ value, path: [] })
  const { name, test_name, description, config, arguments: nestedArguments, ...inlineSettings } = settings
  const inlineArguments = Object.entries(inlineSettings).filter(([key]) => !CONFIG_KEYS.has(key))
  const testArguments = { ...Object.fromEntries(inlineArguments), ...toObject(nestedArguments) }
  return {
    name: type,
    column: column ?? toText(testArguments.column_name),
    customName: toText(name),
    definition: encodeTestDefinition({ ...inlineSettings, ...toObject(config) }, testArguments)
  }
}

const listTests = ({ data_tests, tests }: JsonObject, column?: string): CheckDefinition[] =>
  [...toArray(data_tests), ...toArray(tests)]
    .filter((value) => isEnabled(parseTestNode({ value, path: [] }).settings))
    .map((test) => parseTest(test, column))

const hasSettings = (entry: JsonObject): boolean => Object.keys(entry).some((key) => key !== 'name')

function omitDocumentation({
  description,
  docs,
  tests,
  data_tests,
  columns,
  ...settings
}: JsonObject): JsonObject {
  const configuredColumns = toArray(columns)
    .map((column) => omitDocumentation(toObject(column)))
    .filter(hasSettings)
  return configuredColumns.length > 0 ? { ...settings, columns: configuredColumns } : settings
}

/** A model's entry with only tests and documentation is equivalent to no entry. */
function serializeSettings(entries: JsonObject[]): string {
  const settings = entries.map(omitDocumentation)
  return settings.length > 1 || settings.some(hasSettings) ? serializeCanonically(settings) : ''
}

/** `entries` are the dataset's own entry and those that it inherits from. */
const describeDataset = (...entries: JsonObject[]): DatasetDefinition => ({
  settings: serializeSettings(entries),
  checks: (entries.every(isEnabled) ? entries : []).flatMap((entry) => [
    ...listTests(entry),
    ...listObjects(entry, 'columns').flatMap((column) => listTests(column, toText(column.name)))
  ])
})

/** Returns the datasets of a properties file such as schema.yml, by name. */
function listProperties(document: unknown): DatasetDefinitions {
  const root = toObject(document)
  const definitions = new Map<string, DatasetDefinition>()
  for (const { versions, ...model } of listObjects(root, 'models', 'seeds', 'snapshots')) {
    if (toArray(versions).length === 0) definitions.set(String(model.name), describeDataset(model))
    for (const version of toArray(versions).map(toObject))
      definitions.set(`${String(model.name)}_v${String(version.v)}`, describeDataset(model, version))
  }
  for (const { tables, ...source } of listObjects(root, 'sources'))
    for (const table of toArray(tables).map(toObject))
      definitions.set(`${String(source.name)}.${String(table.name)}`, describeDataset(source, table))
  for (const { name, model, description, ...unitTest } of listObjects(root, 'unit_tests')) {
    const dataset = definitions.get(String(model)) ?? describeDataset()
    const definition = encodeTestDefinition({}, {}, unitTest)
    definitions.set(String(model), {
      ...dataset,
      checks: [...dataset.checks, { name: String(name), definition }]
    })
  }
  return definitions
}

export function listDatasetDefinitions(file: DefinitionFile): DatasetDefinitions {
  const isProjectFile = /(^|\/)dbt_project\.yml$/.test(file.path)
  if (!isProjectFile && !file.path.endsWith('.sql')) return listProperties(file.document)
  const checks = isProjectFile ? [describeProjectConfig(toObject(file.document))] : listSqlTests(file)
  return new Map(checks.length > 0 ? [[NO_DATASET, { settings: '', checks }]] : [])
}
