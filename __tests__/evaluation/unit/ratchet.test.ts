import { expect, test } from '@jest/globals'
import { aggregateChecks } from '../../../src/evaluation/aggregate.ts'
import {
  buildRatchetNotes,
  createRatchetEntries,
  tightenRatchet
} from '../../../src/evaluation/ratchet-update.ts'
import { applyRatchet } from '../../../src/evaluation/stages/ratchet.ts'
import {
  createCheck,
  createContext,
  createEvaluated,
  createHistory,
  createPass,
  createStoredFailure,
  describeOutcome,
  evaluateRun,
  LOCATION
} from '../../support/evaluation.ts'

const TRAITS = { dbt: { describeCountFix: () => 'set fail_calc' }, gx: {} }
const ENTRY = { check_id: 'a', until: '2027-01-08', reason: 'known', location: LOCATION }

function applyEntry(checkFields, entryFields, { category, baseline, ...evaluatedFields } = {}) {
  const evaluatedCheck = createEvaluated(checkFields, category, evaluatedFields)
  const aggregate = aggregateChecks([evaluatedCheck.check], ({ total }) => total).get('a')
  const entry = entryFields && { ...ENTRY, ...entryFields }
  return applyRatchet(evaluatedCheck, entry, aggregate, createContext({ engineTraits: TRAITS, baseline }))
}

const INCOMPARABLE =
  'Its ratchet entry cannot show that the failure is no worse, because it counts distinct values, not rows.'
const UNLIMITED_FIX = 'To tolerate any number, set max_failures: unlimited'

test.each([
  [
    { failures: 2 },
    { max_failures: 2 },
    'ratcheted',
    'Tolerated up to 2 failures until 2027-01-08, 2 days left: known'
  ],
  [{}, { until: '2027-01-06' }, 'ratcheted', 'Tolerated until 2027-01-06, its last day: known'],
  [{ failures: 1 }, {}, 'ratcheted', 'Tolerated until 2027-01-08, 2 days left: known'],
  [
    { failures: 9, unit: 'values' },
    { max_failures: 'unlimited' },
    'ratcheted',
    'Tolerated, unbounded, until 2027-01-08, 2 days left: known'
  ],
  [{}, { until: '2027-01-05' }, 'blockers', 'Its ratchet entry expired on 2027-01-05'],
  [{ status: 'error' }, {}, 'blockers', 'Its ratchet entry does not cover a crash'],
  [
    { failures: 2 },
    {},
    'blockers',
    'Its ratchet entry has no max_failures, so it does not cover 2 failures. To tolerate that, set max_failures: 2'
  ],
  [
    {},
    { max_failures: 2 },
    'blockers',
    `Its ratchet entry allows 2 failures, but the result gives no count. ${UNLIMITED_FIX}`
  ],
  [
    { failures: 3 },
    { max_failures: 2 },
    'blockers',
    'Exceeds its ratchet entry: 3 failures, and max_failures is 2'
  ],
  [
    { failures: 1, unit: 'values' },
    {},
    'blockers',
    `${INCOMPARABLE} To count rows, set fail_calc. ${UNLIMITED_FIX}`
  ],
  [{ failures: 1, unit: 'values', engine: 'gx' }, {}, 'blockers', `${INCOMPARABLE} ${UNLIMITED_FIX}`],
  [{ failures: 1, unit: 'values', engine: 'soda' }, {}, 'blockers', `${INCOMPARABLE} ${UNLIMITED_FIX}`]
])('%j with the entry %j', (checkFields, entryFields, category, reason) => {
  const result = applyEntry(checkFields, entryFields)
  expect(describeOutcome(result)).toEqual([category, `ratchet: ${reason} (policy:1)`])
  expect(result.check.ratchet).toBe(category === 'ratcheted' || undefined)
})

test('only a sample is compared with its entry by rate', () => {
  const options = { baseline: createHistory([createStoredFailure('a', { rowCount: 100 })]) }
  expect(
    describeOutcome(applyEntry({ failures: 1, total: 10, unit: 'sampled' }, { max_failures: 5 }, options))
  ).toEqual([
    'blockers',
    'ratchet: Exceeds its ratchet entry by rate: 1 of 10 sampled rows fail, and the entry allows 5 of 100 (policy:1)'
  ])
  expect(applyEntry({ failures: 1, total: 10 }, { max_failures: 5 }, options).category).toBe('ratcheted')
})

test.each([
  [{}, {}, 'blockers'],
  [{ severity: 'warn' }, {}, 'warnings'],
  [{ severity: 'warn' }, { ruleSeverity: 'error' }, 'blockers'],
  [{}, { ruleSeverity: 'warn' }, 'warnings'],
  [{ changes: [{ stage: 'owner' }] }, {}, 'blockers'],
  [{ changes: [{ stage: 'owner' }, { stage: 'pass rate' }] }, {}, 'warnings'],
  [{ status: 'fail' }, { category: 'warnings' }, 'warnings']
])('the warning %j with %j and an expired entry is in %s', (checkFields, options, expected) => {
  expect(applyEntry({ status: 'warn', ...checkFields }, { until: '2027-01-01' }, options).category).toBe(
    expected
  )
})

test.each([
  [{}, {}, ['ratcheted', 'ratchet: Marked "ratchet" in its result file, with no end date']],
  [{ status: 'error' }, {}, ['blockers', 'ratchet: Its "ratchet" flag does not cover a crash']],
  [{}, { escalated: 'overdue' }, ['blockers']]
])('the ratchet flag on %j with %j', (checkFields, options, expected) => {
  expect(describeOutcome(applyEntry({ ratchet: true, ...checkFields }, undefined, options))).toEqual(expected)
})

test.each([
  [[{ failures: 4 }], [4]],
  [[{ failures: 4, status: 'warn' }], [4]],
  [[{ failures: 6 }], [5]],
  [[{}], [5]],
  [[], [5]],
  [[{ status: 'pass' }], []],
  [[{ status: 'pass', unit: 'sampled' }], [5]],
  [[{ failures: 4, unit: 'values' }], [5]],
  [[{ failures: 4, status: 'error' }], [5]],
  [[{ failures: 4 }, { status: 'skipped' }], [5]]
])('the records %j tighten a ceiling of 5 to %j', (records, expected) => {
  const aggregates = aggregateChecks(records.map((fields) => createCheck('a', { repeat_of: 'a', ...fields })))
  expect(
    tightenRatchet([{ ...ENTRY, max_failures: 5 }], aggregates).map(({ max_failures }) => max_failures)
  ).toEqual(expected)
})

test('createRatchetEntries lists the fix of an engine that has one', () => {
  const checks = ['dbt', 'gx', 'soda'].map((engine) => createCheck(engine, { engine, unit: 'values' }))
  const { unboundedFailures } = createRatchetEntries(
    [],
    aggregateChecks(checks),
    ENTRY,
    new Map(Object.entries(TRAITS))
  )
  expect(unboundedFailures.map(({ countFix }) => countFix)).toEqual(['set fail_calc', undefined, undefined])
  expect(unboundedFailures[0].entry).toEqual({
    check_id: 'dbt',
    max_failures: 'unlimited',
    until: '2027-01-08',
    reason: 'known'
  })
})

test('each ratchet entry that needs an edit is in one note', () => {
  const entries = Object.entries({ a: 5, b: 5, c: 5, d: 5, e: 'unlimited', f: 5, g: 5 }).map(
    ([check_id, max_failures]) => ({ ...ENTRY, check_id, max_failures })
  )
  const aggregates = aggregateChecks([
    createPass('a'),
    createCheck('b', { failures: 4 }),
    createCheck('c', { failures: 5 }),
    createCheck('e', { failures: 1 })
  ])
  const notes = [
    'The check of the ratchet entry d (policy:1) was renamed. Change its check_id to x',
    '1 ratchet entry can be removed: a (policy:1). Run "dq-gate ratchet --tighten" on these results.',
    '1 ratchet entry can be tightened: b (policy:1). Run "dq-gate ratchet --tighten" on these results.',
    '2 ratchet entries matched no check in this run: f (policy:1), g (policy:1). Delete an entry if its check was removed.',
    '1 ratchet entry with an unbounded count: e (policy:1). max_failures: unlimited tolerates any number of failures.'
  ]
  expect(buildRatchetNotes(entries, aggregates, false, new Map([['x', 'd']]))).toEqual(notes)
  expect(buildRatchetNotes(entries, aggregates, true, new Map([['x', 'd']]))).toEqual(notes.toSpliced(3, 1))
})

test('the report has the notes on the ratchet file', () => {
  expect(evaluateRun({ checks: [createPass('a')] }, { policy: { ratchet: [ENTRY] } }).report.notes).toEqual([
    '1 ratchet entry can be removed: a (policy:1). Run "dq-gate ratchet --tighten" on these results.'
  ])
})
