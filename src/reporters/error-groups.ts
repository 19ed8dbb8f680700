import type { Check } from '../model/check.ts'
import { formatCount, formatList } from '../util/format.ts'
import { formatExplanation, formatHistoryLabel } from './view.ts'

/** A smaller group keeps one table row per check. */
const MIN_GROUP_SIZE = 4

/** Execution errors with the same engine and explanation share a key. Any other check is its own key. */
const getErrorGroupKey = (check: Check): string | Check =>
  check.status === 'error' && check.kind !== 'evidence' && check.message
    ? `${check.engine}\n${formatExplanation(check, undefined)}`
    : check

const groupByError = (checks: Check[]): Check[][] => [...Map.groupBy(checks, getErrorGroupKey).values()]

/** Builds one record from the fields that all `checks` share. */
function mergeChecks(checks: Check[]): Check {
  const [first] = checks as [Check]
  const { check_id, engine, status, severity, kind, message, changes, repeat_of } = first
  const formatDistinctValues = (field: 'dataset' | 'owner' | 'source'): string | undefined =>
    formatList([...new Set(checks.flatMap((check) => check[field] ?? []))], 3) || undefined
  return {
    ...{ check_id, engine, status, severity, kind, message, changes, repeat_of },
    subject: formatDistinctValues('dataset'),
    name: formatCount(checks.length, 'check'),
    owner: formatDistinctValues('owner'),
    source: formatDistinctValues('source'),
    history: new Set(checks.map(formatHistoryLabel)).size === 1 ? first.history : undefined
  }
}

export interface TableRow {
  check: Check
  /** Number of checks that the row represents. */
  checkCount: number
}

/** Merges each group of at least `MIN_GROUP_SIZE` identical errors into one row. */
export const buildTableRows = (checks: Check[]): TableRow[] =>
  groupByError(checks).flatMap((group) =>
    group.length < MIN_GROUP_SIZE
      ? group.map((check) => ({ check, checkCount: 1 }))
      : { check: mergeChecks(group), checkCount: group.length }
  )

export const countRowChecks = (rows: TableRow[]): number =>
  rows.reduce((sum, { checkCount }) => sum + checkCount, 0)

/**
 * Puts the first check of each group first, so that truncation drops repeated errors before distinct ones.
 */
export function sortDistinctErrorsFirst(checks: Check[]): Check[] {
  const groups = groupByError(checks)
  return groups.flatMap((group) => group.slice(0, 1)).concat(groups.flatMap((group) => group.slice(1)))
}
