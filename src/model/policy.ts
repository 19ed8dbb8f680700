import type { FromSchema } from 'json-schema-to-ts'
import type { ExpectedChange } from './expected-change.ts'
import type { SourceLocation } from './location.ts'
import type { matchSchema, policySchema, ruleSchema, thresholdSchema } from './policy-schema.ts'
import type { RatchetEntry } from './ratchet.ts'

export type PolicyDocument = FromSchema<typeof policySchema, { keepDefaultedPropertiesOptional: true }>
export type Match = FromSchema<typeof matchSchema>
export type Threshold = FromSchema<typeof thresholdSchema>
export type DatasetPolicy = NonNullable<PolicyDocument['datasets']>[string]
export type RowCountPolicy = NonNullable<DatasetPolicy['row_count']>

/** `Value` with the location of its definition. */
export type WithLocation<Value> = Value & { location: SourceLocation }

export type Rule = WithLocation<FromSchema<typeof ruleSchema>>

export interface DatasetEntry {
  pattern: string
  policy: DatasetPolicy
  location: SourceLocation
}

export interface Policy extends Omit<PolicyDocument, 'rules' | 'datasets' | 'expected_changes'> {
  rules: Rule[]
  datasets: DatasetEntry[]
  expected_changes: WithLocation<ExpectedChange>[]
  ratchet: WithLocation<RatchetEntry>[]
  /** A policy file was found and is not empty. */
  hasFile?: boolean
  /** Returns the location of the key at `path`. */
  getLocation: (...path: string[]) => SourceLocation
  /** Returns hashes of the parsed policy and ratchet file. Comments and layout do not affect them. */
  getDigests(): { policy: string; ratchet: string }
}

export const EMPTY_POLICY: Policy = {
  rules: [],
  datasets: [],
  expected_changes: [],
  ratchet: [],
  getLocation: () => ({ file: '' }),
  getDigests: () => ({ policy: '', ratchet: '' })
}

export const hasRowCountDrift = ({ row_count }: DatasetPolicy): boolean =>
  row_count?.change_threshold !== undefined || row_count?.warn_threshold !== undefined
