import { beforeAll, describe, expect, test } from '@jest/globals'
import { createWorkspace } from '../support/workspace.ts'
import {
  CONNECTION_ERRORS,
  QUERY_ERRORS,
  SECRET_SQL_CONDITION,
  DATABASE_ERRORS,
  expectDatabaseError,
  expectNoResult,
  SECRET_PATTERN,
  VALID_TARGET
} from './support/database-errors.ts'
import { runEngine, assertSuccess } from './support/engine.ts'
import {
  createPassingCounts,
  getResultCounts,
  runGate,
  getRowCounts,
  getSortedFields
} from './support/gate.ts'
import {
  VALID_DATA,
  INVALID_ROWS,
  createShopDatabase,
  INVALID_DATA,
  copyProject,
  createShopWorkspace
} from './support/shop.ts'

const runPython = (cwd, ...args) => runEngine('gx', ['python', ...args], cwd.dir)

describe('GX on pandas', () => {
  async function validateOrders(data) {
    const cwd = await createShopDatabase('gx', data)
    const { code } = await runPython(cwd, 'gx/validate_orders.py', '.build/shop.duckdb', 'orders.json')
    const report = await runGate(cwd, 'orders.json', code)
    const [{ statistics }] = JSON.parse(cwd.read('orders.json'))
    expect(report.passed).toHaveLength(statistics.successful_expectations)
    expect(report.blocker_count + report.warning_count).toBe(statistics.unsuccessful_expectations)
    expect(getRowCounts(report)).toEqual({ orders: data.orders.length })
    return report
  }

  test('valid data is a go', async () => {
    expect(getResultCounts(await validateOrders(VALID_DATA))).toEqual(createPassingCounts(7))
  })

  test('a critical failure blocks, though the script exits 0', async () => {
    const { blockers, warnings } = await validateOrders(INVALID_DATA)
    const fields = ['subject', 'failures', 'total', 'owner']
    const total = INVALID_DATA.orders.length
    expect(getSortedFields(blockers, ...fields)).toEqual([
      ['orders.amount_cents', INVALID_ROWS.negativeAmount.length, total, '@acme/finance']
    ])
    expect(getSortedFields(warnings, ...fields)).toEqual([
      ['orders.status', INVALID_ROWS.invalidStatus.length, total, '@acme/orders']
    ])
  })

  test('failures of severity warning and info, read from the store, are a go', async () => {
    const cwd = copyProject('gx', createShopWorkspace(INVALID_DATA))
    const { code, log } = await runPython(cwd, 'severities.py')
    expect(log).toContain('max severity: warning')
    const report = await runGate(cwd, 'project/gx/uncommitted/validations', code)
    expect(getResultCounts(report)).toEqual({ ...createPassingCounts(1), warnings: 2 })
    const repeated = INVALID_DATA.orders.filter((order) =>
      INVALID_ROWS.duplicateId.some(({ order_id }) => order_id === order.order_id)
    )
    expect(getSortedFields(report.warnings, 'subject', 'failures')).toEqual([
      ['orders.amount_cents', INVALID_ROWS.negativeAmount.length],
      ['orders.order_id', repeated.length]
    ])
  })
})

describe('GX on PostgreSQL', () => {
  const workspaces = new Map(
    [VALID_TARGET, ...DATABASE_ERRORS.map(({ target }) => target)].map((target) => [
      target,
      createWorkspace()
    ])
  )

  beforeAll(async () => {
    const targets = [...workspaces].map(
      ([{ host, port, database, user, password, table, column }, { dir }]) => {
        const url = `postgresql+psycopg2://${user}:${password}@${host}:${port}/${database}`
        return [dir, { url, table, column, condition: SECRET_SQL_CONDITION }]
      }
    )
    const cwd = copyProject('gx', createWorkspace({ 'targets.json': Object.fromEntries(targets) }))
    await assertSuccess(runPython(cwd, 'validate_tables.py'))
  })

  test('a valid table is a go', async () => {
    expect(
      getResultCounts(await runGate(workspaces.get(VALID_TARGET), 'result.json', 0, SECRET_PATTERN))
    ).toEqual(createPassingCounts(2))
  })

  test.each(CONNECTION_ERRORS)('$name', async (errorCase) => {
    const cwd = workspaces.get(errorCase.target)
    await expectNoResult(cwd, 'result.json', { code: 1, log: cwd.read('error.log') }, errorCase)
  })

  test.each(QUERY_ERRORS)('$name', async (errorCase) => {
    await expectDatabaseError(workspaces.get(errorCase.target), 'result.json', 0, errorCase)
  })
})
