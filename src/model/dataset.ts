import type { FromSchema } from 'json-schema-to-ts'
import type { Check } from './check.ts'
import type { columnSchema, datasetSchema, layoutSchema } from './dataset-schema.ts'

export type Column = FromSchema<typeof columnSchema>

/** A column of nulls has no type. It keeps the one in `previousColumns`, so that a later type change is detected. */
export const inheritColumnTypes = (
  columns: Record<string, Column>,
  previousColumns: Record<string, Column> = {}
): Record<string, Column> =>
  Object.fromEntries(
    Object.entries(columns).map(([name, column]) => {
      const type = column.type ?? previousColumns[name]?.type
      return [name, type === column.type ? column : { ...column, type }]
    })
  )
export type Layout = FromSchema<typeof layoutSchema>
export type Dataset = FromSchema<typeof datasetSchema>

export interface Measurement extends Dataset {
  /** Identifies the source in the history, across runs. Unique among the measurements of one dataset. */
  sourceKey: string
}

export const hasMeasurements = ({ rows, columns, newest }: Dataset): boolean =>
  rows !== undefined || columns !== undefined || newest !== undefined

/** Subtracts the rejected rows from `rows`: limits and drift apply to the published row count. */
export const excludeRejectedRows = (dataset: Dataset): Dataset =>
  dataset.row_tests ? { ...dataset, rows: dataset.row_tests.read - dataset.row_tests.withheld } : dataset

/** Names are case-insensitive, because some warehouses fold them to upper case and others to lower case. */
export const getDatasetKey = (name: string): string => name.toLowerCase()

export const getCheckDatasetKey = ({ dataset = '' }: Check): string => getDatasetKey(dataset)
