import { execFileSync } from 'node:child_process'
import { describe, expect, test } from '@jest/globals'
import { runCli } from '../support/entry-points.ts'
import { getChangedNames, getRelations, getRelaxationNote } from '../support/pull-request.ts'
import { createWorkspace } from '../support/workspace.ts'
import { runEngine } from './support/engine.ts'

const ENV = { PATH: process.env.PATH }
const SCHEMA = `
models:
  - name: orders
    columns:
      - name: phone
        data_tests: [not_null]
  - name: revenue
    latest_version: 1
    versions: [{ v: 1 }]
    columns:
      - name: status
        data_tests:
          - unique
  - name: customers
    columns:
      - name: id
        data_tests:
          - accepted_values: { arguments: { values: [1] } }
exposures:
  - { name: finance, type: dashboard, owner: { name: finance }, depends_on: ["ref('revenue')"] }
`
const PROJECT = {
  '.gitignore': 'target\nlogs\nstate.json\n',
  '.github/CODEOWNERS': '/dbt/tests/ @acme/finance\n',
  'dq-gate.yml': 'only_new: true\n',
  'dbt/dbt_project.yml': 'name: shop\nprofile: shop\n',
  'dbt/profiles.yml': 'shop: { target: ci, outputs: { ci: { type: duckdb, path: shop.duckdb } } }\n',
  'dbt/models/schema.yml': SCHEMA,
  'dbt/models/orders.sql': "select range as id, 'paid' as status, null::text as phone from range(5)",
  'dbt/models/revenue_v1.sql': "select id, status from {{ ref('orders') }}",
  'dbt/models/customers.sql': 'select range as id from range(3)',
  'dbt/tests/small_ids.sql': "select id from {{ ref('customers') }} where id > 0"
}

describe.each(['dbt', 'dbt-1.11', 'dbt-2'])('%s', (engine) => {
  test('a pull request is mapped onto the lineage, and its redefined tests are listed', async () => {
    const cwd = createWorkspace(PROJECT)
    const runGit = (...args) =>
      execFileSync('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args], {
        cwd: cwd.dir,
        env: ENV
      })
    for (const args of [
      ['init', '-qb', 'main'],
      ['add', '.'],
      ['commit', '-qm', 'Add the project']
    ])
      runGit(...args)
    // dbt 2 downloads its DuckDB driver unless the system has one.
    const variables = engine === 'dbt-2' ? { LD_LIBRARY_PATH: process.env.LIBDUCKDB } : {}
    const runDbt = (command) => runEngine(engine, ['dbt', command], cwd.path('dbt'), variables)
    async function runGate(files, ...flags) {
      cwd.write(files)
      await runDbt('test')
      const args = ['check', 'dbt/target/run_results.json', '--state=state.json', '--json=-', ...flags]
      return JSON.parse((await runCli(args, { cwd, env: ENV })).stdout)
    }
    await runDbt('run')
    const mainReport = await runGate({})
    expect(mainReport.blockers.flatMap(({ name, owner }) => (owner ? [name, owner] : []))).toEqual([
      'small_ids',
      '@acme/finance'
    ])

    const editedFiles = {
      'dbt/models/orders.sql': `${PROJECT['dbt/models/orders.sql']} -- edited`,
      'dbt/models/schema.yml': SCHEMA.replace('[not_null]', '[{ not_null: { name: phone_is_set } }]')
    }
    const report = await runGate(editedFiles, '--pull-request')
    expect(getRelations(report)).toEqual({
      'orders.phone': 'changed',
      'revenue_v1.status': 'downstream',
      'customers.id': 'unrelated',
      customers: 'unrelated'
    })
    expect(report.blockers.map(({ subject }) => subject)).toEqual(['revenue_v1.status'])
    expect(report.pull_request).toMatchObject({
      datasets: [{ name: 'orders', exposures: ['finance'] }],
      unmapped_files: []
    })
    expect(getRelaxationNote(report)).toBeUndefined()

    const loosenedFiles = {
      'dbt/models/orders.sql': PROJECT['dbt/models/orders.sql'],
      'dbt/models/schema.yml': SCHEMA.replace('[1]', '[0, 1, 2]').replace(
        '- unique',
        '- unique: { config: { where: 1 = 0 } }'
      ),
      'dbt/tests/small_ids.sql': `${PROJECT['dbt/tests/small_ids.sql']} and false`
    }
    const loosened = await runGate(loosenedFiles, '--pull-request')
    expect([loosened.fixed, getChangedNames(loosened)]).toEqual([[], ['customers', 'revenue_v1']])
    expect(
      getRelaxationNote(loosened)
        .split(/[(),] ?/)
        .sort()
    ).toEqual([
      '.',
      '3 checks redefined ',
      'accepted_values on customers.id: arguments changed',
      'small_ids on customers: query changed',
      'unique on revenue_v1.status: where added'
    ])
  })
})
