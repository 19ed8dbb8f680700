import type { Kind, Status } from '../../model/check.ts'
import type { CountUnit } from '../../model/failure-count.ts'
import { toCount, toText, type JsonObject } from '../../util/json.ts'

/** Generic tests whose query returns one row for each distinct value or combination. */
const DISTINCT_VALUE_TESTS =
  /^(unique(_where|_combination_of_columns)?|(not_)?accepted_values|cardinality_equality|functional_dependency|expect_(column_values|compound_columns)_to_be_unique|expect_column_distinct_values_\w+)$/

/** Generic tests whose query returns one row for a failed aggregate, however far it is off. */
const AGGREGATE_TESTS =
  /^(at_least_one|not_constant|not_null_proportion|expect_(table|grouped|multicolumn_sum)_\w+|expect_column_(max|min|mean|median|sum|stdev|quantile|proportion|unique_value_count|distinct_count|most_common)_\w+)$/
const AGGREGATE_KINDS = new Set<Kind>(['freshness', 'volume', 'drift'])

/** The following patterns match a `fail_calc` in lower case, without whitespace. */
const COUNTS_RESULT_ROWS = /^count\((\*|1)\)$/
/** The sum of the count column of `unique`, `accepted_values` or dbt_utils' row count tests, with a default of 0. */
const SUMS_ROW_COUNTS =
  /^(?:coalesce\(|casewhencount\(\*\)>0then)?sum\((?:n_records|coalesce\((?:diff_count|row_count_delta),0\))\)(?:,0\)|else0end)?$/
const COUNTS_OTHERWISE = /^count\([^()]*\)$/

export interface TestDefinition {
  type?: string
  kind: Kind
  config: JsonObject
}

/** What a test's `fail_calc` computes. A `value`, such as a maximum, can be a cell value. */
export function classifyFailCalc({
  fail_calc
}: JsonObject): 'result rows' | 'table rows' | 'count' | 'value' {
  const expression = toText(fail_calc)?.toLowerCase().replace(/\s+/g, '') ?? 'count(*)'
  if (COUNTS_RESULT_ROWS.test(expression)) return 'result rows'
  if (SUMS_ROW_COUNTS.test(expression)) return 'table rows'
  return COUNTS_OTHERWISE.test(expression) ? 'count' : 'value'
}

/** Returns the unit of `count(*)` over the query of a test. */
export function getQueryUnit(type: string | undefined, kind: Kind): CountUnit {
  if (type === undefined) return 'rows'
  if (DISTINCT_VALUE_TESTS.test(type)) return 'values'
  return AGGREGATE_TESTS.test(type) || AGGREGATE_KINDS.has(kind) ? 'unknown' : 'rows'
}

/** Returns the unit of a data test's `failures`. dbt 2 reports a crashed test as one failing row. */
export function getTestUnit(
  { type, kind, config }: TestDefinition,
  failures: number | undefined,
  isDbt2: boolean
): CountUnit {
  const calculation = classifyFailCalc(config)
  if (isDbt2 && failures === 1) return 'ambiguous'
  if (calculation === 'count' || calculation === 'value') return 'custom'
  if (failures === undefined) return 'unknown'
  const unit = calculation === 'table rows' ? 'rows' : getQueryUnit(type, kind)
  return unit === 'rows' && failures >= (toCount(config.limit) ?? Infinity) ? 'capped' : unit
}

/** Evaluates a `warn_if` or `error_if`. Returns undefined unless it is one comparison with an integer. */
export function evaluateThreshold(condition: unknown, failures: number): boolean | undefined {
  const [, operator, digits] = /^\s*(!=|<>|[<>]=?|=)\s*(\d+)\s*$/.exec(toText(condition) ?? '!= 0') ?? []
  if (operator === undefined) return undefined
  const difference = failures - Number(digits)
  if (operator === '!=') return difference !== 0
  return operator.includes(difference === 0 ? '=' : difference > 0 ? '>' : '<')
}

/** Whether dbt 2 reported a crash as a failure or warning: its count cannot give that `status` under the thresholds. */
export function isCrashReportedAsFailure(
  status: Status,
  failures: number | undefined,
  config: JsonObject
): boolean {
  if ((status !== 'fail' && status !== 'warn') || failures === undefined || failures > 1) return false
  return evaluateThreshold(status === 'warn' ? config.warn_if : config.error_if, failures) === false
}
