import { describe, expect, test } from '@jest/globals'
import * as fc from 'fast-check'
import {
  BRITAIN,
  buildTableSql,
  buildDatabase,
  queryDatabase,
  createFileProject,
  SURVEY,
  buildSurvey
} from '../support/data-files.ts'
import { getEvidenceBlockerNames, selectFields } from '../support/fixtures.ts'

const ENTRY = {
  path: 'build/survey.gpkg',
  publish: 'site/survey.gpkg',
  tests: [
    { type: 'not_null', table: 'parcels', columns: ['parcel_ref'] },
    { type: 'unique', table: 'parcels', columns: ['parcel_ref'] },
    { type: 'extent', table: 'observations', bbox: BRITAIN },
    { type: 'range', table: 'observations', column: 'surveyed_on', max: 'today' }
  ]
}

/** A point in SRS 4326 at x 52.5, y -2.5. */
const SWAPPED_POINT = "x'47500001E6100000' || x'0101000000' || x'0000000000404A40' || x'00000000000004C0'"
const buildGeometryUpdate = (table, blob) => `UPDATE ${table} SET geom = CAST(${blob} AS BLOB) WHERE fid = 7`

async function runGateAfterValidPublish(candidate, policy, options) {
  const project = createFileProject(ENTRY, policy)
  expect((await project.runGate(SURVEY)).verdict).toBe('go')
  const report = await project.runGate(candidate, options)
  expect(project.hasContent(ENTRY.publish, report.verdict === 'go' ? candidate : SURVEY)).toBe(true)
  expect(project.hasContent(ENTRY.path, candidate)).toBe(true)
  return report
}

describe('only the structure checks block', () => {
  const buildSurveyWithZeroedPage = () => Buffer.from(SURVEY).fill(0, 4096, 8192)
  test.each([
    ['text', () => 'no database', 'integrity', 1],
    ['a truncated file', () => SURVEY.subarray(0, 50_000), 'integrity', 6],
    ['a corrupt page', buildSurveyWithZeroedPage, 'integrity', 6],
    ['another application id', () => buildSurvey('PRAGMA application_id = 1'), 'registries', 2],
    ['a dropped registry', () => buildSurvey('DROP TABLE gpkg_geometry_columns'), 'registries', 21],
    ['a listed table that is missing', () => buildSurvey('DROP TABLE parcels'), 'registries', 14],
    ['inconsistent registries', () => buildSurvey('UPDATE gpkg_contents SET srs_id = 0'), 'registries', 146],
    [
      'a truncated geometry',
      () => buildSurvey(buildGeometryUpdate('parcels', 'substr(geom, 1, 60)')),
      'geometry encoding',
      19
    ],
    [
      'a point among polygons',
      () => buildSurvey(buildGeometryUpdate('parcels', SWAPPED_POINT)),
      'geometry type',
      32
    ],
    [
      'a geometry in another SRS',
      () => buildSurvey(buildGeometryUpdate('observations', SWAPPED_POINT.replace('E610', '346C'))),
      'geometry srs',
      33
    ]
  ])('%s', async (_, buildContent, name, requirement) => {
    const report = await runGateAfterValidPublish(buildContent())
    expect(selectFields(report.blockers, 'kind', 'name')).toEqual([['integrity', name]])
    expect(report.blockers[0].message).toContain(`OGC requirement ${requirement})`)
    expect(report.skipped).toHaveLength(ENTRY.tests.length)
  })
})

test.each([
  ['not_null', 'UPDATE parcels SET parcel_ref = NULL WHERE fid = 7', '(row 7)'],
  ['unique', "UPDATE parcels SET parcel_ref = 'P-003' WHERE fid = 7", '(rows 3, 7)'],
  ['range', "UPDATE observations SET surveyed_on = '2027-01-06' WHERE fid = 7", '(row 7)'],
  [
    'extent',
    buildGeometryUpdate('observations', SWAPPED_POINT),
    '(row 7). 1 would be inside with x and y swapped'
  ]
])('only the %s test blocks a row that fails it', async (name, sql, expectedText) => {
  const { blockers } = await runGateAfterValidPublish(buildSurvey(sql))
  expect(blockers).toMatchObject([{ engine: 'file', name, message: expect.stringContaining(expectedText) }])
})

test.each([
  [
    'the removal of over 10% of the rows',
    'DELETE FROM parcels WHERE fid > 35',
    'row_count_change',
    'parcels'
  ],
  ['a new column', 'ALTER TABLE parcels ADD area REAL', 'schema_change', 'parcels.area'],
  ['a dropped column', 'ALTER TABLE parcels DROP land_use', 'schema_change', 'parcels.land_use'],
  ['a new table', buildTableSql('notes', 1), 'table_change', 'notes']
])('only the drift checks block %s', async (_, sql, name, subject) => {
  const { blockers } = await runGateAfterValidPublish(buildSurvey(sql))
  expect(selectFields(blockers, 'kind', 'name', 'subject')).toEqual([['drift', name, subject]])
})

test.each([
  ['exactly 10% fewer rows', 'DELETE FROM parcels WHERE fid > 36'],
  ['a null geometry', 'UPDATE observations SET geom = NULL WHERE fid = 7'],
  ['a date of today', "UPDATE observations SET surveyed_on = '2027-01-05'"]
])('%s is published', async (_, sql) => {
  expect(await runGateAfterValidPublish(buildSurvey(sql))).toMatchObject({ verdict: 'go', warnings: [] })
})

test('an advisory spec violation only warns', async () => {
  const report = await runGateAfterValidPublish(
    buildSurvey("UPDATE gpkg_contents SET last_change = 'Tuesday'")
  )
  expect(report).toMatchObject({ verdict: 'go', warnings: [{ name: 'conformance' }] })
})

test('"datasets" replaces the default limits', async () => {
  const datasets = { parcels: { row_count: { change_threshold: 0.5 }, schema: 'breaking' } }
  const changedSurvey = buildSurvey('DELETE FROM parcels WHERE fid > 20; ALTER TABLE parcels ADD area REAL')
  const report = await runGateAfterValidPublish(changedSurvey, { datasets })
  expect(report).toMatchObject({ verdict: 'go', warnings: [{ subject: 'parcels.area' }] })
  expect(report.notes.join()).not.toMatch(/history/)
})

test('a rule cannot pass a file whose invalid structure prevented its tests', async () => {
  const policy = { rules: [{ match: { kind: 'integrity' }, severity: 'warn' }] }
  const report = await runGateAfterValidPublish(buildSurvey('DROP TABLE gpkg_geometry_columns'), policy)
  expect(getEvidenceBlockerNames(report)).toEqual(['tests never ran'])
})

test('any single-byte corruption of a GeoPackage that SQLite detects is an integrity blocker', async () => {
  const project = createFileProject({ ...ENTRY, publish: undefined })
  const isIntact = () => {
    try {
      return queryDatabase(project.path(ENTRY.path), 'PRAGMA integrity_check(1)')[0][0] === 'ok'
    } catch {
      return false
    }
  }
  // The first bytes of a page are its header and cell pointers.
  const offsetArbitrary = fc
    .tuple(fc.nat(SURVEY.length / 4096 - 1), fc.nat(24))
    .map(([page, offset]) => page * 4096 + offset)
  let corruptCount = 0
  const property = fc.asyncProperty(offsetArbitrary, fc.nat(255), async (offset, byte) => {
    const { blockers } = await project.runGate(Buffer.from(SURVEY).fill(byte, offset, offset + 1))
    if (isIntact()) return
    corruptCount++
    expect(selectFields(blockers, 'kind', 'name')).toEqual([['integrity', 'integrity']])
  })
  await fc.assert(property, { seed: 5, numRuns: 80 })
  expect(corruptCount).toBeGreaterThan(20)
})

test('index corruption is detected in a large file, whose integrity check runs in a child process', async () => {
  const project = createFileProject({ path: 'shop.db', tests: [{ type: 'not_null', column: 'note' }] })
  const bytes = buildDatabase(`${buildTableSql('orders', 300_000)} CREATE INDEX notes ON orders (note)`)
  expect([bytes.length > 2 ** 23, (await project.runGate(bytes)).verdict]).toEqual([true, 'go'])
  bytes.write('x', bytes.indexOf('row 123456'))
  expect(selectFields((await project.runGate(bytes)).blockers, 'name')).toEqual([['integrity']])
})

test('a foreign key violation blocks', async () => {
  const orphanSql = `${buildTableSql('orders', 2)} CREATE TABLE items (id REFERENCES orders); INSERT INTO items VALUES (3)`
  const { blockers } = await createFileProject({ path: 'shop.db' }).runGate(buildDatabase(orphanSql))
  expect(selectFields(blockers, 'name', 'failures')).toEqual([['foreign keys', 1]])
})

test.each([
  ['missing', undefined, 'unreadable'],
  ['empty', '', 'unreadable'],
  ['without rows', buildDatabase(buildTableSql('orders', 0)), 'zero rows']
])('a file that is %s is an evidence blocker', async (_, content, name) => {
  const project = createFileProject({ path: 'shop.db', publish: 'site/shop.db', on_fail: 'warn_and_write' })
  const report = await project.runGate(content)
  expect([report.exitCode, getEvidenceBlockerNames(report), project.has('site')]).toEqual([2, [name], false])
  await project.runGate(content, { 'allow-empty': 'true' })
  expect(project.has('site/shop.db')).toBe(name === 'zero rows')
})
