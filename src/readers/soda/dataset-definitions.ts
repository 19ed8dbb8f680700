import {
  type CheckDefinition,
  type DatasetDefinitions,
  type DefinitionFile,
  NO_DATASET
} from '../../model/base-commit.ts'
import { encodeDefinition, serializeCanonically } from '../../model/check-definition.ts'
import { type JsonObject, toArray, toObject, toText } from '../../util/json.ts'
import { CONTRACT_CHECK_TYPES } from './locate.ts'
import { unquoteIdentifier } from './result.ts'

/** Matches the threshold at the end of a SodaCL expression. */
const THRESHOLD = /\s*(?:[<>!=]| (?:not )?between ).*$/s

/** A check is an expression, or a mapping from the expression to its settings. */
function splitCheck(value: unknown): { expression: string; customName?: string; settings: JsonObject } {
  const [expression = toText(value) ?? ''] = Object.keys(toObject(value))
  const { name, attributes, identity, ...settings } = toObject(toObject(value)[expression])
  return { expression, customName: toText(name), settings }
}

function parseV3Check(value: unknown, partition: string | undefined): CheckDefinition {
  const { expression, customName, settings } = splitCheck(value)
  const { filter, warn, fail, ...otherSettings } = settings
  const threshold = THRESHOLD.exec(expression)?.[0].replace(/\s+/g, '')
  const otherArguments = Object.keys(otherSettings).length > 0 ? otherSettings : undefined
  return {
    name: expression.replace(THRESHOLD, ''),
    customName,
    definition: encodeDefinition({ filter, warn, fail, threshold, partition, arguments: otherArguments }),
    matchesResult: ({ name }) => name === customName || name.startsWith(expression)
  }
}

/** A section such as a filter or "for each" can affect any check in the file. */
function listV3Definitions(document: JsonObject): DatasetDefinitions {
  const { checks = [], other = [] } = Object.groupBy(Object.entries(document), ([key]) =>
    key.startsWith('checks for ') ? 'checks' : 'other'
  )
  const settings = other.length > 0 ? serializeCanonically(Object.fromEntries(other)) : ''
  const definitions: DatasetDefinitions = new Map()
  for (const [key, items] of checks) {
    const [, name = '', partition] = /^checks for (.*?)(?: \[([^[]+)\])?$/s.exec(key) ?? []
    const dataset = unquoteIdentifier(name)
    const sectionChecks = toArray(items).map((item) => parseV3Check(item, partition))
    definitions.set(dataset, {
      settings,
      checks: [...(definitions.get(dataset)?.checks ?? []), ...sectionChecks]
    })
  }
  const sharedChecks = other
    .filter(([key]) => /^(filter|for each) /.test(key))
    .map(([name, section]) => ({
      name,
      definition: encodeDefinition({ settings: section }),
      isShared: name.startsWith('filter'),
      matchesResult: () => true
    }))
  return sharedChecks.length > 0
    ? definitions.set(NO_DATASET, { settings, checks: sharedChecks })
    : definitions
}

/** A check inherits the dataset's filter, and the valid and missing values of its column. */
function parseContractCheck(
  value: unknown,
  datasetFilter: unknown,
  column: JsonObject = {}
): CheckDefinition {
  const { expression, customName, settings } = splitCheck(value)
  const columnSettings = Object.entries(column).filter(([key]) =>
    /^(valid|invalid|missing)_|expression/.test(key)
  )
  return {
    name: expression,
    column: toText(column.name),
    customName,
    definition: encodeDefinition({
      dataset_filter: datasetFilter,
      ...Object.fromEntries(columnSettings),
      ...settings
    }),
    matchesResult: ({ name, kind }) =>
      customName === undefined
        ? CONTRACT_CHECK_TYPES[kind] === expression ||
          !Object.values(CONTRACT_CHECK_TYPES).includes(expression)
        : name.startsWith(customName)
  }
}

function listContractDefinitions({
  dataset,
  filter,
  checks,
  columns,
  variables
}: JsonObject): DatasetDefinitions {
  const contractChecks = [
    toArray(checks).map((check) => parseContractCheck(check, filter)),
    toArray(columns)
      .map(toObject)
      .flatMap((column) => toArray(column.checks).map((check) => parseContractCheck(check, filter, column)))
  ].flat()
  const columnTypes = toArray(columns).map((column) => [toObject(column).name, toObject(column).data_type])
  const settings = serializeCanonically({ dataset, variables, columnTypes })
  return new Map([[String(dataset).replace(/^.*\//, ''), { settings, checks: contractChecks }]])
}

/** Returns the datasets of a Soda 3 checks file or a Soda 4 contract. */
export function listDatasetDefinitions({ document }: DefinitionFile): DatasetDefinitions {
  const root = toObject(document)
  return typeof root.dataset === 'string' && 'columns' in root
    ? listContractDefinitions(root)
    : listV3Definitions(root)
}
