import { gunzipSync, gzipSync } from 'node:zlib'
import { expect, test } from '@jest/globals'
import * as fc from 'fast-check'
import Papa from 'papaparse'
import { buildDatabase, queryDatabase, createFileProject } from '../support/data-files.ts'
import { getAllRecords } from '../support/fixtures.ts'
import { OBJECT_FORMATS } from '../support/table-formats.ts'

const PARENT_IDS = [...Array(31).keys()].filter((id) => id % 7 !== 3)

/** Each test with a brute-force predicate for its failing rows. */
const TESTS = [
  [
    { type: 'accepted_values', column: 'note', values: ['x', 'plain', 'a,b;c', '=1+1'] },
    ([, , note]) => /["\n]/.test(note)
  ],
  [{ type: 'extent', columns: ['id', 'n'], bbox: [0, 0, 18, 27] }, ([id, n]) => id > 18 || n > 27],
  [
    { type: 'relationships', column: 'n', to: 'parents', field: 'id' },
    ([, n]) => n !== null && !PARENT_IDS.includes(n)
  ],
  [{ type: 'not_null', column: 'note' }, ([, , note]) => note === null],
  [{ type: 'range', column: 'n', min: 2 }, ([, n]) => n !== null && n < 2],
  [{ type: 'regex', column: 'note', pattern: '^[^x]*$' }, ([, , note]) => note === 'x'],
  [{ type: 'sql', query: 'SELECT rowid FROM t WHERE n % 5 = 0' }, ([, n]) => n !== null && n % 5 === 0],
  [
    { type: 'unique', column: 'n' },
    ([, n], allRows) => n !== null && allRows.filter((row) => row[1] === n).length > 1
  ]
]

const notes = fc.constantFrom(null, 'x', 'plain', 'a,b;c', 'say "é"', 'two\nlines', 'two\r\n\r\nmore', '=1+1')
const cases = fc.record({
  table: fc
    .array(fc.tuple(fc.option(fc.nat(30)), notes), { minLength: 1, maxLength: 20, size: 'max' })
    .map((cells) => cells.map((row, index) => [index + 1, ...row])),
  // With no `quarantine` role, rejected rows are dropped.
  roles: fc
    .constantFrom('error', 'quarantine')
    .chain((role) => fc.tuple(...TESTS.map(() => fc.constantFrom('absent', 'error', 'warn', role)))),
  action: fc.constantFrom('warn_and_write', 'write_valid_only'),
  delimiter: fc.constantFrom(',', ';', '\t'),
  newline: fc.constantFrom('\n', '\r\n')
})

const toSqlLiteral = (cell) => (typeof cell === 'string' ? `'${cell}'` : String(cell))

const formatCsv = ({ table, delimiter, newline }) =>
  Papa.unparse([['id', 'n', 'note'], ...table], { delimiter, newline })
const parseCsv = (bytes, { delimiter, newline }) =>
  Papa.parse(String(bytes), { delimiter, newline, dynamicTyping: true, skipEmptyLines: true }).data.slice(1)

const objectFormats = Object.entries(OBJECT_FORMATS).map(([extension, { serializeRows, parseRows }]) => [
  extension,
  {
    serializeTable: ({ table }) => serializeRows(table.map(([id, n, note]) => ({ id, n, note }))),
    readRows: async (project, name) => (await parseRows(project.readBytes(name))).map(Object.values)
  }
])

/** The seed is the same for each format, so all of them get the same tables. */
const FORMATS = {
  csv: {
    serializeTable: formatCsv,
    readRows: (project, name, input) => parseCsv(project.readBytes(name), input)
  },
  'csv.gz': {
    serializeTable: (input) => gzipSync(formatCsv(input)),
    readRows: (project, name, input) => parseCsv(gunzipSync(project.readBytes(name)), input)
  },
  ...Object.fromEntries(objectFormats),
  db: {
    serializeTable: ({ table }) =>
      buildDatabase(
        `CREATE TABLE t (id, n, note); INSERT INTO t VALUES ${table.map((row) => `(${row.map(toSqlLiteral)})`)}`
      ),
    readRows: (project, name) => queryDatabase(project.path(name), 'SELECT * FROM t ORDER BY id')
  }
}

test.each(Object.entries(FORMATS))(
  'in a %s file, each test counts as brute force does, every row read is published, quarantined or dropped, and the pass rate is exact',
  async (extension, { serializeTable, readRows }) => {
    const totals = { rows: 0, quarantined: 0, dropped: 0 }
    const property = fc.asyncProperty(cases, async (input) => {
      const { table, roles, action } = input
      // Duplicates of severity error would block.
      const activeTests = TESTS.map(([testConfig, isFailing], index) => ({
        testConfig,
        isFailing,
        role: testConfig.type === 'unique' && roles[index] === 'error' ? 'warn' : roles[index]
      })).filter(({ role }) => role !== 'absent')
      fc.pre(activeTests.length > 0)
      const listFailedTests = (row) => activeTests.filter(({ isFailing }) => isFailing(row, table))
      const isRejected = (row) =>
        listFailedTests(row).some(
          ({ role }) => role === 'quarantine' || (role === 'error' && action === 'write_valid_only')
        )
      const passingCount = table.filter((row) => listFailedTests(row).length === 0).length

      const [path, publish, quarantinePath] = ['t', 'site/t', 'rejects/t'].map(
        (stem) => `${stem}.${extension}`
      )
      const quarantine = activeTests.some(({ role }) => role === 'quarantine') ? quarantinePath : undefined
      const tests = activeTests.map(({ testConfig, role }) => ({
        ...testConfig,
        [role === 'quarantine' ? 'on_fail' : 'severity']: role
      }))
      // Rejecting over half of the rows blocks, unless the required rate allows it.
      const requiredRate = table.filter(isRejected).length * 2 > table.length ? 0 : 0.5
      const policy = { allow_empty: true, datasets: { t: { require_pass_rate: requiredRate } } }
      const project = createFileProject(
        [{ path, publish, quarantine, on_fail: action, tests }, { path: 'parents.csv' }],
        policy
      )
      project.write({ 'parents.csv': ['id', ...PARENT_IDS].join('\n') })
      const report = await project.runGate(serializeTable(input))

      const checks = getAllRecords(report).filter(({ tags }) =>
        tags?.some((tag) => tests.some(({ type }) => type === tag))
      )
      expect(Object.fromEntries(checks.map(({ name, failures }) => [name, failures]))).toEqual(
        Object.fromEntries(
          activeTests.map(({ testConfig, isFailing }) => [
            testConfig.type,
            table.filter((row) => isFailing(row, table)).length
          ])
        )
      )

      const passRateCheck = getAllRecords(report).find(({ name }) => name === 'pass_rate')
      expect(parseFloat(passRateCheck.message)).toBeCloseTo((100 * passingCount) / table.length, 0)
      expect(passRateCheck.status).toBe(passingCount >= table.length * requiredRate ? 'pass' : 'fail')
      expect(report.datasets.find(({ name }) => name === 't').row_tests).toMatchObject({
        read: table.length,
        passing: passingCount
      })

      const [keptRows, rejectedRows] = [table.filter((row) => !isRejected(row)), table.filter(isRejected)]
      const listTestLabels = (row) =>
        listFailedTests(row).map(({ testConfig }) =>
          testConfig.column ? `${testConfig.type}(${testConfig.column})` : testConfig.type
        )
      const escapeFormula = (cell) => (extension.startsWith('csv') && cell === '=1+1' ? "'=1+1" : cell)
      const quarantined = quarantine
        ? rejectedRows.map((row) => [...row.map(escapeFormula), listTestLabels(row).join('; ')])
        : []
      expect(await readRows(project, publish, input)).toEqual(keptRows)
      expect(project.has(quarantinePath) ? await readRows(project, quarantinePath, input) : []).toEqual(
        quarantined
      )
      const counts = {
        rows: keptRows.length,
        quarantined: quarantined.length,
        dropped: rejectedRows.length - quarantined.length
      }
      expect(project.readManifest(publish).tables).toMatchObject([{ rows_read: table.length, ...counts }])
      for (const key in totals) totals[key] += counts[key]
    })
    await fc.assert(property, { seed: 5, numRuns: 8 })
    expect(Object.values(totals)).not.toContain(0)
  }
)
