import type { Status } from '../../model/check.ts'
import type { Column } from '../../model/dataset.ts'
import { toCount } from '../../util/json.ts'
import { DAY, HOUR, MINUTE, parseTime } from '../../util/time.ts'
import type { SchemaDifferences } from '../shared/messages.ts'
import { parseNumber, type SodaResult, splitColumnList, unquoteIdentifier } from './result.ts'
import { ZERO_ROWS_EXPRESSION, parseExpression, isFailureCountMetric } from './v3-expression.ts'
import { parseV3Limits } from './limits.ts'

/** The messages after "Scan summary:", which are the same in the log and in the JSON's `logs`. */
export interface ScanSummary {
  results: SodaResult[]
  errorCount: number
  /** The closing line is present, and each section has the number of checks in its header. */
  isComplete: boolean
}

interface PrintedCheck {
  name: string
  status: Status
  dataset?: string
  partition?: string
  diagnostics: string[]
}

const STATUS_BY_OUTCOME: Record<string, Status> = {
  PASSED: 'pass',
  WARNED: 'warn',
  FAILED: 'fail',
  'NOT EVALUATED': 'error'
}
const SECTION_HEADER = /^(\d+)\/(\d+) checks? (PASSED|WARNED|FAILED|NOT EVALUATED):/
const CLOSING_LINE =
  /^(?:Oops! (?:(\d+) error)?|Only \d+ warning|All is good\.|Apart from the checks|No valid checks found)/

export function parseSummary(messages: string[]): ScanSummary | undefined {
  const start = messages.findIndex((message) => message.startsWith('Scan summary:'))
  if (start === -1) return undefined
  const printedChecks: PrintedCheck[] = []
  let outcome = ''
  let scope: { dataset?: string; partition?: string } = {}
  let [expectedCount, total, errorCount, isClosed, hasMatchingCounts] = [0, 0, 0, false, true]

  for (const message of messages.slice(start + 1)) {
    const indent = message.search(/[^ ]|$/)
    if (indent === 0) {
      const [section, closing] = [SECTION_HEADER.exec(message), CLOSING_LINE.exec(message)]
      if (section && !isClosed) {
        hasMatchingCounts &&= printedChecks.length === expectedCount
        expectedCount += Number(section[1])
        total = Number(section[2])
        outcome = section[3] ?? ''
      }
      errorCount = Math.max(errorCount, Number(closing?.[1] ?? /^(\d+) errors?\./.exec(message)?.[1] ?? 0))
      isClosed ||= closing !== null
      continue
    }
    const status = STATUS_BY_OUTCOME[outcome]
    if (!status || isClosed) continue
    // A name may contain any text, so only the last occurrence of the section's outcome marks a check.
    const outcomeIndex = message.lastIndexOf(` [${outcome}]`)
    if (outcomeIndex !== -1 && indent <= 6) {
      if (indent <= 4) scope = {}
      printedChecks.push({ name: message.slice(indent, outcomeIndex), status, ...scope, diagnostics: [] })
    } else if (indent <= 4) {
      const [, dataset = '', partition] =
        /^(.+?)(?: \[(.+)\])? in \S.*$/m.exec(message.trim().slice(0, 1000)) ?? []
      scope = { dataset: unquoteIdentifier(dataset), partition }
    } else printedChecks.at(-1)?.diagnostics.push(message.trim())
  }
  const isComplete =
    isClosed && hasMatchingCounts && printedChecks.length === expectedCount && expectedCount === total
  return {
    results: splitGroups(printedChecks.map(parsePrintedCheck), printedChecks, isComplete),
    errorCount,
    isComplete
  }
}

function parsePrintedCheck({
  name: printedName,
  status,
  dataset,
  partition,
  diagnostics
}: PrintedCheck): SodaResult {
  // With -V the name is followed by the file that defines the check.
  const [suffix = '', file] = / \[([^[\]]+\.ya?ml)\]$/.exec(printedName) ?? []
  const name = printedName.slice(0, printedName.length - suffix.length).trim()
  const diagnosticValues = new Map(
    diagnostics.map((line) => [line.split(/: | = /, 1)[0], line.replace(/^.*?(: | = )/, '')])
  )
  const getCount = (key: string): number | undefined => toCount(parseNumber(diagnosticValues.get(key)))
  const { metric, kind, column, target } = parseExpression(name)
  const value = parseNumber(diagnosticValues.get('check_value') ?? diagnosticValues.get('value'))
  const result: SodaResult = {
    name,
    status,
    kind,
    dataset,
    partition,
    column,
    metric,
    target,
    value,
    location: file ? { file } : undefined
  }

  if (diagnosticValues.has('schema_measured')) {
    return {
      ...result,
      kind: 'schema',
      schema: parseSchemaDifferences(diagnostics),
      columns: parseSchemaDiagnostic(diagnosticValues.get('schema_measured'))
    }
  }
  if (status === 'error') return result
  if (status !== 'pass') result.limits = parseV3Limits(name, status)
  if (diagnosticValues.has('freshness')) {
    const newest = parseTime(diagnosticValues.get('max_column_timestamp_utc'))
    return { ...result, kind: 'freshness', age: parseAge(diagnosticValues.get('freshness')), newest }
  }
  if (diagnosticValues.has('failed_rows_sample_ref') && !metric)
    return { ...result, kind: 'logic', failures: toCount(value) }
  if (metric === 'row_count')
    return {
      ...result,
      measuredRowCount: toCount(value),
      rows: name === ZERO_ROWS_EXPRESSION ? undefined : toCount(value)
    }
  const countKey = ['missing_count', 'invalid_count', 'duplicate_count'].find((key) =>
    diagnosticValues.has(key)
  )
  return {
    ...result,
    failures: isFailureCountMetric(metric)
      ? toCount(value)
      : countKey === undefined
        ? undefined
        : getCount(countKey),
    isDistinctValueCount: (countKey ?? metric) === 'duplicate_count',
    total: getCount('row_count')
  }
}

/** Parses a Python timedelta, such as "3 days, 3:01:05.3", to milliseconds. */
function parseAge(text = ''): number | null {
  const [matched, days = 0, hours, minutes, seconds] =
    /^(?:(-?\d+) days?, )?(\d+):(\d+):([\d.]+)/.exec(text) ?? []
  return matched
    ? Number(days) * DAY + Number(hours) * HOUR + Number(minutes) * MINUTE + Number(seconds) * 1000
    : null
}

const parseBracketedList = (text = ''): string[] => splitColumnList(text.replace(/^\[|\]$/g, ''))

function parseSchemaDiagnostic(text: string | undefined): Record<string, Column> | undefined {
  const pairs = parseBracketedList(text).map((pair) => /^(\S+) (.+)$/.exec(pair) ?? [])
  if (pairs.length === 0) return undefined
  return Object.fromEntries(pairs.map(([, name = '', type]) => [name, { type }]))
}

function parseSchemaDifferences(diagnostics: string[]): SchemaDifferences {
  const collectColumns = (pattern: RegExp): string[] =>
    diagnostics.flatMap((line) => parseBracketedList(pattern.exec(line)?.[1]))
  return {
    missing: collectColumns(/_missing_column_names = (.*)/),
    unexpected: collectColumns(/_forbidden_present_column_names = (.*)/),
    retyped: collectColumns(/^[a-z]+_column_type_mismatch\[(.*?)\]/),
    moved: collectColumns(/^[a-z]+_column_index_mismatch\[(.*?)\]/)
  }
}

/**
 * A "group by" check is printed once per group as "name [values]", with no other marker. A bracket is treated
 * as a group key if other checks differ only in it, or if the dataset has a possible parent check (a custom
 * name and no diagnostics). In an incomplete summary, every bracket is treated as a group key.
 */
function splitGroups(
  results: SodaResult[],
  printedChecks: PrintedCheck[],
  isComplete: boolean
): SodaResult[] {
  const isPossibleParent = ({ kind }: SodaResult, index: number): boolean =>
    kind === 'other' && printedChecks[index]?.diagnostics.length === 0
  const parents = Map.groupBy(results.filter(isPossibleParent), ({ dataset }) => dataset)
  const getBaseName = (name: string): string => name.slice(0, name.indexOf(' ['))
  const bracketedResults = results.filter(({ name }) => name.endsWith(']') && name.includes(' ['))
  for (const siblings of Map.groupBy(
    bracketedResults,
    ({ dataset, name }) => `${dataset}\n${getBaseName(name)}`
  ).values()) {
    for (const result of siblings) {
      const hasParent = parents.get(result.dataset)?.some((parent) => parent !== result)
      if (isComplete && siblings.length === 1 && !hasParent) continue
      result.group = result.name.slice(getBaseName(result.name).length + 2, -1)
      result.name = getBaseName(result.name)
    }
  }
  return results
}

/** Sets `error` on each unevaluated check to the query error that names the check or its dataset. */
export function attachErrors(results: SodaResult[], errors: string[]): void {
  const failedQueries = errors.filter((error) => error.startsWith('Query execution error')).slice(0, 100)
  for (const result of results.filter(({ status }) => status === 'error')) {
    const findQueryError = (text: string): string | undefined =>
      failedQueries.find((error) => error.split(': ', 1)[0]?.includes(text))
    result.error = findQueryError(`[${result.name}]`) ?? findQueryError(`.${result.dataset}.`)
  }
}
