import { expect, test } from '@jest/globals'
import { runCli } from '../support/entry-points.ts'
import {
  getAllRecords,
  getEvidenceBlockerNames,
  readFixture,
  runGateOnFiles,
  runGateOnFixture,
  selectFields
} from '../support/fixtures.ts'

const PASSING = { assertion: 'not_null', column: 'id', success: true }
const FAILING = { ...PASSING, success: false, actual: 'LEAK-1' }

const createReference = (job, runId = job) => ({ run: { runId }, job: { namespace: 'shop', name: job } })

/** `minute` is the time of the event. `runFacets` and `datasetFacets` are added to the run and to its input. */
const createEvent = (
  eventType,
  job,
  { runId = job, minute = 0, assertions, runFacets, datasetFacets, outputs } = {}
) => ({
  eventType,
  eventTime: `2027-01-05T17:0${minute}:00Z`,
  job: { namespace: 'shop', name: job },
  run: { runId, facets: runFacets },
  inputs: [
    {
      namespace: 'postgres://db',
      name: 'orders',
      inputFacets: { dataQualityAssertions: assertions && { assertions }, ...datasetFacets }
    }
  ],
  outputs
})

const toJsonLines = (events) => events.map((event) => `${JSON.stringify(event)}\n`).join('')
const runGateOnEvents = (...events) => runGateOnFiles({ 'events.jsonl': toJsonLines(events) })
const readEvents = (name) =>
  readFixture(`openlineage/${name}.jsonl`)
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))

test.each(['dbt', 'dbt-structured'])(
  '%s.jsonl has each test once, with the unit of its count',
  async (name) => {
    const records = getAllRecords(await runGateOnFixture(`openlineage/${name}.jsonl`))
    expect(selectFields(records, 'check_id', 'status', 'severity', 'failures', 'unit').sort()).toEqual([
      ['openlineage.no_model', 'fail', 'error', undefined, 'unknown'],
      ['openlineage.shop.main.orders.crashes', 'error', 'error', undefined, undefined],
      ['openlineage.shop.main.orders.email.not_null_orders_email', 'fail', 'warn', 1, 'unknown'],
      ['openlineage.shop.main.orders.no_negative', 'fail', 'error', undefined, 'unknown'],
      [
        'openlineage.shop.main.orders.order_id.not_null_orders_order_id',
        'pass',
        'error',
        undefined,
        undefined
      ],
      ['openlineage.shop.main.orders.order_id.unique_orders_order_id', 'fail', 'error', 1, 'values']
    ])
  }
)

test("Airflow's observed values are not counts, and its failed query and DAG are not reported again", async () => {
  const { blockers, passed } = await runGateOnFixture('openlineage/airflow.jsonl')
  expect(selectFields(blockers, 'check_id', 'subject', 'kind', 'failures')).toEqual([
    ['openlineage.orders.order_id.unique_check', 'orders.order_id', 'uniqueness', undefined],
    ['openlineage.orders.amount.min', 'orders.amount', 'validity', undefined]
  ])
  expect(passed).toHaveLength(2)
})

test('a failed model is one error on its output, and its tests are skipped', async () => {
  const { blockers, skipped } = await runGateOnFixture('openlineage/dbt-model-error.jsonl')
  expect(selectFields(blockers, 'subject', 'status', 'kind')).toEqual([
    ['shop.main.orders', 'error', 'execution']
  ])
  expect(skipped).toHaveLength(4)
})

test('one file per event, in any order, gives the records of one file', async () => {
  const events = readEvents('dbt-structured')
  const files = Object.fromEntries(events.toReversed().map((event, index) => [`events/${index}.json`, event]))
  const getRecords = (report) => selectFields(getAllRecords(report), 'check_id', 'status').sort()
  const expectedRecords = getRecords(await runGateOnEvents(...events))
  expect(getRecords(await runGateOnFiles(files, 'events'))).toEqual(expectedRecords)
  expect(getRecords(await runGateOnFiles(files, Object.keys(files).join('\n')))).toEqual(expectedRecords)
})

test('without any one terminal event, a passing dbt run is a no-go', async () => {
  const events = readEvents('dbt-pass')
  expect((await runGateOnEvents(...events)).verdict).toBe('go')
  for (const removedEvent of events.filter(({ eventType }) => eventType === 'COMPLETE')) {
    const report = await runGateOnEvents(...events.filter((event) => event !== removedEvent))
    expect(getEvidenceBlockerNames(report)).toEqual(['cut off'])
  }
  const childEvents = events.filter(({ run }) => run.facets.parent)
  expect(getEvidenceBlockerNames(await runGateOnEvents(...childEvents))).toEqual(['cut off'])
})

test.each([
  ['a pass after a failure', [FAILING], [PASSING], 'test', 'go'],
  ['a failure after a pass', [PASSING], [FAILING], 'test', 'no-go'],
  ['a pass of another job', [FAILING], [PASSING], 'other', 'no-go'],
  ['a run without assertions after a pass', [PASSING], undefined, 'test', 'no-go'],
  ['a job that has never had assertions', [PASSING], undefined, 'load', 'go']
])('%s', async (_, oldAssertions, assertions, job, verdict) => {
  const report = await runGateOnEvents(
    createEvent('COMPLETE', job, { runId: 'new', minute: 1, assertions }),
    createEvent('COMPLETE', 'test', { assertions: oldAssertions })
  )
  expect(report.verdict).toBe(verdict)
})

test('a run does not replace one in another directory, or one of the same time', async () => {
  const failure = createEvent('COMPLETE', 'test', { assertions: [FAILING] })
  const pass = createEvent('COMPLETE', 'test', { runId: 'new', assertions: [PASSING] })
  const laterPass = { ...pass, eventTime: '2027-01-05T17:30:00Z' }
  expect((await runGateOnFiles({ 'eu/event.json': failure, 'us/event.json': laterPass })).verdict).toBe(
    'no-go'
  )
  expect((await runGateOnEvents(failure, pass)).verdict).toBe('no-go')
})

test.each([
  ['the retry of an Airflow task replaces its first attempt', { try_number: 2, map_index: 0 }, 'go'],
  ['another instance of a mapped task does not', { try_number: 1, map_index: 1 }, 'no-go']
])('%s', async (_, taskInstance, verdict) => {
  const parent = createReference('dag')
  const report = await runGateOnEvents(
    createEvent('FAIL', 'dag.test', {
      runFacets: { parent, airflow: { taskInstance: { try_number: 1, map_index: 0 } } }
    }),
    createEvent('COMPLETE', 'dag.test', {
      runId: 'new',
      minute: 1,
      assertions: [PASSING],
      runFacets: { parent, airflow: { taskInstance } }
    })
  )
  expect(report.verdict).toBe(verdict)
})

test.each([
  [{ success: true, status: 'fail' }, 'blockers', 'fail'],
  [{ success: false, status: 'skip' }, 'skipped', 'skipped'],
  [{ success: false, status: 'error', severity: 'warn' }, 'warnings', 'error'],
  [{ success: true, status: 'new status' }, 'blockers', 'error'],
  [{ success: 'false' }, 'blockers', 'error'],
  [{ success: false, severity: 'WARN' }, 'warnings', 'fail']
])('an assertion with %j is in %s as %s', async (fields, category, status) => {
  const assertions = [PASSING, { assertion: 'unique', ...fields }]
  const report = await runGateOnEvents(createEvent('COMPLETE', 'test', { assertions }))
  expect(selectFields(report[category], 'name', 'status')).toEqual([['unique', status]])
})

test('a run whose only assertion crashed is an evidence error, also at the severity warn', async () => {
  const assertions = [{ ...FAILING, status: 'error', severity: 'warn' }]
  const report = await runGateOnEvents(createEvent('FAIL', 'test', { assertions }))
  expect(getEvidenceBlockerNames(report)).toEqual(['no checks'])
})

test('two unnamed assertions of one type are both evaluated', async () => {
  const report = await runGateOnEvents(createEvent('COMPLETE', 'test', { assertions: [FAILING, PASSING] }))
  expect([report.blockers.length, report.passed.length]).toEqual([1, 1])
})

test.each([
  ['FAIL', [PASSING]],
  ['FAIL', [{ ...FAILING, severity: 'warn' }]],
  ['ABORT', [PASSING]]
])('%s with the assertions %j is an execution error', async (eventType, assertions) => {
  const { blockers } = await runGateOnEvents(createEvent(eventType, 'test', { assertions }))
  expect(blockers).toContainEqual(
    expect.objectContaining({ check_id: 'openlineage.test.run', status: 'error' })
  )
})

test('tests that dbt skipped because of a tolerated failure block', async () => {
  const events = readEvents('dbt-structured').filter(({ job }) => !job.name.includes('crashes'))
  events.findLast(({ job }) => job.name.includes('not_null_orders_order_id')).eventType = 'ABORT'
  const files = {
    'events.jsonl': toJsonLines(events),
    'dq-gate.yml': 'rules: [{ match: { kind: uniqueness }, severity: warn }]'
  }
  expect(getEvidenceBlockerNames(await runGateOnFiles(files, 'events.jsonl'))).toEqual(['tests never ran'])
})

test('the metrics, schema and ownership facets are read, and measured rows take precedence over written rows', async () => {
  const outputs = [{ name: 'orders', outputFacets: { outputStatistics: { rowCount: 0 } } }]
  const datasetFacets = {
    dataQualityMetrics: { rowCount: 9, lastUpdated: '2027-01-05T16:00:00Z', columnMetrics: {} },
    schema: { fields: [{ name: 'id', type: 'int' }] },
    ownership: { owners: [{ name: 'team:orders' }] }
  }
  const loadEvent = createEvent('COMPLETE', 'load', { outputs })
  const testEvent = createEvent('COMPLETE', 'load', { assertions: [PASSING], datasetFacets })
  expect(await runGateOnEvents(testEvent, loadEvent)).toMatchObject({
    verdict: 'go',
    passed: [{ owner: 'team:orders' }],
    datasets: [
      { name: 'orders', rows: 9, newest: '2027-01-05T16:00:00.000Z', columns: { id: { type: 'int' } } }
    ]
  })
})

const PASSING_EVENT = createEvent('COMPLETE', 'test', { assertions: [PASSING] })

test.each([
  ['an invalid time', [{ ...PASSING_EVENT, eventTime: 'today' }], 'unreadable'],
  ['an unknown event type', [{ ...PASSING_EVENT, eventType: 'CRASH' }], 'unreadable'],
  ['another record', [{ check_id: 'a', status: 'fail' }], 'unreadable'],
  [
    'a cycle of parents',
    [
      createEvent('FAIL', 'a', { runFacets: { parent: createReference('b') } }),
      createEvent('FAIL', 'b', { runFacets: { parent: createReference('a') } })
    ],
    'invalid record'
  ],
  [
    'a newer run that has only started',
    [createEvent('START', 'test', { runId: 'new', minute: 1 })],
    'cut off'
  ]
])('%s is an evidence error', async (_, events, name) => {
  expect(getEvidenceBlockerNames(await runGateOnEvents(PASSING_EVENT, ...events))).toEqual([name])
})

test('a dataset event is skipped', async () => {
  const datasetEvent = { eventTime: '2027-01-05T17:00:00Z', producer: 'catalog', dataset: { name: 'orders' } }
  expect((await runGateOnEvents(datasetEvent, PASSING_EVENT)).verdict).toBe('go')
})

test.each([
  ['with its root run', 'failure', () => true, []],
  ['without its root run', 'failure', ({ job }) => job.name !== 'shop', ['incomplete step']],
  ['without its root run', '1', ({ job }) => job.name !== 'shop', []]
])('tolerated failures %s and the outcome %s', async (_, outcome, isSelected, names) => {
  const files = {
    'events.jsonl': toJsonLines(readEvents('airflow').filter(isSelected)),
    'dq-gate.yml': 'rules: [{ match: { engine: openlineage }, severity: warn }]'
  }
  expect(getEvidenceBlockerNames(await runGateOnFiles(files, `events.jsonl: ${outcome}`))).toEqual(names)
})

test("dbt's crash code blocks", async () => {
  const report = await runGateOnFiles(
    { 'events.jsonl': readFixture('openlineage/dbt.jsonl') },
    'events.jsonl: 2'
  )
  expect(report.blockers).toContainEqual(
    expect.objectContaining({ message: expect.stringContaining('dbt did not finish') })
  )
})

test('the events that a run command writes replace the older ones in their directory', async () => {
  const files = {
    'events/old.json': createEvent('COMPLETE', 'test', { assertions: [FAILING] }),
    'new.json': createEvent('COMPLETE', 'test', { runId: 'new', minute: 1, assertions: [PASSING] })
  }
  const env = { PATH: process.env.PATH }
  const { code } = await runCli(['check', 'events', '--max-age=off', '--run=cp new.json events'], {
    files,
    env
  })
  expect(code).toBe(0)
})

test.each([
  ['count(*)', 1],
  ['max(order_id)', undefined]
])(
  "a built-in test with the fail_calc %s in the project's manifest has the count %j",
  async (fail_calc, failures) => {
    const manifest = { nodes: { 'test.shop.u.1': { name: 'unique_orders_order_id', config: { fail_calc } } } }
    const files = { 'events.jsonl': readFixture('openlineage/dbt.jsonl'), 'target/manifest.json': manifest }
    const { blockers } = await runGateOnFiles(files, 'events.jsonl')
    expect(blockers.find(({ name }) => name === 'unique').failures).toBe(failures)
  }
)

const DBT_FAILURE = { ...FAILING, name: 'id_set', actual: '5', expected: '0', severity: 'error' }

function createDbtEvents(eventType, assertion, options) {
  const event = createEvent(eventType, 'dbt-run-shop', { assertions: [assertion], ...options })
  event.job.facets = { jobType: { integration: 'DBT', jobType: 'JOB' } }
  return toJsonLines([event])
}

test.each([
  [{}, 5, 'rows'],
  [{ limit: 6 }, 5, 'rows'],
  [{ limit: 5 }, 5, 'capped'],
  [{ fail_calc: 'max(id)' }, undefined, 'unknown'],
  [undefined, 5, 'unknown']
])(
  'with the config %j in a manifest above the events, the count is %j in the unit %s',
  async (config, ...expected) => {
    const files = {
      'events/dbt.jsonl': createDbtEvents('FAIL', DBT_FAILURE),
      'target/manifest.json': { nodes: config ? { 'test.shop.id_set.1': { name: 'id_set', config } } : {} }
    }
    expect(selectFields((await runGateOnFiles(files, 'events')).blockers, 'failures', 'unit')).toEqual([
      expected
    ])
  }
)

test.each([
  ['>5', 'COMPLETE', 'go', ['warn']],
  ['>4', 'FAIL', 'no-go', ['fail']],
  ['0', 'FAIL', 'no-go', ['fail']],
  // With --warn-error, the run fails.
  ['>5', 'FAIL', 'no-go', ['error', 'warn']]
])(
  '5 failures under the error_if %s in a %s event are a %s',
  async (expected, eventType, verdict, statuses) => {
    const report = await runGateOnFiles({
      'events.jsonl': createDbtEvents(eventType, { ...DBT_FAILURE, expected })
    })
    expect([
      report.verdict,
      getAllRecords(report)
        .map(({ status }) => status)
        .sort()
    ]).toEqual([verdict, statuses])
  }
)

const createRunEvents = (job, minute, assertion) =>
  toJsonLines([createEvent('COMPLETE', job, { runId: `${job}-${minute}`, minute, assertions: [assertion] })])

async function runCommands(files, ...commands) {
  const args = [
    'check',
    'events',
    '--max-age',
    'off',
    '--json',
    '-',
    ...commands.flatMap((line) => ['--run', line])
  ]
  const { blockers, passed } = JSON.parse(
    (await runCli(args, { files: { 'events/.keep': '', ...files } })).stdout
  )
  return [blockers.map(({ check_id }) => check_id), passed.length]
}

test.each(['a.jsonl', 'b.jsonl'])(
  'a later command that writes %s does not hide a failure of the same job',
  async (file) => {
    const files = {
      first: createRunEvents('tests', 1, FAILING),
      second: createRunEvents('tests', 2, { ...PASSING, column: 'day' })
    }
    expect(await runCommands(files, 'cat first >> events/a.jsonl', `cat second >> events/${file}`)).toEqual([
      ['openlineage.orders.id.not_null'],
      1
    ])
  }
)

test('a failure from before the commands is superseded by the second command', async () => {
  const files = {
    'events/a.jsonl': createRunEvents('tests', 1, FAILING),
    first: createRunEvents('audit', 2, { ...PASSING, column: 'day' }),
    second: createRunEvents('tests', 3, PASSING)
  }
  expect(await runCommands(files, 'cat first >> events/a.jsonl', 'cat second >> events/a.jsonl')).toEqual([
    [],
    2
  ])
})

test.each([
  ['COMPLETE', 'go'],
  ['FAIL', 'no-go']
])("if a model's tests only warned, a %s event of the dbt command is a %s", async (eventType, verdict) => {
  const root = createEvent(eventType, 'dbt-run-shop')
  const tests = createEvent('FAIL', 'orders.test', {
    assertions: [{ ...DBT_FAILURE, expected: '>5' }],
    runFacets: { parent: createReference('dbt-run-shop') }
  })
  root.job.facets = { jobType: { integration: 'DBT', jobType: 'JOB' } }
  tests.job.facets = { jobType: { integration: 'DBT', jobType: 'TEST' } }
  expect((await runGateOnEvents(tests, root)).verdict).toBe(verdict)
})
