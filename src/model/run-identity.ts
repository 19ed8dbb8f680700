import type { FromSchema } from 'json-schema-to-ts'

export const runIdentitySchema = {
  type: 'object',
  description: 'The CI run that wrote this file.',
  required: ['scope', 'id'],
  additionalProperties: false,
  properties: {
    scope: { type: 'string', description: 'The CI system and the project. Ids are comparable within it.' },
    id: { type: 'integer', description: 'A newer run has a higher id, and a re-run keeps its id.' },
    attempt: { type: 'integer', minimum: 1 }
  }
} as const

export type RunIdentity = FromSchema<typeof runIdentitySchema>
