import type { Dataset } from '../../model/dataset.ts'
import { type JsonObject, toArray, toCount, toObject, toText } from '../../util/json.ts'
import { formatIsoTime, parseTime } from '../../util/time.ts'

export interface DatasetFacts extends Pick<Dataset, 'name' | 'rows' | 'columns' | 'newest'> {
  /** The rows that a run wrote, which is less than `rows` after an append. */
  writtenRows?: number
}

export const listDatasets = ({ inputs, outputs }: JsonObject): JsonObject[] =>
  [...toArray(inputs), ...toArray(outputs)].map(toObject)

/** Producers differ in which of these three objects they put a facet. */
export const listFacetGroups = ({ facets, inputFacets, outputFacets }: JsonObject): JsonObject[] =>
  [facets, inputFacets, outputFacets].map(toObject)

export const findFacet = (dataset: JsonObject, name: string): JsonObject =>
  toObject(listFacetGroups(dataset).findLast((group) => group[name] != null)?.[name])

/** dbt lists the documented columns, which are not a measurement of the table. */
function parseColumns(dataset: JsonObject, event: JsonObject): Dataset['columns'] {
  const fields = toArray(findFacet(dataset, 'schema').fields).map(toObject)
  const columns = fields.flatMap(({ name, type }): [string, { type: string }][] =>
    typeof name === 'string' && typeof type === 'string' ? [[name, { type }]] : []
  )
  const isDbt = toText(event.producer)?.endsWith('/dbt')
  return !isDbt && columns.length > 0 && columns.length === fields.length
    ? Object.fromEntries(columns)
    : undefined
}

/** `hasWrittenOutputs` is false if the event's output statistics are not final. */
export function parseDatasetFacts(event: JsonObject, hasWrittenOutputs: boolean): DatasetFacts[] {
  return listDatasets(event).flatMap((dataset) => {
    const name = toText(dataset.name)
    const { rowCount, lastUpdated } = findFacet(dataset, 'dataQualityMetrics')
    const { materialized } = toObject(findFacet(dataset, 'dbt_model').config)
    const isFullWrite = hasWrittenOutputs && !/^(incremental|snapshot|view)$/.test(toText(materialized) ?? '')
    const facts = {
      rows: toCount(rowCount),
      writtenRows: isFullWrite ? toCount(findFacet(dataset, 'outputStatistics').rowCount) : undefined,
      columns: parseColumns(dataset, event),
      newest: formatIsoTime(parseTime(lastUpdated))
    }
    return name && Object.values(facts).some((value) => value !== undefined) ? { name, ...facts } : []
  })
}

/** `facts` is in time order. For each field of each dataset, the last value applies. */
export const mergeDatasetFacts = (facts: DatasetFacts[]): Dataset[] =>
  Array.from(
    Map.groupBy(facts, ({ name }) => name),
    ([name, group]) => {
      const findLastValue = <Field extends keyof DatasetFacts>(
        field: Field
      ): DatasetFacts[Field] | undefined => group.findLast((member) => member[field] !== undefined)?.[field]
      return {
        name,
        rows: findLastValue('rows') ?? findLastValue('writtenRows'),
        columns: findLastValue('columns'),
        newest: findLastValue('newest')
      }
    }
  )
