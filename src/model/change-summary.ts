import type { FromSchema } from 'json-schema-to-ts'
import { stringListSchema } from './check-schema.ts'
import { KINDS } from './check-enums.ts'

const changedDatasetSchema = {
  type: 'object',
  required: ['name', 'passed', 'failed', 'skipped', 'missing_kinds'],
  additionalProperties: false,
  properties: {
    name: { type: 'string' },
    passed: { type: 'integer', description: 'With "failed" and "skipped": the counts of its checks.' },
    failed: { type: 'integer' },
    skipped: { type: 'integer' },
    missing_kinds: { type: 'array', items: { enum: KINDS }, description: 'The basic kinds with no check.' },
    rows: { type: 'integer' },
    base_rows: { type: 'integer' },
    column_changes: { ...stringListSchema, description: 'Absent if the columns of either side are unknown.' },
    exposure_count: { type: 'integer' },
    exposures: { ...stringListSchema, description: 'At most ten of the exposures downstream.' }
  }
} as const

export const changeSummarySchema = {
  description: 'What the pull request changed. Absent if its changed files are unknown.',
  type: 'object',
  required: ['base_commit', 'datasets', 'unmapped_files'],
  additionalProperties: false,
  properties: {
    base_commit: { type: 'string' },
    datasets: { type: 'array', items: changedDatasetSchema },
    unmapped_files: {
      ...stringListSchema,
      description: 'The changed files that belong to no dataset or check, and so are upstream of everything.'
    }
  }
} as const

export type ChangedDataset = FromSchema<typeof changedDatasetSchema>
export type ChangeSummary = FromSchema<typeof changeSummarySchema>
