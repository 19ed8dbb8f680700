import { gzipSync } from 'node:zlib'
import { expect, test } from '@jest/globals'
import { createFileProject, getFailures } from '../support/data-files.ts'
import { CELL_VALUE } from '../support/fixtures.ts'
import { formatJsonLines } from '../support/table-formats.ts'

const AMOUNT_RANGE = { type: 'range', column: 'amount', min: 0 }
const listMessages = (report) => getFailures(report).map(({ message }) => message)
const runTests = async (path, content, tests = [AMOUNT_RANGE]) =>
  listMessages(await createFileProject({ path, tests }).runGate(content))

const createFeed = (extension, entry, policy) =>
  createFileProject(
    {
      path: `a.${extension}`,
      publish: `out/a.${extension}`,
      quarantine: `q.${extension}`,
      on_fail: 'write_valid_only',
      tests: [AMOUNT_RANGE],
      ...entry
    },
    policy
  )

test.each([
  ['a.jsonl', '{"amount":1}\n\n{"amount":-1}\n', 'line 3'],
  ['a.ndjson', '\ufeff{"amount":1}\r\n{"amount":-1}', 'line 2'],
  ['a.jsonl', '{"amount":1}\r{"amount":-1}\r', 'line 2'],
  ['a.jsonl', Buffer.from('\ufeff{"amount":1}\n{"amount":-1}\n', 'utf16le'), 'line 2'],
  ['a.json', '{"id":1}\n{"Amount":"-1"}\n', 'line 2'],
  ['a.json', ' [\n{"amount":1,"note":"\\\\\\"],[{"},\n{"tags":[{}],"amount":-1}]\n', 'row 2'],
  ['download', '[{"amount":-1}]', 'row 1'],
  ['download', gzipSync('{"amount":-1}\n{"amount":null}'), 'line 1']
])('%s with %j fails in %s', async (path, content, rowId) => {
  expect(await runTests(path, content)).toEqual([`1 row is out of range (${rowId})`])
})

test.each([
  ['a.jsonl', formatJsonLines, 'lines'],
  ['a.jsonl', (rows) => formatJsonLines(rows).replaceAll('\n', '\r\n'), 'lines'],
  ['a.json', JSON.stringify, 'rows']
])('records of %s that span chunks keep their ids', async (path, serializeRows, label) => {
  const rows = Array.from({ length: 9000 }, (_, index) => ({
    note: '"\\é],'.repeat(index === 7 ? 40_000 : index % 9),
    amount: index % 4000 === 999 ? -1 : 1
  }))
  expect(await runTests(path, serializeRows(rows))).toEqual([
    `3 rows are out of range (${label} 1000, 5000, 9000)`
  ])
})

test('long numbers are compared exactly, and a missing key is null', async () => {
  const content = '{"id":9007199254740992,"constructor":""}\n{"id":9007199254740993}\n'
  const tests = [
    { type: 'unique', column: 'id' },
    { type: 'range', column: 'id', max: '9007199254740992' },
    { type: 'not_null', column: 'constructor' }
  ]
  expect((await runTests('a.jsonl', content, tests)).sort()).toEqual([
    '1 row has no value (line 2)',
    '1 row is out of range (line 2)'
  ])
})

test.each(['is_paid', 'is_paid = TRUE', "is_paid = 'true'", "is_paid LIKE 't%'"])(
  'the SQL condition %s selects a true boolean',
  async (condition) => {
    const tests = [{ type: 'sql', query: `SELECT rowid FROM a WHERE ${condition}` }]
    expect(await runTests('a.json', '[{"is_paid":false},{"is_paid":true},{}]', tests)).toEqual([
      '1 row breaks the rule (row 2)'
    ])
  }
)

test.each([
  ['a.json', '[{"amount":1},{"amount":"LEAK-a', 'array is not closed'],
  ['a.json', '[{"amount":1}]\n[{"amount":-1}]', 'text after the end'],
  ['a.json', '[{"amount":1},]', 'not a valid JSON object (row 2)'],
  ['a.json', '[["LEAK-a"],null]', '2 rows are not valid JSON objects'],
  ['a.json', '{"data":[{"amount":1}]}', 'one JSON object, not an array of rows'],
  ['a.json', '{\n  "data": [\n    {"amount":1}\n  ]\n}', 'Expected one array of objects'],
  ['a.jsonl', '{"amount":1}\n{"amount":"LEAK-a', 'not a valid JSON object (line 2)'],
  [
    'a.jsonl',
    Buffer.from('{"amount":1}\n{"name":"Müller"}', 'latin1'),
    'Line 2 has bytes that are not valid UTF-8'
  ],
  ['a.jsonl.gz', gzipSync('{"amount":1}\n'.repeat(9)).subarray(0, -9), 'gzip data is corrupt or truncated']
])('%s with %j is not published', async (path, content, expectedText) => {
  const project = createFeed(path.slice(2))
  const report = await project.runGate(content)
  expect([report.verdict, project.has(`out/${path}`)]).toEqual(['no-go', false])
  expect(listMessages(report).join()).toContain(expectedText)
  expect(JSON.stringify(report)).not.toMatch(CELL_VALUE)
})

test.each([
  ['a line', `{"a":"${'x'.repeat(2 ** 24 + 2 ** 17)}`, 'Line 1 exceeds the limit of 16 MiB'],
  [
    'the keys',
    formatJsonLines(Array.from({ length: 2001 }, (_, key) => ({ [key]: 1 }))),
    '2,000 distinct keys'
  ]
])('the limit on %s is stated', async (_, content, expectedText) => {
  expect(await runTests('a.jsonl', content)).toEqual([expect.stringContaining(expectedText)])
})

test('kept lines stay as written, and a malformed line is quarantined as a string', async () => {
  const project = createFeed('jsonl')
  const keptLines = ['{ "amount": 1.50, "id": 12345678901234567890 }\r\n', '{"amount":1e2}\r\n', '{}']
  await project.runGate(['{"amount": -1.0 }\r\n', '{"amount":NaN}\r\n', ...keptLines].join(''))
  expect([project.read('out/a.jsonl'), project.read('q.jsonl')]).toEqual([
    keptLines.join(''),
    '{"amount": -1.0,"dq_failed_tests":"range(amount)" }\r\n{"dq_malformed_row":"{\\"amount\\":NaN}","dq_failed_tests":"row syntax"}\r\n'
  ])
  expect(project.readManifest('out/a.jsonl')).toMatchObject({
    format: 'jsonl',
    tables: [{ rows_read: 5, rows: 3, quarantined: 2 }]
  })
})

test('an empty array blocks unless it is allowed, and drops no column', async () => {
  const entry = { tests: [AMOUNT_RANGE, { type: 'sql', query: 'SELECT rowid FROM a WHERE id < 0' }] }
  const content = '[{"id":1,"amount":1,"note":"a"}]'
  expect(listMessages(await createFeed('json', entry).runGate('[ ]'))).toEqual([
    expect.stringContaining('no rows')
  ])
  const project = createFeed('json', entry, { allow_empty: true })
  for (const delivery of ['[]', content, '[]']) expect((await project.runGate(delivery)).blockers).toEqual([])
  expect(listMessages(await project.runGate('[{"id":1,"amount":1}]'))).toEqual([
    expect.stringContaining('The column was dropped')
  ])
})

test.each([
  ['[{"amount":2}]', 'no-go'],
  ['[{"id":"A-1","amount":2}]', 'no-go'],
  ['[{"amount":2.5,"id":2}]', 'go']
])('after a published file, the columns of %s give %s', async (content, verdict) => {
  const project = createFeed('json')
  await project.runGate('[{"id":1,"amount":1}]')
  expect((await project.runGate(content)).verdict).toBe(verdict)
})
