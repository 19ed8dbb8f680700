import { type Check, isFailing } from '../../model/check.ts'
import type { EvidenceError, ParseResult } from '../../model/evidence.ts'
import type { ParseContext } from '../../model/reader.ts'
import { concatArrays } from '../../util/arrays.ts'
import { formatCount } from '../../util/format.ts'
import { parseRunTime, selectOldestTime } from '../shared/run-time.ts'
import { parseSuites } from './parse.ts'
import { countRetriedPasses } from './retries.ts'
import { createRunnerDetector } from './runner.ts'
import { createSuiteChecks } from './suite.ts'

const INCOMPLETE_RESULT_ERROR: EvidenceError = {
  code: 'incomplete result',
  message:
    'A suite has "failures" or "errors" above 0, but no test case has a failure or an error. See the test runner\'s log, and rerun the tests.'
}

export function parseJunitDocument(xml: string, context: ParseContext): ParseResult {
  const checksBySuite: Check[][] = []
  const timestamps = new Set<string | undefined>()
  const runnerDetector = createRunnerDetector()
  let retriedPassCount = 0
  let hasFailureTotal = false
  let hasFailureElement = false

  const syntaxError = parseSuites(xml, (suite) => {
    const { timestamp, failures, errors } = suite.attributes
    checksBySuite.push(createSuiteChecks(suite, context))
    retriedPassCount += countRetriedPasses(suite)
    timestamps.add(timestamp)
    runnerDetector.addSuite(suite)
    hasFailureTotal ||= Number(failures) > 0 || Number(errors) > 0
    hasFailureElement ||= suite.cases.some(({ resultElements }) =>
      resultElements?.some(({ tag }) => tag === 'failure')
    )
  })
  if (syntaxError) {
    const message = `The file ${syntaxError}. Check that the step that writes it completed, and that nothing else writes to it.`
    return { is: 'unreadable', message }
  }
  const checks = concatArrays(checksBySuite)
  // A file may combine several runs, so the oldest timestamp determines whether it is stale.
  const runTime = selectOldestTime([...timestamps].map((timestamp) => parseRunTime(timestamp)))
  const evidenceErrors =
    hasFailureTotal && !hasFailureElement && !checks.some(isFailing) ? [INCOMPLETE_RESULT_ERROR] : []
  return {
    is: 'result',
    runs: [
      {
        engine: 'junit',
        ...runTime,
        ...runnerDetector.describeRunner(),
        isWholeDocument: true,
        checks,
        datasets: [],
        errors: evidenceErrors,
        notes:
          retriedPassCount > 0
            ? [`${formatCount(retriedPassCount, 'test')} failed, then passed on a retry.`]
            : undefined
      }
    ]
  }
}
