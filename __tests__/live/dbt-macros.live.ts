import { describe, expect, test } from '@jest/globals'
import { runCli } from '../support/entry-points.ts'
import { createWorkspace } from '../support/workspace.ts'
import { runEngine } from './support/engine.ts'
import { getRowCounts, getSortedFields, runGate } from './support/gate.ts'
import { startPostgres } from './support/postgres.ts'

const RESULTS = 'target/run_results.json'
const DUCKDB = { type: 'duckdb', path: 'shop.duckdb' }
const { database, ...postgres } = await startPostgres()
const POSTGRES = { type: 'postgres', dbname: database, schema: 'macros', ...postgres }

const createModel = (materialized, sql) => `{{ config(materialized='${materialized}') }} ${sql}`
const PROJECT = {
  'dbt_project.yml': {
    name: 'shop',
    profile: 'shop',
    'on-run-end': '{{ dq_gate_measure_relations(results) }}'
  },
  'models/orders.sql': createModel(
    'table',
    `select 1 as id, cast('lost' as varchar) as status from generate_series(1, {{ var('rows') }})`
  ),
  'models/order_view.sql': createModel('view', `select id as "a*/b" from {{ ref('orders') }}`),
  'models/order_log.sql': createModel('incremental', `select id from {{ ref('orders') }}`),
  'models/excluded.sql': `{{ config(meta={'dq_gate_measure': false}) }} select 1 as id`,
  'models/inlined.sql': createModel('ephemeral', 'select 1 as id'),
  'models/schema.yml': {
    models: [
      { name: 'inlined', columns: [{ name: 'id', data_tests: ['unique'] }] },
      {
        name: 'orders',
        columns: [
          { name: 'id', data_tests: [{ unique: { config: { error_if: '>100' } } }] },
          {
            name: 'status',
            data_tests: [
              { accepted_values: { arguments: { values: ['paid'] }, config: { error_if: '>100' } } }
            ]
          }
        ]
      }
    ]
  }
}

describe.each([
  ['dbt', 'DuckDB', DUCKDB],
  ['dbt', 'PostgreSQL', POSTGRES],
  ['dbt-2', 'DuckDB', DUCKDB]
])('%s on %s', (name, _, dev) => {
  test('the macros count rows and measure each relation, so a ratchet entry is bounded', async () => {
    const cwd = createWorkspace({ ...PROJECT, 'profiles.yml': { shop: { target: 'dev', outputs: { dev } } } })
    expect((await runCli(['init', '--dbt-macros'], { cwd })).stdout).toBe('Wrote macros/dq_gate.sql.\n')
    async function buildAndGate(rowCount) {
      const command = ['dbt', 'build', '--vars', `{rows: ${rowCount}}`]
      const { code, log } = await runEngine(name, command, cwd.dir, {
        LD_LIBRARY_PATH: process.env.LIBDUCKDB
      })
      if (code !== 0) throw new Error(`dbt exited with code ${code}, expected 0:\n${log}`)
      return runGate(cwd, RESULTS, code)
    }

    const report = await buildAndGate(3)
    expect(getRowCounts(report)).toEqual({ orders: 3, order_view: 3, order_log: 3 })
    expect(report.datasets.find((dataset) => dataset.name === 'order_view').columns).toEqual({
      'a*/b': { type: expect.stringMatching(/^integer$/i) }
    })
    expect(getSortedFields(report.warnings, 'name', 'failures', 'unit', 'total')).toEqual([
      ['accepted_values', 3, 'rows', 3],
      ['unique', 3, 'rows', 3]
    ])
    await runCli(['ratchet', RESULTS, '--reason', 'known'], { cwd })
    expect((await runGate(cwd, RESULTS, 0)).ratcheted).toHaveLength(2)

    const worseReport = await buildAndGate(4)
    expect(getRowCounts(worseReport)).toEqual({ orders: 4, order_view: 4, order_log: 7 })
    expect(getSortedFields(worseReport.blockers, 'name', 'failures')).toEqual([
      ['accepted_values', 4],
      ['unique', 4]
    ])
  })
})
