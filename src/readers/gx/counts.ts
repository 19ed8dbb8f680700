import type { Check } from '../../model/check.ts'
import { computeLimitMiss } from '../../model/failure-count.ts'
import { toNumber, toObject } from '../../util/json.ts'
import { measureSchemaMiss } from '../shared/schema-differences.ts'
import type { Expectation } from './expectation.ts'
import { getColumnDifferences, getObservedCount, METADATA_EXPECTATIONS } from './messages.ts'

/** GX 1.2.0 reports the count of a query's rows as text, and fetches at most 200 rows. */
const CAPPED_QUERY_RESULT = /^200 unexpected rows/

/** Returns the unit of a failed expectation's count and, for a limit, how far it is missed. */
export function measureFailure(
  expectation: Expectation,
  failures: number | undefined
): Pick<Check, 'missed_by' | 'unit'> {
  const { type = '', kwargs, result } = expectation
  if (type.startsWith('expect_column_distinct_values_')) return { unit: 'values' }
  if (failures !== undefined)
    return { unit: CAPPED_QUERY_RESULT.test(String(result.observed_value)) ? 'capped' : 'rows' }
  if (METADATA_EXPECTATIONS.columns.test(type)) return measureSchemaMiss(getColumnDifferences(expectation))
  if (type === 'expect_column_to_exist' || METADATA_EXPECTATIONS.type.test(type)) return { unit: 'cases' }

  const isRowCount = METADATA_EXPECTATIONS.rows.test(type)
  const observedCount = getObservedCount(expectation)
  if (observedCount === undefined || !(isRowCount || METADATA_EXPECTATIONS.columnCount.test(type)))
    return { unit: 'unknown' }
  const exactCount = toNumber(kwargs.value ?? toObject(result.observed_value).other)
  const limits = {
    min: exactCount ?? toNumber(kwargs.min_value),
    max: exactCount ?? toNumber(kwargs.max_value)
  }
  if ((limits.min ?? limits.max) === undefined) return { unit: 'unknown' }
  return { missed_by: computeLimitMiss(observedCount, limits), unit: isRowCount ? 'rows' : 'columns' }
}
