import { expect, test } from '@jest/globals'
import { decodeHistory, encodeHistory } from '../../src/history/codec.ts'
import { runGate } from '../../src/pipeline/run.ts'
import { runCli } from '../support/entry-points.ts'
import {
  createDbtTarget,
  getAllRecords,
  NOW,
  readFixture,
  runGateOnFiles,
  selectFields,
  sortBySubject
} from '../support/fixtures.ts'
import { createWorkspace } from '../support/workspace.ts'

const RATCHET_FILE = 'dq-gate.ratchet.yml'
const readStoredFile = (name) => readFixture(`release-1.0/${name}`)
const STORED_REPORT = JSON.parse(readStoredFile('report.json'))

/** The inputs of the run that wrote the stored files. */
const RESULTS = ['target/run_results.json', 'suite.json', 'v3-freshness.json', 'jest.xml']
const ENGINE_FILES = {
  ...createDbtTarget('build'),
  'suite.json': readFixture('gx/suite.json'),
  'v3-freshness.json': readFixture('soda/v3-freshness.json'),
  'jest.xml': readFixture('junit/jest.xml')
}
const DATA_FILES = {
  'orders.csv': 'id,amount\n1,5\n2,6\n3,7\n4,-1\n',
  'dq-gate.yml': {
    files: [
      {
        path: 'orders.csv',
        publish: 'site/orders.csv',
        quarantine: 'rejected.csv',
        tests: [{ type: 'range', column: 'amount', min: 0, on_fail: 'quarantine' }]
      }
    ]
  }
}

const runGateOnResults = (files, options) =>
  runGateOnFiles({ ...ENGINE_FILES, ...files }, RESULTS.join('\n'), { 'max-age': 'off', ...options })
const getSortedIds = (records) => records.map(({ check_id }) => check_id).sort()

test('each entry of the ratchet file applies to its check, and tolerates it if the count is comparable', async () => {
  const report = await runGateOnResults({ [RATCHET_FILE]: readStoredFile(RATCHET_FILE) })
  const failures = [...report.blockers, ...report.warnings, ...report.ratcheted]
  expect(getSortedIds(failures)).toEqual(getSortedIds(STORED_REPORT.ratcheted))
  for (const failure of failures) expect(JSON.stringify(failure)).toContain(RATCHET_FILE)
  expect(report.ratcheted.map(({ engine }) => engine).sort()).toEqual(['gx', 'gx', 'junit'])
})

test('tightening the ratchet file keeps the text of every other entry', async () => {
  const stored = readStoredFile(RATCHET_FILE)
  const { cwd } = await runCli(['ratchet', ...RESULTS, '--tighten', '--max-age', 'off'], {
    files: { ...ENGINE_FILES, [RATCHET_FILE]: stored.replace('max_failures: 4', 'max_failures: 9') },
    now: NOW
  })
  expect(cwd.read(RATCHET_FILE)).toBe(stored)
})

test('the history loses nothing when it is decoded and encoded', () => {
  const stored = readStoredFile('history.json')
  expect(JSON.parse(Buffer.from(encodeHistory(decodeHistory(stored))))).toEqual(JSON.parse(stored))
})

test('the history supplies the start of each failure, and causes no finding on the same results', async () => {
  const files = { ...DATA_FILES, 'history.json': readStoredFile('history.json') }
  const report = await runGateOnResults(files, { state: 'history.json', now: NOW + 3_600_000 })
  const failures = [...report.blockers, ...report.warnings]
  expect(getSortedIds(failures)).toEqual(
    getSortedIds([...STORED_REPORT.ratcheted, ...STORED_REPORT.warnings])
  )
  for (const { history } of failures) expect(Date.parse(history.red_since)).toBeLessThan(NOW + 60_000)
  expect(report.fixed).toEqual([])
})

test('the report is imported with every check and dataset', async () => {
  const files = { 'report.json': readStoredFile('report.json'), 'dq-gate.yml': DATA_FILES['dq-gate.yml'] }
  const context = { cwd: createWorkspace(files).dir, now: NOW, isPullRequest: true }
  const { report } = await runGate({ results: 'report.json', 'max-age': 'off' }, context)
  const selectEngineFields = (source) =>
    selectFields(
      sortBySubject(getAllRecords(source).filter(({ engine }) => engine !== 'gate')),
      ...['check_id', 'subject', 'status', 'failures', 'total', 'owner', 'source', 'location']
    )
  expect(selectEngineFields(report)).toEqual(selectEngineFields(STORED_REPORT))
  expect(report.datasets).toEqual(STORED_REPORT.datasets)
})

test('the manifest is the baseline for the row count and the columns', async () => {
  const getBlockerNames = async (content) => {
    const report = await runGateOnFiles(
      {
        'dq-gate.yml': {
          files: [{ path: 'orders.csv', publish: 'site/orders.csv' }],
          datasets: { orders: { row_count: { change_threshold: 0.4 }, schema: 'exact' } }
        },
        'orders.csv': content,
        'site/orders.csv.manifest.json': readStoredFile('orders.csv.manifest.json')
      },
      ''
    )
    return report.blockers.map(({ name }) => name).sort()
  }
  expect(await getBlockerNames(DATA_FILES['orders.csv'])).toEqual([])
  expect(await getBlockerNames('id\n1\n')).toEqual(['row_count_change', 'schema_change'])
})
