import { expect, test } from '@jest/globals'
import { load } from 'js-yaml'
import { SURVEY } from '../support/data-files.ts'
import { runCli } from '../support/entry-points.ts'

const createCsv = (header, rowCount, formatRow) =>
  `${[header, ...Array.from({ length: rowCount }, (_, index) => formatRow(index))].join('\n')}\n`

/** Returns the suggested entry, after verifying that the file passes it. */
async function suggestEntry(path, files) {
  const { code, stdout, stderr, cwd } = await runCli(['suggest', path], { files })
  expect([code, stderr, stdout.includes('##[')]).toEqual([0, '', false])
  cwd.write({ 'dq-gate.yml': stdout })
  expect((await runCli(['check', '--fail-on', 'warning'], { cwd })).code).toBe(0)
  return load(stdout).files[0]
}

test('a CSV file gets a key, non-null columns, ranges with headroom and a value set', async () => {
  const statuses = ['paid', 'on  hold', '##[error]']
  const csv = createCsv('order_id;amount;day;status;note', 60, (index) =>
    [
      `00${index}`,
      `${100 + index},5`,
      `2024-03-${10 + (index % 9)}`,
      statuses[index % 3],
      index % 2 ? `n${index}` : ''
    ].join(';')
  )
  expect(await suggestEntry('orders_*.csv', { 'orders_1.csv': csv })).toEqual({
    path: 'orders_*.csv',
    tests: [
      { type: 'unique', columns: ['order_id'] },
      { type: 'not_null', columns: ['order_id', 'amount', 'day', 'status'] },
      { type: 'range', column: 'amount', min: 40, max: 220 },
      { type: 'range', column: 'day', min: '2023-01-01', max: 'tomorrow' },
      { type: 'accepted_values', column: 'status', values: statuses.toSorted() }
    ]
  })
})

test('a key that repeats after the sample is replaced by a composite key', async () => {
  const csv = createCsv('id,region', 5001, (index) => (index < 5000 ? `${index},a` : '0,b'))
  const { tests } = await suggestEntry('a.csv', { 'a.csv': csv })
  expect(tests.filter(({ type }) => type === 'unique')).toEqual([
    { type: 'unique', columns: ['id', 'region'] }
  ])
})

test('each layer of a GeoPackage gets its own tests and an extent', async () => {
  const { tests } = await suggestEntry('a.gpkg', { 'a.gpkg': SURVEY })
  expect(tests).toContainEqual({ type: 'unique', table: 'parcels', columns: ['parcel_ref'] })
  expect(tests.filter(({ type }) => type === 'extent').map(({ table }) => table)).toEqual([
    'observations',
    'parcels'
  ])
})

test('the csv keys of an existing entry apply, and are printed', async () => {
  const csv = { encoding: 'windows-1252' }
  const files = {
    'a.csv': Buffer.from('id,name\n1,Müller\n', 'latin1'),
    'dq-gate.yml': { files: [{ path: 'a.csv', csv }] }
  }
  expect((await suggestEntry('a.csv', files)).csv).toEqual(csv)
})

test.each([
  ['none.csv', 'does not exist'],
  ['empty.csv', 'has no rows'],
  ['ragged.csv', 'line 3'],
  ['headless.csv', 'header']
])('suggest %s exits with code 2', async (path, expectedText) => {
  const files = {
    'empty.csv': 'id,name\n',
    'ragged.csv': 'id,name\n1,a\n2,b,c\n3,d\n',
    'headless.csv': '1,a\n2,b\n'
  }
  const result = await runCli(['suggest', path], { files })
  expect(result).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining(expectedText) })
})
