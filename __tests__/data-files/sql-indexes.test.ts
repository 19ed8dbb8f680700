import { readFileSync } from 'node:fs'
import { DatabaseSync } from 'node:sqlite'
import { expect, test } from '@jest/globals'
import { load } from 'js-yaml'
import { prepareIndexedFiles } from '../../src/data-files/validators/sql-indexes.ts'
import { buildDatabase, createFileProject, queryDatabase } from '../support/data-files.ts'
import { ROOT } from '../support/process.ts'
import { createWorkspace } from '../support/workspace.ts'

const buildTables = (rowCount) =>
  buildDatabase(`
    CREATE TABLE parcels (fid INTEGER PRIMARY KEY, parcel_ref TEXT, area REAL);
    CREATE TABLE observations (fid INTEGER PRIMARY KEY, parcel_ref TEXT, area REAL);
    WITH RECURSIVE n(id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM n LIMIT ${rowCount})
    INSERT INTO parcels SELECT id, 'P' || id, id FROM n;
    INSERT INTO observations SELECT fid, 'P' || (fid + 1), area FROM parcels`)

const [{ tests: exampleTests }] = load(
  readFileSync(`${ROOT}/examples/field-survey/dq-gate.yml`, 'utf8')
).files
const EXAMPLE_QUERY = exampleTests.find(({ type }) => type === 'sql').query
const TABLES = buildTables(200)

function planQuery(query) {
  const workspace = createWorkspace({ source: TABLES })
  using database = new DatabaseSync(workspace.path('source'), { readOnly: true })
  using resources = new DisposableStack()
  const [{ file }] = prepareIndexedFiles(database, query, () => workspace.path('copy'), resources)
  const steps = queryDatabase(file, `EXPLAIN QUERY PLAN ${query}`).map((row) => row.at(-1))
  return { steps, isCopied: workspace.has('copy') }
}

test.each([
  EXAMPLE_QUERY,
  'SELECT fid FROM observations o WHERE NOT EXISTS (SELECT 1 FROM parcels WHERE o.parcel_ref = parcel_ref)',
  'SELECT fid FROM parcels p WHERE area < (SELECT max(area) FROM parcels AS q WHERE q."Parcel_Ref" = p.parcel_ref)',
  'SELECT fid FROM observations o WHERE NOT EXISTS (SELECT 1 FROM parcels p WHERE p.area > o.area)',
  'SELECT fid FROM observations o WHERE EXISTS (SELECT 1 FROM parcels p WHERE p.area = o.area AND p.fid <> o.fid)',
  'SELECT o.fid FROM observations o LEFT JOIN parcels p ON lower(p.parcel_ref) = lower(o.parcel_ref)'
])('%j scans one table once, and searches the other', (query) => {
  const accessSteps = planQuery(query).steps.filter((step) => /^(SCAN|SEARCH)/.test(step))
  expect(accessSteps).toEqual([
    expect.stringMatching(/^SCAN/),
    expect.stringMatching(/^SEARCH .*INDEX .*\?\)/)
  ])
})

test.each([
  "SELECT fid FROM parcels WHERE parcel_ref = 'P1'",
  'SELECT fid FROM observations WHERE parcel_ref NOT IN (SELECT parcel_ref FROM parcels)',
  'SELECT fid FROM observations o WHERE NOT EXISTS (SELECT 1 FROM parcels p WHERE p.fid = o.fid)'
])('%j needs no indexed copy', (query) => {
  expect(planQuery(query).isCopied).toBe(false)
})

test('an indexed query finds its rows, and the published file has no index', async () => {
  const tests = [{ type: 'sql', table: 'observations', query: EXAMPLE_QUERY, severity: 'warn' }]
  const project = createFileProject({ path: 'a.db', publish: 'out/a.db', tests })
  expect((await project.runGate(TABLES)).warnings).toMatchObject([{ failures: 1, total: 200 }])
  expect([project.hasContent('a.db', TABLES), project.hasContent('out/a.db', TABLES)]).toEqual([true, true])
})
