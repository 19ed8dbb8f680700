import { expect, test } from '@jest/globals'
import { applyMatchedPath } from '../../src/model/file-patterns.ts'
import { DAY, HOUR } from '../../src/util/time.ts'
import {
  buildDatabase,
  buildTableSql,
  createFileProject,
  createOrdersCsv,
  getBlockerNames
} from '../support/data-files.ts'
import { NOW } from '../support/fixtures.ts'

const UNIQUE_ID = { type: 'unique', columns: ['id'] }
const FEED = { path: 'landing/orders_*.csv', publish: 'out/{filename}', tests: [UNIQUE_ID] }

test.each([
  ['landing/orders_*.csv', 'orders'],
  ['orders-2027-??-??.csv.gz', 'orders'],
  ['landing/*_orders.csv', 'orders'],
  ['landing/*/orders.csv', 'orders'],
  ['landing/orders/*.csv', 'orders'],
  ['s3_orders_[0-9]*.csv', 's3_orders'],
  ['*.csv', 'data']
])('the default name of %s is %s', (path, name) => {
  expect(applyMatchedPath({ path }, 'match.csv').name).toBe(name)
})

test('the last match by name is checked, named in the report, and published under its file name', async () => {
  const project = createFileProject({
    ...FEED,
    path: 'landing/orders_*',
    quarantine: 'landing/orders_rejected.csv'
  })
  project.deliverFile('landing/orders_10.csv', createOrdersCsv(3))
  const ignoredNames = [
    '9.csv',
    '11.csv.part',
    '10.csv.candidate.manifest.json',
    'rejected.20270105T180000Z.csv',
    'z/a.csv'
  ]
  for (const name of ignoredNames) project.deliverFile(`landing/orders_${name}`, 'id\n1\n1\n')
  const report = await project.runGate()
  expect(report).toMatchObject({
    verdict: 'go',
    datasets: [{ name: 'orders', source: 'landing/orders_10.csv', rows: 3 }]
  })
  expect(report.notes).toContain('landing/orders_10.csv: It is the last match of landing/orders_*.')
  expect(project.listDirectory('out')).toEqual(['orders_10.csv', 'orders_10.csv.manifest.json'])
})

test('an existing path with brackets is not a glob', async () => {
  const project = createFileProject({ path: 'orders[1].csv', tests: [UNIQUE_ID] })
  expect((await project.runGate(createOrdersCsv(1))).datasets).toMatchObject([{ name: 'orders[1]' }])
})

test.each([
  ['the last published delivery', FEED, {}],
  ['the history', { ...FEED, publish: undefined, name: 'sales' }, { state: 'state.json' }]
])('a delivery is compared with %s', async (_, entry, options) => {
  const project = createFileProject(entry)
  const blockerNames = []
  for (const [day, rowCount] of [100, 49, 50, 25].entries()) {
    const now = NOW + day * DAY
    project.deliverFile(`landing/orders_${day}.csv`, createOrdersCsv(rowCount), now)
    blockerNames.push(getBlockerNames(await project.runGate(undefined, { ...options, now })))
  }
  expect(blockerNames).toEqual([[], ['row_count_change'], [], []])
})

test('two feeds that publish to one directory keep their own baselines', async () => {
  const project = createFileProject([
    { ...FEED, path: 'a/*.csv' },
    { ...FEED, path: 'b/z_*.csv' }
  ])
  for (const day of [1, 2]) {
    project.deliverFile(`a/${day}.csv`, createOrdersCsv(2))
    project.deliverFile(`b/z_${day}.csv`, createOrdersCsv(100))
    expect((await project.runGate()).blockers).toEqual([])
  }
})

test.each([
  [{ path: 'orders_1.csv', publish: 'out.csv' }, 24 * HOUR, {}, []],
  [{ path: 'orders_1.csv', publish: 'out.csv' }, 25 * HOUR, {}, ['stale']],
  [{ path: 'orders_*.csv' }, 25 * HOUR, {}, ['stale']],
  [{ path: 'orders_*.csv' }, 25 * HOUR, { max_age: 'off' }, []],
  [{ path: 'orders_1.csv' }, 25 * HOUR, {}, []]
])('max-age for %j, %i ms old, with %j', async (entry, age, policy, expectedNames) => {
  const project = createFileProject({ ...entry, tests: [UNIQUE_ID] }, policy)
  project.deliverFile('orders_1.csv', createOrdersCsv(1), NOW - age)
  expect(getBlockerNames(await project.runGate())).toEqual(expectedNames)
})

test('a glob with no match blocks', async () => {
  const { blockers } = await createFileProject(FEED).runGate()
  expect(blockers).toMatchObject([
    { subject: FEED.path, message: expect.stringContaining('No file matches "path"') }
  ])
})

test.each([
  ['out/{date}.csv', 'no placeholder but {filename}'],
  ['landing/{filename}', 'is already named in "files"']
])('publish: %s is a configuration error', async (publish, expectedText) => {
  const { blockers } = await createFileProject({ ...FEED, publish }).runGate()
  expect(blockers).toMatchObject([{ message: expect.stringContaining(expectedText) }])
})

test('name replaces the dated file name in the check ids of a database', async () => {
  const project = createFileProject({ path: 'shop_*.db', name: 'shop', publish: 'out/{filename}' })
  project.deliverFile('shop_1.db', buildDatabase(buildTableSql('orders', 1)))
  expect((await project.runGate()).passed.map(({ check_id }) => check_id)).toContain('file.shop.integrity')
})

const STOCK = { path: 'stock.csv', publish: 'out/stock.csv', tests: [UNIQUE_ID] }
const LIMITS = {
  datasets: { orders: { row_count: { min: 2 }, require_pass_rate: 1, require: ['uniqueness'] } }
}

test('a missing or late optional file warns and is not published, and the other files are', async () => {
  const project = createFileProject(
    [STOCK, { ...FEED, optional: true, tests: Array(12).fill(UNIQUE_ID) }],
    LIMITS
  )
  const runGate = (day) => project.runGate(createOrdersCsv(2), { state: 'state.json', now: NOW + day * DAY })
  const lateReport = { verdict: 'go', warnings: [{ check_id: 'file.orders.delivery' }] }
  expect(await runGate(0)).toMatchObject(lateReport)
  project.deliverFile('landing/orders_1.csv', createOrdersCsv(2), NOW + DAY)
  expect(await runGate(1)).toMatchObject({ verdict: 'go', warnings: [], fixed: [{ name: 'delivery' }] })
  project.deliverFile('landing/orders_2.csv', createOrdersCsv(2), NOW + DAY)
  expect(await runGate(3)).toMatchObject(lateReport)
  expect([project.has('out/stock.csv'), project.has('out/orders_2.csv')]).toEqual([true, false])
})

test('an optional file that arrives invalid blocks', async () => {
  const project = createFileProject([STOCK, { ...FEED, optional: true }], LIMITS)
  project.deliverFile('landing/orders_1.csv', createOrdersCsv(1))
  expect(getBlockerNames(await project.runGate(createOrdersCsv(2)))).toEqual(['row_count'])
})

test('a run in which every file is optional and missing blocks, unless allow_empty is set', async () => {
  const entry = { ...FEED, optional: true }
  expect(getBlockerNames(await createFileProject(entry).runGate())).toEqual(['no checks'])
  expect(getBlockerNames(await createFileProject(entry, { allow_empty: true }).runGate())).toEqual([])
})

test('a report of a glob and of a late file is merged by a job that has neither', async () => {
  const entries = [
    { ...FEED, publish: undefined },
    { ...STOCK, optional: true }
  ]
  const policy = { datasets: { stock: { row_count: { min: 1 } } } }
  const shard = createFileProject(entries, policy)
  shard.deliverFile('landing/orders_1.csv', createOrdersCsv(2))
  const project = createFileProject(entries, policy)
  project.write({ 'report.json': await shard.runGate() })
  const report = await project.runGate(undefined, { results: 'report.json' })
  expect(report).toMatchObject({ blockers: [], datasets: [{ name: 'orders', rows: 2 }] })
})
