import type { Suite, TestCase } from './parse.ts'

const hasPassed = ({ resultElements, status, result }: TestCase): boolean =>
  (resultElements ?? status ?? result) === undefined

const getTestKey = ({ classname, name }: TestCase): string => `${classname}\0${name}`

/**
 * Returns the test cases without the failed attempts that were retried. pytest-rerunfailures writes each as an
 * empty test case before the final attempt, and omits it from the suite's `tests`.
 */
export function excludeRetriedAttempts({ attributes, cases }: Suite): TestCase[] {
  if (!(Number(attributes.tests) < cases.length)) return cases
  const finalAttempts = new Map(cases.map((testcase) => [getTestKey(testcase), testcase]))
  return cases.filter(
    (testcase) => !hasPassed(testcase) || finalAttempts.get(getTestKey(testcase)) === testcase
  )
}

/** Returns the number of tests that passed only after a retried attempt. */
export function countRetriedPasses(suite: Suite): number {
  const finalAttempts = excludeRetriedAttempts(suite)
  if (finalAttempts.length === suite.cases.length) return 0
  const retriedKeys = new Set(
    new Set(suite.cases).difference(new Set(finalAttempts)).values().map(getTestKey)
  )
  return finalAttempts.filter((testcase) => hasPassed(testcase) && retriedKeys.has(getTestKey(testcase)))
    .length
}
