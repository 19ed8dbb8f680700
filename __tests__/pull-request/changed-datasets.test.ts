import { rmSync } from 'node:fs'
import { describe, expect, test } from '@jest/globals'
import { renderMarkdown } from '../../src/reporters/markdown/index.ts'
import { renderTerminal } from '../../src/reporters/terminal.ts'
import { readFixture } from '../support/fixtures.ts'
import { expectGolden } from '../support/golden.ts'
import {
  createRepository,
  createShopTarget,
  createTest,
  getChangedNames,
  getRelations
} from '../support/pull-request.ts'

const ALL_FAILING = Object.assign(
  {},
  ...['staging', 'orders', 'revenue', 'customers'].map((model) => createTest('unique', model, 2))
)
const ONLY_NEW = { 'dq-gate.yml': 'only_new: true' }
const REQUIRE = { 'dq-gate.yml': 'changed_datasets: { require: [uniqueness] }' }

const createRelations = (staging, orders = staging, revenue = staging, customers = staging) => ({
  'staging.id': staging,
  'orders.id': orders,
  'revenue.id': revenue,
  'customers.id': customers
})
const getSubjects = (checks) => checks.map(({ subject }) => subject).sort()

describe('the relation of each failure', () => {
  test.each([
    [['models/orders.sql'], createRelations('unrelated', 'changed', 'downstream')],
    [
      ['README.md', 'docs/model.png', 'LICENSE', 'models/exposures.yml', ['out.csv', 'untracked']],
      createRelations('unrelated')
    ],
    [['macros/cents.sql'], createRelations('downstream')],
    [['requirements.txt'], createRelations('downstream')],
    [['other/models/orders.sql'], createRelations('downstream')],
    [[['models/old.sql', 'removed']], createRelations('downstream')],
    [['models/schema.yml'], createRelations('changed')],
    [undefined, createRelations(undefined)]
  ])('to %j', async (changedPaths, expected) => {
    expect(
      getRelations(await createRepository().runOnPullRequest(createShopTarget(ALL_FAILING), changedPaths))
    ).toEqual(expected)
  })

  test('in a project below the repository root', async () => {
    const { runOnPullRequest } = createRepository(createShopTarget(ALL_FAILING, 'dbt'), {
      results: 'dbt/target/run_results.json'
    })
    expect(getRelations(await runOnPullRequest({}, ['dbt/models/orders.sql']))).toEqual(
      createRelations('unrelated', 'changed', 'downstream')
    )
    expect((await runOnPullRequest({}, ['models/orders.sql'])).pull_request.unmapped_files).toEqual([
      'models/orders.sql'
    ])
  })

  test('a test that reads two models is downstream of both', async () => {
    const depends_on = { nodes: ['model.shop.customers', 'model.shop.orders'] }
    const { runOnPullRequest } = createRepository(
      createShopTarget(createTest('relationships', 'orders', 1, { depends_on }))
    )
    expect(getRelations(await runOnPullRequest({}, ['models/customers.sql']))).toEqual({
      'orders.id': 'downstream'
    })
    expect(getRelations(await runOnPullRequest({}, ['models/revenue.sql']))).toEqual({
      'orders.id': 'unrelated'
    })
  })

  test("another engine's checks follow the lineage by name or alias, and their own source files", async () => {
    const createCheck = (dataset, file) => ({
      check_id: dataset,
      dataset,
      subject: dataset,
      status: 'fail',
      location: { file }
    })
    const { runOnPullRequest } = createRepository(
      {
        ...createShopTarget(createTest('unique', 'orders', 0)),
        'dq-gate.yml': { datasets: { sales: { aliases: ['revenue', 'main.sales'] } } },
        'out.json': [
          createCheck('main.sales', 'a.py'),
          createCheck('CUSTOMERS', './b.py'),
          createCheck('logs', 'c.py')
        ]
      },
      { results: 'target/run_results.json\nout.json' }
    )
    expect(getRelations(await runOnPullRequest({}, ['models/orders.sql']))).toEqual({
      'main.sales': 'downstream',
      CUSTOMERS: 'unrelated',
      logs: 'possible'
    })
    const report = await runOnPullRequest({}, ['b.py'])
    expect(getRelations(report)).toEqual({
      'main.sales': 'unrelated',
      CUSTOMERS: 'changed',
      logs: 'unrelated'
    })
    expect(getChangedNames(report)).toEqual(['CUSTOMERS'])
  })

  test('a committed data file is a changed dataset', async () => {
    const { runOnPullRequest } = createRepository(
      {
        'rates.csv': 'id,rate\n1,2\n1,3\n',
        'dq-gate.yml': { files: [{ path: 'rates.csv', tests: [{ type: 'unique', column: 'id' }] }] }
      },
      { results: '' }
    )
    const report = await runOnPullRequest({}, ['rates.csv'])
    expect([getChangedNames(report), getRelations(report)]).toEqual([['rates'], { 'rates.id': 'changed' }])
    expect(getRelations(await runOnPullRequest({}, ['README.md']))).toEqual({ 'rates.id': 'unrelated' })
  })
})

describe('a file that several datasets share', () => {
  const createSchema = (orders) => ({
    'models/schema.yml': {
      models: [{ name: 'staging' }, { name: 'orders', ...orders }, { name: 'revenue' }, { name: 'customers' }]
    }
  })

  test.each([
    [
      { description: 'One row per order', columns: [{ name: 'id', description: 'The key' }] },
      [],
      createRelations('unrelated')
    ],
    [{ columns: [{ name: 'id', tests: ['not_null'] }] }, ['orders'], createRelations('unrelated')],
    [
      { config: { materialized: 'incremental' } },
      ['orders'],
      createRelations('unrelated', 'changed', 'downstream')
    ]
  ])('changes only the entry that gains %j', async (orders, expectedNames, expectedRelations) => {
    const { runOnMain, runOnPullRequest } = createRepository(createSchema())
    await runOnMain(createShopTarget(ALL_FAILING))
    const report = await runOnPullRequest(createSchema(orders), ['models/schema.yml'])
    expect([getChangedNames(report), getRelations(report)]).toEqual([expectedNames, expectedRelations])
  })

  test('changes all of them if it is not valid YAML', async () => {
    const { runOnPullRequest } = createRepository({ ...createSchema(), ...createShopTarget(ALL_FAILING) })
    expect(
      getChangedNames(await runOnPullRequest({ 'models/schema.yml': 'models: [' }, ['models/schema.yml']))
    ).toHaveLength(4)
  })

  test('in Soda, changes only the edited section', async () => {
    const scan = JSON.parse(readFixture('soda/v3-many-faults.json'))
    const [check] = scan.checks
    scan.checks = ['orders', 'customers'].map((table) => ({
      ...check,
      table,
      identity: table,
      location: { filePath: 'checks.yml', line: 2 }
    }))
    const createChecks = (filter) => ({
      'checks.yml': {
        'checks for orders': [{ 'missing_count(id) = 0': { filter } }],
        'checks for customers': ['row_count > 0']
      }
    })
    const { runOnPullRequest } = createRepository(
      { 'scan.json': scan, ...createChecks() },
      { results: 'scan.json' }
    )
    const report = await runOnPullRequest(createChecks('1 = 0'), ['checks.yml'])
    expect(getChangedNames(report)).toEqual(['orders'])
    expect(report.relaxation_notes[0]).toContain('missing_count(id) on orders: filter added')
  })
})

describe('only_new with a count of distinct values', () => {
  test.each([
    [2, ['README.md'], 'go'],
    [1, ['models/revenue.sql', 'models/customers.sql'], 'go'],
    [3, ['README.md'], 'no-go'],
    [2, ['models/orders.sql'], 'no-go'],
    [1, ['models/staging.sql'], 'no-go'],
    [2, ['dbt_project.yml'], 'no-go'],
    [2, undefined, 'no-go']
  ])('%i against 2, with the changes %j, is a %s', async (failures, changedPaths, expected) => {
    const { runOnMain, runOnPullRequest } = createRepository(ONLY_NEW)
    await runOnMain(createShopTarget(createTest('unique', 'orders', 2)))
    expect(
      (await runOnPullRequest(createShopTarget(createTest('unique', 'orders', failures)), changedPaths))
        .verdict
    ).toBe(expected)
  })
})

describe('changed_datasets.require', () => {
  const TESTS = { ...createTest('unique', 'orders', 0), ...createTest('not_null', 'customers', 0) }

  test.each([
    [['models/orders.sql'], []],
    [['models/orders.sql', 'models/customers.sql'], ['customers']],
    [[['models/staging.sql', 'untracked']], ['staging']],
    [['macros/cents.sql'], []],
    [undefined, ['customers', 'revenue', 'staging']]
  ])('with the changes %j blocks %j', async (changedPaths, expected) => {
    expect(
      getSubjects(
        (await createRepository(REQUIRE).runOnPullRequest(createShopTarget(TESTS), changedPaths)).blockers
      )
    ).toEqual(expected)
  })

  test('does not apply on main', async () => {
    expect((await createRepository(REQUIRE).runOnMain(createShopTarget(TESTS))).verdict).toBe('go')
  })

  test('a partial run is excused only for a check that the project defines', async () => {
    const target = createShopTarget({
      ...TESTS,
      ...createTest('unique', 'revenue', 0, { status: undefined })
    })
    const { runOnPullRequest } = createRepository({ ...REQUIRE, ...target })
    const changedPaths = ['models/revenue.sql', 'models/staging.sql']
    expect(getSubjects((await runOnPullRequest({}, changedPaths, { partial: 'true' })).blockers)).toEqual([
      'staging'
    ])
    expect(getSubjects((await runOnPullRequest({}, changedPaths)).blockers)).toEqual(['revenue', 'staging'])
  })

  test("adds no second blocker to the dataset's own requirement", async () => {
    const policy = {
      changed_datasets: { require: ['uniqueness', 'volume'] },
      datasets: { customers: { require: ['uniqueness'] } }
    }
    const report = await createRepository({ 'dq-gate.yml': policy }).runOnPullRequest(
      createShopTarget(TESTS),
      ['models/customers.sql']
    )
    expect(report.blockers.map(({ check_id }) => check_id)).toEqual([
      'gate.require_uniqueness.customers',
      'gate.require_volume.customers'
    ])
  })
})

test("a merging job without the manifest maps the changes from the shards' reports", async () => {
  const { runOnMain, runOnPullRequest, cwd } = createRepository({
    'dq-gate.yml': { only_new: true, changed_datasets: { require: ['completeness'] } }
  })
  await runOnMain(createShopTarget(ALL_FAILING))
  const shardReport = await runOnPullRequest({}, undefined, { shard: '1/1', state: '' })
  expect(shardReport.blockers.filter(({ engine }) => engine === 'gate')).toEqual([])
  rmSync(cwd.path('target'), { recursive: true })
  const report = await runOnPullRequest(
    { 'reports/1.json': { ...shardReport, exitCode: undefined } },
    ['models/orders.sql'],
    {
      results: 'reports'
    }
  )
  expect(getSubjects(report.blockers)).toEqual(['orders', 'orders.id', 'revenue.id'])
  expect(report.pull_request.datasets).toMatchObject([{ name: 'orders', exposures: ['finance'] }])
})

describe('the comment', () => {
  const OPTIONS = { results: 'target/run_results.json\nout.json' }
  const createMeasurements = (rows, columns) => ({
    'out.json': {
      checks: [{ check_id: 'volume', dataset: 'orders', kind: 'volume', status: 'pass' }],
      datasets: [{ name: 'orders', rows, columns }]
    }
  })

  test('lists the blockers, then the changed datasets', async () => {
    const policy = 'only_new: true\nchanged_datasets: { require: [uniqueness] }\n'
    const { runOnMain, runOnPullRequest } = createRepository({ 'dq-gate.yml': policy }, OPTIONS)
    const createTests = (revenueFailures, config) =>
      createShopTarget({
        ...createTest('unique', 'orders', 0),
        ...createTest('not_null', 'staging', config ? 0 : 50, { config }),
        ...createTest('not_null', 'revenue', revenueFailures),
        ...createTest('unique', 'customers', 2)
      })
    await runOnMain({ ...createTests(0), ...createMeasurements(2000, { id: {}, fax: {} }) })
    const files = {
      ...createTests(7, { where: '1 = 0' }),
      ...createMeasurements(1700, { id: {}, phone: {} })
    }
    const report = await runOnPullRequest(files, ['models/orders.sql', 'models/staging.sql'])
    expectGolden('pull-request.md', renderMarkdown(report, {}))
    expect(renderTerminal(report)).toContain(
      'Changed orders: checks: 2 passed; missing checks: freshness, schema; rows: 1,700 (-15%, was 2,000);'
    )
  })

  test('collapses a long list, and names the files that belong to no dataset', async () => {
    const names = Array.from({ length: 60 }, (_, index) => `model_${String(index).padStart(2, '0')}`)
    const models = names.map((name) => [
      `model.shop.${name}`,
      { status: 'success', file: `models/${name}.sql` }
    ])
    const target = createShopTarget({
      ...Object.fromEntries(models),
      ...createTest('unique', 'customers', 2)
    })
    const changedPaths = [
      ...names.map((name) => `models/${name}.sql`),
      'macros/<b>@acme.sql',
      'dbt_project.yml'
    ]
    expectGolden(
      'pull-request-large.md',
      renderMarkdown(await createRepository().runOnPullRequest(target, changedPaths), {})
    )
  })
})
