import type { Check, Status } from '../../model/check.ts'
import { truncateText } from '../../util/format.ts'
import { formatEngineError } from '../../util/engine-errors.ts'
import type { ResultElement, TestCase } from './parse.ts'

export type TestResult = Pick<Check, 'status' | 'failures' | 'unit' | 'total' | 'message'>

const LOG_NAME = "the test runner's log"
const PASSED: TestResult = { status: 'pass', failures: 0 }
const SKIPPED: TestResult = { status: 'skipped' }

/** CTest, GoogleTest and Behave put the outcome in an attribute. */
function parseStatusAttribute(value: string | undefined): Status | undefined {
  if (!value) return undefined
  if (/^fail/i.test(value)) return 'fail'
  if (/^(error|broken|abort|time)/i.test(value)) return 'error'
  return /^(skip|notrun|disabled|suppressed|untested|ignored|pending)/i.test(value) ? 'skipped' : undefined
}

const getElementText = (element: ResultElement | undefined): string =>
  element?.attributes.message || (element?.body ?? '')

export const createErrorResult = (element: ResultElement | undefined, showValues: boolean): TestResult => ({
  status: 'error',
  message:
    getElementText(element) === 'collection failure' && !showValues
      ? `The test file could not be loaded, so its tests never ran. See ${LOG_NAME} for the full error.`
      : formatEngineError([element?.attributes.message, element?.body].join('\n'), LOG_NAME, showValues)
})

function createFailureResult(element: ResultElement | undefined, showValues: boolean): TestResult {
  const text = showValues ? truncateText(getElementText(element).trim(), 4000) : ''
  return {
    status: 'fail',
    failures: 1,
    unit: 'cases',
    message: text ? `The test failed: ${text}` : `The test failed. See ${LOG_NAME} for the assertion.`
  }
}

export function parseTestResult(
  { status, result, resultElements }: TestCase,
  showValues: boolean
): TestResult {
  const attributeStatus = parseStatusAttribute(status) ?? parseStatusAttribute(result)
  if (!resultElements && !attributeStatus) return PASSED
  const findElement = (expectedTag: string): ResultElement | undefined =>
    resultElements?.find(({ tag }) => tag === expectedTag)
  const [error, failure, skipped] = ['error', 'failure', 'skipped'].map(findElement)
  // Node's test runner also writes the expected failure of a "todo" test.
  if (skipped?.attributes.type === 'todo') return SKIPPED
  if (error || (attributeStatus === 'error' && !failure)) return createErrorResult(error, showValues)
  if (failure || attributeStatus === 'fail') return createFailureResult(failure, showValues)
  if (skipped || attributeStatus === 'skipped') return SKIPPED
  return {
    status: 'warn',
    failures: 1,
    unit: 'cases',
    message: 'The test failed, then passed when it was run again'
  }
}
