import { isObject, toArray, toObject } from '../../util/json.ts'

export const GX_RESULT_KEY =
  /["'](?:expectation_config|expectation_type|evaluated_expectations|validation_results)["']:/

export const PROGRESS_PREFIX = 'Calculating Metrics:'

/** Maximum length of a log that ends inside its first `PROGRESS_PREFIX`, including line break characters. */
export const MAX_PARTIAL_PREFIX_LENGTH = PROGRESS_PREFIX.length + 2

/** May return false positives. */
export const isPossibleGxLog = (text: string): boolean =>
  text.length <= MAX_PARTIAL_PREFIX_LENGTH || text.includes(PROGRESS_PREFIX) || GX_RESULT_KEY.test(text)

/** Matches a suite definition, and also `describe()` output. */
export const hasExpectationList = (document: unknown): boolean =>
  Array.isArray(toObject(document).expectations)

const isExpectationResult = (value: unknown): boolean => 'expectation_config' in toObject(value)

const isCustomFormat = (value: unknown): boolean =>
  'check_id' in toObject(value) || toArray(toObject(value).checks).some(isCustomFormat)

/** Matches an error object that a script stored instead of a suite result, or another engine's output. */
const hasOutcomeKey = (value: unknown): boolean =>
  ['error', 'exception', 'success', 'checks', 'results'].some((key) => toObject(value)[key] != null)

export function isSuiteResult(value: unknown): boolean {
  const { results, expectations, statistics, success } = toObject(value)
  if (Array.isArray(expectations)) return isObject(statistics) || success !== undefined
  return (
    Array.isArray(results) &&
    ('evaluated_expectations' in toObject(statistics) || results.some(isExpectationResult))
  )
}

/** Finds the suite results in any supported document structure. Undefined if `document` is not GX output. */
export function findSuiteResults(document: unknown, depth = 0): unknown[] | undefined {
  // A file in the custom format may embed the GX results that it was converted from.
  if (isCustomFormat(document) || (Array.isArray(document) && document.some(isCustomFormat))) return undefined
  if (isSuiteResult(document)) return [document]
  if (isExpectationResult(document)) return [{ results: [document] }]
  if (Array.isArray(document) && document.some(isExpectationResult)) return [{ results: document }]
  if (depth > 3) return undefined

  const {
    validation_results: describedResults,
    run_results: resultsByIdentifier,
    validation_result: singleResult
  } = toObject(document)
  if (Array.isArray(describedResults) && 'success' in toObject(document)) return toArray(describedResults)
  const nestedDocument = singleResult ?? resultsByIdentifier
  if (nestedDocument !== undefined) return findSuiteResults(nestedDocument, depth + 1)

  const members: unknown[] = Array.isArray(document) ? document : Object.values(toObject(document))
  const memberResults = members.map((member) =>
    typeof member === 'object' ? findSuiteResults(member, depth + 1) : undefined
  )
  if (memberResults.every((suites) => suites === undefined)) return undefined
  // An array element, or the value of a GX identifier key, is expected to be a suite result.
  const keys = Object.keys(toObject(document))
  const isResultExpected = (index: number): boolean =>
    Array.isArray(document) ||
    keys[index]?.startsWith('ValidationResultIdentifier') ||
    hasOutcomeKey(members[index])
  return memberResults.flatMap((suites, index) => suites ?? (isResultExpected(index) ? [members[index]] : []))
}
