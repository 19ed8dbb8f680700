import {
  type CheckDefinition,
  type DatasetDefinition,
  type DatasetDefinitions,
  type DefinitionFile,
  NO_DATASET
} from '../../model/base-commit.ts'
import { encodeDefinition, serializeCanonically } from '../../model/check-definition.ts'
import { type JsonObject, toArray, toObject, toText } from '../../util/json.ts'

function listFieldChecks({ name, type, format, constraints }: JsonObject): CheckDefinition[] {
  const column = toText(name)
  const constraintChecks = Object.entries(toObject(constraints))
    .filter(([, value]) => value !== false)
    .map(([constraint, value]) => ({ name: constraint, column, definition: encodeDefinition({ value }) }))
  return [{ name: 'type-error', column, definition: encodeDefinition({ type, format }) }, ...constraintChecks]
}

const describeSchema = (
  { fields, ...schemaSettings }: JsonObject,
  resource?: JsonObject
): DatasetDefinition => ({
  settings: serializeCanonically([schemaSettings, resource]),
  checks: toArray(fields).map(toObject).flatMap(listFieldChecks)
})

/** Returns the resources of a data package, or the fields of a schema file, which names no dataset. */
export function listDatasetDefinitions({ document }: DefinitionFile): DatasetDefinitions {
  const root = toObject(document)
  if (Array.isArray(root.fields)) return new Map([[NO_DATASET, describeSchema(root)]])
  return new Map(
    toArray(root.resources)
      .map(toObject)
      .map(({ schema, ...resource }) => [String(resource.name), describeSchema(toObject(schema), resource)])
  )
}
