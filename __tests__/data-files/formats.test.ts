import { expect, test } from '@jest/globals'
import * as fc from 'fast-check'
import { parseIsoTime } from '../../src/data-files/cells.ts'
import { createSnapshot } from '../../src/data-files/snapshot.ts'
import { parseTime } from '../../src/util/time.ts'
import { buildDatabase, buildTableSql, createFileProject, SURVEY } from '../support/data-files.ts'
import { selectFields } from '../support/fixtures.ts'
import { createWorkspace } from '../support/workspace.ts'

const ROW_COUNT = 20_000
const IDS = Array.from({ length: ROW_COUNT }, (_, index) => index + 1)

test.each([
  ['orders.csv', () => `id,note\n${IDS.map((id) => `${id},row ${id}\n`).join('')}`],
  ['orders.db', () => buildDatabase(buildTableSql('orders', ROW_COUNT))],
  [
    'without-rowid.db',
    () =>
      buildDatabase(`${buildTableSql('source', ROW_COUNT)}
        CREATE TABLE orders (id PRIMARY KEY, note) WITHOUT ROWID;
        INSERT INTO orders SELECT * FROM source; DROP TABLE source`)
  ]
])(
  'a scan of %s delivers each row once, and runs the event loop between batches',
  async (path, buildContent) => {
    const workspace = createWorkspace({ [path]: buildContent() })
    const options = { needsCopy: false, createTempPath: () => workspace.path('temp'), onProgress() {} }
    const snapshot = createSnapshot(workspace.path(path), { path }, options)
    using tableSet = await snapshot.format.openTables(snapshot, options)
    const [notes, rowIds, immediateCounts] = [[], [], []]
    let immediateCount = 0
    const { rowCount } = await tableSet.tables[0].scanRows(['note', 'id'], {
      onBatch(batch) {
        notes.push(...batch.columns[0])
        rowIds.push(...batch.rowIds)
        immediateCounts.push(immediateCount)
        setImmediate(() => immediateCount++)
      }
    })
    expect([rowCount, new Set(rowIds).size]).toEqual([ROW_COUNT, ROW_COUNT])
    expect(notes).toEqual(IDS.map((id) => `row ${id}`))
    expect(immediateCounts.length).toBeGreaterThan(1)
    expect(immediateCounts).toEqual([...immediateCounts.keys()])
  }
)

test.each([
  ['sqlite', 'a.csv', () => buildDatabase(buildTableSql('orders', 1))],
  ['geopackage', 'a.db', () => SURVEY],
  ['csv', 'a.txt', () => 'id\n1\n']
])('%s content is detected in a file named %s', async (format, path, buildContent) => {
  const project = createFileProject({ path, publish: `site/${path}` })
  await project.runGate(buildContent())
  expect(project.readManifest(`site/${path}`).format).toBe(format)
})

test.each([{ path: 'a.db' }, { path: 'download', publish: 'site/a.db' }])(
  'text in %j is an invalid database, and is not parsed as CSV',
  async (entry) => {
    const { blockers } = await createFileProject(entry).runGate('id\n1\n')
    expect(selectFields(blockers, 'check_id')).toEqual([['file.a.db.integrity']])
  }
)

test('the fast path of parseIsoTime agrees with parseTime', async () => {
  const padNumber = (length) => (value) => String(value).padStart(length, '0')
  const timestamps = fc.tuple(
    fc.oneof(fc.nat(9999), fc.constantFrom(1900, 2000, 2024, 2027)).map(padNumber(4)),
    fc.oneof(fc.nat(13), fc.constant(2)).map(padNumber(2)),
    fc.oneof(fc.nat(32), fc.integer({ min: 28, max: 31 })).map(padNumber(2)),
    fc.constantFrom('', 'T23:59:59', ' 07:08:09Z', 'T00:00:00.123Z', 'T12:00:00+02:00')
  )
  const property = fc.property(timestamps, ([year, month, day, timeOfDay]) => {
    const text = `${year}-${month}-${day}${timeOfDay}`
    expect(parseIsoTime(text)).toBe(parseTime(text) ?? NaN)
  })
  await fc.assert(property, { seed: 5, numRuns: 2000 })
})
