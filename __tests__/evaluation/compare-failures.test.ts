import { describe, expect, test } from '@jest/globals'
import { compareFailures } from '../../src/evaluation/compare-failures.ts'
import { createDbtResult, createJunitResult, DBT_TEST_ID } from '../support/engine-counts.ts'
import { runGateOnFiles } from '../support/fixtures.ts'
import { createOrdersResult, createProject, getNightlyRunTime, PULL_REQUEST } from '../support/history.ts'
import { createRecord, evaluateChecks, getChangeReasons } from '../support/policy.ts'

const NO_WORSE = { outcome: 'no-worse' }
const MISMATCHED = { outcome: 'mismatched' }
const createWorse = (cause) => ({ outcome: 'worse', cause })
const createEntry = (max_failures, check_id = 'a', until = '2027-01-15') => ({
  check_id,
  max_failures,
  until,
  reason: 'known'
})
const createFailure = (failures, fields) => createRecord('a', 'fail', { failures, ...fields })
const getOutcome = ({ verdict, blockers, warnings, ratcheted }) => [
  verdict,
  ...getChangeReasons([...blockers, ...warnings, ...ratcheted][0]).map((reason) =>
    reason.replace(/ \([\w.-]+:\d+\)$/, '')
  )
]

test.each([
  [{ failures: 5 }, { failures: 5 }, NO_WORSE],
  [{ failures: 6 }, { failures: 5 }, createWorse('count')],
  [{}, {}, NO_WORSE],
  [{}, { failures: 5 }, MISMATCHED],
  [{ failures: 5 }, {}, MISMATCHED],
  [{ failures: 1, missedBy: 3 }, { failures: 1, missedBy: 2 }, createWorse('count')],
  [{ failures: 5, unit: 'values' }, { failures: 5 }, { outcome: 'not-comparable', unit: 'values' }],
  [{ failures: 6, unit: 'values' }, { failures: 5 }, createWorse('count')],
  [{ failures: 5 }, { failures: 5, unit: 'values' }, NO_WORSE],
  [{ failures: 5 }, { failures: 5, unit: 'capped' }, NO_WORSE],
  [{ failures: 5 }, { failures: 5, unit: 'custom' }, MISMATCHED],
  [{ failures: 5, unit: 'cases' }, { failures: 5, unit: 'values' }, MISMATCHED],
  [{ failures: 50, rowCount: 900 }, { failures: 50, rowCount: 1000 }, NO_WORSE],
  [{ failures: 50, rowCount: 899 }, { failures: 50, rowCount: 1000 }, createWorse('rate')],
  [{ failures: 25, rowCount: 500 }, { failures: 50, rowCount: 1000 }, NO_WORSE],
  [{ failures: 26, rowCount: 500 }, { failures: 50, rowCount: 1000 }, createWorse('rate')],
  [{ failures: 50, rowCount: 50 }, { failures: 50 }, NO_WORSE],
  [{ failures: 1, cases: ['a'] }, { failures: 2, cases: ['a', 'b'] }, NO_WORSE],
  [{ failures: 2, cases: ['a', 'c'] }, { failures: 2, cases: ['a', 'b'] }, createWorse('case')],
  [
    { failures: 2, cases: ['a', 'unidentified'] },
    { failures: 2, cases: ['a', 'unidentified'] },
    createWorse('case')
  ],
  [{ failures: 1, cases: ['c'] }, { failures: 1 }, NO_WORSE]
])('%j compared with %j is %j', (current, accepted, expected) => {
  expect(compareFailures(current, accepted)).toEqual(expected)
})

describe('the ratchet', () => {
  test.each([
    ['values', 'it counts distinct values, not rows'],
    ['capped', "its count reached the check's limit"],
    ['custom', 'its result is a custom calculation, not a row count'],
    ['ambiguous', 'this engine version reports a crash with the same count'],
    ['unknown', 'its result does not count the failing rows']
  ])('no ceiling covers the unit %s, in any repeat', async (unit, cause) => {
    const reason = `Its ratchet entry cannot show that the failure is no worse, because ${cause}. To tolerate any number, set max_failures: unlimited`
    for (const [maxFailures, checks] of [
      [undefined, [createFailure(1, { unit })]],
      [9, [createFailure(1), createFailure(1, { unit })]],
      [9, [createFailure(1, { unit }), createFailure(1)]],
      [9, [createRecord('a', 'pass'), createFailure(1, { unit })]]
    ])
      expect(getOutcome(await evaluateChecks(checks, '', { ratchet: [createEntry(maxFailures)] }))).toEqual([
        'no-go',
        reason
      ])
  })

  test('unlimited covers any count and is marked as unbounded, but covers no crash and expires', async () => {
    const evaluateEntry = (check, until) =>
      evaluateChecks([check], '', { ratchet: [createEntry('unlimited', 'a', until)] })
    const report = await evaluateEntry(createFailure(1e6, { unit: 'values' }))
    expect(getOutcome(report)).toEqual(['go', 'Tolerated, unbounded, until 2027-01-15, 10 days left: known'])
    expect(report.notes).toEqual([
      '1 ratchet entry with an unbounded count: a (dq-gate.ratchet.yml:1). max_failures: unlimited tolerates any number of failures.'
    ])
    expect((await evaluateEntry(createRecord('a', 'error'))).verdict).toBe('no-go')
    expect((await evaluateEntry(createFailure(1), '2027-01-04')).verdict).toBe('no-go')
  })

  test('an incomparable count does not tighten an entry', async () => {
    expect(
      (await evaluateChecks([createFailure(1, { unit: 'values' })], '', { ratchet: [createEntry(9)] })).notes
    ).toEqual([])
  })

  test.each([
    [990, 10, 'go', 'Tolerated up to a miss of 10 rows until 2027-01-15, 10 days left: known'],
    [989, 10, 'no-go', 'Exceeds its ratchet entry: a miss of 11 rows, and max_failures is 10'],
    [2011, 10, 'no-go', 'Exceeds its ratchet entry: a miss of 11 rows, and max_failures is 10'],
    [
      1,
      undefined,
      'no-go',
      'Its ratchet entry has no max_failures, so it does not cover a miss of 999 rows. To tolerate that, set max_failures: 999'
    ]
  ])('%i rows with max_failures %s for a row_count limit', async (rowCount, maxFailures, ...expected) => {
    const policy = { datasets: { orders: { row_count: { min: 1000, max: 2000 } } } }
    const ratchet = [createEntry(maxFailures, 'gate.row_count.orders')]
    expect(getOutcome(await evaluateChecks(createOrdersResult(rowCount), policy, { ratchet }))).toEqual(
      expected
    )
  })

  test.each([
    ['a live entry', createEntry(50, DBT_TEST_ID), {}, 'go'],
    ['an expired entry', createEntry(50, DBT_TEST_ID, '2027-01-04'), {}, 'no-go'],
    ['an exceeded entry', createEntry(49, DBT_TEST_ID), {}, 'no-go'],
    ['no entry', createEntry(1), {}, 'go'],
    [
      'an exceeded entry and a rule that only warns',
      createEntry(49, DBT_TEST_ID),
      { severity: 'warn' },
      'go'
    ],
    [
      'an exceeded entry and a pass rate that is met',
      createEntry(49, DBT_TEST_ID),
      { min_pass_rate: 0.9 },
      'go'
    ]
  ])('a warning because of error_if, with %s', async (_, entry, rule, expectedVerdict) => {
    const files = {
      ...createDbtResult({
        type: 'not_null',
        status: 'warn',
        failures: 50,
        rows: 2000,
        config: { error_if: '>50' }
      }),
      'dq-gate.yml': { rules: [{ match: {}, owner: '@data', ...rule }] },
      'dq-gate.ratchet.yml': [entry]
    }
    expect((await runGateOnFiles(files, 'target/run_results.json')).verdict).toBe(expectedVerdict)
  })
})

describe('only_new', () => {
  /** `editState` changes the base branch's state file in place. */
  async function comparePullRequest(baseFiles, files, { policy, day = 0.5, editState } = {}) {
    const { evaluateFiles, cwd } = createProject({ only_new: true, ...policy })
    await evaluateFiles(0, baseFiles)
    const state = JSON.parse(cwd.read('state.json'))
    editState?.(state)
    cwd.write({ 'state.json': state })
    return getOutcome(await evaluateFiles(day, files, PULL_REQUEST))
  }
  const createCounts = (failures, rows) => ({
    'out.json': createOrdersResult(rows, createFailure(failures, { subject: 'orders.id' }))
  })
  const removeCounts = (state) => delete state.counts
  const NO_COMPARABLE_COUNT =
    'Also fails on the base branch, whose history has no comparable count. Run the gate there, or add a ratchet entry'

  test("the rate uses the dataset's row count", async () => {
    expect(await comparePullRequest(createCounts(50, 2000), createCounts(40, 400))).toEqual([
      'no-go',
      'Fails at a higher rate than on the base branch, which has 50 of 2,000'
    ])
    expect((await comparePullRequest(createCounts(50, 100), createCounts(40, 80)))[0]).toBe('go')
  })

  test.each([
    [50, 50, 'go'],
    [40, 400, 'go'],
    [40, 399, 'no-go']
  ])(
    'after 50 failures in a history without row counts, %i of %i is a %s',
    async (failures, rows, expectedVerdict) => {
      const outcome = await comparePullRequest(createCounts(50, 2000), createCounts(failures, rows), {
        editState: removeCounts
      })
      expect(outcome).toEqual([
        expectedVerdict,
        expectedVerdict === 'go'
          ? 'Fails no worse than on the base branch, which has 50'
          : NO_COMPARABLE_COUNT
      ])
    }
  )

  test('a limit that is missed by more is new', async () => {
    const policy = { datasets: { orders: { row_count: { min: 1000 } } } }
    const [baseFiles, files] = [999, 998].map((rows) => ({ 'out.json': createOrdersResult(rows) }))
    expect(await comparePullRequest(baseFiles, files, { policy })).toEqual([
      'no-go',
      'Worse than on the base branch, which has a miss of 1 row'
    ])
    expect(await comparePullRequest(baseFiles, files, { policy, editState: removeCounts })).toEqual([
      'no-go',
      NO_COMPARABLE_COUNT
    ])
  })

  test.each([
    [-2, 0.5, 'go'],
    [-2.2, 0.5, 'no-go'],
    [-2, 1, 'go'],
    [-2, 1.1, 'no-go']
  ])(
    'after a newest row of day -2 on day 0, one of day %d on day %d is a %s',
    async (newestDay, day, expectedVerdict) => {
      const [baseFiles, files] = [-2, newestDay].map((index) => ({
        'out.json': createOrdersResult({ newest: new Date(getNightlyRunTime(index)).toISOString() })
      }))
      const policy = { datasets: { orders: { freshness: '26h' } } }
      expect((await comparePullRequest(baseFiles, files, { policy, day }))[0]).toBe(expectedVerdict)
    }
  )

  test('a pass rate that is missed by more is new', async () => {
    const policy = { datasets: { orders: { require_pass_rate: 0.99 } } }
    const [baseFiles, files] = [2, 3].map((failures) => ({
      'out.json': [createFailure(failures, { subject: 'orders.id', total: 100, severity: 'warn' })]
    }))
    expect(await comparePullRequest(baseFiles, files, { policy })).toEqual([
      'no-go',
      'Worse than on the base branch, which has a miss of 10,000 rows per million'
    ])
  })

  test('another failing case is new, and a new passing case is not', async () => {
    const baseFiles = createJunitResult({ 'test[ann]': true, 'test[bob]': false })
    const expected = ['no-go', 'A case fails that does not fail on the base branch']
    expect(
      await comparePullRequest(baseFiles, createJunitResult({ 'test[eve]': true, 'test[bob]': false }))
    ).toEqual(expected)
    expect(
      (await comparePullRequest(baseFiles, createJunitResult({ 'test[eve]': false, 'test[ann]': true })))[0]
    ).toBe('go')

    const options = { editState: removeCounts }
    expect(
      await comparePullRequest(
        baseFiles,
        createJunitResult({ 'test[ann]': false, 'test[bob]': true }),
        options
      )
    ).toEqual(expected)
    expect((await comparePullRequest(baseFiles, baseFiles, options))[0]).toBe('go')
  })

  test('a history that has an id for each subtest identifies the failing cases', async () => {
    const createRecords = (...names) =>
      names.map((name) => ({
        check_id: `junit.shop.${name}`,
        engine: 'junit',
        name,
        status: 'fail',
        failures: 1
      }))
    const { evaluateFiles } = createProject('only_new: true')
    await evaluateFiles(0, { 'out.json': createRecords('TestEmail', 'TestEmail/ann') })
    const getVerdict = async (name) =>
      (
        await evaluateFiles(0.5, createJunitResult({ TestEmail: true, [name]: true }), {
          ...PULL_REQUEST,
          partial: 'true'
        })
      ).verdict
    expect([await getVerdict('TestEmail/ann'), await getVerdict('TestEmail/bob')]).toEqual(['go', 'no-go'])
  })

  test('a count of values is not tolerated, and the reason has both fixes', async () => {
    const files = createDbtResult({ type: 'unique', failures: 1, rows: 9 })
    files['target/run_results.json'].metadata.generated_at = new Date(getNightlyRunTime(0)).toISOString()
    files['target/manifest.json'].metadata.generated_at = undefined
    expect(await comparePullRequest(files, files, { day: 0 })).toEqual([
      'no-go',
      expect.stringMatching(
        /^Also fails .* distinct values, not rows\. To count rows, set fail_calc: .* max_failures: unlimited$/
      )
    ])
  })
})
