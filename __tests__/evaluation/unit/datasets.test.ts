import { describe, expect, test } from '@jest/globals'
import { resolveAliases, resolveHistoryAliases } from '../../../src/evaluation/datasets/aliases.ts'
import { isEmptyAllowed } from '../../../src/evaluation/datasets/allow-empty.ts'
import { checkFreshness, measureFreshnessMiss } from '../../../src/evaluation/datasets/freshness.ts'
import { evaluateRowCountLimits } from '../../../src/evaluation/datasets/limits.ts'
import { createMissingMeasurementResult } from '../../../src/evaluation/datasets/missing-data.ts'
import { resolveDatasetPolicies } from '../../../src/evaluation/datasets/resolve-policies.ts'
import { createSimilarNameFinder } from '../../../src/evaluation/datasets/similar-names.ts'
import { assignSourceKeys } from '../../../src/evaluation/datasets/source-keys.ts'
import { DAY, HOUR } from '../../../src/util/time.ts'
import {
  createCheck,
  createContext,
  createDataFile,
  createEvidence,
  createPolicy,
  createReport,
  createResult,
  createRun,
  evaluateRun,
  getIds,
  NOW,
  resolveOrders
} from '../../support/evaluation.ts'

describe('aliases', () => {
  const policy = {
    datasets: { other: {}, orders: { aliases: 'FCT', allow_empty: true } },
    expected_changes: [{ dataset: 'fct' }, { dataset: 'other' }]
  }
  const createNamedRun = (name, original) =>
    createRun({
      checks: [{ dataset: name, original_dataset: original }, {}],
      datasets: [{ name, original_name: original }, { name: 'other' }],
      lineage: {
        nodes: [{ name, original_name: original }, { name: 'fct', type: 'exposure' }, { name: 'other' }]
      },
      dataFile: { published: { tables: [{ name, original_name: original }] } }
    })
  test('are replaced in results, reports and settings', () => {
    const createAll = (run) =>
      createEvidence(
        { a: createResult(run), b: createReport({ runs: [{ file: 'a', run }] }), c: { is: 'other' } },
        { files: [run.dataFile] }
      )
    const { evidence, input } = resolveAliases(
      createAll(createNamedRun('fct')),
      createContext({ policy, settings: { overrideScope: ['fct', 'x'] } })
    )
    expect(evidence).toEqual(createAll(createNamedRun('orders', 'fct')))
    expect(input.settings.overrideScope).toEqual(['orders', 'x'])
    expect(input.policy.expected_changes.map(({ dataset }) => dataset)).toEqual(['orders', 'other'])
    expect(resolveAliases(evidence, createContext({ policy })).input.settings.overrideScope).toBeUndefined()
  })
  test('nothing is copied without an alias in use', () => {
    const [evidence, datasets] = [createEvidence(), new Map()]
    expect(resolveAliases(evidence, createContext()).evidence).toBe(evidence)
    expect(resolveHistoryAliases(datasets, createPolicy(policy))).toBe(datasets)
  })
  test.each([
    [undefined, { rows: [1], columns: { a: 1 }, layouts: { a: 1 } }],
    [
      { rows: [], columns: { b: 2 } },
      { rows: [1], columns: { a: 1, b: 2 }, layouts: { a: 1 } }
    ],
    [
      { rows: [2], columns: { a: 2 }, layouts: { b: 2 } },
      { rows: [2], columns: { a: 2 }, layouts: { a: 1, b: 2 } }
    ]
  ])('the history of an alias is merged with %j', (orders, expected) => {
    const datasets = new Map(
      Object.entries({ fct: { rows: [1], columns: { a: 1 }, layouts: { a: 1 } }, orders })
    )
    expect([...resolveHistoryAliases(datasets, createPolicy(policy))]).toEqual([['orders', expected]])
  })
  test.each([
    ['orders', true],
    ['fct', true],
    ['other', false],
    ['unknown', false]
  ])('allow_empty of %s is %s', (name, expected) => {
    expect(isEmptyAllowed({ name }, createPolicy(policy))).toBe(expected)
  })
})

test('allow_empty applies through a glob', () => {
  expect(
    isEmptyAllowed({ name: 'orders' }, createPolicy({ datasets: { 'o*': { allow_empty: true } } }))
  ).toBe(true)
})

test.each([
  [NOW - HOUR, true, { missed_by: 0, unit: 'hours' }, 'The newest row is 1 hour old; the limit is 1h'],
  [NOW - 3 * HOUR, false, { missed_by: 2, unit: 'hours' }, 'The newest row is 3 hours old; the limit is 1h'],
  [undefined, false, { unit: 'unknown' }, 'No row has a timestamp; the table may be empty; the limit is 1h'],
  [
    NOW + 2 * DAY,
    false,
    { unit: 'unknown' },
    'The newest row is dated 2 days in the future, so the age of the data is unknown; the limit is 1h. Correct the timestamp, or exclude future rows from the measurement'
  ]
])('freshness of the time %s', (time, passed, miss, message) => {
  expect(checkFreshness(time, '1h', NOW)).toEqual({ passed, miss, message })
})

test('a freshness miss is unknown without a limit', () => {
  expect(measureFreshnessMiss(HOUR, undefined)).toEqual({ unit: 'unknown' })
})

test('a missing measurement lists the hints of the engines', () => {
  const getMessage = (field, engineTraits) =>
    createMissingMeasurementResult(
      resolveOrders({}, [{}]),
      field,
      createContext({ engineTraits }).engineTraits
    ).message
  const traits = { a: { measurementHints: { rows: 'x' } }, b: {}, c: { measurementHints: { rows: 'y' } } }
  expect(['rows', 'columns', 'newest'].map((field) => getMessage(field, traits))).toEqual([
    'No result gives its row count. Add one of: x; y',
    'No result gives its columns',
    'No result gives its newest timestamp'
  ])
})

test('the row count that is furthest outside its limits decides', () => {
  const dataset = resolveOrders({ row_count: { min: 10, max: 20 } }, [
    {},
    { rows: 15 },
    { rows: 27 },
    { rows: 9 }
  ])
  expect(evaluateRowCountLimits(dataset, createContext())).toMatchObject([
    {
      outcome: 'failed',
      message: 'Found 27 rows; required at least 10 and at most 20',
      miss: { missed_by: 7, unit: 'rows' }
    }
  ])
})

describe('resolveDatasetPolicies', () => {
  test('includes only datasets with an entry, under the name of the entry, a check or a measurement', () => {
    const policy = createPolicy({ datasets: { 'a*': { owner: '@a' }, B: {}, 'z*': {} } })
    const resolved = resolveDatasetPolicies(
      policy,
      [{ dataset: 'A1' }, { dataset: 'b' }, { dataset: 'c' }],
      [{ name: 'a1' }, { name: 'A2' }]
    )
    expect(Array.from(resolved.values(), ({ name, ownership }) => [name, ownership?.owner])).toEqual([
      ['A1', '@a'],
      ['B', undefined],
      ['A2', '@a'],
      ['z*', undefined]
    ])
    expect(resolved.get('b').ownership).toBeUndefined()
    expect(resolved.get('b').getLocation('schema')).toEqual({ file: 'datasets//schema' })
  })
  test.each([
    [{ '*': {} }, ['gx'], ['fct_orders']],
    [{ '*': {} }, ['gx', 'dbt'], []],
    [{ '*': {}, orders: {} }, ['dbt'], ['fct_orders']]
  ])('with the entries %j and checks of %j, the near matches are %j', (datasets, engines, expected) => {
    const checks = [
      createCheck('a', { dataset: 'fct_orders' }),
      ...engines.map((engine) => ({ engine, dataset: 'orders' }))
    ]
    expect(
      resolveDatasetPolicies(createPolicy({ datasets }), checks, [{ name: 'stg_orders' }])
        .get('orders')
        .findNearMatches('other')
    ).toEqual(expected)
  })
})

test.each([
  ['orders', ['order', 'main.fct_orders', 'reorders', 'orders'], ['main.fct_orders', 'order']],
  ['sale', ['ales'], []],
  ['orders', ['_'], []],
  ['_a', ['_'], []],
  ['a', ['a_2_3_4_5_6_7_8', 'a_2_3_4_5_6_7_8_9'], ['a_2_3_4_5_6_7_8']]
])('the names similar to %s in %j', (key, keys, expected) => {
  expect(createSimilarNameFinder(keys)(key)).toEqual(expected)
})

test('source keys omit run directories and dates, and number repeats', () => {
  const datasets = [
    ...['run1/2027-01-05.json', 'run2/2027-01-06.json'].map((source) => ({
      name: 'a',
      engine: 'gx',
      source
    })),
    { name: 'b', engine: 'gx', source: '20270106.json' },
    { name: 'c', engine: 'gx' },
    ...['20270106.csv', 'feed/1.csv', 'imported.csv'].map((source) => ({ name: 'a', engine: 'file', source }))
  ]
  const { engineTraits } = createContext({
    engineTraits: { dbt: {}, gx: { runDirectoryPattern: /run\d\// } }
  })
  const files = [createDataFile('20270106.csv'), createDataFile('feed/1.csv', { path: 'feed/*.csv' })]
  expect(assignSourceKeys(datasets, engineTraits, files).map(({ sourceKey }) => sourceKey)).toEqual([
    'gx:*json',
    'gx:*json#2',
    'gx:*json',
    'gx:',
    'file:20270106.csv',
    'file:feed/*.csv',
    'file:imported.csv'
  ])
})

test('only a passed require_pass_rate downgrades the failures of its dataset', () => {
  const getBlockerIds = (orders) =>
    getIds(
      evaluateRun(
        { checks: [createCheck('a', { dataset: 'orders', failures: 1, total: 10 })] },
        { policy: { datasets: { orders } } }
      ).report.blockers
    )
  expect(getBlockerIds({ require_pass_rate: 0.9 })).toEqual([])
  expect(getBlockerIds({ require_pass_rate: 0.95 })).toEqual(['gate.pass_rate.orders', 'a'])
  expect(getBlockerIds({ require: ['other'] })).toEqual(['a'])
})
