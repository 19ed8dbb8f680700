import { gunzipSync, gzipSync } from 'node:zlib'
import { describe, expect, test } from '@jest/globals'
import { createFileProject, getFailures } from '../support/data-files.ts'

const NOT_NULL_ID = { type: 'not_null', column: 'id' }
const MAX_VOLUME = { type: 'range', column: 'volume', max: 50_000 }
const JANUARY = { type: 'range', column: 'day', min: '2027-01-01', max: '2027-01-31' }

async function getMessages(content, tests, csv) {
  const report = await createFileProject({ path: 'orders.csv', tests, csv }).runGate(content)
  return getFailures(report).map(({ message }) => message)
}

const buildColumn = (header, cells) => `${header}\n${cells.join('\n')}\n`

describe('an ambiguous file blocks and names the key, with which it is read', () => {
  test.each([
    ['delimiter', 'a;b,c\nx;y,z\n', [], { delimiter: ';' }, []],
    [
      'encoding',
      Buffer.from('id,name\n1,Müller\n2,Möller\n', 'latin1'),
      [{ type: 'unique', column: 'name' }],
      { encoding: 'windows-1252' },
      []
    ],
    ['encoding', Buffer.from('id,name\n1,a\n', 'utf16le'), [NOT_NULL_ID], { encoding: 'utf-16le' }, []],
    [
      'decimal',
      'id;volume\n1;75.000\n2;1.200\n',
      [MAX_VOLUME],
      { decimal: ',' },
      ['1 row is out of range (line 2)']
    ],
    [
      'decimal',
      'id,volume\n1,"75,000"\n',
      [MAX_VOLUME],
      { decimal: '.' },
      ['1 row is out of range (line 2)']
    ],
    ['decimal', 'id;volume\n1;75.000\n2;1.5\n', [MAX_VOLUME], { decimal: '.' }, []],
    ['decimal', 'price;volume\n1,5;75.000\n2,5;1.5\n3,5;2.5\n', [MAX_VOLUME], { decimal: '.' }, []],
    [
      'date_format',
      buildColumn('day', ['01/05/2027', '01/06/2027', '13/01/2027']),
      [JANUARY],
      { date_format: 'MM/DD/YYYY' },
      [expect.stringContaining('1 row is out of range (line 4)')]
    ],
    [
      'date_format',
      buildColumn('day', ['13/01/2027', '14/01/2027', ...Array(18).fill('01/05/2027')]),
      [JANUARY],
      { date_format: 'DD/MM/YYYY' },
      [expect.stringContaining('18 rows are out of range')]
    ],
    [
      'date_format',
      buildColumn('day', ['05-Jan-27', '31-Jan-27 11:59 PM', '2027-01-02']),
      [JANUARY],
      { date_format: 'DD-MMM-YY' },
      []
    ],
    ['header', ',5\n,6\nid,amount\n1,7\n', [NOT_NULL_ID], { header: 3 }, []],
    ['header', '7,\nid,amount\n1,7\n', [NOT_NULL_ID], { header: 2 }, []],
    ['header', 'a,b\nid,note\n1,c\n', [NOT_NULL_ID], { header: 2 }, []],
    ['header', 'A1,\nid,amount\nA2,7\n', [NOT_NULL_ID], { header: 2 }, []],
    ['header', '1,5\n2,6\n', [], { header: false }, []],
    ['header', 'region,1.5\nnorth,6\n', [], { header: true }, []],
    [
      'null_values',
      'id,volume\n1,5\n2,n/a\n',
      [{ type: 'sql', query: 'SELECT 1 FROM orders WHERE volume < 0' }],
      { null_values: ['n/a'] },
      []
    ]
  ])('csv.%s for %j', async (key, content, tests, csv, expectedMessages) => {
    expect(await getMessages(content, tests)).toEqual([expect.stringContaining(`"csv.${key}"`)])
    expect(await getMessages(content, tests, csv)).toEqual(expectedMessages)
  })
})

test.each([
  ['another column has decimal commas', 'price;volume\n1,5;75.000\n2;1.200\n', 2],
  [
    'the first decimal comma is after the first chunk',
    `price;volume\n1;75.000\n${'1;1\n'.repeat(40_000)}1,5;1\n`,
    2
  ],
  ['commas separate the cells', 'price,volume\n1,75.000\n2,50001\n', 3],
  ['the other cells have decimal points', 'price;volume\n1.5;75.000\n2.5;50001\n', 3]
])('75.000 needs no key if %s', async (_, text, line) => {
  expect(await getMessages(text, [MAX_VOLUME])).toEqual([`1 row is out of range (line ${line})`])
})

test('one mistyped date fails alone, if the other dates show the order', async () => {
  const days = [...Array(20).fill('01/25/2027'), '01/05/2027', '13/01/2027']
  expect(await getMessages(buildColumn('day', days), [JANUARY])).toEqual([
    expect.stringContaining('1 row is out of range (line 23)')
  ])
})

test('an ambiguous column is no error in a test that compares text', async () => {
  const tests = [
    { type: 'unique', column: 'v' },
    { type: 'accepted_values', column: 'v', values: ['75.000'] }
  ]
  expect(await getMessages('id;v\n1;75.000\n', tests)).toEqual([])
})

test.each([
  [undefined, '4 rows have no value (lines 2, 3, 4, 5)'],
  [['NA', -999], '4 rows have no value (lines 2, 3, 6, 7)'],
  [[null], '4 rows have no value (lines 2, 3, 4, 8)']
])('with null_values %j, %s', async (null_values, expectedMessage) => {
  const text = buildColumn(
    'id,n',
    ['', ' ', 'NULL', '\\N', 'NA', '-999', 'null'].map((cell) => `${cell},1`)
  )
  expect(await getMessages(text, [NOT_NULL_ID], { null_values })).toEqual([expectedMessage])
})

test('a file with no header is tested by the declared names, from its first line', async () => {
  expect(await getMessages(',5\n2,6\n', [NOT_NULL_ID], { header: ['id', 'amount'] })).toEqual([
    '1 row has no value (line 1)'
  ])
})

test('a title is skipped without tests, if numbers below it show the header', async () => {
  const report = await createFileProject({ path: 'orders.csv' }).runGate('Orders,\n\nid,amount\n1,7\n')
  expect(report.datasets).toMatchObject([{ rows: 1, columns: { id: {}, amount: {} }, layout: { header: 3 } }])
})

test.each(['Orders,\n\nid,n\nA1,7', 'Orders,\nid,n\n1,7', 'Orders for May,\nid,n\nA1,7'])(
  'the first line of %j is a title',
  async (text) => expect(await getMessages(text, [NOT_NULL_ID])).toEqual([])
)

test('a repeated name is an error only if a test references it', async () => {
  const text = 'id,note,Note\n1,a,\n'
  expect(
    await getMessages(text, [NOT_NULL_ID, { type: 'sql', query: 'SELECT * FROM orders WHERE 0' }])
  ).toEqual([])
  expect(await getMessages(text, [{ type: 'not_null', column: 'note' }])).toEqual([
    expect.stringContaining('in column 3')
  ])
})

test.each([
  ['after the first chunk', Buffer.from(`id\r\n${'1\r\n'.repeat(50_000)}\xe9\r\n2`, 'latin1'), 'Line 50002 '],
  ['in a truncated last character', Buffer.from('id\né').subarray(0, -1), 'Line 2 ']
])('invalid bytes %s are located', async (_, content, expectedText) => {
  expect(await getMessages(content, [])).toEqual([expect.stringContaining(expectedText)])
})

test.each([
  [{ delimiter: 'tab' }, 'Use one character'],
  [{ encoding: 'ansi' }, 'Use the name of an encoding'],
  [{ date_format: '%d/%m/%Y' }, 'such as DD/MM/YYYY'],
  [{ date_format: 'DD/DD/YYYY' }, 'such as DD/MM/YYYY'],
  [{ header: 0 }, '"header" is 0'],
  [{ header: 9 }, 'no row starts on that line'],
  [{ separator: ';' }, 'unknown key']
])('csv: %j is refused', async (csv, expectedText) => {
  expect(await getMessages('id\n1\n', [], csv)).toEqual([expect.stringContaining(expectedText)])
})

const createQuarantineProject = (entry = {}, policy = {}) =>
  createFileProject(
    {
      path: 'orders.csv',
      publish: 'site/orders.csv',
      quarantine: 'q.csv',
      on_fail: 'write_valid_only',
      tests: [NOT_NULL_ID],
      ...entry
    },
    policy
  )

describe('under write_valid_only', () => {
  const TEXT = 'id,note\n1,a\n2,b,c\n3,"d"e\n4,f\n5,g\n'

  test.each([{}, { rules: [{ match: { dataset: 'orders' }, severity: 'warn' }] }])(
    'malformed rows are quarantined as well-formed rows, with the policy %j',
    async (policy) => {
      const project = createQuarantineProject({}, policy)
      expect(await project.runGate(TEXT)).toMatchObject({
        verdict: 'go',
        warnings: [{ check_id: 'file.orders.row_length', failures: 2, total: 5 }]
      })
      expect(project.read('site/orders.csv')).toBe('id,note\n1,a\n4,f\n5,g\n')
      expect(project.read('q.csv')).toBe(
        'id,note,dq_failed_tests\n"2,b,c",,row length\n"3,""d""e",,row length\n'
      )
      expect(project.readManifest('site/orders.csv').tables).toMatchObject([
        { rows_read: 5, rows: 3, quarantined: 2 }
      ])
    }
  )

  test.each([
    ['is the last', 'id,note\n1,a\n2,b\n3\n\n,\n', {}],
    ['has a quote that may span rows', 'id,note\n1,"a\n2,"b"\n3,c\n4,d\n', {}],
    ['would be dropped', 'id,note\n1,a\n2\n3,c\n', { quarantine: undefined }]
  ])('a malformed row blocks if it %s', async (_, text, entry) => {
    const project = createQuarantineProject(entry)
    expect((await project.runGate(text)).blockers).toMatchObject([{ kind: 'integrity' }])
    expect(project.has('site')).toBe(false)
  })

  test('formulas are escaped in the quarantine only, and reversibly', async () => {
    const project = createQuarantineProject()
    await project.runGate(`id,a,b,c,d\n1,=1+1,,,\n2,,,,\n,=1+1,"@a,b",'=2,-5.5\n`)
    expect(project.read('site/orders.csv')).toBe('id,a,b,c,d\n1,=1+1,,,\n2,,,,\n')
    expect(project.read('q.csv').split('\n')[1]).toBe(`,'=1+1,"'@a,b",''=2,-5.5,not_null(id)`)
  })

  const SHIFT_JIS_PO = '\x83\x7c'
  test.each([
    ['windows-1252', 'é', (text) => Buffer.from(text, 'latin1')],
    ['shift_jis', SHIFT_JIS_PO, (text) => Buffer.from(text, 'latin1')],
    [undefined, 'é😀', (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16()],
    [undefined, 'é😀', (text) => Buffer.from(`\ufeff${text}`)]
  ])('both files keep the encoding %s of %j', async (encoding, cell, encodeText) => {
    const project = createQuarantineProject({ csv: { encoding } })
    await project.runGate(encodeText(`id|note\r\n1|${cell}\r\n|${cell}\r\n2|b`))
    expect(project.readBytes('site/orders.csv')).toEqual(encodeText(`id|note\r\n1|${cell}\r\n2|b`))
    expect(project.readBytes('q.csv')).toEqual(
      encodeText(`id|note|dq_failed_tests\r\n|${cell}|not_null(id)\r\n`)
    )
  })

  test('a gzip file is partitioned into gzip files', async () => {
    const project = createQuarantineProject()
    await project.runGate(gzipSync('id,note\n1,a\n,b\n2,c\n'))
    expect(gunzipSync(project.readBytes('site/orders.csv')).toString()).toBe('id,note\n1,a\n2,c\n')
  })
})
