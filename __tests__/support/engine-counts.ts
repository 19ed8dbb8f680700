import { createDbtArtifacts } from './dbt-project.ts'

/** Each function counts the failures of a column, given as an array of cells, in the way of some engine. */
const ACCEPTED_LIMIT = 100
const countCells = (cells, isFailing) => cells.filter(isFailing).length
const isInvalid = (cell) => cell !== null && cell >= ACCEPTED_LIMIT
const findDuplicateGroups = (cells) =>
  [...Map.groupBy(cells, (cell) => cell)].filter(([cell, { length }]) => cell !== null && length > 1)
const countNulls = (cells) => countCells(cells, (cell) => cell === null)
const countInvalidRows = (cells) => countCells(cells, isInvalid)
const countInvalidValues = (cells) => new Set(cells.filter(isInvalid)).size
const countDuplicateValues = (cells) => findDuplicateGroups(cells).length
const countDuplicateRows = (cells) =>
  findDuplicateGroups(cells).reduce((sum, [, { length }]) => sum + length, 0)
const countSurplusRows = (cells) => countDuplicateRows(cells) - countDuplicateValues(cells)

export const ROW_FAIL_CALC = 'coalesce(sum(n_records), 0)'
export const DBT_TEST_ID = 'dbt.test.shop.t.0123456789'

/** The artifacts of a build of the table orders with one test. */
export function createDbtResult({
  type,
  failures,
  status = 'fail',
  config,
  rows,
  version = '1.12.0',
  adapter = 'duckdb',
  response = { rows_affected: rows },
  materialized = 'table'
}) {
  const files = createDbtArtifacts({
    'model.shop.orders': { status: 'success', config: { materialized } },
    'test.shop.t.0123456789': { status, failures, type, on: 'model.shop.orders', column_name: 'id', config }
  })
  const result = files['target/run_results.json']
  Object.assign(result.metadata, { dbt_version: version })
  result.results[0].adapter_response = response
  files['target/manifest.json'].metadata.adapter_type = adapter
  return files
}

export const createGxResult = (type, result, kwargs = { column: 'id' }) => ({
  'out.json': {
    success: false,
    suite_name: 'suite',
    meta: { active_batch_definition: { data_asset_name: 'orders' } },
    results: [{ success: false, expectation_config: { type, kwargs }, result }]
  }
})

export const createSoda3Log = (expression, ...diagnostics) => ({
  'out.log': [
    'Soda Core 3.5.6',
    'Scan summary:',
    '1/1 check FAILED: ',
    '    orders in warehouse',
    `      ${expression} [FAILED]`,
    ...diagnostics.map((line) => `        ${line}`),
    'Oops! 1 failures. 0 warnings. 0 errors. 0 pass.'
  ]
    .map((line) => `[18:06:18] ${line}\n`)
    .join('')
})

const createSoda3Json = (expression, value) => ({
  'out.json': {
    definitionName: 'scan',
    hasErrors: false,
    hasFailures: true,
    hasWarnings: false,
    metrics: [],
    logs: [],
    checks: [
      {
        name: expression,
        definition: `checks for orders:\n  ${expression}`,
        table: 'orders',
        column: 'id',
        outcome: 'fail',
        diagnostics: { value }
      }
    ]
  }
})

export const createSoda4Log = (column, name, threshold, ...diagnostics) => ({
  'out.log': [
    String.raw`____/\___/___/_/  _\\ CLI v4.28.0`,
    '### Contract results for wh/main/orders',
    '+-+',
    '| Column | Check | Threshold | Outcome | Diagnostics |',
    '+=+',
    `| ${column} | ${name} | ${threshold} | ❌ FAILED | |`,
    ...diagnostics.map((line) => `| | | | | ${line} |`),
    '+-+',
    '# Summary:',
    '| Checks | 1 | |',
    '| Failed | 1 | |',
    '| Runtime Errors | 0 | |',
    ''
  ].join('\n')
})

export const createOdibiStory = (warning, fields) => ({
  'out.json': {
    pipeline_name: 'silver',
    total_nodes: 1,
    completed_nodes: 1,
    failed_nodes: 0,
    skipped_nodes: 0,
    nodes: [
      { node_name: 'orders', status: 'success', rows_out: 50, validation_warnings: [warning], ...fields }
    ]
  }
})

/** `cases` maps each test case name to whether it fails. */
export const createJunitResult = (cases) => ({
  'out.xml': `<testsuite name="s">${Object.entries(cases)
    .map(
      ([name, isFailing]) =>
        `<testcase classname="shop" name="${name}">${isFailing ? '<failure/>' : ''}</testcase>`
    )
    .join('')}</testsuite>`
})

const dbt = (type, count, config, version) => (cells) =>
  createDbtResult({ type, failures: count(cells), config, version, rows: cells.length })
const gx = (type, count) => (cells) =>
  createGxResult(type, { unexpected_count: count(cells), element_count: cells.length })
const soda4 = (name, key, count) => (cells) =>
  createSoda4Log('id', name, 'must be: 0', `${key}: ${count(cells)}`, `check_rows_tested: ${cells.length}`)
const dataFile = (test) => (cells) => ({
  'orders.csv': `row,id\n${cells.map((cell, index) => `${index},${cell ?? ''}\n`).join('')}`,
  policy: { files: [{ path: 'orders.csv', tests: [{ column: 'id', ...test }] }] }
})

/** Each entry: a description, the defect that it detects, whether its count is comparable, and its output for a column. */
export const COUNTING_METHODS = [
  ['dbt not_null', 'null', true, dbt('not_null', countNulls)],
  ['dbt not_null at its limit', 'null', false, dbt('not_null', () => 2, { limit: 2 })],
  ['dbt unique', 'duplicate', false, dbt('unique', countDuplicateValues)],
  [
    'dbt unique over rows',
    'duplicate',
    true,
    dbt('unique', countDuplicateRows, { fail_calc: ROW_FAIL_CALC })
  ],
  ['dbt accepted_values', 'invalid', false, dbt('accepted_values', countInvalidValues)],
  [
    'dbt accepted_values over rows',
    'invalid',
    true,
    dbt('accepted_values', countInvalidRows, { fail_calc: ROW_FAIL_CALC })
  ],
  [
    'dbt with a maximum',
    'invalid',
    false,
    dbt(undefined, (cells) => Math.max(...cells), { fail_calc: 'max(id)' })
  ],
  ['dbt not_null_proportion', 'null', false, dbt('not_null_proportion', () => 1)],
  ['dbt 2 not_null', 'null', true, dbt('not_null', countNulls, {}, '2.0.0-alpha.4')],
  ['GX not null', 'null', true, gx('expect_column_values_to_not_be_null', countNulls)],
  ['GX unique', 'duplicate', true, gx('expect_column_values_to_be_unique', countDuplicateRows)],
  [
    'GX distinct values',
    'invalid',
    false,
    gx('expect_column_distinct_values_to_be_in_set', countInvalidValues)
  ],
  ['GX BOOLEAN_ONLY', 'null', false, () => createGxResult('expect_column_values_to_not_be_null', {})],
  [
    'Soda 3 missing_count',
    'null',
    true,
    (cells) => createSoda3Json('missing_count(id) = 0', countNulls(cells))
  ],
  [
    'Soda 3 duplicate_count',
    'duplicate',
    false,
    (cells) => createSoda3Json('duplicate_count(id) = 0', countDuplicateValues(cells))
  ],
  [
    'Soda 3 log duplicate_count',
    'duplicate',
    false,
    (cells) => createSoda3Log('duplicate_count(id) = 0', `check_value: ${countDuplicateValues(cells)}`)
  ],
  [
    'Soda 3 log with a custom name',
    'null',
    false,
    (cells) => createSoda3Log('Ids are set', `check_value: ${countNulls(cells)}`)
  ],
  ['Soda 4 duplicates', 'duplicate', true, soda4('No duplicate values', 'duplicate_count', countSurplusRows)],
  ['Soda 4 invalid values', 'invalid', true, soda4('No invalid values', 'invalid_count', countInvalidRows)],
  [
    'Odibi not_null',
    'null',
    true,
    (cells) => createOdibiStory(`Column 'id' contains ${countNulls(cells)} NULLs`, { rows_out: cells.length })
  ],
  ['Odibi unique', 'duplicate', false, () => createOdibiStory("Column 'id' is not unique")],
  [
    'JUnit cases',
    'invalid',
    true,
    (cells) =>
      createJunitResult(
        Object.fromEntries(cells.map((cell, index) => [`test_id[${index}]`, isInvalid(cell)]))
      )
  ],
  [
    'Go subtests',
    'null',
    true,
    (cells) =>
      createJunitResult(
        Object.fromEntries([
          ['TestId', true],
          ...cells.map((cell, index) => [`TestId/${index}`, cell === null])
        ])
      )
  ],
  [
    'custom rows',
    'null',
    true,
    (cells) => ({ 'out.json': [{ check_id: 'a', status: 'fail', failures: countNulls(cells) }] })
  ],
  [
    'custom values',
    'duplicate',
    false,
    (cells) => ({
      'out.json': [{ check_id: 'a', status: 'fail', failures: countDuplicateValues(cells), unit: 'values' }]
    })
  ],
  ['a data file unique', 'duplicate', true, dataFile({ type: 'unique' })],
  ['a data file not_null', 'null', true, dataFile({ type: 'not_null' })]
]
