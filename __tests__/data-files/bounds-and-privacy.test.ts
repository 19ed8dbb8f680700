import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { chmodSync, chownSync, readdirSync, readFileSync, statSync, watch } from 'node:fs'
import { expect, test } from '@jest/globals'
import { createSqlConnector } from '../../src/data-files/formats/flat-database.ts'
import { FileTimeout } from '../../src/data-files/timeout.ts'
import { writeRestrictedFile } from '../../src/publish/file-access.ts'
import { buildDatabase, buildSurvey, BRITAIN, createFileProject } from '../support/data-files.ts'
import { CLI } from '../support/entry-points.ts'
import { createWorkspace } from '../support/workspace.ts'

const ENDLESS_QUERY = {
  type: 'sql',
  name: 'endless',
  query: 'WITH RECURSIVE t(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM t) SELECT n FROM t WHERE n < 0'
}
const BACKTRACKING_PATTERN = { type: 'regex', name: 'endless', column: 'name', pattern: '^([A-Za-z]+ ?)+$' }
const NAMES = `id,name\n1,${'Harbour'.repeat(8)}!\n`

test.each([ENDLESS_QUERY, BACKTRACKING_PATTERN])(
  'timeout stops a $type test, whatever its severity',
  async (endlessTest) => {
    const project = createFileProject([
      { path: 'a.csv', timeout: '1s', tests: [{ ...endlessTest, severity: 'warn' }] },
      { path: 'b.csv', tests: [{ type: 'sql', query: 'SELECT rowid FROM b WHERE id < 0' }] }
    ])
    project.write({ 'b.csv': NAMES })
    expect(await project.runGate(NAMES)).toMatchObject({
      exitCode: 2,
      blockers: [
        {
          name: 'timeout',
          subject: 'a.csv',
          message: expect.stringContaining('1 second expired during the test endless')
        }
      ],
      passed: expect.arrayContaining([expect.objectContaining({ check_id: 'file.b.sql' })])
    })
  }
)

test.each([
  ['SIGTERM', ENDLESS_QUERY],
  ['SIGINT', BACKTRACKING_PATTERN],
  ['SIGKILL', ENDLESS_QUERY]
])('a run that receives %s leaves no copy of the data', async (signal, endlessTest) => {
  const project = createFileProject({
    path: 'a.csv',
    publish: 'out.csv',
    timeout: '20s',
    tests: [endlessTest]
  })
  project.write({ 'a.csv': NAMES })
  const { dir } = createWorkspace()
  const watcher = watch(dir, { recursive: true })
  const listFiles = () => readdirSync(dir, { recursive: true })
  const child = spawn(process.execPath, [CLI, 'check'], {
    cwd: project.dir,
    env: { TMPDIR: dir },
    stdio: 'ignore'
  })
  while (listFiles().length < 2) await once(watcher, 'change')
  child.kill(signal)
  expect(await once(child, 'exit')).toEqual([null, signal])
  while (readdirSync(dir).length > 0) await once(watcher, 'change')
  watcher.close()
  expect([listFiles(), project.has('out.csv')]).toEqual([[], false])
})

test.each([
  [false, '1 row has no value (row 2)'],
  [true, '1 row has no value (tax_number 481516234)']
])('with show_values: %s, a row with an integer key is reported as "%s"', async (show_values, message) => {
  const project = createFileProject(
    { path: 'a.db', tests: [{ type: 'not_null', column: 'name' }] },
    { show_values }
  )
  const { blockers } = await project.runGate(
    buildDatabase(`CREATE TABLE staff (tax_number INTEGER PRIMARY KEY, name TEXT);
      INSERT INTO staff VALUES (481516234, NULL), (100, 'a'), (900000000, 'b')`)
  )
  expect(blockers).toMatchObject([{ message }])
})

test.each([0o600, 0o640])('new files are no more readable than a source with mode %o', async (mode) => {
  const tests = [
    { type: 'not_null', column: 'note', on_fail: 'quarantine' },
    { type: 'unique', column: 'id' }
  ]
  const project = createFileProject({ path: 'a.csv', publish: 'out.csv', quarantine: 'q.csv', tests })
  project.write({ 'a.csv': 'id,note\n1,a\n2,\n', 'q.csv': 'earlier' })
  chmodSync(project.path('a.csv'), mode)
  await project.runGate()
  await project.runGate('id,note\n1,a\n1,a\n')
  for (const name of ['out.csv', 'out.csv.manifest.json', 'q.csv', 'a.csv.candidate.manifest.json'])
    expect([name, statSync(project.path(name)).mode & 0o777]).toEqual([name, mode & ~process.umask()])
})

test.each([
  ['whose storage tables are missing', 'DROP TABLE rtree_parcels_geom_node', 'rtree_parcels_geom'],
  [
    'which has no layer',
    'CREATE VIRTUAL TABLE rtree_old_geom USING rtree(id, minx, maxx, miny, maxy)',
    'rtree_old_geom'
  ]
])('a spatial index %s warns, and rows can still be quarantined', async (description, sql, indexName) => {
  const tests = [
    { type: 'extent', table: 'parcels', bbox: BRITAIN },
    { type: 'range', table: 'parcels', column: 'fid', min: 2, on_fail: 'quarantine' }
  ]
  const project = createFileProject({ path: 'a.gpkg', publish: 'out.gpkg', quarantine: 'q.gpkg', tests })
  const { blockers, warnings } = await project.runGate(buildSurvey(sql))
  expect([blockers, project.has('out.gpkg')]).toEqual([[], true])
  expect(warnings.find(({ name }) => name === 'conformance').message).toContain(
    `index ${indexName}, ${description}`
  )
})

test('timeout stops an endless view in a GeoPackage', async () => {
  const survey = buildSurvey(`CREATE VIEW numbers AS ${ENDLESS_QUERY.query};
    INSERT INTO gpkg_contents (table_name, data_type) VALUES ('numbers', 'attributes')`)
  const { blockers } = await createFileProject({ path: 'a.gpkg', timeout: '0.5s' }).runGate(survey)
  expect(blockers).toMatchObject([
    { name: 'timeout', message: expect.stringContaining('row count of numbers') }
  ])
})

test('timeout stops the wait for a task that never ends, such as an integrity check', async () => {
  const timeout = new FileTimeout('0.05s')
  timeout.startTimer()
  await expect(timeout.waitFor('the check', () => new Promise(() => undefined))).rejects.toThrow(
    'expired during the check'
  )
})

test.each([1, 2])('timeout stops scan %i of the load of a flat file for SQL', async (scanNumber) => {
  let scanCount = 0
  const table = {
    name: 'a',
    columns: { id: {} },
    getNumberParser: () => Number,
    getTimeParser: () => Number,
    scanRows(columns, { onBatch }) {
      scanCount++
      onBatch({ rowIds: [1], columns: [[5]] })
      return {}
    }
  }
  const checkTimeout = () => {
    if (scanCount === scanNumber) throw new Error('expired')
  }
  const openSqlConnection = createSqlConnector(table, {}, () => `${createWorkspace().dir}/a.db`)
  await expect(openSqlConnection({ query: 'SELECT 1' }, checkTimeout)).rejects.toThrow('expired')
})

// Root may use any group, and another user only its own.
const otherGroupId =
  process.getuid?.() === 0 ? 12345 : process.getgroups?.().find((id) => id !== process.getegid())
const testWithGroup = otherGroupId === undefined ? test.skip : test

testWithGroup('a new file has the group of its source before any data is written', async () => {
  const path = `${createWorkspace().dir}/out`
  await writeRestrictedFile(path, () => String(statSync(path).gid), { mode: 0o640, gid: otherGroupId })
  expect(readFileSync(path, 'utf8')).toBe(String(otherGroupId))
})

testWithGroup('a replaced file keeps its mode and group', async () => {
  const project = createFileProject({ path: 'a.csv', publish: 'out.csv' })
  await project.runGate('id\n1\n')
  chownSync(project.path('out.csv'), -1, otherGroupId)
  chmodSync(project.path('out.csv'), 0o640)
  await project.runGate('id\n22\n')
  const { mode, gid, size } = statSync(project.path('out.csv'))
  expect([mode & 0o777, gid, size]).toEqual([0o640, otherGroupId, 6])
})

test('timeout stops the first pass over a JSON file', async () => {
  const project = createFileProject({ path: 'a.jsonl', timeout: '0.001s' })
  const { blockers } = await project.runGate('{"id":1}\n'.repeat(100_000))
  expect(blockers).toMatchObject([{ name: 'timeout', message: expect.stringContaining('scan of a.jsonl') }])
})
