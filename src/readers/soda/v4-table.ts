import type { Kind, Status } from '../../model/check.ts'
import type { Column } from '../../model/dataset.ts'
import { toCount } from '../../util/json.ts'
import { parseDuration } from '../../util/time.ts'
import { inferKind } from '../shared/kinds.ts'
import { parseNumber, type SodaResult, splitColumnList, unquoteIdentifier } from './result.ts'
import { parseV4Limits } from './limits.ts'

/** A row of the results table: maps each column header to the lines of its cell. */
type Row = Map<string, string[]>

const STATUS_BY_OUTCOME: Record<string, Status> = {
  PASSED: 'pass',
  FAILED: 'fail',
  WARN: 'warn',
  NOT_EVALUATED: 'error',
  EXCLUDED: 'skipped'
}

/** A "|" in a check name is not escaped, so surplus separators are assigned to the name cell. */
function splitCells(line: string, columnCount: number): string[] {
  const parts = line.trim().slice(1, -1).split('|')
  const nameEndIndex = parts.length - (columnCount - 2)
  return [parts[0] ?? '', parts.slice(1, nameEndIndex).join('|'), ...parts.slice(nameEndIndex)].map((cell) =>
    cell.trim()
  )
}

function parseRows(lines: string[]): Row[] {
  const rows: Row[] = []
  let headers: string[] | undefined
  let row: Row | undefined
  for (const line of lines) {
    if (line.startsWith('+')) row = undefined
    else if (!line.startsWith('|')) continue
    else if (!headers)
      headers = line
        .trim()
        .slice(1, -1)
        .split('|')
        .map((header) => header.trim())
    else {
      if (!row) rows.push((row = new Map(headers.map((header) => [header, []]))))
      for (const [index, cell] of splitCells(line, headers.length).entries()) {
        if (cell) row.get(headers[index] ?? '')?.push(cell)
      }
    }
  }
  return rows
}

/** In order of precedence. missing_count is last because other check types also report it. */
const FAILURE_COUNT_KEYS = ['failed_rows_count', 'invalid_count', 'duplicate_count', 'missing_count']
const DEFAULT_NAMES: [RegExp, Kind][] = [
  [/^No missing values/, 'completeness'],
  [/^No invalid values|^Metric function meets/, 'validity'],
  [/^No duplicate values/, 'uniqueness'],
  [/^Row count meets/, 'volume'],
  [/^Schema matches/, 'schema'],
  [/^Data is fresh/, 'freshness']
]

function inferCheckKind(
  name: string,
  row: Row,
  diagnostics: Map<string, string>,
  column: string | undefined
): Kind {
  const keys = [...diagnostics.keys()]
  const typeName =
    row.get('Check Type')?.[0] ??
    FAILURE_COUNT_KEYS.find((key) => diagnostics.has(key)) ??
    keys.find((key) => /^freshness|^(min|max|avg|sum)(_length)?$/.test(key))
  if (typeName) return inferKind(typeName)
  const defaultNameEntry = DEFAULT_NAMES.find(([pattern]) => pattern.test(name))
  if (defaultNameEntry) return defaultNameEntry[1]
  if (keys.some((key) => /columns|mismatches/i.test(key))) return 'schema'
  const hasOnlyRowCounts = keys.sort().join() === 'check_rows_tested,dataset_rows_tested'
  return hasOnlyRowCounts && !column && diagnostics.get('check_rows_tested') !== 'None' ? 'volume' : 'other'
}

/** Parses "key: value" lines. With -v, a list is a "key:" line followed by one "- item" line per item. */
function parseDiagnostics(lines: string[]): Map<string, string> {
  const diagnostics = new Map<string, string>()
  let key = ''
  for (const line of lines) {
    const isItem = line.startsWith('- ')
    if (!isItem) key = line.split(':', 1)[0] ?? ''
    const previousItems = isItem && diagnostics.get(key)
    diagnostics.set(
      key,
      (previousItems ? `${previousItems}, ` : '') + line.slice(isItem ? 2 : key.length + 2)
    )
  }
  return diagnostics
}

/** Parses a column list such as "id(integer), amount(decimal(10, 2))". */
function parseActualSchema(schema: string | undefined): Record<string, Column> | undefined {
  if (!schema) return undefined
  const columns = splitColumnList(schema).map((column): [string, Column] => {
    const parenthesisIndex = column.indexOf('(')
    return parenthesisIndex === -1
      ? [column, {}]
      : [column.slice(0, parenthesisIndex), { type: column.slice(parenthesisIndex + 1, -1) }]
  })
  return Object.fromEntries(columns)
}

function parseResultRow(row: Row, status: Status, dataset: string, column: string | undefined): SodaResult {
  const name = row.get('Check')?.join(' ') ?? ''
  const diagnostics = parseDiagnostics(row.get('Diagnostics') ?? row.get('Details') ?? [])
  const getCount = (key = ''): number | undefined => toCount(parseNumber(diagnostics.get(key)))
  const getColumnNames = (key: string): string[] => splitColumnList(diagnostics.get(key) ?? '')
  const kind = inferCheckKind(name, row, diagnostics, column)
  const result: SodaResult = {
    name,
    status,
    kind,
    dataset,
    column,
    qualifier: column,
    threshold: row.get('Threshold')?.join(),
    columns: parseActualSchema(diagnostics.get('Actual schema')),
    rows: getCount('dataset_rows_tested')
  }
  if (status === 'error' || status === 'skipped') return result

  const [metric = '', value] = [...diagnostics].find(([key]) => !key.endsWith('_rows_tested')) ?? []
  const unit = /^freshness_in_(\w+)/.exec(metric)?.[1]
  return {
    ...result,
    value: parseNumber(value),
    failures: getCount(FAILURE_COUNT_KEYS.find((key) => diagnostics.has(key))),
    total: getCount('check_rows_tested'),
    measuredRowCount: kind === 'volume' ? getCount('check_rows_tested') : undefined,
    age: unit === undefined ? undefined : (parseDuration(`${value} ${unit}`) ?? null),
    limits: parseV4Limits(
      row.get('Threshold') ?? [],
      unit === undefined ? 1 : (parseDuration(`1 ${unit}`) ?? 1)
    ),
    schema: {
      missing: getColumnNames('Missing columns'),
      unexpected: getColumnNames('Present, not expected columns'),
      retyped: getColumnNames('Data type mismatches').map((mismatch) => mismatch.split(':', 1)[0] ?? '')
    }
  }
}

/** A row with an unknown outcome is omitted, so the caller's comparison with the summary counts fails. */
export function parseResultsTable(lines: string[], dataset: string): SodaResult[] {
  let column: string | undefined
  return parseRows(lines).flatMap((row) => {
    const cell = row.get('Column')?.[0]
    // An empty cell repeats the column of the previous row.
    if (cell) column = cell === '[dataset-level]' ? undefined : unquoteIdentifier(cell)
    const status = STATUS_BY_OUTCOME[/(?<![A-Z_])[A-Z_]+$/.exec(row.get('Outcome')?.[0] ?? '')?.[0] ?? '']
    return status ? [parseResultRow(row, status, dataset, column)] : []
  })
}
