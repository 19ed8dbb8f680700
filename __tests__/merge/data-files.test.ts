import { readFileSync } from 'node:fs'
import { DatabaseSync } from 'node:sqlite'
import { expect, test } from '@jest/globals'
import { runGate } from '../../src/pipeline/run.ts'
import {
  getEvidenceBlockerNames,
  runGateOnFiles,
  runGateInDirectory,
  NOW,
  selectFields
} from '../support/fixtures.ts'
import { getClockVariables, runCli } from '../support/entry-points.ts'
import { buildJsonReport } from '../support/shards.ts'
import { createWorkspace } from '../support/workspace.ts'

const CSV = { 'orders.csv': 'id,email\n1,\n2,b\n' }
const createCsvPolicy = (entry, test) => ({
  'dq-gate.yml': {
    files: [{ path: 'orders.csv', tests: [{ type: 'not_null', columns: ['email'], ...test }], ...entry }]
  }
})
const PUBLISHED = createCsvPolicy({ publish: 'site/orders.csv' }, { severity: 'warn' })
const createShardFiles = async (files) => ({
  'report.json': await buildJsonReport(files, '', { shard: '1/1' })
})

function createDatabase(rowCount) {
  const path = createWorkspace().path('shop.sqlite')
  const db = new DatabaseSync(path)
  db.exec(`CREATE TABLE orders (id); INSERT INTO orders VALUES ${Array(rowCount).fill('(1)').join()}`)
  db.close()
  return readFileSync(path)
}

test('a shard publishes nothing; the merging job does, and counts each failure once', async () => {
  const shard = createWorkspace({ ...CSV, ...PUBLISHED })
  const report = await runGateInDirectory(shard.dir, '', { shard: '1/1' })
  expect([report.verdict, shard.has('site/orders.csv')]).toEqual(['go', false])

  const mergeWorkspace = createWorkspace({ ...CSV, ...PUBLISHED, 'report.json': report })
  const merged = await runGateInDirectory(mergeWorkspace.dir, 'report.json')
  expect(selectFields(merged.warnings, 'source', 'failures')).toEqual([['orders.csv', 1]])
  expect(mergeWorkspace.read('site/orders.csv')).toBe(CSV['orders.csv'])
})

test("a clean file in the merging job does not hide a shard's failure at the same path", async () => {
  const files = {
    ...(await createShardFiles({ ...CSV, ...createCsvPolicy() })),
    ...createCsvPolicy(),
    'orders.csv': 'id,email\n1,a\n2,b\n'
  }
  expect(selectFields((await runGateOnFiles(files, 'report.json')).blockers, 'source')).toEqual([
    ['orders.csv (shard 1/1)']
  ])
})

test('a report replaces an absent file, unless this job must publish the file', async () => {
  const { dir } = createWorkspace({ ...(await createShardFiles({ ...CSV, ...PUBLISHED })), ...PUBLISHED })
  const { report } = await runGate({ results: 'report.json' }, { cwd: dir, now: NOW, isPullRequest: true })
  expect(report).toMatchObject({ verdict: 'go', warnings: [{ name: 'not_null' }] })
  expect(getEvidenceBlockerNames(await runGateInDirectory(dir, 'report.json'))).toEqual(['unreadable'])
})

test("a shard's drift from the published file still blocks after the merge", async () => {
  const shard = await createShardFiles({
    'shop.sqlite': createDatabase(5),
    'site/shop.sqlite': createDatabase(100),
    'dq-gate.yml': { files: [{ path: 'shop.sqlite', publish: 'site/shop.sqlite' }] }
  })
  expect(
    selectFields(
      (await runGateOnFiles({ ...shard, 'dq-gate.yml': '{}' }, 'report.json')).blockers,
      'kind',
      'subject'
    )
  ).toEqual([['drift', 'orders']])
})

test('a corrupt file whose rows were not tested blocks, even if the merging job tolerates the corruption', async () => {
  const shard = await createShardFiles({
    'shop.sqlite': 'no database',
    'dq-gate.yml': { files: [{ path: 'shop.sqlite' }] }
  })
  const lenient = { 'dq-gate.yml': { rules: [{ match: { engine: 'file' }, severity: 'warn' }] } }
  expect(getEvidenceBlockerNames(await runGateOnFiles({ ...shard, ...lenient }, 'report.json'))).toEqual([
    'tests never ran'
  ])
})

test('a report can be ratcheted without its data file', async () => {
  const policy = createCsvPolicy({ publish: 'site/orders.csv' })
  const files = { ...(await createShardFiles({ ...CSV, ...policy })), ...policy }
  const { stdout } = await runCli(['ratchet', 'report.json', '--reason', 'known'], {
    files,
    env: getClockVariables(NOW)
  })
  expect(stdout).toContain('1 change.')
})
