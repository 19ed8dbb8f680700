import type { FromSchema } from 'json-schema-to-ts'
import { layoutSchema } from './dataset-schema.ts'
import { unitSchema } from './failure-count.ts'
import { STATE_TITLE, STATE_VERSION } from './stored-formats.ts'

const time = { type: 'integer', minimum: -8e15, maximum: 8e15, description: 'Epoch milliseconds.' } as const
const tableIndex = { type: 'integer', minimum: -1 } as const
const text = { type: 'string' } as const
const count = { type: 'integer', minimum: 0 } as const
const integers = { type: 'array', items: { type: 'integer' } } as const

const datasetHistorySchema = {
  type: 'object',
  required: ['name', 'seen', 'run', 'last', 'gaps', 'rows', 'columns'],
  properties: {
    name: text,
    seen: { ...tableIndex, description: 'In "times": the newest measurement of any kind.' },
    run: { ...tableIndex, description: 'In "runs": the workflow run that made it.' },
    last: { ...tableIndex, description: 'In "times": the newest row count.' },
    gaps: { ...tableIndex, description: 'In "lists": the minutes from each row count to the next.' },
    rows: { ...integers, description: 'The oldest row count, then the change to each next one.' },
    weekdays: {
      ...integers,
      description:
        'The median of each UTC weekday, from Sunday, before the row counts were last reset; -1 if unknown.'
    },
    layouts: { description: 'By source key.', type: 'object', additionalProperties: layoutSchema },
    by_source: {
      description:
        'Present if sources had different row counts: a source key in "words", then for each row count that count minus the count of this source, or -1 if the source was absent.',
      type: 'array',
      items: { type: 'array', minItems: 1, items: tableIndex }
    },
    columns: {
      description:
        'Pairs: a source key in "words", and its columns in "lists". Those are triples: name and type in "words", then nullable as 1, 0 or -1.',
      type: 'array',
      items: count
    }
  }
} as const

const notifiedChecks = {
  description:
    'In "lists": the notified failures that have not passed since. Four numbers each: id, report category and owner in "words", then 1 for an evidence blocker or 0.',
  ...count
} as const

const messageStateSchema = {
  type: 'object',
  required: ['verdict', 'sent', 'checks'],
  properties: { verdict: { enum: ['go', 'no-go'] }, sent: time, checks: notifiedChecks }
} as const

const notificationStateSchema = {
  description:
    'The accepted notifications: the open PagerDuty incidents, and the last message of each chat notifier under its key, such as "slack". Ticket state is stored in the tickets.',
  type: 'object',
  additionalProperties: messageStateSchema,
  properties: {
    incidents: {
      type: 'array',
      items: {
        type: 'object',
        required: ['dedup_key', 'sent', 'checks'],
        properties: {
          dedup_key: text,
          owner: text,
          key_env: { ...text, description: 'The variable whose key opened it; absent for the default key.' },
          assumed: { type: 'boolean', description: 'A run that saved no history may have opened it.' },
          sent: time,
          checks: notifiedChecks
        }
      }
    }
  }
} as const

const checkSetSchema = {
  description: 'The checks of the last accepted run with these results lines and engine selections.',
  type: 'object',
  required: ['id', 'lines', 'selections', 'time', 'checks'],
  properties: {
    id: count,
    lines: { type: 'array', items: text },
    selections: { type: 'object', additionalProperties: { type: 'array', items: text } },
    time,
    run_id: count,
    checks: {
      type: 'array',
      items: count,
      description: 'Run lengths over "checks": members first, then others, alternately.'
    }
  }
} as const

/** The serialized history. Repeated values are interned: stored once in a table and referenced by index. */
export const stateSchema = {
  title: STATE_TITLE,
  description: 'A field described as in a table is an index into that table; -1 means no value.',
  type: 'object',
  required: [
    'document',
    'schema_version',
    'time',
    'digests',
    'overrides',
    'words',
    'times',
    'runs',
    'lists',
    'checks',
    'datasets'
  ],
  properties: {
    document: { const: STATE_TITLE },
    schema_version: { const: STATE_VERSION },
    time,
    run_id: count,
    is_merged: {
      type: 'boolean',
      description:
        'A run on the default branch, a tag or a release saved this file, so no other branch updates it.'
    },
    digests: { type: 'object', required: ['policy', 'ratchet'], properties: { policy: text, ratchet: text } },
    alerts: notificationStateSchema,
    overrides: {
      type: 'array',
      items: {
        type: 'object',
        required: ['reason', 'by', 'time', 'lifted'],
        properties: { reason: text, by: text, time: text, lifted: { type: 'array', items: text } }
      }
    },
    words: { type: 'array', items: text },
    times: { type: 'array', items: time },
    runs: { type: 'array', items: count },
    lists: { type: 'array', items: integers },
    checks: {
      type: 'array',
      items: {
        description:
          'id, in "words"; recent outcomes; failures or -1; last seen, last passed and failing since, in "times"; the workflow run, in "runs"; engine, name, kind, severity, dataset, column, owner and then each tag, in "words".',
        type: 'array',
        minItems: 14,
        items: [count, { type: 'string', pattern: '^[pwfe-]+$' }],
        additionalItems: tableIndex
      }
    },
    counts: {
      description: 'What the failure count of a check means.',
      type: 'array',
      items: {
        type: 'object',
        required: ['check'],
        properties: {
          check: { ...count, description: 'In "checks".' },
          unit: unitSchema,
          rows: { ...count, description: 'The rows that were checked.' },
          missed_by: count,
          cases: { type: 'array', items: text }
        }
      }
    },
    definitions: {
      type: 'array',
      items: tableIndex,
      description: 'For each of "checks", its definition in "words". Absent if no check has one.'
    },
    check_sets: { type: 'array', items: checkSetSchema },
    datasets: { type: 'array', items: datasetHistorySchema }
  }
} as const

export type State = FromSchema<typeof stateSchema>
