import { isObject, toObject, toTextList } from '../../util/json.ts'
import { hasCommonName, maskColumnNames } from '../shared/schema-differences.ts'
import type { Expectation } from './expectation.ts'
import { METADATA_EXPECTATIONS } from './messages.ts'

/** Masks the observed column names in place if no expected column is among them. */
export function maskHeaderlessColumns(expectations: Expectation[]): void {
  for (const { type = '', kwargs, result } of expectations) {
    if (!METADATA_EXPECTATIONS.columns.test(type)) continue
    const expectedNames = toTextList(kwargs.column_list ?? kwargs.column_set)
    const { mismatched } = toObject(result.details)
    const observedNames = toTextList(result.observed_value)
    const isAnyPresent = isObject(mismatched)
      ? expectedNames.length > toTextList(mismatched.missing).length
      : hasCommonName(expectedNames, observedNames)
    if (isAnyPresent || expectedNames.length === 0) continue
    result.observed_value = maskColumnNames(observedNames)
    if (isObject(mismatched)) mismatched.unexpected = maskColumnNames(toTextList(mismatched.unexpected))
  }
}
