import type { Check, Kind } from './check.ts'

/**
 * Codes of the checks that the gate creates. A code is serialized as the check's `name` and is part of its
 * `check_id`, so reports, histories and ratchet files store it: add codes, and never change one.
 */

/** The `engine` of findings and evidence blockers. */
export const GATE_ENGINE = 'gate'
/** The `engine` of the checks that the gate runs on data files. */
export const DATA_FILE_ENGINE = 'file'

/** The `name` of the check that fails if an optional data file is missing or late. */
export const DELIVERY_CHECK = 'delivery'

export type EvidenceErrorCode =
  | 'bad settings'
  | 'command failed'
  | 'cut off'
  | 'gate failed'
  | 'history not saved'
  | 'history unavailable'
  | 'incomplete result'
  | 'incomplete step'
  | 'invalid record'
  | 'invalid timestamp'
  | 'left from an earlier run'
  | 'missing freshness result'
  | 'missing policy'
  | 'missing shard'
  | 'mixed shards'
  | 'no checks'
  | 'no result'
  | 'not a result'
  | 'not JSON'
  | 'not published'
  | 'repeated shard'
  | 'stale'
  | 'step cancelled'
  | 'step crashed'
  | 'step failed'
  | 'step skipped'
  | 'tests never ran'
  | 'timeout'
  | 'too many files'
  | 'unknown format'
  | 'unknown status'
  | 'unreadable'
  | 'unreadable catalog'
  | 'unreadable manifest'
  | 'wrong command'
  | 'zero rows'

export type FindingCode =
  | 'freshness'
  | 'layout_change'
  | 'pass_rate'
  | 'rejected_rows'
  | 'removed_checks'
  | `require ${Kind}`
  | 'required'
  | 'row_count'
  | 'row_count_change'
  | 'schema_change'
  | 'table_change'

/** Whether the gate created the check, with this `code`. */
export const hasCode = (
  { engine, name }: Pick<Check, 'engine' | 'name'>,
  code: EvidenceErrorCode | FindingCode
): boolean => engine === GATE_ENGINE && name === code
