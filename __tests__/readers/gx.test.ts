import { describe, expect, test } from '@jest/globals'
import {
  getAllRecords,
  getEvidenceBlockerNames,
  editFixture,
  readFixture,
  runGateOnFiles,
  runGateOnContent,
  runGateOnFixture,
  selectFields
} from '../support/fixtures.ts'

const createFailingSuite = (edit) => editFixture('gx/suite.json', edit)
const createPassingSuite = (edit = () => {}) =>
  createFailingSuite((suite) => {
    for (const part of [suite, ...suite.results]) part.success = true
    suite.statistics.unsuccessful_expectations = 0
    edit(suite)
  })
const findUniqueResult = (suite) =>
  suite.results.find(({ expectation_config }) => expectation_config.type.endsWith('unique'))

describe('records', () => {
  test('a failed expectation maps to a check with all fields', async () => {
    const report = await runGateOnFixture('gx/suite.json')
    expect(report.blockers).toMatchObject([
      {
        check_id: 'gx.orders_suite.expect_column_values_to_be_unique.orders.id',
        engine: 'gx',
        subject: 'orders.id',
        status: 'fail',
        severity: 'error',
        failures: 4,
        total: 20,
        message: '4 rows (20%) are duplicates',
        owner: '@acme/orders',
        kind: 'uniqueness'
      }
    ])
    expect(selectFields(report.datasets, 'name', 'rows')).toEqual([['orders', 20]])
  })

  test('warning and info only warn, and meta.severity overrides the default critical', async () => {
    const report = await runGateOnFixture('gx/severities.json')
    expect(selectFields(report.blockers, 'column')).toEqual([['id']])
    expect(selectFields(report.warnings, 'column')).toEqual([['email'], ['status'], ['amount']])
  })

  test('an exception is an error with the severity of its expectation', async () => {
    expect(
      selectFields((await runGateOnFixture('gx/missing-column.json')).warnings, 'status', 'message')
    ).toEqual([
      ['fail', 'The column does not exist'],
      ['error', expect.stringMatching(/^Column nope does not exist\./)]
    ])
  })

  test('in describe() output, an omitted exception is distinguished from a failure', async () => {
    const report = await runGateOnFixture('gx/describe.json')
    expect(selectFields(report.blockers, 'subject', 'status')).toEqual([
      ['orders.nope', 'fail'],
      ['orders.nope', 'error']
    ])
    expect(report.notes).toEqual([expect.stringContaining('describe() drops severities')])
  })

  test('a 0.18 checkpoint gives every suite, and a pass under mostly keeps its count', async () => {
    const report = await runGateOnFixture('gx/v018-checkpoint.json')
    expect(selectFields(report.blockers, 'subject', 'status', 'failures')).toEqual([
      ['orders.order_id', 'fail', 6],
      ['orders.discount_pct', 'fail', 4],
      ['orders.currency', 'error', undefined]
    ])
    expect(selectFields(report.passed, 'subject', 'failures')).toContainEqual(['orders.coupon', 2])
    expect(selectFields(report.datasets, 'name', 'rows')).toEqual([
      ['customers', 25],
      ['orders', 40]
    ])
  })

  test('checks that differ only in their row condition have ids that are independent of their order', async () => {
    const getCheckIds = async (edit) =>
      selectFields(
        getAllRecords(await runGateOnContent(editFixture('gx/row-condition.json', edit))),
        'check_id',
        'failures'
      )
    const ids = await getCheckIds()
    expect(ids.map(([id]) => id)).toEqual(Array(3).fill(expect.stringMatching(/orders\.email\.[\da-f]{8}$/)))
    expect(await getCheckIds(([suite]) => suite.results.reverse())).toEqual(ids)
  })

  test('each expectation type has a specific failure message', async () => {
    const report = await runGateOnFiles({
      'a.json': readFixture('gx/many-faults.json'),
      'b.json': readFixture('gx/sql.json')
    })
    expect(report.blockers.map(({ name, message }) => `${name.slice('expect_'.length)}: ${message}`)).toEqual(
      expect.arrayContaining([
        'column_values_to_be_between: 2 rows (10%) are out of range',
        'column_values_to_not_be_in_set: 17 rows (85%) have a forbidden value',
        'column_values_to_match_regex: 3 rows (15%) do not match the pattern',
        'column_values_to_not_match_regex: 17 rows (85%) match a forbidden pattern',
        'column_value_lengths_to_equal: 3 rows (15%) have a value of the wrong length',
        'column_distinct_values_to_equal_set: 1 distinct value is not accepted; 1 required value is absent',
        'compound_columns_to_be_unique: 4 rows (20%) are duplicates in id, region',
        'column_min_to_be_between: The measured value is outside its limits',
        'column_type_to_be: The type is int32, not float64',
        'column_to_exist: The column does not exist at position 3',
        'table_columns_to_match_set: Columns missing: x',
        'table_columns_to_match_ordered_list: Columns out of order: id, customer_id, status, email, amount and 3 more',
        'table_column_count_to_equal: Found 8 columns; expected exactly 2',
        'table_row_count_to_equal: Found 20 rows; expected exactly 3',
        'table_row_count_to_equal_other_table: Found 20 rows; expected exactly 10'
      ])
    )
    expect(report.datasets[1].columns).toMatchObject({ amount: { type: 'INTEGER' }, status: {} })
  })

  test.each([
    ['expect_column_values_to_fit_schema', ['LEAK-1']],
    ['expect_column_max_volume', 4242]
  ])('the observed_value of a custom %s is not reported as table metadata', async (type, observed_value) => {
    const report = await runGateOnContent({
      success: false,
      expectation_config: { type },
      result: { observed_value }
    })
    expect(selectFields(report.blockers, 'message')).toEqual([['The measured value is outside its limits']])
  })
})

describe('document structures', () => {
  test.each([
    ['a list', [createFailingSuite()]],
    ['a map by identifier', { 'ValidationResultIdentifier::a/b': createFailingSuite() }],
    ["a script's own wrapper", { commit: 'abc', job: { id: 1 }, orders: createFailingSuite() }],
    ['JSON Lines', `${JSON.stringify(createPassingSuite())}\n${JSON.stringify(createFailingSuite())}\n`],
    ['double-encoded JSON', JSON.stringify(readFixture('gx/suite.json'))],
    ['JSON printed among progress bars', readFixture('gx/printed.log')],
    ['a file with bare NaN', readFixture('gx/suite.json').replace('{', '{"low": -Infinity, "mean": NaN, ')],
    ['one expectation', findUniqueResult(createFailingSuite())]
  ])('%s is read', async (_, content) => {
    expect(selectFields((await runGateOnContent(content)).blockers, 'column', 'failures')).toEqual([
      ['id', 4]
    ])
  })

  const printedResult = `${JSON.stringify(createPassingSuite(), null, 2)}\n`
  test.each([
    ['a definition', { name: 'orders', expectations: [{ type: 'expect_column_to_exist' }] }, 'not a result'],
    ['a Python repr', "run_results={X: {'expectation_config': {}}}", 'not JSON'],
    ['an empty suite', createPassingSuite((suite) => (suite.results = [])), 'no checks'],
    ['a removed failure', createFailingSuite((suite) => suite.results.splice(1)), 'incomplete result'],
    ['a list with a null element', [createPassingSuite(), null], 'incomplete result'],
    [
      "a script's error object",
      { orders: createPassingSuite(), customers: { error: 'boom' } },
      'incomplete result'
    ],
    ['a started validation without a result', `${printedResult}\rCalculating Metrics:  40%|`, 'cut off'],
    ['a log that ends in its first progress bar', '\rCalculating Metrics:  40%|', 'cut off']
  ])('%s blocks', async (_, content, name) => {
    expect(getEvidenceBlockerNames(await runGateOnContent(content))).toEqual([name])
  })

  test('a traceback after a passing result blocks', async () => {
    const report = await runGateOnContent(
      `${printedResult}Traceback (most recent call last):\n  File "a.py"\nKeyError: 'LEAK-1'\n`
    )
    expect(selectFields(report.blockers, 'check_id', 'message')).toEqual([
      ['gx.run', expect.not.stringContaining('LEAK')]
    ])
  })

  test('finished progress bars in a second file are ignored', async () => {
    expect(
      (
        await runGateOnFiles({
          'out.json': createPassingSuite(),
          'err.log': '\rCalculating Metrics: 100%|\n'
        })
      ).verdict
    ).toBe('go')
  })
})

describe('validation store', () => {
  const createStoreFile = (createSuite, run, minute, identifiers = {}) => {
    const time = `20270105T17${minute}00.000000Z`
    const batch = ['wh-orders', ...Object.entries(identifiers).map((pair) => pair.join('_'))].join('-')
    return {
      [`validations/orders_suite/${run}/${time}/${batch}.json`]: createSuite(({ meta }) => {
        meta.batch_markers.ge_load_time = time
        meta.active_batch_definition.batch_identifiers = identifiers
      })
    }
  }

  test('the newest run determines the verdict, regardless of path order', async () => {
    const fixedReport = await runGateOnFiles({
      ...createStoreFile(createFailingSuite, 'z', 10),
      ...createStoreFile(createPassingSuite, 'a', 20)
    })
    expect([fixedReport.verdict, selectFields(fixedReport.sources, 'state')]).toEqual([
      'go',
      [['read'], ['superseded']]
    ])
    expect(
      (
        await runGateOnFiles({
          ...createStoreFile(createPassingSuite, 'z', 10),
          ...createStoreFile(createFailingSuite, 'a', 20)
        })
      ).verdict
    ).toBe('no-go')
  })

  test('a newer run of one partition does not supersede another partition', async () => {
    const files = {
      ...createStoreFile(createFailingSuite, 'a', 10, { month: 1 }),
      ...createStoreFile(createPassingSuite, 'a', 20, { month: 2 })
    }
    expect((await runGateOnFiles(files)).verdict).toBe('no-go')
  })

  test("the order of a partition's identifiers does not matter", async () => {
    const files = {
      ...createStoreFile(createFailingSuite, 'a', 10, { year: 2025, month: 1 }),
      ...createStoreFile(createPassingSuite, 'a', 20, { month: 1, year: 2025 })
    }
    expect((await runGateOnFiles(files)).verdict).toBe('go')
  })

  test('outside a store, a newer passing run does not supersede a failing run', async () => {
    const [older, newer] = Object.values({
      ...createStoreFile(createFailingSuite, 'a', 10),
      ...createStoreFile(createPassingSuite, 'a', 20)
    })
    expect((await runGateOnFiles({ 'eu.json': older, 'us.json': newer })).verdict).toBe('no-go')
  })
})

const runExpectation = (type, success, kwargs, result) =>
  runGateOnContent({
    suite_name: 'orders',
    success,
    statistics: {},
    results: [
      {
        success,
        expectation_config: { type, kwargs: { batch_id: 'shop-orders', column: 'amount', ...kwargs } },
        result
      }
    ]
  })

test.each([
  [{ row_condition: 'status == "cancelled"' }, []],
  [{}, ['zero rows']]
])('a pass on zero rows with the kwargs %j gives %j', async (kwargs, names) => {
  const result = { element_count: 0, unexpected_count: 0 }
  const report = await runExpectation('expect_column_values_to_not_be_null', true, kwargs, result)
  expect(report.blockers.map(({ name }) => name)).toEqual(names)
})

test.each([
  [null, /^No value could be measured/],
  [{ quantiles: [0.5], values: [null] }, /^No value could be measured/],
  [0, /outside its limits/]
])('a failed aggregate of %j', async (observed_value, message) => {
  const { blockers } = await runExpectation('expect_column_mean_to_be_between', false, {}, { observed_value })
  expect(blockers[0].message).toMatch(message)
})
