import { describe, expect, test } from '@jest/globals'
import { listFailingFindings } from '../../../src/evaluation/drift/drift-result.ts'
import {
  createRemovedTableFindings,
  evaluateFileDrift,
  excludeDataFileMeasurements
} from '../../../src/evaluation/drift/file-drift.ts'
import { evaluateLayoutDrift } from '../../../src/evaluation/drift/layout-drift.ts'
import {
  collectFailingSchemaFindings,
  evaluateSchemaDrift
} from '../../../src/evaluation/drift/schema-drift.ts'
import { maskColumnName } from '../../../src/model/column-labels.ts'
import { HOUR } from '../../../src/util/time.ts'
import {
  createContext,
  createDataFile,
  createHistory,
  createPass,
  createSeries,
  createStoredFailure,
  createStoredPass,
  evaluateRun,
  getCurrentTime,
  getIds,
  NOW,
  resolveOrders
} from '../../support/evaluation.ts'

const compareColumns = (oldColumns, newColumnsPerSource, { schema = 'breaking', stored = [] } = {}) =>
  evaluateSchemaDrift(
    resolveOrders(
      { schema },
      newColumnsPerSource.map((columns) => ({ columns }))
    ),
    oldColumns && { 'dbt:a': oldColumns },
    collectFailingSchemaFindings(createHistory(stored)),
    createContext()
  )
const describeFindings = ({ findings = [] }) =>
  findings.map(({ outcome, severity, dataset, column, message }) =>
    [outcome, severity, column ?? dataset, message].filter(Boolean).join(' ')
  )

test.each([
  [{ a: { type: 'Double Precision' } }, [{ a: { type: 'doubleprecision' } }], ['passed orders No change']],
  [{ a: { type: 'int' }, b: {} }, [{ a: {}, b: { type: 'int' } }], ['passed orders No change']],
  [{ a: { nullable: true } }, [{}, { a: { nullable: false } }], ['failed error a The column was dropped']],
  [{}, [{ a: {} }], ['failed warn a The column was added']]
])('the columns %j become %j', (oldColumns, newColumns, expected) => {
  expect(describeFindings(compareColumns(oldColumns, newColumns))).toEqual(expected)
})

test('a schema is compared only with a mode and a baseline', () => {
  expect(compareColumns({ a: {} }, [{}], { schema: null })).toEqual({})
  expect(compareColumns(undefined, [{}])).toEqual({ isBaselineMissing: true })
})

test('a reverted column change passes', () => {
  const fields = { engine: 'gate', name: 'schema_change', dataset: 'Orders' }
  const stored = [
    createStoredFailure('1', { ...fields, column: 'a' }),
    createStoredPass('2', { ...fields, column: 'b' }),
    createStoredFailure('3', { ...fields, name: 'other', column: 'c' })
  ]
  expect(describeFindings(compareColumns({}, [{}], { stored }))).toEqual([
    'passed a No change',
    'passed orders No change'
  ])
  expect(listFailingFindings(undefined, 'schema_change')).toEqual([])
})

test('a dataset without a baseline gets a note', () => {
  const { report } = evaluateRun(
    { checks: [createPass('a')], datasets: [{ name: 'orders', columns: {} }] },
    { policy: { datasets: { orders: { schema: 'exact' } } } }
  )
  expect(report.notes).toEqual(['No history to compare with for orders, so drift was not checked there.'])
})

test.each([
  [{ delimiter: ',', header: 1 }, 'No change'],
  [
    { delimiter: '\t', header: 0 },
    'The separator changed from a tab to ",". The header position changed from none to line 1'
  ],
  [{ delimiter: ',', header: 1, decimal: ',' }, 'The decimal mark changed from "," to "."']
])('the previous layout %j', (baselineLayout, message) => {
  const table = resolveOrders({ schema: 'exact' }, [{ layout: { delimiter: ',', header: 1, decimal: '.' } }])
  expect(evaluateLayoutDrift(table, baselineLayout).findings).toMatchObject([
    { message, location: { file: 'datasets/orders/schema' } }
  ])
})

describe('evaluateFileDrift', () => {
  const COLUMNS = { id: {} }
  function compareFile(tables, { published, series, fileFields, ...contextFields } = {}) {
    const file = createDataFile(
      'f',
      {},
      { published: published && { time: NOW - HOUR, tables: published }, ...fileFields }
    )
    const datasets = tables.map((table) => ({ name: 'orders', source: 'f', sourceKey: 'file:f', ...table }))
    const baseline =
      series &&
      createHistory([], { orders: { rows: createSeries(...series), columns: { 'file:f': COLUMNS } } })
    return evaluateFileDrift(
      file,
      { files: [file], datasets },
      new Map(),
      getCurrentTime,
      createContext({ baseline, ...contextFields })
    )
  }
  const toPolicy = (orders) => ({ policy: { datasets: { orders } } })
  const ALLOW_EMPTY = { settings: { allowEmpty: true } }
  test.each([
    [5, 7, {}, [7]],
    [5, 7, toPolicy({ row_count: { against: 'median' } }), [2]],
    [5, 7, toPolicy({ row_count: { against: 'previous' } }), [7]],
    [0, 7, {}, [7]],
    [0, 7, ALLOW_EMPTY, []],
    [0, 7, { ...ALLOW_EMPTY, fileFields: { format: 'sqlite' } }, [7]],
    [0, 7, { ...ALLOW_EMPTY, ...toPolicy({ row_count: { change_threshold: 0.1 } }) }, [7]],
    [5, 0, ALLOW_EMPTY, [3]],
    [5, 7, ALLOW_EMPTY, [7]],
    [5, 0, { ...ALLOW_EMPTY, series: undefined }, []]
  ])(
    '%d rows after %d published rows, with %j, are compared with %j',
    (rows, publishedRows, options, expected) => {
      const { rowCountBaselines } = compareFile([{ rows }], {
        published: [{ name: 'orders', rows: publishedRows }],
        series: [1, 2, 3],
        ...options
      })
      expect(rowCountBaselines.map(({ baselineRowCount }) => baselineRowCount)).toEqual(expected)
    }
  )
  test('an invalid file and a first version are not compared', () => {
    expect(compareFile([{ rows: 1 }], { fileFields: { isStructureValid: false } })).toEqual({})
    expect(compareFile([{ rows: 1 }], { fileFields: { format: 'sqlite' } })).toEqual({
      isBaselineMissing: true
    })
    expect(compareFile([{ rows: 1 }])).toEqual({
      findings: [],
      rowCountBaselines: [],
      isBaselineMissing: true
    })
  })
  test('with schema: breaking, a dropped table blocks and an added one warns', () => {
    const options = {
      published: [{ name: 'old' }],
      fileFields: { format: 'sqlite' },
      policy: { datasets: { '*': { schema: 'breaking' } } }
    }
    expect(describeFindings(compareFile([{}], options))).toEqual([
      'failed warn orders The table was added',
      'failed error old The table was dropped'
    ])
  })
  test('a masked column matches only a new column', () => {
    const compareNames = (oldNames, newNames) => {
      const toColumns = (names) => Object.fromEntries(names.map((name) => [name, {}]))
      return describeFindings(
        compareFile([{ rows: 1, columns: toColumns(newNames) }], {
          published: [{ name: 'orders', rows: 1, columns: toColumns(oldNames) }]
        })
      ).slice(1)
    }
    const maskedName = maskColumnName('id', 0)
    expect(compareNames([maskedName], ['id'])).toEqual(['passed orders No change'])
    expect(compareNames([maskedName, 'id'], ['id'])).toEqual([
      `failed error ${maskedName} The column was dropped`
    ])
  })
})

test('the measurements of each data file are excluded from engine drift', () => {
  const files = [createDataFile('f'), createDataFile('g')]
  expect(excludeDataFileMeasurements({ measurements: [{ source: 'f' }, { source: 'a' }] }, files)).toEqual({
    measurements: [{ source: 'a' }]
  })
  expect(excludeDataFileMeasurements({ measurements: [{ source: 'f' }] }, files)).toBeUndefined()
})

test('a stored table change passes once no file has the table', () => {
  const baseline = createHistory(
    ['a', 'b'].map((dataset) =>
      createStoredFailure(dataset, { engine: 'gate', name: 'table_change', dataset })
    )
  )
  const findings = [
    { code: 'schema_change', dataset: 'b' },
    { code: 'table_change', dataset: 'a', outcome: 'failed' }
  ]
  expect(createRemovedTableFindings(findings, { baseline })).toEqual([
    { code: 'table_change', dataset: 'b', outcome: 'passed', message: 'No change' }
  ])
  expect(createRemovedTableFindings(findings, { baseline, isPartialRun: true })).toEqual([])
})

test('a table that is in both versions passes, and a dropped one can be expected', () => {
  const published = { time: NOW, tables: [{ name: 'a' }, { name: 'b' }] }
  const file = createDataFile('f', {}, { format: 'sqlite', published })
  const { findings } = evaluateFileDrift(
    file,
    { files: [file], datasets: [{ name: 'a', source: 'f' }] },
    new Map(),
    getCurrentTime,
    createContext()
  )
  expect(findings.filter(({ code }) => code === 'table_change')).toMatchObject([
    { dataset: 'a', outcome: 'passed', message: 'No change' },
    {
      dataset: 'b',
      outcome: 'failed',
      observedChanges: [{ description: { dataset: 'b', table: 'dropped' } }]
    }
  ])
})

describe('a data file in a whole evaluation', () => {
  const evaluateFile = (table, publishedTable, contextFields) =>
    evaluateRun(
      { checks: [createPass('x')], datasets: [{ name: 'a', engine: 'file', ...table }] },
      contextFields,
      {
        files: [
          createDataFile(
            'a.json',
            {},
            { published: publishedTable && { time: NOW, tables: [{ name: 'a', ...publishedTable }] } }
          )
        ]
      }
    ).report
  const [COMMA, SEMICOLON] = [',', ';'].map((delimiter) => ({ rows: 1, layout: { delimiter, header: 1 } }))
  test('a first version gets a note', () => {
    expect(evaluateFile(COMMA).notes).toEqual([
      'No history to compare with for a.json, so drift was not checked there.'
    ])
  })
  test('another separator than in the published version blocks, with an entry to paste', () => {
    expect(evaluateFile(COMMA, SEMICOLON).blockers).toMatchObject([
      {
        expected_changes: [
          { dataset: 'a', layout: ['delimiter'], until: '2027-01-20', reason: 'intended change' }
        ]
      }
    ])
  })
  test('override-scope matches its path', () => {
    expect(
      getIds(
        evaluateFile(COMMA, SEMICOLON, { settings: { override: {}, overrideScope: ['a.json'] } }).overridden
      )
    ).toEqual(['gate.layout_change.a'])
  })
})
