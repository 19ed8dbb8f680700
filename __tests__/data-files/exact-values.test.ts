import { expect, test } from '@jest/globals'
import { createFileProject, getFailures, runGateOnCsv } from '../support/data-files.ts'

async function runTest(testConfig, cells) {
  const text = `id,v\n${cells.map((cell, index) => `${index},${cell}\n`).join('')}`
  return getFailures(await runGateOnCsv(text, [testConfig])).map(({ message }) => message)
}

const runQuery = (query, cells) =>
  runTest(
    { type: 'sql', query: /^(SELECT|WITH)/.test(query) ? query : `SELECT rowid FROM orders WHERE ${query}` },
    cells
  )

test.each([
  [{ type: 'range', max: '9007199254740992' }, '9007199254740992', '9007199254740993'],
  [{ type: 'range', min: '-9007199254740992' }, '-9007199254740992', '-9007199254740993'],
  [{ type: 'range', max: 0.1 }, '0.100000000000000000', '0.100000000000000001'],
  [{ type: 'range', min: 10 }, '10.00000000000000000001', '9.99999999999999999999'],
  [
    { type: 'range', max: '2027-01-01T00:00:00Z' },
    '2027-01-01T00:00:00.000000Z',
    '2027-01-01T00:00:00.000001Z'
  ],
  [{ type: 'range', max: '2027-01-01' }, '2027-01-01T23:59:59.999999999Z', '2027-01-02'],
  [{ type: 'accepted_values', values: [1] }, '1.000000000000000000', '1.000000000000000001']
])('%j passes %s and fails %s', async (testConfig, ...cells) => {
  expect(await runTest({ ...testConfig, column: 'v' }, cells)).toEqual([expect.stringContaining('(line 3)')])
})

test('a limit that YAML would round is refused', async () => {
  expect(await runTest({ type: 'range', column: 'v', max: 2 ** 53 }, [1])).toEqual([
    expect.stringContaining('Put it in quotes')
  ])
})

test('composite keys with equal nulls are duplicates, unless all their columns are null', async () => {
  const { blockers } = await runGateOnCsv('a,b,c\n1,,x\n1,,x\n,1,x\n,,x\n,,x\n', [
    { type: 'unique', columns: ['a', 'b'] }
  ])
  expect(blockers).toMatchObject([{ message: '2 rows are duplicates (lines 2, 3)' }])
})

test.each([
  'v > 500',
  '500 < orders."V"',
  'v NOT BETWEEN 0 AND 500',
  'v = 1000',
  'coalesce(v, 0) > 500',
  'v = (SELECT max(v) FROM orders)',
  'CASE WHEN id >= 0 THEN v END > 500',
  'length(v) > 0 AND CAST(v AS NUMERIC) > 500',
  'SELECT rowid FROM orders WHERE id IN (SELECT id FROM (SELECT id, v AS w FROM orders) WHERE w > 500)'
])('a zero-padded cell does not hide 1000 from %s', async (query) => {
  expect(await runQuery(query, ['012', '1000', '40'])).toEqual(['1 row breaks the rule (line 3)'])
})

test('zero-padded keys stay distinct', async () => {
  const query = 'v IN (SELECT v FROM orders GROUP BY v HAVING count(*) > 1)'
  expect(await runQuery(query, ['7', '07', '007', '08', '08'])).toEqual([
    '2 rows break the rule (lines 5, 6)'
  ])
})

test.each([
  ['v < 0', ['5', '(25.00)'], 'uses v as a number, but a value is not one (first in line 3)'],
  ['0 > main.orders.v', ['5', '(25.00)'], 'uses v as a number, but a value is not one (first in line 3)'],
  ['v < 0', ['$5', '$-6'], 'uses v as a number'],
  ['v < id', ['5', '6', 'n/a'], 'uses v as a number'],
  ['CAST(v AS REAL) < 0', ['5', '(25.00)'], 'uses v as a number'],
  ['SELECT 1 FROM orders GROUP BY id HAVING sum(v) < 0', ['5', '(25.00)'], 'uses v as a number'],
  ["date(v) < '2020-01-01'", ['2027-01-01', 'unknown'], 'uses v as a date'],
  ["v LIKE '0%' AND v > 100", ['0123'], 'both as text and as a number']
])('%s is an error over %j, which it would pass', async (query, cells, expectedText) => {
  expect(await runQuery(query, cells)).toEqual([expect.stringContaining(expectedText)])
})

test.each([
  ["typeof(v) = 'text' OR v < 0", ['5', 'n/a']],
  ["v = 'A3'", ['5', 'A3']],
  ['v NOT IN (1, 2)', ['1', 'x']],
  ['date(v) IS NULL', ['2027-01-01', 'unknown']],
  ["v > '2027-01-15'", ['20270101', '20270131']],
  ['v > 9007199254740992', ['9007199254740992', '9007199254740993']]
])('%s finds the second of %j', async (query, cells) => {
  expect(await runQuery(query, cells)).toEqual(['1 row breaks the rule (line 3)'])
})

test.each([
  'WITH t(a, b) AS (SELECT id, v FROM orders) SELECT a FROM t WHERE b < 0',
  'WITH t(a, b) AS NOT MATERIALIZED (SELECT DISTINCT id, o.v AS c FROM orders o) SELECT a FROM t WHERE b < 0',
  'SELECT 1 FROM (SELECT v amount FROM orders) WHERE amount < 0',
  'SELECT 1 FROM (SELECT id AS n FROM orders UNION ALL SELECT v FROM orders) WHERE n < 0',
  'SELECT 1 FROM (SELECT first_value(v) OVER (PARTITION BY id) AS n FROM orders) WHERE n < 0',
  'SELECT 1 FROM (SELECT v FROM orders ORDER BY v LIMIT 1) WHERE v IS NULL'
])('the guard against text in a number column follows v in: %s', async (query) => {
  expect(await runQuery(query, ['5', '(25.00)'])).toEqual([expect.stringContaining('uses v as a number')])
  expect(await runQuery(query, ['5', '012'])).toEqual([])
})

test('a wildcard that is renamed by position is an error only over a column with irregular numbers', async () => {
  const query = 'WITH t(a, b) AS (SELECT * FROM orders) SELECT a FROM t WHERE b < 0'
  for (const cell of ['(25.00)', '-012'])
    expect(await runQuery(query, ['5', cell])).toEqual([expect.stringContaining('Replace "*"')])
  expect(await runQuery(query, ['5', '6'])).toEqual([])
})

test.each([
  ['SELECT v FROM orders GROUP BY v HAVING count(*) > 1 ORDER BY v', ['7', '007', 'A7']],
  ["v ->> '$[0]' < 0", ['[1]', '[2]']],
  ['SELECT max(CAST(v AS TEXT)) FROM orders HAVING count(*) > 3', ['7', '8', 'A7']]
])('%s passes %j', async (query, cells) => {
  expect(await runQuery(query, cells)).toEqual([])
})

test('a header of dates above numbers is not a data row', async () => {
  const getBlockers = async (text) => (await runGateOnCsv(text, [])).blockers
  expect(await getBlockers('region,2027-01-01,2027-02-01\nNorth,1,2\n')).toEqual([])
  expect(await getBlockers('South,2027-01-01,2\nNorth,2027-02-01,2\n')).toMatchObject([{ name: 'header' }])
})

test('after rows are rejected, each query still gets the column type that it needs', async () => {
  const tests = [
    { type: 'not_null', column: 'id', on_fail: 'quarantine' },
    { type: 'sql', name: 'limit', query: 'SELECT rowid FROM orders WHERE v > 500' },
    { type: 'sql', name: 'keys', query: 'SELECT v FROM orders GROUP BY v HAVING count(*) > 1' }
  ]
  const project = createFileProject({ path: 'orders.csv', quarantine: 'q.csv', tests })
  expect((await project.runGate('id,v\n1,07\n2,7\n,8\n')).blockers).toEqual([])
})
