import { describe, expect, test } from '@jest/globals'
import { dump } from 'js-yaml'
import { createWorkspace } from '../support/workspace.ts'
import {
  createSqlVariables,
  DATABASE_ERRORS,
  expectDatabaseError,
  SECRET_PATTERN,
  VALID_TARGET
} from './support/database-errors.ts'
import { runEngine, parseSummaryCounts } from './support/engine.ts'
import {
  createPassingCounts,
  getResultCounts,
  runGate,
  getRowCounts,
  getSortedFields
} from './support/gate.ts'
import { VALID_DATA, INVALID_ROWS, createShopDatabase, INVALID_DATA } from './support/shop.ts'

const OUTPUTS = ['scan.json', 'scan.log', 'verbose.log']
const SUMMARY =
  /Oops! (?<fail>\d+) failures?\. (?<warn>\d+) warnings?\. (?<error>\d+) errors?\. (?<pass>\d+) pass/

/** Runs Soda and writes every file in `OUTPUTS`. */
async function runScan(cwd, variables = {}) {
  const command = ['soda', 'scan', '-d', 'shop', '-c', 'soda/configuration.yml', 'soda/checks.yml']
  for (const [name, value] of Object.entries(variables)) command.push('-v', `${name}=${value}`)
  const plain = await runEngine('soda-3', [...command, '-srf', 'scan.json'], cwd.dir)
  const verbose = await runEngine('soda-3', [...command, '-V'], cwd.dir)
  cwd.write({ 'scan.log': plain.log, 'verbose.log': verbose.log })
  return plain
}

describe('Soda v3 on DuckDB', () => {
  test('valid data is a go', async () => {
    const cwd = await createShopDatabase('soda-3', VALID_DATA)
    const { code, log } = await runScan(cwd)
    expect(log).toContain('7/7 checks PASSED')
    for (const output of OUTPUTS)
      expect(getResultCounts(await runGate(cwd, output, code))).toEqual(createPassingCounts(7))
  })

  test('the invalid rows block', async () => {
    const cwd = await createShopDatabase('soda-3', INVALID_DATA)
    const { code, log } = await runScan(cwd)
    const { fail, warn, error, pass } = parseSummaryCounts(log, SUMMARY)
    expect(log).toContain(`check_value: ${INVALID_ROWS.invalidCurrency.length}\n`)
    for (const output of OUTPUTS) {
      const report = await runGate(cwd, output, code)
      expect(getResultCounts(report)).toEqual({
        verdict: 'no-go',
        blockers: fail + error,
        warnings: warn,
        passed: pass,
        skipped: 0
      })
      expect(getSortedFields(report.blockers, 'subject', 'failures', 'owner')).toEqual([
        [
          'payments.currency',
          INVALID_ROWS.invalidCurrency.length,
          output === 'scan.json' ? '@acme/finance' : undefined
        ]
      ])
      const sizes = { customers: INVALID_DATA.customers.length, payments: INVALID_DATA.payments.length }
      expect(getRowCounts(report)).toEqual(output === 'scan.log' ? {} : sizes)
    }
  })
})

describe('Soda v3 on PostgreSQL', () => {
  function createScanWorkspace({ host, port, database, user, password, table, column }) {
    const source = { type: 'postgres', host, port, database, username: user, password, schema: 'public' }
    const checks = [
      { [`missing_count(${column}) = 0`]: { filter: '${CONDITION}' } },
      {
        'failed rows': {
          name: 'Filled in',
          'fail query': '${QUERY}'
        }
      }
    ]
    return createWorkspace({
      'soda/configuration.yml': dump({ 'data_source shop': source }),
      'soda/checks.yml': dump({ [`checks for ${table}`]: checks })
    })
  }

  test('a valid table is a go', async () => {
    const cwd = createScanWorkspace(VALID_TARGET)
    const { code } = await runScan(cwd, createSqlVariables(VALID_TARGET))
    for (const output of OUTPUTS)
      expect(getResultCounts(await runGate(cwd, output, code, SECRET_PATTERN))).toEqual(
        createPassingCounts(2)
      )
  })

  test.each(DATABASE_ERRORS)('$name', async (errorCase) => {
    const cwd = createScanWorkspace(errorCase.target)
    const { code } = await runScan(cwd, createSqlVariables(errorCase.target))
    for (const output of OUTPUTS) await expectDatabaseError(cwd, output, code, errorCase)
  })
})
