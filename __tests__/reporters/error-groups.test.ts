import { expect, test } from '@jest/globals'
import { buildTableRows } from '../../src/reporters/error-groups.ts'
import { formatReason } from '../../src/reporters/view.ts'
import { createOrdersResult, createProject } from '../support/history.ts'
import { evaluateChecks, createRecord } from '../support/policy.ts'

const createChecks = (checkCount, status, fields) =>
  Array.from({ length: checkCount }, (_, index) => createRecord(`orders.c${index}`, status, fields))
const createErrors = (checkCount) => createChecks(checkCount, 'error', { message: 'No connection' })
const getRowCheckCounts = ({ blockers }) => buildTableRows(blockers).map(({ checkCount }) => checkCount)

test.each([
  ['four errors with the same message', createErrors(4), [4]],
  ['three errors with the same message', createErrors(3), [1, 1, 1]],
  ['errors without a message', createChecks(4, 'error'), [1, 1, 1, 1]],
  ['failures with the same message', createChecks(4, 'fail', { message: 'Rows are missing' }), [1, 1, 1, 1]]
])('the rows for %s', async (_, results, expected) =>
  expect(getRowCheckCounts(await evaluateChecks(results))).toEqual(expected)
)

test('identical errors with different ages merge into one row without an age', async () => {
  const shop = createProject()
  await shop.evaluateResult(0, createOrdersResult(10, ...createErrors(2)))
  const report = await shop.evaluateResult(3, createOrdersResult(10, ...createErrors(5)))
  expect(getRowCheckCounts(report)).toEqual([5])
  expect(formatReason(buildTableRows(report.blockers)[0].check)).toBe('No connection')
})
