import { describe, expect, test } from '@jest/globals'
import { HOUR } from '../../src/util/time.ts'
import { runGateOnCsv } from '../support/data-files.ts'
import {
  createDbtTarget,
  getEvidenceBlockerNames,
  editFixture,
  runGateOnFiles,
  selectFields
} from '../support/fixtures.ts'
import { createGxRowCountResult, getNightlyRunTime } from '../support/history.ts'
import { buildJsonReport } from '../support/shards.ts'
import { getMessages } from '../support/policy.ts'
import { PASSING_RESULTS, PASSING } from '../support/records.ts'

const NO_CHECK_RAN =
  'No check ran. Check the command and its selection, or add "allow-empty" to the results line.'

describe('a results line that blocks names the cause and the fix', () => {
  const CHECK_PATH = 'Check the path and that the engine ran, or add "optional" to the results line.'

  test.each([
    [
      'checks.json: cancelled',
      'The step outcome is cancelled, so its results may be incomplete. Rerun the step.'
    ],
    [
      'checks.json: skipped',
      'The step outcome is skipped. Run the step, or add "optional" to the results line.'
    ],
    [
      'checks.json: failure',
      "The step outcome is failure, but no check in its results failed: the engine crashed, or the results are from an earlier run. See the step's log."
    ],
    [
      'report.json: failure',
      "The job outcome is failure, but its report has the verdict go: another step failed, or the report is from an earlier attempt. See the job's log."
    ],
    ['gone.json', `No result file is at this path. ${CHECK_PATH}`],
    ['logs', `No file at this path is a result. ${CHECK_PATH}`],
    [
      'gone.json: failure',
      'No result file is at this path. The step failed before it wrote one; see its log.'
    ],
    ['logs/dbt.log', `The file is dbt's log. Set "results" to target/run_results.json instead.`],
    ['none.json', NO_CHECK_RAN]
  ])('%s', async (line, message) => {
    const files = {
      ...PASSING_RESULTS,
      'report.json': await buildJsonReport(PASSING_RESULTS),
      'logs/dbt.log': 'x',
      'none.json': []
    }
    expect(selectFields((await runGateOnFiles(files, line)).blockers, 'subject', 'message')).toEqual([
      [line.split(':')[0], message]
    ])
  })

  test('a raw copy that is listed with its report', async () => {
    const files = {
      'shard/report.json': await buildJsonReport(PASSING_RESULTS),
      'shard/raw/checks.json': [PASSING]
    }
    expect(getMessages((await runGateOnFiles(files, Object.keys(files).join('\n'))).blockers)).toEqual([
      'The file is a raw copy of results that are already in a report. Set "results" to only the report, or to the directory that contains both.'
    ])
  })

  test('a path that cannot be searched blocks, though it is optional', async () => {
    const { blockers } = await runGateOnFiles(PASSING_RESULTS, 'checks.json\nno\0where: optional')
    expect(selectFields(blockers, 'name', 'message')).toEqual([
      ['unreadable', expect.stringContaining('cannot be searched')]
    ])
  })
})

test('an optional line with no result is a note', async () => {
  expect((await runGateOnFiles({}, 'gone.json: optional')).notes).toEqual([
    'gone.json: optional, and no result was found.'
  ])
})

test('two blockers of one name and subject keep their ids in any order of the lines', async () => {
  const lines = ['gone.json', 'gone.json: failure']
  const { blockers } = await runGateOnFiles({}, lines.join('\n'))
  expect(selectFields(blockers, 'check_id').flat()).toEqual([
    'gate.no_result.gone.json#1',
    'gate.no_result.gone.json#2'
  ])
  expect((await runGateOnFiles({}, lines.toReversed().join('\n'))).blockers).toEqual(blockers)
})

describe('a listed file that contains no results', () => {
  const manifest = editFixture('dbt/manifest.json')

  test.each([
    ["dbt's manifest in the directory of a result", 'eu/manifest.json', 'eu/checks.json', []],
    ["dbt's manifest in the directory of a report", 'us/manifest.json', 'us/report.json', []],
    [
      "dbt's manifest, with a result only in another directory",
      'ee/manifest.json',
      'eu/checks.json',
      ['not a result']
    ],
    [
      "dbt's manifest, of a step that failed",
      'eu/manifest.json: failure',
      'eu/checks.json',
      ['not a result']
    ],
    ['any other file in the directory of a result', 'eu/package.json', 'eu/checks.json', ['not a result']]
  ])('%s', async (_, line, otherLine, expected) => {
    const files = {
      'ee/manifest.json': manifest,
      'eu/manifest.json': manifest,
      'eu/checks.json': [PASSING],
      'eu/package.json': { name: 'shop' },
      'us/manifest.json': manifest,
      'us/report.json': await buildJsonReport(PASSING_RESULTS)
    }
    expect(getEvidenceBlockerNames(await runGateOnFiles(files, `${line}\n${otherLine}`))).toEqual(expected)
  })
})

describe('the outcome success excuses a later dbt manifest', () => {
  const createOverwrittenTarget = (edit) =>
    createDbtTarget('build', (target) => {
      Object.assign(target.manifest.metadata, {
        invocation_id: 'later',
        generated_at: '2027-01-05T17:59:00Z'
      })
      edit?.(target)
    })

  test.each([
    ['target: success', []],
    ['target: success\ntarget/run_results.json', []],
    ['target: success\ntarget/run_results.json: failure', ['left from an earlier run']],
    ['target: allow-empty', ['left from an earlier run']]
  ])('only if no line gives another outcome: %j', async (results, expected) => {
    expect(getEvidenceBlockerNames(await runGateOnFiles(createOverwrittenTarget(), results))).toEqual(
      expected
    )
  })

  test('but not that no check ran', async () => {
    const files = createOverwrittenTarget(({ result }) => (result.results = []))
    expect(getEvidenceBlockerNames(await runGateOnFiles(files, 'target: success'))).toEqual(['no checks'])
  })
})

test('results may be as old as max-age, and no older', async () => {
  const runGateAt = (now) => runGateOnFiles({ 'gx.json': createGxRowCountResult(0, 5) }, '.', { now })
  expect((await runGateAt(getNightlyRunTime(1))).verdict).toBe('go')
  expect(getEvidenceBlockerNames(await runGateAt(getNightlyRunTime(1) + 1))).toEqual(['stale'])
  expect(getMessages((await runGateAt(getNightlyRunTime(1) + 6 * HOUR)).blockers)).toEqual([
    'In suite volume: The results are 30 hours old, and max-age is 24 hours. Run the engine again, remove old result files, or raise max-age.'
  ])
})

describe('a newer run that passes', () => {
  const failing = createGxRowCountResult(1, 5, false)
  const passing = createGxRowCountResult(1.5, 5)
  const getStorePath = (hour) => `store/volume/run/20270105T${hour}0000Z/orders.json`

  test('does not replace a failure outside a store', async () => {
    expect((await runGateOnFiles({ 'eu.json': failing, 'us.json': passing })).blockers).toMatchObject([
      { source: 'eu.json' }
    ])
  })

  test('replaces an older run in its own file, which keeps its index', async () => {
    const { verdict, sources } = await runGateOnFiles({ [getStorePath('15')]: [failing, passing] })
    expect([verdict, selectFields(sources[0].runs, 'engine', 'checks')]).toEqual([
      'go',
      [
        ['gx', 0],
        ['gx', 1]
      ]
    ])
  })

  test('replaces those of its store, except one without a timestamp', async () => {
    const resultWithoutTime = { ...failing, meta: { ...failing.meta, validation_time: undefined } }
    const report = await runGateOnFiles({
      [getStorePath('01')]: resultWithoutTime,
      [getStorePath('03')]: failing,
      [getStorePath('15')]: passing
    })
    expect(selectFields(report.blockers, 'source')).toEqual([[getStorePath('01')]])
    expect(report.sources[1]).toEqual({
      file: getStorePath('03'),
      state: 'superseded',
      engine: 'gx',
      time: '2027-01-05T03:00:00.000Z',
      checks: 1
    })
  })
})

test('sources lists the state of each file', async () => {
  const { sources } = await runGateOnFiles(
    {
      'a.json': [PASSING, PASSING],
      'b.json': '[{',
      'c.json': await buildJsonReport({ 'none.json': [] }, 'none.json: allow-empty'),
      'd.json': createGxRowCountResult(1, 5)
    },
    'a.json\nb.json\nc.json\nd.json'
  )
  const time = '2027-01-05T03:00:00.000Z'
  const createReadSource = (file, run, extraFields) => ({
    file,
    state: 'read',
    engine: run.engine,
    checks: run.checks,
    runs: [run],
    ...extraFields
  })
  expect(sources).toEqual([
    createReadSource('a.json', { engine: 'custom', checks: 2, latest_time: expect.any(String) }),
    { file: 'b.json', state: 'unreadable' },
    { file: 'c.json', state: 'merged' },
    createReadSource('d.json', { engine: 'gx', checks: 1, label: 'suite volume', time }, { time }),
    createReadSource(
      'none.json',
      { engine: 'custom', checks: 0, allow_empty: true, latest_time: expect.any(String) },
      { via: 'c.json' }
    )
  ])
})

test('a file of several runs is as old as the oldest', async () => {
  const { sources } = await runGateOnFiles({
    'gx.json': [createGxRowCountResult(1.5, 5), createGxRowCountResult(1, 5)]
  })
  expect(sources).toMatchObject([{ engine: 'gx', time: '2027-01-05T03:00:00.000Z', checks: 2 }])
})

describe('zero rows', () => {
  const createCheck = (dataset, fields) => ({
    check_id: JSON.stringify([dataset, fields]),
    dataset,
    status: 'pass',
    ...fields
  })
  const createZeroRowCheck = (dataset, fields) => createCheck(dataset, { total: 0, ...fields })
  const createVolumeCheck = (dataset, status = 'pass') =>
    createCheck(dataset, { kind: 'volume', status, severity: 'warn' })
  const createSizedResult = (sizes, ...checks) => ({
    checks,
    datasets: Object.entries(sizes).map(([name, rows]) => ({ name, rows }))
  })

  test.each([
    [
      'every empty dataset is named',
      [[createZeroRowCheck('b'), createZeroRowCheck('a'), createCheck('c')]],
      'a, b'
    ],
    ['checks of no dataset', [[createZeroRowCheck()]], 'the data'],
    [
      'with a dataset with rows',
      [createSizedResult({ a: 0, b: 9 }, createCheck('a'), createCheck('b'))],
      'a'
    ],
    ['with a check without a total', [[createZeroRowCheck('a'), createCheck('a')]], 'a'],
    ['with a schema check', [[createZeroRowCheck('a'), createCheck('a', { kind: 'schema' })]], 'a'],
    ['with a volume check that only warns', [[createZeroRowCheck('a'), createVolumeCheck('a', 'fail')]], 'a'],
    [
      'with a volume check of no dataset in another file',
      [[createZeroRowCheck()], [createVolumeCheck()]],
      'the data'
    ]
  ])('block: %s', async (_, files, names) => {
    expect(getMessages((await runGateOnFiles({ ...files })).blockers)).toEqual([
      `Checks passed on zero rows of ${names}. Load the data. If it may be empty, add a row-count check that allows that, or "allow-empty" to the results line.`
    ])
  })

  test.each([
    ['another check counted rows', [[createZeroRowCheck('a'), createCheck('a', { total: 9 })]]],
    ['nothing passed', [[createZeroRowCheck('a', { status: 'warn' })]]],
    ['a volume check of no dataset is in the same file', [[createZeroRowCheck(), createVolumeCheck()]]],
    [
      'a volume check in another file counted zero',
      [[createZeroRowCheck('a')], createSizedResult({ a: 0 }, createVolumeCheck('a'))]
    ]
  ])('do not block: %s', async (_, files) => {
    expect((await runGateOnFiles({ ...files })).blockers).toEqual([])
  })

  test('of a data file block once', async () => {
    const { blockers } = await runGateOnCsv('id\n', [{ type: 'not_null', columns: ['id'] }])
    expect(getMessages(blockers)).toEqual([expect.stringMatching(/^The file has no rows\./)])
  })
})
