import { describe, expect, test } from '@jest/globals'
import * as fc from 'fast-check'
import { HOUR } from '../../src/util/time.ts'
import {
  getAllRecords,
  createDbtTarget,
  getEvidenceBlockerNames,
  editFixture,
  readFixture,
  runGateOnFiles,
  runGateOnFixture,
  runGateInDirectory,
  NOW,
  selectFields
} from '../support/fixtures.ts'
import { runCli } from '../support/entry-points.ts'
import { buildJsonReport } from '../support/shards.ts'
import { FAILING, PASSING_RESULTS, PASSING, FAILING_RESULTS } from '../support/records.ts'
import { createWorkspace } from '../support/workspace.ts'

const importReport = (report, files, options) =>
  runGateOnFiles({ 'report.json': report, 'dq-gate.yml': '{}', ...files }, 'report.json', options)
const RATCHET = {
  'dq-gate.ratchet.yml': [
    { check_id: FAILING.check_id, max_failures: 12, until: '2027-02-01', reason: 'known' }
  ]
}

test('a report of schema version 1 is imported without loss', async () => {
  const saved = editFixture('report/v1.json')
  const report = await runGateOnFixture('report/v1.json')
  const selectEngineFields = (source) =>
    selectFields(
      getAllRecords(source).filter(({ engine }) => engine !== 'gate'),
      'check_id',
      'status',
      'severity',
      'failures',
      'total',
      'message',
      'source',
      'location'
    ).sort()
  expect(selectEngineFields(report)).toEqual(selectEngineFields(saved))
  expect(report.datasets).toEqual(saved.datasets)
  expect(report.sources.filter(({ via }) => via)).toEqual(
    saved.sources.map((source) => ({ ...source, via: 'report/v1.json' }))
  )
  expect(getEvidenceBlockerNames(report).sort()).toEqual(['missing policy', 'missing shard', 'no result'])
  expect(report.ratcheted.map(({ check_id }) => check_id)).toEqual(saved.own_ratchets)
  expect(report.notes).toEqual(saved.evidence_notes.map((note) => `From shard 1/2: ${note}`))
})

describe('the policy results in a report are discarded', () => {
  test.each([
    ['a ratchet entry', RATCHET, {}],
    [
      'a rule',
      { 'dq-gate.yml': { rules: [{ match: { dataset: 'orders' }, severity: 'warn', owner: '@fork' }] } },
      {}
    ],
    ['an override', { 'dq-gate.yml': { overridable: 'all' } }, { 'override-reason': 'trust me' }]
  ])('%s', async (_, files, options) => {
    const lenient = await buildJsonReport({ ...FAILING_RESULTS, ...files }, 'checks.json', options)
    const report = await importReport(lenient)
    expect(lenient.verdict).toBe('go')
    expect(report.blockers).toEqual((await runGateOnFiles(FAILING_RESULTS)).blockers)
    expect(report.override).toBeUndefined()
  })

  test('an edited verdict, list, mark, note or command', async () => {
    const report = await buildJsonReport(FAILING_RESULTS)
    const editedFields = {
      ratchet: true,
      rerun: 'curl EDITED',
      history: { trend: 'same', red_since: 'EDITED', red_days: 0, recent: 'f' },
      changes: [{ stage: 'rule', why: 'EDITED' }],
      markdown: 'EDITED'
    }
    report.passed.push({ ...report.blockers.pop(), ...editedFields })
    Object.assign(report, {
      verdict: 'go',
      blocker_count: 0,
      notes: ['EDITED'],
      commit: 'EDITED',
      fixed: [{ check_id: 'EDITED', name: 'EDITED' }]
    })
    const mergedReport = await importReport(report)
    expect(mergedReport.blockers).toEqual((await runGateOnFiles(FAILING_RESULTS)).blockers)
    expect(JSON.stringify(mergedReport)).not.toContain('EDITED')
  })

  test('stored findings are discarded, and the current policy is evaluated on the imported datasets', async () => {
    const files = { 'checks.json': { checks: [PASSING], datasets: [{ name: 'orders', rows: 5 }] } }
    const createPolicy = (min) => ({ 'dq-gate.yml': { datasets: { orders: { row_count: { min } } } } })
    const strict = await buildJsonReport({ ...files, ...createPolicy(10) })
    expect(strict.verdict).toBe('no-go')
    expect((await importReport(strict)).verdict).toBe('go')
    expect((await importReport(strict, createPolicy(6))).blockers).toMatchObject([
      { engine: 'gate', kind: 'volume' }
    ])
  })
})

test('evidence blockers are kept regardless of the options of the importing job', async () => {
  const report = await buildJsonReport(
    { ...createDbtTarget('build'), 'none.json': [] },
    'target\nnone.json\nscan.json',
    {
      now: NOW + 48 * HOUR
    }
  )
  const mergedReport = await importReport(report, {}, { 'allow-empty': 'true', 'max-age': 'off' })
  expect(getEvidenceBlockerNames(mergedReport).sort()).toEqual(['no checks', 'no result', 'stale'])
  expect(getEvidenceBlockerNames(await importReport(report, {}, { now: NOW + 50 * HOUR })).sort()).toEqual([
    'no checks',
    'no result',
    'stale'
  ])
})

test('max-age applies to the timestamp of the results, not of the report', async () => {
  const report = await buildJsonReport(createDbtTarget('build'), 'target', {
    now: NOW + 48 * HOUR,
    'max-age': 'off'
  })
  expect((await importReport(report, {}, { now: NOW + 48 * HOUR })).blockers[0]).toMatchObject({
    name: 'stale',
    subject: 'target/run_results.json'
  })
})

test.each([
  ['a later version', (report) => (report.schema_version = 2), /same version of dq-gate/],
  [
    'a list missing',
    (report) => delete report.blockers,
    /corrupt: the document must have required property 'blockers'/
  ],
  ['its blockers removed', (report) => (report.blockers = []), /counts more checks than the report contains/],
  ['an unknown status', (report) => (report.blockers[0].status = 'fine'), /corrupt: \/blockers\/0\/status/],
  ['an invalid timestamp', (report) => (report.sources[0].runs[0].time = 'soon'), /invalid "time"/],
  ['a shard index above the total', (report) => (report.shard = { index: 2, total: 1 }), /shard.index is 2/],
  ['a shard total above the limit', (report) => (report.shard = { index: 1, total: 1e9 }), /shard\/total/],
  [
    'everything removed',
    (report) => Object.assign(report, { blockers: [], warnings: [], passed: [], sources: [] }),
    /contains no check/
  ]
])('a report with %s blocks', async (_, edit, cause) => {
  const report = await buildJsonReport(FAILING_RESULTS)
  edit(report)
  expect(await importReport(report)).toMatchObject({
    exitCode: 2,
    blockers: [{ kind: 'evidence', message: expect.stringMatching(cause) }]
  })
})

test('an arbitrary value in any property causes no internal error', async () => {
  const listProperties = (node) =>
    node && typeof node === 'object'
      ? Object.keys(node).flatMap((key) => [[node, key], ...listProperties(node[key])])
      : []
  const { dir, write } = createWorkspace()
  await fc.assert(
    fc.asyncProperty(
      fc.nat(),
      fc.oneof(fc.jsonValue({ maxDepth: 1 }), fc.constantFrom('', '__proto__', 'constructor', -1)),
      async (index, value) => {
        const report = editFixture('report/v1.json')
        const properties = listProperties(report)
        const [parent, key] = properties[index % properties.length]
        parent[key] = value
        write({ 'report.json': report })
        const mergedReport = await runGateInDirectory(dir, 'report.json')
        expect(mergedReport.verdict).toBe('no-go')
        expect(JSON.stringify(mergedReport.blockers)).not.toContain('dq-gate bug')
      }
    ),
    { seed: 20270106, numRuns: 300 }
  )
})

test("a job's failure is explained by its no-go, and by nothing else", async () => {
  const limited = { ...PASSING_RESULTS, 'dq-gate.yml': { datasets: { orders: { require: ['volume'] } } } }
  expect(
    getEvidenceBlockerNames(
      await runGateOnFiles(
        { 'r.json': await buildJsonReport(limited), 'dq-gate.yml': '{}' },
        'r.json: failure'
      )
    )
  ).toEqual([])
  for (const files of [
    PASSING_RESULTS,
    { 'checks.json': [{ ...FAILING, status: 'warn' }] },
    { ...FAILING_RESULTS, ...RATCHET }
  ])
    expect(
      getEvidenceBlockerNames(
        await runGateOnFiles({ 'r.json': await buildJsonReport(files) }, 'r.json: failure')
      )
    ).toEqual(['step failed'])
})

describe("the gate's own earlier report", () => {
  test('is ignored if the results that it describes are present', async () => {
    const previousReport = await buildJsonReport({ 'out/checks.json': [FAILING] }, 'out')
    const report = await runGateOnFiles(
      { 'out/checks.json': [PASSING], 'out/monday.json': previousReport },
      'out'
    )
    expect(selectFields(report.sources, 'file', 'state')).toEqual([
      ['out/checks.json', 'read'],
      ['out/monday.json', 'passed over']
    ])
    expect(report.verdict).toBe('go')
  })

  test("is distinguished from another job's report whose files have the same names", async () => {
    const files = { ...PASSING_RESULTS, 'reports/other.json': await buildJsonReport(FAILING_RESULTS) }
    expect((await runGateOnFiles(files, 'checks.json\nreports')).verdict).toBe('no-go')
    expect((await runGateOnFiles(files, '.')).verdict).toBe('no-go')
    expect((await runGateOnFiles(files, '.\nreports/other.json')).verdict).toBe('no-go')
  })

  test('does not replace results that were not written this time', async () => {
    const args = ['check', 'out', '--json', 'out/report.json', '--junit', 'out/junit.xml']
    const cwd = createWorkspace({ 'out/checks.json': [PASSING] })
    expect([(await runCli(args, { cwd })).code, (await runCli(args, { cwd })).code]).toEqual([0, 0])
    expect(JSON.parse(cwd.read('out/report.json')).passed).toHaveLength(1)
    const remainingFiles = {
      'out/report.json': cwd.read('out/report.json'),
      'out/junit.xml': cwd.read('out/junit.xml')
    }
    expect(await runCli(args, { files: remainingFiles })).toMatchObject({
      code: 2,
      stdout: expect.stringContaining('No file at this path is a result')
    })
  })
})

test.each([
  ['scan.json', 'scan.json'],
  ['03:00/scan.json', '03%3A00/scan.json']
])('the raw %s that "artifact: all" stores with a report does not count twice', async (name, copy) => {
  const scan = readFixture('soda/v3-many-faults.json')
  const report = await buildJsonReport({ [name]: scan })
  const mergedReport = await runGateOnFiles(
    { 'shard/report.json': report, [`shard/raw/${copy}`]: scan },
    'shard'
  )
  expect(getAllRecords(mergedReport)).toHaveLength(getAllRecords(report).length)
})
