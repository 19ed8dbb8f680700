import { KINDS, SEVERITIES, STATUSES, TEST_ACTIONS } from './check-enums.ts'
import { expectedChangeSchema } from './expected-change.ts'
import { unitSchema } from './failure-count.ts'

export const stringListSchema = { type: 'array', items: { type: 'string' } } as const

/** The fields of a check that an engine or a custom file sets. */
export const engineFields = {
  check_id: { type: 'string', minLength: 1, description: 'Unique in a report and stable between runs.' },
  engine: { type: 'string', minLength: 1 },
  subject: { type: 'string', description: 'What was checked: dataset, or dataset.column.' },
  status: { enum: STATUSES, description: '"error" means crashed or not evaluated.' },
  severity: { enum: SEVERITIES },
  failures: {
    type: 'integer',
    minimum: 0,
    description: 'The failure count, in "unit". Absent when unknown.'
  },
  unit: unitSchema,
  total: { type: 'integer', minimum: 0, description: 'Rows checked. Only row-level checks have it.' },
  message: { type: 'string' },
  ratchet: { type: 'boolean', description: 'A known failure that is tolerated, with no count or end date.' },
  owner: { type: 'string' },
  name: { type: 'string' },
  kind: { enum: KINDS },
  dataset: { type: 'string' },
  column: { type: 'string' },
  tags: stringListSchema,
  location: {
    type: 'object',
    required: ['file'],
    additionalProperties: false,
    properties: { file: { type: 'string' }, line: { type: 'integer', minimum: 1 } }
  }
} as const

export const runIndexSchema = {
  type: 'integer',
  minimum: 1,
  description: 'Which of the "runs" of its source, counted from 0. Absent for the first.'
} as const

export const changeSchema = {
  type: 'object',
  required: ['stage', 'why'],
  additionalProperties: false,
  properties: {
    stage: { type: 'string' },
    why: { type: 'string' },
    owner_was: { type: 'string', description: "The engine's owner, where the policy replaced it." }
  }
} as const

const historySchema = {
  description: 'How a failure compares with the history.',
  type: 'object',
  required: ['trend', 'red_since', 'red_days', 'recent'],
  additionalProperties: false,
  properties: {
    trend: { enum: ['new', 'worse', 'same'] },
    red_since: { type: 'string' },
    red_days: { type: 'integer' },
    failures_before: { type: 'integer' },
    recent: { type: 'string', description: 'Outcomes up to this one: p pass, w warn, f fail, e error.' },
    flapping: { type: 'boolean' }
  }
} as const

const impactSchema = {
  description: "A failure's downstream impact, from the engine's lineage. Each list has at most ten items.",
  type: 'object',
  additionalProperties: false,
  properties: {
    models: { type: 'integer', description: 'Models and snapshots downstream.' },
    exposure_count: { type: 'integer' },
    exposures: stringListSchema,
    skipped_count: { type: 'integer', description: 'Tests that the engine skipped because of this failure.' },
    skipped: stringListSchema
  }
} as const

export const checkSchema = {
  type: 'object',
  required: ['check_id', 'engine', 'status', 'severity', 'name', 'kind'],
  additionalProperties: false,
  properties: {
    ...engineFields,
    source: { type: 'string', description: 'The result file that the record came from.' },
    run: runIndexSchema,
    repeat_of: { type: 'string', description: 'The id that this record shares with others in the report.' },
    arguments: {
      type: 'object',
      description: 'The settings of the check as written in the project, with no variable substituted.'
    },
    rerun: { type: 'string', description: 'The shell command that runs just this check.' },
    failures_table: { type: 'string', description: 'Where the engine stored the failing rows.' },
    impact: impactSchema,
    missed_by: { type: 'integer', minimum: 0, description: 'How far a limit is missed, in "unit".' },
    case: {
      type: 'string',
      description:
        'On a failing case of a parametrised test, or a failing group: a 16-bit digest of its name with only_new, shard or show-values, and otherwise "unidentified".'
    },
    on_fail: { enum: TEST_ACTIONS, description: "In a data file: the test's own on_fail." },
    definition: {
      type: 'string',
      description: 'A hash of each setting that decides what the check reports, such as "where=1a2b3c4d".'
    },
    relation: {
      enum: ['changed', 'downstream', 'possible', 'unrelated'],
      description:
        'How a failure relates to the changes of a pull request. "possible": no lineage excludes a relation.'
    },
    history: historySchema,
    expected_changes: {
      type: 'array',
      items: expectedChangeSchema,
      description: 'On a failed drift finding: the policy entries that would cover it.'
    },
    original_dataset: {
      type: 'string',
      description: 'The name from the engine, if it is an alias of "dataset".'
    },
    changes: {
      type: 'array',
      items: changeSchema,
      description:
        'How each evaluation stage changed the outcome. "status" and "severity" keep their original values.'
    }
  }
} as const
