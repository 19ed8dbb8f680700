import type { Check } from '../../model/check.ts'
import type { ScanHandlers, Table, TableSet } from '../../model/data-table.ts'
import type { FileTest } from '../../model/files.ts'
import { formatCount } from '../../util/format.ts'
import { formatTableRowIds } from '../structure.ts'

export interface TestResult {
  failureCount: number
  message?: string
  /** How far a limit is missed. */
  miss?: Pick<Check, 'missed_by' | 'unit'>
  /** Defined for a row-level test only. */
  failingRowIds?: number[]
  /** The newest timestamp that a freshness test found, in epoch milliseconds. */
  newestTime?: number
}

/** Receives the batches of a scan, so that all tests of a table share one pass. */
export interface RowValidator extends ScanHandlers {
  /** Called once, after the scan. */
  getResult(): TestResult | Promise<TestResult>
}

export interface ValidatorContext {
  test: FileTest
  table: Table
  /** The test's columns, in the letter case of `table.columns`. */
  columns: string[]
  /** The index of each of `columns` in `RowBatch.columns`. */
  columnIndexes: number[]
  now: number
  /** The file that has `table`. */
  tableSet: TableSet
  /** The other readable files of the policy. */
  otherTableSets: TableSet[]
  /** Throws if the file's timeout has expired. For a validator that scans a table itself. */
  checkTimeout: () => void
}

/** Completes "1 row ..." and "2 rows ...". */
export type FailureText = [singular: string, plural: string]

export const INVALID_TIME_TEXT = 'is not an ISO date such as 2027-01-31'

export function createRowTestResult(
  failingRowIds: number[],
  table: Table,
  [singular, plural]: FailureText,
  hint?: string
): TestResult {
  const failureCount = failingRowIds.length
  if (failureCount === 0) return { failureCount, failingRowIds }
  const summary = `${formatCount(failureCount, `row ${singular}`, `rows ${plural}`)} (${formatTableRowIds(table, failingRowIds)})`
  return { failureCount, failingRowIds, message: hint ? `${summary}. ${hint}` : summary }
}
