import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { beforeAll, expect, test } from '@jest/globals'
import { load } from 'js-yaml'
import { startServer } from '../support/fake/server.ts'
import { registerCleanup } from '../support/cleanup.ts'
import { createDbtTarget, getEvidenceBlockerNames, runGateInDirectory } from '../support/fixtures.ts'
import { executeProcess, ROOT } from '../support/process.ts'
import { parseOutputs } from '../support/runner.ts'
import { createWorkspace } from '../support/workspace.ts'
import { assertSuccess, runEngine } from './support/engine.ts'

let PATH
beforeAll(async () => {
  const installation = executeProcess(join(ROOT, 'scripts/conda-env'), ['jq', 'jq=1.8', 'curl'], {
    env: process.env
  })
  await assertSuccess(installation)
  PATH = [join(process.env.ENGINES, 'dbt/bin'), (await installation).stdout.trim(), process.env.PATH].join(
    ':'
  )
})

function findStep(recipe, name) {
  const { steps } = load(readFileSync(join(ROOT, 'examples/workflows', recipe), 'utf8')).jobs.gate
  return steps.find((candidate) => candidate.name?.startsWith(name))
}

/** Runs the unmodified script of the recipe step whose name starts with `name`. */
function runStep(recipe, name, cwd, variables) {
  const step = findStep(recipe, name)
  const directory = join(cwd, step['working-directory'] ?? '')
  const shell = 'import os, sys; os.execvp("bash", ["bash", "-eo", "pipefail", "-c", sys.argv[1]])'
  return runEngine('dbt', ['python', '-c', shell, step.run], directory, { PATH, ...variables })
}

/** Fakes a dbt Cloud run with `commands` as steps 4 and up. `artifacts` maps a step index to its fixture. */
async function runDbtCloudRecipe(status, commands, artifacts) {
  const server = await startServer()
  registerCleanup(server.close)
  const steps = commands.map(([command, status], index) => ({
    index: index + 4,
    name: `Invoke dbt with \`${command}\``,
    status
  }))
  server.route('POST /jobs/5/run/', () => ({ body: { data: { id: 9 } } }))
  server.route('GET /runs/9/', ({ query }) => ({
    body: { data: { status, run_steps: query.include_related === '["run_steps"]' ? steps : [] } }
  }))
  server.route('GET /runs/9/artifacts/:file', ({ params, query }) => {
    const name = artifacts[query.step ?? steps.at(-1).index]
    return name ? { body: createDbtTarget(name)[`target/${params.file}`] } : { status: 404 }
  })
  const cwd = createWorkspace()
  const variables = {
    ACCOUNT_URL: server.url,
    JOB_ID: '5',
    TOKEN: 'token',
    GITHUB_OUTPUT: cwd.path('output')
  }
  await assertSuccess(runStep('dbt-cloud.yml', 'Run the job', cwd.dir, variables))
  return runGateInDirectory(cwd.dir, parseOutputs(cwd.read('output')).results)
}

test("dbt Cloud's results are those of the step that tested, not of the last", async () => {
  const commands = [
    ['dbt build', 20],
    ['dbt docs generate', 10]
  ]
  const report = await runDbtCloudRecipe(20, commands, { 4: 'build', 5: 'docs-generate' })
  expect(getEvidenceBlockerNames(report)).toEqual([])
  expect(report.blockers[0]).toMatchObject({ engine: 'dbt', source: 'dbt-cloud/4/run_results.json' })
})

test('a dbt Cloud step that tested and left no artifact blocks', async () => {
  const report = await runDbtCloudRecipe(
    20,
    [
      ['dbt build', 20],
      ['dbt --warn-error test', 20]
    ],
    { 4: 'build' }
  )
  expect(getEvidenceBlockerNames(report)).toEqual(['no result'])
})
