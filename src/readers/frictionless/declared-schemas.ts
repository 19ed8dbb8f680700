import { load } from 'js-yaml'
import type { ParseContext } from '../../model/reader.ts'
import { type JsonObject, toArray, toObject } from '../../util/json.ts'
import { memoizeByKey } from '../../util/memoize.ts'

function readDescriptor(name: string, context: ParseContext): JsonObject | undefined {
  const companion = context.readCompanionFile(name)
  if (!companion || 'value' in companion) return companion && toObject(companion.value)
  try {
    return toObject(load(context.readCompanionText(name) ?? ''))
  } catch {
    return undefined
  }
}

/**
 * Returns a lookup of the field names that a descriptor beside the report declares for a resource. Any other name may
 * be a cell value, because Frictionless infers the schema of a file without a header from its first row.
 */
export function createDeclaredNameLookup(context: ParseContext): (resource: string) => Set<unknown> {
  const loadDescriptor = memoizeByKey((name: string) => readDescriptor(name, context))
  const findDescriptor = (stem: string): JsonObject | undefined =>
    ['json', 'yaml', 'yml'].map((extension) => loadDescriptor(`${stem}.${extension}`)).find(Boolean)
  const schemasByName = new Map(
    toArray(findDescriptor('datapackage')?.resources)
      .map(toObject)
      .map(({ name, schema }) => [name, schema])
  )
  return (resource) => {
    const schema = schemasByName.get(resource) ?? findDescriptor('schema')
    const { fields } = toObject(typeof schema === 'string' ? loadDescriptor(schema) : schema)
    return new Set(toArray(fields).map((field) => toObject(field).name))
  }
}
