import { expect, test } from '@jest/globals'
import {
  getAllRecords,
  createDbtTarget,
  readFixture,
  runGateOnFiles,
  NOW,
  selectFields
} from '../support/fixtures.ts'
import { getCheckIds, evaluateChecks, getMessages, createRecord } from '../support/policy.ts'

const HOUR = 3_600_000
const createResults = (measurements) => ({
  checks: [createRecord('ORDERS.id', 'pass')],
  datasets: [{ name: 'ORDERS', ...measurements }]
})
const evaluateLimits = (limits, measurements, options) =>
  evaluateChecks(createResults(measurements), { datasets: { orders: limits } }, options)
const createNewestField = (age) => ({ newest: new Date(NOW - age).toISOString() })

test.each([
  [{ row_count: { min: 1000 } }, { rows: 1000 }, 'passed', 'Found 1,000 rows; required at least 1,000'],
  [{ row_count: { min: 1000 } }, { rows: 999 }, 'blockers', 'Found 999 rows; required at least 1,000 ('],
  [{ row_count: { max: 5 } }, { rows: 5 }, 'passed', 'Found 5 rows; required at most 5 ('],
  [{ row_count: { min: 1, max: 5 } }, { rows: 6 }, 'blockers', 'required at least 1 and at most 5'],
  [{ row_count: { min: 1 } }, {}, 'blockers', 'No result gives its row count'],
  [
    { freshness: '26h' },
    createNewestField(26 * HOUR),
    'passed',
    'The newest row is 26 hours old; the limit is 26h'
  ],
  [{ freshness: '26h' }, createNewestField(26 * HOUR + 1), 'blockers', 'the limit is 26h'],
  [{ freshness: '26h' }, {}, 'blockers', 'No result gives its newest timestamp'],
  [{ require: ['uniqueness'] }, {}, 'blockers', 'No uniqueness check ran']
])('%j on %j is among the %s', async (limits, measurements, category, message) => {
  const findings = (await evaluateLimits(limits, measurements))[category].filter(
    ({ engine }) => engine === 'gate'
  )
  expect(getMessages(findings)).toEqual([expect.stringContaining(message)])
})

test('days limits row_count to those UTC days', async () => {
  const getVerdictAt = async (now) =>
    (await evaluateLimits({ row_count: { min: 9, days: ['Mon'] } }, { rows: 1 }, { now: Date.parse(now) }))
      .verdict
  expect([await getVerdictAt('2027-01-04T23:59Z'), await getVerdictAt('2027-01-05T00:00Z')]).toEqual([
    'no-go',
    'go'
  ])
})

test("require is satisfied by a check that ran or by the dataset's own key", async () => {
  const checks = [
    createRecord('t.a', 'pass', { kind: 'uniqueness' }),
    createRecord('t.b', 'skipped', { kind: 'schema' })
  ]
  const policy = {
    datasets: { t: { require: ['freshness', 'volume', 'schema', 'uniqueness'], row_count: { min: 1 } } }
  }
  const { blockers } = await evaluateChecks({ checks, datasets: [{ name: 't', rows: 1 }] }, policy)
  expect(getCheckIds(blockers)).toEqual(['gate.require_freshness.t', 'gate.require_schema.t'])
})

const MISSING_CHECK_MESSAGE = 'check ran, and one is required. Add one to an engine'

test.each([
  ['uniqueness', 'pass', {}, 'pass', 'A check of kind uniqueness ran'],
  ['uniqueness', 'fail', {}, 'pass', 'A check of kind uniqueness ran'],
  ['uniqueness', 'error', {}, 'fail', `No uniqueness ${MISSING_CHECK_MESSAGE}`],
  ['schema', 'skipped', {}, 'fail', `No schema ${MISSING_CHECK_MESSAGE}, or set "schema" for the dataset`],
  ['schema', 'skipped', { schema: 'exact' }, 'pass', `The dataset's "schema" is a check of kind schema`],
  [
    'freshness',
    'error',
    { freshness: '1h' },
    'pass',
    `The dataset's "freshness" is a check of kind freshness`
  ]
])('require %s, with a check of status %s and the keys %j', async (kind, status, keys, outcome, message) => {
  const policy = `datasets:\n  t:\n    owner: me\n    require: [${kind}]\n  "*": ${JSON.stringify({ owner: 'all', ...keys })}`
  const findings = getAllRecords(await evaluateChecks([createRecord('t.a', status, { kind })], policy))
  expect(findings.find(({ name }) => name === `require ${kind}`)).toMatchObject({
    status: outcome,
    message: `${message} (dq-gate.yml:4)`
  })
})

test('a dataset that is only measured is in the run, and a glob keeps the spelling that the run has', async () => {
  const content = {
    checks: [createRecord('Orders.id', 'pass'), { check_id: 'of none', status: 'pass' }],
    datasets: [{ name: 'Items', rows: 1 }]
  }
  const { blockers } = await evaluateChecks(content, { datasets: { '*': { require: ['logic'] } } })
  expect(selectFields(blockers, 'dataset', 'message')).toEqual([
    ['Items', `No logic ${MISSING_CHECK_MESSAGE} (dq-gate.yml:1)`],
    ['Orders', `No logic ${MISSING_CHECK_MESSAGE} (dq-gate.yml:1)`]
  ])
})

test('an entry with no name is not ignored', async () => {
  expect(
    (await evaluateChecks(createResults({ rows: 1 }), { datasets: { '': { row_count: { min: 2 } } } }))
      .verdict
  ).toBe('no-go')
})

test('an unqualified name gets the schema-qualified name as a suggestion', async () => {
  const { blockers } = await evaluateChecks([createRecord('analytics.orders.id', 'pass')], {
    datasets: { orders: { freshness: '1h' } }
  })
  expect(blockers[0].message).toContain('Did you mean "analytics.orders"?')
})

test('an entry that only names an owner is noted, by its line, when the run lacks the dataset', async () => {
  const policy = 'datasets:\n  gone:\n    require: []\n    owner: me\n  unowned: { require: [] }'
  expect((await evaluateChecks(createResults({ rows: 1 }), policy)).notes).toEqual([
    'No result mentions the dataset gone (dq-gate.yml:4).'
  ])
})

test('a result without a measurement does not mask a result that has it', async () => {
  const files = {
    'r/a.json': createResults({ columns: { id: 'integer' } }),
    'r/b.json': createResults({ rows: 50, ...createNewestField(HOUR) }),
    'dq-gate.yml': { datasets: { orders: { freshness: '2h', row_count: { min: 10 } } } }
  }
  expect((await runGateOnFiles(files, 'r')).verdict).toBe('go')
})

test('an exact name takes precedence over a glob for each field, in any order', async () => {
  const policy = `datasets:
  orders: { row_count: { min: 20 } }
  "ord*": { row_count: { min: 1 }, owner: "@glob" }`
  expect(
    selectFields((await evaluateChecks(createResults({ rows: 10 }), policy)).blockers, 'owner', 'message')
  ).toEqual([['@glob', 'Found 10 rows; required at least 20 (dq-gate.yml:2)']])
})

test.each([
  ['ordres', ' Did you mean "orders"?'],
  ['analytics.orders', ' Did you mean "orders"?'],
  ['staging_*', '']
])('limits on %s, which the run lacks, block unless the run is partial', async (name, hint) => {
  const policy = { datasets: { [name]: { row_count: { min: 1 } } } }
  expect(getMessages((await evaluateChecks(createResults({ rows: 1 }), policy)).blockers)).toEqual([
    `No result mentions this dataset.${hint} Check its name, and that its checks ran (dq-gate.yml:1)`
  ])
  expect((await evaluateChecks(createResults({ rows: 1 }), policy, { partial: 'true' })).verdict).toBe('go')
})

test('a partial run still blocks on a violated limit', async () => {
  expect((await evaluateLimits({ row_count: { min: 2 } }, { rows: 1 }, { partial: 'true' })).verdict).toBe(
    'no-go'
  )
})

test('the worst of several measurements applies', async () => {
  const files = {
    'r/a.json': createResults({ rows: 50, ...createNewestField(HOUR) }),
    'r/b.json': createResults({ rows: 5, ...createNewestField(3 * HOUR) }),
    'dq-gate.yml': { datasets: { orders: { freshness: '2h', row_count: { min: 10 } } } }
  }
  expect(getCheckIds((await runGateOnFiles(files, 'r')).blockers)).toEqual([
    'gate.freshness.orders',
    'gate.row_count.orders'
  ])
})

test.each([
  ['GX', { 'r/gx.json': readFixture('gx/sql.json') }, 'ORDERS', { row_count: { min: 1 } }],
  ['Soda v4', { 'r/soda.log': readFixture('soda/v4-pass.log') }, 'Customers', { row_count: { min: 1 } }],
  ['Soda v3', { 'r/scan.json': readFixture('soda/v3-freshness.json') }, 'ORDERS', { require: ['freshness'] }],
  ['dbt', createDbtTarget('build'), 'DIRTY', { require: ['uniqueness'] }],
  ['dbt sources', createDbtTarget('freshness'), 'raw.FRESH', { freshness: '700d' }]
])(
  '%s provides the data for a limit, and the dataset name is case-insensitive',
  async (_, files, name, limits) => {
    const report = await runGateOnFiles(
      { ...files, 'dq-gate.yml': { datasets: { [name]: limits } } },
      Object.keys(files)[0]
    )
    expect(selectFields(report.passed, 'engine', 'dataset')).toContainEqual(['gate', name])
  }
)
