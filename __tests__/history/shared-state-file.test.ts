import { expect, test } from '@jest/globals'
import { runCli } from '../support/entry-points.ts'
import { createWorkspace } from '../support/workspace.ts'

const POLICY = {
  'dq-gate.yml': 'only_new: true\ndatasets: { orders: { row_count: { change_threshold: 0.5 } } }'
}
const NOTE = 'belongs to the default branch'

function runOnBranch(cwd, branch, { rows = 1000, failures = 0, args = [] } = {}) {
  const check = { check_id: 'a', dataset: 'orders', status: failures > 0 ? 'fail' : 'pass', failures }
  cwd.write({ 'out.json': { checks: [check], datasets: [{ name: 'orders', rows }] } })
  const env = { GITLAB_CI: 'true', CI_DEFAULT_BRANCH: 'main', CI_COMMIT_BRANCH: branch }
  return runCli(['check', 'out.json', '--state=history.json', ...args], { cwd, env })
}

test("only_new does not tolerate a failure that only the pull request's own branch has", async () => {
  const cwd = createWorkspace(POLICY)
  await runOnBranch(cwd, 'main')
  const savedHistory = JSON.parse(cwd.read('history.json'))
  expect(await runOnBranch(cwd, 'feature', { failures: 3 })).toMatchObject({
    code: 1,
    stdout: expect.stringContaining(NOTE)
  })
  expect(JSON.parse(cwd.read('history.json'))).toEqual(savedHistory)
  expect((await runOnBranch(cwd, 'feature', { failures: 3, args: ['--pull-request'] })).code).toBe(1)
})

test("another branch's row count does not become the default branch's baseline", async () => {
  const cwd = createWorkspace(POLICY)
  await runOnBranch(cwd, 'main')
  expect((await runOnBranch(cwd, 'feature', { rows: 600 })).code).toBe(0)
  expect((await runOnBranch(cwd, 'main', { rows: 400 })).code).toBe(1)
})

test.each(['main', 'staging'])('%s updates a file that only it has saved', async (branch) => {
  const cwd = createWorkspace(POLICY)
  for (const rows of [1000, 600, 400])
    expect(await runOnBranch(cwd, branch, { rows })).toMatchObject({
      code: 0,
      stdout: expect.not.stringContaining(NOTE)
    })
  expect((await runOnBranch(cwd, branch, { rows: 100 })).code).toBe(1)
})
