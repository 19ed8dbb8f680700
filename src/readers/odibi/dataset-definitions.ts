import type { CheckDefinition, DatasetDefinitions, DefinitionFile } from '../../model/base-commit.ts'
import { encodeDefinition, serializeCanonically } from '../../model/check-definition.ts'
import { computeShortHash } from '../../util/hash.ts'
import { toArray, toObject, toText, toTextList } from '../../util/json.ts'

function parseTest(value: unknown): CheckDefinition[] {
  const { type, name, column, columns, ...settings } = toObject(value)
  const columnNames = toTextList(columns ?? column)
  return (columnNames.length > 0 ? columnNames : [undefined]).map((columnName) => ({
    name: String(type),
    column: columnName,
    customName: toText(name),
    definition: encodeDefinition(settings),
    matchesResult: (check) => check.name === type || check.name === name
  }))
}

/** Returns the nodes of a pipeline file. Everything in it other than tests is a setting of each node. */
export function listDatasetDefinitions({ document }: DefinitionFile): DatasetDefinitions {
  const nodes = toArray(toObject(document).pipelines).flatMap((pipeline) => toArray(toObject(pipeline).nodes))
  if (nodes.length === 0) return new Map()
  const omitTests = (key: string, value: unknown): unknown =>
    key === 'tests' || key === 'contracts' ? undefined : value
  const settings = computeShortHash(JSON.stringify(JSON.parse(serializeCanonically(document), omitTests)))
  return new Map(
    nodes.map(toObject).map(({ name, validation, contracts }) => [
      String(name),
      {
        settings,
        checks: [...toArray(toObject(validation).tests), ...toArray(contracts)].flatMap(parseTest)
      }
    ])
  )
}
