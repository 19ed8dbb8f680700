import type { FromSchema } from 'json-schema-to-ts'
import { DATA_FORMAT_IDS } from './data-format.ts'
import { columnSchema, layoutSchema, lineCountsSchema } from './dataset-schema.ts'
import { runIdentitySchema } from './run-identity.ts'
import { MANIFEST_VERSION } from './stored-formats.ts'

const countSchema = { type: 'integer', minimum: 0 } as const

const tableSchema = {
  type: 'object',
  required: ['name', 'rows', 'columns'],
  properties: {
    name: { type: 'string' },
    rows: {
      ...countSchema,
      description: 'Rows published. With quarantined and dropped, they add up to rows_read.'
    },
    rows_read: countSchema,
    quarantined: countSchema,
    dropped: countSchema,
    columns: { type: 'object', additionalProperties: columnSchema },
    layout: layoutSchema,
    lines: lineCountsSchema
  }
} as const

export const manifestSchema = {
  title: 'dq-gate manifest of a data file',
  type: 'object',
  required: ['schema_version', 'format', 'sha256', 'verdict', 'checked_at', 'tables'],
  properties: {
    schema_version: { const: MANIFEST_VERSION },
    format: { enum: DATA_FORMAT_IDS },
    sha256: { type: 'string', pattern: '^[0-9a-f]{64}$', description: 'The SHA-256 of the data file.' },
    verdict: {
      enum: ['go', 'no-go'],
      description: 'no-go in the manifest of a file that was not published.'
    },
    checked_at: { type: 'string', description: 'The time of the run, in ISO 8601.' },
    commit: { type: 'string' },
    run: runIdentitySchema,
    override: {
      type: 'object',
      required: ['reason', 'by'],
      properties: { reason: { type: 'string' }, by: { type: 'string' } }
    },
    skipped_tests: {
      type: 'array',
      items: { type: 'string' },
      description: 'The ids of tests that did not run.'
    },
    tables: { type: 'array', items: tableSchema }
  }
} as const

export type Manifest = FromSchema<typeof manifestSchema>
