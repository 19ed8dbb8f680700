import { describe, expect, test } from '@jest/globals'
import { buildTableSql, buildDatabase, createFileProject } from '../support/data-files.ts'
import { createDbtTarget, runGateOnFiles, selectFields } from '../support/fixtures.ts'
import { createGxRowCountResult, getNightlyRunTime, createProject } from '../support/history.ts'
import { getCheckIds, evaluateChecks, getMessages, createRecord } from '../support/policy.ts'

const createFailure = (fields) => createRecord('t.a', 'fail', fields)
const createRatchetOptions = (max_failures) => ({
  ratchet: [{ check_id: 't.a', max_failures, until: '2027-01-15', reason: 'backfill' }]
})
const createRulePolicy = (fields) => ({ rules: [{ match: {}, ...fields }] })
const [POLICY, RATCHET] = ['(dq-gate.yml:1)', '(dq-gate.ratchet.yml:1)']

test.each([
  [
    'rule',
    `Only warns by rule ${POLICY}`,
    'warnings',
    createFailure(),
    createRulePolicy({ severity: 'warn' })
  ],
  [
    'pass rate',
    `90% of rows pass; required 80% ${POLICY}`,
    'warnings',
    createFailure({ failures: 1, total: 10 }),
    createRulePolicy({ min_pass_rate: 0.8 })
  ],
  [
    'pass rate',
    `A pass rate of 80% is required, but the result does not count both failing rows and all rows ${POLICY}`,
    'blockers',
    createFailure(),
    createRulePolicy({ min_pass_rate: 0.8 })
  ],
  [
    'pass rate',
    `Within the dataset's pass rate: 90% of rows pass; required 80% ${POLICY}`,
    'warnings',
    createFailure({ failures: 1, total: 10 }),
    { datasets: { t: { require_pass_rate: 0.8 } } }
  ],
  [
    'require_owner',
    `Has no owner, and one is required: set it in the engine, a rule or "datasets" (dq-gate.yml:2)`,
    'blockers',
    createFailure({ severity: 'warn' }),
    'fail_on: error\nrequire_owner: true'
  ],
  [
    'ratchet',
    `Tolerated until 2027-01-15, 10 days left: backfill ${RATCHET}`,
    'ratcheted',
    createFailure(),
    '',
    createRatchetOptions()
  ],
  [
    'ratchet',
    `Its ratchet entry has no max_failures, so it does not cover 2 failures. To tolerate that, set max_failures: 2 ${RATCHET}`,
    'blockers',
    createFailure({ failures: 2 }),
    '',
    createRatchetOptions()
  ],
  [
    'ratchet',
    `Its ratchet entry allows 5 failures, but the result gives no count. To tolerate any number, set max_failures: unlimited ${RATCHET}`,
    'blockers',
    createFailure(),
    '',
    createRatchetOptions(5)
  ],
  [
    'ratchet',
    'Marked "ratchet" in its result file, with no end date',
    'ratcheted',
    createFailure({ ratchet: true })
  ],
  [
    'ratchet',
    'Its "ratchet" flag does not cover a crash',
    'blockers',
    createFailure({ ratchet: true, status: 'error' })
  ],
  [
    'fail-on',
    'Blocks because fail-on is any',
    'blockers',
    createFailure({ severity: 'warn' }),
    { fail_on: 'any' }
  ]
])(
  'a check records which stage changed it: %s, %s',
  async (...[stage, why, category, check, policy, options]) => {
    expect(selectFields((await evaluateChecks([check], policy, options))[category], 'changes')).toEqual([
      [[{ stage, why }]]
    ])
  }
)

test.each([
  [
    'a rule that agrees with it',
    createFailure({ owner: '@a' }),
    createRulePolicy({ severity: 'error', owner: '@a' })
  ],
  ['fail-on, if it blocks anyway', createFailure(), { fail_on: 'any' }],
  [
    "a dataset's pass rate, if it only warns anyway",
    createFailure({ failures: 1, total: 10, severity: 'warn' }),
    { datasets: { t: { require_pass_rate: 0.8 } } }
  ]
])('a record is not marked by %s', async (_, check, policy) => {
  const { blockers, warnings } = await evaluateChecks([check], policy)
  expect(selectFields([...blockers, ...warnings], 'check_id', 'changes')).toEqual([['t.a', undefined]])
})

test("max_red_days ends a custom record's own ratchet flag", async () => {
  const { evaluateResult } = createProject('fail_on: error\nmax_red_days: 2')
  const checks = [createFailure({ ratchet: true })]
  await evaluateResult(0, checks)
  expect((await evaluateResult(2, checks)).verdict).toBe('go')
  expect((await evaluateResult(3, checks)).blockers[0].changes).toEqual([
    {
      stage: 'max_red_days',
      why: `Failing for longer than max_red_days, which is 2 days: fix it, or add a ratchet entry (dq-gate.yml:2)`
    }
  ])
})

test('only_new does not tolerate a failure that blocks because it has no owner', async () => {
  const { evaluateResult } = createProject('{ only_new: true, require_owner: true }')
  const checks = [createFailure({ failures: 1 }), createRecord('owned', 'fail', { failures: 1, owner: '@a' })]
  await evaluateResult(0, checks)
  const { blockers, ratcheted } = await evaluateResult(1, checks, { isPullRequest: true })
  expect([getCheckIds(blockers), getCheckIds(ratcheted)]).toEqual([['t.a'], ['owned']])
})

test("require_owner counts the engines' unowned passes, and not the gate's own", async () => {
  const policy = { require_owner: true, rules: [{ match: {}, required: true }] }
  expect(
    (await evaluateChecks([createRecord('a', 'pass'), createRecord('b', 'pass')], policy)).notes
  ).toEqual(['2 passing checks have no owner, and would block on failing.'])
  expect((await evaluateChecks([createRecord('a', 'pass', { owner: '@a' })], policy)).notes).toEqual([])
})

describe('required', () => {
  const CORE = createRecord('a', 'pass', { tags: ['core'], owner: '@a' })
  const createRequiredPolicy = (required, match = { tag: 'core' }) => ({ rules: [{ match, required }] })
  const getRequiredFindings = ({ blockers, passed }) =>
    [...blockers, ...passed].filter(({ name }) => name === 'required')

  test.each([
    [{}, 'anything', 'anything'],
    [{ owner: '@a' }, 'owner_@a', 'owner @a'],
    [{ tag: ['core', 'pii'], check_id: 'a' }, 'check_id_a.tag_core_or_pii', 'check_id a, tag core or pii']
  ])('a passed requirement for %j is reported as a check', async (match, key, description) => {
    expect(
      selectFields(
        getRequiredFindings(await evaluateChecks([CORE], createRequiredPolicy(true, match))),
        'check_id',
        'kind',
        'message'
      )
    ).toEqual([[`gate.required.${key}`, 'other', `A check with ${description} ran ${POLICY}`]])
  })

  test('the id of a pattern with spaces and commas is stable', async () => {
    const report = await evaluateChecks([CORE], createRequiredPolicy(true, { name: 'a, b c', tag: 'core' }))
    expect(getCheckIds(report.blockers)).toEqual(['gate.required.tag_core.name_a.b_c'])
  })

  test('a later rule for the same match without required does not reset it', async () => {
    const rules = [{ required: true }, { owner: '@a' }].map((fields) => ({
      match: { tag: 'core' },
      ...fields
    }))
    expect((await evaluateChecks([createRecord('b', 'pass')], { rules })).verdict).toBe('no-go')
  })

  test.each(['warn', 'skipped'])('within a duration, it is not satisfied by status %s', async (status) => {
    const { blockers } = await evaluateChecks(
      [{ ...CORE, status }, createRecord('b', 'pass')],
      createRequiredPolicy('7d')
    )
    expect(getMessages(blockers)).toEqual([
      `No check with tag core is known to have passed; one must have within 7d. Run it ${POLICY}`
    ])
  })

  test('within a duration, the message states the age of the last pass', async () => {
    const { evaluateResult } = createProject(createRequiredPolicy('7d'))
    await evaluateResult(0, [CORE, { ...CORE, check_id: 'never passed', status: 'warn' }])
    const getFindingsOnDay = async (day) =>
      selectFields(
        getRequiredFindings(await evaluateResult(day, [createRecord('b', 'pass')])),
        'status',
        'message'
      )
    const formatExpectedMessage = (days) =>
      `A check with tag core last passed ${days} days ago; required within 7d`
    expect(await getFindingsOnDay(7)).toEqual([['pass', `${formatExpectedMessage(7)} ${POLICY}`]])
    expect(await getFindingsOnDay(8)).toEqual([['fail', `${formatExpectedMessage(8)}. Run it ${POLICY}`]])
  })

  test('a pass with a future timestamp has an age of zero', async () => {
    const report = await evaluateChecks(createGxRowCountResult(1, 5), createRequiredPolicy('7d', {}), {
      now: getNightlyRunTime(0.9)
    })
    expect(getMessages(getRequiredFindings(report))).toEqual([
      expect.stringContaining('last passed 0 seconds ago')
    ])
  })

  test('within a duration, it applies to a partial run, and a shard reports only a pass', async () => {
    const getStatuses = async (check, options) =>
      selectFields(
        getRequiredFindings(await evaluateChecks([check], createRequiredPolicy('7d'), options)),
        'status'
      )
    expect(await getStatuses(createRecord('b', 'pass'), { partial: 'true' })).toEqual([['fail']])
    expect(await getStatuses(createRecord('b', 'pass'), { shard: '1/2' })).toEqual([])
    expect(await getStatuses(CORE, { shard: '1/2' })).toEqual([['pass']])
  })

  test('a dbt state selection makes the run partial even with other results', async () => {
    const files = {
      ...createDbtTarget('state-modified'),
      'out.json': [CORE],
      'dq-gate.yml': createRequiredPolicy(true, { tag: 'x' })
    }
    expect((await runGateOnFiles(files, 'target: success\nout.json')).verdict).toBe('go')
  })
})

describe('a dataset that the policy names and the run lacks', () => {
  const checks = [createRecord('t.a', 'pass')]

  test('is a note if it only has an owner, unless the run is partial', async () => {
    const policy = { datasets: { t: { owner: '@a' }, gone: { owner: '@a' }, bare: {} } }
    expect((await evaluateChecks(checks, policy)).notes).toEqual([
      `No result mentions the dataset gone ${POLICY}.`
    ])
    expect((await evaluateChecks(checks, policy, { partial: 'true' })).notes).toEqual([])
  })

  test('blocks if it has a limit, which in a partial run is a note', async () => {
    const policy = { datasets: { gone: { owner: '@a', freshness: '1h' } } }
    expect(await evaluateChecks(checks, policy)).toMatchObject({ verdict: 'no-go', notes: [] })
    expect(await evaluateChecks(checks, policy, { partial: 'true' })).toMatchObject({
      verdict: 'go',
      notes: ['Only part of the project ran, so these were not evaluated: freshness on gone.']
    })
  })
})

test('a limit on a table that a data file lacks blocks, unless the file is corrupt', async () => {
  const { runGate } = createFileProject(
    { path: 'shop.sqlite' },
    { datasets: { gone: { row_count: { min: 1 } } } }
  )
  const getBlockerEngines = async (content) =>
    selectFields((await runGate(content)).blockers, 'engine').flat()
  expect(await getBlockerEngines(buildDatabase(buildTableSql('orders', 1)))).toEqual(['gate'])
  expect(await getBlockerEngines('no database')).toEqual(['file'])
})
