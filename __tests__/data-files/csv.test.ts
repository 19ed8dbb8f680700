import { expect, test } from '@jest/globals'
import { getFailures, runGateOnCsv, createFileProject } from '../support/data-files.ts'
import { CELL_VALUE, getEvidenceBlockerNames, selectFields } from '../support/fixtures.ts'

const TABLE = [
  ['id', 'day', 'amount', 'status'],
  ['1', '2026-12-31', '1234.5', 'open'],
  ['2', '2026-12-14', '-0.5', 'open'],
  ['3', '2027-02-01', '7', 'lost']
]
const TESTS = [
  { type: 'not_null', columns: ['id'] },
  { type: 'range', column: 'day', max: 'today' },
  { type: 'range', column: 'amount', min: 0, max: 1234.5 },
  { type: 'accepted_values', column: 'status', values: ['open'] },
  { type: 'sql', query: "SELECT rowid FROM orders WHERE amount > 1000 AND day < '2027-01-01'" }
]

const formatTable = (separator = ',', cell = String) =>
  TABLE.map((row) => `${row.map(cell).join(separator)}\n`).join('')
const CLEAN_CSV = formatTable()
const reformatDates = (replacement) => CLEAN_CSV.replace(/(\d{4})-(\d\d)-(\d\d)/g, replacement)
const getFailureCounts = (report) => selectFields(getFailures(report), 'check_id', 'failures', 'total').sort()

test.each([
  ['default formatting', CLEAN_CSV],
  ['a BOM and CRLF', `\ufeff${CLEAN_CSV.replaceAll('\n', '\r\n')}`],
  ['CR alone', CLEAN_CSV.replaceAll('\n', '\r')],
  ['UTF-16', Buffer.from(`\ufeff${formatTable('\t')}`, 'utf16le')],
  ['semicolons', formatTable(';')],
  ['pipes', formatTable('|')],
  ['a space after each comma', formatTable(', ')],
  ['a space before quoted cells', formatTable(', ', (cell) => `"${cell}"`)],
  ['a space before all but a quoted cell', formatTable(', ').replace(', lost', ',"lost, found"')],
  ["Excel's separator line", `sep=;\n${formatTable(';')}`],
  ['every cell quoted', formatTable(',', (cell) => `"${cell}"`)],
  ['an upper-case header', CLEAN_CSV.replace('id,day', 'ID ,Day')],
  ['blank lines', `\n${CLEAN_CSV.replace('open\n', 'open\n\n  \n')}\n`],
  ['rows with only separators', `,,,\n${CLEAN_CSV},,,\n`],
  ['titles', `Orders\nExported by;accounts\n;;;\n${formatTable(';')}`],
  ['decimal commas', formatTable(';').replace('1234.5', '1.234,5').replace('0.5', '0,5')],
  ['thousands separators', CLEAN_CSV.replace('1234.5', '"1,234.5"')],
  ['the day first', reformatDates('$3/$2/$1')],
  ['the month first, and a time of day', reformatDates('$2/$3/$1 11:30 PM')],
  ['dates with dots', reformatDates('$3.$2.$1')],
  [
    'named months',
    reformatDates(
      (_, year, month, day) => `${day} ${{ 12: 'Dec', 1: 'Jan', 2: 'Feb' }[Number(month)]} ${year}`
    )
  ]
])('a file with %s has the same result as the clean file', async (_, content) => {
  expect(getFailureCounts(await runGateOnCsv(content, TESTS))).toEqual([
    ['file.orders.accepted_values.status', 1, 3],
    ['file.orders.range.amount', 1, 3],
    ['file.orders.range.day', 1, 3],
    ['file.orders.sql', 1, 3]
  ])
})

test('an ambiguous date format is an error only in the tests that reference the column', async () => {
  const tests = [
    ...TESTS.slice(1, 2),
    TESTS[4],
    { type: 'sql', name: 'other', query: 'SELECT id FROM orders WHERE 0' }
  ]
  const { blockers } = await runGateOnCsv('id,day,amount\n1,01/01/2027,1\n2,01/02/2027,1\n', tests)
  const expectedText =
    'The dates in day could be day first or month first. Set "csv.date_format", such as DD/MM/YYYY'
  expect(selectFields(blockers, 'status', 'message')).toEqual(Array(2).fill(['error', expectedText]))
})

test.each([
  [
    'a date in a different format from its column',
    'day,amount\n2027-01-01,1\n2027-01-02,1\n31/12/2026,1',
    'not an ISO date'
  ],
  ['a single decimal comma', 'day,amount\n,1\n,2\n,"1,5"', 'not a plain number']
])('%s fails, and the cause is named', async (_, text, expectedText) => {
  const { blockers } = await runGateOnCsv(text, TESTS.slice(1, 3))
  expect(blockers).toMatchObject([{ failures: 1, message: expect.stringContaining(expectedText) }])
})

const LONG_CSV = `id,note\n${'1,"two\nlines"\n'.repeat(10_000)}`

test.each([
  ['a short row', 'id,note\n1,a\n\n2\n', 'row length', '(line 4)'],
  ['a long row', 'id,note\r\n1,"a\r\nb"\r\n2,b,c\r\n3,c', 'row length', '(line 4)'],
  ['a short row after the first chunk', `${LONG_CSV}2\n`, 'row length', '(line 20002)'],
  ['an unclosed quote', 'id,note\n1,a\n2,"b\n3,c\n', 'quotes', 'on line 3 '],
  ['an unclosed quote after the first chunk', `${LONG_CSV}2,"b\n3,"c"\n`, 'quotes', 'on line 20002 '],
  [
    'a title that could be the header',
    'Orders\nname;note\na;b\n',
    'header',
    'line 1 or line 2. Set "csv.header"'
  ]
])('%s is reported with its location, and nothing is published', async (_, text, name, expectedText) => {
  const project = createFileProject({
    path: 'orders.csv',
    publish: 'site/orders.csv',
    on_fail: 'write_valid_only'
  })
  const { blockers } = await project.runGate(text)
  expect(blockers).toMatchObject([
    { name, kind: 'integrity', message: expect.stringContaining(expectedText) }
  ])
  expect(project.has('site')).toBe(false)
})

test.each(['<html><body>Sign in', '{"error": "expired"}', 'PK\x03\x04\0\0'])(
  '%j is rejected as not CSV',
  async (text) => {
    expect(getEvidenceBlockerNames(await runGateOnCsv(text))).toEqual(['unreadable'])
  }
)

test('in a file of one column, a blank line is a null row unless it follows the last row', async () => {
  const { blockers } = await runGateOnCsv('id\na;b\n\n""\nc;d\n\n\n', TESTS.slice(0, 1))
  expect(blockers).toMatchObject([{ total: 4, message: '2 rows have no value (lines 3, 4)' }])
})

test.each([
  ['LEAK-a,LEAK-b\nc,d\n', TESTS.slice(0, 1)],
  ['-4242,LEAK-a\n2,d\n', []]
])('the first row of a file without a header is not shown as its columns: %j', async (text, tests) => {
  const project = createFileProject(
    { path: 'orders.csv', publish: 'site/orders.csv', tests },
    { datasets: { orders: { schema: 'exact' } } }
  )
  await project.runGate('id,note\n1,a\n')
  const report = await project.runGate(text)
  expect(report.verdict).toBe('no-go')
  expect(JSON.stringify([report, project.readManifest('orders.csv.candidate')])).not.toMatch(CELL_VALUE)
})

test('rows with only separators are neither tested nor published', async () => {
  const project = createFileProject({
    path: 'orders.csv',
    publish: 'site/orders.csv',
    quarantine: 'q.csv',
    tests: TESTS.slice(0, 1)
  })
  const { notes } = await project.runGate('id,note\n1,a\n,\n\n2,b\n,')
  expect([project.read('site/orders.csv'), project.has('q.csv')]).toEqual(['id,note\n1,a\n\n2,b\n', false])
  expect(notes[0]).toContain('Of 2 rows, 2 published. Omitted 2 lines')
})
