import { expect, test } from '@jest/globals'
import { buildTableSql, buildDatabase, getFailures, createFileProject } from '../support/data-files.ts'
import { getEvidenceBlockerNames, NOW, selectFields } from '../support/fixtures.ts'
import { DAY } from '../support/history.ts'
import { FAILING } from '../support/records.ts'

/** Two of four rows fail, both of them twice. */
const ORDERS = 'id,email,amount\n1,,-5\n2,,-5\n3,c,5\n4,d,5\n'
const EMAIL_TEST = { type: 'not_null', column: 'email' }
const AMOUNT_TEST = { type: 'range', column: 'amount', min: 0 }
const ABORT_ENTRY = { path: 'orders.csv', quarantine: 'q.csv', tests: [EMAIL_TEST, AMOUNT_TEST] }
const createEntryWithAction = (on_fail) => ({
  ...ABORT_ENTRY,
  tests: [EMAIL_TEST, AMOUNT_TEST].map((testConfig) => ({ ...testConfig, on_fail }))
})
const createPassRatePolicy = (require_pass_rate) => ({ datasets: { orders: { require_pass_rate } } })

async function createReport(entry, policy) {
  const report = await createFileProject(entry, policy).runGate(ORDERS, { isPullRequest: true })
  delete report.exitCode
  return report
}

/** Runs the gate in a directory that has the policy and `report`, but not the data file. */
function importReport(report, entry, policy, options) {
  const project = createFileProject(entry, policy)
  project.write({ 'report.json': report })
  return project.runGate(undefined, { results: 'report.json', isPullRequest: true, ...options })
}

const getBlockerNames = ({ blockers }) => selectFields(blockers, 'name').flat().sort()

test.each([
  ['abort', ABORT_ENTRY, {}],
  ['an exact pass rate', ABORT_ENTRY, createPassRatePolicy(0.5)],
  ['a quarantine', createEntryWithAction('quarantine'), { datasets: { orders: { row_count: { max: 2 } } } }],
  ['a critical test', createEntryWithAction('fail'), createPassRatePolicy(0.5)],
  ['warn_and_write', { ...ABORT_ENTRY, on_fail: 'warn_and_write' }, createPassRatePolicy(0.9)],
  [
    'write_valid_only',
    { ...ABORT_ENTRY, on_fail: 'write_valid_only' },
    { datasets: { orders: { row_count: { min: 3 } } } }
  ]
])('%s is evaluated identically from a report', async (_, entry, policy) => {
  const originalReport = await createReport(entry, policy)
  const mergedReport = await importReport(originalReport, entry, policy)
  expect([mergedReport.verdict, getFailures(mergedReport), mergedReport.datasets]).toEqual([
    originalReport.verdict,
    getFailures(originalReport),
    originalReport.datasets
  ])
})

test.each([
  ['a quarantine', createEntryWithAction('quarantine')],
  ['warn_and_write', { ...ABORT_ENTRY, on_fail: 'warn_and_write' }],
  ['write_valid_only', { ...ABORT_ENTRY, on_fail: 'write_valid_only' }]
])('%s in the policy of the job that wrote the report downgrades nothing', async (_, reportEntry) => {
  const report = await createReport(reportEntry)
  expect(report.verdict).toBe('go')
  expect(getBlockerNames(await importReport(report, ABORT_ENTRY))).toEqual(['not_null', 'range'])
  expect(getBlockerNames(await importReport(report, []))).toEqual(['not_null', 'range'])
})

test('on_fail: fail in the current policy applies to an imported test', async () => {
  const report = await createReport(ABORT_ENTRY)
  expect(
    getBlockerNames(await importReport(report, createEntryWithAction('fail'), createPassRatePolicy(0.5)))
  ).toEqual(['not_null', 'range'])
})

test.each([{ passing: 4 }, { read: 1000, passing: 998 }, { quarantined: 2, withheld: 2 }])(
  'counts of %j, which its records contradict, do not raise the pass rate',
  async (counts) => {
    const report = await createReport(ABORT_ENTRY)
    Object.assign(report.datasets[0].row_tests, counts)
    const policy = { datasets: { orders: { require_pass_rate: 0.9, pass_rate_over: 'remaining' } } }
    expect(getBlockerNames(await importReport(report, ABORT_ENTRY, policy))).toContain('pass_rate')
  }
)

const [ORDER_ID_TEST, ID_TEST] = ['order_id', 'id'].map((column) => ({
  type: 'not_null',
  name: 'set',
  column
}))
const withQuarantine = (testConfig) => ({ ...testConfig, on_fail: 'quarantine' })

test.each([
  ['another name', { ...ORDER_ID_TEST, name: 'other' }],
  ['another type', { ...ORDER_ID_TEST, type: 'unique' }],
  ['another table', { ...ORDER_ID_TEST, table: 'items' }],
  ['another column, whose name has the same suffix', ID_TEST]
])('the quarantine of a test of %s downgrades nothing', async (_, otherConfig) => {
  const report = await createFileProject({ ...ABORT_ENTRY, tests: [withQuarantine(ORDER_ID_TEST)] }).runGate(
    'id,order_id\n1,\n2,2\n'
  )
  const currentEntry = { ...ABORT_ENTRY, tests: [withQuarantine(otherConfig), ORDER_ID_TEST] }
  expect(getBlockerNames(await importReport(report, currentEntry))).toEqual(['set'])
})

test.each([
  ['several columns', { type: 'not_null', columns: ['id', 'email'] }],
  ['a table', { ...EMAIL_TEST, table: 'ORDERS' }],
  ['no column', { type: 'sql', query: 'SELECT id FROM orders' }]
])('a test that names %s is matched in a report', async (_, testConfig) => {
  const report = await createReport({ ...ABORT_ENTRY, tests: [testConfig] })
  const currentEntry = {
    ...ABORT_ENTRY,
    on_fail: 'warn_and_write',
    tests: [{ ...testConfig, on_fail: 'fail' }]
  }
  expect((await importReport(report, currentEntry)).blockers).toMatchObject([{ on_fail: 'fail' }])
})

test("another file's entry downgrades nothing", async () => {
  const otherConfig = { ...createEntryWithAction('quarantine'), path: 'other.csv', quarantine: 'other-q.csv' }
  const project = createFileProject([otherConfig, ABORT_ENTRY])
  project.write({ 'report.json': await createReport(ABORT_ENTRY) })
  const report = await project.runGate('id,email,amount\n1,a,5\n', {
    results: 'report.json',
    isPullRequest: true
  })
  expect(getBlockerNames(report)).toEqual(['not_null', 'range'])
})

test('the pass rate of a file that the current policy omits is the worst case', async () => {
  expect(
    getBlockerNames(await importReport(await createReport(ABORT_ENTRY), [], createPassRatePolicy(0.5)))
  ).toContain('pass_rate')
})

test('the exact rate of a table is unaffected by other tables and by tests without row ids', async () => {
  const content = buildDatabase(
    `${buildTableSql('orders', 4)} ${buildTableSql('items', 4)}
     UPDATE orders SET note = NULL WHERE id < 3; UPDATE items SET note = NULL`
  )
  const noteTest = { type: 'not_null', table: 'orders', column: 'note' }
  const warningTests = [
    { ...noteTest, table: 'items' },
    { type: 'sql', table: 'orders', query: 'SELECT note FROM items' }
  ].map((testConfig) => ({ ...testConfig, severity: 'warn' }))
  const entry = { path: 'shop.db', tests: [noteTest, { ...noteTest, name: 'again' }, ...warningTests] }
  const report = await createFileProject(entry, createPassRatePolicy(0.5)).runGate(content)
  expect([report.verdict, (await importReport(report, entry, createPassRatePolicy(0.5))).verdict]).toEqual([
    'go',
    'go'
  ])
})

test.each([
  ['abort', ABORT_ENTRY, 2],
  ['write_valid_only', { ...ABORT_ENTRY, on_fail: 'write_valid_only' }, 3],
  ['a quarantine', createEntryWithAction('quarantine'), 1]
])('under %s, an inconsistent count of rejected rows is ignored', async (_, entry, withheld) => {
  const report = await createReport(entry)
  report.datasets[0].row_tests.withheld = withheld
  const policy = { datasets: { orders: { row_count: { max: 3 } } } }
  expect(getBlockerNames(await importReport(report, entry, policy))).toContain('row_count')
})

test("on_fail on another engine's record is ignored", async () => {
  const report = await createReport(createEntryWithAction('quarantine'))
  report.warnings.push({
    ...FAILING,
    engine: 'dbt',
    severity: 'error',
    name: 'x',
    kind: 'other',
    on_fail: 'quarantine'
  })
  expect(getBlockerNames(await importReport(report, createEntryWithAction('quarantine')))).toEqual(['x'])
})

test('an invalid file with no check in the report does not satisfy "require"', async () => {
  const report = await createReport(createEntryWithAction('quarantine'))
  const [source] = report.sources
  const [run] = source.runs
  const data_file = { ...run.data_file, path: 'items.csv', is_sound: false }
  report.sources.push({
    ...source,
    file: 'items.csv',
    runs: [{ ...run, checks: 0, allow_empty: true, data_file }]
  })
  const policy = { datasets: { items: { require: ['volume'] } } }
  expect(getBlockerNames(await importReport(report, createEntryWithAction('quarantine'), policy))).toEqual([
    'require volume'
  ])
})

test('a report of a data file becomes stale', async () => {
  const entry = createEntryWithAction('quarantine')
  expect(
    getEvidenceBlockerNames(await importReport(await createReport(entry), entry, {}, { now: NOW + 2 * DAY }))
  ).toEqual(['stale'])
})
