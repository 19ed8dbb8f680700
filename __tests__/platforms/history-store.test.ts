import { beforeAll, describe, expect, test } from '@jest/globals'
import { SURVEY } from '../support/data-files.ts'
import { startFakeGitHub, faults } from '../support/fake-github.ts'
import {
  HISTORY_CORRUPTIONS,
  createStoredHistory,
  getNightlyRunTime,
  createOrdersResult,
  ROW_POLICY
} from '../support/history.ts'
import { getClockVariables, runAction } from '../support/entry-points.ts'
import { createPullRequestEvent, createPushEvent } from '../support/events.ts'
import { executeInProcess, spawnWithRetryOptions } from '../support/retry.ts'

const NAME = 'dq-gate-history-warehouse-main'
const MAIN = { event: 'schedule', branch: 'main' }
const AGAINST_1000 = expect.stringContaining('on the previous 1,000;')

let expectedHistory, otherHistory
beforeAll(async () => {
  expectedHistory = await createStoredHistory(0, createOrdersResult(1000))
  otherHistory = await createStoredHistory(0, createOrdersResult(500))
})

/** A repository in which the current load has 500 orders. */
async function setUpRepository() {
  const github = await startFakeGitHub()
  let runId = 0
  const uploadHistory = (text, run = MAIN, name = NAME) => {
    github.runs.set(++runId, run)
    return github.addArtifact({ name, runId, files: { 'history.json': text } })
  }
  const runGate = ({ inputs, policy = ROW_POLICY, env, ...options } = {}) =>
    runAction(
      { name: 'warehouse', results: 'out.json', ...inputs },
      {
        github,
        execute: executeInProcess,
        runId: ++runId,
        event: createPushEvent(),
        files: { 'dq-gate.yml': policy, 'out.json': createOrdersResult(500) },
        env: { ...getClockVariables(getNightlyRunTime(1)), ...env },
        ...options
      }
    )
  const listSavedHistories = () =>
    github.artifacts.filter((artifact) => artifact.runId === runId && /history/.test(artifact.name))
  return { github, uploadHistory, runGate, listSavedHistories }
}
const getBlockerMessages = ({ report }) => report.blockers.map(({ message }) => message)

test.each([
  ['newest first', (artifacts) => artifacts.toReversed()],
  ['oldest first', (artifacts) => artifacts]
])('among 5,000 artifacts, listed %s, loading and saving take at most 9 calls', async (_, order) => {
  const { github, uploadHistory, runGate } = await setUpRepository()
  github.listOrder = order
  const addCopies = (count, artifact) => {
    for (let index = 1; index < count; index++)
      github.artifacts.push({ ...artifact, id: artifact.id + index / count })
  }
  addCopies(2050, uploadHistory(otherHistory))
  uploadHistory(expectedHistory)
  addCopies(20, uploadHistory(otherHistory, { ...MAIN, fork: true }))
  addCopies(3000, uploadHistory('', { event: 'pull_request', branch: 'feature' }, 'dq-gate-warehouse'))
  expect(getBlockerMessages(await runGate())).toEqual([AGAINST_1000])
  expect(github.requests('* /repos/*').length).toBeLessThanOrEqual(9)
})

test('a listing that is unsorted is read completely', async () => {
  const { github, uploadHistory, runGate } = await setUpRepository()
  for (let index = 0; index < 250; index++) uploadHistory(otherHistory)
  uploadHistory(expectedHistory)
  github.listOrder = (artifacts) => artifacts.toSorted((a, b) => (a.id % 7) - (b.id % 7))
  expect(getBlockerMessages(await runGate())).toEqual([AGAINST_1000])
})

test('only a push, schedule or manual run of this repository on the branch is trusted', async () => {
  const { uploadHistory, runGate } = await setUpRepository()
  uploadHistory(expectedHistory)
  for (const run of [
    { fork: true },
    { branch: 'feature' },
    { event: 'workflow_run' },
    { event: 'pull_request' }
  ])
    uploadHistory(otherHistory, { ...MAIN, ...run })
  expect(getBlockerMessages(await runGate({ event: createPullRequestEvent() }))).toEqual([AGAINST_1000])
})

test("a new branch starts from the default branch's history, and saves its own separately", async () => {
  const { uploadHistory, runGate, listSavedHistories } = await setUpRepository()
  uploadHistory(expectedHistory)
  expect(getBlockerMessages(await runGate({ event: createPushEvent({ branch: 'feature' }) }))).toEqual([
    AGAINST_1000
  ])
  expect(listSavedHistories()).toMatchObject([{ name: 'dq-gate-history-warehouse-feature' }])
})

test('if an artifact expires between the listing and the download, the previous one is used', async () => {
  const { github, uploadHistory, runGate } = await setUpRepository()
  uploadHistory(expectedHistory)
  github.fail(`GET */artifacts/${uploadHistory(otherHistory).id}/zip`, {
    status: 410,
    body: { message: 'Gone' }
  })
  expect(getBlockerMessages(await runGate())).toEqual([AGAINST_1000])
})

describe('a history that cannot be loaded is never replaced', () => {
  test.each([HISTORY_CORRUPTIONS[0], HISTORY_CORRUPTIONS.at(-1)])(
    '%s',
    async (_, corruptHistory, expectedMessage) => {
      const { uploadHistory, runGate, listSavedHistories } = await setUpRepository()
      uploadHistory(otherHistory)
      uploadHistory(corruptHistory(expectedHistory))
      expect(getBlockerMessages(await runGate())).toEqual([
        expect.stringMatching(`${expectedMessage}.*start a new history`)
      ])
      expect(listSavedHistories()).toEqual([])
    }
  )

  test('when the download is always truncated', async () => {
    const { github, uploadHistory, runGate, listSavedHistories } = await setUpRepository()
    uploadHistory(otherHistory)
    github.fail('GET /account/*', faults.cutOff())
    const execute = spawnWithRetryOptions({ initialDelayMs: 0 })
    expect(getBlockerMessages(await runGate({ execute }))).toEqual([
      expect.stringContaining('could not be fetched')
    ])
    expect(listSavedHistories()).toEqual([])
  })

  test('and is only a note when the policy does not need it', async () => {
    const { runGate, listSavedHistories } = await setUpRepository()
    const { report } = await runGate({ policy: '', inputs: { 'github-token': 'no-access-token' } })
    expect(report).toMatchObject({ verdict: 'go', notes: [expect.stringContaining('"actions: read"')] })
    expect(listSavedHistories()).toEqual([])
  })
})

test.each([
  ['blocks under a name', 'survey', ['history unavailable']],
  ['is a note under none', '', []]
])(
  'for a database with nothing published, a history to which GitHub denies access %s',
  async (_, name, blockers) => {
    const files = { 'dq-gate.yml': { files: [{ path: 'survey.gpkg' }] }, 'survey.gpkg': SURVEY }
    const { report } = await runAction(
      { name, 'github-token': 'no-access-token' },
      { event: createPushEvent(), files }
    )
    expect(report.blockers.map(({ name }) => name)).toEqual(blockers)
  }
)

test.each([
  ['no name', { inputs: { name: '' } }, 'needs a "name"'],
  ['no token', { inputs: { 'github-token': '' } }, 'empty github-token'],
  ['Enterprise Server', { env: { GITHUB_SERVER_URL: 'http://127.0.0.1' } }, 'Set "state"']
])('a policy that needs history blocks with %s', async (_, options, fix) => {
  const { runGate } = await setUpRepository()
  expect(getBlockerMessages(await runGate(options))).toEqual([expect.stringContaining(fix)])
})
