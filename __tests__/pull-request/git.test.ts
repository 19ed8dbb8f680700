import { execFileSync } from 'node:child_process'
import { expect, test } from '@jest/globals'
import { runCli } from '../support/entry-points.ts'
import { createShopTarget, createTest, getChangedNames, getRelaxationNote } from '../support/pull-request.ts'
import { createWorkspace } from '../support/workspace.ts'

const ENV = { PATH: process.env.PATH }
const SCHEMA = 'models:\n  - name: staging\n  - name: orders\n  - name: revenue\n  - name: customers\n'

/** The project is in dbt/. The branch `topic` changes orders, and `main` has since changed customers. */
function createClone() {
  const cwd = createWorkspace()
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.com']
  const runGit = (...args) =>
    execFileSync('git', [...identity, ...args], { cwd: cwd.dir, env: ENV })
      .toString()
      .trim()
  const commitFiles = (files) => {
    cwd.write(files)
    runGit('add', ...Object.keys(files))
    runGit('commit', '-qm', 'Change')
    return runGit('rev-parse', 'HEAD')
  }
  runGit('init', '-qb', 'main')
  const mergeBase = commitFiles({
    'dbt/models/schema.yml': SCHEMA,
    'dbt/dq-gate.yml': 'max_age: off\n',
    'dbt/models/é b.sql': 'a'
  })
  const mainCommit = commitFiles({ 'dbt/models/customers.sql': 'select 1' })
  runGit('checkout', '-qb', 'topic', mergeBase)
  commitFiles({ 'dbt/models/orders.sql': 'select 2' })
  cwd.write(createShopTarget(createTest('unique', 'orders', 2), 'dbt'))
  async function runCheck(env, ...flags) {
    const args = ['check', 'target/run_results.json', '--json=-', ...flags]
    return JSON.parse((await runCli(args, { cwd: { dir: cwd.path('dbt') }, env: { ...ENV, ...env } })).stdout)
  }
  return { cwd, runGit, runCheck, mergeBase, mainCommit }
}

test('--pull-request compares the working tree with the merge base of the default branch', async () => {
  const { cwd, runGit, runCheck, mergeBase } = createClone()
  runGit('mv', 'dbt/models/é b.sql', 'dbt/models/revenue.sql')
  cwd.write({
    'dbt/dq-gate.yml': 'max_age: off\nfail_on: never\n',
    'dbt/models/schema.yml': SCHEMA.replace('customers', 'customers\n    description: Buyers'),
    'dbt/models/staging.sql': 'select 3'
  })
  const report = await runCheck({}, '--pull-request')
  expect(report.pull_request).toMatchObject({
    base_commit: mergeBase,
    unmapped_files: ['dbt/models/é b.sql']
  })
  expect(getChangedNames(report)).toEqual(['orders', 'revenue', 'staging'])
  expect(getRelaxationNote(report)).toContain(
    "would block under the base branch's policy (unique on orders.id)"
  )
  expect((await runCheck({})).pull_request).toBeUndefined()
})

test('takes the base from the variables of the CI system', async () => {
  const { runGit, runCheck, mergeBase, mainCommit } = createClone()
  runGit('update-ref', 'refs/remotes/origin/release', mergeBase)
  runGit('merge', '-q', '--no-edit', 'main')
  const getBase = async (env) => (await runCheck(env, '--pull-request')).pull_request.base_commit
  expect(await getBase({ CHANGE_TARGET: 'release' })).toBe(mergeBase)
  expect(await getBase({ SYSTEM_PULLREQUEST_TARGETBRANCH: 'refs/heads/release' })).toBe(mergeBase)
  expect(
    await getBase({
      CI_MERGE_REQUEST_DIFF_BASE_SHA: mergeBase,
      CI_MERGE_REQUEST_TARGET_BRANCH_SHA: mainCommit
    })
  ).toBe(mainCommit)
  const github = {
    GITHUB_REF: 'refs/pull/7/merge',
    GITHUB_SHA: runGit('rev-parse', 'HEAD'),
    GITHUB_BASE_REF: 'release'
  }
  expect(await getBase(github)).toBe(runGit('rev-parse', 'HEAD^1'))
})

test.each([
  [
    { CHANGE_TARGET: 'develop' },
    'git found no merge base of HEAD and origin/develop or develop. Fetch the base branch'
  ],
  [{ PATH: '/nonexistent' }, 'git could not be run (ENOENT)'],
  [{ GIT_DIR: 'absent' }, 'not a git repository']
])('with %j, says that the base could not be read', async (env, expected) => {
  const report = await createClone().runCheck(env, '--pull-request')
  expect(report.pull_request).toBeUndefined()
  expect(report.notes.find((note) => note.startsWith('The base commit could not be read'))).toContain(
    expected
  )
})
