import { expect, test } from '@jest/globals'
import { parseConstraint } from '../../src/readers/deequ/constraint.ts'
import {
  editFixture,
  getEvidenceBlockerNames,
  runGateOnContent,
  runGateOnFiles,
  runGateOnFixture,
  selectFields
} from '../support/fixtures.ts'

const toJsonLines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join('')

test("status comes from the constraint, severity from the check's level, and no ratio is a count", async () => {
  const { blockers, warnings, passed } = await runGateOnFixture('deequ/fail.json')
  expect(selectFields(blockers, 'subject', 'name', 'kind', 'failures', 'unit', 'message').sort()).toEqual([
    ['orders.amount', 'Compliance', 'validity', undefined, 'unknown', '97.5% of rows meet the constraint'],
    [
      'orders.amount',
      'Minimum',
      'validity',
      undefined,
      'unknown',
      'The measured value is outside its limits'
    ],
    ['orders.order_id', 'Uniqueness', 'uniqueness', undefined, 'unknown', '98% of rows are unique'],
    ['orders.status', 'Compliance', 'validity', undefined, 'unknown', '98.5% of rows meet the constraint']
  ])
  expect(selectFields(warnings, 'check_id', 'status')).toEqual([
    ['deequ.orders.email.Completeness.warning', 'fail']
  ])
  expect(passed).toHaveLength(3)
})

test.each([
  ['SizeConstraint(Size(Some(day = 1)))', 'Size', 'volume', undefined],
  ['CompletenessConstraint(Completeness(`first name`,None))', 'Completeness', 'completeness', 'first name'],
  ['UniquenessConstraint(Uniqueness(List(a, b),None,None))', 'Uniqueness', 'uniqueness', undefined],
  ['UniquenessConstraint(Uniqueness(Stream(id, ?),None))', 'Uniqueness', 'uniqueness', undefined],
  ['UniqueValueRatioConstraint(UniqueValueRatio(List(id),None,None)', 'UniqueValueRatio', 'uniqueness', 'id'],
  ['ComplianceConstraint(Compliance(rule,a > f(b),None,List(),None))', 'Compliance', 'logic', undefined],
  ['PatternMatchConstraint(code, ^(a|b),$)', 'PatternMatch', 'validity', 'code'],
  ['containsEmail(email)', 'containsEmail', 'validity', 'email'],
  ['ColumnExistsConstraint(tax)', 'ColumnExists', 'schema', 'tax'],
  ['AnomalyConstraint(Size(None))', 'Size', 'drift', undefined],
  [
    'AnalysisBasedConstraint(DataType(id,None),<function1>,Some(<function1>),None)',
    'DataType',
    'validity',
    'id'
  ],
  [
    'AnalysisBasedConstraint(CustomSql(select 1 from t,*),<function1>,None,None)',
    'CustomSql',
    'logic',
    undefined
  ],
  ['postcode format', 'postcode format', 'validity', undefined]
])('%s is %s of kind %s on the column %s', (text, name, kind, column) => {
  expect(selectFields([parseConstraint(text)], 'name', 'kind', 'column')).toEqual([[name, kind, column]])
})

test('the arguments hash depends on a filter, and not on unset options or object addresses', () => {
  const getHash = (argumentText) =>
    parseConstraint(`HistogramConstraint(Histogram(a,${argumentText}))`).argumentsHash
  expect(getHash('Some(Udf@1f),None')).toBe(getHash('Some(Udf@2e),None,None'))
  expect(getHash('Some(day = 1)')).not.toBe(getHash('Some(day = 2)'))
  expect(getHash('None,None')).toBeUndefined()
})

test.each([
  'Value: NaN does not meet the constraint requirement!',
  'Input data does not include column tax!',
  'Expected type of column a to be StringType, but found IntegerType instead!',
  "Can't execute the assertion: LEAK-1!",
  'Empty state for analyzer Size(None), all input values were NULL.'
])('"%s" is an error', async (constraint_message) => {
  const fields = { constraint_status: 'Failure', constraint_message }
  const report = await runGateOnContent(
    editFixture('deequ/pass.json', ([record]) => Object.assign(record, fields))
  )
  expect(selectFields(report.blockers, 'status')).toEqual([['error']])
  expect(JSON.stringify(report)).not.toContain('LEAK')
})

test('zero rows block, also if every constraint is at the level Warning', async () => {
  const records = editFixture('deequ/zero-rows.json').map((record) => ({ ...record, check_level: 'Warning' }))
  expect(getEvidenceBlockerNames(await runGateOnContent(records))).toEqual(['no checks'])
})

test('an exception in a shared scan is not attributed to each column', async () => {
  const { blockers } = await runGateOnFixture('deequ/invalid-sql.json')
  expect(blockers.map(({ message }) => message)).toEqual(
    Array(3).fill(expect.stringMatching(/^A scan of several/))
  )
})

test('a failing Size constraint gives the row count', async () => {
  const constraint_message = 'Value: 12 does not meet the constraint requirement!'
  const report = await runGateOnContent(
    editFixture('deequ/fail.json', ([size]) =>
      Object.assign(size, { constraint_status: 'Failure', constraint_message })
    )
  )
  expect(report.datasets).toMatchObject([{ name: 'orders', rows: 12 }])
})

test("Spark's part files are one result, and its other files and the metrics are skipped", async () => {
  const records = editFixture('deequ/fail.json')
  const files = {
    'out/_SUCCESS': '',
    'out/.part-00000-a.json.crc': 'crc\0\0',
    'out/metrics.json': [{ entity: 'Dataset', instance: '*', name: 'Size', value: 200 }],
    'out/part-00000-a.json': toJsonLines(records.slice(0, 2))
  }
  expect(getEvidenceBlockerNames(await runGateOnFiles(files, 'out'))).toEqual(['incomplete result'])
  const report = await runGateOnFiles(
    { ...files, 'out/part-00001-a.json': toJsonLines(records.slice(2)) },
    'out'
  )
  expect([getEvidenceBlockerNames(report), report.blockers.length, report.passed.length]).toEqual([[], 4, 3])
})

test('an unknown constraint_status blocks', async () => {
  const records = editFixture('deequ/pass.json', ([, record]) => (record.constraint_status = 'Skipped'))
  expect((await runGateOnContent(records)).blockers).toMatchObject([
    { name: 'unreadable', message: expect.stringContaining('Record 2 is not a Deequ constraint result') }
  ])
})

test('a custom record that has the keys of a metric is evaluated', async () => {
  const metric = { entity: 'Dataset', instance: '*', name: 'Size', value: 0 }
  const report = await runGateOnContent([{ ...metric, check_id: 'orders.size', status: 'fail' }])
  expect(selectFields(report.blockers, 'check_id')).toEqual([['orders.size']])
})
