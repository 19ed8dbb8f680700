import { describe, expect, test } from '@jest/globals'
import { renderMarkdown } from '../../src/reporters/markdown/index.ts'
import { getFailures } from '../support/data-files.ts'
import { createDbtTarget, readFixture } from '../support/fixtures.ts'
import {
  createGxRowCountResult,
  getCheckIds,
  getVerdictLevel,
  getNightlyRunTime,
  createOrdersResult,
  createProject
} from '../support/history.ts'
import { FAILING, PASSING, WARNING } from '../support/records.ts'

const toPassingCheck = (check) => ({ ...check, status: 'pass', failures: 0 })

test('a failure is new, then still failing, then worse, then fixed', async () => {
  const { evaluateResult } = createProject()
  const renderSummary = async (day, check) =>
    renderMarkdown(await evaluateResult(day, [check]), { maxBytes: 60_000 })
  await evaluateResult(0, [toPassingCheck(FAILING)])
  expect(await renderSummary(1, FAILING)).toContain('New')
  expect(await renderSummary(3, FAILING)).toContain('Still red for 2 days')
  expect(await renderSummary(4, { ...FAILING, failures: 13 })).toMatch(
    /Worse \\?\(was 12\\?\), red for 3 days/
  )
  expect(await renderSummary(5, toPassingCheck(FAILING))).toContain('Fixed')
  expect(await renderSummary(6, toPassingCheck(FAILING))).not.toContain('Fixed')
})

test('a warning that turns into a failure is worse', async () => {
  const { evaluateResult } = createProject()
  await evaluateResult(0, [WARNING])
  expect((await evaluateResult(1, [{ ...WARNING, status: 'fail' }])).blockers[0].history.trend).toBe('worse')
})

test('a third failing period is flapping, and re-evaluated evidence adds no outcome', async () => {
  const { evaluateResult } = createProject()
  for (const day of [0, 1, 2, 3]) await evaluateResult(day, [day % 2 ? toPassingCheck(FAILING) : FAILING])
  for (const day of [4, 4.1])
    expect((await evaluateResult(day, [FAILING])).blockers[0].history).toMatchObject({
      recent: 'fpfpf',
      flapping: true
    })
})

const createFailingCheck = (overrides) => ({ ...FAILING, ...overrides })

/** Returns the `history` of the first failing check after `runs`, each a day and a result. */
async function getCheckHistory(runs) {
  const { evaluateResult } = createProject()
  let report
  for (const [day, content] of runs) report = await evaluateResult(day, content)
  return getFailures(report)[0].history
}

test.each([
  ['the same count', {}, {}, 'same', undefined],
  ['a lower count', {}, { failures: 11 }, 'same', undefined],
  ['a higher count', {}, { failures: 13 }, 'worse', 12],
  ['a severity raised to error', { severity: 'warn' }, {}, 'worse', undefined],
  ['severity warn on both days', { severity: 'warn' }, { severity: 'warn' }, 'same', undefined]
])('with %s, a failure is marked', async (_, before, after, trend, failures_before) => {
  expect(
    await getCheckHistory([[createFailingCheck(before)], [createFailingCheck(after)]].entries())
  ).toEqual({
    trend,
    failures_before,
    red_since: '2027-01-04T03:01:00.000Z',
    red_days: 1,
    recent: 'ff'
  })
})

test.each([
  ['fppfpf', true],
  ['fpffpf', true],
  ['fpfppf', true],
  ['pfpff', undefined]
])('whether the outcomes %s are flapping: %s', async (recent, flapping) => {
  const runs = Array.from(recent, (letter) => [letter === 'p' ? toPassingCheck(FAILING) : FAILING])
  const checkHistory = await getCheckHistory(runs.entries())
  expect([checkHistory.recent, checkHistory.flapping]).toEqual([recent, flapping])
})

test.each([
  ['another status is a new outcome', createFailingCheck({ status: 'warn' }), 'pfw'],
  ['another count is a new outcome', createFailingCheck({ failures: 13 }), 'pff'],
  ['an identical result is not', FAILING, 'pf']
])('on one day, %s', async (_, check, recent) => {
  const runs = [toPassingCheck(FAILING), FAILING, check].map((record, index) => [index / 10, [record]])
  expect((await getCheckHistory(runs)).recent).toBe(recent)
})

test('a run without the check adds no outcome', async () => {
  expect((await getCheckHistory([[FAILING], [PASSING], [FAILING]].entries())).recent).toBe('ff')
})

test("red_since of a new failure is the engine's timestamp, and each run of the engine is an outcome", async () => {
  const runs = [
    [0, createGxRowCountResult(0, 5)],
    [1.5, createGxRowCountResult(1, 5, false)]
  ]
  expect((await getCheckHistory(runs)).red_since).toBe('2027-01-05T03:00:00.000Z')
  expect((await getCheckHistory([...runs, [1.6, createGxRowCountResult(1.1, 5, false)]])).recent).toBe('pff')
})

describe('with an evidence blocker', () => {
  const createChecks = (check_id, status) => [{ check_id, status }]

  test('only passes from the affected files are ignored', async () => {
    const { evaluateFiles } = createProject()
    const createFiles = (status) => ({
      'cancelled_step/a.json': createChecks('a', status),
      'b.json': createChecks('b', status)
    })
    await evaluateFiles(0, createFiles('fail'))
    expect(
      getCheckIds(
        (await evaluateFiles(1, createFiles('pass'), { results: 'cancelled_step: cancelled\nb.json' })).fixed
      )
    ).toEqual(['b'])
  })

  test('a failure is still stored', async () => {
    const { evaluateResult, readHistory } = createProject()
    await evaluateResult(0, [FAILING], { results: 'out.json: cancelled' })
    expect(readHistory().checks.get(FAILING.check_id).recentOutcomes).toBe('f')
  })

  test("the gate's own findings are not fixed, because the missing results might fail them", async () => {
    const { evaluateResult } = createProject('datasets: { orders: { row_count: { min: 9 } } }')
    await evaluateResult(0, createOrdersResult(5))
    expect(
      (await evaluateResult(1, createOrdersResult(10), { results: 'out.json\nlost.json' })).fixed
    ).toEqual([])
  })

  test.each([
    ['has no evidence blocker', 'out.json', 'report.json', ['a']],
    ['has an evidence blocker', 'out.json\ngone.json', 'report.json', []],
    ['was cancelled', 'out.json', 'report.json: cancelled', []]
  ])('whether a pass counts in a report that %s', async (_, shardResults, reportEntry, fixed) => {
    const { evaluateFiles, evaluateResult } = createProject()
    await evaluateResult(0, createChecks('a', 'fail'))
    const report = await createProject().evaluateResult(1, createChecks('a', 'pass'), {
      results: shardResults
    })
    const merged = await evaluateFiles(1, { 'report.json': report }, { results: `${reportEntry}\nlost.json` })
    expect(getCheckIds(merged.fixed)).toEqual(fixed)
  })
})

test.each([
  ['that of its newest file', createGxRowCountResult(0.2, 5), getNightlyRunTime(0.2)],
  ['now, if a file has no time', [PASSING], getNightlyRunTime(0.5) + 60_000]
])('the time of a run is %s', async (_, second, time) => {
  const { evaluateFiles, readHistory } = createProject()
  await evaluateFiles(0.5, { 'a.json': createGxRowCountResult(0.1, 5), 'b.json': second })
  expect(readHistory().time).toBe(time)
})

describe('max_red_days', () => {
  test('a warning blocks after failing for longer than the limit, and a pass resets the duration', async () => {
    const { evaluateResult } = createProject('max_red_days: 7')
    const verdictLevels = []
    for (const day of [0, 7, 7.1]) verdictLevels.push(getVerdictLevel(await evaluateResult(day, [WARNING])))
    await evaluateResult(8, [toPassingCheck(WARNING)])
    verdictLevels.push(getVerdictLevel(await evaluateResult(9, [WARNING])))
    expect(verdictLevels).toEqual(['warn', 'warn', 'no-go', 'warn'])
  })

  test.each([
    ['was skipped', [PASSING, { ...WARNING, status: 'skipped' }], {}],
    ['was removed for a while', [PASSING], {}],
    ['passed in a step that was cancelled', [toPassingCheck(WARNING)], { results: 'out.json: cancelled' }]
  ])('a check that %s is not fixed, and keeps its age', async (_, intermediateChecks, options) => {
    const { evaluateResult } = createProject('max_red_days: 7')
    await evaluateResult(0, [PASSING, WARNING])
    expect((await evaluateResult(4, intermediateChecks, options)).fixed).toEqual([])
    expect((await evaluateResult(8, [PASSING, WARNING])).blockers).toMatchObject([
      { history: { trend: 'same', red_days: 8 } }
    ])
  })

  test('a future engine timestamp does not delay the limit', async () => {
    const { evaluateResult } = createProject(
      'max_red_days: 7\nrules: [{ match: { engine: gx }, severity: warn }]'
    )
    await evaluateResult(0, createGxRowCountResult(365, 5, false))
    expect(getVerdictLevel(await evaluateResult(8, createGxRowCountResult(373, 5, false)))).toBe('no-go')
  })

  test('a pass in one warehouse does not clear a failure in another', async () => {
    const { evaluateFiles } = createProject('max_red_days: 7')
    const files = { 'eu.json': [toPassingCheck(WARNING)], 'us.json': [WARNING] }
    await evaluateFiles(0, files)
    expect(getVerdictLevel(await evaluateFiles(8, files))).toBe('no-go')
  })
})

describe('required within a duration', () => {
  const FULL_SCAN_CHECK = { check_id: 'orders.full_scan', tags: ['full_table'], status: 'pass' }
  const POLICY = 'rules: [{ match: { tag: full_table }, required: 7d }]'

  test('with no history it must pass now; then a pass is valid for the duration', async () => {
    const { evaluateResult } = createProject(POLICY)
    const runs = [
      [0, []],
      [1, [FULL_SCAN_CHECK]],
      [8, []],
      [8.1, []],
      [9, [FULL_SCAN_CHECK]]
    ]
    const verdictLevels = []
    for (const [day, overrides] of runs)
      verdictLevels.push(getVerdictLevel(await evaluateResult(day, [PASSING, ...overrides])))
    expect(verdictLevels).toEqual(['no-go', 'go', 'go', 'no-go', 'go'])
  })

  test('a duration over 90 days extends the retention period', async () => {
    const { evaluateResult } = createProject(POLICY.replace('7d', '120d'))
    await evaluateResult(0, [FULL_SCAN_CHECK])
    await evaluateResult(100, [PASSING])
    expect(getVerdictLevel(await evaluateResult(119, [PASSING]))).toBe('go')
  })

  test("the gate's own findings do not satisfy it", async () => {
    const { evaluateResult } = createProject(
      'rules: [{ match: { kind: volume }, required: 7d }]\ndatasets: { orders: { row_count: { min: 5 } } }'
    )
    await evaluateResult(0, createOrdersResult(1))
    await evaluateResult(1, createOrdersResult(10))
    expect((await evaluateResult(2, createOrdersResult(10))).blockers).toMatchObject([{ name: 'required' }])
  })
})

describe('execution checks, which have no record on success', () => {
  const createTarget = (day, status) =>
    createDbtTarget('build', ({ result, row }) => {
      result.metadata.generated_at = new Date(getNightlyRunTime(day)).toISOString()
      Object.assign(row('model.real.clean'), { status })
    })
  const MODEL_CHECK_ID = 'dbt.model.real.clean'

  test('a failed dbt model is fixed when it builds, not when it is skipped, and its next failure is new', async () => {
    const { evaluateFiles } = createProject()
    await evaluateFiles(0, createTarget(0, 'error'))
    expect((await evaluateFiles(1, createTarget(1, 'skipped'))).fixed).toEqual([])
    expect((await evaluateFiles(2, createTarget(2, 'success'))).fixed).toEqual([
      { check_id: MODEL_CHECK_ID, name: 'build model', subject: 'clean' }
    ])
    expect((await evaluateFiles(3, createTarget(3, 'success'))).fixed).toEqual([])
    const { blockers } = await evaluateFiles(20, createTarget(20, 'error'))
    expect(blockers[0]).toMatchObject({ check_id: MODEL_CHECK_ID, history: { trend: 'new', red_days: 0 } })
  })

  test('a model that has been fixed gets no further outcomes', async () => {
    const { evaluateFiles, readHistory } = createProject()
    for (const [day, status] of ['error', 'success', 'success'].entries())
      await evaluateFiles(day, createTarget(day, status))
    expect(readHistory().checks.get(MODEL_CHECK_ID).recentOutcomes).toBe('ep')
  })

  test('a model that builds in one warehouse is not fixed while it fails in another', async () => {
    const { evaluateFiles } = createProject()
    const euFiles = Object.entries(createTarget(1, 'success')).map(([name, content]) => [
      `eu/${name}`,
      content
    ])
    await evaluateFiles(0, createTarget(0, 'error'))
    expect(
      (await evaluateFiles(1, { ...createTarget(1, 'error'), ...Object.fromEntries(euFiles) })).fixed
    ).toEqual([])
  })

  test('a check with the id <engine>.run is not treated as an execution check', async () => {
    const { evaluateResult } = createProject()
    await evaluateResult(0, [{ check_id: 'custom.run', status: 'fail' }])
    expect((await evaluateResult(1, [PASSING])).fixed).toEqual([])
  })

  test('a Soda scan that crashed is fixed by one that completes, not by another engine', async () => {
    const { evaluateFiles, evaluateResult } = createProject()
    expect(
      getCheckIds(
        (await evaluateFiles(0, { 'scan.log': readFixture('soda/v3-conversion-error.log') })).blockers
      )
    ).toContain('soda.run')
    expect((await evaluateResult(1, [PASSING])).fixed).toEqual([])
    expect(
      getCheckIds((await evaluateFiles(2, { 'scan.log': readFixture('soda/v3-pass.log') })).fixed)
    ).toContain('soda.run')
  })
})

describe('an older workflow run', () => {
  test('does not replace what a newer one reported, nor mark its checks removed', async () => {
    const { evaluateResult, readHistory } = createProject()
    await evaluateResult(0, createOrdersResult(1000, WARNING, PASSING), { runId: 20 })
    const before = readHistory()
    await evaluateResult(1, createOrdersResult(900, toPassingCheck(WARNING)), { runId: 10 })
    expect(readHistory()).toEqual(before)
  })

  test('of the command, that started first and saves last, does not clear a failure', async () => {
    const { evaluateResult } = createProject()
    await evaluateResult(0.01, [FAILING])
    await evaluateResult(0, [toPassingCheck(FAILING)])
    expect((await evaluateResult(2.1, [FAILING])).blockers[0].history).toMatchObject({
      trend: 'same',
      red_days: 2
    })
  })

  test('adds the checks that no newer run reported, as when an hourly run finishes before the weekly run', async () => {
    const { evaluateResult } = createProject('rules: [{ match: { tag: weekly }, required: 7d }]')
    expect(getVerdictLevel(await evaluateResult(0, [PASSING], { runId: 11 }))).toBe('no-go')
    const { notes } = await evaluateResult(0.1, [{ check_id: 'full', tags: ['weekly'], status: 'pass' }], {
      runId: 10
    })
    expect(notes).toEqual([expect.stringContaining('A newer run has updated the history')])
    expect(getVerdictLevel(await evaluateResult(0.2, [PASSING], { runId: 12 }))).toBe('go')
  })
})

test('ten outcomes of a check are kept, and a check or dataset that is absent for 90 days is pruned', async () => {
  const { evaluateResult, readHistory } = createProject()
  for (let day = 0; day < 40; day++) await evaluateResult(day, createOrdersResult(1000 + day))
  const { checks, datasets } = readHistory()
  expect([checks.get('orders.loaded').recentOutcomes.length, datasets.get('orders').rows.length]).toEqual([
    10, 36
  ])
  await evaluateResult(130, [{ check_id: 'other', status: 'pass' }])
  expect([[...readHistory().checks.keys()], readHistory().datasets.size]).toEqual([['other'], 0])
})
