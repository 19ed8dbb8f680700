import { describe, expect, test } from '@jest/globals'
import { selectArguments } from '../../src/model/check-arguments.ts'
import { getDetailFields } from '../../src/reporters/details.ts'
import { formatReason } from '../../src/reporters/view.ts'
import { createDbtArtifacts, createFailedTest } from '../support/dbt-project.ts'
import { readFixture, runGateOnFiles, selectFields } from '../support/fixtures.ts'

const getFailures = async (files, results) => {
  const { blockers, warnings } = await runGateOnFiles(files, results)
  return [...blockers, ...warnings]
}

describe('dbt', () => {
  const createTest = (kwargs) =>
    createDbtArtifacts(
      createFailedTest('range', 'accepted_range', 'orders', 'amount', {
        failures: 2,
        test_metadata: {
          name: 'accepted_range',
          kwargs: { model: 'orders', column_name: 'amount', ...kwargs }
        },
        config: { where: "token = 'LEAK-1'" }
      })
    )

  test('arguments are shown unrendered, and survive a merged report', async () => {
    const kwargs = { min_value: 0, max_value: "{{ var('limit') }}", tiers: [{ low: 1 }] }
    const report = await runGateOnFiles(createTest(kwargs))
    const [merged] = await getFailures({ 'report.json': report })
    expect([report.blockers[0].arguments, merged.arguments]).toEqual([kwargs, kwargs])
    expect(formatReason(merged)).toBe(
      "2 rows are out of range (min_value: 0; max_value: {{ var('limit') }}; tiers: {low: 1})"
    )
    expect(JSON.stringify(report)).not.toContain('LEAK')
  })

  test('long arguments are truncated in the reason, and repeated in the details', async () => {
    const [check] = await getFailures(
      createTest({ values: Array.from({ length: 5000 }, (_, index) => index) })
    )
    expect(check.arguments.values).toHaveLength(200)
    expect(formatReason(check).length).toBeLessThan(200)
    expect(getDetailFields(check, String).find(({ label }) => label === 'Arguments').text).toMatch(/198, …$/)
  })
})

test('cyclic arguments are finite', () => {
  const settings = { values: [] }
  settings.values.push(settings)
  expect(JSON.stringify(selectArguments(settings))).toContain('…')
})

describe('pytest', () => {
  const SOURCE =
    'def test_a():\n    pass\n\nclass TestOrders:\n    async def test_a(self, x):\n        pass\n'

  test.each([
    ['tests.test_x', 'test_a', ['checks/tests/test_x.py'], 1, 'pytest checks/tests/test_x.py::test_a'],
    [
      'tests.test_x.TestOrders',
      'test_a[LEAK-1]',
      ['tests/test_x.py'],
      5,
      'pytest tests/test_x.py::TestOrders::test_a'
    ],
    ['test_x', 'test_a', ['-a b/test_x.py'], 1, "pytest './-a b/test_x.py::test_a'"],
    ['test_x', 'test_a', ['a/test_x.py', 'b/test_x.py'], undefined, undefined],
    ['test_x', 'test_a; rm x', ['test_x.py'], undefined, undefined],
    ['com.acme.OrdersTest', 'testA', ['test_x.py'], undefined, undefined]
  ])('%s %s with the files %j', async (classname, name, paths, line, rerun) => {
    const xml = `<testsuite name="pytest"><testcase classname="${classname}" name="${name}"><failure/></testcase></testsuite>`
    const files = { ...Object.fromEntries(paths.map((path) => [path, SOURCE])), 'junit.xml': xml }
    const [check] = await getFailures(files, 'junit.xml')
    expect([check.location, check.rerun]).toEqual([line && { file: paths[0], line }, rerun])
  })
})

describe('GX', () => {
  const type = 'expect_column_values_to_be_between'
  const expectation_config = {
    type,
    kwargs: { batch_id: 'shop-orders', column: 'amount', max_value: 'LEAK-1' }
  }
  const RESULT = {
    suite_name: 'nightly',
    success: false,
    statistics: {},
    results: [{ success: false, expectation_config, result: {} }]
  }
  const getFailure = async (files) =>
    (await getFailures({ ...files, 'result.json': RESULT }, 'result.json'))[0]
  const createProject = (...kwargsList) => ({
    'gx/great_expectations.yml': 'config_version: 4.0',
    'gx/expectations/nightly.json': JSON.stringify(
      { expectations: kwargsList.map((kwargs) => ({ kwargs, type })) },
      null,
      2
    ),
    'gx/validation_definitions/v.json': {
      name: 'v',
      suite: { name: 'nightly' },
      data: { asset: { name: 'orders' }, batch_definition: {} }
    }
  })

  test('a stored suite gives the line, the arguments and the command', async () => {
    const max_value = { $PARAMETER: 'limit' }
    expect(await getFailure(createProject({ column: 'id' }, { column: 'amount', max_value }))).toMatchObject({
      location: { file: 'gx/expectations/nightly.json', line: 9 },
      arguments: { max_value },
      rerun: `python -c 'import great_expectations as gx; print(gx.get_context(context_root_dir="gx").validation_definitions.get("v").run())'`
    })
  })

  test('a stored suite on a data frame has no command', async () => {
    const { location, rerun } = await getFailure({
      ...createProject({ column: 'amount' }),
      'gx/great_expectations.yml':
        'fluent_datasources:\n  p:\n    assets:\n      orders:\n        type: dataframe\n'
    })
    expect([location.file, rerun]).toEqual(['gx/expectations/nightly.json', undefined])
  })

  test('a script gives the source text of the arguments', async () => {
    const script = `import great_expectations as gx
suite = gx.ExpectationSuite(name="nightly")
gxe.ExpectColumnValuesToBeBetween(column="id", min_value=1)
# gxe.ExpectColumnValuesToBeBetween(column="amount")
gxe.ExpectColumnValuesToBeBetween(
    column='amount', min_value=0,  # cents, at least
    max_value=int(os.environ["MAX,)"]), strict_max=True, meta={"a": 1})`
    const check = await getFailure({ 'validate.py': script })
    expect([check.location, check.arguments]).toEqual([
      { file: 'validate.py', line: 5 },
      { min_value: 0, max_value: 'int(os.environ["MAX,)"])', strict_max: true }
    ])
  })

  test.each([[{}], [createProject({ column: 'amount', max_value: 1 }, { column: 'amount', max_value: 2 })]])(
    'there are no arguments unless exactly one definition matches',
    async (files) => expect((await getFailure(files)).arguments).toBeUndefined()
  )
})

describe('Soda', () => {
  const CONFIGURATION = 'data_source wh:\n  type: duckdb\n'
  const SCAN = {
    definitionName: 'scan',
    hasFailures: true,
    checks: [
      {
        name: 'Known status',
        table: 'orders',
        outcome: 'fail',
        definition: 'checks for orders:\n  - invalid_count(status) < 3:\n      valid values: [LEAK-1]'
      }
    ]
  }
  const CHECKS =
    'checks for orders:\n  - row_count > 0\n  - invalid_count(status) < 3:\n      name: Known status\n      valid values: ["${STATUS}"]\n'

  test.each([
    [CONFIGURATION, 'soda scan -d wh -c soda/configuration.yml soda/checks.yml'],
    [`${CONFIGURATION}data_source other:\n`, undefined]
  ])('a v3 check with the configuration %j', async (configuration, rerun) => {
    const files = { 'soda/configuration.yml': configuration, 'soda/checks.yml': CHECKS, 'scan.json': SCAN }
    expect(selectFields(await getFailures(files, 'scan.json'), 'location', 'arguments', 'rerun')).toEqual([
      [
        { file: 'soda/checks.yml', line: 3 },
        { check: 'invalid_count(status) < 3', 'valid values': ['${STATUS}'] },
        rerun
      ]
    ])
  })

  test('a v4 contract is verified against the data source that it names', async () => {
    const files = {
      'fail.yml': 'dataset: wh/main/orders\nchecks: []\n',
      'a.yml': 'name: other\nconnection: {}\n',
      'b.yml': 'name: wh\nconnection: {}\n',
      'soda.log': readFixture('soda/v4-fail.log')
    }
    expect((await getFailures(files, 'soda.log'))[0].rerun).toBe('soda contract verify -ds b.yml -c fail.yml')
  })
})

test('Frictionless constraints come from the data package', async () => {
  const fields = [
    { name: 'amount', constraints: { minimum: 0 } },
    { name: 'email', constraints: { required: true } }
  ]
  const files = {
    'data/datapackage.json': { resources: [{ name: 'orders', schema: 'orders.json' }] },
    'data/orders.json': { fields },
    'report.json': readFixture('frictionless/fail.json')
  }
  const checks = (await getFailures(files, 'report.json')).filter((check) => check.arguments)
  expect(checks).toMatchObject([
    { subject: 'orders.amount', arguments: { minimum: 0 }, location: { file: 'data/orders.json' } }
  ])
})

test("Odibi's arguments come from the pipeline file", async () => {
  const story = JSON.parse(readFixture('odibi/mode-warn.json'))
  const tests = [{ type: 'range', column: 'amount', min: '${MIN}' }]
  const nodes = [{ name: story.nodes[0].node_name, validation: { tests } }]
  const pipeline = `pipelines:\n  - pipeline: ${story.pipeline_name}\n    nodes: ${JSON.stringify(nodes)}\n`
  const checks = await getFailures({ 'odibi.yaml': pipeline, 'story.json': story }, 'story.json')
  expect(
    selectFields(
      checks.filter((check) => check.arguments),
      'name',
      'arguments',
      'location'
    )
  ).toEqual([['range', { min: '${MIN}' }, { file: 'odibi.yaml', line: 3 }]])
})

test("a data contract gives a rule's settings and a property's constraint", async () => {
  const result = JSON.parse(readFixture('datacontract/fail.json'))
  const contract = `apiVersion: v3.1.0
kind: DataContract
id: ${result.dataContractId}
schema:
  - name: orders
    properties: [{ name: amount, logicalTypeOptions: { minimum: 0, maximum: 9 } }]
    quality: [{ id: lowest_amount, mustBeGreaterThan: 0 }]`
  const checks = await getFailures({ 'orders.odcs.yaml': contract, 'result.json': result }, 'result.json')
  expect(
    Object.fromEntries(
      selectFields(
        checks.filter((check) => check.arguments),
        'name',
        'arguments'
      )
    )
  ).toEqual({
    field_minimum: { minimum: 0 },
    lowest_amount: { mustBeGreaterThan: 0 }
  })
})
