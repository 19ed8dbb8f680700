import { beforeAll, describe, expect, test } from '@jest/globals'
import {
  CONNECTION_ERRORS,
  QUERY_ERRORS,
  SECRET_SQL_CONDITION,
  SECRET_PATTERN,
  VALID_TARGET
} from './support/database-errors.ts'
import { runEngine, assertSuccess } from './support/engine.ts'
import { runGate, getRowCounts, getSortedFields } from './support/gate.ts'
import { VALID_DATA, INVALID_ROWS, INVALID_DATA, createShopWorkspace } from './support/shop.ts'

const RESULTS = 'dbt/target/run_results.json'

function runDbt(cwd, { host, port, database, user, password }, ...args) {
  const dev = { type: 'postgres', host, port, dbname: database, user, password, schema: 'shop' }
  cwd.write({ 'dbt/profiles.yml': { shop: { target: 'dev', outputs: { dev } } } })
  return runEngine('dbt', ['dbt', '--no-use-colors', ...args], cwd.path('dbt'))
}

test('rows written are the row count of a seed or table, but not of a view or incremental model', async () => {
  const cwd = createShopWorkspace(INVALID_DATA)
  const select = "select * from {{ ref('raw_orders') }}"
  cwd.write({
    'dbt/models/order_view.sql': `{{ config(materialized='view') }} ${select}`,
    'dbt/models/order_log.sql': `{{ config(materialized='incremental') }} ${select} limit 2`
  })
  // The second build appends to the incremental model.
  await assertSuccess(runDbt(cwd, VALID_TARGET, 'build', '--exclude-resource-type', 'test'))
  const { code, log } = await runDbt(cwd, VALID_TARGET, 'build')
  expect(log).toMatch(/order_log .*INSERT 0 2 /)
  expect(log).toMatch(/order_view .*CREATE VIEW /)

  const report = await runGate(cwd, RESULTS, code)
  const sizes = Object.entries(INVALID_DATA).flatMap(([model, { length }]) => [
    [model, length],
    [`raw_${model}`, length]
  ])
  expect(getRowCounts(report)).toEqual(Object.fromEntries(sizes))
  expect(getSortedFields([...report.blockers, ...report.warnings], 'subject', 'failures', 'total')).toEqual([
    ['customers.email', INVALID_ROWS.missingEmail.length, INVALID_DATA.customers.length],
    ['orders.order_id', new Set(INVALID_ROWS.duplicateId.map(({ order_id }) => order_id)).size, undefined],
    ['payments.order_id', INVALID_ROWS.orphanPayment.length, INVALID_DATA.payments.length]
  ])
})

test('a run that cannot connect leaves the previous passing results, which are a no-go', async () => {
  const cwd = createShopWorkspace(VALID_DATA)
  const successfulRun = await runDbt(cwd, VALID_TARGET, 'build')
  expect((await runGate(cwd, RESULTS, successfulRun.code, SECRET_PATTERN)).verdict).toBe('go')

  const { target, enginePattern } = CONNECTION_ERRORS.find(({ name }) => name === 'a wrong password')
  const { code, log } = await runDbt(cwd, target, 'build')
  expect(log).toMatch(enginePattern)
  for (const outcome of [code, undefined]) {
    const { blockers } = await runGate(cwd, RESULTS, outcome, SECRET_PATTERN)
    expect(getSortedFields(blockers, 'name')).toContainEqual(['left from an earlier run'])
  }
})

describe('a model and a test that raise a database error', () => {
  const outcomes = new Map()

  // dbt is slow to start, so the error cases of each database user share one run.
  beforeAll(async () => {
    for (const [user, errorCases] of Map.groupBy(QUERY_ERRORS, ({ target }) => target.user)) {
      const cwd = createShopWorkspace(INVALID_DATA)
      for (const { table, column } of errorCases.map(({ target }) => target)) {
        const query = `{{ config(tags='crash') }} select ${column} from public.${table} where ${column} is not null and ${SECRET_SQL_CONDITION}`
        cwd.write({ [`dbt/models/copy_${table}.sql`]: query, [`dbt/tests/query_${table}.sql`]: query })
      }
      const { code } = await runDbt(cwd, { ...VALID_TARGET, user }, 'build', '--select', 'tag:crash')
      const { blockers } = await runGate(cwd, RESULTS, code, SECRET_PATTERN)
      outcomes.set(user, { blockers, results: JSON.parse(cwd.read(RESULTS)).results })
    }
  })

  test.each(QUERY_ERRORS)('$name', ({ target, enginePattern, gatePattern }) => {
    const { blockers, results } = outcomes.get(target.user)
    for (const id of [`model.shop.copy_${target.table}`, `test.shop.query_${target.table}`]) {
      expect(results.find(({ unique_id }) => unique_id === id).message).toMatch(enginePattern)
      expect(blockers.filter(({ check_id }) => check_id === `dbt.${id}`)).toMatchObject([
        { status: 'error', message: expect.stringMatching(gatePattern) }
      ])
    }
  })
})
