import type { Kind } from '../../model/check.ts'
import { toArray, toCount, toNumber, toObject, toText, toTextList, isObject } from '../../util/json.ts'
import { formatCount, formatList, formatNumber } from '../../util/format.ts'
import {
  formatFailingRows,
  OUT_OF_BOUNDS_MESSAGE,
  formatUnacceptedValues,
  formatRowCount,
  formatSchemaDifferences,
  type SchemaDifferences,
  appendObservedValue
} from '../shared/messages.ts'
import type { Expectation } from './expectation.ts'

/** The expectation types whose `observed_value` is table metadata and never a cell value. */
export const METADATA_EXPECTATIONS = {
  columns: /^expect_table_columns_to_match_(ordered_list|set)$/,
  type: /^expect_column_(values_to_be_(of_type|in_type_list)|type_to_be)$/,
  rows: /^expect_table_row_count_to_(be_between|equal|equal_other_table)$/,
  columnCount: /^expect_table_column_count_to_(be_between|equal)$/
}

export const getObservedCount = ({ result: { observed_value: observed } }: Expectation): number | undefined =>
  toCount(isObject(observed) ? observed.self : observed)

export function getColumnDifferences({ kwargs, result }: Expectation): SchemaDifferences {
  const { mismatched } = toObject(result.details)
  if (isObject(mismatched)) {
    const unexpected = kwargs.exact_match === false ? [] : toTextList(mismatched.unexpected)
    return { missing: toTextList(mismatched.missing), unexpected }
  }
  const actual = toTextList(result.observed_value)
  const expected = toTextList(kwargs.column_list ?? kwargs.column_set)
  if (actual.length === 0) return {}
  const subtractNames = (names: string[], excludedNames: string[]): string[] => {
    const excludedKeys = new Set(excludedNames.map((name) => name.toLowerCase()))
    return names.filter((name) => !excludedKeys.has(name.toLowerCase()))
  }
  const [missing, unexpected] = [subtractNames(expected, actual), subtractNames(actual, expected)]
  const moved =
    missing.length + unexpected.length > 0 ? [] : actual.filter((name, index) => name !== expected[index])
  return { missing, unexpected, moved }
}

function formatTypeMessage({ kwargs, result }: Expectation): string {
  const actual = toText(result.observed_value)
  const expected = toTextList(kwargs.type_ ?? kwargs.type_list).join(' or ')
  return actual && expected ? `The type is ${actual}, not ${expected}` : 'The type is wrong'
}

function formatExpectedCount({ kwargs, result }: Expectation): string {
  const exactly = kwargs.value ?? toObject(result.observed_value).other
  const limits = Object.entries({ 'at least': kwargs.min_value, 'at most': kwargs.max_value, exactly })
    .filter(([, limit]) => toNumber(limit) !== undefined)
    .map(([bound, limit]) => `${bound} ${formatNumber(Number(limit))}`)
  return limits.length > 0 ? `; expected ${limits.join(' and ')}` : ''
}

function formatDistinctValuesMessage({ result }: Expectation): string {
  const [unexpectedCount, missingCount] = [toCount(result.unexpected_count), toCount(result.missing_count)]
  const descriptions = [
    unexpectedCount && formatUnacceptedValues(unexpectedCount),
    missingCount && `${formatCount(missingCount, 'required value is', 'required values are')} absent`
  ]
  return descriptions.filter(Boolean).join('; ') || 'The distinct values are not as expected'
}

/** Undefined unless the expectation checks table metadata, which can be reported without cell values. */
function formatMetadataMessage(expectation: Expectation): string | undefined {
  const { type = '', kwargs } = expectation
  const observedCount = getObservedCount(expectation)
  if (type === 'expect_column_to_exist')
    return `The column does not exist${toCount(kwargs.column_index) === undefined ? '' : ` at position ${String(kwargs.column_index)}`}`
  if (METADATA_EXPECTATIONS.type.test(type)) return formatTypeMessage(expectation)
  if (METADATA_EXPECTATIONS.columns.test(type))
    return formatSchemaDifferences(getColumnDifferences(expectation))
  if (observedCount === undefined) return undefined
  if (METADATA_EXPECTATIONS.rows.test(type))
    return formatRowCount(observedCount) + formatExpectedCount(expectation)
  return METADATA_EXPECTATIONS.columnCount.test(type)
    ? `Found ${formatCount(observedCount, 'column')}${formatExpectedCount(expectation)}`
    : undefined
}

const NO_VALUE_MESSAGE = 'No value could be measured, as happens if no row or too few rows have a value'

/** An aggregate over no value is null or NaT. For quantiles, each of `values` is. */
function hasNoMeasurement(observed: unknown): boolean {
  const { values } = toObject(observed)
  if (Array.isArray(values)) return values.every(hasNoMeasurement)
  return observed === null || observed === 'NaT'
}

export function formatFailureMessage(
  expectation: Expectation,
  kind: Kind,
  failures: number | undefined,
  showValues: boolean
): string {
  const { type = '', kwargs, result } = expectation
  const samples = result.partial_unexpected_list ?? toObject(result.details).unexpected_rows
  const observed = samples ? toArray(samples).slice(0, 5) : result.observed_value
  if (type.startsWith('expect_column_distinct_values_'))
    return appendObservedValue(formatDistinctValuesMessage(expectation), observed, showValues)
  if (failures !== undefined) {
    // The subject of a multi-column check is only the dataset, so the message lists the columns.
    const columns = toTextList(kwargs.column_list ?? [kwargs.column_A, kwargs.column_B])
    const message =
      formatFailingRows({ kind, type }, failures, toCount(result.element_count)) +
      (columns.length > 0 ? ` in ${formatList(columns)}` : '') +
      (kwargs.row_condition ? ', under a row condition' : '')
    return appendObservedValue(message, samples && observed, showValues)
  }
  const isMetric = 'observed_value' in result && !type.endsWith('_set')
  return (
    formatMetadataMessage(expectation) ??
    appendObservedValue(
      !isMetric
        ? 'The expectation was not met'
        : hasNoMeasurement(observed)
          ? NO_VALUE_MESSAGE
          : OUT_OF_BOUNDS_MESSAGE,
      observed,
      showValues
    )
  )
}
