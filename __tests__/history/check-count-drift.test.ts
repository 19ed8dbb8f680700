import { rmSync } from 'node:fs'
import { describe, expect, test } from '@jest/globals'
import { proposeGlobs } from '../../src/evaluation/drift/propose-globs.ts'
import { decodeHistory } from '../../src/history/codec.ts'
import { createProject, getCheckIds, getNightlyRunTime, OVERRIDE, PULL_REQUEST } from '../support/history.ts'

const FINDING_ID = 'gate.removed_checks.1'
const createPasses = (count, prefix = 'shop.check', engine = 'custom') =>
  Array.from({ length: count }, (_, index) => ({ check_id: `${prefix}_${index}`, engine, status: 'pass' }))
const formatEntry = (globs) =>
  JSON.stringify({ expected_changes: [{ removed_checks: globs, until: '2027-12-31', reason: 'retired' }] })

async function createProjectWith(checks, policy) {
  const project = createProject(policy)
  await project.evaluateResult(0, checks)
  return project
}

test.each([
  [10, []],
  [9, [FINDING_ID]]
])('20 checks become %i', async (count, expectedIds) => {
  const { evaluateResult } = await createProjectWith(createPasses(20))
  expect(getCheckIds((await evaluateResult(1, createPasses(count), PULL_REQUEST)).blockers)).toEqual(
    expectedIds
  )
})

test('the loss blocks on every run, beyond the retention period, until the checks return', async () => {
  const { evaluateResult } = await createProjectWith(createPasses(20), 'only_new: true')
  for (const day of [1, 2, 100, 101])
    expect((await evaluateResult(day, createPasses(3))).blockers).toMatchObject([
      {
        kind: 'drift',
        message:
          '3 checks ran, fewer than half of the 20 in the last accepted run. Restore the checks, or set "partial" if only part of the project ran (out.json)'
      }
    ])
  expect((await evaluateResult(101.5, createPasses(3), PULL_REQUEST)).exitCode).toBe(1)
  expect(await evaluateResult(102, createPasses(20))).toMatchObject({
    verdict: 'go',
    fixed: [{ check_id: FINDING_ID }]
  })
  expect((await evaluateResult(103, createPasses(20))).passed).toHaveLength(20)
})

test.each([
  ['a partial run', createPasses(3), { partial: 'true' }, 0],
  ['an empty run with allow-empty', [], { 'allow-empty': 'true' }, 0],
  ['a run with an evidence blocker', createPasses(3), { results: 'out.json: cancelled' }, 2]
])('%s is not compared and is no baseline', async (_, checks, options, exitCode) => {
  const { evaluateResult } = await createProjectWith(createPasses(20))
  const report = await evaluateResult(1, { checks }, options)
  expect([report.exitCode, getCheckIds(report.blockers).includes(FINDING_ID)]).toEqual([exitCode, false])
  expect((await evaluateResult(2, createPasses(3))).exitCode).toBe(1)
})

test.each([OVERRIDE, { 'fail-on': 'never' }])('%j accepts the new count', async (options) => {
  const { evaluateResult } = await createProjectWith(createPasses(20))
  expect((await evaluateResult(1, createPasses(3), options)).exitCode).toBe(0)
  expect((await evaluateResult(2, createPasses(3))).verdict).toBe('go')
})

test('checks that are skipped without a cause count as absent', async () => {
  const { evaluateResult } = await createProjectWith(createPasses(20))
  const checks = createPasses(20).map((check, index) => (index < 9 ? check : { ...check, status: 'skipped' }))
  expect((await evaluateResult(1, checks)).exitCode).toBe(1)
})

test('an older run does not replace the baseline', async () => {
  const { evaluateResult } = createProject()
  await evaluateResult(0, createPasses(20), { runId: 5 })
  await evaluateResult(1, createPasses(10), { runId: 4 })
  expect((await evaluateResult(2, createPasses(9), { runId: 6 })).exitCode).toBe(1)
})

test('a lost engine blocks, unless its line is optional', async () => {
  const files = { 'out/a.json': createPasses(20), 'out/b.json': createPasses(1, 'other', 'pytest') }
  const evaluateLoss = async (results) => {
    const { evaluateFiles, cwd } = createProject()
    await evaluateFiles(0, files, { results })
    rmSync(cwd.path('out/b.json'))
    return (await evaluateFiles(1, { 'out/a.json': createPasses(20) }, { results: `./${results}` })).blockers
  }
  expect(await evaluateLoss('out')).toMatchObject([
    {
      message: expect.stringMatching(/^No check of pytest ran/),
      expected_changes: [{ removed_checks: ['other_0'] }]
    }
  ])
  expect(await evaluateLoss('out/a.json\nout/b.json: optional')).toEqual([])
})

test('runs with other results lines have their own baseline, and dates in a path are ignored', async () => {
  const { evaluateFiles } = createProject()
  const evaluateCount = async (day, path, count) =>
    getCheckIds((await evaluateFiles(day, { [path]: createPasses(count) })).blockers)
  expect(await evaluateCount(0, 'full/2027-01-04/out.json', 100)).toEqual([])
  expect(await evaluateCount(1, 'hourly.json', 4)).toEqual([])
  expect(await evaluateCount(2, 'full/2027-01-06/out.json', 4)).toEqual([FINDING_ID])
  expect(await evaluateCount(3, 'hourly.json', 4)).toEqual([])
  expect(await evaluateCount(4, 'hourly.json', 1)).toEqual(['gate.removed_checks.2'])
})

test('an added results line does not start a new baseline', async () => {
  const { evaluateFiles } = await createProjectWith(createPasses(20))
  const getBlockerIds = async (count) =>
    getCheckIds(
      (await evaluateFiles(1, { 'out.json': createPasses(count), 'new.json': createPasses(1, 'new') }))
        .blockers
    )
  expect([await getBlockerIds(3), await getBlockerIds(20)]).toEqual([[FINDING_ID], []])
})

test.each([
  [10, []],
  [
    9,
    [
      'No stored run has these results lines, so the check count of 9 is not compared with the 20 of out.json. If a line was changed, confirm that no result was lost.'
    ]
  ]
])('a changed results line with %i of 20 checks has the notes %j', async (count, expectedNotes) => {
  const { evaluateFiles } = await createProjectWith(createPasses(20))
  const { verdict, notes } = await evaluateFiles(1, { 'new.json': createPasses(count) })
  expect([verdict, notes]).toEqual(['go', expectedNotes])
})

describe('dbt selections', () => {
  const createRunResults = (day, testCount, args, prefix = 'a') => ({
    metadata: {
      dbt_schema_version: 'https://schemas.getdbt.com/dbt/run-results/v6.json',
      generated_at: new Date(getNightlyRunTime(day)).toISOString()
    },
    args: { which: 'build', ...args },
    results: Array.from({ length: testCount }, (_, index) => ({
      unique_id: `test.shop.${prefix}${index}`,
      status: 'pass'
    }))
  })

  test('an hourly subset and a full run share a history', async () => {
    const { evaluateResult } = createProject()
    const getVerdict = async (day, count, args) =>
      (await evaluateResult(day, createRunResults(day, count, args))).verdict
    expect(await getVerdict(0, 100, {})).toBe('go')
    expect(await getVerdict(1, 10, { select: ['tag:hourly', 'orders'] })).toBe('go')
    expect(await getVerdict(2, 10, { exclude: ['tag:slow'] })).toBe('go')
    expect(await getVerdict(3, 4, { select: ['orders tag:hourly'] })).toBe('no-go')
    expect(await getVerdict(4, 10, {})).toBe('no-go')
    expect(await getVerdict(5, 100, {})).toBe('go')
  })

  test.each([
    ['without a recorded selection', () => 'target'],
    ['after a change of the results line', (day) => `target-${'abc'[day]}`]
  ])('%s, the manifest distinguishes a subset from removed tests', async (_, getDirectory) => {
    const { evaluateFiles } = createProject()
    const getVerdict = async (day, testCount, definedCount) => {
      const { metadata, results } = createRunResults(day, definedCount, {})
      const manifest = {
        metadata: { ...metadata, dbt_schema_version: 'https://schemas.getdbt.com/dbt/manifest/v12.json' },
        nodes: Object.fromEntries(
          results.map(({ unique_id }) => [unique_id, { unique_id, resource_type: 'test' }])
        )
      }
      const files = {
        [`${getDirectory(day)}/run_results.json`]: createRunResults(day, testCount, {}),
        [`${getDirectory(day)}/manifest.json`]: manifest
      }
      return (await evaluateFiles(day, files)).verdict
    }
    expect([await getVerdict(0, 20, 20), await getVerdict(1, 3, 20), await getVerdict(2, 3, 3)]).toEqual([
      'go',
      'go',
      'no-go'
    ])
  })

  test('the loss of one of two invocations in a directory blocks', async () => {
    const { evaluateFiles, cwd } = createProject()
    const createFiles = (day) => ({ 'out/a/run_results.json': createRunResults(day, 2, { select: ['a'] }) })
    const otherFile = { 'out/b/run_results.json': createRunResults(0, 20, { select: ['b'] }, 'b') }
    await evaluateFiles(0, { ...createFiles(0), ...otherFile }, { results: 'out' })
    rmSync(cwd.path('out/b'), { recursive: true })
    expect((await evaluateFiles(1, createFiles(1), { results: 'out' })).exitCode).toBe(1)
  })
})

test("a job that re-evaluates one report uses the baseline of that report's lines", async () => {
  const { evaluateResult, evaluateFiles } = await createProjectWith(createPasses(20))
  const report = await evaluateResult(1, createPasses(3), { ...PULL_REQUEST, state: '' })
  const { blockers } = await evaluateFiles(1, { 'fork/report.json': report }, PULL_REQUEST)
  expect([report.verdict, getCheckIds(blockers)]).toEqual(['go', [FINDING_ID]])
})

describe('removed_checks', () => {
  const CHECKS = [...createPasses(6), ...createPasses(30, 'shop.legacy')]

  test('the proposed entry passes, and the remaining checks become the baseline', async () => {
    const { evaluateResult, cwd } = await createProjectWith(CHECKS)
    const { blockers } = await evaluateResult(1, createPasses(6))
    expect(blockers).toMatchObject([{ expected_changes: [{ removed_checks: ['shop.legacy_*'] }] }])
    cwd.write({ 'dq-gate.yml': formatEntry('shop.legacy_*') })
    expect((await evaluateResult(2, createPasses(6))).notes).toEqual([
      'Expected change in the set of checks: retired (dq-gate.yml:1). The new measurement becomes the baseline, so the entry can be removed.'
    ])
    cwd.write({ 'dq-gate.yml': '' })
    expect((await evaluateResult(3, createPasses(6))).verdict).toBe('go')
  })

  test.each([
    ['*LEGACY*', 3, 'go'],
    ['*legacy*', 2, 'no-go'],
    ['*legacy_1*', 6, 'no-go'],
    ['shop.check_*', 6, 'no-go']
  ])('%s with %i other checks left: %s', async (glob, count, verdict) => {
    const { evaluateResult } = await createProjectWith(CHECKS, formatEntry(glob))
    expect((await evaluateResult(1, createPasses(count))).verdict).toBe(verdict)
  })

  test('the proposed globs match no present id, however many they are', () => {
    const absentIds = Array.from({ length: 30 }, (_, index) => `shop.check_${index}`).sort()
    expect(proposeGlobs(absentIds, ['shop.check_99'])).toEqual(absentIds)
  })

  test.each([
    [['a.old.x', 'a.old.y'], ['a.new.x'], ['a.old.*']],
    [['a.OLD.x', 'a.OLD.y'], ['a.old.z'], ['a.OLD.x', 'a.OLD.y']],
    [['a.count(*) > 0'], ['a.count(id) > 0'], ['a.count(?) > 0']]
  ])('%j beside %j are proposed as %j', (absentIds, presentIds, expectedGlobs) => {
    expect(proposeGlobs(absentIds, presentIds)).toEqual(expectedGlobs)
  })
})

test('a history without check sets opens, and one with an inconsistent set is damaged', async () => {
  const { evaluateResult, cwd } = await createProjectWith(createPasses(20))
  const { check_sets, ...state } = JSON.parse(cwd.read('state.json'))
  expect(check_sets).toMatchObject([{ id: 1, lines: ['out.json'], checks: [20] }])
  expect(decodeHistory(JSON.stringify({ ...state, check_sets: [{ ...check_sets[0], checks: [3] }] }))).toBe(
    'is damaged ("check_sets" describes 3 checks; expected 20)'
  )
  cwd.write({ 'state.json': state })
  expect((await evaluateResult(1, createPasses(20))).verdict).toBe('go')
  expect((await evaluateResult(2, createPasses(3))).verdict).toBe('no-go')
})
