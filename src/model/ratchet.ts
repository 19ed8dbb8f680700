import type { FromSchema } from 'json-schema-to-ts'

const entrySchema = {
  type: 'object',
  required: ['check_id', 'until', 'reason'],
  additionalProperties: false,
  properties: {
    check_id: { type: 'string', minLength: 1, description: 'Exactly one check; not a glob.' },
    max_failures: {
      type: ['integer', 'string'],
      minimum: 0,
      pattern: '^unlimited$',
      examples: [12, 'unlimited'],
      description:
        'More failures, or a larger miss of a limit, block. "unlimited" covers any number. Absent for a check that only passes or fails.'
    },
    until: {
      type: 'string',
      examples: ['2027-02-03'],
      description: 'The last UTC day on which the entry applies.'
    },
    reason: { type: 'string', minLength: 1, description: 'Why the failure is tolerated.' }
  }
} as const

export const ratchetSchema = { title: 'dq-gate ratchet', type: 'array', items: entrySchema } as const

export interface RatchetEntry extends Omit<FromSchema<typeof entrySchema>, 'max_failures'> {
  max_failures?: number | 'unlimited'
}
