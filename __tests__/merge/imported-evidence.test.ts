import { describe, expect, test } from '@jest/globals'
import { buildTableSql, buildDatabase } from '../support/data-files.ts'
import {
  createDbtTarget,
  getEvidenceBlockerNames,
  runGateOnFiles,
  selectFields
} from '../support/fixtures.ts'
import { getCheckIds, createProject } from '../support/history.ts'
import { buildShardReports, buildJsonReport } from '../support/shards.ts'
import { getMessages } from '../support/policy.ts'
import { FAILING, PASSING_RESULTS, PASSING } from '../support/records.ts'

const importReport = (report, files, options) =>
  runGateOnFiles({ 'report.json': report, 'dq-gate.yml': '{}', ...files }, 'report.json', options)
const MIXED_FIX = 'Remove reports from other runs, and merge each matrix in a separate step.'

describe('inconsistent or incomplete shard reports', () => {
  /** Each spec is a shard number, optionally followed by a commit. */
  async function mergeShards(shardSpecs) {
    const reports = shardSpecs.map(async (shardSpec, index) => {
      const [shard, commit] = shardSpec.split(' ')
      return [`${index}.json`, { ...(await buildJsonReport(PASSING_RESULTS, '.', { shard })), commit }]
    })
    return runGateOnFiles(Object.fromEntries(await Promise.all(reports)))
  }

  test.each([
    [
      ['1/2'],
      "No report was found for shard 2/2. Its job failed, was cancelled or uploaded no artifact. See the job's log, and rerun it."
    ],
    [
      ['1/1', '1/1'],
      'Expected one report for shard 1/1, found 2: 0.json, 1.json. Give each job a unique shard index, and remove reports from other runs.'
    ],
    [['1/10', '1/2'], `The shard reports disagree on the number of shards: 2, 10. ${MIXED_FIX}`],
    [
      ['1/2 0123456789', '2/2 abcdefabcd'],
      `The shard reports are from different commits: 0123456, abcdefa. ${MIXED_FIX}`
    ]
  ])('%j', async (shardSpecs, message) => {
    expect(getMessages((await mergeShards(shardSpecs)).blockers)).toEqual([message])
  })

  test('exclude reports with the same commit or no commit', async () => {
    expect((await mergeShards(['1/3 abc', '2/3 abc', '3/3'])).verdict).toBe('go')
  })

  test('are labelled by file name if they have the same shard index', async () => {
    expect(selectFields((await mergeShards(['1/1', '1/1'])).passed, 'source').flat()).toEqual([
      'checks.json (0.json)',
      'checks.json (1.json)'
    ])
  })
})

test("a shard's evidence blocker keeps its cause, and names the shard where file names repeat", async () => {
  const reports = await buildShardReports([{ 'checks.json': [] }, PASSING_RESULTS])
  expect(selectFields((await runGateOnFiles(reports)).blockers, 'subject', 'name', 'message')).toEqual([
    ['checks.json (shard 1/2)', 'no checks', expect.stringMatching(/^No check ran\./)]
  ])
})

test("a shard's configuration error has no subject", async () => {
  const reports = await buildShardReports([{ ...PASSING_RESULTS, 'dq-gate.yml': 'rulez: []' }])
  expect(selectFields((await runGateOnFiles(reports)).blockers, 'name', 'subject')).toEqual([
    ['bad settings', undefined]
  ])
})

test('an empty report blocks unless a note explains it', async () => {
  const report = await buildJsonReport({}, 'gone.json: skipped optional')
  expect((await importReport(report)).verdict).toBe('go')
  expect(getEvidenceBlockerNames(await importReport({ ...report, evidence_notes: [] }))).toEqual([
    'no checks'
  ])
})

test.each([
  ['dbt --empty', createDbtTarget('build', ({ result }) => (result.args.empty = true)), 'target'],
  ['an empty data file', { 'orders.csv': 'id\n', 'dq-gate.yml': { files: [{ path: 'orders.csv' }] } }, '']
])('zero rows of %s still block in the job that reads the report', async (_, files, results) => {
  expect(getEvidenceBlockerNames(await importReport(await buildJsonReport(files, results)))).toEqual([
    'zero rows'
  ])
})

test('zero rows that a shard allowed stay allowed, and are noted once', async () => {
  const report = await buildJsonReport({ 'a.json': [{ ...PASSING, total: 0 }] }, 'a.json: allow-empty')
  expect(await importReport(report)).toMatchObject({
    verdict: 'go',
    notes: ['From report.json: a.json: zero rows, which is allowed here.']
  })
})

test('tests that never ran are no evidence blocker once the failure before them blocks', async () => {
  const report = await buildJsonReport(createDbtTarget('warn-test-crashes'))
  const strict = { 'dq-gate.yml': { rules: [{ match: { engine: 'dbt' }, severity: 'error' }] } }
  expect(getEvidenceBlockerNames(await importReport(report))).toEqual(['tests never ran'])
  expect((await importReport(report, strict)).exitCode).toBe(1)
})

test('a dbt state selection is still partial in the job that reads its report', async () => {
  const report = await buildJsonReport(createDbtTarget('state-modified'), 'target: success')
  const policy = { 'dq-gate.yml': { rules: [{ match: { tag: 'core' }, required: true }] } }
  expect((await importReport(report, policy)).verdict).toBe('go')
})

test("a custom file's own ratchet flag is preserved in the report", async () => {
  const report = await buildJsonReport({ 'a.json': [{ ...FAILING, ratchet: true }] })
  expect((await importReport(report)).ratcheted).toHaveLength(1)
})

test('records are in the order of their files, whether they came in a report or not', async () => {
  const report = await buildJsonReport({ 'a.json': [{ ...PASSING, subject: 'ORDERS.id' }] })
  const files = {
    'report.json': report,
    'b.json': [PASSING],
    'dq-gate.yml': { datasets: { '*': { require: ['other'] } } }
  }
  expect((await runGateOnFiles(files, 'b.json\nreport.json')).passed[0]).toMatchObject({
    engine: 'gate',
    dataset: 'ORDERS'
  })
})

describe('a data file that the merging job checks again', () => {
  const createShopFiles = (rowCount) => ({
    'shop.sqlite': buildDatabase(
      buildTableSql('orders', rowCount) + buildTableSql('Items', 1) + buildTableSql('customers', 1)
    ),
    'dq-gate.yml': { files: [{ path: 'shop.sqlite' }] }
  })
  const revalidateFile = async (rowCount) =>
    importReport(await buildJsonReport(createShopFiles(2), ''), createShopFiles(rowCount))

  test('counts once if the result is the same', async () => {
    const { sources, notes } = await revalidateFile(2)
    expect(selectFields(sources, 'file').flat()).toEqual(['report.json', 'shop.sqlite'])
    expect(notes).toEqual([
      'From report.json: shop.sqlite was checked again here, with the same result.',
      'No history to compare with for shop.sqlite, so drift was not checked there.'
    ])
  })

  test('keeps both measurements if the rows differ', async () => {
    const orders = (await revalidateFile(3)).datasets.filter(({ name }) => name === 'orders')
    expect(selectFields(orders, 'source', 'rows')).toEqual([
      ['shop.sqlite', 3],
      ['shop.sqlite (report.json)', 2]
    ])
  })
})

test("an evidence blocker is kept if its message quotes another blocker's message", async () => {
  const report = await buildJsonReport({
    'a.json': [PASSING, { check_id: 'Checks passed on zero rows of', status: 'fine' }]
  })
  expect(getEvidenceBlockerNames(await importReport(report))).toEqual(['invalid record'])
})

test('an evidence blocker in one shard does not suppress a fix in another', async () => {
  const { evaluateFiles, evaluateResult } = createProject()
  await evaluateResult(0, [FAILING])
  const reports = await buildShardReports([{ 'a.json': [{ ...FAILING, status: 'pass' }] }, { 'b.json': [] }])
  expect(getCheckIds((await evaluateFiles(1, reports)).fixed)).toEqual([FAILING.check_id])
})

test('imported sources are sorted together with local ones', async () => {
  expect(
    selectFields((await importReport(await buildJsonReport(PASSING_RESULTS))).sources, 'file').flat()
  ).toEqual(['checks.json', 'report.json'])
})
