import { expect, test } from '@jest/globals'
import {
  collectSampledDatasetKeys,
  findFullRowCount,
  isSampleOfStoredFailure,
  markSampledRun
} from '../../../src/evaluation/sampling.ts'
import {
  createCheck,
  createContext,
  createHistory,
  createPass,
  createSeries,
  createSourcedRun,
  createStoredFailure,
  evaluateRun,
  getIds
} from '../../support/evaluation.ts'

const getUnit = (fields) =>
  markSampledRun(createSourcedRun({ isSampled: true, checks: [createCheck('a', fields)] }), createContext())
    .run.checks[0].unit

test.each([
  [{ status: 'pass' }, 'sampled'],
  [{ failures: 1 }, 'sampled'],
  [{}, undefined],
  [{ failures: 1, unit: 'values' }, 'values'],
  [{ failures: 1, missed_by: 1 }, undefined],
  [{ status: 'skipped', failures: 0 }, undefined]
])('in a sample, %j has the unit %s', (fields, expected) => {
  expect(getUnit(fields)).toBe(expected)
})

test('a dataset is a sample if its measurement or one of its checks is', () => {
  const checks = [{ unit: 'sampled', dataset: 'A' }, { unit: 'sampled' }, { dataset: 'b' }]
  expect([...collectSampledDatasetKeys(checks, [{ name: 'c', sampled: true }, { name: 'd' }])]).toEqual([
    'c',
    'a'
  ])
})

test.each([
  ['sampled', { failingSince: 1 }, true],
  ['rows', { failingSince: 1 }, false],
  ['sampled', {}, false],
  ['sampled', undefined, false],
  ['sampled', { failingSince: 1, unit: 'sampled' }, false]
])('isSampleOfStoredFailure with the unit %s and %j is %s', (unit, stored, expected) => {
  expect(isSampleOfStoredFailure({ unit }, stored)).toBe(expected)
})

test('the full row count is from a stored check on all rows, or else from the dataset', () => {
  const check = createCheck('a', { dataset: 'orders' })
  const findRowCount = (storedFields, rows) =>
    findFullRowCount(check, createHistory([createStoredFailure('a', storedFields)], { orders: { rows } }))
  expect(findRowCount({ rowCount: 5 }, createSeries(9))).toBe(5)
  expect(findRowCount({ rowCount: 5, unit: 'sampled' }, createSeries(7, 8, 9))).toBe(9)
  expect(findRowCount({}, [])).toBeUndefined()
  expect(findFullRowCount(check, createHistory())).toBeUndefined()
  expect(findFullRowCount(check, undefined)).toBeUndefined()
})

test('a sample drops only the findings that lack its row count', () => {
  const limits = { row_count: { min: 1, change_threshold: 0.1 } }
  const { report } = evaluateRun(
    {
      checks: [createPass('a')],
      datasets: [{ name: 'c', rows: 5, sampled: true }, { name: 'b', rows: 5, sampled: true }, { name: 'd' }]
    },
    { policy: { datasets: { b: { ...limits, freshness: '1d' }, d: limits } } }
  )
  expect(getIds(report.blockers)).toEqual(['gate.freshness.b', 'gate.row_count.d', 'gate.row_count_change.d'])
  expect(report.notes).toEqual([
    'These datasets are samples, so their row counts are neither compared nor stored: b, c.'
  ])
})

test('a measurement of all rows is evaluated beside a sample of the same dataset', () => {
  const datasets = [
    { name: 'b', rows: 50, sampled: true },
    { name: 'b', rows: 5 }
  ]
  const { report } = evaluateRun(
    { checks: [createPass('a')], datasets },
    { policy: { datasets: { b: { row_count: { min: 10 } } } } }
  )
  expect(getIds(report.blockers)).toEqual(['gate.row_count.b'])
})
