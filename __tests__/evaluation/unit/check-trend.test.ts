import { expect, test } from '@jest/globals'
import { aggregateChecks } from '../../../src/evaluation/aggregate.ts'
import { addCheckTrend, appendOutcome, findFixedChecks } from '../../../src/evaluation/check-trend.ts'
import { createTimestampResolver, isNewMeasurement } from '../../../src/evaluation/timestamps.ts'
import { DAY, HOUR, MINUTE } from '../../../src/util/time.ts'
import {
  createEvaluated,
  createHistory,
  createPass,
  createSkip,
  createSourcedRun,
  createStoredFailure,
  createStoredPass,
  NOW
} from '../../support/evaluation.ts'

function getTrend(checkFields, storedFields, time = NOW) {
  const evaluatedCheck = createEvaluated(checkFields)
  const aggregate = aggregateChecks([evaluatedCheck.check]).get('a')
  const stored = storedFields && createStoredFailure('a', storedFields)
  return addCheckTrend(evaluatedCheck, stored, aggregate, () => time, NOW).check.history
}

test.each([
  [{ failures: 2 }, { failures: 1 }, 'worse', 1],
  [{ failures: 1 }, { failures: 1 }, 'same', undefined],
  [{ failures: 1 }, { failures: 2 }, 'same', undefined],
  [{ failures: 2 }, {}, 'same', undefined],
  [{ failures: 2, unit: 'custom' }, { failures: 1 }, 'worse', undefined],
  [{ missed_by: 2 }, { missedBy: 1 }, 'worse', undefined],
  [{ missed_by: 1 }, { missedBy: 1 }, 'same', undefined],
  [{ missed_by: 2 }, { missedBy: 1, unit: 'hours' }, 'same', undefined],
  [{ failures: 1 }, { failures: 1, recentOutcomes: 'w' }, 'worse', undefined],
  [{}, { severity: 'warn' }, 'worse', undefined],
  [{ status: 'warn' }, { recentOutcomes: 'w' }, 'same', undefined],
  [{}, { failingSince: undefined }, 'new', undefined]
])('%j after %j is %s', (checkFields, storedFields, trend, failures_before) => {
  expect(getTrend(checkFields, storedFields)).toMatchObject({ trend, failures_before })
})

test.each([
  ['fpfp', true],
  ['fppfp', true],
  ['fpffp', true],
  ['fpfpp', true],
  ['fp-wp', true],
  ['ppfp', undefined],
  ['fppp', undefined],
  ['fpf', undefined]
])('a failure after %s has flapping %s', (recentOutcomes, expected) => {
  expect(getTrend({}, { recentOutcomes }).flapping).toBe(expected)
})

test('a new failure starts at the time of its result, but not in the future', () => {
  expect(getTrend({}, undefined, NOW - 2 * DAY)).toEqual({
    trend: 'new',
    red_since: '2027-01-04T12:00:00.000Z',
    red_days: 2,
    recent: 'f'
  })
  expect(getTrend({}, undefined, NOW + HOUR).red_since).toBe('2027-01-06T12:00:00.000Z')
})

test('a result with no timestamp repeats an equal result of the same day', () => {
  expect(getTrend({}, { seenAt: NOW - HOUR }).recent).toBe('f')
  expect(getTrend({}, { seenAt: NOW - HOUR }, NOW - MINUTE).recent).toBe('ff')
})

test.each([
  ['fail', 1, 'pf', 'pf'],
  ['fail', 2, 'pf', 'pff'],
  ['warn', 1, 'f', 'fw'],
  ['pass', 0, 'fp', 'fp'],
  ['skipped', 0, 'f', 'f']
])(
  'the status %s with %d failures, at the time of %s with 1 failure, gives %s',
  (status, failures, recentOutcomes, expected) => {
    expect(
      appendOutcome({ recentOutcomes, failures: 1, seenAt: NOW }, { check: { status }, failures }, NOW, NOW)
    ).toBe(expected)
  }
)

test.each([
  [undefined, true, 0, false],
  [undefined, false, 0, true],
  [undefined, true, -1, true],
  [0, true, 0, false],
  [0, false, 0, true],
  [0, true, -1, true],
  [-1, false, 0, false],
  [0, true, 1, false],
  [0, true, 2, true],
  [2, true, 3, false]
])(
  'isNewMeasurement on day %s, with isSameValue %s, stored on day %d: %s',
  (day, isSameValue, storedDay, expected) => {
    expect(
      isNewMeasurement(day === undefined ? day : NOW + day * DAY, isSameValue, NOW + storedDay * DAY, NOW)
    ).toBe(expected)
  }
)

test('a file has the time of its oldest run that has one', () => {
  const runs = [2, 1, undefined, 3].map((time) => createSourcedRun({ time }))
  expect(createTimestampResolver(runs, NOW)({ source: 'a.json' })).toBe(1)
})

test('only a stored failure that passes in full with the same definition is fixed', () => {
  const checks = [
    createPass('a'),
    createPass('b'),
    createSkip('c'),
    createPass('d', { unit: 'sampled' }),
    createPass('e', { definition: 'w=2' })
  ]
  const baseline = createHistory([
    createStoredPass('b'),
    ...['a', 'c', 'd', 'e', 'f'].map((id) =>
      createStoredFailure(id, { dataset: 'orders', definition: 'w=1' })
    )
  ])
  expect(findFixedChecks(aggregateChecks(checks), { baseline })).toEqual([
    { check_id: 'a', name: 'a', subject: 'orders' }
  ])
  expect(findFixedChecks(aggregateChecks(checks), {})).toEqual([])
})
