import type { ExitCodeMeanings } from '../../model/engine-traits.ts'
import type { EngineRun } from '../../model/evidence.ts'
import { formatCount, formatNumber } from '../../util/format.ts'
import { datacontractReader } from '../datacontract/index.ts'
import type { Suite } from './parse.ts'

const PYTEST_SUITE_NAMES = new Set<string | undefined>(['pytest', 'pytest tests'])
const PYTEST_SUITE_ATTRIBUTES = new Set(
  'name errors failures skipped skips tests time timestamp hostname'.split(' ')
)

/** Runners differ: Mocha exits with the number of failures, CTest with 8, and make with 2. */
const NON_SIGNAL_CODES = Array.from({ length: 125 }, (_, index) => index + 1)
const OTHER_RUNNER_EXIT_CODES: ExitCodeMeanings = {
  failure: NON_SIGNAL_CODES,
  warning: NON_SIGNAL_CODES,
  crashDescription: 'the test runner did not finish'
}

/** Whether pytest cannot have written `suite`, whatever its `junit_suite_name` is. */
function isFromOtherRunner({ tag, attributes, parent }: Suite): boolean {
  if (tag === 'testsuites') return Object.keys(attributes).length > 0
  // pytest 5.1 added both `timestamp` and the root element `testsuites`.
  if (!parent && attributes.timestamp !== undefined && attributes.tests !== undefined) return true
  return Object.keys(attributes).some((name) => !PYTEST_SUITE_ATTRIBUTES.has(name))
}

export interface RunnerDetector {
  addSuite(suite: Suite): void
  /** Omits `exitCodes` if the runner may be pytest, so that the reader's trait applies. */
  describeRunner(): Pick<EngineRun, 'exitCodes' | 'completeness'>
}

/** Infers from the suites of a document what its runner's exit codes mean, and whether the runner stopped early. */
export function createRunnerDetector(): RunnerDetector {
  let [isPytest, isContract, isOtherRunner] = [false, false, false]
  let executedCount = 0
  let caseCount = 0
  let rootAttributes: Suite['attributes'] = {}
  return {
    addSuite(suite) {
      isPytest ||= PYTEST_SUITE_NAMES.has(suite.attributes.name)
      isContract ||= suite.properties?.has('datacontractid') === true
      isOtherRunner ||= isFromOtherRunner(suite)
      caseCount += suite.cases.length
      for (const { resultElements } of suite.cases)
        if (!resultElements?.some(({ tag }) => tag === 'skipped')) executedCount++
      if (!suite.parent) rootAttributes = suite.attributes
    },
    describeRunner() {
      if (isContract) return { exitCodes: datacontractReader.traits?.exitCodes }
      // pytest's `tests` includes subtests, which have no test case.
      if (isPytest || !isOtherRunner) return {}
      const { tests, skipped = 0, disabled = 0 } = rootAttributes
      // A runner may count skipped tests and omit their test cases.
      const isTruncated =
        Number(tests) > caseCount && Number(tests) - Number(skipped) - Number(disabled) > executedCount
      const reason = `the document declares ${formatCount(Number(tests), 'test')} and contains ${formatNumber(caseCount)}`
      return {
        exitCodes: OTHER_RUNNER_EXIT_CODES,
        completeness: isTruncated ? { is: 'incomplete', reason } : undefined
      }
    }
  }
}
