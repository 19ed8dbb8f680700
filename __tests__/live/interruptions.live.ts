import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from '@jest/globals'
import { runCli } from '../support/entry-points.ts'
import { getEvidenceBlockerNames } from '../support/fixtures.ts'
import { ROOT } from '../support/process.ts'
import { createWorkspace } from '../support/workspace.ts'
import { createEngineVariables, runEngine } from './support/engine.ts'
import { runGate } from './support/gate.ts'

const PROJECTS = join(ROOT, '__tests__/live/projects')
const RESULTS = 'target/run_results.json'

const getSummary = (report) => [
  report.verdict,
  report.warning_count,
  report.ratcheted.length,
  ...getEvidenceBlockerNames(report)
]

async function runCommands(cwd, engine, results, commands, variables) {
  const args = ['check', results, '--json', '-', ...commands.flatMap((command) => ['--run', command])]
  const env = {
    ...createEngineVariables(variables),
    PATH: `${join(process.env.ENGINES, engine, 'bin')}:${process.env.PATH}`
  }
  return JSON.parse((await runCli(args, { cwd, env })).stdout)
}

/** With one thread, dbt runs the tests in alphabetical order. */
const createDbtProject = (tests) =>
  createWorkspace({
    'dbt_project.yml': { name: 'shop', profile: 'shop' },
    'profiles.yml': {
      shop: { target: 'dev', outputs: { dev: { type: 'duckdb', path: 'shop.duckdb', threads: 1 } } }
    },
    'dq-gate.ratchet.yml': [
      { check_id: 'dbt.test.shop.a_known', max_failures: 2, until: '2999-01-01', reason: 'known' }
    ],
    'tests/a_known.sql': 'select * from range(2)',
    'tests/b_warns.sql': "{{ config(severity='warn') }} select * from range(3)",
    'tests/c_slow.sql':
      "select sum(hash(range)) from range({{ env_var('ROW_COUNT', '1') }}) having sum(hash(range)) = 1",
    'tests/d_last.sql': 'select 1 where false',
    ...tests
  })

test.each([[[]], [['--select', 'test_type:singular']]])(
  'dbt test %j is a go only if it is not interrupted',
  async (selection) => {
    const cwd = createDbtProject()
    const command = [join(process.env.ENGINES, 'dbt/bin/dbt'), '--no-use-colors', 'test', ...selection]
    const runDbt = (pattern, variables) =>
      runEngine('dbt', ['python', join(PROJECTS, 'interrupt.py'), pattern, ...command], cwd.dir, variables)

    expect((await runDbt('never printed')).code).toBe(1)
    for (const outcome of [1, 'failure'])
      expect(getSummary(await runGate(cwd, RESULTS, outcome))).toEqual(['go', 1, 1])

    expect((await runDbt('START test c_slow', { ROW_COUNT: '1000000000000' })).code).toBe(2)
    expect(getSummary(await runGate(cwd, RESULTS, 2))).toEqual(['no-go', 1, 1, 'step crashed'])
    expect(getSummary(await runGate(cwd, RESULTS, 'failure'))).toEqual(['no-go', 1, 1, 'incomplete step'])
  }
)

test.each(['dbt', 'dbt-2'])('%s retry under run cures a failure and keeps the warning', async (engine) => {
  const cwd = createDbtProject({
    'tests/e_flaky.sql': "select * from range({{ env_var('FLAKY_COUNT', '0') }})"
  })
  const commands = ['FLAKY_COUNT=2 dbt test', 'dbt retry']
  const report = await runCommands(cwd, engine, RESULTS, commands, { LD_LIBRARY_PATH: process.env.LIBDUCKDB })
  expect([...getSummary(report), report.passed.length]).toEqual(['go', 1, 1, 3])
})

test('run names a mistyped ref()', async () => {
  const cwd = createDbtProject({ 'models/mart.sql': "select * from {{ ref('ordrs') }}" })
  const { blockers } = await runCommands(cwd, 'dbt', RESULTS, ['dbt build'])
  expect(blockers).toMatchObject([
    { subject: 'command 1 (dbt)', message: expect.stringContaining('names ordrs') }
  ])
})

test('a GX script is a go only if it is not killed', async () => {
  const cwd = createWorkspace()
  const command = `python "${join(PROJECTS, 'gx/killed_script.py')}"`
  const [{ check_id, failures }] = (await runCommands(cwd, 'gx', 'results', [command])).blockers
  cwd.write({
    'dq-gate.ratchet.yml': [{ check_id, max_failures: failures, until: '2999-01-01', reason: 'known' }]
  })
  expect(getSummary(await runGate(cwd, 'results', 1))).toEqual(['go', 1, 1])

  rmSync(cwd.path('results'), { recursive: true })
  const report = await runCommands(cwd, 'gx', 'results', [command], { KILL: '1' })
  expect(getSummary(report)).toEqual(['no-go', 1, 1, 'step crashed'])
  expect(getSummary(await runGate(cwd, 'results', 137))).toEqual(['no-go', 1, 1, 'step crashed'])
  expect(getSummary(await runGate(cwd, 'results', 'failure'))).toEqual(['no-go', 1, 1, 'incomplete step'])
})
