// Usage: summarize-tests.ts DIRECTORY FAILED_STEP_COUNT. Prints the totals of the Jest reports in DIRECTORY.
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'

interface JestReport {
  numPassedTests: number
  numFailedTests: number
  numRuntimeErrorTestSuites: number
  testResults: { assertionResults: { status: string; fullName: string }[] }[]
}

const [reportDirectory = '.', failedStepCount = '0'] = process.argv.slice(2)
let passedCount = 0
let failedCount = 0
for (const name of readdirSync(reportDirectory)) {
  const report = JSON.parse(readFileSync(join(reportDirectory, name), 'utf8')) as JestReport
  passedCount += report.numPassedTests
  failedCount += report.numFailedTests + report.numRuntimeErrorTestSuites
  for (const { status, fullName } of report.testResults.flatMap((file) => file.assertionResults)) {
    if (status !== 'passed' && status !== 'failed') console.log(`NOT TESTED: ${fullName}`)
  }
}
// A step can fail with no failing test: lint, or jest itself.
console.log(`${passedCount} passed, ${Math.max(failedCount, Number(failedStepCount))} failed`)
