import { readFileSync } from 'node:fs'
import { describe, expect, test } from '@jest/globals'
import {
  createDbtResult,
  createGxResult,
  createJunitResult,
  createOdibiStory,
  createSoda3Log,
  createSoda4Log,
  DBT_TEST_ID,
  ROW_FAIL_CALC
} from '../support/engine-counts.ts'
import { runCli } from '../support/entry-points.ts'
import { runGateOnFiles, selectFields } from '../support/fixtures.ts'
import { createWorkspace } from '../support/workspace.ts'

const DBT_2 = '2.0.0-alpha.4'
const evaluateFirstFile = (files, options) => runGateOnFiles(files, Object.keys(files)[0], options)
const getFailures = ({ blockers, warnings }) => [...blockers, ...warnings]
const dbt = (type, failures, config, fields) => createDbtResult({ type, failures, config, ...fields })
const gxRowCount = (kwargs) =>
  createGxResult('expect_table_row_count_to_be_between', { observed_value: 90 }, kwargs)

const UNIT_CASES = [
  ['dbt under its limit', dbt('not_null', 9, { limit: 10 }), 'rows', 9],
  ['dbt at its limit', dbt('not_null', 10, { limit: 10 }), 'capped', 10],
  ['dbt COUNT( 1 )', dbt('not_null', 9, { fail_calc: 'COUNT( 1 )' }), 'rows', 9],
  ['dbt unique', dbt('unique', 9), 'values', 9],
  ['dbt unique over rows', dbt('unique', 9, { fail_calc: ROW_FAIL_CALC }), 'rows', 9],
  [
    'dbt with a conditional sum',
    dbt('unique', 9, { fail_calc: 'case when count(*) > 0 then sum(n_records) else 0 end' }),
    'rows',
    9
  ],
  ['dbt equal_rowcount', dbt('equal_rowcount', 9, { fail_calc: 'sum(coalesce(diff_count, 0))' }), 'rows', 9],
  ['dbt with a distinct count', dbt(undefined, 9, { fail_calc: 'count(distinct id)' }), 'custom', 9],
  ['dbt with a maximum', dbt(undefined, 9, { fail_calc: 'max(amount)' }), 'custom', undefined],
  ['dbt recency', dbt('recency', 1), 'unknown', 1],
  ['dbt 2 with 1 failure', dbt('not_null', 1, {}, { version: DBT_2 }), 'ambiguous', 1],
  ['dbt 2 with 2 failures', dbt('not_null', 2, {}, { version: DBT_2 }), 'rows', 2],
  ['GX under a minimum', gxRowCount({ min_value: 100 }), 'rows', undefined, 10],
  ['GX over a maximum', gxRowCount({ min_value: 1, max_value: 70 }), 'rows', undefined, 20],
  ['a GX mean', createGxResult('expect_column_mean_to_be_between', { observed_value: 9 }), 'unknown'],
  [
    'a GX query of 200 rows',
    createGxResult('unexpected_rows_expectation', { observed_value: '200 unexpected rows' }),
    'capped',
    200
  ],
  ['a Soda 3 minimum', createSoda3Log('row_count >= 100', 'check_value: 90'), 'rows', undefined, 10],
  ['a Soda 3 range', createSoda3Log('row_count between 1 and 70', 'check_value: 90'), 'rows', undefined, 20],
  [
    'a Soda 3 alert',
    createSoda3Log('row_count warn when < 200 fail when < 100', 'check_value: 90'),
    'rows',
    undefined,
    10
  ],
  [
    'a Soda 3 excluded range',
    createSoda3Log('row_count not between 1 and 100', 'check_value: 90'),
    'unknown'
  ],
  [
    'Soda 3 freshness',
    createSoda3Log('freshness(loaded_at) < 1d6h', 'freshness: 2 days, 0:30:00'),
    'hours',
    undefined,
    19
  ],
  [
    'a Soda 4 minimum',
    createSoda4Log(
      '[dataset-level]',
      'Row count meets expected threshold',
      'must be greater than or equal: 100',
      'check_rows_tested: 90'
    ),
    'rows',
    undefined,
    10
  ],
  [
    'Soda 4 freshness',
    createSoda4Log('[dataset-level]', 'Data is fresh', 'must be less than: 1', 'freshness_in_days: 2.5'),
    'hours',
    undefined,
    36
  ],
  ['an Odibi minimum', createOdibiStory('Row count 90 < min 100'), 'rows', undefined, 10]
].map(([name, files, unit, failures, missedBy]) => [name, files, [unit, failures, missedBy]])

test.each(UNIT_CASES)('the unit of %s, also after a merge', async (_, files, expected) => {
  const { exitCode, ...report } = await evaluateFirstFile(files)
  for (const result of [report, await evaluateFirstFile({ 'report.json': report })])
    expect([exitCode < 2, ...selectFields(getFailures(result), 'unit', 'failures', 'missed_by')]).toEqual([
      true,
      expected
    ])
})

test.each([
  ['unique', 'uniqueness', 2, '2 values repeat', 'values'],
  ['not_null', 'completeness', 2, '2 rows have no value', 'possibly_capped'],
  ['recency', 'freshness', 1, 'The newest row is too old', 'unknown'],
  ['amount_cap', 'logic', 23990, "The test's fail_calc returned 23,990", 'custom']
])('a report without units gets the unit of %s', async (name, kind, failures, message, expectedUnit) => {
  const report = await evaluateFirstFile(dbt('not_null', 1))
  Object.assign(report.blockers[0], { name, kind, failures, message, unit: undefined })
  const merged = await evaluateFirstFile({ 'report.json': report })
  expect(merged.blockers.map(({ unit }) => unit)).toEqual([expectedUnit])
  expect(JSON.stringify(merged)).not.toMatch(/23,?990/)
})

test.each([
  [{ rows: 100 }, {}, 'go'],
  [{ rows: 100 }, { limit: 10 }, 'no-go'],
  [{}, {}, 'no-go']
])(
  'a ceiling on a report without units, for %j and the config %j, is a %s',
  async (fields, config, verdict) => {
    const report = await evaluateFirstFile(dbt('not_null', 10, config, fields))
    delete report.blockers[0].unit
    const merged = await evaluateFirstFile({
      'report.json': report,
      'dq-gate.ratchet.yml': [
        { check_id: DBT_TEST_ID, max_failures: 10, until: '2027-12-31', reason: 'known' }
      ]
    })
    expect(merged.verdict).toBe(verdict)
    expect(JSON.stringify(merged.blockers).includes('upgrade dq-gate in the job')).toBe(verdict === 'no-go')
  }
)

test.each([
  ['warn', 0, { warn_if: '>10' }, 'error'],
  ['warn', 0, { warn_if: '=0' }, 'warn'],
  ['fail', 1, { error_if: '>50' }, 'error'],
  ['fail', 1, { error_if: '>=1' }, 'fail']
])('dbt 2 status %s with %i failures under %j is %s', async (status, failures, config, expectedStatus) => {
  const report = await evaluateFirstFile(dbt('not_null', failures, config, { status, version: DBT_2 }))
  expect(selectFields(getFailures(report), 'status')).toEqual([[expectedStatus]])
})

describe('dbt row counts', () => {
  const getDatasets = async (files) =>
    selectFields((await evaluateFirstFile(files)).datasets, 'rows', 'columns')

  test.each([
    ['duckdb', { rows_affected: 7 }, {}, 7],
    ['duckdb', { rows_affected: 7 }, { materialized: 'incremental' }, undefined],
    ['redshift', { rows_affected: 0 }, {}, 0],
    ['redshift', { rows_affected: -1 }, {}, undefined],
    ['clickhouse', { rows_affected: 0 }, {}, undefined],
    ['snowflake', { code: 'SUCCESS', rows_affected: 1, rows_inserted: 0 }, {}, 0],
    ['snowflake', { code: 'SUCCESS', rows_affected: 7, rows_inserted: 7 }, {}, 7],
    ['snowflake', { code: 'SUCCESS', rows_affected: 1 }, {}, undefined],
    ['bigquery', { code: 'CREATE TABLE', rows_affected: 0 }, {}, 0],
    ['bigquery', { code: 'CREATE TABLE', rows_affected: 0 }, { version: DBT_2 }, undefined],
    ['bigquery', { code: 'CREATE TABLE', rows_affected: 7 }, { version: DBT_2 }, 7]
  ])('%s with %j and %j has %s rows', async (adapter, response, fields, expectedRowCount) => {
    const [[rowCount] = []] = await getDatasets(dbt('not_null', 2, {}, { adapter, response, ...fields }))
    expect(rowCount).toBe(expectedRowCount)
  })

  const relations = {
    'model.shop.orders': { rows: 7, columns: [['id', 'INTEGER']] },
    'model.shop.ephemeral': null
  }
  const expected = [[7, { id: { type: 'INTEGER' } }]]

  test("the hook's measurement of a view", async () => {
    expect(
      await getDatasets(dbt('not_null', 2, {}, { materialized: 'view', response: { dq_gate: relations } }))
    ).toEqual(expected)
  })

  test("dbt 2's compiled hook is used only if it is from the same invocation", async () => {
    const files = dbt('not_null', 2, {}, { version: DBT_2 })
    files['target/manifest.json'].nodes['operation.shop.shop-on-run-end-0'] = {}
    const addHook = (invocation_id) => ({
      ...files,
      'target/compiled/shop/dbt_project.yml/hooks/shop-on-run-end-0.sql': `select 1 /* dq-gate ${JSON.stringify({ invocation_id, relations })} */`
    })
    expect(await getDatasets(addHook(files['target/run_results.json'].metadata.invocation_id))).toEqual(
      expected
    )
    expect(await getDatasets(addHook('earlier'))).toEqual([])
  })

  test('init offers the macro file, and --dbt-macros writes it once', async () => {
    const cwd = createWorkspace({ 'shop/dbt_project.yml': 'name: shop\nmacro-paths: ["lib"]\n' })
    const runInit = async (...args) => (await runCli(['init', ...args], { cwd })).stdout
    expect(await runInit()).toContain('dq-gate init --dbt-macros')
    expect(await runInit('--dbt-macros')).toMatch(
      /^Wrote shop\/lib\/dq_gate.sql.\n.*dq_gate_measure_relations.* shop\/dbt_project.yml/
    )
    expect(cwd.read('shop/lib/dq_gate.sql')).toBe(
      readFileSync(new URL('../../dbt/dq_gate.sql', import.meta.url), 'utf8')
    )
    expect(await runInit('--dbt-macros')).toContain('already exists')
    expect(await runInit()).not.toContain('--dbt-macros')
  })
})

describe('values that are withheld', () => {
  const gxColumns = (observed_value) =>
    createGxResult(
      'expect_table_columns_to_match_ordered_list',
      { observed_value },
      { column_list: ['id', 'email'] }
    )
  const gxColumnSet = (observed_value, missing) =>
    createGxResult(
      'expect_table_columns_to_match_set',
      { observed_value, details: { mismatched: { missing, unexpected: ['4242'] } } },
      { column_set: ['id', 'email'] }
    )
  const soda4Schema = (...lines) =>
    createSoda4Log(
      '[dataset-level]',
      'Schema matches expected structure',
      'must be: 0',
      'Present, not expected columns: 4242',
      'Missing columns: email',
      ...lines
    )
  const containsValue = async (files, options) =>
    /4,?242/.test(JSON.stringify(await evaluateFirstFile(files, options)))

  test.each([
    ['the result of a fail_calc', dbt(undefined, 4242, { fail_calc: 'max(amount)' })],
    [
      'a subtest name',
      createJunitResult({ 'TestAmount/4242': true, 'TestSuite/TestAmount/ok_4242/x': false })
    ],
    ["GX's ordered columns", gxColumns(['4242', 'x'])],
    ["GX's column set", gxColumnSet(['4242'], ['id', 'email'])],
    [
      "Soda 3's measured schema",
      createSoda3Log('Schema Check', 'fail_missing_column_names = [id]', 'schema_measured = [4242 integer]')
    ],
    ["Soda 4's unexpected columns", soda4Schema()]
  ])('%s is shown only with show-values', async (_, files) => {
    expect([await containsValue(files), await containsValue(files, { 'show-values': 'true' })]).toEqual([
      false,
      true
    ])
  })

  test("Odibi's columns after a schema mismatch", async () => {
    const createStory = (columns) =>
      createOdibiStory('Schema mismatch', {
        schema_out: { 4242: 'int64', id: 'int64' },
        config_snapshot: { columns }
      })
    expect([await containsValue(createStory(['email'])), await containsValue(createStory(['id']))]).toEqual([
      false,
      true
    ])
  })

  test.each([
    ["GX's ordered columns", gxColumns(['ID', '4242'])],
    ["GX's column set", gxColumnSet(['id', '4242'], ['email'])],
    ["Soda 4's columns", soda4Schema('Actual schema: id(integer), 4242(integer)')]
  ])('%s are shown if an expected one is present', async (_, files) => {
    expect(await containsValue(files)).toBe(true)
  })

  test('only the name of a subtest is withheld', async () => {
    const names = [
      'TestEmail/ann',
      'TestSuite/TestEmail',
      'TestSuite/TestEmail/ann',
      'Testing a/b',
      'reads a/b'
    ]
    const { passed } = await evaluateFirstFile(
      createJunitResult(Object.fromEntries(names.map((name) => [name, false])))
    )
    expect(passed.map(({ name }) => name).sort()).toEqual([
      'TestEmail[#1]',
      'TestSuite/TestEmail',
      'TestSuite/TestEmail[#1]',
      'Testing a/b',
      'reads a/b'
    ])
  })
})
