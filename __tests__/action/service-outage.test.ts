import { expect, jest, test } from '@jest/globals'
import { runAction } from '../support/entry-points.ts'
import { createPushEvent } from '../support/events.ts'
import { faults, startFakeGitHub } from '../support/fake-github.ts'
import { createOrdersResult, ROW_POLICY } from '../support/history.ts'
import { setUpActionNotifiers } from '../support/notifications.ts'
import { PASSING_RESULTS } from '../support/records.ts'
import { executeInProcess, SHORT_RETRY_BUDGET, spawnWithRetryOptions } from '../support/retry.ts'

// The clock advances only when a test advances it, so the machine's load cannot cause a timeout.
jest.useFakeTimers({ now: Date.now() + 60_000, doNotFake: ['nextTick', 'setImmediate', 'queueMicrotask'] })

const COMMENT_WARNING = expect.stringMatching(/^Could not post the comment: GitHub /)
const createUploadWarning = (reason) =>
  expect.stringContaining(`Could not upload the artifact: the artifact service ${reason}`)

const runGate = (github, options) =>
  runAction(
    { results: 'checks.json' },
    { files: PASSING_RESULTS, github, execute: executeInProcess, ...options }
  )

function expectGo(step, expectedWarnings) {
  expect(step).toMatchObject({ code: 0, stderr: '', errors: [], outputs: { verdict: 'go' } })
  expect(step.warnings.toSorted()).toEqual(expectedWarnings)
  expect(step.summary).toContain('verdict: GO')
}

test.each([
  ['returns 500', faults.serverError(500), 'returned HTTP 500.'],
  ['drops the connection', faults.drop(), 'did not respond (ECONNRESET).']
])('when every request %s, the step exits with its verdict', async (_, failure, reason) => {
  const github = await startFakeGitHub()
  github.fail('*', failure)
  expectGo(await runGate(github), [COMMENT_WARNING, createUploadWarning(reason)])
})

test('when no request gets a response, the process exits with its verdict', async () => {
  const github = await startFakeGitHub()
  github.fail('*', faults.hang())
  const execute = spawnWithRetryOptions(SHORT_RETRY_BUDGET)
  expectGo(await runGate(github, { execute }), [
    COMMENT_WARNING,
    createUploadWarning('did not finish in time.')
  ])
})

test('when blob storage never responds, the upload times out and the comment is posted', async () => {
  const github = await startFakeGitHub()
  github.fail('PUT *', faults.hang())
  const requests = ['PUT *', 'POST */comments'].map(
    (pattern) => new Promise((resolve) => github.intercept(pattern, resolve))
  )
  const step = runGate(github)
  await Promise.all(requests)
  await jest.advanceTimersByTimeAsync(20_001)
  expectGo(await step, [createUploadWarning('did not finish in time.')])
  expect(github.comments).toHaveLength(1)
})

test.each([
  ['ListArtifacts', faults.serverError(503)],
  ['DeleteArtifact', { status: 502, body: '<html>Bad Gateway</html>' }],
  ['CreateArtifact', faults.secondaryLimit(1, 429)],
  ['CreateArtifact', faults.drop()],
  ['FinalizeArtifact', faults.serverError(500)],
  ['FinalizeArtifact', faults.drop()]
])('the report is uploaded after 11 failures of %s: %j', async (method, failure) => {
  const github = await startFakeGitHub()
  await runGate(github, { runId: 1 })
  github.fail(`POST */${method}`, failure, { times: 11 })
  expectGo(await runGate(github, { runId: 1, attempt: 2 }), [])
  expect(github.artifacts).toMatchObject([{ attempt: 2 }])
})

test('the report is uploaded after a deletion that was applied and returned 502', async () => {
  const github = await startFakeGitHub()
  await runGate(github, { runId: 1 })
  github.fail('POST */DeleteArtifact', faults.serverError(), { times: 1, afterEffect: true })
  expectGo(await runGate(github, { runId: 1, attempt: 2 }), [])
  expect(github.artifacts).toMatchObject([{ attempt: 2 }])
})

const ROW_FILES = { 'dq-gate.yml': ROW_POLICY, 'checks.json': createOrdersResult(1000) }

test('a required history is uploaded after 11 responses with status 502', async () => {
  const github = await startFakeGitHub()
  github.fail('POST */CreateArtifact', faults.serverError(), { times: 11 })
  const options = { github, files: ROW_FILES, event: createPushEvent(), execute: executeInProcess }
  expectGo(await runAction({ results: 'checks.json', name: 'data' }, options), [])
  expect(github.artifacts.map(({ name }) => name)).toEqual(['dq-gate-history-data-main', 'dq-gate-data'])
})

test('a go whose required history cannot be uploaded pages once, and the next run resolves it', async () => {
  const { runGate, github, pagerDuty } = await setUpActionNotifiers(ROW_POLICY, {}, executeInProcess)
  const runOrders = (offsetMs) => runGate(offsetMs, {}, { files: ROW_FILES })
  expect(await runOrders(0)).toMatchObject({ code: 0, slack: [], pages: [] })

  github.fail('POST /twirp/*', faults.serverError())
  const step = await runOrders(1000)
  expect(step).toMatchObject({ code: 1, slack: ['NO-GO'], pages: ['page default'], tickets: [] })
  expect(step.report.blockers).toMatchObject([
    { name: 'history not saved', message: expect.stringContaining('HTTP 502') }
  ])

  github.clearFailures()
  expect((await runOrders(2000)).code).toBe(0)
  expect(pagerDuty.incidents).toMatchObject([{ isOpen: false }])
})

test('after GitHub exhausts the retry budget, PagerDuty is still paged and a long Retry-After is not awaited', async () => {
  const { runGate, slack, github } = await setUpActionNotifiers(
    undefined,
    { tickets: false },
    executeInProcess
  )
  github.fail('* /repos/*', faults.serverError())
  github.intercept('* /repos/*', () => jest.advanceTimersByTime(20_000))
  // This delay fits in budgetMs, but not in minimumTimeoutMs.
  slack.fail('*', faults.secondaryLimit(5, 429))
  const step = await runGate(0, { unique: 'fail' }, { inputs: { artifact: 'none' } })
  expect(step).toMatchObject({ code: 1, pages: ['page orders'] })
  expect(slack.requests()).toHaveLength(1)
})
