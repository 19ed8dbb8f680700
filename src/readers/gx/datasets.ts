import type { Column, Dataset } from '../../model/dataset.ts'
import { toCount, toText, toTextList } from '../../util/json.ts'
import type { Expectation } from './expectation.ts'
import { getObservedCount, METADATA_EXPECTATIONS } from './messages.ts'

export function buildDataset(name: string, expectations: Expectation[]): Dataset {
  let rowCount: number | undefined
  let columnNames: string[] = []
  const columnTypes = new Map<unknown, string | undefined>()
  for (const expectation of expectations) {
    const { type = '', kwargs, result } = expectation
    if (METADATA_EXPECTATIONS.columns.test(type)) columnNames = toTextList(result.observed_value)
    if (METADATA_EXPECTATIONS.type.test(type) && toText(result.observed_value))
      columnTypes.set(kwargs.column, toText(result.observed_value))
    // With a `row_condition`, the counts cover only the matching rows.
    if (kwargs.row_condition) continue
    const observedCount = METADATA_EXPECTATIONS.rows.test(type)
      ? getObservedCount(expectation)
      : toCount(result.element_count)
    if (observedCount !== undefined) rowCount = Math.max(rowCount ?? 0, observedCount)
  }
  const columns = columnNames.map((column): [string, Column] => [column, { type: columnTypes.get(column) }])
  return { name, rows: rowCount, columns: columns.length > 0 ? Object.fromEntries(columns) : undefined }
}
