import { rmSync } from 'node:fs'
import { basename, join } from 'node:path'
import { describe, expect, test } from '@jest/globals'
import { readFixture } from '../support/fixtures.ts'
import {
  createRepository,
  createShopTarget,
  createTest,
  getChangedNames,
  getRelaxationNote
} from '../support/pull-request.ts'

const ONLY_NEW = { 'dq-gate.yml': 'only_new: true' }

/** Returns the note for a pull request that changes `path` from `baseContent` to `content`, with no history. */
async function getNoteForChange(results, path, baseContent, content, options) {
  const { runOnPullRequest } = createRepository({ [path]: baseContent }, options)
  return getRelaxationNote(await runOnPullRequest({ ...results, [path]: content }, [path]))
}

describe('dbt, with no history', () => {
  const TARGET = createShopTarget(createTest('not_null', 'orders', 0))
  const createSchema = (tests, fields) => ({
    models: [{ name: 'orders', ...fields, columns: [{ name: 'id', data_tests: tests }] }]
  })
  const createProjectFile = (config) => `name: shop\ndata_tests: { shop: { marts: { ${config} } } }\n`
  const createMacro = (condition) => `{% test positive(model) %} select 1 where ${condition} {% endtest %}`
  const REMOVED = '1 check removed (unique on orders.id).'

  test.each([
    ['models/schema.yml', createSchema(['unique', 'not_null']), createSchema(['not_null']), REMOVED],
    [
      'models/schema.yml',
      createSchema(['unique']),
      createSchema([{ unique: { config: { enabled: false } } }]),
      REMOVED
    ],
    [
      'models/schema.yml',
      createSchema(['unique']),
      createSchema(['unique'], { config: { enabled: false } }),
      REMOVED
    ],
    ['models/schema.yml', createSchema(['unique']), createSchema(['not_null', 'unique']), undefined],
    [
      'tests/positive.sql',
      'select 1',
      'select 1 where false',
      '1 check redefined (positive: query changed).'
    ],
    ['tests/positive.sql', 'select 1', 'select\r\n  1\r\n', undefined],
    [
      'macros/tests.sql',
      createMacro('a < 0'),
      createMacro('false'),
      '1 check redefined (positive: implementation changed).'
    ],
    [
      'macros/cents.sql',
      '{% macro cents() %}1{% endmacro %}',
      '{% macro cents() %}2{% endmacro %}',
      undefined
    ],
    [
      'dbt_project.yml',
      createProjectFile(''),
      createProjectFile('+severity: warn, +where: "1 = 0"'),
      '1 check redefined (tests in dbt_project.yml: severity added, where added).'
    ],
    [
      'dbt_project.yml',
      createProjectFile(''),
      createProjectFile('+store_failures: true, +meta: { limit: 1 }'),
      undefined
    ]
  ])('%s from %j to %j', async (path, baseContent, content, expectedNote) => {
    expect(await getNoteForChange(TARGET, path, baseContent, content)).toBe(expectedNote)
  })

  test.each([
    [{}, '1 check removed (positive).'],
    [{ 'tests/renamed.sql': 'select 1' }, undefined]
  ])('a singular test is deleted and %j is added', async (addedFiles, expectedNote) => {
    const { runOnPullRequest, cwd } = createRepository({ 'tests/positive.sql': 'select 1' })
    rmSync(join(cwd.dir, 'tests/positive.sql'))
    const statuses = [
      ['tests/positive.sql', 'removed'],
      ...Object.keys(addedFiles).map((path) => [path, 'added'])
    ]
    expect(getRelaxationNote(await runOnPullRequest({ ...TARGET, ...addedFiles }, statuses))).toBe(
      expectedNote
    )
  })

  test('a removed test that the history shows too is listed once', async () => {
    const { runOnMain, runOnPullRequest } = createRepository({
      'models/schema.yml': createSchema(['unique', 'not_null'])
    })
    await runOnMain(
      createShopTarget({ ...createTest('not_null', 'orders', 0), ...createTest('unique', 'orders', 0) })
    )
    const report = await runOnPullRequest({ ...TARGET, 'models/schema.yml': createSchema(['not_null']) }, [
      'models/schema.yml'
    ])
    expect(getRelaxationNote(report)).toBe(REMOVED)
  })

  test.each([
    [0, []],
    [3, ['orders.id']]
  ])(
    'with a history that has no definitions, a filtered test with %i failures is neither fixed nor tolerated',
    async (failures, expectedSubjects) => {
      const { runOnMain, runOnPullRequest, cwd } = createRepository({
        ...ONLY_NEW,
        'models/schema.yml': createSchema(['not_null'])
      })
      await runOnMain(createShopTarget(createTest('not_null', 'orders', 50)))
      const state = { ...JSON.parse(cwd.read('state.json')), definitions: undefined }
      const config = { where: 'id < 9' }
      const report = await runOnPullRequest(
        {
          ...createShopTarget(createTest('not_null', 'orders', failures, { config })),
          'state.json': state,
          'models/schema.yml': createSchema([{ not_null: { config } }])
        },
        ['models/schema.yml']
      )
      expect([report.fixed, report.blockers.map(({ subject }) => subject)]).toEqual([[], expectedSubjects])
    }
  )
})

const createSodaContract = (check) =>
  `dataset: wh/main/orders\ncolumns:\n  - name: id\n    checks: [${check}]\n  - name: status\n    checks: [invalid: ]\n`
const createSuite = (...kwargsList) => ({
  name: 'orders_suite',
  expectations: kwargsList.map((kwargs) => ({
    type: 'expect_column_values_to_be_unique',
    kwargs: { column: 'id', ...kwargs }
  }))
})
const SUITE_PATH = 'gx/expectations/orders_suite.json'

describe('other engines, with no history', () => {
  const createContract = (property) =>
    `kind: DataContract\nid: shop\nschema: [{ name: orders, properties: [{ name: id, ${property} }] }]`
  const createPipeline = (tests) =>
    `pipelines:\n  - pipeline: silver\n    nodes: [{ name: orders, validation: { tests: [${tests}] } }]`
  const createPackage = (constraints) => ({
    resources: [{ name: 'orders', schema: { fields: [{ name: 'id', constraints }] } }]
  })
  const createFilter = (where) => ({
    'filter orders [daily]': { where },
    'checks for orders [daily]': ['row_count > 0']
  })
  const [SODA_3, SODA_4] = ['soda/v3-pass.log', 'soda/v4-pass.log']

  test.each([
    [
      SODA_3,
      'c.yml',
      { 'checks for orders': ['row_count > 9'] },
      { 'checks for orders': ['row_count > 0'] },
      'redefined (row_count on orders: threshold changed)'
    ],
    [
      SODA_3,
      'c.yml',
      { 'checks for orders': ['row_count > 9'] },
      { 'checks for orders': [] },
      'removed (row_count on orders)'
    ],
    [
      SODA_3,
      'c.yml',
      createFilter('a'),
      createFilter('1 = 0'),
      'redefined (filter orders [daily]: settings changed)'
    ],
    [
      SODA_4,
      'c.yml',
      createSodaContract('duplicate: '),
      createSodaContract('duplicate: { filter: 1 = 0 }'),
      'redefined (duplicate on orders.id: filter added)'
    ],
    [
      'gx/suite.json',
      SUITE_PATH,
      createSuite({}),
      createSuite({ mostly: 0.1 }),
      'redefined (expect_column_values_to_be_unique on id: mostly added)'
    ],
    [
      'gx/suite.json',
      SUITE_PATH,
      createSuite({}),
      createSuite(),
      'removed (expect_column_values_to_be_unique on id)'
    ],
    [
      'datacontract/pass.json',
      'c.yml',
      createContract('required: true'),
      createContract('required: false'),
      'removed (required on orders.id)'
    ],
    [
      'datacontract/pass.json',
      'c.yml',
      createContract('quality: [{ id: q, mustBe: 0 }]'),
      createContract('quality: [{ id: q, mustBe: 9 }]'),
      'redefined (q on orders.id: mustBe changed)'
    ],
    [
      'odibi/pass.json',
      'p.yml',
      createPipeline('{ type: range, column: id, min: 1 }'),
      createPipeline('{ type: range, column: id, min: 0 }'),
      'redefined (range on orders.id: min changed)'
    ],
    [
      'frictionless/pass.json',
      'datapackage.json',
      createPackage({ minimum: 1 }),
      createPackage({}),
      'removed (minimum on orders.id)'
    ]
  ])('%s: %s from %j to %j', async (fixture, path, baseContent, content, expectedChange) => {
    const results = `out/${basename(fixture)}`
    const files = { [results]: readFixture(fixture) }
    expect(await getNoteForChange(files, path, baseContent, content, { results })).toBe(
      `1 check ${expectedChange}.`
    )
  })
})

describe('other engines, with a history', () => {
  /** Returns a GX result whose uniqueness expectation has `kwargs` and `failures`. */
  function createGxResult(failures, kwargs, suite_name = 'orders_suite') {
    const { results, ...document } = JSON.parse(readFixture('gx/suite.json'))
    const [, result] = results
    Object.assign(result.expectation_config.kwargs, kwargs)
    delete result.expectation_config.meta.owner
    const success = failures === 0
    return {
      'out.json': {
        ...document,
        statistics: undefined,
        suite_name,
        success,
        results: [{ ...result, success, result: { element_count: 20, unexpected_count: failures } }]
      }
    }
  }
  async function createRedRepository(files) {
    const repository = createRepository({ ...ONLY_NEW, ...files }, { results: 'out.json' })
    await repository.runOnMain(createGxResult(4))
    return repository
  }

  test.each([
    [0, {}, 1, 'go'],
    [2, {}, 0, 'go'],
    [0, { mostly: 0.1 }, 0, 'go'],
    [2, { row_condition: 'id < 9' }, 0, 'no-go']
  ])(
    'a GX expectation with %i failures and %j: %i fixed, %s',
    async (failures, kwargs, fixedCount, verdict) => {
      const report = await (
        await createRedRepository()
      ).runOnPullRequest(createGxResult(failures, kwargs), ['validate.py'])
      expect([report.fixed.length, report.verdict]).toEqual([fixedCount, verdict])
    }
  )

  test('a GX argument that is computed from the current time is not a change', async () => {
    const { runOnMain, runOnPullRequest } = createRepository(ONLY_NEW, { results: 'out.json' })
    await runOnMain(createGxResult(4, { row_condition: 'day > "2027-01-04 10:00:01"' }))
    const report = await runOnPullRequest(
      createGxResult(4, { row_condition: 'day > "2027-01-05 09:30:00"' }),
      ['load.py']
    )
    expect([report.verdict, getRelaxationNote(report)]).toEqual(['go', undefined])
  })

  test('a renamed GX suite keeps its history', async () => {
    const report = await (
      await createRedRepository()
    ).runOnPullRequest(createGxResult(4, {}, 'orders'), ['validate.py'])
    expect([report.verdict, getRelaxationNote(report)]).toEqual(['go', undefined])
  })

  test('a stored GX suite maps a changed file to its dataset, and has a code owner', async () => {
    const files = {
      'gx/great_expectations.yml': '',
      [SUITE_PATH]: createSuite({}),
      CODEOWNERS: '/gx/ @acme/quality'
    }
    const report = await (
      await createRedRepository(files)
    ).runOnPullRequest(
      { ...createGxResult(5, { mostly: 0.9 }), [SUITE_PATH]: createSuite({ mostly: 0.9 }) },
      [SUITE_PATH]
    )
    expect([getChangedNames(report), report.pull_request.unmapped_files]).toEqual([['orders'], []])
    expect(report.blockers).toMatchObject([{ relation: 'changed', owner: '@acme/quality' }])
    expect(report.blockers[0].changes[0].why).toBe('Owner set by CODEOWNERS (CODEOWNERS:1)')
  })

  test('a GX script stays upstream of everything, because it may load data', async () => {
    const script =
      'import great_expectations as gx\ns = "orders_suite"\ngx.expectations.ExpectColumnValuesToBeUnique(column="id")\n'
    const report = await (
      await createRedRepository({ 'validate.py': script })
    ).runOnPullRequest({}, ['validate.py'])
    expect([report.ratcheted[0].location.file, report.pull_request.unmapped_files]).toEqual([
      'validate.py',
      ['validate.py']
    ])
  })

  test('a renamed Soda 3 check keeps its history', async () => {
    const scan = readFixture('soda/v3-many-faults.json')
    const { runOnMain, runOnPullRequest } = createRepository(ONLY_NEW, { results: 'out.json' })
    await runOnMain({ 'out.json': scan })
    const report = await runOnPullRequest(
      { 'out.json': scan.replaceAll('EU has orders', 'Orders in Europe') },
      ['all.yml']
    )
    const check = [...report.blockers, ...report.ratcheted].find(({ name }) => name === 'Orders in Europe')
    expect([check.history.trend, getRelaxationNote(report)]).toEqual(['same', undefined])
  })

  test.each([
    ['duplicate: { filter: id < 9 }', ['orders.status']],
    ['duplicate: { name: No duplicate values }', ['orders.id', 'orders.status']]
  ])('in a Soda 4 contract, only_new with "%s" tolerates %j', async (check, expectedSubjects) => {
    const files = { ...ONLY_NEW, 'c.yml': createSodaContract('duplicate: ') }
    const { runOnMain, runOnPullRequest } = createRepository(files, { results: 'out.log' })
    await runOnMain({ 'out.log': readFixture('soda/v4-fail.log').replace('fail.yml', 'c.yml') })
    const report = await runOnPullRequest({ 'c.yml': createSodaContract(check) }, ['c.yml'])
    expect(
      report.ratcheted
        .filter(({ status }) => status === 'fail')
        .map(({ subject }) => subject)
        .sort()
    ).toEqual(expectedSubjects)
  })

  test.each([
    [
      'tests/test_shop.py',
      0,
      '1 check stopped failing after a change to the source file (test_total on tests.test_shop).'
    ],
    ['load.py', 1, undefined]
  ])('a pytest test that passes after a change to %s: %i fixed', async (path, fixedCount, expectedNote) => {
    const createReport = (body) => ({
      'out.xml': `<testsuite name="pytest" tests="1"><testcase classname="tests.test_shop" name="test_total">${body}</testcase></testsuite>`
    })
    const { runOnMain, runOnPullRequest } = createRepository(
      { 'tests/test_shop.py': 'def test_total(): pass' },
      { results: 'out.xml' }
    )
    await runOnMain(createReport('<failure message="assert False"/>'))
    const report = await runOnPullRequest(createReport(''), [path])
    expect([report.fixed.length, getRelaxationNote(report)]).toEqual([fixedCount, expectedNote])
  })
})
