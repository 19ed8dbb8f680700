import { expect, test } from '@jest/globals'
import { runEngine } from './support/engine.ts'
import {
  createPassingCounts,
  getResultCounts,
  getRowCounts,
  getSortedFields,
  runGate
} from './support/gate.ts'
import { copyProject, createShopWorkspace, INVALID_DATA, INVALID_ROWS, VALID_DATA } from './support/shop.ts'

const OUTPUT = ['--output', 'result.json', '--output-format', 'json']

async function runCommandAndGate(cwd, command) {
  const { code } = await runEngine('datacontract', [...command.split(' '), ...OUTPUT], cwd.dir)
  return runGate(cwd, 'result.json', code)
}

test('valid data is a go', async () => {
  const cwd = copyProject('datacontract', createShopWorkspace(VALID_DATA))
  const report = await runCommandAndGate(cwd, 'datacontract test contract.yaml')
  expect(getResultCounts(report)).toEqual(
    createPassingCounts(JSON.parse(cwd.read('result.json')).checks.length)
  )
  expect(getRowCounts(report)).toEqual({
    orders: VALID_DATA.orders.length,
    customers: VALID_DATA.customers.length
  })
})

test('invalid rows are counted, and the rerun command runs only its rule', async () => {
  const cwd = copyProject('datacontract', createShopWorkspace(INVALID_DATA))
  const { blockers, warnings } = await runCommandAndGate(
    cwd,
    'datacontract test contract.yaml --include-failed-samples'
  )
  const duplicateIds = new Set(INVALID_ROWS.duplicateId.map(({ order_id }) => order_id))
  expect(getSortedFields([...blockers, ...warnings], 'subject', 'status', 'failures')).toEqual([
    ['customers.email', 'warn', INVALID_ROWS.missingEmail.length],
    ['orders.amount_cents', 'fail', undefined],
    [
      'orders.order_id',
      'fail',
      INVALID_DATA.orders.filter(({ order_id }) => duplicateIds.has(order_id)).length
    ]
  ])

  const { rerun, check_id } = blockers.find(({ name }) => name === 'no_negative_amount')
  const rerunReport = await runCommandAndGate(cwd, rerun)
  expect([getSortedFields(rerunReport.blockers, 'check_id'), rerunReport.passed]).toEqual([[[check_id]], []])
})
