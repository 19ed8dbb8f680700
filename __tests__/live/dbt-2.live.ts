import { expect, test } from '@jest/globals'
import { runEngine, assertSuccess, parseSummaryCounts } from './support/engine.ts'
import {
  createPassingCounts,
  getResultCounts,
  runGate,
  getRowCounts,
  getSortedFields
} from './support/gate.ts'
import { VALID_DATA, INVALID_ROWS, INVALID_DATA, createShopWorkspace } from './support/shop.ts'

const RESULTS = 'dbt/target/run_results.json'
const SUMMARY =
  /Summary: \d+ total \| (?<pass>\d+) success(?: \| (?<warn>\d+) warn)?(?: \| (?<error>\d+) error)?/
const [TEST_COUNT, TABLE_COUNT] = [11, 7]

/** dbt 2 downloads its DuckDB driver unless the system has one. */
const runDbt = (cwd, ...args) =>
  runEngine('dbt-2', ['dbt', '--no-use-colors', ...args], cwd.path('dbt'), {
    LD_LIBRARY_PATH: process.env.LIBDUCKDB
  })

test('valid data is a go, until dbt compile overwrites the results', async () => {
  const cwd = createShopWorkspace(VALID_DATA)
  const { code, log } = await runDbt(cwd, 'build')
  expect(parseSummaryCounts(log, SUMMARY)).toEqual({ pass: TEST_COUNT + TABLE_COUNT, warn: 0, error: 0 })
  const report = await runGate(cwd, RESULTS, code)
  expect(getResultCounts(report)).toEqual(createPassingCounts(TEST_COUNT))
  expect(getRowCounts(report)).toEqual(
    Object.fromEntries(Object.entries(VALID_DATA).map(([name, { length }]) => [`raw_${name}`, length]))
  )

  await assertSuccess(runDbt(cwd, 'compile'))
  expect(getSortedFields((await runGate(cwd, RESULTS, code)).blockers, 'name')).toEqual([['wrong command']])
})

test('dbt build finds each invalid row, and skips the downstream test', async () => {
  const cwd = createShopWorkspace(INVALID_DATA)
  const { code, log } = await runDbt(cwd, 'build')
  const report = await runGate(cwd, RESULTS, code)
  const { pass, warn, error } = parseSummaryCounts(log, SUMMARY)
  const builtTableCount = TABLE_COUNT - 1
  expect(getResultCounts(report)).toEqual({
    verdict: 'no-go',
    blockers: error,
    warnings: warn,
    passed: pass - builtTableCount,
    skipped: 1
  })
  expect(getSortedFields([...report.blockers, ...report.warnings], 'subject', 'failures', 'owner')).toEqual([
    ['customers.email', INVALID_ROWS.missingEmail.length, '@acme/crm'],
    [
      'orders.order_id',
      new Set(INVALID_ROWS.duplicateId.map(({ order_id }) => order_id)).size,
      '@acme/orders'
    ],
    ['payments.order_id', INVALID_ROWS.orphanPayment.length, '@acme/finance']
  ])
})

test('--empty hides the invalid rows, and is a no-go', async () => {
  const cwd = createShopWorkspace(INVALID_DATA)
  const { code } = await runDbt(cwd, 'build', '--empty')
  expect(code).toBe(0)
  expect(getSortedFields((await runGate(cwd, RESULTS, code)).blockers, 'name')).toEqual([['zero rows']])
})

test('a model and a warning test that raise a conversion error', async () => {
  const cwd = createShopWorkspace(VALID_DATA)
  const query = "select * from {{ ref('raw_customers') }} where cast(email as integer) > 0"
  cwd.write({
    'dbt/models/copied.sql': query,
    'dbt/tests/queried.sql': `{{ config(severity='warn') }} ${query}`
  })
  await assertSuccess(runDbt(cwd, 'seed'))
  const run = await runDbt(cwd, 'run', '--select', 'copied')
  expect(cwd.read(RESULTS)).toMatch(/customer\d+@/)
  expect(getSortedFields((await runGate(cwd, RESULTS, run.code)).blockers, 'subject', 'message')).toEqual([
    ['copied', expect.stringMatching(/^A value could not be converted to type INT32\./)]
  ])

  const { code } = await runDbt(cwd, 'test', '--select', 'queried')
  expect(getSortedFields((await runGate(cwd, RESULTS, code)).warnings, 'name', 'status')).toEqual([
    ['queried', 'error']
  ])
})
