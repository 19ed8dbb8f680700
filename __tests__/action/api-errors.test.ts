import { describe, expect, test } from '@jest/globals'
import { getCommentBodies, setUpPullRequest, GO, NO_GO } from '../support/comments.ts'
import { faults } from '../support/fake-github.ts'
import { PASSING_RESULTS, FAILING_RESULTS } from '../support/records.ts'
import { executeInProcess } from '../support/retry.ts'

const LIST = 'GET */comments'
const CREATE = 'POST */comments'
const UPDATE = 'PATCH */comments/:id'
const matchWarning = (pattern) => [expect.stringMatching(pattern)]

describe('a transient error is retried', () => {
  test.each([
    ['a 502', CREATE, faults.serverError],
    ['a dropped connection', CREATE, faults.drop],
    ['a secondary rate limit', CREATE, () => faults.secondaryLimit(1)],
    ['a 429', CREATE, () => faults.secondaryLimit(1, 429)],
    ['a primary rate limit', LIST, () => faults.primaryLimit(1)]
  ])('%s', async (_, request, failure) => {
    const { github, runGate } = await setUpPullRequest({}, executeInProcess)
    github.fail(request, failure(), { times: 1 })
    expect(await runGate(PASSING_RESULTS)).toMatchObject({ code: 0, warnings: [] })
    expect(github.requests(request)).toHaveLength(2)
    expect(getCommentBodies(github)).toEqual([GO])
  })
})

describe('a retry never posts twice', () => {
  test.each([
    ['a 502', faults.serverError],
    ['no response', faults.drop]
  ])('after a post that was applied and returned %s', async (_, failure) => {
    const { github, runGate } = await setUpPullRequest({}, executeInProcess)
    github.fail(CREATE, failure(), { times: 1, afterEffect: true })
    expect((await runGate(FAILING_RESULTS)).warnings).toEqual([])
    expect(getCommentBodies(github)).toEqual([NO_GO])
  })

  test.each([
    ['the list of comments fails', LIST, faults.serverError],
    ['the list of comments is truncated', LIST, faults.cutOff],
    ['the token cannot be identified', 'POST /graphql', faults.serverError],
    ["the token's identity is truncated", 'POST /graphql', faults.cutOff],
    ['the update fails', UPDATE, faults.serverError]
  ])('when %s', async (_, request, failure) => {
    const { github, runGate } = await setUpPullRequest({ 'github-token': 'app-token' }, executeInProcess)
    await runGate(PASSING_RESULTS)
    github.fail(request, failure(), { times: 1 })
    expect((await runGate(FAILING_RESULTS)).warnings).toEqual([])
    expect(getCommentBodies(github)).toEqual([NO_GO])
  })
})

describe('a persistent error logs one warning and does not change the verdict', () => {
  test('an outage is retried until the budget ends, and its error page is not quoted', async () => {
    const { github, runGate } = await setUpPullRequest({}, executeInProcess)
    github.fail('*', { status: 503, headers: { 'content-type': 'text/html' }, body: '<html>Unicorn!</html>' })
    const step = await runGate(PASSING_RESULTS)
    expect(step).toMatchObject({ code: 0, warnings: matchWarning(/^Could not post the comment: .*503/) })
    expect(step.stdout).not.toContain('Unicorn')
    expect(github.requests(LIST)).toHaveLength(13)
  })

  test.each([
    ['lasts an hour', faults.primaryLimit(3600)],
    ['has no Retry-After', faults.secondaryLimit()]
  ])('a rate limit that %s is not waited for, nor reported as a missing permission', async (_, failure) => {
    const { github, runGate } = await setUpPullRequest({}, executeInProcess)
    github.fail('*', failure)
    const step = await runGate(PASSING_RESULTS)
    expect(step).toMatchObject({ code: 0, warnings: matchWarning(/rate limit/) })
    expect(step.stdout).not.toContain('pull-requests: write')
    expect(github.requests(LIST)).toHaveLength(1)
  })

  test.each([
    ['read-only-token', PASSING_RESULTS, 0],
    ['read-only-token', FAILING_RESULTS, 1],
    ['no-access-token', PASSING_RESULTS, 0]
  ])('a %s gets a warning that names the permission, and is not retried', async (token, files, code) => {
    const { github, runGate } = await setUpPullRequest({ 'github-token': token }, executeInProcess)
    const step = await runGate(files)
    expect(step).toMatchObject({ code, warnings: matchWarning(/pull-requests: write/) })
    expect(step.summary).toContain('verdict')
    expect(github.requests('* */comments').filter(({ status }) => status === 403)).toHaveLength(1)
  })

  test('an expired token is reported as expired, and is not printed', async () => {
    const { runGate } = await setUpPullRequest({ 'github-token': 'expired-secret' }, executeInProcess)
    const step = await runGate(PASSING_RESULTS)
    expect(step).toMatchObject({ code: 0, warnings: matchWarning(/github-token.*expired/) })
    expect(step.stdout + step.stderr).not.toMatch(/expired-secret|pull-requests: write/)
  })

  test("a locked conversation gives GitHub's own reason", async () => {
    const { github, runGate } = await setUpPullRequest({}, executeInProcess)
    github.fail(CREATE, {
      status: 403,
      body: { message: 'Unable to create comment because issue is locked.' }
    })
    expect((await runGate(PASSING_RESULTS)).warnings).toEqual(matchWarning(/is locked/))
  })

  test('with comment: never, an access error warns only if it leaves a stale comment', async () => {
    const { runGate } = await setUpPullRequest({}, executeInProcess)
    const runWithoutComment = (token) =>
      runGate(FAILING_RESULTS, { inputs: { comment: 'never', 'github-token': token } })
    expect((await runWithoutComment('no-access-token')).warnings).toEqual([])
    await runGate(PASSING_RESULTS)
    expect((await runWithoutComment('read-only-token')).warnings).toEqual(
      matchWarning(/pull-requests: write/)
    )
  })
})
