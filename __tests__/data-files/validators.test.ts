import { describe, expect, test } from '@jest/globals'
import {
  buildTableSql,
  buildDatabase,
  getFailures,
  runGateOnCsv,
  createFileProject
} from '../support/data-files.ts'
import { getAllRecords, CELL_VALUE, selectFields } from '../support/fixtures.ts'

/** Serializes the same cells as CSV and as a database without a key, whose rowids equal the CSV line numbers. */
const SERIALIZERS = {
  'orders.csv': (cells) => ['id,v', ...cells.map((cell, index) => `${index},${cell ?? ''}`)].join('\n'),
  'orders.db': (cells) =>
    buildDatabase(`CREATE TABLE orders (id INTEGER, v); INSERT INTO orders (rowid, id, v) VALUES
      ${cells.map((cell, index) => `(${index + 2}, ${index + 2}, ${typeof cell === 'string' ? `'${cell}'` : cell})`).join()}`)
}

describe.each(Object.entries(SERIALIZERS))('in %s', (path, serializeCells) => {
  test.each([
    [{ type: 'not_null' }, ['a', null, 0], '3'],
    [{ type: 'unique' }, ['LEAK-a', 'b', 'LEAK-a', null, null, 'LEAK-A', 'LEAK-a'], '2, 4, 8'],
    [{ type: 'range', min: 0, max: 10 }, [0, 10, -4242, 10.5, null, 'LEAK-a', '0x5'], '4, 5, 7, 8'],
    [
      { type: 'range', min: '2027-01-01', max: 'today' },
      ['2027-01-01', '2027-01-05T23:59:59Z', '2026-12-31', '2027-01-06', '2027-01-05T23:00:00-02:00', null],
      '4, 5, 6'
    ],
    [{ type: 'range', max: 'tomorrow' }, ['2027-01-06', '2027-01-07', '2026-02-30'], '3, 4'],
    [{ type: 'accepted_values', values: ['a', 1] }, ['a', 1, '1.0', 'A', null, 'LEAK-a'], '5, 7'],
    [{ type: 'regex', pattern: '^\\d{3}$' }, ['007', 123, 1234, null, 'LEAK-a'], '4, 6'],
    [{ type: 'sql', column: undefined, query: 'SELECT rowid FROM orders WHERE v < 0' }, [1, -4242, null], '3']
  ])('%j reports the failing row ids and no cell value', async (testConfig, cells, ids) => {
    const report = await createFileProject({ path, tests: [{ column: 'v', ...testConfig }] }).runGate(
      serializeCells(cells)
    )
    expect(report.blockers).toMatchObject([
      {
        engine: 'file',
        name: testConfig.type,
        dataset: 'orders',
        failures: ids.split(',').length,
        total: cells.length
      }
    ])
    expect(report.blockers[0].message).toContain(` ${ids})`)
    expect(JSON.stringify(report)).not.toMatch(CELL_VALUE)
  })

  test.each([
    ['go', ['2020-01-01', '2027-01-04T16:00:00Z']],
    ['no-go', ['2027-01-04T15:59:59Z']],
    ['no-go', ['2020-01-01', '2207-01-05']],
    ['no-go', [null]]
  ])('freshness of 26h is a %s for %j', async (verdict, cells) => {
    const tests = [{ type: 'freshness', column: 'v', max_age: '26h' }]
    expect((await createFileProject({ path, tests }).runGate(serializeCells(cells))).verdict).toBe(verdict)
  })

  test.each([
    [{ type: 'not_null', column: 'w' }, 'Column w does not exist'],
    [{ type: 'not_null', column: 'v', table: 'order' }, 'Table order does not exist'],
    [{ type: 'sql', query: 'SELECT 1 FROM orders WHERE "w" IS NULL' }, /olumn (w )?does not exist/],
    [{ type: 'extent', bbox: [0, 0, 1, 1] }, 'has no geometry']
  ])('%j is an error that on_fail does not downgrade', async (testConfig, expectedText) => {
    const { blockers } = await createFileProject({
      path,
      on_fail: 'warn_and_write',
      tests: [testConfig]
    }).runGate(serializeCells([1]))
    expect(blockers).toMatchObject([{ status: 'error', message: expect.stringMatching(expectedText) }])
  })

  test('an extent test accepts x and y columns', async () => {
    const tests = [{ type: 'extent', columns: ['id', 'v'], bbox: [0, 0, 9, 1] }]
    const { blockers } = await createFileProject({ path, tests }).runGate(
      serializeCells([1, 1.1, null, 'north'])
    )
    expect(blockers[0].message).toContain(' 3, 5)')
  })
})

test('composite keys and integers above 2^53 are compared exactly', async () => {
  const report = await createFileProject({
    path: 'a.db',
    tests: [{ type: 'unique', columns: ['a', 'b'] }]
  }).runGate(
    buildDatabase(`CREATE TABLE t (a, b); INSERT INTO t VALUES
      ('x', 'yz'), ('xy', 'z'), (9007199254740992, 1), (9007199254740993, 1), (x'00', 1), (x'00', 1)`)
  )
  expect(report.blockers[0].message).toBe('2 rows are duplicates (rowid 5, 6)')
})

test('every row of a table with several batches is tested', async () => {
  const tests = [{ type: 'regex', column: 'note', pattern: '[1-9]$' }]
  const { blockers } = await createFileProject({ path: 'a.db', tests }).runGate(
    buildDatabase(buildTableSql('t', 8192))
  )
  expect(selectFields(blockers, 'failures', 'total')).toEqual([[819, 8192]])
})

test('skip-tags skips tests by tag or type, and the manifest lists them', async () => {
  const tests = [
    { type: 'not_null', column: 'v', tags: ['Slow'] },
    { type: 'sql', query: 'SELECT 1' }
  ]
  const project = createFileProject({ path: 'orders.csv', publish: 'site/orders.csv', tests })
  const { skipped } = await project.runGate('id,v\n1,\n', { 'skip-tags': 'slow, sql' })
  const ids = ['file.orders.not_null.v', 'file.orders.sql']
  expect([
    selectFields(skipped, 'check_id').flat().sort(),
    project.readManifest('site/orders.csv').skipped_tests
  ]).toEqual([ids, ids])
})

test('two tests of one column have distinct ids that do not depend on their order', async () => {
  const tests = [0, 5].map((min) => ({ type: 'range', column: 'v', min }))
  const getRangeChecks = async (orderedTests) =>
    selectFields(
      getAllRecords(await runGateOnCsv('v\n1\n', orderedTests)).filter(({ name }) => name === 'range'),
      'check_id',
      'status'
    )
  const actual = await getRangeChecks(tests)
  expect(actual[0][0]).not.toBe(actual[1][0])
  expect(await getRangeChecks(tests.toReversed())).toEqual(actual)
})

test('a failure has the location of its test in the policy', async () => {
  const project = createFileProject({ path: 'orders.csv' })
  project.write({
    'dq-gate.yml': `files:
  - path: orders.csv
    tests:
      - { type: unique, column: id }
      - type: not_null
        column: v
  - path: broken.db
`,
    'broken.db': 'text'
  })
  const actual = selectFields(getFailures(await project.runGate('id,v\n1,\n')), 'name', 'location')
  expect(Object.fromEntries(actual)).toEqual({
    not_null: { file: 'dq-gate.yml', line: 5 },
    integrity: { file: 'dq-gate.yml', line: 7 }
  })
})

test.each([
  [{ tests: [{ type: 'range', column: 'v' }] }, 'needs "min" or "max"'],
  [{ tests: [{ type: 'range', column: 'v', min: 2, max: 1 }] }, '"min" (2) is greater than "max" (1)'],
  [{ tests: [{ type: 'range', column: 'v', min: '01/02/2027' }] }, 'a date as YYYY-MM-DD'],
  [{ tests: [{ type: 'unique', column: 'v', max: 1 }] }, 'does not accept "max"'],
  [{ tests: [{ type: 'regex', column: 'v', pattern: '(' }] }, 'not a valid JavaScript regular expression'],
  [{ tests: [{ type: 'extent', bbox: [1, 0, 0, 1] }] }, 'Expected four numbers'],
  [{ tests: [{ type: 'unique', column: 'v', on_fail: 'quarantine' }] }, 'requires an output path'],
  [{ publish: './orders.csv' }, 'already named'],
  [{ publish: 'site/orders.gpkg' }, 'the same extension']
])('the entry %j is rejected', async (entry, expectedText) => {
  const { exitCode, blockers } = await createFileProject({ path: 'orders.csv', ...entry }).runGate('v\n1\n')
  expect([exitCode, blockers.map(({ message }) => message)]).toEqual([
    2,
    [expect.stringContaining(expectedText)]
  ])
})
