import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from '@jest/globals'
import { runAction, runCli } from '../support/entry-points.ts'
import {
  createIssueCommentEvent,
  createMergeGroupEvent,
  createPullRequestEvent,
  createPushEvent,
  createWorkflowRunEvent
} from '../support/events.ts'
import { startFakeSlack } from '../support/fake-notifiers.ts'
import { createRecord } from '../support/policy.ts'
import { ROOT } from '../support/process.ts'
import { executeInProcess } from '../support/retry.ts'
import { createWorkspace } from '../support/workspace.ts'

const FILES = {
  'out.json': [createRecord('orders.id', 'warn')],
  'orders.csv': 'id\n1\n',
  'dq-gate.yml': {
    alerts: { events: ['warning'] },
    files: [{ path: 'orders.csv', publish: 'site/orders.csv', tests: [{ type: 'unique', column: 'id' }] }]
  }
}

const createTagEvent = (name) => ({ ...createPushEvent({ name }), env: { GITHUB_REF: 'refs/tags/v1' } })
const createFollowingEvent = (event, branch = 'main') =>
  createWorkflowRunEvent({ fork: false, event, branch })
const createBranchEvents = (branch, names) => names.map((name) => createPushEvent({ branch, name }))

const GITLAB = { GITLAB_CI: 'true', CI_DEFAULT_BRANCH: 'trunk' }
const BUILDKITE = {
  BUILDKITE: 'true',
  BUILDKITE_PULL_REQUEST: 'false',
  BUILDKITE_PIPELINE_DEFAULT_BRANCH: 'trunk'
}
const CIRCLE = { CIRCLECI: 'true' }
const BITBUCKET = { BITBUCKET_COMMIT: 'abc' }
const JENKINS = { JENKINS_URL: 'http://127.0.0.1:9', BUILD_ID: '3' }
const AZURE = { TF_BUILD: 'True' }

/** By the first cell of a row in the documented table: the GitHub events and the other systems' variables. */
const RUNS = {
  'The default branch': {
    events: createBranchEvents('main', ['push', 'schedule', 'workflow_dispatch']),
    variables: [
      { ...GITLAB, CI_COMMIT_BRANCH: 'trunk' },
      { ...GITLAB, CI_COMMIT_BRANCH: 'trunk', CI_OPEN_MERGE_REQUESTS: 'acme/shop!7' },
      { ...BUILDKITE, BUILDKITE_BRANCH: 'trunk' },
      { ...CIRCLE, CIRCLE_BRANCH: 'main' },
      { ...CIRCLE, CIRCLE_BRANCH: 'main', CIRCLE_PULL_REQUEST: 'pull/7' },
      { ...BITBUCKET, BITBUCKET_BRANCH: 'master' },
      { ...JENKINS, BRANCH_NAME: 'trunk', BRANCH_IS_PRIMARY: 'true' },
      { ...JENKINS, GIT_BRANCH: 'origin/main' },
      { ...AZURE, BUILD_SOURCEBRANCH: 'refs/heads/main' }
    ]
  },
  'No branch, as in a shell or a scheduler': { variables: [{}, { BRANCH_NAME: 'feature' }] },
  'A tag or a release': {
    events: [createTagEvent('push'), createTagEvent('release'), createFollowingEvent('release', 'v1')],
    variables: [
      { ...GITLAB, CI_COMMIT_TAG: 'v1' },
      { ...BUILDKITE, BUILDKITE_BRANCH: 'v1', BUILDKITE_TAG: 'v1' },
      { ...CIRCLE, CIRCLE_TAG: 'v1' },
      { ...BITBUCKET, BITBUCKET_TAG: 'v1' },
      { ...JENKINS, BRANCH_NAME: 'v1', TAG_NAME: 'v1' },
      { ...AZURE, BUILD_SOURCEBRANCH: 'refs/tags/v1' }
    ]
  },
  'Another GitHub event on the default branch': {
    events: [
      createPushEvent({ name: 'repository_dispatch' }),
      createIssueCommentEvent({ onPullRequest: false }),
      createFollowingEvent('push'),
      createFollowingEvent('schedule')
    ]
  },
  'Another branch': {
    events: [
      ...createBranchEvents('feature', ['push', 'workflow_dispatch']),
      createFollowingEvent('push', 'feature')
    ],
    variables: [
      { ...GITLAB, CI_COMMIT_BRANCH: 'main' },
      { ...BUILDKITE, BUILDKITE_BRANCH: 'feature' },
      { ...GITLAB, CI_COMMIT_REF_NAME: 'feature' },
      { CIRRUS_BRANCH: 'main', CIRRUS_DEFAULT_BRANCH: 'trunk' }
    ]
  },
  'A GitHub event that may concern any branch': {
    events: [createFollowingEvent('workflow_run'), ...createBranchEvents('main', ['check_suite', 'status'])]
  },
  'A branch that cannot be classified': {
    variables: [
      { ...CIRCLE, CIRCLE_BRANCH: 'develop' },
      { ...BITBUCKET, BITBUCKET_BRANCH: 'develop' },
      { ...JENKINS, BRANCH_NAME: 'develop' },
      { APPVEYOR_REPO_BRANCH: 'develop' },
      { BITRISE_GIT_BRANCH: 'develop' },
      { CF_BRANCH: 'develop' },
      { bamboo_planRepository_branchName: 'develop' },
      { BUILDER_OUTPUT: '/builder/outputs', BRANCH_NAME: 'develop' },
      { ...AZURE, BUILD_SOURCEBRANCH: 'refs/heads/develop' }
    ]
  },
  'A pull request or a merge queue': {
    events: [
      createPullRequestEvent(),
      createPullRequestEvent({ fork: true }),
      createPullRequestEvent({ name: 'pull_request_target' }),
      createMergeGroupEvent(),
      createPushEvent({ branch: 'gh-readonly-queue/main/pr-7-abc' }),
      createIssueCommentEvent({ onPullRequest: true }),
      createWorkflowRunEvent(),
      createWorkflowRunEvent({ event: 'push', branch: 'main' }),
      createFollowingEvent('pull_request', 'feature')
    ],
    variables: [
      { CI_MERGE_REQUEST_IID: '7' },
      { BUILDKITE_PULL_REQUEST: '7' },
      { ...GITLAB, CI_COMMIT_BRANCH: 'feature', CI_OPEN_MERGE_REQUESTS: 'acme/shop!7' },
      { ...BUILDKITE, BUILDKITE_BRANCH: 'trunk', BUILDKITE_PULL_REQUEST: '7' },
      { ...BUILDKITE, BUILDKITE_BRANCH: 'gh-readonly-queue/trunk/pr-7-abc' },
      { ...CIRCLE, CIRCLE_PULL_REQUEST: 'pull/7' },
      { ...CIRCLE, CIRCLE_BRANCH: 'feature', CIRCLE_PULL_REQUEST: 'pull/7', CI: 'false' },
      { ...BITBUCKET, BITBUCKET_PR_ID: '7' },
      { ...JENKINS, CHANGE_ID: '7' },
      { ...JENKINS, ghprbPullId: '7' },
      { ...JENKINS, gitlabMergeRequestIid: '7' },
      { ...AZURE, BUILD_REASON: 'PullRequest' },
      { TRAVIS: 'true', TRAVIS_BRANCH: 'main', TRAVIS_PULL_REQUEST: '7' },
      { DRONE: 'true', DRONE_BUILD_EVENT: 'pull_request' },
      { CF_BUILD_ID: '1', CF_PULL_REQUEST_ID: '7' },
      { CODEBUILD_BUILD_ARN: 'arn', CODEBUILD_WEBHOOK_EVENT: 'PULL_REQUEST_UPDATED' },
      { GITHUB_REF: 'refs/pull/7/merge' }
    ]
  },
  'A `workflow_run` after a comment': { events: [createFollowingEvent('issue_comment')] },
  'A shard': { events: [createPushEvent()], variables: [{}], options: { shard: '1/2' } }
}

const [, section] = readFileSync(join(ROOT, 'docs/permissions.md'), 'utf8').split(/^## /m)
const DOCUMENTED_ROWS = [...section.matchAll(/^\|(.+)\|$/gm)]
  .slice(2)
  .map(([, row]) => row.split('|').map((cell) => cell.trim()))

const slack = await startFakeSlack()

/** Returns whether the run published, notified and saved the history. */
async function observeEffects(runGate, cwd = createWorkspace(FILES)) {
  const messageCount = slack.messages.length
  expect((await runGate(cwd)).code).toBe(0)
  return [cwd.has('site/orders.csv'), slack.messages.length > messageCount, cwd.has('history.json')]
}

const runCommand = (options, env) => (cwd) =>
  runCli(
    [
      'check',
      'out.json',
      '--state=history.json',
      ...Object.entries(options).map((entry) => `--${entry.join('=')}`)
    ],
    {
      cwd,
      env: { ...env, DQ_GATE_SLACK_WEBHOOK: slack.webhook }
    }
  )

const runActionOnEvent = (options, event) => (cwd) =>
  runAction(
    {
      results: 'out.json',
      state: 'history.json',
      artifact: 'none',
      'github-token': '',
      'slack-webhook': slack.webhook,
      ...options
    },
    { cwd, event, execute: executeInProcess }
  )

const runCommandOnEvent =
  (options, { name, payload, env }) =>
  (cwd) => {
    cwd.write({ 'event.json': payload })
    const runnerVariables = {
      GITHUB_ACTIONS: 'true',
      GITHUB_REPOSITORY: 'acme/shop',
      GITHUB_EVENT_NAME: name,
      GITHUB_EVENT_PATH: 'event.json'
    }
    return runCommand(options, { ...runnerVariables, ...env })(cwd)
  }

test('the documented table has one row for each kind of run', () => {
  expect(DOCUMENTED_ROWS.map(([name]) => name)).toEqual(Object.keys(RUNS))
})

describe.each(DOCUMENTED_ROWS)('%s', (name, publishCell, notifyCell, historyCell) => {
  const { events = [], variables = [], options = {} } = RUNS[name]
  const cases = [
    ...events.map((event) => [`the action on ${event.name}`, (inputs) => runActionOnEvent(inputs, event)]),
    ...events.map((event) => [`the command on ${event.name}`, (flags) => runCommandOnEvent(flags, event)]),
    ...variables.map((env) => [`the command with ${JSON.stringify(env)}`, (flags) => runCommand(flags, env)])
  ]
  test.each(cases)('%s', async (_, createRun) => {
    const otherEffects = [notifyCell === 'Yes', historyCell === 'Yes']
    expect(await observeEffects(createRun(options))).toEqual([publishCell === 'Yes', ...otherEffects])
    const publish = publishCell !== 'Yes'
    expect(await observeEffects(createRun({ ...options, publish }))).toEqual([
      publishCell === 'With `publish: true`',
      ...otherEffects
    ])
  })
})

test.each([
  ['develop', [true, true, true]],
  ['main', [false, false, true]]
])("the clone's origin/HEAD, develop, classifies the branch %s", async (branch, expectedEffects) => {
  const cwd = createWorkspace(FILES)
  execFileSync('git', ['init', '--quiet'], { cwd: cwd.dir })
  execFileSync('git', ['symbolic-ref', 'refs/remotes/origin/HEAD', 'refs/remotes/origin/develop'], {
    cwd: cwd.dir
  })
  const env = { ...CIRCLE, CIRCLE_BRANCH: branch, PATH: process.env.PATH }
  expect(await observeEffects(runCommand({}, env), cwd)).toEqual(expectedEffects)
})

test('an invalid "publish" is rejected, and nothing is published', async () => {
  const { code, stdout, cwd } = await runCli(['check', '--publish=yes'], { files: FILES })
  expect([code, cwd.has('site/orders.csv')]).toEqual([2, false])
  expect(stdout).toContain('publish is "yes". Use one of: true, false.')
})

test('the note of an unpublished file names the option that publishes it', async () => {
  const { stdout } = await runCli(['check'], {
    files: FILES,
    env: { ...GITLAB, CI_COMMIT_BRANCH: 'feature' }
  })
  expect(stdout).toMatch(/Not published: orders.csv, because .* Set "publish" to true/)
})

test('ratchet publishes nothing and saves no history', async () => {
  const args = ['ratchet', 'out.json', '--state', 'history.json', '--reason', 'known']
  const { code, cwd } = await runCli(args, { files: FILES })
  expect([code, cwd.has('site/orders.csv'), cwd.has('history.json')]).toEqual([0, false, false])
})
