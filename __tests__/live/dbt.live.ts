import { describe, expect, test } from '@jest/globals'
import { runEngine, assertSuccess, parseSummaryCounts } from './support/engine.ts'
import { createPassingCounts, getResultCounts, runGate, getSortedFields } from './support/gate.ts'
import { VALID_DATA, INVALID_ROWS, INVALID_DATA, createShopWorkspace } from './support/shop.ts'

const RESULTS = 'dbt/target/run_results.json'
const SUMMARY = /Done\. PASS=(?<pass>\d+) WARN=(?<warn>\d+) ERROR=(?<error>\d+) SKIP=(?<skip>\d+)/
const [TEST_COUNT, TABLE_COUNT] = [11, 7]

describe.each(['dbt', 'dbt-1.11'])('%s on DuckDB', (name) => {
  const runDbt = (cwd, ...args) => runEngine(name, ['dbt', '--no-use-colors', ...args], cwd.path('dbt'))

  test('valid data is a go, until docs generate overwrites the results', async () => {
    const cwd = createShopWorkspace(VALID_DATA)
    const { code, log } = await runDbt(cwd, 'build')
    expect(parseSummaryCounts(log, SUMMARY)).toEqual({
      pass: TEST_COUNT + TABLE_COUNT,
      warn: 0,
      error: 0,
      skip: 0
    })
    expect(getResultCounts(await runGate(cwd, RESULTS, code))).toEqual(createPassingCounts(TEST_COUNT))

    await assertSuccess(runDbt(cwd, 'docs', 'generate'))
    expect(getSortedFields((await runGate(cwd, RESULTS, code)).blockers, 'name')).toEqual([['wrong command']])
  })

  test('dbt test finds each invalid row', async () => {
    const cwd = createShopWorkspace(INVALID_DATA)
    await assertSuccess(runDbt(cwd, 'build', '--exclude-resource-type', 'test'))
    const { code, log } = await runDbt(cwd, 'test')
    const report = await runGate(cwd, RESULTS, code)

    const repeatedIds = new Set(INVALID_ROWS.duplicateId.map(({ order_id }) => order_id))
    const fields = ['subject', 'name', 'failures', 'owner']
    expect(getSortedFields(report.blockers, ...fields)).toEqual([
      ['orders.order_id', 'unique', repeatedIds.size, '@acme/orders'],
      ['payments.order_id', 'relationships', INVALID_ROWS.orphanPayment.length, '@acme/finance']
    ])
    expect(getSortedFields(report.warnings, ...fields)).toEqual([
      ['customers.email', 'not_null', INVALID_ROWS.missingEmail.length, '@acme/crm']
    ])

    const { pass, warn, error, skip } = parseSummaryCounts(log, SUMMARY)
    expect(getResultCounts(report)).toEqual({
      verdict: 'no-go',
      blockers: error,
      warnings: warn,
      passed: pass,
      skipped: skip
    })
    for (const { check_id, failures } of [...report.blockers, ...report.warnings])
      expect(log).toMatch(new RegExp(`(FAIL|WARN) ${failures} ${check_id.split('.')[3]} `))
  })

  test('dbt build skips the test downstream of a failure', async () => {
    const cwd = createShopWorkspace(INVALID_DATA)
    const { code, log } = await runDbt(cwd, 'build')
    const report = await runGate(cwd, RESULTS, code)
    const { warn, error } = parseSummaryCounts(log, SUMMARY)
    const countLogLines = (status) => log.match(new RegExp(` of \\d+ ${status} `, 'g')).length
    expect(getResultCounts(report)).toEqual({
      verdict: 'no-go',
      blockers: error,
      warnings: warn,
      passed: countLogLines('PASS'),
      skipped: countLogLines('SKIP test')
    })
    expect(getSortedFields(report.skipped, 'subject')).toEqual([['daily_revenue.order_date']])
  })
})
