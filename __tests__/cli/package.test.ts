import { globSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from '@jest/globals'
import { spawnCli } from '../support/entry-points.ts'
import { ROOT } from '../support/process.ts'
import { PASSING_RESULTS } from '../support/records.ts'
import { createWorkspace } from '../support/workspace.ts'

const readBundle = (name) =>
  globSync(join('dist', name, '**/*.js'), { cwd: ROOT })
    .map((path) => readFileSync(join(ROOT, path), 'utf8'))
    .join('\n')

test.each(['@actions/core', '@octokit/core', 'ACTIONS_RUNTIME_TOKEN', 'GITHUB_STEP_SUMMARY'])(
  "%s is in the action's bundle and not in the command's",
  (marker) => {
    expect([readBundle('action').includes(marker), readBundle('cli').includes(marker)]).toEqual([true, false])
  }
)

test("the command caches its compiled code in the user's cache directory, and runs if that cannot be written", async () => {
  const home = createWorkspace({ file: '' })
  for (const env of [{ HOME: home.dir }, { HOME: home.dir }, { XDG_CACHE_HOME: home.path('file') }, {}])
    expect(await spawnCli(['check', 'checks.json'], { files: PASSING_RESULTS, env })).toMatchObject({
      code: 0,
      stderr: ''
    })
  expect(globSync('.cache/dq-gate-compile-cache/*/*', { cwd: home.dir })).not.toEqual([])
})

test('a compile cache inside a results directory is not read as a result', async () => {
  const cwd = createWorkspace(PASSING_RESULTS)
  for (let runCount = 0; runCount < 2; runCount++)
    expect(await spawnCli(['check', '.'], { cwd, env: { HOME: cwd.dir } })).toMatchObject({ code: 0 })
})
