import { createHash } from 'node:crypto'
import { rmSync } from 'node:fs'
import { describe, expect, test } from '@jest/globals'
import {
  buildTableSql,
  buildDatabase,
  createFileProject,
  SURVEY,
  buildSurvey
} from '../support/data-files.ts'
import { getAllRecords, readFixture, NOW, selectFields } from '../support/fixtures.ts'
import { touchResultFiles } from '../support/workspace.ts'
import { DAY, createOrdersResult as createOrdersResult, OVERRIDE } from '../support/history.ts'

const buildShopDatabase = (orders, additions = '') =>
  buildDatabase(buildTableSql('orders', orders) + additions)
const getBlockerSubjects = ({ blockers }) => selectFields(blockers, 'name', 'subject')
const ITEMS_SQL = buildTableSql('items', 5)
const ROW_COUNT_BLOCKERS = [['row_count_change', 'orders']]

describe('against the published file', () => {
  const ENTRY = { path: 'shop.db', publish: 'site/shop.db' }
  const MANIFEST = 'site/shop.db.manifest.json'

  test('a blocked file stays blocked on a rerun; an override publishes it and is recorded in the manifest', async () => {
    const project = createFileProject(ENTRY)
    await project.runGate(buildShopDatabase(100))
    expect([
      getBlockerSubjects(await project.runGate(buildShopDatabase(50))),
      getBlockerSubjects(await project.runGate())
    ]).toEqual([ROW_COUNT_BLOCKERS, ROW_COUNT_BLOCKERS])
    await project.runGate(undefined, OVERRIDE)
    expect(project.readManifest('site/shop.db')).toEqual({
      schema_version: 1,
      format: 'sqlite',
      sha256: createHash('sha256').update(project.readBytes('site/shop.db')).digest('hex'),
      verdict: 'go',
      checked_at: '2027-01-05T18:00:00.000Z',
      override: { reason: 'Archived the old orders', by: 'octocat' },
      tables: [
        {
          name: 'orders',
          rows: 50,
          rows_read: 50,
          quarantined: 0,
          dropped: 0,
          columns: { id: { type: 'INTEGER', nullable: false }, note: { type: 'TEXT', nullable: true } }
        }
      ]
    })
    expect((await project.runGate(buildShopDatabase(51))).verdict).toBe('go')
  })

  test.each([
    ['its manifest is missing', (project) => rmSync(project.path(MANIFEST))],
    ['its manifest is truncated', (project) => project.write({ [MANIFEST]: '{"schema_version": 1' })],
    ['its manifest is of a later release', (project) => project.write({ [MANIFEST]: { schema_version: 2 } })],
    ['it is corrupt', (project) => project.write({ 'site/shop.db': 'text' })],
    ['only its manifest exists', (project) => rmSync(project.path('site/shop.db'))]
  ])('drift is still found when %s', async (_, damageBaseline) => {
    const project = createFileProject(ENTRY)
    await project.runGate(buildShopDatabase(100))
    damageBaseline(project)
    expect(getBlockerSubjects(await project.runGate(buildShopDatabase(50)))).toEqual(ROW_COUNT_BLOCKERS)
    expect((await project.runGate(buildShopDatabase(101))).verdict).toBe('go')
  })

  test('manifests in a results directory are not detected as corrupt reports', async () => {
    const project = createFileProject(ENTRY)
    await project.runGate(buildShopDatabase(100))
    await project.runGate(buildShopDatabase(50))
    project.write({ 'checks.json': [{ check_id: 'a', status: 'pass' }] })
    const { verdict, sources } = await project.runGate(buildShopDatabase(100), { results: '.' })
    expect(verdict).toBe('go')
    expect(sources.filter(({ state }) => state === 'passed over').map(({ file }) => file)).toEqual([
      'shop.db.candidate.manifest.json',
      MANIFEST
    ])
  })

  test.each([
    ['a database', ENTRY, {}, buildShopDatabase],
    [
      'a CSV file with a threshold',
      { path: 'orders.csv', publish: 'site/orders.csv' },
      { datasets: { orders: { row_count: { change_threshold: 0.1 } } } },
      (rowCount) => `id\n${'1\n'.repeat(rowCount)}`
    ]
  ])(
    'for %s, a corrupt history blocks only if nothing is published',
    async (_, entry, policy, buildContent) => {
      const project = createFileProject(entry, policy)
      await project.runGate(buildContent(100))
      project.write({ history: '{' })
      expect((await project.runGate(buildContent(100), { state: 'history' })).verdict).toBe('go')
      rmSync(project.path('site'), { recursive: true })
      expect(getBlockerSubjects(await project.runGate(buildContent(50), { state: 'history' }))).toEqual([
        ['history unavailable', 'history']
      ])
      expect(project.has(entry.publish)).toBe(false)
    }
  )

  test('a manifest with a different SHA-256 is ignored', async () => {
    const project = createFileProject(ENTRY)
    await project.runGate(buildShopDatabase(100))
    project.write({ 'site/shop.db': buildShopDatabase(50) })
    expect(getBlockerSubjects(await project.runGate())).toEqual(ROW_COUNT_BLOCKERS)
  })

  // Do not regenerate the fixture: users keep such manifests across upgrades.
  test('a manifest that release 1.0 wrote is still the baseline', async () => {
    const project = createFileProject({ path: 'survey.gpkg', publish: 'site/survey.gpkg' })
    project.write({ 'site/survey.gpkg.manifest.json': readFixture('files/manifest-1.0.json') })
    const changed = buildSurvey('DELETE FROM parcels WHERE fid > 20; ALTER TABLE observations DROP species')
    expect(getBlockerSubjects(await project.runGate(changed)).sort()).toEqual([
      ['row_count_change', 'parcels'],
      ['schema_change', 'observations.species']
    ])
    expect(await project.runGate(SURVEY)).toMatchObject({ verdict: 'go', warnings: [] })
  })

  test('the drift rules in "datasets" apply to a CSV file, regardless of its published name', async () => {
    const entry = {
      path: 'orders.csv',
      publish: 'site/latest.csv',
      tests: [{ type: 'unique', column: 'id' }]
    }
    const strictPolicy = { datasets: { orders: { row_count: { change_threshold: 0.4 }, schema: 'exact' } } }
    for (const [policy, expected] of [
      [{}, []],
      [strictPolicy, ROW_COUNT_BLOCKERS]
    ]) {
      const project = createFileProject(entry, policy)
      project.write({ 'site/latest.csv': 'Orders\nid,note\n1,a\n2,b\n' })
      expect(getBlockerSubjects(await project.runGate('Orders\nid,note\n1,a\n'))).toEqual(expected)
    }
  })

  test.each([
    [
      'is added',
      '',
      buildShopDatabase(10),
      buildShopDatabase(10, ITEMS_SQL),
      'no-go',
      `The table was added (dq-gate.yml:2)`
    ],
    [
      'is added',
      'breaking',
      buildShopDatabase(10),
      buildShopDatabase(10, ITEMS_SQL),
      'go',
      'The table was added (dq-gate.yml:5)'
    ],
    [
      'is dropped',
      'breaking',
      buildShopDatabase(10, ITEMS_SQL),
      buildShopDatabase(10),
      'no-go',
      `The table was dropped (dq-gate.yml:5)`
    ],
    [
      'is unchanged',
      '',
      buildShopDatabase(10, ITEMS_SQL),
      buildShopDatabase(10, ITEMS_SQL),
      'go',
      'No change (dq-gate.yml:2)'
    ]
  ])('a table that %s, under schema "%s"', async (_, mode, before, after, verdict, message) => {
    const project = createFileProject(ENTRY)
    const datasets = mode && `datasets:\n  items:\n    schema: ${mode}`
    project.write({
      'site/shop.db': before,
      'dq-gate.yml': `files:\n  - ${JSON.stringify(ENTRY)}\n${datasets}`
    })
    const report = await project.runGate(after, { partial: 'true' })
    const finding = getAllRecords(report).find(({ check_id }) => check_id === 'gate.table_change.items')
    expect([report.verdict, finding.message]).toEqual([verdict, message])
  })

  test('a partial run still blocks a dropped table', async () => {
    const project = createFileProject(ENTRY)
    await project.runGate(buildShopDatabase(10, ITEMS_SQL))
    expect(getBlockerSubjects(await project.runGate(buildShopDatabase(10), { partial: 'true' }))).toEqual([
      ['table_change', 'items']
    ])
  })

  test('a corrupt file has no drift blocker for its tables', async () => {
    const project = createFileProject({ path: 'survey.gpkg' })
    await project.runGate(SURVEY, { state: 'history' })
    const { blockers } = await project.runGate(SURVEY.subarray(0, 8192), { state: 'history' })
    expect([blockers.length > 0, blockers.filter(({ kind }) => kind === 'drift')]).toEqual([true, []])
  })

  test.each([
    [{}, 'previous 50'],
    [{ against: 'median' }, 'median of 100'],
    [{ days: ['tue'] }, 'previous 100']
  ])(
    'with a history too, under %j the row count is compared with the %s',
    async (additions, expectedBaseline) => {
      const project = createFileProject(ENTRY, {
        datasets: { orders: { row_count: { change_threshold: 0.1, ...additions } } }
      })
      await project.runGate(buildShopDatabase(100), { state: 'history' })
      project.write({ 'site/shop.db': buildShopDatabase(50) })
      expect(
        (await project.runGate(buildShopDatabase(10), { state: 'history' })).blockers[0].message
      ).toContain(expectedBaseline)
    }
  )

  test('while the history lacks the table, the median is that of the published file', async () => {
    const project = createFileProject(ENTRY, {
      datasets: { orders: { row_count: { change_threshold: 0.1, against: 'median' } } }
    })
    await project.runGate(buildShopDatabase(100))
    expect(getBlockerSubjects(await project.runGate(buildShopDatabase(50), { state: 'history' }))).toEqual(
      ROW_COUNT_BLOCKERS
    )
  })

  test('a comparison that needs more than one manifest adds a note', async () => {
    const row_count = { change_threshold: 0.1, against: 'weekday_median' }
    const project = createFileProject(ENTRY, { datasets: { orders: { row_count } } })
    await project.runGate(buildShopDatabase(100))
    const { notes } = await project.runGate(buildShopDatabase(50), { now: NOW + DAY })
    expect(notes).toContain('No history to compare with for shop.db, so drift was not checked there.')
  })
})

describe('against the history', () => {
  function createNightlyRunner(policy, additions) {
    const project = createFileProject({ path: 'shop.db' })
    let now = NOW
    return (files, options) => {
      const paths = Object.keys(files).filter((path) => path.endsWith('.db'))
      project.write({
        ...files,
        'dq-gate.yml': { ...policy, files: paths.map((path) => ({ path, ...additions })) }
      })
      now += DAY
      touchResultFiles(project.dir, now)
      return project.runGate(undefined, { state: 'history', now, ...options })
    }
  }

  test('a dropped table blocks until an override, and blocks as added if it is recreated', async () => {
    const runGate = createNightlyRunner()
    const [withItems, withoutItems] = [
      { 'shop.db': buildShopDatabase(10, buildTableSql('items', 5)) },
      { 'shop.db': buildShopDatabase(10) }
    ]
    const change = [['table_change', 'items']]
    await runGate(withItems)
    expect([
      getBlockerSubjects(await runGate(withoutItems)),
      getBlockerSubjects(await runGate(withoutItems))
    ]).toEqual([change, change])
    await runGate(withoutItems, OVERRIDE)
    expect([
      getBlockerSubjects(await runGate(withoutItems)),
      getBlockerSubjects(await runGate(withItems))
    ]).toEqual([[], change])
  })

  test('a table_change failure is fixed when the added table is dropped, or after an override of the drop', async () => {
    const [withItems, withoutItems] = [
      { 'shop.db': buildShopDatabase(10, buildTableSql('items', 5)) },
      { 'shop.db': buildShopDatabase(10) }
    ]
    for (const [first, changed, options] of [
      [withoutItems, withItems, {}],
      [withItems, withoutItems, OVERRIDE]
    ]) {
      const runGate = createNightlyRunner()
      await runGate(first)
      expect((await runGate(changed, options)).fixed).toEqual([])
      expect(selectFields((await runGate(withoutItems)).fixed, 'check_id')).toEqual([
        ['gate.table_change.items']
      ])
    }
  })

  test('only a previously failing table that is no longer compared gets a passing check, once', async () => {
    const runGate = createNightlyRunner({ datasets: { customers: { row_count: { min: 1 } } } })
    const getPassedTableChanges = async (content, options) =>
      selectFields(
        (await runGate({ 'shop.db': content }, options)).passed.filter(({ name }) => name === 'table_change'),
        'subject',
        'message'
      )
    const [ORDERS_PASS, ITEMS_PASS] = ['orders', 'items'].map((name) => [name, 'No change (dq-gate.yml:1)'])
    const sameNameCheck = { check_id: 'other', subject: 'sales.id', name: 'table_change', status: 'fail' }
    await runGate({ 'shop.db': buildShopDatabase(10), 'out.json': [sameNameCheck] }, { results: 'out.json' })
    for (let runIndex = 0; runIndex < 2; runIndex++)
      expect(await getPassedTableChanges(buildShopDatabase(10, ITEMS_SQL))).toEqual([ORDERS_PASS])
    expect(await getPassedTableChanges(buildShopDatabase(10), { partial: 'true' })).toEqual([ORDERS_PASS])
    expect(await getPassedTableChanges(buildShopDatabase(10))).toEqual([ITEMS_PASS, ORDERS_PASS])
    expect(await getPassedTableChanges(buildShopDatabase(10))).toEqual([ORDERS_PASS])
  })

  test('a failing table is not fixed by a run that compares no tables', async () => {
    const project = createFileProject([{ path: 'shop.db' }, { path: 'sales.csv' }], {
      datasets: { sales: { schema: 'exact' } }
    })
    project.write({ 'sales.csv': 'id\n1\n' })
    await project.runGate(buildShopDatabase(10), { state: 'history' })
    await project.runGate(buildShopDatabase(10, ITEMS_SQL), { state: 'history' })
    project.write({
      'dq-gate.yml': { files: [{ path: 'sales.csv' }], datasets: { sales: { schema: 'exact' } } }
    })
    expect((await project.runGate(undefined, { state: 'history' })).fixed).toEqual([])
  })

  test('files whose names differ only in a number each have their own history', async () => {
    const runGate = createNightlyRunner()
    const buildTileFiles = (secondRowCount) => ({
      '512340.db': buildShopDatabase(100, buildTableSql('items', 5)),
      '512341.db': buildShopDatabase(secondRowCount)
    })
    await runGate(buildTileFiles(10))
    expect([
      getBlockerSubjects(await runGate(buildTileFiles(10))),
      getBlockerSubjects(await runGate(buildTileFiles(100)))
    ]).toEqual([[], ROW_COUNT_BLOCKERS])
  })

  test('the first run adds a note, and the second is compared with its columns', async () => {
    const runGate = createNightlyRunner()
    expect((await runGate({ 'shop.db': buildShopDatabase(10) })).notes).toContain(
      'No history to compare with for shop.db, so drift was not checked there.'
    )
    expect(
      getBlockerSubjects(await runGate({ 'shop.db': buildShopDatabase(10, 'ALTER TABLE orders ADD city') }))
    ).toEqual([['schema_change', 'orders.city']])
  })

  describe('the tables of a file are accepted together', () => {
    const createBlockingResult = (subject) => ({
      'out.json': [{ check_id: 'other', subject, status: 'fail' }]
    })
    const RESULTS = { results: 'out.json' }
    const FILE_LEVEL_TEST = {
      tests: [{ type: 'sql', query: 'SELECT 1 FROM orders, items WHERE orders.id = items.id + 104' }]
    }

    test.each([
      ['not while another of them blocks', {}, createBlockingResult('items.id'), RESULTS, []],
      ['not while a test of the whole file blocks', FILE_LEVEL_TEST, {}, {}, []],
      ['while another dataset blocks', {}, createBlockingResult('customers.id'), RESULTS, ROW_COUNT_BLOCKERS],
      [
        'regardless of blockers, under fail-on: never',
        {},
        createBlockingResult('items.id'),
        { ...RESULTS, 'fail-on': 'never' },
        ROW_COUNT_BLOCKERS
      ]
    ])('%s', async (_, entry, files, options, expected) => {
      const runGate = createNightlyRunner({}, entry)
      await runGate({ 'shop.db': buildShopDatabase(100, ITEMS_SQL) })
      await runGate({ 'shop.db': buildShopDatabase(109, ITEMS_SQL), ...files }, options)
      expect(getBlockerSubjects(await runGate({ 'shop.db': buildShopDatabase(91, ITEMS_SQL) }))).toEqual(
        expected
      )
    })

    test('regardless of the result of another file', async () => {
      const runGate = createNightlyRunner()
      const withItems = (rowCount, items) => ({
        'shop.db': buildShopDatabase(rowCount),
        'stock.db': buildDatabase(buildTableSql('items', items))
      })
      await runGate(withItems(100, 10))
      await runGate(withItems(109, 5))
      expect(getBlockerSubjects(await runGate(withItems(91, 10)))).toEqual(ROW_COUNT_BLOCKERS)
    })
  })

  test("another engine's count of a table is compared separately, and is not a baseline for the file", async () => {
    const runGate = createNightlyRunner({ datasets: { orders: { row_count: { change_threshold: 0.1 } } } })
    const createRowCountResult = (rowCount) => ({
      'out.json': createOrdersResult({ rows: rowCount, columns: { id: 'integer' } })
    })
    const RESULTS = { results: 'out.json' }
    await runGate(createRowCountResult(100), RESULTS)
    expect(
      getBlockerSubjects(
        await runGate({ 'shop.db': buildShopDatabase(10), ...createRowCountResult(100) }, RESULTS)
      )
    ).toEqual([])
    expect(
      getBlockerSubjects(
        await runGate({ 'shop.db': buildShopDatabase(10), ...createRowCountResult(50) }, RESULTS)
      )
    ).toEqual(ROW_COUNT_BLOCKERS)
  })

  test('a file keeps its own history in a run without the other file, and a new file uses no other history', async () => {
    const runGate = createNightlyRunner()
    const [north, south] = [
      { 'north.db': buildShopDatabase(100, ITEMS_SQL) },
      { 'south.db': buildShopDatabase(10) }
    ]
    await runGate(south)
    expect(getBlockerSubjects(await runGate({ ...south, ...north }))).toEqual([])
    expect(getBlockerSubjects(await runGate(south))).toEqual([])
  })

  test('a file in a dated directory is compared with the file of the previous day', async () => {
    const runGate = createNightlyRunner()
    await runGate({ '2027-01-06/shop.db': buildShopDatabase(100) })
    expect(getBlockerSubjects(await runGate({ '2027-01-07/shop.db': buildShopDatabase(110) }))).toEqual([])
    expect(getBlockerSubjects(await runGate({ '2027-01-08/shop.db': buildShopDatabase(95) }))).toEqual(
      ROW_COUNT_BLOCKERS
    )
  })
})
