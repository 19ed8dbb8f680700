import { describe, expect, test } from '@jest/globals'
import {
  createOrdersResult,
  createProject,
  getCheckIds,
  getRowCounts,
  OVERRIDE,
  PULL_REQUEST
} from '../support/history.ts'

const POLICY = 'datasets: { "*": { row_count: { change_threshold: 0.2 } } }'
const createResult = (orders, customers) => ({
  checks: [{ check_id: 'loaded', status: 'pass' }],
  datasets: Object.entries({ orders, customers }).map(([name, rows]) => ({ name, rows }))
})
const getSubjects = (checks) => checks.map(({ subject }) => subject).sort()

test.each([
  [
    '',
    [],
    [
      'The override lifted nothing, because the blockers concern more than one dataset or data file. Set override-scope to those that the reason covers: customers, orders.'
    ]
  ],
  ['ORDERS', ['orders'], ['The override does not apply to customers, because override-scope is ORDERS.']],
  ['order', [], ['The override does not apply to customers, orders, because override-scope is order.']],
  [' orders ,\ncust*', ['customers', 'orders'], []]
])('two datasets drift, with override-scope %j', async (scope, expectedSubjects, expectedNotes) => {
  const { evaluateResult, readHistory } = createProject(POLICY)
  await evaluateResult(0, createResult(2000, 900))
  const { overridden, notes } = await evaluateResult(1, createResult(400, 3), {
    ...OVERRIDE,
    'override-scope': scope
  })
  expect([getSubjects(overridden), notes]).toEqual([expectedSubjects, expectedNotes])
  expect(getRowCounts(readHistory(), 'customers')).toEqual(
    expectedSubjects.includes('customers') ? [3] : [900]
  )
})

test('a scope without a reason lifts nothing', async () => {
  const { evaluateResult } = createProject(POLICY)
  await evaluateResult(0, createResult(2000, 900))
  expect((await evaluateResult(1, createResult(400, 900), { 'override-scope': '*' })).verdict).toBe('no-go')
})

test('an expected change on one dataset leaves one dataset for a reason without a scope', async () => {
  const { evaluateResult } = createProject(
    `${POLICY}\nexpected_changes: [{ dataset: orders, rows: 400, until: 2027-02-01, reason: archived }]`
  )
  await evaluateResult(0, createResult(2000, 900))
  const { verdict, overridden } = await evaluateResult(1, createResult(400, 3), OVERRIDE)
  expect([verdict, getSubjects(overridden)]).toEqual(['go', ['customers']])
})

test('checks without a dataset are scoped by their id', async () => {
  const { evaluateResult } = createProject('overridable: all')
  const checks = ['a', 'b'].map((check_id) => ({ check_id, status: 'fail' }))
  expect((await evaluateResult(0, checks, OVERRIDE)).overridden).toEqual([])
  expect(
    getCheckIds((await evaluateResult(1, checks, { ...OVERRIDE, 'override-scope': 'b' })).overridden)
  ).toEqual(['b'])
})

describe('weekday_median after an override', () => {
  const WEEK = [1000, 1000, 1000, 1000, 1000, 100, 100]
  async function createOverriddenProject(dayCount) {
    const { evaluateResult } = createProject(POLICY.replace('0.2', '0.2, against: weekday_median'))
    for (const [day, rowCount] of WEEK.slice(0, dayCount).entries())
      await evaluateResult(day, createOrdersResult(rowCount))
    await evaluateResult(7, createOrdersResult(2000), OVERRIDE)
    return async (day, rowCount, options) =>
      (await evaluateResult(day, createOrdersResult(rowCount), options)).verdict
  }

  test.each([7, 1])('checks every day, with %i days of earlier history', async (dayCount) => {
    const getVerdict = await createOverriddenProject(dayCount)
    for (let day = 8; day < 16; day++) {
      const rowCount = dayCount === 7 ? WEEK[day % 7] * 2 : 2000
      expect([day, await getVerdict(day, rowCount * 0.8 - 1, PULL_REQUEST)]).toEqual([day, 'no-go'])
      expect([day, await getVerdict(day, rowCount * 1.2 + 1, PULL_REQUEST)]).toEqual([day, 'no-go'])
      expect([day, await getVerdict(day, rowCount)]).toEqual([day, 'go'])
    }
  })

  test('a second override in the same week keeps the weekly pattern', async () => {
    const getVerdict = await createOverriddenProject(7)
    await getVerdict(8, 4000, OVERRIDE)
    expect([await getVerdict(12, 4000), await getVerdict(12.1, 400), await getVerdict(14, 4000)]).toEqual([
      'no-go',
      'go',
      'go'
    ])
  })
})
