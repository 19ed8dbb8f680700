import { expect, test } from '@jest/globals'
import { getFailures, createFileProject, buildSurvey } from '../support/data-files.ts'
import { getEvidenceBlockerNames, selectFields } from '../support/fixtures.ts'
import { OVERRIDE } from '../support/history.ts'

/** Of ten rows, 1 and 2 lack an email, and 2 and 3 have a negative amount. */
const ORDERS = `id,email,amount\n1,,5\n2,,-5\n3,c,-5\n${[4, 5, 6, 7, 8, 9, 10].map((id) => `${id},d,5\n`).join('')}`
const EMAIL_TEST = { type: 'not_null', name: 'email', column: 'email' }
const AMOUNT_TEST = { type: 'range', column: 'amount', min: 0 }
const QUARANTINE_TEST = { ...EMAIL_TEST, on_fail: 'quarantine' }
const createPassRatePolicy = (require_pass_rate, datasetOptions) => ({
  datasets: { orders: { require_pass_rate, ...datasetOptions } }
})
const createPassRateRule = (name, min_pass_rate) => ({ rules: [{ match: { name }, min_pass_rate }] })
const AT_LEAST_8 = { datasets: { orders: { row_count: { min: 8 } } } }

/** Returns the blocker names, or the published row count if there is no blocker. */
async function getBlockersOrRowCount(on_fail, tests, policy, options) {
  const project = createFileProject(
    { path: 'orders.csv', publish: 'site.csv', quarantine: 'q.csv', on_fail, tests },
    policy
  )
  const { blockers } = await project.runGate(ORDERS, options)
  expect([project.has('site.csv'), blockers.length > 0 && project.has('q.csv')]).toEqual([
    blockers.length === 0,
    false
  ])
  return blockers.length > 0
    ? selectFields(blockers, 'name').flat().sort()
    : project.read('site.csv').split('\n').length - 2
}

test.each([
  ['a failure blocks', 'abort', [EMAIL_TEST, AMOUNT_TEST], {}, ['email', 'range']],
  ['a quarantine warns', 'abort', [QUARANTINE_TEST], {}, 8],
  ['a row that fails twice counts once', 'abort', [EMAIL_TEST, AMOUNT_TEST], createPassRatePolicy(0.7), 10],
  [
    'a missed rate blocks',
    'abort',
    [EMAIL_TEST, AMOUNT_TEST],
    createPassRatePolicy(0.71),
    ['email', 'pass_rate', 'range']
  ],
  ['quarantined rows lower the rate', 'abort', [QUARANTINE_TEST], createPassRatePolicy(0.81), ['pass_rate']],
  [
    'pass_rate_over: remaining excludes quarantined rows',
    'abort',
    [QUARANTINE_TEST, AMOUNT_TEST],
    createPassRatePolicy(0.875, { pass_rate_over: 'remaining' }),
    8
  ],
  [
    'a test has a rate by name',
    'abort',
    [EMAIL_TEST, AMOUNT_TEST],
    createPassRateRule('email', 0.8),
    ['range']
  ],
  [
    'a test has a rate by type',
    'abort',
    [EMAIL_TEST],
    { rules: [{ match: { tag: 'not_null' }, min_pass_rate: 0.8 }] },
    10
  ],
  [
    'a quarantine test below its own rate blocks',
    'abort',
    [QUARANTINE_TEST],
    createPassRateRule('email', 0.9),
    ['email']
  ],
  [
    'no rate downgrades a critical test',
    'abort',
    [{ ...EMAIL_TEST, on_fail: 'fail' }],
    createPassRatePolicy(0.5),
    ['email']
  ],
  [
    'failing rows are published',
    'warn_and_write',
    [QUARANTINE_TEST, AMOUNT_TEST],
    createPassRatePolicy(0.99),
    8
  ],
  [
    "a quarantine's missed rate warns",
    'warn_and_write',
    [QUARANTINE_TEST],
    createPassRateRule('email', 0.9),
    8
  ],
  ['a critical test blocks', 'warn_and_write', [{ ...EMAIL_TEST, on_fail: 'fail' }], {}, ['email']],
  ['duplicates block', 'warn_and_write', [{ type: 'unique', column: 'email' }], {}, ['unique']],
  ['failing rows are rejected', 'write_valid_only', [EMAIL_TEST, AMOUNT_TEST], createPassRatePolicy(0.99), 7],
  [
    'failing rows are rejected within the dataset rate',
    'write_valid_only',
    [EMAIL_TEST, AMOUNT_TEST],
    createPassRatePolicy(0.5),
    7
  ],
  [
    'rows that only warn are published',
    'write_valid_only',
    [{ ...EMAIL_TEST, severity: 'warn' }, AMOUNT_TEST],
    {},
    8
  ],
  [
    'a rule sets the severity',
    'write_valid_only',
    [EMAIL_TEST],
    { rules: [{ match: { name: 'email' }, severity: 'warn' }] },
    10
  ],
  [
    'failing rows are rejected within the test rate',
    'write_valid_only',
    [EMAIL_TEST],
    createPassRateRule('email', 0.5),
    8
  ],
  [
    'a warning under its own rate is an error',
    'write_valid_only',
    [{ ...EMAIL_TEST, severity: 'warn' }],
    createPassRateRule('email', 0.9),
    8
  ],
  [
    'row_count applies to the kept rows',
    'write_valid_only',
    [EMAIL_TEST, AMOUNT_TEST],
    AT_LEAST_8,
    ['row_count']
  ],
  ['a test without row ids blocks', 'write_valid_only', [{ type: 'sql', query: 'SELECT 1' }], {}, ['sql']],
  [
    'rejecting every row blocks',
    'write_valid_only',
    [{ ...AMOUNT_TEST, min: 6 }],
    {},
    ['rejected_rows', 'zero rows']
  ]
])('%s (%s)', async (_, action, tests, policy, expected) => {
  expect(await getBlockersOrRowCount(action, tests, policy)).toEqual(expected)
})

test('fail-on: never changes the exit code, and publishes nothing', async () => {
  expect(await getBlockersOrRowCount('abort', [EMAIL_TEST], {}, { 'fail-on': 'never' })).toEqual(['email'])
})

test("a file's on_fail does not downgrade another engine's failure, nor the rate that it lowers", async () => {
  const project = createFileProject(
    { path: 'orders.csv', on_fail: 'warn_and_write', tests: [EMAIL_TEST] },
    createPassRatePolicy(0.9)
  )
  project.write({
    'other.json': [{ check_id: 'other', subject: 'orders.id', status: 'fail', failures: 1, total: 10 }]
  })
  const { blockers } = await project.runGate(ORDERS, { results: 'other.json' })
  expect(selectFields(blockers, 'engine').flat().sort()).toEqual(['custom', 'gate'])
})

test('a quarantine test with an error blocks, even at severity warn', async () => {
  const tests = [AMOUNT_TEST, { ...QUARANTINE_TEST, column: 'mail' }].map((testConfig) => ({
    ...testConfig,
    severity: 'warn'
  }))
  expect(
    getEvidenceBlockerNames(
      await createFileProject({ path: 'orders.csv', quarantine: 'q.csv', tests }).runGate(ORDERS)
    )
  ).toEqual(['tests never ran'])
})

const TABLE_LEVEL_TEST = { type: 'sql', query: 'SELECT 1' }

test.each([
  ['abort', QUARANTINE_TEST, 'go', 'The failing rows are selected for quarantine (on_fail: quarantine)'],
  [
    'warn_and_write',
    QUARANTINE_TEST,
    'go',
    'The failing rows are selected for quarantine (on_fail: quarantine)'
  ],
  ['warn_and_write', { ...EMAIL_TEST, on_fail: 'fail' }, 'no-go', 'The test is critical (on_fail: fail)'],
  [
    'warn_and_write',
    TABLE_LEVEL_TEST,
    'go',
    'Downgraded to a warning; the file is still written (on_fail: warn_and_write)'
  ],
  [
    'warn_and_write',
    { type: 'unique', column: 'email' },
    'no-go',
    'warn_and_write does not cover duplicates; "on_fail: quarantine" on the test does'
  ],
  [
    'write_valid_only',
    EMAIL_TEST,
    'go',
    'Downgraded to a warning; the failing rows are excluded (on_fail: write_valid_only)'
  ],
  [
    'write_valid_only',
    TABLE_LEVEL_TEST,
    'no-go',
    'The test does not identify failing rows, so write_valid_only cannot exclude them'
  ]
])(
  'under %s, the failure of %j is a %s, and the reason is recorded',
  async (on_fail, testConfig, verdict, expectedReason) => {
    const report = await createFileProject({
      path: 'orders.csv',
      quarantine: 'q.csv',
      on_fail,
      tests: [testConfig]
    }).runGate(ORDERS)
    expect([report.verdict, getFailures(report)[0].changes]).toEqual([
      verdict,
      [{ stage: 'on_fail', why: expectedReason }]
    ])
  }
)

test.each([
  ['passes', { subject: 'orders.id', status: 'pass', total: 10 }, 'go'],
  ['counts no rows', { subject: 'orders.id', status: 'warn' }, 'go'],
  ['is about another dataset', { subject: 'items.id', status: 'warn', failures: 1, total: 10 }, 'go'],
  ['is only named like a rate', { subject: 'orders', status: 'fail', name: 'pass_rate' }, 'no-go']
])("a file's on_fail downgrades its missed rate beside a check that %s", async (_, check, verdict) => {
  const project = createFileProject(
    { path: 'orders.csv', on_fail: 'warn_and_write', tests: [EMAIL_TEST] },
    createPassRatePolicy(0.9)
  )
  project.write({ 'other.json': [{ check_id: 'other', ...check }] })
  const report = await project.runGate(ORDERS, { results: 'other.json' })
  expect([report.verdict, selectFields(report.warnings, 'check_id')]).toEqual([
    verdict,
    expect.arrayContaining([['gate.pass_rate.orders']])
  ])
})

const ERRORING_TEST = { ...EMAIL_TEST, column: 'mail' }
const UNKNOWN_ROWS_MESSAGE = 'The rows to reject are unknown, because email crashed. Correct the test.'

test.each([
  ['write_valid_only', 'error', 'warn', [UNKNOWN_ROWS_MESSAGE]],
  ['write_valid_only', 'error', 'error', [UNKNOWN_ROWS_MESSAGE]],
  ['write_valid_only', 'warn', 'error', [UNKNOWN_ROWS_MESSAGE]],
  ['write_valid_only', 'warn', 'warn', []],
  ['warn_and_write', 'error', 'error', []]
])(
  'under %s, a tolerated test error of severity %s, by rule %s, leaves %j',
  async (on_fail, severity, ruleSeverity, expectedMessages) => {
    const policy = { overridable: 'all', rules: [{ match: { name: 'email' }, severity: ruleSeverity }] }
    const project = createFileProject(
      { path: 'orders.csv', on_fail, tests: [{ ...ERRORING_TEST, severity }] },
      policy
    )
    expect(selectFields((await project.runGate(ORDERS, OVERRIDE)).blockers, 'message').flat()).toEqual(
      expectedMessages
    )
  }
)

test('an invalid structure is not downgraded by on_fail or an override', async () => {
  const corruptSurvey = buildSurvey("UPDATE parcels SET geom = x'00' WHERE fid = 1")
  const project = createFileProject(
    { path: 'survey.gpkg', on_fail: 'warn_and_write' },
    { overridable: 'all' }
  )
  expect((await project.runGate(corruptSurvey)).blockers).toMatchObject([{ kind: 'integrity' }])
  expect(selectFields((await project.runGate(corruptSurvey, OVERRIDE)).blockers, 'message').flat()).toEqual([
    'The structure of the file is invalid, so its rows were not tested. That cannot be tolerated: repair the file.'
  ])
})

test('a quarantine test that no row fails writes no quarantine', async () => {
  const project = createFileProject({
    path: 'orders.csv',
    publish: 'site.csv',
    quarantine: 'q.csv',
    tests: [{ ...QUARANTINE_TEST, column: 'id' }]
  })
  await project.runGate(ORDERS)
  expect([project.read('site.csv'), project.has('q.csv')]).toEqual([ORDERS, false])
})
