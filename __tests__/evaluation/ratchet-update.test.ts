import { expect, test } from '@jest/globals'
import { createRatchetEntries, tightenRatchet } from '../../src/evaluation/ratchet-update.ts'
import { assignUniqueIds } from '../../src/evaluation/check-ids.ts'
import { aggregateChecks } from '../../src/evaluation/aggregate.ts'
import { createRecord } from '../support/policy.ts'

const [UNTIL, REASON] = ['2027-02-01', 'backfill']
const createEntry = (check_id, max_failures) => ({ check_id, max_failures, until: UNTIL, reason: REASON })
const aggregateRecords = (checks) => aggregateChecks(assignUniqueIds(checks))

/** Results of the check a, written as "fail 3, skipped". */
const parseResults = (text) =>
  text.split(', ').map((result) => {
    const [status, failures] = result.split(' ')
    return createRecord('a', status, { failures: failures && Number(failures) })
  })

test.each([
  ['fail 3', 3],
  ['warn 3', 3],
  ['fail 3, pass, warn 4', 7],
  ['fail 10', 10],
  ['fail 11', 10],
  ['fail', 10],
  ['fail 3, fail', 10],
  ['fail, fail 3', 10],
  ['error 0', 10],
  ['error 0, fail 3', 10],
  ['skipped', 10],
  ['skipped, pass', 10],
  ['fail 3, skipped', 10],
  ['skipped, fail 3, fail 3', 10]
])('after %s, tightening changes max_failures from 10 to %i', (results, expectedMaxFailures) => {
  expect(tightenRatchet([createEntry('a', 10)], aggregateRecords(parseResults(results)))).toEqual([
    createEntry('a', expectedMaxFailures)
  ])
})

test('tightening drops an entry whose check passes, and keeps one whose check did not run', () => {
  expect(
    tightenRatchet([createEntry('a', 1), createEntry('b', 1)], aggregateRecords(parseResults('pass, pass')))
  ).toEqual([createEntry('b', 1)])
})

test('entries are added for failures without one, except for crashes and drift', () => {
  const checks = [
    createRecord('fails', 'fail', { failures: 3 }),
    createRecord('warns', 'warn'),
    createRecord('limit', 'fail', { engine: 'gate', kind: 'volume' }),
    createRecord('anomaly', 'fail', { engine: 'soda', kind: 'drift' }),
    createRecord('drift', 'fail', { engine: 'gate', kind: 'drift' }),
    createRecord('known', 'fail', { failures: 9 }),
    createRecord('flagged', 'fail', { ratchet: true }),
    createRecord('crashes', 'error'),
    createRecord('passes', 'pass')
  ]
  expect(
    createRatchetEntries(
      [createEntry('known', 1)],
      aggregateRecords(checks),
      { until: UNTIL, reason: REASON },
      new Map()
    ).newEntries
  ).toEqual([createEntry('fails', 3), createEntry('warns'), createEntry('limit'), createEntry('anomaly')])
})
