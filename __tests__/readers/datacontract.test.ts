import { expect, test } from '@jest/globals'
import {
  editFixture,
  getAllRecords,
  getEvidenceBlockerNames,
  readFixture,
  runGateOnContent,
  runGateOnFiles,
  runGateOnFixture,
  selectFields
} from '../support/fixtures.ts'

const findCheck = (result, part) => result.checks.find(({ key }) => key.includes(part))
const runEditedPass = (edit, options) =>
  runGateOnContent(editFixture('datacontract/pass.json', edit), options)

test('each failure has its kind, and a count only if it counts rows', async () => {
  const report = await runGateOnFixture('datacontract/fail.json')
  expect(
    selectFields(report.blockers, 'subject', 'name', 'status', 'kind', 'failures', 'unit').sort()
  ).toEqual([
    ['orders', 'lowest_amount', 'fail', 'logic', undefined, 'unknown'],
    ['orders', 'model_quality_sql', 'error', 'logic', undefined, undefined],
    ['orders.amount', 'field_minimum', 'fail', 'validity', 1, 'rows'],
    ['orders.customer_id', 'field_relationships', 'fail', 'integrity', 1, 'rows'],
    ['orders.discount', 'field_is_present', 'fail', 'schema', undefined, 'cases'],
    ['orders.discount', 'field_required', 'fail', 'completeness', 4, 'rows'],
    ['orders.order_id', 'field_unique', 'fail', 'uniqueness', 3, 'rows']
  ])
  expect(report.warnings).toMatchObject([
    { name: 'email_filled', status: 'warn', failures: 1, total: 4, tags: ['crm', 'server:landing'] }
  ])
  expect(report.datasets).toMatchObject([{ name: 'orders', rows: 4 }])
})

test('a duplicate count without failed_rows counts values', async () => {
  const result = editFixture(
    'datacontract/fail.json',
    (run) => delete findCheck(run, 'unique').diagnostics.failed_rows
  )
  expect((await runGateOnContent(result)).blockers).toContainEqual(
    expect.objectContaining({ name: 'field_unique', failures: 1, unit: 'values' })
  )
})

test('inserting a rule changes no id', async () => {
  const getIds = async (text) =>
    getAllRecords(await runGateOnContent(JSON.parse(text))).map(({ check_id }) => check_id)
  const text = readFixture('datacontract/fail.json')
  expect(await getIds(text.replace(/quality_sql_(\d)/g, 'quality_sql_1$1'))).toEqual(await getIds(text))
})

test.each([
  [{ result: null }, 'error'],
  [{ result: 'unknown' }, 'error'],
  [{ result: 'error' }, 'error'],
  [{ result: 'new status' }, 'error'],
  [{ result: 'failed', diagnostics: null, reason: "Column 'order_id' not found" }, 'error'],
  [{ result: 'failed', reason: "Could not read model 'orders': timeout" }, 'error'],
  [{ result: 'warning', key: null, diagnostics: null, reason: "No files found in 'data'." }, 'error'],
  [{ result: 'warning', diagnostics: null, reason: 'Not supported on this server' }, 'warn'],
  [{ result: 'failed' }, 'fail'],
  [{ result: 'skipped' }, 'skipped']
])('%j has the status %s', async (fields, status) => {
  const report = await runEditedPass((run) => Object.assign(findCheck(run, 'field_required'), fields))
  expect(getAllRecords(report).find(({ name }) => name === 'field_required').status).toBe(status)
})

test.each([
  [{ metric: 'row_count', value: 7, odcs_threshold: { mustBeGreaterThan: 10 } }, 4, 'rows'],
  [{ metric: 'row_count', value: 7, odcs_threshold: { mustBeBetween: [1, 5] } }, 2, 'rows'],
  [{ metric: 'row_count', value: 7, odcs_threshold: { mustNotBe: 7 } }, undefined, 'unknown'],
  [{ metric: 'freshness', age_seconds: 18_000, threshold_seconds: 7200 }, 3, 'hours']
])('%j misses its limit by %s %s', async (diagnostics, missedBy, unit) => {
  const { blockers } = await runEditedPass((run) =>
    Object.assign(findCheck(run, 'row_count'), { result: 'failed', diagnostics })
  )
  expect(selectFields(blockers, 'missed_by', 'unit')).toEqual([[missedBy, unit]])
})

const assignToChecks = (fields) => (run) => run.checks.forEach((check) => Object.assign(check, fields))

test.each([
  ['a dry run', (run) => (run.dryRun = true), 'wrong command'],
  ['no check', (run) => (run.checks = null), 'no checks'],
  ['only unsupported rules', assignToChecks({ result: 'warning', diagnostics: null }), 'no checks'],
  ['a failure that no check shows', (run) => (run.result = 'failed'), 'incomplete result'],
  ['an old result', (run) => (run.timestampEnd = '2026-01-01T00:00:00Z'), 'stale'],
  ['the OORS format', (run) => (run.kind = 'ObservabilityResults'), 'unreadable'],
  [
    'zero rows',
    (run) => {
      run.checks = run.checks.filter(({ type }) => type !== 'row_count')
      for (const { diagnostics } of run.checks) diagnostics.row_count = 0
    },
    'zero rows'
  ]
])('%s is an evidence error', async (_, edit, name) => {
  expect(getEvidenceBlockerNames(await runEditedPass(edit))).toEqual([name])
})

test.each([
  ['lint', ['wrong command']],
  ['metadata-only', ['no checks']],
  ['pass', []]
])('%s.json has the evidence blockers %j', async (name, names) => {
  expect(getEvidenceBlockerNames(await runGateOnFixture(`datacontract/${name}.json`))).toEqual(names)
})

test('a filtered run does not measure the dataset', async () => {
  const report = await runEditedPass((run) => (run.filters = { orders: 'day = 1' }))
  expect([report.verdict, report.datasets]).toEqual(['go', []])
})

test('the capped list of invalid JSON entries is one failure without a count', async () => {
  const entry = {
    type: 'schema',
    engine: 'jsonschema',
    model: 'orders',
    result: 'failed',
    reason: '#LEAK-1: no'
  }
  const { blockers } = await runEditedPass((run) => run.checks.push(entry, entry, entry))
  expect(selectFields(blockers, 'status', 'failures', 'unit', 'repeat_of')).toEqual([
    ['fail', undefined, 'unknown', undefined]
  ])
})

const CONTRACT = `kind: DataContract
id: shop-orders
schema:
  - name: orders
    quality:
      - id: lowest_amount
    properties:
      - name: order_id
      - name: Total
        physicalName: amount
`

const runWithContracts = async (contracts) =>
  (
    await runGateOnFiles(
      { ...contracts, 'result.json': readFixture('datacontract/fail.json') },
      'result.json'
    )
  ).blockers

test('a failure links to its rule or property, with a command that reruns it on the same server', async () => {
  const blockers = await runWithContracts({
    'my contracts/orders.yaml': CONTRACT,
    'other.yaml': CONTRACT.replace('shop-orders', 'shop')
  })
  const command = "datacontract test 'my contracts/orders.yaml' --server landing"
  const describeCheck = (expectedName) => {
    const { location, rerun } = blockers.find(({ name }) => name === expectedName)
    return [location.file, location.line, rerun]
  }
  expect(['lowest_amount', 'field_unique', 'field_minimum', 'field_required'].map(describeCheck)).toEqual([
    ['my contracts/orders.yaml', 6, `${command} --quality-id lowest_amount`],
    ['my contracts/orders.yaml', 8, `${command} --schema-name orders`],
    ['my contracts/orders.yaml', 9, `${command} --schema-name orders`],
    ['my contracts/orders.yaml', 4, `${command} --schema-name orders`]
  ])
})

test('two contracts with one id give no location', async () => {
  const blockers = await runWithContracts({ 'a.yaml': CONTRACT, 'b.yaml': CONTRACT })
  expect(blockers.filter(({ location, rerun }) => location ?? rerun)).toEqual([])
})

test('two rules with one metric are named as the cause of a failed query', async () => {
  const reason = "Error evaluating check: Duplicate column name 'orders__row_count' in result set"
  const checks = [{ type: 'row_count', key: 'orders__row_count', model: 'orders', result: 'failed', reason }]
  const { blockers } = await runGateOnContent({
    runId: '1',
    timestampStart: null,
    dataContractId: 'shop',
    checks
  })
  expect(blockers).toMatchObject([
    { status: 'error', message: expect.stringMatching(/^Two rules .* same metric/) }
  ])
})
