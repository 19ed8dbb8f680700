import { expect, test } from '@jest/globals'
import { getCommentBodies, setUpPullRequest, GO, NO_GO } from '../support/comments.ts'
import { createPullRequestEvent } from '../support/events.ts'
import { PASSING_RESULTS, FAILING_RESULTS } from '../support/records.ts'
import { executeInProcess } from '../support/retry.ts'

const createWorkflowOptions = (file, ref = 'refs/pull/7/merge') => ({
  env: { GITHUB_WORKFLOW_REF: `acme/shop/.github/workflows/${file}@${ref}` }
})
const createNameOptions = (name) => ({ inputs: { name } })

test.each([
  ['matrix jobs', { matrix: { warehouse: 'eu' } }, { matrix: { warehouse: 'us' } }],
  ['steps', { step: '__acme_dq-gate' }, { step: '__acme_dq-gate_2' }],
  ['jobs', { job: 'staging' }, { job: 'marts' }],
  ['workflows', createWorkflowOptions('a.yml'), createWorkflowOptions('b.yml')],
  [
    'names of which one is a prefix of the other',
    createNameOptions('orders-eu'),
    createNameOptions('orders')
  ],
  ['names that differ only in punctuation', createNameOptions('a/b --> c'), createNameOptions('a:b c')],
  ['names in another script', createNameOptions('注文'), createNameOptions('顧客')]
])('two %s each have a comment and an artifact', async (_, first, second) => {
  const { github, runGate } = await setUpPullRequest({ artifact: 'report' })
  await runGate(FAILING_RESULTS, { ...first, runId: 1, execute: executeInProcess })
  expect(
    (await runGate(PASSING_RESULTS, { ...second, runId: 1, execute: executeInProcess })).warnings
  ).toEqual([])
  expect(getCommentBodies(github)).toEqual([NO_GO, GO])
  expect(github.artifacts).toHaveLength(2)
  for (const body of getCommentBodies(github)) expect(body).toMatch(/^<!-- [^>]* -->\n## /)
})

test('the default name is the same on every branch and pull request', async () => {
  const { github, runGate } = await setUpPullRequest({ artifact: 'report' })
  await runGate(PASSING_RESULTS)
  await runGate(PASSING_RESULTS, { event: createPullRequestEvent({ number: 8 }) })
  const [first, second] = github.artifacts
  expect(second.name).toBe(first.name)
  expect(github.comments.map(({ issue }) => issue)).toEqual([7, 8])
})

test('a given name survives renaming the job', async () => {
  const { github, runGate } = await setUpPullRequest({ name: 'orders' })
  await runGate(PASSING_RESULTS, { job: 'old' })
  await runGate(FAILING_RESULTS, { job: 'new' })
  expect(getCommentBodies(github)).toEqual([NO_GO])
})

test('one name used twice in a run logs the fix; a re-run is not a conflict', async () => {
  const { github, runGate } = await setUpPullRequest({ name: 'orders', artifact: 'report' })
  await runGate(PASSING_RESULTS, { runId: 1 })
  expect(await runGate(PASSING_RESULTS, { runId: 1 })).toMatchObject({
    code: 0,
    warnings: [expect.stringContaining('Give each gate its own "name"')]
  })
  expect((await runGate(PASSING_RESULTS, { runId: 1, attempt: 2 })).warnings).toEqual([])
  expect(github.artifacts).toMatchObject([{ attempt: 2 }])
})
