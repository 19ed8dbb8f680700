import { DURATION } from '../util/time.ts'
import { SEVERITIES, TEST_ACTIONS } from './check-enums.ts'
import { csvOptionsSchema } from './csv-options.ts'

export const TEST_TYPES = [
  'not_null',
  'unique',
  'range',
  'accepted_values',
  'regex',
  'freshness',
  'extent',
  'relationships',
  'sql'
] as const

const textSchema = { type: 'string', minLength: 1 } as const
const limitSchema = { type: ['number', 'string'], examples: [0, '2020-01-01', 'today'] } as const
const spatialite = {
  type: 'boolean',
  description: 'Gives sql tests all the functions of SpatiaLite, which must be installed.'
} as const

export const testSchema = {
  type: 'object',
  required: ['type'],
  additionalProperties: false,
  properties: {
    type: { enum: TEST_TYPES, description: 'What to test.' },
    name: { ...textSchema, description: 'The name in reports and rules. Defaults to "type".' },
    table: { ...textSchema, description: 'The table to test. Required if the file has several.' },
    column: { ...textSchema, description: 'The column to test.' },
    columns: {
      type: 'array',
      minItems: 1,
      items: textSchema,
      description: 'not_null: each of these. unique: these together. extent: x and y, in place of a geometry.'
    },
    min: {
      ...limitSchema,
      description: 'range: the lowest value; a number, an ISO date, today or tomorrow.'
    },
    max: { ...limitSchema, description: 'range: the highest value. A date includes the whole UTC day.' },
    values: {
      type: 'array',
      minItems: 1,
      items: { type: ['string', 'number', 'boolean'] },
      description: 'accepted_values: the values allowed.'
    },
    pattern: {
      ...textSchema,
      description: 'regex: a JavaScript regular expression. Anchor it with ^ and $.'
    },
    max_age: {
      type: 'string',
      pattern: DURATION.source,
      examples: ['26h', '7d'],
      description: 'freshness: the maximum age of the newest value.'
    },
    bbox: {
      type: 'array',
      items: { type: 'number' },
      examples: [[-8.2, 49.9, 1.8, 60.9]],
      description: "extent: min x, min y, max x, max y, in the table's own coordinates."
    },
    to: {
      ...textSchema,
      description: 'relationships: the parent table, in this file or another of "files".'
    },
    field: { ...textSchema, description: 'relationships: the column of "to" that must contain each value.' },
    query: { ...textSchema, description: 'sql: one SELECT that returns the failing rows.' },
    spatialite,
    severity: { enum: SEVERITIES, description: 'error by default; warn makes a failure a warning.' },
    on_fail: {
      enum: TEST_ACTIONS,
      description:
        "quarantine: moves the failing rows to the quarantine file, and warns. fail: blocks regardless of pass rates and the file's on_fail."
    },
    tags: {
      type: 'array',
      items: textSchema,
      description: "For rules and skip-tags. A test's type is a tag too."
    }
  }
} as const

export const fileSchema = {
  type: 'object',
  required: ['path'],
  additionalProperties: false,
  properties: {
    path: {
      ...textSchema,
      description:
        'The file to check, or a glob, of which the last match by name is checked. It is never changed.'
    },
    name: {
      ...textSchema,
      description: 'The dataset and table name of a flat file. Derived from "path" by default.'
    },
    optional: {
      type: 'boolean',
      default: false,
      description: 'A missing or late file warns, and the other files are still published.'
    },
    publish: {
      ...textSchema,
      description:
        'The file to replace, atomically and only on go. {filename} is the name of the checked file.'
    },
    quarantine: {
      ...textSchema,
      description:
        'The file for the rejected rows, each with the tests that it failed. It may contain {filename}.'
    },
    timeout: {
      type: 'string',
      pattern: DURATION.source,
      default: '10m',
      examples: ['30s', '1h'],
      description: 'The timeout for all tests of the file together.'
    },
    on_fail: {
      enum: ['abort', 'warn_and_write', 'write_valid_only'],
      default: 'abort',
      description:
        'What failed tests do. abort: block. warn_and_write: warn, and publish. write_valid_only: warn, and publish the rows that pass.'
    },
    spatialite,
    csv: csvOptionsSchema,
    tests: { type: ['array', 'null'], items: testSchema, description: 'What the rows must satisfy.' }
  }
} as const
