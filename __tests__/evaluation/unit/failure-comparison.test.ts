import { expect, test } from '@jest/globals'
import {
  compareFailures,
  describeIncomparableUnit,
  formatFailureRatio,
  formatFailureSize
} from '../../../src/evaluation/compare-failures.ts'

const NO_WORSE = { outcome: 'no-worse' }
const HIGHER_RATE = { outcome: 'worse', cause: 'rate' }
const SAMPLE = { failures: 1, rowCount: 10, unit: 'sampled' }
const toIncomparable = (unit) => ({ outcome: 'not-comparable', unit })

test.each([
  [SAMPLE, { failures: 10, rowCount: 100 }, NO_WORSE],
  [SAMPLE, { failures: 9, rowCount: 100 }, HIGHER_RATE],
  [{ failures: 10, rowCount: 100 }, SAMPLE, NO_WORSE],
  [SAMPLE, { failures: 10 }, toIncomparable('sampled')],
  [SAMPLE, { rowCount: 100 }, toIncomparable('sampled')],
  [{ ...SAMPLE, failures: undefined }, SAMPLE, toIncomparable('sampled')],
  [{ ...SAMPLE, rowCount: 0 }, SAMPLE, toIncomparable('sampled')],
  [{ ...SAMPLE, unit: 'values' }, SAMPLE, toIncomparable('values')],
  [
    { ...SAMPLE, cases: ['a'] },
    { ...SAMPLE, cases: ['b'] },
    { outcome: 'worse', cause: 'case' }
  ],
  [
    { failures: 2, rowCount: 100 },
    { failures: 1, rowCount: 10 },
    { outcome: 'worse', cause: 'count' }
  ],
  [{ failures: 5, rowCount: 90 }, { failures: 5, rowCount: 100 }, NO_WORSE],
  [{ failures: 5, rowCount: 89 }, { failures: 5, rowCount: 100 }, HIGHER_RATE],
  [{ failures: 5, rowCount: 50 }, { failures: 10, rowCount: 100 }, NO_WORSE],
  [{ failures: 1 }, { failures: 1, unit: 'values' }, NO_WORSE],
  [{ failures: 1 }, { failures: 1, unit: 'capped' }, NO_WORSE],
  [{ failures: 1, unit: 'cases' }, { failures: 1, unit: 'capped' }, { outcome: 'mismatched' }],
  [{ failures: 1 }, { failures: 1, unit: 'custom' }, { outcome: 'mismatched' }]
])('%j against %j', (current, accepted, expected) => {
  expect(compareFailures(current, accepted)).toEqual(expected)
})

test('one list of cases is compared with each accepted list', () => {
  const current = { cases: ['a'] }
  const outcomes = [['a'], ['b']].flatMap((cases) =>
    [1, 2].map(() => compareFailures(current, { cases }).outcome)
  )
  expect(outcomes).toEqual(['no-worse', 'no-worse', 'worse', 'worse'])
})

test.each([
  ['values', 'it counts distinct values, not rows'],
  ['capped', "its count reached the check's limit"],
  ['custom', 'its result is a custom calculation, not a row count'],
  ['ambiguous', 'this engine version reports a crash with the same count'],
  ['sampled', 'it ran on a sample, and the row counts that give the failure rates are not known'],
  ['unknown', 'its result does not count the failing rows']
])('the unit %s is not comparable, because %s', (unit, expected) => {
  expect(describeIncomparableUnit(unit)).toBe(expected)
})

test.each([
  [undefined, 'row', 'rows'],
  ['columns', 'column', 'columns'],
  ['hours', 'hour', 'hours'],
  ['ppm', 'row per million', 'rows per million']
])('formats a miss in %s', (unit, singular, plural) => {
  expect([1, 2].map((size) => formatFailureSize(size, { missedBy: size, unit }))).toEqual([
    `a miss of 1 ${singular}`,
    `a miss of 2 ${plural}`
  ])
})

test('formats a count with and without a row count', () => {
  expect([{ failures: 3 }, { failures: 3, rowCount: 200 }].map(formatFailureRatio)).toEqual(['3', '3 of 200'])
})
