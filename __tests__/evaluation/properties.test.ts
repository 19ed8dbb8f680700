import { expect, test } from '@jest/globals'
import * as fc from 'fast-check'
import { tightenRatchet } from '../../src/evaluation/ratchet-update.ts'
import { aggregateChecks } from '../../src/evaluation/aggregate.ts'
import { compileGlob, matchSortedNames } from '../../src/util/glob.ts'
import { getAllRecords, runGateOnFiles } from '../support/fixtures.ts'

const assertProperty = (...args) => fc.assert(fc.asyncProperty(...args), { seed: 3, numRuns: 100 })
const pickOneOf = fc.constantFrom
const pickFields = (fields, ...requiredKeys) => fc.record(fields, { requiredKeys, noNullPrototype: true })
const makeOptional = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 3 })

// Few names and small counts, so that checks, rules and entries often match each other.
const id = pickOneOf('a', 'b', 'c')
const dataset = pickOneOf('t', 't', 'T', 'u')
const kind = pickOneOf('uniqueness', 'validity', 'validity')
const severity = pickOneOf('error', 'warn')
const rate = pickOneOf(0.8, 0.9, 0.95)
const createCheckArbitrary = (status) =>
  fc.record({
    check_id: id,
    status,
    dataset,
    kind,
    severity,
    failures: makeOptional(fc.nat(12)),
    total: makeOptional(pickOneOf(50, 100, 1000)),
    owner: makeOptional(pickOneOf('@x'))
  })
const check = createCheckArbitrary(
  pickOneOf('pass', 'pass', 'fail', 'fail', 'fail', 'warn', 'error', 'skipped')
)
const failingCheck = createCheckArbitrary(pickOneOf('fail', 'warn', 'error'))
const files = fc.array(fc.array(check, { minLength: 1, maxLength: 2 }), { minLength: 1, maxLength: 2 })

const match = pickFields({ check_id: pickOneOf('a', '*'), dataset, kind: pickOneOf('uniqueness', '*') })
const rule = fc.oneof(
  fc.record({ match, severity }),
  fc.record({ match, min_pass_rate: rate }),
  fc.record({ match, owner: pickOneOf('@y') }),
  fc.record({ match, required: fc.boolean() })
)
const limits = fc.oneof(
  fc.record({ require_pass_rate: rate }),
  pickFields({
    require_pass_rate: rate,
    require: pickOneOf(['uniqueness']),
    row_count: pickOneOf({ min: 50 }, { max: 150 })
  })
)
const createEntriesArbitrary = (check_id) =>
  fc.uniqueArray(
    fc.record({
      check_id,
      max_failures: makeOptional(fc.nat(20)),
      until: pickOneOf('2027-02-01', '2027-02-01', '2027-01-01'),
      reason: pickOneOf('r')
    }),
    { selector: (entry) => entry.check_id, maxLength: 3 }
  )
const policyFiles = fc.record({
  'dq-gate.yml': pickFields({
    rules: fc.array(rule, { maxLength: 2 }),
    datasets: fc.dictionary(pickOneOf('t', '*'), limits),
    require_owner: pickOneOf(false, false, true),
    fail_on: pickOneOf('error', 'error', 'warning', 'any')
  }),
  'dq-gate.ratchet.yml': createEntriesArbitrary(id)
})

/** Writes each list of checks as a result file. The first check prevents a `no checks` blocker. */
async function evaluateCheckLists(
  checkLists,
  otherFiles = {},
  lines = checkLists.map((_, index) => `${index}.json`),
  options = {}
) {
  const results = checkLists.map((checks, index) => [
    `${index}.json`,
    {
      checks: [{ check_id: 'ran', status: 'pass' }, ...checks],
      datasets: [{ name: 't', rows: 100 * (index + 1) }]
    }
  ])
  const report = await runGateOnFiles(
    { ...Object.fromEntries(results), ...otherFiles },
    lines.join('\n'),
    options
  )
  expect(report.blockers.map(({ name }) => name)).not.toContain('bad settings')
  return report
}

/** A finding for missing data is resolved by adding the required check, even a failing one. */
const isMissingDataFinding = ({ engine, message }) =>
  engine === 'gate' && /is required|No result mentions/.test(message)

/** Asserts that every blocker in `before` is also in `after`, which implies that a no-go is preserved. */
function expectStillBlocked(before, after) {
  const selectBlockers = ({ blockers }) => blockers.filter((item) => !isMissingDataFinding(item))
  const getCheckKey = ({ source, repeat_of, check_id }) => `${source} ${repeat_of ?? check_id}`
  expect(after.blockers.map(getCheckKey)).toEqual(
    expect.arrayContaining(selectBlockers(before).map(getCheckKey))
  )
}

const appendCheck = ([first, ...rest], added) => [[...first, added], ...rest]

test('with no policy, the verdict is the blocker rule', () =>
  assertProperty(files, async (checkLists) => {
    const blockingChecks = checkLists
      .flat()
      .filter((item) => /fail|error/.test(item.status) && item.severity === 'error')
    const { verdict, blocker_count } = await evaluateCheckLists(checkLists)
    expect([verdict, blocker_count]).toEqual([
      blockingChecks.length > 0 ? 'no-go' : 'go',
      blockingChecks.length
    ])
  }))

test('the order of the input files changes nothing', () =>
  assertProperty(files, files, policyFiles, async (firstLists, more, policy) => {
    const checkLists = [...firstLists, ...more]
    const reversed = checkLists.map((_, index) => `${index}.json`).reverse()
    expect(await evaluateCheckLists(checkLists, policy, reversed)).toEqual(
      await evaluateCheckLists(checkLists, policy)
    )
  }))

test('adding a failing check removes no blocker, except a finding that required the check', () =>
  assertProperty(files, failingCheck, policyFiles, async (checkLists, added, policy) =>
    expectStillBlocked(
      await evaluateCheckLists(checkLists, policy),
      await evaluateCheckLists(appendCheck(checkLists, added), policy)
    )
  ))

test('adding a failing repeat does not make a ratchet entry cover a blocker', () =>
  assertProperty(
    failingCheck,
    fc.option(fc.nat(12), { nil: undefined, freq: 2 }),
    makeOptional(fc.nat(20)),
    async (first, failures, max_failures) => {
      const a = { ...first, check_id: 'a', severity: 'error' }
      const repeat = { ...a, status: 'fail', failures }
      const policy = {
        'dq-gate.ratchet.yml': [{ check_id: 'a', max_failures, until: '2027-02-01', reason: 'r' }]
      }
      expectStillBlocked(
        await evaluateCheckLists([[a]], policy),
        await evaluateCheckLists([[a], [repeat]], policy)
      )
    }
  ))

test('raising a failure count removes no blocker', () =>
  assertProperty(
    files,
    failingCheck,
    fc.nat(10),
    fc.nat(10),
    policyFiles,
    async (checkLists, added, failures, more, policy) => {
      const evaluateWithCount = (count) =>
        evaluateCheckLists(appendCheck(checkLists, { ...added, failures: count }), policy)
      const [before, after] = [
        await evaluateWithCount(failures),
        await evaluateWithCount(failures + more + 1)
      ]
      expectStillBlocked(before, after)
      expect(after.blocker_count).toBeGreaterThanOrEqual(before.blocker_count)
    }
  ))

test('adding a failing check never raises the pass rate', () =>
  assertProperty(files, failingCheck, async (checkLists, added) => {
    const policy = { 'dq-gate.yml': { datasets: { t: { require_pass_rate: 0 } } } }
    const getPassRate = async (item) =>
      parseFloat(
        getAllRecords(await evaluateCheckLists(item, policy)).find(({ name }) => name === 'pass_rate').message
      )
    const before = await getPassRate(checkLists)
    fc.pre(!Number.isNaN(before))
    expect((await getPassRate(appendCheck(checkLists, added))) || 0).toBeLessThanOrEqual(before)
  }))

const INVALID_EVIDENCE = {
  'missing.json': {},
  'cut.json': { 'cut.json': '[{"check_id": "a", ' },
  'none.json': { 'none.json': { checks: [] } },
  'zero.json': { 'zero.json': [{ check_id: 'z', dataset: 'z', status: 'pass', total: 0 }] },
  '0.json: cancelled': {}
}

test('no policy, ratchet or override removes an evidence blocker', () =>
  assertProperty(
    files,
    policyFiles,
    pickOneOf(...Object.keys(INVALID_EVIDENCE)),
    async (checkLists, policy, line) => {
      const getEvidenceBlockers = async (otherFiles, options) =>
        (
          await evaluateCheckLists(
            checkLists,
            { ...INVALID_EVIDENCE[line], ...otherFiles },
            ['0.json', line],
            options
          )
        ).blockers.filter(({ kind }) => kind === 'evidence')
      const evidenceBlockers = await getEvidenceBlockers()
      expect(evidenceBlockers).toHaveLength(1)
      const { rules = [], ...rest } = policy['dq-gate.yml']
      const lenient = {
        'dq-gate.yml': { ...rest, rules: [...rules, { match: {}, severity: 'warn' }], overridable: 'all' },
        'dq-gate.ratchet.yml': [
          ...policy['dq-gate.ratchet.yml'],
          { check_id: evidenceBlockers[0].check_id, until: '2027-02-01', reason: 'r' }
        ]
      }
      expect(await getEvidenceBlockers(lenient, { partial: 'true', 'override-reason': 'r' })).toEqual(
        evidenceBlockers
      )
    }
  ))

test('tightening the ratchet removes no blocker, for the current results or later ones', () =>
  assertProperty(files, files, createEntriesArbitrary(id), async (currentResults, laterResults, before) => {
    const after = tightenRatchet(
      before,
      aggregateChecks(getAllRecords(await evaluateCheckLists(currentResults)))
    )
    for (const entry of after) {
      const { max_failures, ...otherFields } = before.find(({ check_id }) => check_id === entry.check_id)
      expect(entry).toMatchObject(otherFields)
      expect(entry.max_failures === max_failures || entry.max_failures < max_failures).toBe(true)
    }
    const evaluateWithRatchet = (checkLists, ratchet) =>
      evaluateCheckLists(checkLists, { 'dq-gate.ratchet.yml': ratchet })
    const laterReport = await evaluateWithRatchet(laterResults, before)
    // An exceeded entry makes a warning block, which ends when the entry is removed.
    const isEntryRemoved = ({ check_id, repeat_of }) =>
      !after.some((entry) => entry.check_id === (repeat_of ?? check_id))
    const blockers = laterReport.blockers.filter((check) => check.status !== 'warn' || !isEntryRemoved(check))
    expectStillBlocked({ blockers }, await evaluateWithRatchet(laterResults, after))
    expect((await evaluateWithRatchet(currentResults, after)).blocker_count).toBe(
      (await evaluateWithRatchet(currentResults, before)).blocker_count
    )
  }))

test('matchSortedNames returns exactly the names that the glob matches', () => {
  const createTextArbitrary = (characters) =>
    fc.string({ unit: fc.constantFrom(...characters), maxLength: 4 })
  return assertProperty(
    createTextArbitrary('ab.é*?'),
    fc.array(createTextArbitrary('ab.é')),
    async (pattern, names) => {
      names.sort()
      expect(matchSortedNames(pattern, names)).toEqual(
        names.filter((name) => compileGlob(pattern).test(name))
      )
    }
  )
})
