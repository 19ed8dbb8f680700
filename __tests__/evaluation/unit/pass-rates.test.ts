import { expect, test } from '@jest/globals'
import { applyPassRates, evaluateDatasetPassRate } from '../../../src/evaluation/stages/pass-rates.ts'
import { createEvaluated, describeOutcome, LOCATION, resolveOrders } from '../../support/evaluation.ts'

const getRateMessage = (checks, measurements = [], policy = {}) =>
  evaluateDatasetPassRate(
    resolveOrders({ require_pass_rate: 0.9, ...policy }, measurements, checks)
  )[0].message.replace(' of rows pass; required 90%', '')
const UNKNOWN =
  'A pass rate of 90% is required, but none is known. Add checks that count both failing rows and all rows'
const FAILURE = { failures: 1, total: 10 }
const ROW_TESTS = { row_tests: { read: 100, passing: 60, quarantined: 20 }, source: 'file' }

test.each([
  [[{ failures: 1 }], [], UNKNOWN],
  [
    [
      { ...FAILURE, status: 'skipped' },
      { ...FAILURE, status: 'error' }
    ],
    [],
    UNKNOWN
  ],
  [[FAILURE, { total: 10 }], [], UNKNOWN],
  [[FAILURE, { status: 'pass', total: 100 }], [], '99%'],
  [[FAILURE], [{ rows: 100 }], '99%'],
  [[FAILURE], [{ rows: 100, source: 'other' }], '90%'],
  [[FAILURE, { check_id: 'b', failures: 1, total: 100 }], [], '89%'],
  [[FAILURE, FAILURE], [], '80%'],
  [[FAILURE, { failures: 3, total: 10, source: 'other' }], [], '70%'],
  [[{ failures: 30, total: 10 }], [], '0%'],
  [[FAILURE, { ...FAILURE, check_id: 'b', source: 'file' }], [ROW_TESTS], '50%'],
  [[{ failures: 1001, total: 10_000 }], [], '89.99%'],
  [[{ failures: 10_000_001, total: 100_000_000 }], [], '89.999999%'],
  [[{ failures: 999, total: 10_000 }], [], '90%']
])('%j with the measurements %j', (checks, measurements, expected) => {
  expect(getRateMessage(checks, measurements)).toBe(expected)
})

test('pass_rate_over: remaining excludes the quarantined rows', () => {
  expect(getRateMessage([{ ...FAILURE, source: 'file' }], [ROW_TESTS], { pass_rate_over: 'remaining' })).toBe(
    '75%'
  )
})

test('a missed pass rate is measured in rows per million', () => {
  expect(evaluateDatasetPassRate(resolveOrders({ require_pass_rate: 0.95 }, [], [FAILURE]))).toMatchObject([
    {
      code: 'pass_rate',
      kind: 'other',
      outcome: 'failed',
      location: { file: 'datasets/orders/require_pass_rate' },
      miss: { missed_by: 50_000, unit: 'ppm' }
    }
  ])
})

const NO_RATE = 'A pass rate of 90% is required, but the result does not count both failing rows and all rows'

test.each([
  [FAILURE, 'warnings', '90% of rows pass; required 90%'],
  [{ failures: 2, total: 10 }, 'blockers', '80% of rows pass; required 90%'],
  [{ total: 10 }, 'blockers', NO_RATE],
  [{ failures: 1 }, 'blockers', NO_RATE]
])('min_pass_rate on %j', (fields, category, reason) => {
  const evaluatedCheck = createEvaluated(fields, undefined, {
    rateRule: { min_pass_rate: 0.9, location: LOCATION }
  })
  expect(describeOutcome(applyPassRates(evaluatedCheck, new Map()))).toEqual([
    category,
    `pass rate: ${reason} (policy:1)`
  ])
})

test.each([
  [{}, ['warnings', "pass rate: Within the dataset's pass rate: 99% (policy:1)"]],
  [{ status: 'warn' }, ['warnings']],
  [{ total: undefined }, ['blockers']],
  [{ kind: 'uniqueness' }, ['blockers']],
  [{ dataset: undefined }, ['blockers']]
])("the dataset's passed rate on %j", (fields, expected) => {
  const findings = new Map([['orders', { message: '99%', location: LOCATION }]])
  expect(
    describeOutcome(applyPassRates(createEvaluated({ ...FAILURE, dataset: 'orders', ...fields }), findings))
  ).toEqual(expected)
})
