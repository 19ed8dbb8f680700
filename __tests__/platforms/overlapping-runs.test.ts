import { expect, test } from '@jest/globals'
import { decodeHistory } from '../../src/history/codec.ts'
import { runAction } from '../support/entry-points.ts'
import { createPushEvent } from '../support/events.ts'
import { startFakeGitHub } from '../support/fake-github.ts'

/** Delays the first request that matches `pattern` until `operation` has finished. */
function runBeforeRequest(github, pattern, operation) {
  let isFirstRequest = true
  github.intercept(pattern, async () => {
    if (!isFirstRequest) return
    isFirstRequest = false
    await operation()
  })
}

test.concurrent.each([
  ['after the other has loaded the history', 'GET /account/*', 11, 12],
  ['while a newer run uploads', 'POST */CreateArtifact', 12, 11],
  ['while an older run uploads', 'POST */CreateArtifact', 11, 12]
])('a run that starts and ends %s loses no update', async (_, pattern, outerRunId, innerRunId) => {
  const github = await startFakeGitHub()
  const runGate = (checkId, runId) =>
    runAction(
      { name: 'data', results: 'checks.json' },
      {
        github,
        runId,
        event: createPushEvent(),
        files: { 'checks.json': [{ check_id: checkId, status: 'pass' }] }
      }
    )
  await runGate('first', 10)
  runBeforeRequest(github, pattern, () => runGate('inner', innerRunId))
  expect((await runGate('outer', outerRunId)).warnings).toEqual([])
  await runGate('last', 13)

  const { files } = github.artifacts.findLast(({ name }) => name === 'dq-gate-history-data-main')
  expect([...decodeHistory(files['history.json']).checks.keys()].sort()).toEqual([
    'first',
    'inner',
    'last',
    'outer'
  ])
})
