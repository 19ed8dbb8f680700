import { runIndexSchema } from './check-schema.ts'

export const columnSchema = {
  type: 'object',
  additionalProperties: false,
  properties: { type: { type: 'string' }, nullable: { type: 'boolean' } }
} as const

export const datasetFields = {
  name: { type: 'string', minLength: 1 },
  rows: { type: 'integer', minimum: 0 },
  columns: { type: 'object', additionalProperties: columnSchema },
  newest: { type: 'string', description: 'When the newest row was loaded, in ISO 8601.' }
} as const

export const layoutSchema = {
  description: 'How a delimited text file is written.',
  type: 'object',
  required: ['delimiter', 'header'],
  additionalProperties: false,
  properties: {
    delimiter: { type: 'string' },
    decimal: { enum: ['.', ','], description: 'Absent if the cells do not determine it.' },
    header: { ...datasetFields.rows, description: 'The line number of the header; 0 if there is none.' }
  }
} as const

export const lineCountsSchema = {
  description: 'The lines of the text file that was read. The other counts add up to "total".',
  type: 'object',
  required: ['total', 'header', 'rows', 'blank', 'empty'],
  additionalProperties: false,
  properties: {
    total: datasetFields.rows,
    header: { ...datasetFields.rows, description: 'The header and the lines above it.' },
    rows: {
      ...datasetFields.rows,
      description: 'The lines of the rows that were read. A row can have several.'
    },
    blank: { ...datasetFields.rows, description: 'Lines with only whitespace.' },
    empty: { ...datasetFields.rows, description: 'Lines with only separators. They are not published.' }
  }
} as const

const rowTestsSchema = {
  description: 'In a data file: exact counts of distinct rows over all its row-level tests.',
  type: 'object',
  required: ['read', 'passing', 'quarantined', 'withheld'],
  additionalProperties: false,
  properties: {
    read: datasetFields.rows,
    passing: { ...datasetFields.rows, description: 'Rows that pass every test.' },
    quarantined: { ...datasetFields.rows, description: 'Rows that fail a test with on_fail: quarantine.' },
    withheld: {
      ...datasetFields.rows,
      description: 'Quarantined rows, and rows that write_valid_only excludes.'
    }
  }
} as const

/** The measurements of one dataset in one result file. */
export const datasetSchema = {
  type: 'object',
  required: ['name'],
  additionalProperties: false,
  properties: {
    ...datasetFields,
    engine: { type: 'string' },
    source: { type: 'string' },
    run: runIndexSchema,
    sampled: { type: 'boolean', description: '"rows" is the size of a sample.' },
    original_name: { type: 'string', description: 'The name from the engine, if it is an alias of "name".' },
    row_tests: rowTestsSchema,
    layout: layoutSchema,
    lines: lineCountsSchema
  }
} as const
