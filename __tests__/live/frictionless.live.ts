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

async function validateAndGate(data, ...args) {
  const cwd = copyProject('frictionless', createShopWorkspace(data))
  const command = ['frictionless', 'validate', 'datapackage.json', '--type', 'package', '--json', ...args]
  const { code, log } = await runEngine('frictionless', command, cwd.dir)
  // Python's warnings on stderr precede the report.
  cwd.write({ 'report.json': log.slice(log.search(/^\{/m)) })
  return runGate(cwd, 'report.json', code)
}

test('valid data is a go', async () => {
  const report = await validateAndGate(VALID_DATA)
  expect(getResultCounts(report)).toEqual(createPassingCounts(2))
  expect(getRowCounts(report)).toEqual({
    customers: VALID_DATA.customers.length,
    payments: VALID_DATA.payments.length
  })
})

test('invalid rows are counted', async () => {
  expect(
    getSortedFields((await validateAndGate(INVALID_DATA)).blockers, 'subject', 'failures', 'total')
  ).toEqual([['payments.currency', INVALID_ROWS.invalidCurrency.length, INVALID_DATA.payments.length]])
})

test.each([
  [
    '--limit-errors',
    [
      ['cut off', undefined],
      ['enum', undefined]
    ]
  ],
  ['--limit-rows', [['cut off', undefined]]]
])('%s blocks and gives no count', async (flag, expectedBlockers) => {
  const { blockers } = await validateAndGate(INVALID_DATA, flag, '1')
  expect(getSortedFields(blockers, 'name', 'failures')).toEqual(expectedBlockers)
})
