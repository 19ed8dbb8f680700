import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { beforeAll, describe, expect, test } from '@jest/globals'
import { startFakeGitHub } from '../support/fake-github.ts'
import { executeProcess, ROOT } from '../support/process.ts'
import { FAILING_RESULTS } from '../support/records.ts'
import { createRepository } from '../support/repository.ts'
import { createWorkspace } from '../support/workspace.ts'

/** No source and no node_modules, so nothing can be built. */
const DISTRIBUTED_PATHS = [
  'package.json',
  'package-lock.json',
  '.gitignore',
  '.gitattributes',
  'dist',
  'schemas'
]

const readInstallFlags = (path) =>
  /npm install ((?:--\S+ )*)github:org\/dq-gate#v1/
    .exec(readFileSync(join(ROOT, path), 'utf8'))[1]
    .trim()
    .split(' ')

const registry = await startFakeGitHub()
const packageSpecs = {}

async function runNpm(npm, args, cwd) {
  const env = {
    HOME: createWorkspace().dir,
    npm_config_registry: registry.url,
    npm_config_audit: 'false',
    npm_config_update_notifier: 'false'
  }
  const result = await executeProcess(npm, args, { cwd, env })
  expect(result).toMatchObject({ code: 0 })
  return result.stdout.trim()
}

beforeAll(async () => {
  const project = await createRepository(DISTRIBUTED_PATHS)
  await executeProcess('git', ['tag', 'v1'], { cwd: project.dir })
  packageSpecs['a git URL'] = `git+file://${project.dir}#v1`
  packageSpecs['a tarball'] = project.path(
    await runNpm(process.env.NPM_12, ['pack', '--silent'], project.dir)
  )
})

test('the GitLab recipe has the same install command as the README', () => {
  expect(readInstallFlags('examples/gitlab-ci.yml')).toEqual(readInstallFlags('README.md'))
})

describe.each([11, 12])('npm %i', (major) => {
  test.each(['a tarball', 'a git URL'])(
    "the README's command installs from %s, with no build and no download",
    async (source) => {
      const npm = process.env[`NPM_${major}`]
      const { dir, path, has } = createWorkspace(FAILING_RESULTS)
      expect(await runNpm(npm, ['--version'], dir)).toMatch(new RegExp(`^${major}\\.`))
      await runNpm(
        npm,
        ['install', ...readInstallFlags('README.md'), '--prefix', path('global'), packageSpecs[source]],
        dir
      )

      const result = await executeProcess(path('global/bin/dq-gate'), ['check', 'checks.json'], { cwd: dir })
      expect(result).toMatchObject({ code: 1, stdout: expect.stringContaining('verdict: NO-GO'), stderr: '' })
      expect(registry.requests()).toEqual([])
      expect(readdirSync(path('global/lib/node_modules/dq-gate/dist'))).toEqual(['cli'])
      expect(has('global/lib/node_modules/dq-gate/dist/cli/licenses.txt')).toBe(true)
    }
  )
})
