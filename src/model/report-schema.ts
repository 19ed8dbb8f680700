import { changeSummarySchema } from './change-summary.ts'
import { checkSchema, stringListSchema } from './check-schema.ts'
import { DATA_FORMAT_IDS } from './data-format.ts'
import { datasetSchema } from './dataset-schema.ts'
import { MAX_SHARDS } from './limits.ts'
import { lineageSchema } from './lineage.ts'
import { runIdentitySchema } from './run-identity.ts'
import { REPORT_VERSION } from './stored-formats.ts'

const projectSchema = {
  description:
    "From the engine's project metadata, to distinguish a removed check from one that did not run.",
  type: 'object',
  required: ['packages', 'not_run'],
  additionalProperties: false,
  properties: { packages: stringListSchema, not_run: stringListSchema }
} as const

const dataFileSchema = {
  type: 'object',
  required: ['path', 'is_sound'],
  additionalProperties: false,
  properties: {
    path: { type: 'string', description: 'The path as written in the policy.' },
    format: { enum: DATA_FORMAT_IDS },
    is_sound: {
      type: 'boolean',
      description: 'The file is readable and its structure allows the tests to run.'
    },
    published: {
      description: 'The measurements of the published version.',
      type: 'object',
      required: ['time', 'tables'],
      additionalProperties: false,
      properties: { time: { type: 'string' }, tables: { type: 'array', items: datasetSchema } }
    }
  }
} as const

export const sourceRunSchema = {
  description: 'One run of one engine, with the metadata needed to re-evaluate its records.',
  type: 'object',
  required: ['engine', 'checks'],
  additionalProperties: false,
  properties: {
    engine: { type: 'string' },
    checks: { type: 'integer' },
    label: { type: 'string' },
    time: { type: 'string' },
    changes_only: { type: 'boolean', description: 'The engine selected only changed nodes.' },
    selection: { type: 'string', description: 'A digest of the checks that the engine was told to run.' },
    allow_empty: { type: 'boolean' },
    latest_time: {
      type: 'string',
      description: 'The latest possible time of the run, if "time" is absent or had no time zone.'
    },
    unverified_step: {
      description: 'The step that wrote the run failed, and its results are not shown to be complete.',
      type: 'object',
      required: ['subject', 'reason'],
      additionalProperties: false,
      properties: {
        subject: { type: 'string', description: 'The path of the results line, or the name of the command.' },
        reason: { type: 'string' },
        is_incomplete: { type: 'boolean', description: 'The results are known to lack checks.' }
      }
    },
    may_have_stopped: {
      type: 'boolean',
      description: 'The step that wrote the run failed, and the results do not list the selected checks.'
    },
    built: {
      ...stringListSchema,
      description: 'The execution check ids of the nodes that were built successfully.'
    },
    project: projectSchema,
    lineage: lineageSchema,
    data_file: dataFileSchema,
    skips: {
      type: 'object',
      additionalProperties: stringListSchema,
      description: 'Maps each failed or skipped node to its skipped dependents.'
    }
  }
} as const

const shardNumberSchema = { type: 'integer', minimum: 1, maximum: MAX_SHARDS } as const

export const sourceSchema = {
  type: 'object',
  required: ['file', 'state'],
  additionalProperties: false,
  properties: {
    file: { type: 'string' },
    state: { enum: ['read', 'merged', 'superseded', 'companion', 'passed over', 'unreadable'] },
    engine: { type: 'string' },
    time: { type: 'string', description: 'The timestamp from the engine, in ISO 8601.' },
    checks: { type: 'integer' },
    why: { type: 'string' },
    via: {
      type: 'string',
      description: 'The report that this source was imported from. This run did not read the file.'
    },
    runs: { type: 'array', items: sourceRunSchema }
  }
} as const

const bandSchema = {
  type: 'object',
  additionalProperties: false,
  properties: { min: { type: 'integer' }, max: { type: 'integer' } }
} as const

export const trendSchema = {
  type: 'object',
  required: ['dataset', 'points'],
  additionalProperties: false,
  properties: {
    dataset: { type: 'string' },
    points: {
      description: "Accepted row counts, the oldest first, and last this run's.",
      type: 'array',
      items: {
        type: 'object',
        required: ['time', 'rows'],
        additionalProperties: false,
        properties: { time: { type: 'string' }, rows: { type: 'integer' } }
      }
    },
    band: { ...bandSchema, description: 'A row count outside this range blocks.' },
    warn_band: { ...bandSchema, description: 'A row count outside this range warns.' }
  }
} as const

const checkListSchema = { type: 'array', items: checkSchema } as const

export const reportSchema = {
  title: 'dq-gate report',
  type: 'object',
  required: [
    'schema_version',
    'verdict',
    'blocker_count',
    'warning_count',
    'blockers',
    'warnings',
    'ratcheted',
    'overridden',
    'passed',
    'skipped',
    'datasets',
    'sources',
    'notes'
  ],
  additionalProperties: false,
  properties: {
    schema_version: { const: REPORT_VERSION },
    verdict: { enum: ['go', 'no-go'] },
    blocker_count: { type: 'integer' },
    warning_count: { type: 'integer' },
    commit: { type: 'string' },
    run: runIdentitySchema,
    shard: {
      type: 'object',
      required: ['index', 'total'],
      additionalProperties: false,
      properties: { index: shardNumberSchema, total: shardNumberSchema }
    },
    blockers: checkListSchema,
    warnings: checkListSchema,
    ratcheted: checkListSchema,
    overridden: checkListSchema,
    passed: checkListSchema,
    skipped: checkListSchema,
    datasets: { type: 'array', items: datasetSchema },
    sources: { type: 'array', items: sourceSchema },
    notes: stringListSchema,
    evidence_notes: {
      ...stringListSchema,
      description: 'The subset of "notes" that concerns the result files.'
    },
    relaxation_notes: {
      ...stringListSchema,
      description: 'The subset of "notes" that reports a relaxed policy or removed checks.'
    },
    pull_request: changeSummarySchema,
    has_policy: { type: 'boolean', description: 'The run had a policy file.' },
    result_lines: { ...stringListSchema, description: 'The paths of the "results" lines that had results.' },
    own_ratchets: {
      ...stringListSchema,
      description: 'The ids of the records whose own file marks them "ratchet".'
    },
    trends: {
      type: 'array',
      items: trendSchema,
      description: 'Of at most 200 datasets, those with limits first.'
    },
    fixed: {
      description: 'Checks that were failing in the history and now pass.',
      type: 'array',
      items: {
        type: 'object',
        required: ['check_id', 'name'],
        additionalProperties: false,
        properties: { check_id: { type: 'string' }, name: { type: 'string' }, subject: { type: 'string' } }
      }
    },
    override: {
      type: 'object',
      required: ['reason', 'by'],
      additionalProperties: false,
      properties: { reason: { type: 'string' }, by: { type: 'string' } }
    }
  }
} as const
