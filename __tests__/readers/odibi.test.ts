import { expect, test } from '@jest/globals'
import {
  getAllRecords,
  getEvidenceBlockerNames,
  editFixture,
  readFixture,
  runGateOnFiles,
  runGateOnContent,
  runGateOnFixture,
  sortBySubject,
  selectFields
} from '../support/fixtures.ts'

const createStory = (name, edit = () => {}) =>
  editFixture(`odibi/${name}.json`, (document) => edit(document.nodes[0], document))
const getCheckRows = (records) =>
  selectFields(sortBySubject(records), 'subject', 'name', 'status', 'failures', 'total')

test('a node without findings passes, and gives its rows and columns', async () => {
  const report = await runGateOnFixture('odibi/pass.json')
  expect(report.passed.map(({ check_id }) => check_id)).toEqual([
    'odibi.orders_silver.order_totals',
    'odibi.orders_silver.orders'
  ])
  expect(report.datasets[1]).toMatchObject({
    name: 'orders',
    rows: 200,
    columns: { order_id: { type: 'int64[pyarrow]' } }
  })
  expect(report.verdict).toBe('go')
})

test('each failed test blocks', async () => {
  const { blockers, skipped } = await runGateOnFixture('odibi/tests-fail.json')
  expect(selectFields(sortBySubject(blockers), 'check_id', 'kind', 'message')).toEqual([
    ['odibi.orders_silver.orders.range.amount', 'validity', '3 rows are out of range'],
    ['odibi.orders_silver.orders.not_null.customer_id', 'completeness', '2 rows have no value'],
    ['odibi.orders_silver.orders.unique.order_id', 'uniqueness', 'Some values repeat'],
    ['odibi.orders_silver.orders.accepted_values.status', 'validity', 'Some values are not accepted']
  ])
  expect(skipped).toHaveLength(1)
})

test('a failed gate blocks with abort and warns with warn_and_write, with the same reasons', async () => {
  const message =
    "Odibi's gate failed: pass rate 91.5%, required 95.0%; required_fields passed 80.0%, required 99.0%"
  const aborted = await runGateOnFixture('odibi/gate-abort.json')
  expect(aborted.blockers).toMatchObject([{ name: 'gate', status: 'fail', message }])
  expect(getCheckRows(aborted.warnings)).toEqual([['orders', 'quarantine', 'warn', 70, undefined]])
  expect(await runGateOnFixture('odibi/gate-warns.json')).toMatchObject({
    verdict: 'go',
    warnings: [
      { name: 'quarantine', failures: 70, total: 200 },
      { name: 'gate', message }
    ]
  })
})

test('tests in mode warn are warnings with a rate', async () => {
  expect(getCheckRows((await runGateOnFixture('odibi/mode-warn.json')).warnings)).toEqual([
    ['orders.amount', 'range', 'warn', 30, 200],
    ['orders.customer_id', 'not_null', 'warn', 40, 200]
  ])
})

test.each([
  ["Column 'api' contains 4 values that does not match pattern '^LEAK-'", 'regex_match', 'warn', 4],
  ["Custom check 'paid_in_full' failed. Found 5 invalid rows.", 'paid_in_full', 'warn', 5],
  ['Row count 200 < min 500', 'row_count', 'warn', undefined],
  ['Data too old. Max timestamp LEAK-1 is older than 24h', 'freshness', 'warn', undefined],
  ["Range check failed: Column 'total' not found", 'validation', 'error', undefined],
  ["Failed to execute custom SQL 'amount > LEAK-1': no", 'validation', 'error', undefined],
  ['Something new about LEAK-1', 'validation', 'warn', undefined]
])('the warning %s', async (text, name, status, failures) => {
  const report = await runGateOnContent(createStory('pass', (node) => (node.validation_warnings = [text])))
  expect(selectFields(report.warnings, 'name', 'status', 'failures')).toEqual([[name, status, failures]])
  expect(JSON.stringify(report)).not.toContain('LEAK')
})

test('a node that failed blocks, regardless of its error_message', async () => {
  expect((await runGateOnFixture('odibi/missing-file.json')).blockers).toMatchObject([
    {
      check_id: 'odibi.orders_silver.orders',
      status: 'error',
      message: expect.stringContaining('A file does not exist')
    }
  ])
  for (const message of [null, 'LEAK-1', '  Type: ValidationError']) {
    const { blockers } = await runGateOnContent(
      createStory('missing-file', (node) => (node.error_message = message))
    )
    expect(blockers).toMatchObject([{ status: 'error', message: expect.not.stringContaining('LEAK') }])
  }
})

test.each([
  ['empty-batch', "Found 0 rows; the node's minimum is 100"],
  ['row-count-drop', 'Found 20 rows after 200, a change of 90%; the node allows 10%']
])('the row_count limit that Odibi did not enforce in %s blocks', async (name, message) => {
  const { blockers } = await runGateOnFixture(`odibi/${name}.json`, { 'allow-empty': 'true' })
  expect(blockers).toMatchObject([{ name: 'row_count', kind: 'volume', message }])
})

test.each([
  [{ min: 200, max: 200, change_threshold: 1 }, 'abort', 'passed'],
  [{ max: 199 }, 'abort', 'blockers'],
  [{ change_threshold: 0.99 }, 'warn_and_write', 'warnings']
])('200 rows after 100, under %j and %s, is in %s', async (row_count, on_fail, category) => {
  const report = await runGateOnContent(
    createStory('pass', (node) => {
      node.previous_rows_out = 100
      node.config_snapshot.validation.gate = { row_count, on_fail }
    })
  )
  expect(getAllRecords(report).filter(({ dataset }) => dataset === 'orders')).toEqual([
    report[category].at(-1)
  ])
})

test('the newest story supersedes older ones in the same directory only', async () => {
  const createTimedStory = (name, time) =>
    createStory(name, (_, document) => (document.started_at = `2027-01-05T${time}Z`))
  const files = {
    'eu/orders_silver/2027-01-04/run_23-00-00.json': createTimedStory('tests-fail', '01:00:00'),
    'eu/orders_silver/2027-01-05/run_02-00-00.json': createTimedStory('pass', '02:00:00'),
    'eu/lineage/2027-01-05/run_02-00-01.json': { layers: [{ status: 'success' }], nodes: [] },
    'us/orders_silver/2027-01-05/run_01-00-00.json': createTimedStory('gate-abort', '01:00:00')
  }
  const singleDirectoryReport = await runGateOnFiles(files, 'eu')
  expect(singleDirectoryReport.sources.map(({ state }) => state)).toEqual([
    'passed over',
    'superseded',
    'read'
  ])
  expect(singleDirectoryReport.verdict).toBe('go')
  expect((await runGateOnFiles(files)).blockers).toMatchObject([{ name: 'gate' }])
})

test.each([
  ['unknown status', (node) => (node.status = 'running')],
  ['incomplete result', (_, document) => document.nodes.pop()],
  ['incomplete result', (_, document) => (document.failed_nodes = 1)],
  ['wrong command', (node) => (node.execution_steps = ['Dry run: Skipping actual execution'])]
])('an invalid story gives the evidence error %s', async (name, edit) => {
  expect(getEvidenceBlockerNames(await runGateOnContent(createStory('pass', edit)))).toEqual([name])
})

test('nodes skipped downstream of a tolerated failure block', async () => {
  const files = {
    'story.json': readFixture('odibi/tests-fail.json'),
    'dq-gate.yml': 'rules: [{ match: { engine: odibi }, severity: warn }]'
  }
  expect((await runGateOnFiles(files)).blockers).toMatchObject([
    { kind: 'evidence', message: expect.stringContaining('1 node never ran: Odibi') }
  ])
})

test('a story without pipeline_name is still parsed', async () => {
  const story = editFixture('odibi/tests-fail.json', (story) => delete story.pipeline_name)
  const { blockers } = await runGateOnFiles({
    'run.json': story,
    'other.json': readFixture('odibi/pass.json')
  })
  expect(blockers[0].check_id).toMatch(/^odibi\.pipeline\./)
})
