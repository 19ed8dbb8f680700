import { cpSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from '@jest/globals'
import { load } from 'js-yaml'
import { POLICY_TEMPLATE } from '../../src/cli/init/policy-template.ts'
import { runCli } from '../support/entry-points.ts'
import { getCheckIds, evaluateChecks, createRecord } from '../support/policy.ts'
import { ROOT } from '../support/process.ts'
import { validateWorkflow } from '../support/workflow.ts'
import { createWorkspace } from '../support/workspace.ts'

const WORKFLOW = '.github/workflows/dq-gate.yml'
const PROJECT = 'name: shop\nprofile: shop\n'
const createProfile = (outputs, target) => ({ shop: { target, outputs } })
const DBT = { 'dbt_project.yml': PROJECT, 'profiles.yml': createProfile({ ci: { type: 'postgres' } }) }
const DBT_BUILD = 'dbt build --exclude-resource-type test --exclude-resource-type unit_test'
const SODA = {
  'soda/checks.yml': 'checks for orders:\n',
  'soda/dwh.yml': 'data_source dwh:\n  type: snowflake\n  password: ${SNOWFLAKE_PASSWORD}\n'
}
const GX_SCRIPT = 'import great_expectations as gx\ncheckpoint.run()\n'

const splitLines = (text) => text.trim().split('\n')

/** Runs init, and returns its output with the installs, commands and results lines of its workflow. */
async function generateWorkflow(files, { args = [], ...options } = {}) {
  const { cwd, stdout } = await runCli(['init', ...args], { files, ...options })
  const workflow = load(cwd.read(WORKFLOW))
  expect(validateWorkflow(workflow)).toEqual([])
  const [, setupPython, install, ...steps] = workflow.jobs['data-quality'].steps
  const gate = steps.pop()
  return {
    stdout,
    steps,
    env: gate.env,
    pythonVersion: setupPython.with['python-version'],
    installs: [...install.run.matchAll(/pip"? install (.*)/g)].map(([, packages]) => packages),
    commands: splitLines(gate.with.run),
    results: splitLines(gate.with.results)
  }
}

test('the example shop runs its three engines at their pinned versions, each in its own environment', async () => {
  const cwd = createWorkspace()
  cpSync(join(ROOT, 'examples/shop'), cwd.dir, { recursive: true })
  expect(await generateWorkflow(undefined, { cwd })).toMatchObject({
    installs: ['-r requirements/dbt.txt', '-r requirements/gx.txt', '-r requirements/soda.txt'],
    commands: [
      `cd dbt && PATH="$RUNNER_TEMP/dbt/bin:$PATH" ${DBT_BUILD} --target dev`,
      'cd dbt && PATH="$RUNNER_TEMP/dbt/bin:$PATH" dbt test --target dev',
      'PATH="$RUNNER_TEMP/gx/bin:$PATH" python gx/validate_orders.py',
      expect.stringContaining('PATH="$RUNNER_TEMP/soda/bin:$PATH" soda scan')
    ],
    results: ['dbt/target/run_results.json', 'gx-results.json', 'soda-scan.json']
  })
})

test('a dbt project at the root installs its adapter and packages, and dbt_packages is not searched', async () => {
  expect(
    await generateWorkflow({ ...DBT, 'packages.yml': '', 'dbt_packages/utils/dbt_project.yml': '' })
  ).toMatchObject({
    installs: ['dbt-core dbt-postgres'],
    commands: ['dbt deps', `${DBT_BUILD} --target ci`, 'dbt test --target ci'],
    results: ['target/run_results.json']
  })
})

describe('the dbt profile', () => {
  const [duckdb, snowflake] = [{ type: 'duckdb' }, { type: 'snowflake' }]
  const SHARED_PROFILES = `other: { outputs: { ci: { type: duckdb } } }
shop:
  outputs:
    prod: &shared { authenticator: { type: oauth }, type: snowflake }
    ci: { <<: *shared }
`

  test.each([
    [
      'the target ci',
      { 'profiles.yml': createProfile({ dev: duckdb, ci: snowflake }, 'dev') },
      '--target ci'
    ],
    [
      'the default target',
      { 'profiles.yml': createProfile({ a: duckdb, b: snowflake }, "{{ env_var('TARGET', 'b') }}") },
      '--target b'
    ],
    [
      'a target other than production',
      { 'profiles.yml': createProfile({ prod: duckdb, dev: snowflake }, 'prod') },
      '--target dev'
    ],
    ['no production target', { 'profiles.yml': createProfile({ prod: snowflake }, 'prod') }, '--target ci'],
    ["the project's profile", { 'profiles.yml': SHARED_PROFILES }, '--target ci'],
    ['another directory', { 'ci/profiles.yml': SHARED_PROFILES }, '--target ci --profiles-dir ci'],
    ['a hidden directory', { '.dbt/profiles.yml': SHARED_PROFILES }, '--target ci --profiles-dir .dbt']
  ])('uses %s', async (_, files, flags) => {
    const { installs, commands } = await generateWorkflow({ 'dbt_project.yml': PROJECT, ...files })
    expect([installs, commands.at(-1)]).toEqual([['dbt-core dbt-snowflake'], `dbt test ${flags}`])
  })

  test('in the home directory gives only the adapter', async () => {
    const home = createWorkspace({ '.dbt/profiles.yml': createProfile({ mine: snowflake }) })
    const workflow = await generateWorkflow({ 'dbt_project.yml': PROJECT }, { env: { HOME: home.dir } })
    expect([workflow.installs, workflow.commands.at(-1)]).toEqual([['dbt-core dbt-snowflake'], 'dbt test'])
    expect(workflow.stdout).toContain('Commit profiles.yml')
  })

  test('that is invalid YAML is treated as absent', async () => {
    const { installs, stdout } = await generateWorkflow({ ...DBT, 'profiles.yml': 'shop: [' })
    expect([installs, stdout]).toEqual([['dbt-core'], expect.stringContaining('Add the dbt adapter')])
  })

  test('gives the secrets, and slim CI parses the base commit without production credentials', async () => {
    const createOutput = (prefix) => ({
      type: 'postgres',
      host: `{{ env_var('${prefix}_HOST') }}`,
      password: `{{ env_var("${prefix}_PASSWORD") }}`,
      port: "{{ env_var('PORT', '') }}",
      schema: "ci_{{ env_var('GITHUB_RUN_ID') }}"
    })
    const profile = createProfile({ ci: createOutput('CI'), production: createOutput('PROD') })
    const { env, steps, commands, stdout } = await generateWorkflow(
      { ...DBT, 'profiles.yml': profile },
      { args: ['--slim'] }
    )
    expect(env).toEqual({ CI_HOST: '${{ secrets.CI_HOST }}', CI_PASSWORD: '${{ secrets.CI_PASSWORD }}' })
    expect(steps[0].env).toEqual({
      BASE_COMMIT: "${{ github.event.merge_group.base_sha || 'HEAD^1' }}",
      PROD_HOST: '${{ secrets.PROD_HOST }}',
      PROD_PASSWORD: 'unused'
    })
    expect(steps[0].run).toContain('dbt parse --target production')
    expect(commands.at(-1)).toBe('dbt test --target ci $SLIM_FLAGS')
    expect(stdout).toContain('Create the repository secrets CI_HOST, CI_PASSWORD, PROD_HOST.')
  })
})

test.each([
  ['dbt-postgres==1.9.0\n', '-r requirements.txt'],
  ['dbt>=2\n', '-r requirements.txt'],
  ['dbt-core==1.9.0\n', '-r requirements.txt dbt-postgres']
])('what the requirements file %j omits is still installed', async (requirements, install) => {
  expect(await generateWorkflow({ ...DBT, ...SODA, 'requirements.txt': requirements })).toMatchObject({
    installs: [install, "'soda-core-snowflake<4' setuptools"],
    env: { SNOWFLAKE_PASSWORD: '${{ secrets.SNOWFLAKE_PASSWORD }}' }
  })
})

test.each([
  ['4.0', '3.14', 'great-expectations', 'context.checkpoints.all()'],
  ['3.0', '3.11', "'great-expectations<1'", 'context.list_checkpoints()']
])(
  'a GX context of config version %s runs its checkpoints',
  async (version, pythonVersion, install, call) => {
    expect(
      await generateWorkflow({ 'gx/great_expectations.yml': `config_version: ${version}\n` })
    ).toMatchObject({
      pythonVersion,
      installs: [install],
      commands: [expect.stringContaining(`${call}]' || exit 126`)],
      results: ['gx/uncommitted/validations']
    })
  }
)

test.each([
  ['dbt', DBT, '3.15'],
  ['dbt and GX', { ...DBT, 'a.py': GX_SCRIPT }, '3.14'],
  ['dbt, GX and Soda v3', { ...DBT, ...SODA, 'a.py': GX_SCRIPT }, '3.12'],
  ['pinned dbt', { ...DBT, 'requirements.txt': 'dbt-postgres==1.9.0\n' }, '3.12']
])('the workflow for %s uses the latest Python that they support', async (_, files, expected) => {
  expect((await generateWorkflow(files)).pythonVersion).toBe(expected)
})

test('dbt builds its tables before another engine checks them', async () => {
  const { results } = await generateWorkflow({ ...DBT, 'a.odcs.yaml': 'kind: DataContract\n' })
  expect(results).toEqual(['target/run_results.json', 'datacontract-1.json'])
})

test('each GX script is its own command', async () => {
  expect(await generateWorkflow({ 'a b.py': GX_SCRIPT, 'c.py': GX_SCRIPT })).toMatchObject({
    installs: ['great-expectations'],
    commands: ["python 'a b.py'", 'python c.py'],
    results: ['gx-results.json', 'gx-results-2.json']
  })
})

test('each Soda v4 contract is verified on its own data source', async () => {
  const source = (name, type) => `type: ${type}\nname: ${name}\nconnection: {}\n`
  const contract = (name) => `dataset: ${name}/db/orders\ncolumns: []\n`
  const files = {
    'crm.yml': source('crm', 'postgres'),
    'dwh.yml': source('dwh', 'duckdb'),
    'c/1.yml': contract('dwh'),
    'c/2.yml': contract('crm')
  }
  expect(await generateWorkflow(files)).toMatchObject({
    installs: ['soda-duckdb', 'soda-postgres'],
    commands: [
      expect.stringContaining('soda contract verify -ds dwh.yml -c c/1.yml 2>&1 | tee soda-contract-1.log'),
      expect.stringContaining('soda contract verify -ds crm.yml -c c/2.yml 2>&1 | tee soda-contract-2.log')
    ]
  })
})

describe('an existing workflow', () => {
  const createWorkflow = (steps, on = ['pull_request']) => ({
    '.github/workflows/ci.yaml': { on, jobs: { build: { steps } } }
  })
  const parsePrintedStep = (stdout) => load(/^ {6}- uses:[^]*?\n\n/m.exec(stdout)[0])[0]

  test.each([
    [DBT, { run: 'dbt deps\ndbt build' }, 'target/run_results.json: ${{ steps.dbt.outcome }}'],
    [
      DBT,
      { id: 'a', run: 'dbt --warn-error test \\\n --target-path out' },
      'out/run_results.json: ${{ steps.a.outcome }}'
    ],
    [
      SODA,
      { run: 'soda scan -srf a.json checks.yml', 'working-directory': 'soda' },
      'soda/a.json: ${{ steps.soda.outcome }}'
    ],
    [{ 'gx/a.py': GX_SCRIPT }, { run: 'python3 gx/a.py' }, 'gx-results.json: ${{ steps.gx.outcome }}'],
    [
      { 'a.odcs.yaml': 'kind: DataContract\n' },
      { run: 'datacontract test a.odcs.yaml --output a.json --output-format json' },
      'a.json: ${{ steps.datacontract.outcome }}'
    ],
    [
      { 'datapackage.json': { resources: [] } },
      { run: 'frictionless validate datapackage.json --json > a.json' },
      'a.json: ${{ steps.frictionless.outcome }}'
    ]
  ])('gets the step to add instead of a second workflow (%#)', async (files, step, resultLine) => {
    const { stdout, cwd } = await runCli(['init'], { files: { ...files, ...createWorkflow([step]) } })
    const gateStep = parsePrintedStep(stdout)
    expect(validateWorkflow({ steps: [gateStep] })).toEqual([])
    expect([gateStep.with.results, cwd.has(WORKFLOW), cwd.has('dq-gate.yml')]).toEqual([
      `${resultLine}\n`,
      false,
      true
    ])
    expect(stdout).toContain('Add to "on": merge_group, push.')
    expect(stdout).not.toContain('Make it write its results')
  })

  test('whose command writes no result file gets the command', async () => {
    const { stdout } = await runCli(['init'], {
      files: { ...SODA, ...createWorkflow([{ run: 'soda scan a.yml' }]) }
    })
    expect(stdout).toMatch(/Make it write its results, as in: soda scan .*-srf soda-scan.json/)
  })

  test('that runs one of two projects leaves the other to the new workflow', async () => {
    const projects = { 'a/dbt_project.yml': PROJECT, 'ab/dbt_project.yml': PROJECT }
    const { results, stdout } = await generateWorkflow({
      ...projects,
      ...createWorkflow([{ run: 'cd ./ab/ && dbt build' }])
    })
    expect(results).toEqual(['a/target/run_results.json'])
    expect(parsePrintedStep(stdout).with.results).toMatch(/^ab\/target/)
  })

  test.each([
    ['only deploys', createWorkflow([{ run: 'dbt build' }], { push: null })],
    ['runs no test', createWorkflow([{ run: 'dbt compile\n# dbt build' }])],
    ['is invalid', { '.github/workflows/ci.yml': 'jobs: [' }]
  ])('that %s does not replace the new one', async (_, files) => {
    expect((await generateWorkflow({ ...DBT, ...files })).results).toEqual(['target/run_results.json'])
  })

  test('that init wrote needs no step', async () => {
    const { cwd } = await runCli(['init'], { files: DBT })
    const { stdout } = await runCli(['init'], { cwd })
    expect(stdout).toContain(`The job "data-quality" in ${WORKFLOW} already runs dq-gate.`)
    expect(stdout).not.toContain('uses:')
  })
})

test('the policy blocks on no warning, and its commented settings work', async () => {
  const results = [
    createRecord('orders.id', 'warn', { kind: 'uniqueness', owner: 'a' }),
    createRecord('customers.note', 'warn')
  ]
  expect((await evaluateChecks(results, POLICY_TEMPLATE)).blockers).toEqual([])
  const enabled = POLICY_TEMPLATE.replace(/^# (?=\w+:| )/gm, '')
  expect(getCheckIds((await evaluateChecks(results, enabled)).blockers)).toEqual(
    expect.arrayContaining(['customers.note', 'gate.require_freshness.orders', 'orders.id'])
  )
})

test('the command writes both files for the default branch, and overwrites nothing', async () => {
  const cwd = createWorkspace({ ...DBT, '.git/refs/remotes/origin/HEAD': 'ref: refs/remotes/origin/trunk\n' })
  expect((await runCli(['init'], { cwd })).code).toBe(0)
  expect([load(cwd.read(WORKFLOW)).on.push.branches, cwd.read('dq-gate.yml')]).toEqual([
    ['trunk'],
    POLICY_TEMPLATE
  ])

  const secondRun = await runCli(['init'], {
    files: { ...DBT, [WORKFLOW]: '# mine', 'dq-gate.yaml': '# mine' }
  })
  expect([secondRun.cwd.read(WORKFLOW), secondRun.cwd.has('dq-gate.yml')]).toEqual(['# mine', false])
  expect(secondRun.stdout).toContain('dq-gate.yaml already exists')
})

test.each([
  [[], { 'app.py': '' }, 'Found no'],
  [['--slim'], SODA, '--slim needs a dbt project']
])('init %j with no matching engine writes nothing', async (args, files, message) => {
  const { code, stderr, cwd } = await runCli(['init', ...args], { files })
  expect([code, stderr, cwd.has('dq-gate.yml')]).toEqual([2, expect.stringContaining(message), false])
})
