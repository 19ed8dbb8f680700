import { expect, test } from '@jest/globals'
import * as fc from 'fast-check'
import Papa from 'papaparse'
import { CELL_CLASSES, classifyByParsing, classifyCell } from '../../src/data-files/cell-classes.ts'
import { parsePlainNumber } from '../../src/data-files/cells.ts'
import { WORKER_THRESHOLD_BYTES } from '../../src/data-files/formats/csv/table.ts'
import { CsvTokenizer, readRecord } from '../../src/data-files/formats/csv/tokenizer.ts'
import { KeyStore } from '../../src/data-files/validators/key-store.ts'
import { createFileProject, runGateOnCsv } from '../support/data-files.ts'
import { selectFields } from '../support/fixtures.ts'

const createTexts = (characters, maxLength) => fc.string({ unit: fc.constantFrom(...characters), maxLength })

test('the tokenizer reads what Papa Parse writes, wherever the text is split', () => {
  const rows = fc.array(fc.array(createTexts('a", \né😀', 4), { minLength: 2 }), { minLength: 1 })
  const property = fc.property(
    rows,
    fc.constantFrom('\n', '\r\n', '\r'),
    fc.nat(),
    (expectedRows, newline, seed) => {
      const text = expectedRows.map((row) => Papa.unparse([row])).join(newline)
      const tokenizer = new CsvTokenizer({ delimiter: ',', skipsSpaces: false })
      const actualRows = []
      let [offset, line] = [0, 1]
      for (const end of [seed % text.length, undefined]) {
        const chunk = tokenizer.tokenize(text.slice(offset, end), line, end === undefined)
        for (let index = 0; index < chunk.recordCount; index++) actualRows.push(readRecord(chunk, index))
        expect([...chunk.quoteErrors.keys()].filter((index) => index < chunk.recordCount)).toEqual([])
        offset += chunk.offsets[chunk.recordCount]
        line = chunk.lines[chunk.recordCount]
      }
      expect([actualRows, line - 1]).toEqual([expectedRows, text.split(/\r\n?|\n/).length])
    }
  )
  fc.assert(property, { seed: 5, numRuns: 1000 })
})

test('the fast paths for numbers agree with the general ones', () => {
  const property = fc.property(createTexts('0012599..,-+e x', 9), (text) => {
    expect(classifyCell(text)).toBe(classifyByParsing(text))
    expect(parsePlainNumber(text)).toBe(text.trim() === '' || text.includes('x') ? NaN : Number(text))
  })
  fc.assert(property, { seed: 5, numRuns: 5000 })
  expect(['2027-01-31 10:00', 'Jan 31, 2027', 'TRUE', 'Janet'].map(classifyCell)).toEqual([
    CELL_CLASSES.isoDate,
    CELL_CLASSES.otherDate,
    CELL_CLASSES.boolean,
    CELL_CLASSES.text
  ])
})

test('the key store finds the duplicates that a brute-force search finds', () => {
  const cells = fc.constantFrom(
    null,
    '',
    'a',
    'aa',
    'é',
    '\u0169',
    'i',
    0,
    10,
    '10',
    '010',
    1.5,
    2 ** 32 - 1,
    '4294967295'
  )
  const property = fc.property(fc.array(fc.tuple(cells, cells), { size: 'medium' }), (rows) => {
    const keyStore = new KeyStore()
    for (let start = 0; start < rows.length; start += 7) {
      const batch = rows.slice(start, start + 7)
      keyStore.addKeys(
        [0, 1].map((index) => batch.map((row) => row[index])),
        batch.map((_, index) => start + index)
      )
    }
    const keys = rows.map((row) => JSON.stringify(row.map((cell) => cell?.toString() ?? null)))
    expect(keyStore.findDuplicateRowIds()).toEqual(
      keys.flatMap((key, index) =>
        key !== '[null,null]' && keys.indexOf(key) !== keys.lastIndexOf(key) ? index : []
      )
    )
  })
  fc.assert(property, { seed: 5 })
})

test.each([
  [9, 'number'],
  [8, 'text']
])('a column with %i numbers in 10 non-null cells has the type %s', async (numberCount, type) => {
  const cells = [...Array(numberCount).fill('1.5'), ...Array(10 - numberCount).fill('n/a'), '', 'NULL']
  const { datasets } = await runGateOnCsv(
    `v,day,flag,none\n${cells.map((cell) => `${cell},31 Jan 2027,true,\n`).join('')}`
  )
  expect(datasets[0].columns).toEqual({
    v: { type },
    day: { type: 'date' },
    flag: { type: 'boolean' },
    none: {}
  })
})

test('every line is counted once', async () => {
  const { datasets } = await runGateOnCsv('Orders\n\nid,note\n1,"a\nb"\n\n,\n2,c\n,\n')
  expect(datasets).toMatchObject([{ rows: 2, lines: { total: 9, header: 3, rows: 3, blank: 1, empty: 2 } }])
})

const NOTE = 'x'.repeat(200)
const ROW_COUNT = Math.ceil(WORKER_THRESHOLD_BYTES / NOTE.length)
const formatRow = (index) => `${index},"${NOTE}""é\r\n"\r\n`
const LARGE_CSV = `id,note\r\n${Array.from({ length: ROW_COUNT }, (_, index) => formatRow(index)).join('')}`

test('a file that a worker parses is tested and partitioned exactly', async () => {
  const tests = [
    { type: 'unique', column: 'id', on_fail: 'quarantine' },
    { type: 'regex', column: 'note', pattern: '^x{200}"é\\n$' }
  ]
  const project = createFileProject({ path: 'a.csv', publish: 'site/a.csv', quarantine: 'q.csv', tests })
  const { blockers, warnings } = await project.runGate(LARGE_CSV + formatRow(0))
  expect([blockers, selectFields(warnings, 'message', 'total')]).toEqual([
    [],
    [[`2 rows are duplicates (lines 2, ${2 * ROW_COUNT + 2})`, ROW_COUNT + 1]]
  ])
  expect(project.hasContent('site/a.csv', LARGE_CSV.replace(formatRow(0), ''))).toBe(true)
})

test('an error in the worker is reported with its line', async () => {
  const { blockers } = await runGateOnCsv(`${LARGE_CSV}\0`)
  expect(blockers).toMatchObject([
    { message: expect.stringContaining(`line ${2 * ROW_COUNT + 2} contains a NUL`) }
  ])
})

test('an unclosed quote does not load the rest of the file', async () => {
  const { blockers } = await runGateOnCsv(`id,note\n1,"${`${NOTE}\n`.repeat(90_000)}`)
  expect(blockers).toMatchObject([
    { message: expect.stringContaining('The row on line 2 exceeds the limit') }
  ])
})
