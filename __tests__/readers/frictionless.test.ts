import { expect, test } from '@jest/globals'
import {
  runGateOnFiles,
  editFixture,
  getEvidenceBlockerNames,
  runGateOnContent,
  runGateOnFixture,
  selectFields
} from '../support/fixtures.ts'

const runEdited = (name, edit) => runGateOnContent(editFixture(`frictionless/${name}.json`, edit))

test('errors are grouped by column and rule, and a valid resource is one pass', async () => {
  const { blockers, passed, datasets } = await runGateOnFixture('frictionless/fail.json')
  expect(selectFields(blockers, 'check_id', 'kind', 'failures', 'total', 'unit').sort()).toEqual([
    ['frictionless.orders.amount.minimum', 'validity', 1, 4, 'rows'],
    ['frictionless.orders.customer_id.foreign-key.customers', 'integrity', 1, 4, 'rows'],
    ['frictionless.orders.email.required', 'completeness', 1, 4, 'rows'],
    ['frictionless.orders.primary-key', 'uniqueness', 2, 4, 'rows'],
    ['frictionless.orders.status.enum', 'validity', 2, 4, 'rows']
  ])
  expect(selectFields(passed, 'check_id', 'total')).toEqual([['frictionless.customers', 2]])
  expect(datasets).toMatchObject([{ name: 'customers', rows: 2 }, { rows: 4 }])
})

test('a list that reached the error limit gives no count, and is an evidence error', async () => {
  const report = await runGateOnFixture('frictionless/error-limit.json')
  expect(selectFields(report.blockers, 'name', 'failures', 'total', 'unit')).toEqual([
    ['cut off', undefined, undefined, undefined],
    ['required', undefined, undefined, 'capped'],
    ['enum', undefined, undefined, 'capped']
  ])
  expect(report.datasets.find(({ name }) => name === 'orders')?.rows).toBeUndefined()
})

test('a row limit is an evidence error, though the report is valid', async () => {
  const report = await runGateOnFixture('frictionless/row-limit.json')
  expect([getEvidenceBlockerNames(report), report.passed]).toEqual([['cut off'], []])
})

test('a missing file is an error, and not an empty table', async () => {
  const { blockers, datasets } = await runGateOnFixture('frictionless/missing-file.json')
  expect([selectFields(blockers, 'subject', 'status', 'kind'), datasets]).toEqual([
    [['absent', 'error', 'execution']],
    []
  ])
})

test.each([
  ['zero rows', 'pass', (report) => delete report.tasks[1].stats.rows, 'zero rows'],
  ['zero rows under a wrong header', 'no-header', (report) => delete report.tasks[1].stats.rows, 'no checks'],
  ['no table', 'pass', (report) => report.tasks.forEach((task) => (task.type = 'file')), 'no checks'],
  ['a removed error', 'fail', (report) => report.tasks[1].errors.pop(), 'incomplete result'],
  ['a removed task', 'pass', (report) => report.tasks.pop(), 'incomplete result'],
  [
    'an invalid task without errors',
    'pass',
    (report) => (report.tasks[0].valid = false),
    'incomplete result'
  ],
  ['an invalid report without errors', 'pass', (report) => (report.valid = false), 'incomplete result']
])('%s is an evidence error', async (_, name, edit, expectedName) => {
  expect(getEvidenceBlockerNames(await runEdited(name, edit))).toEqual([expectedName])
})

test('an invalid descriptor is an error of the run', async () => {
  const errors = [{ type: 'package-error', tags: [], message: 'LEAK-1' }]
  const { blockers } = await runGateOnContent({ valid: false, stats: { tasks: 0 }, errors, tasks: [] })
  expect(selectFields(blockers, 'check_id', 'status', 'message')).toEqual([
    ['frictionless.run', 'error', 'The descriptor is invalid or cannot be read']
  ])
})

test('several extra cells in one row are one failing row', async () => {
  const createError = (fieldNumber) => ({ type: 'extra-cell', tags: ['#cell'], rowNumber: 2, fieldNumber })
  const { blockers } = await runEdited('pass', ({ tasks }) => (tasks[1].errors = [6, 7].map(createError)))
  expect(selectFields(blockers, 'name', 'failures')).toEqual([['extra-cell', 1]])
})

test('a task in the layout of version 4 is read', async () => {
  const error = { code: 'type-error', tags: ['#cell'], rowPosition: 2, fieldName: 'amount', fieldPosition: 2 }
  const task = {
    valid: false,
    resource: { name: 'orders', stats: { rows: 9 } },
    stats: { errors: 1 },
    errors: [error]
  }
  const { blockers } = await runGateOnContent({ valid: false, stats: { tasks: 1 }, tasks: [task] })
  expect(selectFields(blockers, 'check_id', 'failures', 'total')).toEqual([
    ['frictionless.orders.column 2.type-error', 1, 9]
  ])
})

test.each(['incorrect-label', 'missing-label'])(
  'after %s, the labels may be cells and are withheld',
  async (type) => {
    const report = await runEdited('pass', ({ tasks: [, task] }) =>
      Object.assign(task, { labels: ['Lisbon'], errors: [{ type, tags: ['#label'], fieldName: 'city' }] })
    )
    expect(selectFields(report.blockers, 'subject')).toEqual([['orders.city']])
    expect(JSON.stringify(report)).not.toContain('Lisbon')
  }
)

const createReport = (labels, errors = []) => ({
  valid: errors.length === 0,
  stats: { tasks: 1 },
  tasks: [{ name: 'orders', valid: errors.length === 0, labels, stats: { rows: 3 }, errors }]
})

test('without a declared schema, the labels may be the first row and are withheld', async () => {
  const errors = [
    { type: 'missing-cell', tags: ['#cell'], fieldName: 'Lisbon', fieldNumber: 2, rowNumber: 2 },
    { type: 'type-error', tags: ['#cell'], fieldName: '-4242', fieldNumber: 3, rowNumber: 3 }
  ]
  const report = await runGateOnContent(createReport(['Odile', 'Lisbon', '-4242'], errors))
  expect(selectFields(report.blockers, 'subject')).toEqual([['orders.column 2'], ['orders.column 3']])
  expect(JSON.stringify([report, await runGateOnContent(createReport(['Odile']))])).not.toMatch(
    /Odile|Lisbon|-4242/
  )
})

const SCHEMA = { fields: [{ name: 'city' }] }

test.each([
  [{ 'schema.json': SCHEMA }, { city: {} }],
  [
    { 'datapackage.yaml': 'resources: [{ name: orders, schema: { fields: [{ name: city }] } }]' },
    { city: {} }
  ],
  [{ 'schema.yml': 'fields: [{ name: city' }, undefined],
  [{ 'datapackage.json': { resources: [{ name: 'orders', schema: SCHEMA }] } }, { city: {} }],
  [
    { 'datapackage.json': { resources: [{ name: 'orders', schema: 'o.json' }] }, 'o.json': SCHEMA },
    { city: {} }
  ],
  [{ 'datapackage.json': { resources: [{ name: 'other', schema: SCHEMA }] } }, undefined]
])('with the descriptors %j, the columns are %j', async (files, columns) => {
  const { datasets } = await runGateOnFiles(
    { ...files, 'report.json': createReport(['city']) },
    'report.json'
  )
  expect(datasets[0].columns).toEqual(columns)
})

test.each([
  [{}, 'orders.column 1'],
  [{ 'schema.json': SCHEMA }, 'orders.city']
])('with the descriptors %j, the subject of a type error is %s', async (files, subject) => {
  const errors = [{ type: 'type-error', tags: ['#cell'], fieldName: 'city', fieldNumber: 1, rowNumber: 2 }]
  const report = await runGateOnFiles(
    { ...files, 'report.json': createReport(['city'], errors) },
    'report.json'
  )
  expect(selectFields(report.blockers, 'subject')).toEqual([[subject]])
})

test('a column that is shown by position has the arguments of that field', async () => {
  const errors = [{ type: 'type-error', tags: ['#cell'], fieldName: 'day', fieldNumber: 2, rowNumber: 2 }]
  const schema = {
    fields: [
      { name: 'id', type: 'integer' },
      { name: 'day', type: 'date' }
    ]
  }
  const files = {
    'data/datapackage.json': { resources: [{ name: 'orders', schema }] },
    'report.json': createReport(['id', 'day'], errors)
  }
  const { blockers } = await runGateOnFiles(files, 'report.json')
  expect(selectFields(blockers, 'column', 'arguments')).toEqual([['column 2', { type: 'date' }]])
})

test('a check that cannot run leaves the other counts complete', async () => {
  const errors = [
    { type: 'check-error', tags: [] },
    { type: 'blank-row', tags: ['#row'], rowNumber: 2 }
  ]
  const { blockers } = await runGateOnContent(createReport(['id'], errors))
  expect(selectFields(blockers, 'status', 'failures', 'total').sort()).toEqual([
    ['error', undefined, undefined],
    ['fail', 1, 3]
  ])
})
