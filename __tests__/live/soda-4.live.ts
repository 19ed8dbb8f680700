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
import { VALID_DATA, INVALID_ROWS, createShopDatabase, INVALID_DATA, copyProject } from './support/shop.ts'

const OUTPUTS = ['verify.log', 'verbose.log']
const SUMMARY = /\| Passed +\| +(?<pass>\d+)[^]*\| Failed +\| +(?<fail>\d+)[^]*\| Warned +\| +(?<warn>\d+)/

/** Runs Soda and writes every file in `OUTPUTS`. */
async function verifyContract(cwd, contract, variables = {}) {
  const command = ['soda', 'contract', 'verify', '-ds', 'source.yml', '-c', contract]
  for (const [name, value] of Object.entries(variables)) command.push('--set', `${name}=${value}`)
  const plain = await runEngine('soda-4', command, cwd.dir)
  const verbose = await runEngine('soda-4', [...command, '-v'], cwd.dir)
  cwd.write({ 'verify.log': plain.log, 'verbose.log': verbose.log })
  return plain
}

describe('Soda v4 on DuckDB', () => {
  async function verifyAndGate(data) {
    const cwd = copyProject('soda-4', await createShopDatabase('soda-4', data))
    const { code, log } = await verifyContract(cwd, 'orders.yml')
    const { pass, fail, warn } = parseSummaryCounts(log, SUMMARY)
    const reports = []
    for (const output of OUTPUTS) {
      const report = await runGate(cwd, output, code)
      expect(getResultCounts(report)).toMatchObject({ blockers: fail, warnings: warn, passed: pass })
      expect(getRowCounts(report)).toEqual({ orders: data.orders.length })
      reports.push(report)
    }
    return reports
  }

  test('valid data is a go', async () => {
    for (const report of await verifyAndGate(VALID_DATA))
      expect(getResultCounts(report)).toEqual(createPassingCounts(5))
  })

  test('the invalid rows block or warn', async () => {
    const total = INVALID_DATA.orders.length
    for (const { blockers, warnings } of await verifyAndGate(INVALID_DATA)) {
      expect(getSortedFields(blockers, 'subject', 'failures', 'total')).toEqual([
        ['orders', INVALID_ROWS.negativeAmount.length, total],
        ['orders.order_id', INVALID_ROWS.duplicateId.length, total]
      ])
      expect(getSortedFields(warnings, 'subject', 'failures', 'total')).toEqual([
        ['orders.status', INVALID_ROWS.invalidStatus.length, total]
      ])
    }
  })

  test('warnings alone are a go, though Soda exits 2', async () => {
    const orders = [...VALID_DATA.orders, ...INVALID_ROWS.invalidStatus]
    for (const report of await verifyAndGate({ orders }))
      expect(getResultCounts(report)).toEqual({ ...createPassingCounts(4), warnings: 1 })
  })
})

describe('Soda v4 on PostgreSQL', () => {
  function createContractWorkspace({ table, column, ...connection }) {
    return createWorkspace({
      'source.yml': dump({ type: 'postgres', name: 'shop', connection }),
      'contract.yml': dump({
        dataset: `shop/${connection.database}/public/${table}`,
        variables: { CONDITION: null, QUERY: null },
        columns: [{ name: column, checks: [{ missing: { filter: '${var.CONDITION}' } }] }],
        checks: [{ failed_rows: { name: 'Filled in', query: '${var.QUERY}' } }]
      })
    })
  }

  test('a valid table is a go', async () => {
    const cwd = createContractWorkspace(VALID_TARGET)
    const { code } = await verifyContract(cwd, 'contract.yml', createSqlVariables(VALID_TARGET))
    for (const output of OUTPUTS)
      expect(getResultCounts(await runGate(cwd, output, code, SECRET_PATTERN))).toEqual(
        createPassingCounts(2)
      )
  })

  test.each(DATABASE_ERRORS)('$name', async (errorCase) => {
    const cwd = createContractWorkspace(errorCase.target)
    const { code } = await verifyContract(cwd, 'contract.yml', createSqlVariables(errorCase.target))
    for (const output of OUTPUTS) await expectDatabaseError(cwd, output, code, errorCase)
  })
})
