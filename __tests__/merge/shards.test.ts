import { expect, test } from '@jest/globals'
import { runGate } from '../../src/pipeline/run.ts'
import { setUpNotifiers } from '../support/notifications.ts'
import {
  createDbtTarget,
  getEvidenceBlockerNames,
  editFixture,
  runGateOnFiles,
  runGateInDirectory,
  NOW,
  selectFields
} from '../support/fixtures.ts'
import { buildShardReports, buildJsonReport } from '../support/shards.ts'
import { FAILING, PASSING_RESULTS, PASSING, FAILING_RESULTS } from '../support/records.ts'
import { createWorkspace } from '../support/workspace.ts'

const mergeReports = (reports, files, options) => runGateOnFiles({ ...reports, ...files }, 'reports', options)
const createFailingResults = (failures) => ({ 'checks.json': [{ ...FAILING, failures }] })
const createRatchetFile = (max_failures) => ({
  'dq-gate.ratchet.yml': [{ check_id: FAILING.check_id, max_failures, until: '2027-02-01', reason: 'known' }]
})

test('a pass on one shard does not hide a failure in the same file of another', async () => {
  const report = await mergeReports(
    await buildShardReports([{ 'checks.json': [{ ...FAILING, status: 'pass' }] }, createFailingResults(3)])
  )
  expect(selectFields([...report.passed, ...report.blockers], 'status', 'source', 'repeat_of')).toEqual([
    ['pass', 'checks.json (shard 1/2)', FAILING.check_id],
    ['fail', 'checks.json (shard 2/2)', FAILING.check_id]
  ])
})

test('max_failures applies to the sum over the shards', async () => {
  const reports = await buildShardReports(
    [3, 4].map((failures) => ({ ...createFailingResults(failures), ...createRatchetFile(6) }))
  )
  expect(Object.values(reports).map(({ verdict }) => verdict)).toEqual(['go', 'go'])
  expect((await mergeReports(reports, createRatchetFile(6))).blockers).toHaveLength(2)
  expect((await mergeReports(reports, createRatchetFile(7))).verdict).toBe('go')
})

test("a newer run on one shard does not supersede another shard's, which may be of another warehouse", async () => {
  const createStory = (name, hour) => ({
    [`stories/orders_silver/2027-01-05/run_${hour}-00-00.json`]: editFixture(
      `odibi/${name}.json`,
      (document) => (document.started_at = `2027-01-05T${hour}:00:00Z`)
    )
  })
  expect(
    (await mergeReports(await buildShardReports([createStory('gate-abort', 10), createStory('pass', 11)])))
      .blockers
  ).toMatchObject([{ name: 'gate' }])
})

test('a volume check on one shard allows zero rows on another', async () => {
  const empty = { 'a.json': [{ ...PASSING, total: 0 }] }
  const volume = { 'b.json': [{ check_id: 'rows', subject: 'orders', status: 'pass', kind: 'volume' }] }
  expect(
    getEvidenceBlockerNames(await mergeReports(await buildShardReports([empty, PASSING_RESULTS])))
  ).toEqual(['zero rows'])
  expect(getEvidenceBlockerNames(await mergeReports(await buildShardReports([empty, volume])))).toEqual([])
})

test('dbt tests skipped after a failure block once the merging job tolerates it', async () => {
  const reports = await buildShardReports([createDbtTarget('errors'), PASSING_RESULTS])
  const lenient = { 'dq-gate.yml': { rules: [{ match: { engine: 'dbt' }, severity: 'warn' }] } }
  expect(getEvidenceBlockerNames(await mergeReports(reports))).toEqual([])
  expect(getEvidenceBlockerNames(await mergeReports(reports, lenient))).toEqual(['tests never ran'])
})

test('a shard may lack what the policy requires, and the merged run may not', async () => {
  const policy = { 'dq-gate.yml': { rules: [{ match: { check_id: 'elsewhere' }, required: true }] } }
  const reports = await buildShardReports([{ ...PASSING_RESULTS, ...policy }])
  expect(Object.values(reports)).toMatchObject([{ verdict: 'go' }])
  expect((await mergeReports(reports, policy)).blockers).toMatchObject([{ name: 'required' }])
})

test.each([
  ['a shard without a report', ['1/3', '3/3'], [['shard 2/3', 'missing shard']]],
  ['two reports of one shard', ['1/2', '1/2', '2/2'], [['shard 1/2', 'repeated shard']]],
  ['shards that disagree on the total', ['1/2', '2/2', '3/3'], [['shards', 'mixed shards']]]
])('%s blocks', async (_, shards, expected) => {
  const reports = await Promise.all(
    shards.map(async (shard, index) => [
      `reports/${index}.json`,
      await buildJsonReport(PASSING_RESULTS, '.', { shard })
    ])
  )
  const report = await mergeReports(Object.fromEntries(reports))
  expect(selectFields(report.blockers, 'subject', 'name')).toEqual(expected)
  expect(report.exitCode).toBe(2)
})

test("a shard's report of another commit blocks", async () => {
  const reports = await buildShardReports([PASSING_RESULTS, PASSING_RESULTS])
  Object.values(reports).forEach((report, index) => (report.commit = `commit${index}`))
  expect(getEvidenceBlockerNames(await mergeReports(reports))).toEqual(['mixed shards'])
})

test('a shard with a configuration error or no results is named with the cause', async () => {
  const reports = await buildShardReports(
    [{ ...PASSING_RESULTS, 'dq-gate.yml': 'rulez: []' }, PASSING_RESULTS, {}],
    {
      results: 'checks.json'
    }
  )
  expect(selectFields((await mergeReports(reports)).blockers, 'name', 'source').sort()).toEqual([
    ['bad settings', 'shard 1/3'],
    ['no result', 'shard 3/3']
  ])
})

test.each(['0/3', '4/3', '3', '/3', '1/', 'a/b', '1/1001'])('the shard %s is rejected', async (shard) => {
  expect((await runGateOnFiles(PASSING_RESULTS, '.', { shard })).blockers).toMatchObject([
    { name: 'bad settings', message: expect.stringContaining('i counts from 1') }
  ])
})

test('a shard neither reads nor writes the history', async () => {
  const cwd = createWorkspace({
    ...PASSING_RESULTS,
    'damaged.state': 'x',
    'dq-gate.yml': { max_red_days: 7 }
  })
  for (const state of ['damaged.state', 'new.state'])
    expect((await runGateInDirectory(cwd.dir, 'checks.json', { shard: '1/1', state })).verdict).toBe('go')
  expect(cwd.has('new.state')).toBe(false)
})

test('the merging job keeps the history, and records no fix from a shard with an evidence blocker', async () => {
  const cwd = createWorkspace()
  const fixed = { 'out/checks.json': [{ ...FAILING, status: 'pass' }] }
  const mergeWithHistory = async (files, results) => {
    cwd.write(await buildShardReports([files], { results }))
    return (await runGateInDirectory(cwd.dir, 'reports', { state: 'history.state' })).fixed
  }
  await mergeWithHistory(FAILING_RESULTS, '.')
  expect(await mergeWithHistory(fixed, 'out: cancelled')).toEqual([])
  expect(await mergeWithHistory(fixed, 'out: success')).toMatchObject([{ check_id: FAILING.check_id }])
})

test('the merging job records a fix for a failed model that now builds', async () => {
  const cwd = createWorkspace()
  const broken = createDbtTarget('errors')
  const repaired = createDbtTarget('errors', ({ result, row }) => {
    row('model.real.bad_col').status = 'success'
    result.metadata.generated_at = '2027-01-05T17:59:00Z'
  })
  let report
  for (const files of [broken, repaired]) {
    cwd.write(await buildShardReports([files]))
    report = await runGateInDirectory(cwd.dir, 'reports', { state: 'history.state' })
  }
  expect(report.fixed).toMatchObject([{ check_id: 'dbt.model.real.bad_col' }])
})

test.each([[{}], [{ partial: 'false' }]])(
  'a shard given %j defers requirements that need the history to the merging job',
  async (options) => {
    const policy = {
      'dq-gate.yml': {
        rules: [{ match: { tag: 'full_table' }, required: '7d' }],
        datasets: {
          orders: { row_count: { change_threshold: 0.1 }, schema: 'exact' },
          elsewhere: { freshness: '1h' }
        }
      }
    }
    const reports = await buildShardReports([{ ...PASSING_RESULTS, ...policy }], options)
    expect(Object.values(reports)).toMatchObject([{ verdict: 'go' }])
    expect(selectFields((await mergeReports(reports, policy)).blockers, 'name').flat()).toEqual(
      expect.arrayContaining(['required', 'freshness'])
    )
  }
)

test.each([
  ['1/2', 0],
  ['0/2', 0],
  [' ', 1]
])('a no-go with the shard %j sends %i alerts of each kind', async (shard, expectedCount) => {
  const { runGate: runNotifyingGate, cwd, slack, pagerDuty } = await setUpNotifiers({})
  cwd.write(FAILING_RESULTS)
  expect((await runNotifyingGate(0, undefined, { options: { shard } })).report.verdict).toBe('no-go')
  expect([slack.messages.length, pagerDuty.requests('POST *').length]).toEqual([expectedCount, expectedCount])
  expect(cwd.has('state.json')).toBe(expectedCount > 0)
})

test('a dbt test that no shard selected is reported as removed only if the manifest lacks it', async () => {
  const cwd = createWorkspace(createDbtTarget('build'))
  await runGateInDirectory(cwd.dir, 'target', { state: 'history.state' })
  const getRelaxationNotes = async (isDeleted) => {
    const target = createDbtTarget('build', ({ result, manifest, row }) => {
      const test = row('test.real.unique_dirty_id')
      result.results = result.results.filter((resultRow) => resultRow !== test)
      if (isDeleted) delete manifest.nodes[test.unique_id]
    })
    cwd.write(await buildShardReports([target]))
    const { report } = await runGate(
      { results: 'reports', state: 'history.state' },
      { cwd: cwd.dir, now: NOW, isPullRequest: true }
    )
    return report.relaxation_notes ?? []
  }
  expect(await getRelaxationNotes(false)).toEqual([])
  expect(await getRelaxationNotes(true)).toEqual([
    `This pull request may loosen the gate: 1 check removed (unique on dirty.id).`
  ])
})
