import { describe, expect, test } from '@jest/globals'
import { getAllRecords, createDbtTarget, editFixture, readFixture } from '../support/fixtures.ts'
import {
  createGxRowCountResult,
  getRowCounts,
  getCheckIds,
  getVerdictLevel,
  getNightlyRunTime,
  createOrdersResult,
  OVERRIDE,
  createProject,
  PULL_REQUEST,
  ROW_POLICY
} from '../support/history.ts'
import { PASSING } from '../support/records.ts'

const DRIFT_CHECK_ID = 'gate.row_count_change.orders'
const createRowCountPolicy = (text) => `datasets: { orders: { row_count: { ${text} } } }`

/** Returns the verdict level for each of `rowCounts`, evaluated on consecutive days. */
async function getVerdictLevels(policy, rowCounts) {
  const { evaluateResult } = createProject(policy)
  const verdictLevels = []
  for (const [day, rows] of rowCounts.entries())
    verdictLevels.push(getVerdictLevel(await evaluateResult(day, createOrdersResult(rows))))
  return verdictLevels
}

describe('thresholds', () => {
  test.each([
    [1100, 'go'],
    [1101, 'warn'],
    [700, 'warn'],
    [699, 'no-go'],
    [1301, 'no-go']
  ])('from 1,000 rows to %i is %s', async (rows, expected) => {
    expect(await getVerdictLevels(ROW_POLICY, [1000, rows])).toEqual(['go', expected])
  })

  test('drop and rise have separate thresholds, and a rise from 0 rows exceeds any threshold', async () => {
    const policy = `allow_empty: true\n${createRowCountPolicy('change_threshold: { drop: 0.5, rise: 9 }')}`
    expect(await getVerdictLevels(policy, [100, 1000, 499, 500])).toEqual(['go', 'go', 'no-go', 'go'])
    expect(await getVerdictLevels(policy, [0, 0, 1])).toEqual(['go', 'go', 'no-go'])
  })

  test('the message gives both counts, the limit and the fix, and does not round a change to its limit', async () => {
    const { evaluateResult } = createProject(ROW_POLICY)
    await evaluateResult(0, createOrdersResult(100_000))
    expect((await evaluateResult(1, createOrdersResult(69_990))).blockers).toMatchObject([
      {
        check_id: DRIFT_CHECK_ID,
        kind: 'drift',
        message: 'Found 69,990 rows, down 30.01% on the previous 100,000; the limit is 30% (dq-gate.yml:1)'
      }
    ])
  })

  test('against: median blocks a gradual decline that against: previous passes', async () => {
    const gradualDecline = [1000, 1000, 1000, 800, 640]
    expect(
      (await getVerdictLevels(createRowCountPolicy('change_threshold: 0.3'), gradualDecline)).at(-1)
    ).toBe('go')
    expect(
      (
        await getVerdictLevels(createRowCountPolicy('change_threshold: 0.3, against: median'), gradualDecline)
      ).at(-1)
    ).toBe('no-go')
  })

  test('against: weekday_median passes a low count on weekends and blocks it on Monday', async () => {
    const week = [1000, 1000, 1000, 1000, 1000, 100, 100]
    const verdictLevels = await getVerdictLevels(
      createRowCountPolicy('change_threshold: 0.3, against: weekday_median'),
      [...week, ...week, 100]
    )
    expect(verdictLevels).toEqual([...Array(14).fill('go'), 'no-go'])
  })

  test('with days, Monday is compared with Friday', async () => {
    const policy = createRowCountPolicy('change_threshold: 0.3, days: [mon, tue, wed, thu, fri]')
    const verdictLevels = await getVerdictLevels(policy, [1000, 1000, 1000, 1000, 1000, 100, 100, 100, 1000])
    expect(verdictLevels).toEqual([...Array(7).fill('go'), 'no-go', 'go'])
  })

  test("Friday's count is checked when it is evaluated on Saturday", async () => {
    const { evaluateResult } = createProject(createRowCountPolicy('change_threshold: 0.3, days: [thu, fri]'))
    await evaluateResult(3, createGxRowCountResult(3, 1000))
    expect((await evaluateResult(4.9, createGxRowCountResult(4.8, 100))).verdict).toBe('no-go')
  })
})

/** Returns the drift message for the last of `runs`, each a day and a row count. */
async function getDriftMessage(text, runs, createResult = (day, rows) => createOrdersResult(rows)) {
  const { evaluateResult } = createProject(`allow_empty: true\n${createRowCountPolicy(text)}`)
  let report
  for (const [day, rows] of runs)
    report = await evaluateResult(day, createResult(day, rows), { 'fail-on': 'never' })
  return getAllRecords(report)
    .find(({ check_id }) => check_id === DRIFT_CHECK_ID)
    .message.replace(' (dq-gate.yml:2)', '')
}

describe('the message', () => {
  const BOTH_THRESHOLDS = 'change_threshold: 0.3, warn_threshold: 0.1'

  test.each([
    [BOTH_THRESHOLDS, 3000, 3000, 'Found 3,000 rows, the same as the previous 3,000; the limit is 30%'],
    [BOTH_THRESHOLDS, 3000, 3100, 'Found 3,100 rows, up 3.3% on the previous 3,000; the limit is 30%'],
    [
      BOTH_THRESHOLDS,
      3000,
      2500,
      'Found 2,500 rows, down 16.7% on the previous 3,000; the warning level is 10%'
    ],
    [BOTH_THRESHOLDS, 0, 5, `Found 5 rows, up on the previous 0; the limit is 30%`],
    ['change_threshold: { drop: 0.5 }', 10, 90, 'Found 90 rows, up 800% on the previous 10'],
    [
      'change_threshold: { drop: 0.5, rise: 9 }',
      9,
      9,
      'Found 9 rows, the same as the previous 9; the limit is 900%'
    ]
  ])('under %s, from %i rows to %i', async (text, baselineRowCount, rows, message) => {
    expect(await getDriftMessage(text, [baselineRowCount, rows].entries())).toBe(message)
  })
})

describe('the baseline row count', () => {
  const MEDIAN = 'change_threshold: 9, against: median'
  const WEEKDAY = 'change_threshold: 9, against: weekday_median'

  test.each([
    [[30, 100, 20, 7], 30],
    [[40, 100, 10, 20, 7], 30]
  ])('the median before the last of %j is %i', async (rowCounts, median) => {
    expect(await getDriftMessage(MEDIAN, rowCounts.entries())).toContain(`on the median of ${median};`)
  })

  test('the median is of the last 30 runs', async () => {
    const rowCounts = [...Array(16).fill(100), ...Array(15).fill(200), 7]
    expect(await getDriftMessage(MEDIAN, rowCounts.entries())).toContain('on the median of 150;')
  })

  test.each([
    ["today's last, while no earlier week is known", [0, 0.1, 0.2], [50, 100, 7], 100],
    ["the earlier weeks' once one is", [0, 7, 7.1], [100, 200, 7], 100]
  ])("the weekday's median is %s", async (_, days, rowCounts, median) => {
    const runs = days.map((day, index) => [day, rowCounts[index]])
    expect(await getDriftMessage(WEEKDAY, runs)).toContain(`on this weekday's median of ${median};`)
  })

  test.each([
    ['re-evaluated is compared with the preceding count', 300, 200],
    ['corrected at the same time is compared with the accepted count', 7, 300]
  ])('a count that is %s', async (_, rows, baselineRowCount) => {
    const runs = [...[100, 150, 200, 300].entries(), [3, rows]]
    expect(await getDriftMessage('change_threshold: 9', runs, createGxRowCountResult)).toContain(
      `on the previous ${baselineRowCount};`
    )
  })

  test('a dataset that is new to the history is noted', async () => {
    const { evaluateResult } = createProject(ROW_POLICY)
    await evaluateResult(0, [PASSING])
    expect((await evaluateResult(1, createOrdersResult(5))).notes).toEqual([
      'No history to compare with for orders, so drift was not checked there.'
    ])
  })
})

describe('baseline updates', () => {
  test('with no history, drift is skipped with a note', async () => {
    const report = await createProject(ROW_POLICY).evaluateResult(0, createOrdersResult(1))
    expect(report.verdict).toBe('go')
    expect(report.notes).toEqual([
      'No history to compare with for orders, so drift was not checked there.',
      'There is no history yet: this is the first run, or it has expired.'
    ])
  })

  test('a blocked row count never becomes the baseline through reruns', async () => {
    const { evaluateResult } = createProject(ROW_POLICY)
    await evaluateResult(0, createOrdersResult(1000))
    for (const day of [1, 1, 2, 80, 100, 101])
      expect(getCheckIds((await evaluateResult(day, createOrdersResult(500))).blockers)).toEqual([
        DRIFT_CHECK_ID
      ])
    expect(getCheckIds((await evaluateResult(102, createOrdersResult(1000))).fixed)).toEqual([DRIFT_CHECK_ID])
  })

  test('a count is not accepted while its dataset or the evidence blocks, or on a pull request', async () => {
    const { evaluateResult, readHistory } = createProject(ROW_POLICY)
    await evaluateResult(0, createOrdersResult(1000))
    await evaluateResult(1, createOrdersResult(1001, { check_id: 'a', subject: 'ORDERS.id', status: 'fail' }))
    await evaluateResult(2, createOrdersResult(1002), { results: 'out.json\nmissing.json' })
    await evaluateResult(3, createOrdersResult(1003), PULL_REQUEST)
    await evaluateResult(
      4,
      createOrdersResult(1004, { check_id: 'b', subject: 'customers.id', status: 'fail' })
    )
    expect(getRowCounts(readHistory())).toEqual([1000, 1004])
  })

  test('fail-on: never reports drift and accepts the row count', async () => {
    const { evaluateResult } = createProject(ROW_POLICY)
    await evaluateResult(0, createOrdersResult(1000))
    expect(await evaluateResult(1, createOrdersResult(500), { 'fail-on': 'never' })).toMatchObject({
      verdict: 'no-go',
      exitCode: 0
    })
    expect(getVerdictLevel(await evaluateResult(2, createOrdersResult(500)))).toBe('go')
  })

  test('a missing count blocks, and is not overridable', async () => {
    const report = await createProject(ROW_POLICY).evaluateResult(
      0,
      createOrdersResult({ columns: { id: 'integer' } }),
      OVERRIDE
    )
    expect(report.blockers).toMatchObject([{ kind: 'volume', message: expect.stringContaining('row count') }])
  })
})

describe.each([
  ['with a timestamp', createGxRowCountResult],
  ['with none', (day, rows) => createOrdersResult(rows)]
])('evidence %s', (_, createResult) => {
  test('is stored once when it is evaluated twice', async () => {
    const { evaluateResult, readHistory } = createProject(ROW_POLICY)
    for (const [day, runDay] of [
      [0, 0],
      [0, 0.1],
      [1, 1],
      [1, 1.1]
    ])
      expect(getVerdictLevel(await evaluateResult(runDay, createResult(day, 1000)))).toBe('go')
    expect(getRowCounts(readHistory())).toEqual([1000, 1000])
    expect([...readHistory().checks.values()].map(({ recentOutcomes }) => recentOutcomes)).toEqual(['pp'])
  })

  test('is accepted when it is re-evaluated with an override, which resets the series', async () => {
    const { evaluateResult, readHistory } = createProject(
      createRowCountPolicy('change_threshold: 0.3, against: median')
    )
    for (const day of [0, 1, 2]) await evaluateResult(day, createResult(day, 1000))
    expect((await evaluateResult(3, createResult(3, 500))).verdict).toBe('no-go')
    expect(getCheckIds((await evaluateResult(3.1, createResult(3, 500), OVERRIDE)).overridden)).toEqual([
      DRIFT_CHECK_ID
    ])
    expect(getRowCounts(readHistory())).toEqual([500])
    expect(await evaluateResult(3.2, createResult(3, 500))).toMatchObject({ verdict: 'go', notes: [] })
    expect((await evaluateResult(4, createResult(4, 1000))).verdict).toBe('no-go')
  })

  test('is compared when only its count has changed', async () => {
    const { evaluateResult } = createProject(ROW_POLICY)
    await evaluateResult(0, createResult(0, 1000))
    expect((await evaluateResult(0.1, createResult(0, 100))).verdict).toBe('no-go')
  })
})

test('timestamped evidence warns again when it is re-evaluated', async () => {
  const { evaluateResult } = createProject(ROW_POLICY)
  await evaluateResult(0, createGxRowCountResult(0, 1000))
  expect([
    getVerdictLevel(await evaluateResult(1, createGxRowCountResult(1, 800))),
    getVerdictLevel(await evaluateResult(1.1, createGxRowCountResult(1, 800)))
  ]).toEqual(['warn', 'warn'])
})

test('older evidence never replaces newer, unless the stored time is a year in the future', async () => {
  const { evaluateResult, readHistory } = createProject(ROW_POLICY)
  await evaluateResult(1, createGxRowCountResult(1, 1000))
  await evaluateResult(1.1, createGxRowCountResult(0.5, 950))
  expect(getRowCounts(readHistory())).toEqual([1000])
  // A future time is an evidence blocker, so only `fail-on: never` stores it.
  await evaluateResult(2, createGxRowCountResult(365, 1010), { 'fail-on': 'never' })
  await evaluateResult(3, createGxRowCountResult(3, 1020))
  expect(getRowCounts(readHistory())).toEqual([1000, 1010, 1020])
})

test('evidence with the same timestamp is stored again only if its count differs', async () => {
  const { evaluateResult, readHistory } = createProject(ROW_POLICY)
  for (const rows of [1000, 1000, 1010]) await evaluateResult(0, createGxRowCountResult(0, rows))
  expect(getRowCounts(readHistory())).toEqual([1000, 1010])
})

test.each([
  ['one day ahead is within the tolerance, and is not replaced', 1, 0, [1000]],
  ['further ahead is replaced by one that is at most a day ahead', 9, 1, [1000, 1010]],
  ['further ahead is not replaced by another future time', 9, 2, [1000]]
])('a time %s', async (_, first, second, expected) => {
  const { evaluateResult, readHistory } = createProject(ROW_POLICY)
  const runDay = -1 / 1440
  await evaluateResult(runDay, createGxRowCountResult(first, 1000), { 'fail-on': 'never' })
  await evaluateResult(runDay, createGxRowCountResult(second, 1010), { 'fail-on': 'never' })
  expect(getRowCounts(readHistory())).toEqual(expected)
})

describe('several sources', () => {
  const createRegionFiles = (eu, us) => ({
    'eu.json': createOrdersResult(eu),
    'us.json': createOrdersResult(us)
  })

  test('each is compared with its own series, and the worst result is reported', async () => {
    const { evaluateFiles } = createProject(ROW_POLICY)
    await evaluateFiles(0, createRegionFiles(1000, 100))
    expect(getVerdictLevel(await evaluateFiles(1, createRegionFiles(1010, 101)))).toBe('go')
    expect((await evaluateFiles(2, createRegionFiles(1010, 50))).blockers[0].message).toMatch(
      /^Found 50 rows, .* previous 101;/
    )
  })

  test("a run with only one does not become the other's baseline", async () => {
    const { evaluateFiles } = createProject(ROW_POLICY)
    await evaluateFiles(0, createRegionFiles(1000, 100))
    for (const day of [1, 2])
      expect(getVerdictLevel(await evaluateFiles(day, { 'us.json': createOrdersResult(100) }))).toBe('go')
    expect(getVerdictLevel(await evaluateFiles(3, createRegionFiles(100, 100)))).toBe('no-go')
    expect(getVerdictLevel(await evaluateFiles(4, createRegionFiles(1000, 100)))).toBe('go')
  })

  test("an override for one leaves the other's baseline", async () => {
    const { evaluateFiles } = createProject(ROW_POLICY)
    await evaluateFiles(0, createRegionFiles(1000, 100))
    await evaluateFiles(1, { 'us.json': createOrdersResult(50) }, OVERRIDE)
    expect(getVerdictLevel(await evaluateFiles(2, createRegionFiles(50, 50)))).toBe('no-go')
    expect(getVerdictLevel(await evaluateFiles(3, createRegionFiles(1000, 50)))).toBe('go')
  })

  test('sources that had equal counts each keep those counts as their baseline', async () => {
    const { evaluateFiles } = createProject(createRowCountPolicy('change_threshold: 0.3, against: median'))
    for (const day of [0, 1]) await evaluateFiles(day, createRegionFiles(1000, 1000))
    await evaluateFiles(2, createRegionFiles(1000, 800))
    expect((await evaluateFiles(3, createRegionFiles(1000, 600))).blockers[0].message).toMatch(
      /^Found 600 rows, .* median of 1,000;/
    )
  })

  test('a source that has diverged is compared with its own previous count', async () => {
    const { evaluateFiles } = createProject(ROW_POLICY)
    await evaluateFiles(0, createRegionFiles(1000, 1000))
    await evaluateFiles(1, createRegionFiles(1000, 750))
    expect(getVerdictLevel(await evaluateFiles(2, createRegionFiles(1000, 750)))).toBe('go')
  })

  test('a new source is compared with another source of its engine, or else with the largest count', async () => {
    const { evaluateFiles } = createProject(ROW_POLICY)
    await evaluateFiles(0, createRegionFiles(1000, 100))
    expect(
      getVerdictLevel(await evaluateFiles(1, { 'new.json': createOrdersResult(100) }, PULL_REQUEST))
    ).toBe('go')
    expect(
      getVerdictLevel(await evaluateFiles(1, { 'gx.json': createGxRowCountResult(1, 100) }, PULL_REQUEST))
    ).toBe('no-go')
  })

  test('two suites in one file have separate series', async () => {
    const { evaluateResult } = createProject(ROW_POLICY)
    const createSuites = (day, sampleRowCount) => [
      createGxRowCountResult(day, 1000),
      { ...createGxRowCountResult(day, sampleRowCount), suite_name: 'sample' }
    ]
    await evaluateResult(0, createSuites(0, 10))
    expect([
      getVerdictLevel(await evaluateResult(1, createSuites(1, 10))),
      getVerdictLevel(await evaluateResult(2, createSuites(2, 5)))
    ]).toEqual(['go', 'no-go'])
  })

  test('a date or a run id in the name, or a new name, does not lose the series', async () => {
    const { evaluateFiles } = createProject(ROW_POLICY)
    await evaluateFiles(0, {
      'eu-2027-01-04.json': createOrdersResult(1000),
      'us-9000001.json': createOrdersResult(100)
    })
    const next = await evaluateFiles(1, {
      'eu-2027-01-05.json': createOrdersResult(1000),
      'us-9000002.json': createOrdersResult(100)
    })
    expect(getVerdictLevel(next)).toBe('go')
    expect(getVerdictLevel(await evaluateFiles(2, { 'renamed.json': createOrdersResult(10) }))).toBe('no-go')
  })
})

describe('from each engine', () => {
  const getDriftMessages = ({ blockers }) =>
    blockers.filter(({ kind }) => kind === 'drift').map(({ message }) => message)
  const ACCEPT_ALL = { 'fail-on': 'never', 'max-age': 'off' }

  test.each(['gx/suite.json', 'soda/v3-many-faults.json', 'soda/v4-fail.log'])('%s', async (name) => {
    const { evaluateResult, evaluateFiles } = createProject(ROW_POLICY)
    await evaluateResult(0, createOrdersResult(40))
    expect(getDriftMessages(await evaluateFiles(2, { [name]: readFixture(name) }, ACCEPT_ALL))).toEqual([
      expect.stringMatching(/^Found 20 rows, down 50% on the previous 40/)
    ])
  })

  const createBuildTarget = (day, rows, materialized) =>
    createDbtTarget('build', ({ result, row, node }) => {
      result.metadata.generated_at = new Date(getNightlyRunTime(day)).toISOString()
      row('model.real.clean').adapter_response = { code: 'SELECT', rows_affected: rows }
      node('model.real.clean').config.materialized = materialized
    })
  const CLEAN_MODEL_POLICY = ROW_POLICY.replace('orders', 'clean')

  test("dbt's rows affected are a table's size, and not an incremental model's", async () => {
    const { evaluateFiles } = createProject(CLEAN_MODEL_POLICY)
    await evaluateFiles(0, createBuildTarget(0, 1000, 'table'))
    expect(getDriftMessages(await evaluateFiles(1, createBuildTarget(1, 10, 'table')))).toHaveLength(1)
    const { blockers } = await evaluateFiles(2, createBuildTarget(2, 10, 'incremental'))
    expect(blockers.filter(({ engine }) => engine === 'gate')).toMatchObject([{ kind: 'volume' }])
  })

  test("dbt's catalog counts an incremental model", async () => {
    const { evaluateFiles } = createProject(CLEAN_MODEL_POLICY)
    const createCatalogTarget = (day, value) => ({
      ...createBuildTarget(day, 10, 'incremental'),
      'target/catalog.json': editFixture('dbt/catalog.json', ({ metadata, nodes }) => {
        metadata.generated_at = new Date(getNightlyRunTime(day) + 1000).toISOString()
        nodes['model.real.clean'].stats = { row_count: { value, include: true } }
      })
    })
    await evaluateFiles(0, createCatalogTarget(0, 1000))
    expect(getDriftMessages(await evaluateFiles(1, createCatalogTarget(1, 500)))).toEqual([
      expect.stringContaining('down 50%')
    ])
  })
})
