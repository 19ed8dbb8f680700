import type { FromSchema } from 'json-schema-to-ts'

export const LAYOUT_KEYS = ['delimiter', 'decimal', 'header'] as const

const name = { type: 'string', minLength: 1 } as const
const names = { type: ['string', 'array'], minLength: 1, minItems: 1, items: name } as const

/** An entry of the policy's `expected_changes`, and the entry that a drift finding proposes. */
export const expectedChangeSchema = {
  type: 'object',
  required: ['until', 'reason'],
  additionalProperties: false,
  properties: {
    dataset: {
      ...name,
      description: 'The dataset that "rows", "columns", "layout" or "table" refers to; not a glob.'
    },
    rows: {
      type: 'integer',
      minimum: 0,
      description: "The new row count. The dataset's own threshold applies around it."
    },
    columns: { ...names, description: 'The columns that are dropped, added or changed.' },
    layout: {
      type: 'array',
      minItems: 1,
      items: { enum: LAYOUT_KEYS },
      description: 'What changes in a CSV file: its separator, decimal mark or header position.'
    },
    table: {
      enum: ['added', 'dropped'],
      description: 'The table is added to, or dropped from, a data file.'
    },
    removed_checks: { ...names, description: 'The ids of the checks that no longer run: a glob, or a list.' },
    until: { type: 'string', examples: ['2027-02-01'], description: 'The last UTC day on which it applies.' },
    reason: { ...name, description: 'Why the change is intended.' }
  }
} as const

export type ExpectedChange = FromSchema<typeof expectedChangeSchema>
/** The keys of an entry that identify the change. */
export type ChangeDescription = Omit<ExpectedChange, 'until' | 'reason'>

export const toNameList = (value: string | string[] = []): string[] => [value].flat()
