import { expect, test } from '@jest/globals'
import { getCheckIds, evaluateChecks, createRecord, getChangeReasons } from '../support/policy.ts'

const createEntry = (max_failures, check_id = 'a') => ({
  check_id,
  max_failures,
  until: '2027-01-15',
  reason: 'backfill'
})
const createFailure = (failures, fields) => createRecord('a', 'fail', { failures, ...fields })

test('a covered failure is shown with its reason, max_failures, days left and line', async () => {
  const ratchet = '# Known\n- { check_id: a, max_failures: 12, until: 2027-01-15, reason: backfill }'
  const { verdict, ratcheted } = await evaluateChecks([createFailure(12)], '', { ratchet })
  expect([verdict, ratcheted]).toMatchObject(['go', [{ status: 'fail', severity: 'error', ratchet: true }]])
  expect(getChangeReasons(ratcheted[0])).toEqual([
    'Tolerated up to 12 failures until 2027-01-15, 10 days left: backfill (dq-gate.ratchet.yml:2)'
  ])
})

test.each([
  ['a worse count', 12, [createFailure(13)], 'blockers', 'max_failures is 12'],
  [
    'a worse warning',
    12,
    [createFailure(13, { status: 'warn', severity: 'warn' })],
    'warnings',
    'max_failures is 12'
  ],
  ['a warning', 12, [createFailure(12, { status: 'warn' })], 'ratcheted', 'Tolerated'],
  ['a crash', 12, [createFailure(0, { status: 'error' })], 'blockers', 'does not cover a crash'],
  ['no count with max_failures', 12, [createFailure()], 'blockers', 'gives no count'],
  ['no count and no max_failures', undefined, [createFailure()], 'ratcheted', 'Tolerated until'],
  ['a count of 1 and no max_failures', undefined, [createFailure(1)], 'ratcheted', 'Tolerated until'],
  ['a count of 2 and no max_failures', undefined, [createFailure(2)], 'blockers', 'no max_failures'],
  [
    'a count and a repeat without one',
    undefined,
    [createFailure(500), createFailure()],
    'blockers',
    'no max_failures'
  ],
  [
    'two repeats of 1 and no max_failures',
    undefined,
    [createFailure(1), createFailure(1)],
    'blockers',
    'no max_failures'
  ],
  [
    'a repeat with no count with max_failures',
    12,
    [createFailure(1), createFailure()],
    'blockers',
    'gives no count'
  ],
  ['no count, then a repeat with one', 12, [createFailure(), createFailure(1)], 'blockers', 'gives no count'],
  ['repeats that sum to max_failures', 12, [createFailure(6), createFailure(6)], 'ratcheted', 'Tolerated'],
  ['repeats that sum to more', 12, [createFailure(6), createFailure(7)], 'blockers', '13 failures']
])('%s', async (_, maxFailures, checks, category, expectedReason) => {
  const report = await evaluateChecks(checks, '', { ratchet: [createEntry(maxFailures)] })
  expect(report[category].map(getChangeReasons)).toEqual(
    checks.map(() => [expect.stringContaining(expectedReason)])
  )
})

test('an entry is valid until the end of its UTC day', async () => {
  const evaluateAt = (time) =>
    evaluateChecks([createFailure(1)], '', { ratchet: [createEntry(1)], now: Date.parse(time) })
  expect(getChangeReasons((await evaluateAt('2027-01-15T23:59:59Z')).ratcheted[0])[0]).toContain(
    'its last day'
  )
  expect(getChangeReasons((await evaluateAt('2027-01-16T00:00:00Z')).blockers[0])[0]).toContain(
    'expired on 2027-01-15'
  )
})

test('an entry is for exactly one id, and one that matches nothing is a note unless the run is partial', async () => {
  const ratchet = [createEntry(1, '*'), createEntry(1, 'A')]
  expect(await evaluateChecks([createFailure(1)], '', { ratchet })).toMatchObject({
    verdict: 'no-go',
    notes: [
      '2 ratchet entries matched no check in this run: * (dq-gate.ratchet.yml:1), A (dq-gate.ratchet.yml:1). Delete an entry if its check was removed.'
    ]
  })
  expect((await evaluateChecks([createFailure(1)], '', { ratchet, partial: 'true' })).notes).toEqual([])
})

test('the report says which entries can be removed or tightened', async () => {
  const checks = [
    createFailure(3),
    createRecord('b', 'pass'),
    createRecord('c', 'skipped'),
    createFailure(5, { check_id: 'd' })
  ]
  expect(
    (await evaluateChecks(checks, '', { ratchet: ['a', 'b', 'c', 'd'].map((id) => createEntry(5, id)) }))
      .notes
  ).toEqual([
    expect.stringMatching(/^1 ratchet entry can be removed: b .*--tighten/),
    expect.stringMatching(/^1 ratchet entry can be tightened: a .*--tighten/)
  ])
})

test("an entry takes precedence over a rule and require_owner, and covers the gate's own findings", async () => {
  const policy = {
    require_owner: true,
    rules: [{ match: {}, severity: 'error' }],
    datasets: { t: { require: ['schema'] } }
  }
  const ratchet = [createEntry(1), createEntry(undefined, 'gate.require_schema.t')]
  const { ratcheted } = await evaluateChecks([createFailure(1, { status: 'warn' })], policy, { ratchet })
  expect(getCheckIds(ratcheted)).toEqual(['a', 'gate.require_schema.t'])
})

test("a custom record's own flag is honoured, except on a crash", async () => {
  const report = await evaluateChecks([
    createFailure(9, { ratchet: true }),
    createRecord('b', 'error', { ratchet: true })
  ])
  expect([getCheckIds(report.ratcheted), getCheckIds(report.blockers)]).toEqual([['a'], ['b']])
})

test.each([
  ['error', [], 0],
  ['warning', ['b'], 1],
  ['any', ['a', 'b'], 1]
])('fail-on %s blocks on %j', async (failOn, expectedBlockerIds, exitCode) => {
  const report = await evaluateChecks([createFailure(1), createRecord('b', 'warn')], '', {
    ratchet: [createEntry(1)],
    'fail-on': failOn
  })
  expect([getCheckIds(report.blockers), report.exitCode]).toEqual([expectedBlockerIds, exitCode])
})
