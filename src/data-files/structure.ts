import type { StructureCheckResult, Table } from '../model/data-table.ts'

const MAX_REPORTED_IDS = 5

export const isBlockingFailure = ({ errorMessage, isAdvisory }: StructureCheckResult): boolean =>
  errorMessage !== undefined && !isAdvisory

/** Lists the first `rowIds` of `totalCount` failing rows. Messages identify rows by id, never by cell value. */
export function formatRowIds(rowIdLabel: string, rowIds: number[], totalCount = rowIds.length): string {
  const label = ['line', 'row'].includes(rowIdLabel) && totalCount > 1 ? `${rowIdLabel}s` : rowIdLabel
  return `${label} ${rowIds.slice(0, MAX_REPORTED_IDS).join(', ')}${totalCount > MAX_REPORTED_IDS ? ', …' : ''}`
}

export type RowIdFormat = Pick<Table, 'rowIdLabel' | 'getRowPosition'>

/** `formatRowIds` for the rows of a table whose ids may be key values. */
export const formatTableRowIds = (
  { rowIdLabel, getRowPosition = Number }: RowIdFormat,
  rowIds: number[],
  totalCount = rowIds.length
): string => formatRowIds(rowIdLabel, rowIds.slice(0, MAX_REPORTED_IDS).map(getRowPosition), totalCount)

/** Counts the rows that fail a structure check, and stores only the ids that `formatRowIds` shows. */
export class FailingRowCounter {
  rowIds: number[] = []
  totalCount = 0

  addRow(rowId: number): void {
    if (this.totalCount++ < MAX_REPORTED_IDS) this.rowIds.push(rowId)
  }
}
