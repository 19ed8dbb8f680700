import type { FromSchema } from 'json-schema-to-ts'
import type { Check } from './check.ts'
import type { reportSchema, sourceRunSchema, sourceSchema, trendSchema } from './report-schema.ts'

export type Source = FromSchema<typeof sourceSchema>
export type SourceRun = FromSchema<typeof sourceRunSchema>
export type RowTrend = FromSchema<typeof trendSchema>
export type Report = FromSchema<typeof reportSchema>

/** The key of the report list that contains a check. */
export type ReportCategory = 'blockers' | 'warnings' | 'ratcheted' | 'overridden' | 'passed' | 'skipped'

/** Returns all failing checks, in order of priority. */
export const getFailingChecks = ({ blockers, warnings, overridden, ratcheted }: Report): Check[] =>
  blockers.concat(warnings, overridden, ratcheted)

export const isOutsideBand = (rows: number, { min = 0, max = Infinity }: RowTrend['band'] = {}): boolean =>
  rows < min || rows > max
