import { expect, test } from '@jest/globals'
import {
  buildTableSql,
  buildDatabase,
  runGateOnCsv,
  createFileProject,
  SURVEY
} from '../support/data-files.ts'
import { getAllRecords, CELL_VALUE } from '../support/fixtures.ts'

const findSqlCheck = (report) => getAllRecords(report).find(({ name }) => name === 'sql')

const runQueryOnSurvey = async (query, testOptions) =>
  findSqlCheck(
    await createFileProject({
      path: 'a.gpkg',
      quarantine: 'q.gpkg',
      tests: [{ type: 'sql', query, ...testOptions }]
    }).runGate(SURVEY)
  )

test.each([
  'DELETE FROM orders',
  'DELETE FROM orders RETURNING id',
  'WITH x AS (SELECT 1) DELETE FROM orders RETURNING id',
  'SELECT 1 WHERE 0; DELETE FROM orders',
  'SELECT 1 WHERE 0; SELECT 1',
  'CREATE TEMP TABLE x AS SELECT 1',
  "VACUUM INTO 'DIRECTORY/copy.db'",
  "ATTACH 'DIRECTORY/other.db' AS other",
  'PRAGMA user_version = 1',
  'EXPLAIN SELECT 1',
  '-- SELECT 1'
])('%j is rejected, and writes nothing', async (queryTemplate) => {
  const bytes = buildDatabase(buildTableSql('orders', 3))
  const project = createFileProject({ path: 'shop.db' })
  const tests = [{ type: 'sql', query: queryTemplate.replace('DIRECTORY', project.dir) }]
  project.write({ 'dq-gate.yml': { files: [{ path: 'shop.db', tests }] } })
  expect((await project.runGate(bytes)).blockers).toMatchObject([
    { status: 'error', message: expect.stringContaining('one SELECT statement') }
  ])
  expect([project.listDirectory('.'), project.hasContent('shop.db', bytes)]).toEqual([
    ['dq-gate.yml', 'shop.db'],
    true
  ])
})

test.each([
  ['SELECT fid FROM parcels WHERE fid < 3; -- the first two', { failures: 2, total: 40 }],
  ['SELECT p.fid FROM parcels p, parcels q WHERE p.fid = 1', { failures: 1, total: 40 }],
  ['SELECT land_use FROM parcels GROUP BY 1', { failures: 3, message: 'The query returns 3 rows' }],
  ['/* indexed */ SELECT id FROM rtree_parcels_geom WHERE minx > 0', { status: 'pass' }],
  ['SELECT fid FROM parcels WHERE ST_MinX(geom) = -2.5 AND ST_MaxY(geom) = 52.303', { failures: 1 }],
  ['SELECT fid FROM observations WHERE ST_MaxX(geom) < 0 AND ST_MinY(geom) > 52', { failures: 60 }],
  [
    "SELECT fid FROM parcels WHERE ST_SRID(geom) = 4326 AND ST_GeometryType(geom) = 'POLYGON' AND NOT ST_IsEmpty(geom)",
    { failures: 40 }
  ]
])('%j gives %j', async (query, expected) => {
  expect(await runQueryOnSurvey(query)).toMatchObject(expected)
})

test.each([
  ['SELECT fid FROM parcels WHERE fid > :limit', 'has a parameter'],
  ['SELECT fid FROM parcels WHERE ST_MinX(land_use) > 0', 'not a GeoPackage geometry'],
  ['SELECT fid FROM parcels WHERE NOT ST_IsValid(geom)', 'spatialite: true'],
  ["SELECT load_extension('none')", 'error']
])('%j is an error, because a NULL result would pass', async (query, expectedText) => {
  expect(await runQueryOnSurvey(query)).toMatchObject({
    status: 'error',
    message: expect.stringContaining(expectedText)
  })
})

test.each([
  'SELECT land_use FROM parcels',
  'SELECT fid + 1 FROM parcels',
  'SELECT fid FROM parcels UNION SELECT 99 UNION SELECT fid FROM parcels'
])('%j returns no row ids, so it cannot quarantine rows', async (query) => {
  expect(await runQueryOnSurvey(query, { on_fail: 'quarantine' })).toMatchObject({
    status: 'error',
    message: expect.stringContaining('must be the rowid')
  })
})

test('an SQLite error that contains a cell value is shown only with show-values', async () => {
  const tests = [{ type: 'sql', query: "SELECT json_extract('{}', v) FROM orders" }]
  expect(JSON.stringify(await runGateOnCsv('v\nLEAK-a\n', tests))).not.toMatch(CELL_VALUE)
  expect(findSqlCheck(await runGateOnCsv('v\nLEAK-a\n', tests, { 'show-values': 'true' })).message).toMatch(
    CELL_VALUE
  )
})

test.each([
  ['numbers', ['9', '10'], 'v > 9'],
  ['months with a leading zero', ['09', '10'], 'v > 9'],
  ['codes with a leading zero', ['10001', '02134'], "v LIKE '0%' AND length(v) = 5"],
  ['long codes', ['12345678901234567890', '12345678901234567891'], "v = '12345678901234567891'"],
  ['decimals that are whole', ['4.0', '1.0'], 'v / 2 = 0.5'],
  ['dates', ['2027-01-01', '2091-01-01'], "v > '2090'"],
  ['dates with the day first', ['31/01/2027', '01/02/2027', '30/01/2027'], "v = '2027-02-01'"],
  ['thousands', ['999.50', '"1,000.50"'], 'v > 1000']
])('the %s of a CSV file are compared by their type', async (_, cells, condition) => {
  const tests = [{ type: 'sql', query: `SELECT rowid FROM orders WHERE ${condition}` }]
  expect(findSqlCheck(await runGateOnCsv(`v\n${cells.join('\n')}`, tests)).message).toBe(
    '1 row breaks the rule (line 3)'
  )
})

test('a CSV column named _rowid_ does not replace the line number as row id', async () => {
  const tests = [{ type: 'sql', query: 'SELECT rowid FROM orders' }]
  expect(findSqlCheck(await runGateOnCsv('\n_rowid_\n7\n', tests)).message).toContain('(line 3)')
})
