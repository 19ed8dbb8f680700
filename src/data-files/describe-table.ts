import { maskColumnName } from '../model/column-labels.ts'
import type { ScanResult, Table } from '../model/data-table.ts'
import { type Column, type Dataset, getDatasetKey } from '../model/dataset.ts'
import { type FilePolicy, getTestColumns } from '../model/files.ts'

/** What a data row has in a number, date or boolean column if it has no digit. */
const VALUE_WORD = /^(true|false|null|none|nil|nan|n\/?a|\\n|unknown|tbd|\P{L}*)$/iu

function isNamedByTest(column: string, { tests }: FilePolicy): boolean {
  const key = getDatasetKey(column)
  return (tests ?? []).some((test) => {
    const identifiers = (test.query ?? '')
      .replace(/'[^']*'/g, '')
      .match(/(?<=")[^"]+(?=")|[\p{L}_][\p{L}\d_]*/gu)
    return [...getTestColumns(test), ...(identifiers ?? [])].some((name) => getDatasetKey(name) === key)
  })
}

/** Whether the policy or the column types show that the column names of a text file are not its first data row. */
function isHeaderConfirmed(
  table: Table,
  { layout, columnTypes = {} }: ScanResult,
  policy: FilePolicy
): boolean {
  if (!layout || policy.csv?.header !== undefined) return true
  const isTextAboveValues = (name: string): boolean =>
    Object.hasOwn(columnTypes, name) &&
    columnTypes[name] !== 'text' &&
    !/\d/.test(name) &&
    !VALUE_WORD.test(name)
  return Object.keys(table.columns).some((name) => isNamedByTest(name, policy) || isTextAboveValues(name))
}

/** Returns what reports, manifests and the history store about `table`. It contains no cell of a data row. */
export function describeTable(table: Table, scanResult: ScanResult, policy: FilePolicy): Dataset {
  const { rowCount, columnTypes = {}, layout, lineCounts } = scanResult
  const isConfirmed = !table.mayLackHeader && isHeaderConfirmed(table, scanResult, policy)
  const columns = Object.entries(table.columns).map(([name, column], index): [string, Column] => [
    isConfirmed ? name : table.mayLackHeader ? `column ${index + 1}` : maskColumnName(name, index),
    Object.hasOwn(columnTypes, name) ? { type: columnTypes[name], ...column } : column
  ])
  return {
    name: table.name,
    rows: rowCount,
    columns: table.hasUnknownColumns ? undefined : Object.fromEntries(columns),
    layout: layout && { delimiter: layout.delimiter, decimal: layout.decimal, header: layout.headerLine },
    lines: lineCounts
  }
}
