import { execFileSync } from 'node:child_process'
import { expect, test } from '@jest/globals'
import { runCli } from '../support/entry-points.ts'
import { createWorkspace } from '../support/workspace.ts'

const createFilePolicy = (name) => ({
  path: `${name}.csv`,
  publish: `site/${name}.csv`,
  tests: [{ type: 'unique', column: 'id' }]
})
const createGitHubRun = (id, repository = 'acme/shop') => ({
  GITHUB_RUN_ID: String(id),
  GITHUB_REPOSITORY: repository
})
const createGitLabRun = (id) => ({ CI_PIPELINE_ID: String(id), CI_PROJECT_ID: '5' })

test.each([
  ['an older run', createGitHubRun(20), createGitHubRun(19), false],
  ['an older GitLab pipeline', createGitLabRun(20), createGitLabRun(9), false],
  ['an older CircleCI pipeline', { CIRCLE_PIPELINE_NUMBER: '20' }, { CIRCLE_PIPELINE_NUMBER: '9' }, false],
  ['a re-run of the same run', createGitHubRun(20), createGitHubRun(20), true],
  ['a newer run', createGitHubRun(20), createGitHubRun(100), true],
  ['a lower id of another repository', createGitHubRun(20), createGitHubRun(19, 'acme/other'), true],
  ['a lower id of another CI system', createGitHubRun(20), createGitLabRun(19), true],
  ['a shell', createGitHubRun(20), {}, true],
  ['a run after a manifest that names no run', {}, createGitHubRun(19), true]
])('%s replaces the published files: %#', async (_, firstEnv, secondEnv, isReplaced) => {
  const cwd = createWorkspace({ 'a.csv': 'id\n1\n', 'first.yml': { files: [createFilePolicy('a')] } })
  await runCli(['check', '--config', 'first.yml'], { cwd, env: firstEnv })
  cwd.write({
    'a.csv': 'id\n2\n',
    'b.csv': 'id\n3\n',
    'dq-gate.yml': { files: ['b', 'a'].map(createFilePolicy) }
  })
  const { code, stdout } = await runCli(['check', '--publish'], { cwd, env: secondEnv })

  expect([code, cwd.read('site/a.csv'), cwd.has('site/b.csv')]).toEqual(
    isReplaced ? [0, 'id\n2\n', true] : [0, 'id\n1\n', false]
  )
  expect(stdout.includes('the newer run 20 has published site/a.csv')).toBe(!isReplaced)
})

/** Creates a repository in `cwd` with two commits, and returns their ids, oldest first. */
function createCommits(cwd) {
  const runGit = (...args) =>
    execFileSync('git', ['-c', 'user.name=dq-gate', '-c', 'user.email=dq-gate@example.com', ...args], {
      cwd: cwd.dir,
      encoding: 'utf8'
    })
  runGit('init', '--quiet')
  for (const message of ['First', 'Second']) runGit('commit', '--allow-empty', '--message', message)
  return runGit('rev-list', '--reverse', 'HEAD').trim().split('\n')
}

test.each([
  ['CircleCI', 'CIRCLE_SHA1', { CIRCLECI: 'true' }, false],
  ['Jenkins', 'GIT_COMMIT', { JENKINS_URL: 'http://127.0.0.1:9' }, false],
  ['Buildkite', 'BUILDKITE_COMMIT', { BUILDKITE: 'true' }, false],
  ['Bitbucket', 'BITBUCKET_COMMIT', {}, false],
  ['GitLab, where a re-run keeps its id', 'CI_COMMIT_SHA', { GITLAB_CI: 'true' }, true]
])('a build of an earlier commit on %s', async (_, commitVariable, variables, isReplaced) => {
  const cwd = createWorkspace({ 'dq-gate.yml': { files: [createFilePolicy('a')] } })
  const [earlierCommit, laterCommit] = createCommits(cwd)
  const publishRow = async (id, commit) => {
    cwd.write({ 'a.csv': `id\n${id}\n` })
    const env = { ...variables, [commitVariable]: commit, PATH: process.env.PATH }
    const { code, stdout } = await runCli(['check'], { cwd, env })
    return [
      code,
      cwd.read('site/a.csv') === `id\n${id}\n`,
      stdout.includes(`the later commit ${laterCommit.slice(0, 7)}`)
    ]
  }
  expect(await publishRow(1, earlierCommit)).toEqual([0, true, false])
  expect(await publishRow(2, laterCommit)).toEqual([0, true, false])
  expect(await publishRow(3, earlierCommit)).toEqual([0, isReplaced, !isReplaced])
  expect(await publishRow(4, laterCommit)).toEqual([0, true, false])
  expect(await publishRow(5, 'f'.repeat(40))).toEqual([0, true, false])
})
