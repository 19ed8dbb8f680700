import { expect, test } from '@jest/globals'
import { getCommentBodies, GO, NO_GO, setUpPullRequest } from '../support/comments.ts'
import { FAILING_RESULTS, PASSING_RESULTS } from '../support/records.ts'
import { executeInProcess } from '../support/retry.ts'

const RECORDS = { go: PASSING_RESULTS['checks.json'], 'no-go': FAILING_RESULTS['checks.json'] }

/** `runJob` is one call of a reusable workflow, so every job has the same gate key. */
async function setUpJobs(inputs) {
  const { github, runGate } = await setUpPullRequest(inputs, executeInProcess)
  const runJob = (results, verdict, runId, attempt = 1) =>
    runGate({ [results]: RECORDS[verdict] }, { inputs: { results }, runId, attempt })
  /** A job with the same paths as every other. As on GitHub, it gets a new id in each attempt. */
  const runCaller = (caller, verdict, runId, attempt = 1) => {
    const jobId = github.jobNames.size + 1
    github.jobNames.set(jobId, `${caller} / gate`)
    return runGate({ 'checks.json': RECORDS[verdict] }, { inputs: { 'job-id': jobId }, runId, attempt })
  }
  return { github, runJob, runCaller }
}

test.each([
  ['different paths', 'us.json'],
  ['the same paths', 'eu.json']
])('two jobs with %s keep one comment each, whichever finishes first', async (_, secondPath) => {
  const { github, runJob } = await setUpJobs()
  await runJob('eu.json', 'no-go', 1)
  await runJob(secondPath, 'go', 1)
  expect(getCommentBodies(github)).toEqual([NO_GO, GO])
  await runJob(secondPath, 'go', 1, 2)
  expect(getCommentBodies(github)).toEqual([NO_GO, GO])
  await runJob(secondPath, 'go', 2)
  expect(getCommentBodies(github)).toEqual([NO_GO, GO])
  await runJob('eu.json', 'go', 2)
  expect(getCommentBodies(github)).toEqual([GO, GO])
  expect(github.requests('POST */comments')).toHaveLength(2)
})

test('a re-run of the failed job updates its own comment', async () => {
  const { github, runJob } = await setUpJobs()
  await runJob('us.json', 'go', 1)
  await runJob('eu.json', 'no-go', 1)
  await runJob('eu.json', 'go', 1, 2)
  expect(getCommentBodies(github)).toEqual([GO, GO])
})

test("with on-failure, a go leaves the other job's no-go, in a re-run too", async () => {
  const { github, runJob } = await setUpJobs({ comment: 'on-failure' })
  await runJob('eu.json', 'no-go', 1)
  await runJob('us.json', 'go', 1)
  await runJob('us.json', 'go', 1, 2)
  expect(getCommentBodies(github)).toEqual([NO_GO])
})

test.each([
  ['both failed', 'always', ['no-go', 'no-go'], [NO_GO, GO]],
  ['only it failed', 'always', ['go', 'no-go'], [GO, GO]],
  ['it wrote no comment', 'on-failure', ['no-go', 'go'], [NO_GO]]
])(
  'with identical paths, a re-run of one job changes only its own comment: %s',
  async (_, comment, verdicts, expectedBodies) => {
    const { github, runCaller } = await setUpJobs({ comment })
    await runCaller('eu', verdicts[0], 1)
    await runCaller('us', verdicts[1], 1)
    await runCaller('us', 'go', 1, 2)
    expect(getCommentBodies(github)).toEqual(expectedBodies)
  }
)

test('with identical paths, each job finds its own comment in a later run', async () => {
  const { github, runCaller } = await setUpJobs()
  await runCaller('eu', 'no-go', 1)
  await runCaller('us', 'no-go', 1)
  await runCaller('us', 'go', 2)
  expect(getCommentBodies(github)).toEqual([NO_GO, GO])
  await runCaller('us', 'go', 3)
  expect(getCommentBodies(github)).toEqual([NO_GO, GO])
})

test('a single gate keeps its comment in a re-run without access to jobs, and when its job is renamed', async () => {
  const { github, runCaller } = await setUpJobs()
  await runCaller('eu', 'no-go', 1)
  await runCaller('europe', 'no-go', 2)
  expect(github.requests('GET */jobs/*')).toEqual([])
  github.fail('GET */jobs/*', { status: 403, body: { message: 'Resource not accessible by integration' } })
  expect((await runCaller('europe', 'go', 2, 2)).warnings).toEqual([])
  expect(getCommentBodies(github)).toEqual([GO])
})

test('a single gate keeps its comment when its paths change', async () => {
  const { github, runJob } = await setUpJobs()
  await runJob('old.json', 'no-go', 1)
  await runJob('new.json', 'go', 2)
  expect(getCommentBodies(github)).toEqual([GO])
})

test('a comment with only the first marker line is updated', async () => {
  const { github, runJob } = await setUpJobs({ name: 'data' })
  github.addComment(
    'github-actions[bot]',
    `<!-- dq-gate data commit=${'a'.repeat(40)} run=1 -->\nverdict: NO-GO`
  )
  await runJob('eu.json', 'go', 1, 2)
  expect(getCommentBodies(github)).toEqual([GO])
})
