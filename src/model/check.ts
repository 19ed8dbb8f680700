import type { FromSchema } from 'json-schema-to-ts'
import type { KINDS, SEVERITIES, STATUSES } from './check-enums.ts'
import type { changeSchema, checkSchema } from './check-schema.ts'

export type Status = (typeof STATUSES)[number]
export type Severity = (typeof SEVERITIES)[number]
export type Kind = (typeof KINDS)[number]

export type Check = FromSchema<typeof checkSchema>
export type Change = FromSchema<typeof changeSchema>

export const isFailing = ({ status }: Check): boolean => status !== 'pass' && status !== 'skipped'

export const formatSubject = (dataset?: string, column?: string): string | undefined =>
  dataset && column ? `${dataset}.${column}` : (dataset ?? column)

/** Returns `name on subject`, or `name` if there is no subject. */
export const formatCheckTitle = ({ name, subject }: Pick<Check, 'name' | 'subject'>): string =>
  subject ? `${name} on ${subject}` : name
