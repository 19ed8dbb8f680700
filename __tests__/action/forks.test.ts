import { expect, test } from '@jest/globals'
import { getCommentBodies, GO, NO_GO } from '../support/comments.ts'
import { startFakeGitHub, faults, PULL_NUMBER } from '../support/fake-github.ts'
import { runAction, runCli } from '../support/entry-points.ts'
import {
  FORK,
  createMergeGroupEvent,
  createPullRequestEvent,
  createPushEvent,
  createSha,
  createWorkflowRunEvent
} from '../support/events.ts'
import { createWorkspace } from '../support/workspace.ts'
import { buildJsonReport } from '../support/shards.ts'
import { PASSING_RESULTS, FAILING_RESULTS } from '../support/records.ts'
import { executeInProcess } from '../support/retry.ts'

const HEAD = createSha('a')

async function runDownstreamWorkflow(
  github,
  report,
  { inputs, files, event = createWorkflowRunEvent() } = {}
) {
  return runAction(
    { name: 'data', results: 'report.json', ...inputs },
    { github, event, execute: executeInProcess, files: { 'report.json': report, ...files } }
  )
}

async function setUpForkPullRequest() {
  const github = await startFakeGitHub()
  github.openPull({ sha: HEAD, repository: FORK })
  return github
}

test("a fork's gate runs with a read-only token, and the workflow_run writes the comment", async () => {
  const github = await setUpForkPullRequest()
  const runUpstreamWorkflow = (files, comment) =>
    runAction(
      { name: 'data', results: 'checks.json', comment, 'github-token': 'read-only-token' },
      { github, files, event: createPullRequestEvent({ fork: true }) }
    )

  const failingRun = await runUpstreamWorkflow(FAILING_RESULTS, 'always')
  expect(failingRun).toMatchObject({
    code: 1,
    summary: NO_GO,
    warnings: [expect.stringContaining('post it from a workflow_run')]
  })
  await runDownstreamWorkflow(github, github.artifacts[0].files['report.json'])
  expect(github.comments).toMatchObject([{ issue: PULL_NUMBER, body: NO_GO }])

  const passingRun = await runUpstreamWorkflow(PASSING_RESULTS, 'never')
  expect(passingRun).toMatchObject({ code: 0, warnings: [] })
  await runDownstreamWorkflow(github, passingRun.report)
  expect(getCommentBodies(github)).toEqual([GO])
})

test('only the pull request of the same repository, branch and commit gets the comment', async () => {
  const github = await startFakeGitHub()
  github.openPull({ number: 1, sha: HEAD })
  github.openPull({ number: 2, sha: HEAD, repository: 'octocat/other' })
  github.openPull({ number: 3, sha: HEAD, repository: FORK, branch: 'other' })
  github.openPull({ number: 4, sha: createSha('f'), repository: FORK })
  const report = { ...(await buildJsonReport(FAILING_RESULTS)), pull_request: 1, commit: createSha('f') }
  const event = createWorkflowRunEvent()
  event.payload.workflow_run.pull_requests = [{ number: 1, base: { ref: 'main' } }]

  expect(await runDownstreamWorkflow(github, report, { event })).toMatchObject({ code: 1, warnings: [] })
  expect(github.comments).toEqual([])
  github.openPull({ number: 5, sha: HEAD, repository: FORK })
  await runDownstreamWorkflow(github, report, { event })
  expect(github.comments).toMatchObject([{ issue: 5, body: expect.stringContaining(`commit=${HEAD}`) }])
})

test('a pull request that cannot be identified is a warning, and changes no verdict', async () => {
  const github = await setUpForkPullRequest()
  const report = await buildJsonReport(PASSING_RESULTS, '.', { now: Date.now() })
  const matchWarning = (cause) => ({ code: 0, warnings: [expect.stringMatching(cause)] })
  github.fail('GET /repos/acme/shop/pulls', faults.serverError(403), { times: 1 })
  expect(await runDownstreamWorkflow(github, report)).toMatchObject(
    matchWarning(/find the pull request.*pull-requests: write/)
  )
  github.openPull({ number: 8, sha: HEAD, repository: FORK, base: 'release' })
  expect(await runDownstreamWorkflow(github, report)).toMatchObject(matchWarning(/pull requests 7, 8/))
  expect(github.comments).toEqual([])
})

test("the workflow_run reads the base branch's history, and saves none", async () => {
  const github = await startFakeGitHub()
  github.openPull({ sha: HEAD, repository: FORK, branch: 'main', base: 'release' })
  const files = { 'dq-gate.yml': { only_new: true } }
  const event = createWorkflowRunEvent({ branch: 'main' })
  const report = await buildJsonReport(FAILING_RESULTS)

  await runDownstreamWorkflow(github, report, { event, files })
  expect(github.requests('GET /repos/acme/shop/actions/artifacts').map(({ query }) => query.name)).toEqual([
    'dq-gate-history-data-release'
  ])
  expect(github.artifacts.map(({ name }) => name)).toEqual(['dq-gate-data'])
  expect(
    (
      await runDownstreamWorkflow(github, report, { event, files, inputs: { state: 'history.state' } })
    ).cwd.has('history.state')
  ).toBe(false)

  const cwd = createWorkspace({ 'report.json': report, 'event.json': event.payload })
  const env = { GITHUB_EVENT_NAME: event.name, GITHUB_EVENT_PATH: cwd.path('event.json') }
  await runCli(['check', 'report.json', '--state', 'history.state'], { cwd, env })
  expect(cwd.has('history.state')).toBe(false)
})

test('a report cannot make "artifact: all" upload a file of the workflow_run', async () => {
  const github = await setUpForkPullRequest()
  const report = await buildJsonReport({ 'private.json': PASSING_RESULTS['checks.json'] })
  await runDownstreamWorkflow(github, report, {
    inputs: { artifact: 'all' },
    files: { 'private.json': 'not for the fork' }
  })
  expect(Object.keys(github.artifacts[0].files).filter((name) => name.startsWith('raw/'))).toEqual([
    'raw/report.json'
  ])
})

test.each([
  ['merge_group', createMergeGroupEvent(), {}, 0],
  ['push', createPushEvent(), {}, 0],
  ['schedule', createPushEvent({ name: 'schedule' }), {}, 0],
  [
    'workflow_run after a push',
    createWorkflowRunEvent({ event: 'push', fork: false, branch: 'main' }),
    {},
    0
  ],
  ["Dependabot's, with the permission", createPullRequestEvent(), {}, 1],
  ["Dependabot's, without it", createPullRequestEvent(), { 'github-token': 'read-only-token' }, 0]
])('a run on %s gives its verdict', async (_, event, inputs, commentCount) => {
  const github = await startFakeGitHub()
  const env = event.name === 'pull_request' ? { GITHUB_ACTOR: 'dependabot[bot]' } : {}
  const result = await runAction(
    { results: 'checks.json', ...inputs },
    { github, event, env, files: FAILING_RESULTS }
  )
  expect(result).toMatchObject({ code: 1, outputs: { verdict: 'no-go' }, summary: NO_GO })
  expect(result.warnings).toEqual(
    inputs['github-token'] ? [expect.stringContaining('pull-requests: write')] : []
  )
  expect(github.comments).toHaveLength(commentCount)
})
