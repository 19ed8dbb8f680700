import type { FromSchema } from 'json-schema-to-ts'
import { engineFields } from './check-schema.ts'
import { columnSchema, datasetFields } from './dataset-schema.ts'

export const customCheckSchema = {
  type: 'object',
  required: ['check_id', 'status'],
  properties: engineFields
} as const

export const customDatasetSchema = {
  type: 'object',
  required: ['name'],
  properties: {
    ...datasetFields,
    columns: { type: 'object', additionalProperties: { anyOf: [{ type: 'string' }, columnSchema] } }
  }
} as const

const checks = { type: 'array', items: customCheckSchema } as const

export const customFileSchema = {
  title: 'dq-gate custom results',
  anyOf: [
    checks,
    {
      type: 'object',
      required: ['checks'],
      properties: { checks, datasets: { type: 'array', items: customDatasetSchema } }
    }
  ]
} as const

export type CustomCheck = FromSchema<typeof customCheckSchema>
export type CustomDataset = FromSchema<typeof customDatasetSchema>
