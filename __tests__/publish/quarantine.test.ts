import { expect, test } from '@jest/globals'
import {
  BRITAIN,
  buildTableSql,
  buildDatabase,
  FAULTY_SURVEY,
  queryDatabase,
  createFileProject
} from '../support/data-files.ts'
import { getEvidenceBlockerNames } from '../support/fixtures.ts'

const QUARANTINE_TEST = { type: 'not_null', column: 'note', on_fail: 'quarantine' }
const createQuarantineProject = (extension, ...tests) =>
  createFileProject({
    path: `in.${extension}`,
    publish: `site/a.${extension}`,
    quarantine: `q/a.${extension}`,
    tests
  })

test.each([
  ['UTF-8', (text) => Buffer.from(`\ufeff${text}`)],
  ['UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
  ['big-endian UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16()],
  ['Latin-1', (text) => Buffer.from(text, 'latin1'), { encoding: 'windows-1252' }]
])('cells in %s are published and quarantined byte for byte', async (_, encode, csv = {}) => {
  const outputs = { publish: 'site/a.csv', quarantine: 'q/a.csv' }
  const project = createFileProject({ path: 'in.csv', ...outputs, csv, tests: [QUARANTINE_TEST] })
  await project.runGate(encode('id;note\r\n"007";é\r\n"é\r\n1,50";\r\n\r\n 2 ;"""b"""\r\n3;'))
  expect(project.hasContent('site/a.csv', encode('id;note\r\n"007";é\r\n\r\n 2 ;"""b"""\r\n'))).toBe(true)
  const rejected = 'id;note;dq_failed_tests\r\n"é\r\n1,50";;not_null(note)\r\n3;;not_null(note)\r\n'
  expect(project.hasContent('q/a.csv', encode(rejected))).toBe(true)
})

test('reloaded rows keep their dq_failed_tests column, and a test name is escaped as a formula', async () => {
  const project = createQuarantineProject('csv', { ...QUARANTINE_TEST, name: '=A1' })
  await project.runGate('note,dq_failed_tests\n,old\na,old\n')
  expect(project.read('q/a.csv')).toBe("note,dq_failed_tests,dq_failed_tests_again\n,old,'=A1(note)\n")
})

test('earlier quarantined rows are kept under another name, unless they are the same', async () => {
  const project = createQuarantineProject('csv', QUARANTINE_TEST)
  const notes = []
  for (const id of [1, 1, 2, 3]) notes.push(...(await project.runGate(`id,note\n0,a\n${id},\n`)).notes)
  await project.runGate('id,note\n0,a\n')
  const readFirstId = (name) => project.read(`q/${name}`).split('\n')[1][0]
  expect([project.listDirectory('q').map(readFirstId).sort(), project.has('q/a.csv')]).toEqual([
    ['1', '2', '3'],
    false
  ])
  expect(
    notes.filter((note) => /^The rows that were in q\/a.csv are now in q\/a\.\d{8}T/.test(note))
  ).toHaveLength(2)
})

test('both outputs of a GeoPackage pass the structure checks, with consistent registries and index', async () => {
  const project = createQuarantineProject('gpkg', {
    type: 'extent',
    table: 'parcels',
    bbox: BRITAIN,
    on_fail: 'quarantine'
  })
  await project.runGate(FAULTY_SURVEY)
  const summaryQuery = `SELECT (SELECT count(*) FROM parcels), (SELECT count(*) FROM rtree_parcels_geom), feature_count,
    min_x, max_y, (SELECT count(*) FROM observations) FROM gpkg_contents JOIN gpkg_ogr_contents USING (table_name)
    WHERE table_name = 'parcels'`
  expect(queryDatabase(project.path('site/a.gpkg'), summaryQuery)).toEqual([[41, 41, 41, -2.5, 52.323, 61]])
  expect(queryDatabase(project.path('q/a.gpkg'), summaryQuery)).toEqual([[1, 1, 1, 52.32, -2.497, 0]])
  expect(queryDatabase(project.path('q/a.gpkg'), 'SELECT fid, dq_failed_tests FROM parcels')).toEqual([
    [41, 'extent']
  ])
  const listTriggers = (name) =>
    queryDatabase(project.path(name), "SELECT sql FROM sqlite_schema WHERE type = 'trigger' ORDER BY name")
  for (const outputPath of ['site/a.gpkg', 'q/a.gpkg']) {
    expect(listTriggers(outputPath)).toEqual(listTriggers('in.gpkg'))
    expect(await createFileProject({ path: 'a.gpkg' }).runGate(project.readBytes(outputPath))).toMatchObject({
      verdict: 'go',
      warnings: []
    })
  }
})

test('removing rows fires no trigger, and removes them from the file bytes and the full-text index', async () => {
  const project = createQuarantineProject('db', { ...QUARANTINE_TEST, table: 'orders' })
  await project.runGate(
    buildDatabase(`
      CREATE TABLE orders (word, note); INSERT INTO orders VALUES ('rejected', NULL), ('kept', 'a');
      CREATE VIRTUAL TABLE words USING fts5(word, content = orders); INSERT INTO words (words) VALUES ('rebuild');
      CREATE TRIGGER sweep AFTER DELETE ON orders BEGIN DELETE FROM orders; END`)
  )
  expect(
    queryDatabase(project.path('site/a.db'), "SELECT word FROM words WHERE words MATCH 'kept OR rejected'")
  ).toEqual([['kept']])
  expect(project.readBytes('site/a.db').includes('rejected')).toBe(false)
})

test.each([
  [
    'would violate a foreign key',
    `${buildTableSql('orders', 2)} UPDATE orders SET note = NULL WHERE id = 1;
     CREATE TABLE items (id REFERENCES orders); INSERT INTO items VALUES (1)`
  ],
  [
    'no usable rowid',
    "CREATE TABLE orders (id PRIMARY KEY, note) WITHOUT ROWID; INSERT INTO orders VALUES (1, NULL), (2, 'a')"
  ]
])('nothing is written if rows cannot be removed safely: %s', async (expectedText, sql) => {
  const project = createQuarantineProject('db', { ...QUARANTINE_TEST, table: 'orders' })
  const report = await project.runGate(buildDatabase(sql))
  expect([getEvidenceBlockerNames(report), project.has('site'), project.has('q')]).toEqual([
    ['not published'],
    false,
    false
  ])
  expect(report.blockers[0].message).toContain(expectedText)
})
