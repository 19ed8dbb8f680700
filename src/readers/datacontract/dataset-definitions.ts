import type { CheckDefinition, DatasetDefinitions, DefinitionFile } from '../../model/base-commit.ts'
import type { Kind } from '../../model/check.ts'
import { encodeDefinition, serializeCanonically } from '../../model/check-definition.ts'
import { type JsonObject, toArray, toObject, toText } from '../../util/json.ts'
import { isContractFile } from './contract-file.ts'

/** The keys of a property that create a check. */
const CONSTRAINT_KINDS: [RegExp, Kind[]][] = [
  [/^required$/, ['completeness']],
  [/^unique$/, ['uniqueness']],
  [/^primaryKey$/, ['completeness', 'uniqueness']],
  [/^((logical|physical)Type|type)$/, ['schema']],
  [/^(enum|pattern|(min|max)(imum|Length)|exclusiveM(in|ax)imum)$/, ['validity']]
]

/** Returns the items of an ODCS array, or the entries of a Data Contract Specification mapping, with their names. */
const listChildren = (items: unknown, mapping: unknown): [string, JsonObject][] => [
  ...toArray(items)
    .map(toObject)
    .map((item): [string, JsonObject] => [String(item.physicalName ?? item.name), item]),
  ...Object.entries(toObject(mapping)).map(([name, item]): [string, JsonObject] => [name, toObject(item)])
]

const listRules = ({ quality }: JsonObject, column?: string): CheckDefinition[] =>
  toArray(quality).map((rule) => {
    const { id, name, description, dimension, tags, ...settings } = toObject(rule)
    return {
      name: toText(id ?? settings.metric ?? settings.rule ?? settings.type) ?? 'quality',
      column,
      definition: encodeDefinition(settings),
      matchesResult: (check) => (id === undefined ? check.column === column : check.name === id)
    }
  })

const listConstraints = (property: JsonObject, column: string): CheckDefinition[] =>
  Object.entries({ ...property, ...toObject(property.logicalTypeOptions) }).flatMap(([name, value]) => {
    const kinds = CONSTRAINT_KINDS.find(([pattern]) => pattern.test(name))?.[1]
    if (!kinds || value === false) return []
    return {
      name,
      column,
      definition: encodeDefinition({ value }),
      matchesResult: ({ kind }) => kinds.includes(kind)
    }
  })

/** Returns the schemas of a data contract. Its servers and service levels are settings of each. */
export function listDatasetDefinitions({ path, text, document }: DefinitionFile): DatasetDefinitions {
  if (!isContractFile(text, path)) return new Map()
  const { schema, models, servers, slaProperties, servicelevels } = toObject(document)
  const settings = serializeCanonically({ servers, slaProperties, servicelevels })
  return new Map(
    listChildren(schema, models).map(([dataset, entry]) => {
      const propertyChecks = listChildren(entry.properties, entry.fields).flatMap(([column, property]) => [
        ...listConstraints(property, column),
        ...listRules(property, column)
      ])
      return [dataset, { settings, checks: [...listRules(entry), ...propertyChecks] }]
    })
  )
}
