import { describe, expect, test } from '@jest/globals'
import { getHistoryBaseline, selectAcceptedDatasets } from '../../../src/evaluation/files/baseline.ts'
import { applyCurrentPolicy, collectImportedFiles } from '../../../src/evaluation/files/imported-files.ts'
import {
  detectOnlyLateFiles,
  excludeLateDatasets,
  isLateRun
} from '../../../src/evaluation/files/late-files.ts'
import { applyPassRatesAndOnFail, createFileActionResolver } from '../../../src/evaluation/files/on-fail.ts'
import {
  addRowTestCounts,
  selectRejectedRows,
  shouldRejectRows
} from '../../../src/evaluation/files/rejected-rows.ts'
import { evaluateRejectedShares } from '../../../src/evaluation/files/rejected-share.ts'
import { findDataFilePath } from '../../../src/evaluation/files/resolve-file.ts'
import { findUntestedFiles } from '../../../src/evaluation/files/untested-files.ts'
import {
  createCheck,
  createContext,
  createDataFile,
  createEvaluated,
  createHistory,
  createPass,
  createPolicy,
  createSourcedRun,
  describeChecks,
  describeOutcome
} from '../../support/evaluation.ts'

const createFileCheck = (fields) =>
  createCheck('a', { engine: 'file', source: 'f', dataset: 'orders', ...fields })
const createTable = (name, source = 'f') => ({ name, source })

describe('getHistoryBaseline', () => {
  const findColumnNames = (storedColumns, otherPaths = []) => {
    const files = ['f', ...otherPaths].map((path) => createDataFile(path))
    const columns = Object.fromEntries(
      Object.entries(storedColumns).map(([key, name]) => [key, name ? { [name]: {} } : {}])
    )
    const baseline = getHistoryBaseline(
      files[0],
      { files, datasets: [createTable('orders'), createTable('new')] },
      createHistory([], { orders: { columns }, other: {} })
    )
    return Array.from(baseline.values(), ({ columns }) => Object.keys(columns['file:f']).join())
  }
  test.each([
    [{ 'file:f': 'a', 'file:g': 'b' }, [], ['a']],
    [{ 'file:g': 'a', 'file:h': 'b', 'dbt:a': 'c' }, [], ['b']],
    [{ 'file:g': 'a', 'file:h': 'b' }, ['h'], ['a']],
    [{ 'file:f': '' }, [], []]
  ])('with the stored columns %j and the other files %j', (storedColumns, otherPaths, expected) => {
    expect(findColumnNames(storedColumns, otherPaths)).toEqual(expected)
  })
})

describe('selectAcceptedDatasets', () => {
  const baseline = createHistory([], { old: { columns: { 'file:f': { id: {} } } } })
  test.each([
    [{ status: 'warn', source: 'f' }, {}, {}, 'a,b,c,old'],
    [{ source: 'f' }, {}, {}, 'c'],
    [{ dataset: 'A' }, {}, {}, 'c'],
    [{ dataset: 'old' }, {}, {}, 'c'],
    [{}, {}, {}, 'a,b,c,old'],
    [{ source: 'f' }, {}, { failOn: 'never' }, 'a,b,c,old'],
    [{}, { isStructureValid: false }, {}, 'a,b,c']
  ])(
    'with the failure %j, the file %j and the settings %j accepts %s',
    (checkFields, fileFields, settings, expected) => {
      const measurements = {
        files: [createDataFile('f', {}, fileFields)],
        datasets: [createTable('a'), createTable('b'), createTable('c', 'x')]
      }
      expect(
        selectAcceptedDatasets(
          measurements,
          [createEvaluated(checkFields)],
          createContext({ baseline, settings })
        )
          .map(({ name }) => name)
          .join()
      ).toBe(expected)
    }
  )
})

test.each([
  [{ engine: 'file', source: 'g' }, 'g'],
  [{ source: 'x', dataset: 'a' }, undefined],
  [{ engine: 'gate', dataset: 'A' }, 'f'],
  [{ engine: 'gate', dataset: 'shared' }, undefined],
  [{ engine: 'gate', dataset: 'published' }, 'g'],
  [{ engine: 'gate', dataset: 'stored' }, 'f'],
  [{ engine: 'gate' }, undefined]
])('the data file of %j is %s', (check, expected) => {
  const files = [
    createDataFile('f'),
    createDataFile('g', {}, { published: { tables: [{ name: 'published' }] } })
  ]
  const datasets = [createTable('a'), createTable('shared'), createTable('shared', 'g')]
  expect(
    findDataFilePath(
      check,
      { files, datasets },
      createHistory([], { stored: { columns: { 'file:f': { id: {} } } } })
    )
  ).toBe(expected)
})

describe('imported files', () => {
  const TEST = { type: 'not_null', column: 'id', on_fail: 'quarantine' }
  const CHECK = createFileCheck({
    name: 'not_null',
    tags: ['not_null'],
    subject: 'orders.id',
    on_fail: 'quarantine',
    failures: 3,
    total: 10
  })
  const importRun = (runFields, filePolicy) =>
    applyCurrentPolicy(
      createSourcedRun({ dataFile: { policy: { path: 'f' } }, ...runFields }, { via: {} }),
      createPolicy({ files: [{ path: 'g' }, { path: 'f', tests: [TEST], ...filePolicy }] })
    ).run
  test.each([
    [{}, {}, 'quarantine'],
    [{ on_fail: 'fail' }, {}, 'fail'],
    [{ name: 'x' }, {}, undefined],
    [{ name: 'x' }, { name: 'x' }, 'quarantine'],
    [{}, { tags: undefined }, undefined],
    [{ table: 'other' }, {}, undefined],
    [{ table: 'raw' }, { original_dataset: 'RAW' }, 'quarantine'],
    [{ table: 'orders' }, {}, 'quarantine'],
    [{ column: 'x' }, {}, undefined],
    [{ column: undefined }, {}, 'quarantine'],
    [{ columns: ['a', 'b'] }, { subject: 'orders.a, b' }, 'quarantine'],
    [{}, { subject: 'orders.order_id' }, undefined],
    [{}, { subject: undefined }, undefined]
  ])('the test %j gives the check %j the action %s', (testFields, checkFields, expected) => {
    expect(
      importRun({ checks: [{ ...CHECK, ...checkFields }] }, { tests: [{ ...TEST, ...testFields }] }).checks[0]
        .on_fail
    ).toBe(expected)
  })
  test('a check keeps its action if any matching test has it', () => {
    expect(importRun({ checks: [CHECK] }, { tests: [{ ...TEST, on_fail: 'fail' }, TEST] }).checks).toEqual([
      CHECK
    ])
  })
  test.each([
    [{}, {}, true],
    [{ passing: 7 }, {}, true],
    [{ passing: 8 }, {}, false],
    [{ passing: 4 }, {}, false],
    [{ read: 11, passing: 6 }, {}, false],
    [{ quarantined: 2, withheld: 2 }, {}, false],
    [{ quarantined: 4, withheld: 4 }, {}, false],
    [{ withheld: 2 }, {}, false],
    [{ withheld: 4 }, {}, false],
    [{ withheld: 5 }, { on_fail: 'write_valid_only' }, true],
    [{ withheld: 6 }, { on_fail: 'write_valid_only' }, false],
    [{}, { path: 'x' }, false]
  ])('the row counts %j under %j are kept: %s', (counts, filePolicy, expected) => {
    const checks = [
      CHECK,
      createFileCheck({ failures: 2, total: 10 }),
      createFileCheck({ failures: 9 }),
      createFileCheck({ dataset: 'other', failures: 9, total: 10 })
    ]
    const datasets = [
      {
        name: 'orders',
        rows: 10,
        row_tests: { read: 10, passing: 5, quarantined: 3, withheld: 3, ...counts }
      },
      { name: 'other' }
    ]
    const [dataset] = importRun({ checks, datasets }, filePolicy).datasets
    expect([dataset.name, dataset.row_tests !== undefined]).toEqual(['orders', expected])
  })
  test('only an imported data file with checks is collected, with its current policy', () => {
    const createFileRun = (path, checks, via) =>
      createSourcedRun({ dataFile: { policy: { path } }, checks }, { file: path, via })
    const via = { file: 'r' }
    const runs = [
      createFileRun('f', [CHECK], via),
      createFileRun('g', [CHECK], via),
      createFileRun('h', [], via),
      createFileRun('i', [CHECK]),
      createSourcedRun({ checks: [CHECK] }, { via })
    ]
    expect(collectImportedFiles(runs, createPolicy({ files: [{ path: 'f', name: 'x' }] }))).toEqual([
      { path: 'f', policy: { path: 'f', name: 'x' }, location: via },
      { path: 'g', policy: { path: 'g' }, location: via }
    ])
  })
})

describe('late files', () => {
  const LATE = createFileCheck({ name: 'delivery', kind: 'integrity' })
  const createFileRun = (checks, fields) => createSourcedRun({ engine: 'file', checks }, fields)
  test.each([
    [{}, true],
    [{ engine: 'dbt' }, false],
    [{ name: 'x' }, false],
    [{ kind: 'other' }, false],
    [{ status: 'pass' }, false]
  ])('a delivery check with %j is late: %s', (fields, expected) => {
    expect(isLateRun(createFileRun([{ ...LATE, ...fields }, createPass('b')]))).toBe(expected)
  })
  test('a custom result cannot declare itself late', () => {
    expect(isLateRun(createSourcedRun({ checks: [LATE] }))).toBe(false)
  })
  test('only a dataset that occurs in nothing else is excluded', () => {
    const otherCheck = { source: 'g' }
    const datasets = [
      [[LATE], []],
      [[LATE], [{}]],
      [[], []],
      [[LATE, otherCheck], []]
    ].map(([checks, measurements]) => ({ checks, measurements }))
    expect(excludeLateDatasets(datasets, [LATE, otherCheck])).toEqual(datasets.slice(1))
  })
  test('a run of only late files blocks', () => {
    expect(describeChecks(detectOnlyLateFiles([createFileRun([LATE])]))).toEqual([
      'gate.no_checks.files: Every file is optional and missing or late, so nothing was checked: a.json. Check the deliveries, or set allow-empty.'
    ])
    expect(
      [[], [createFileRun([LATE], { allowEmpty: true })], [createFileRun([LATE]), createFileRun([])]].flatMap(
        detectOnlyLateFiles
      )
    ).toEqual([])
  })
})

describe('on_fail', () => {
  const RATE_FINDING = { engine: 'gate', name: 'pass_rate', source: undefined }
  const OTHER_FILE = { source: 'g', total: 1 }
  test.each([
    [{}, [], 'warn_and_write'],
    [{ kind: 'integrity' }, [], undefined],
    [{ engine: 'dbt' }, [], undefined],
    [{ ...RATE_FINDING, name: 'row_count' }, [], undefined],
    [RATE_FINDING, [OTHER_FILE], undefined],
    [
      RATE_FINDING,
      [
        { ...OTHER_FILE, status: 'pass' },
        { source: 'g' },
        { ...OTHER_FILE, dataset: 'other' },
        { ...OTHER_FILE, dataset: undefined }
      ],
      'warn_and_write'
    ]
  ])('the action of %j beside %j is %s', (fields, otherChecks, expected) => {
    const getAction = createFileActionResolver(
      [createDataFile('f', { on_fail: 'warn_and_write' }), createDataFile('g')],
      [{ total: 1 }, ...otherChecks].map(createFileCheck)
    )
    expect(getAction(createFileCheck(fields))).toBe(expected)
  })
  const EXCLUDED = [
    'warnings',
    'on_fail: Downgraded to a warning; the failing rows are excluded (on_fail: write_valid_only)'
  ]
  test.each([
    [{}, undefined, ['blockers']],
    [{ status: 'error' }, 'warn_and_write', ['blockers']],
    [{ status: 'warn' }, 'warn_and_write', ['warnings']],
    [{ on_fail: 'fail' }, 'warn_and_write', ['blockers', 'on_fail: The test is critical (on_fail: fail)']],
    [
      { on_fail: 'quarantine' },
      'abort',
      ['warnings', 'on_fail: The failing rows are selected for quarantine (on_fail: quarantine)']
    ],
    [
      { kind: 'uniqueness' },
      'warn_and_write',
      [
        'blockers',
        'on_fail: warn_and_write does not cover duplicates; "on_fail: quarantine" on the test does'
      ]
    ],
    [
      {},
      'warn_and_write',
      ['warnings', 'on_fail: Downgraded to a warning; the file is still written (on_fail: warn_and_write)']
    ],
    [
      {},
      'write_valid_only',
      [
        'blockers',
        'on_fail: The test does not identify failing rows, so write_valid_only cannot exclude them'
      ]
    ],
    [{ total: 1 }, 'write_valid_only', EXCLUDED],
    [{ engine: 'gate' }, 'write_valid_only', EXCLUDED]
  ])('%j under %s', (fields, action, expected) => {
    expect(describeOutcome(applyPassRatesAndOnFail(createEvaluated(fields), new Map(), action))).toEqual(
      expected
    )
  })
})

test.each([
  [{ name: 'row length' }, true],
  [{ name: 'row syntax' }, true],
  [{ name: 'row length', tags: [] }, false],
  [{ name: 'x' }, false]
])('write_valid_only rejects the rows of the warning %j: %s', (check, expected) => {
  expect(shouldRejectRows(check, { on_fail: 'write_valid_only' }, false)).toBe(expected)
})

test('the rows of a test are rejected if its severity or its pass rate blocks', () => {
  const failingRowIds = new Map(
    [
      ['a', 'error', [1]],
      ['b', 'warn', [2]],
      ['c', 'warn', [3]],
      ['d', 'error', []],
      ['e', 'error', [4]]
    ].map(([id, severity, rowIds]) => [createCheck(id, { severity, failures: 1, total: 10 }), rowIds])
  )
  const policy = createPolicy({
    rules: [
      { match: { name: 'c' }, min_pass_rate: 1 },
      { match: { name: 'e' }, min_pass_rate: 0.5 }
    ]
  })
  expect([...selectRejectedRows(failingRowIds, { on_fail: 'write_valid_only' }, policy).values()]).toEqual([
    [1],
    [3],
    [4]
  ])
})

test('row counts include each row once, and only the tests of the table', () => {
  const entries = [
    [{ on_fail: 'quarantine' }, [1]],
    [{}, [1, 2]],
    [{ dataset: 'other', on_fail: 'quarantine' }, [7]],
    [{}, [3]]
  ].map(([fields, rowIds]) => [createFileCheck(fields), rowIds])
  expect(
    addRowTestCounts({ name: 'orders', rows: 10 }, new Map(entries), new Map(entries.slice(0, 3))).row_tests
  ).toEqual({ read: 10, passing: 7, quarantined: 1, withheld: 2 })
})

describe('evaluateRejectedShares', () => {
  const evaluateShare = (row_tests, filePolicy, require_pass_rate) =>
    evaluateRejectedShares(
      { files: [createDataFile('f', filePolicy)], datasets: [{ ...createTable('orders'), row_tests }] },
      createPolicy({ datasets: { orders: { require_pass_rate } } })
    )
  const FIX = `. Check the delivery. To allow it, set the dataset's "require_pass_rate" to the share of rows to keep`
  test.each([
    [5, undefined, 'passed', 'Rejected 5 of 10 rows; the limit is 50%', 'files'],
    [6, 0.9, 'failed', `Rejected 6 of 10 rows; the limit is 50%${FIX}`, 'files'],
    [8, 0.2, 'passed', 'Rejected 8 of 10 rows; the limit is 80%', 'datasets/orders/require_pass_rate']
  ])('%d rejected rows with require_pass_rate %s', (withheld, rate, outcome, message, file) => {
    expect(evaluateShare({ read: 10, withheld }, { quarantine: 'q' }, rate)).toEqual([
      { code: 'rejected_rows', kind: 'volume', dataset: 'orders', outcome, message, location: { file } }
    ])
  })
  test('applies only to tested rows of a file that can reject them', () => {
    const rowTests = { read: 10, withheld: 6 }
    expect(
      [
        evaluateShare(rowTests, {}),
        evaluateShare(undefined, { quarantine: 'q' }),
        evaluateShare(rowTests, { on_fail: 'write_valid_only' })
      ].map(({ length }) => length)
    ).toEqual([0, 0, 1])
  })
})

test.each([
  [[], false, undefined],
  [[[{}], [{ status: 'pass' }]], false, undefined],
  [
    [[{ status: 'warn' }], [{ source: 'g' }]],
    false,
    'The structure of the file is invalid, so its rows were not tested. That cannot be tolerated: repair the file.'
  ],
  [
    [[{ status: 'error' }, 'warnings']],
    true,
    'The rows to reject are unknown, because a crashed. Correct the test.'
  ],
  [
    [[{ status: 'error', severity: 'warn' }, 'overridden']],
    true,
    'The rows to reject are unknown, because a crashed. Correct the test.'
  ],
  [[[{ status: 'error', severity: 'warn' }], [{}, 'warnings']], true, undefined]
])('the checks %j of a file with isStructureValid %s', (checks, isStructureValid, expected) => {
  const files = [createDataFile('f', { on_fail: 'write_valid_only' }, { isStructureValid })]
  expect(
    findUntestedFiles(
      files,
      checks.map(([fields, category]) => createEvaluated({ source: 'f', ...fields }, category))
    )[0]?.message
  ).toBe(expected)
})

test('a test with on_fail: quarantine rejects its rows under any file policy', () => {
  expect(shouldRejectRows({ on_fail: 'quarantine' }, {}, false)).toBe(true)
})

test("a local run keeps its tests' actions", () => {
  const sourcedRun = createSourcedRun({ checks: [createFileCheck({ on_fail: 'fail' })] })
  expect(applyCurrentPolicy(sourcedRun, createPolicy())).toEqual(sourcedRun)
})
