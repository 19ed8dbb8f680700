import { readFileSync } from 'node:fs'
import { describe, expect, test } from '@jest/globals'
import { DAY } from '../../src/util/time.ts'
import { createFileProject, createOrdersCsv, getBlockerNames } from '../support/data-files.ts'
import { NOW } from '../support/fixtures.ts'

const UNIQUE_ID = { type: 'unique', columns: ['id'] }
const PRICES = 'id,amount\n1,1.5\n2,2.5\n'
const EXPECTED = { dataset: 'orders', until: '2027-02-01', reason: 'New export' }

describe.each([
  ['the published file', { publish: 'out.csv' }, {}],
  ['the history', {}, { state: 'state.json' }]
])('against %s', (_, outputs, options) => {
  /** Returns the report of the last of `deliveries`, which arrive on consecutive days. */
  async function deliverAll(deliveries, policy, tests = [UNIQUE_ID]) {
    const project = createFileProject({ path: 'orders.csv', tests, ...outputs }, policy)
    let report
    for (const [day, content] of deliveries.entries())
      report = await project.runGate(content, { ...options, now: NOW + day * DAY })
    return report
  }

  test.each([
    [9, ['row_count_change']],
    [10, []],
    [199, []],
    [200, ['row_count_change']]
  ])('%i rows after 20', async (rowCount, expectedNames) => {
    expect(getBlockerNames(await deliverAll([20, rowCount].map(createOrdersCsv)))).toEqual(expectedNames)
  })

  test.each([
    ['id,total\n1,1.5\n2,2.5\n', 'The column was dropped'],
    ['id,amount\nA1,1.5\nA2,2.5\n', 'The column was retyped from number to text'],
    ['id\tamount\n1\t1.5\n2\t2.5\n', 'The separator changed from "," to a tab'],
    ['id,amount\n1,"1,5"\n2,"2,5"\n', 'The decimal mark changed from "." to ","'],
    [`Orders\n${PRICES}`, 'The header position changed from line 1 to line 2']
  ])('%j blocks, also when it is delivered again', async (content, expectedText) => {
    const { blockers } = await deliverAll([PRICES, content, content])
    expect(blockers).toMatchObject([{ kind: 'drift', message: expect.stringContaining(expectedText) }])
  })

  test.each([
    ['whole numbers', 'id,amount\n1,1\n2,2\n', 0],
    ['a column of nulls', 'id,amount\n1,\n2,\n', 0],
    ['an added column', 'id,amount,note\n1,1.5,a\n2,2.5,b\n', 1]
  ])('%s passes', async (_, content, warningCount) => {
    expect(await deliverAll([PRICES, content])).toMatchObject({ blockers: [], warning_count: warningCount })
  })

  test('a column keeps its type over a delivery in which it is null', async () => {
    const { blockers } = await deliverAll([PRICES, 'id,amount\n1,\n2,\n', 'id,amount\n1,a\n2,b\n'])
    expect(blockers).toMatchObject([{ message: expect.stringContaining('retyped from number to text') }])
  })

  test('expected_changes covers only the layout change that it names', async () => {
    const policy = { expected_changes: [{ ...EXPECTED, layout: ['delimiter'] }] }
    expect((await deliverAll([PRICES, PRICES.replaceAll(',', ';')], policy)).blockers).toEqual([])
    expect((await deliverAll([PRICES, 'id;amount\n1;1,5\n2;2,5\n'], policy)).blockers).toMatchObject([
      { name: 'layout_change', expected_changes: [{ dataset: 'orders', layout: ['decimal'] }] }
    ])
  })

  test('a threshold in datasets replaces the default', async () => {
    const policy = { datasets: { orders: { row_count: { change_threshold: 0.95 } } } }
    expect((await deliverAll([20, 1].map(createOrdersCsv), policy)).blockers).toEqual([])
  })

  test('a dataset with allow_empty may be empty and then have rows again', async () => {
    const policy = { datasets: { orders: { allow_empty: true } } }
    for (const rowCounts of [
      [20, 0],
      [20, 0, 20]
    ])
      expect((await deliverAll(rowCounts.map(createOrdersCsv), policy)).blockers).toEqual([])
    expect(getBlockerNames(await deliverAll([20, 1].map(createOrdersCsv), policy))).toEqual([
      'row_count_change'
    ])
  })

  test('a header that may be data is compared by digests', async () => {
    const first = 'name,city\nAda,Leeds\n'
    expect((await deliverAll([first, 'City,name\nYork,Bo\n'], {}, [])).verdict).toBe('go')
    const report = await deliverAll([first, 'Second Buyer,Bergen\nBo,York\n'], {}, [])
    expect(getBlockerNames(report)).toEqual(['schema_change', 'schema_change'])
    expect(JSON.stringify(report)).not.toMatch(/Buyer|Bergen/i)
  })
})

test('testing a column of a file with masked names is no schema change', async () => {
  const entry = { path: 'a.csv', publish: 'out.csv' }
  const project = createFileProject(entry)
  await project.runGate('name,city\nAda,Leeds\n')
  expect(project.read('out.csv.manifest.json')).not.toContain('city')
  project.write({ 'dq-gate.yml': { files: [{ ...entry, tests: [{ type: 'not_null', column: 'name' }] }] } })
  expect(await project.runGate()).toMatchObject({ verdict: 'go', warnings: [] })
  expect(Object.keys(project.readManifest('out.csv').tables[0].columns)).toEqual(['name', 'city'])
})

test.each([
  [5, {}, []],
  [4, {}, ['rejected_rows']],
  [4, { require_pass_rate: 0.4 }, []],
  [4, { require_pass_rate: 0.9, pass_rate_over: 'remaining' }, ['rejected_rows']]
])('keeping %i of 10 rows with %j', async (max, orders, expectedNames) => {
  const tests = [{ type: 'range', column: 'id', max, on_fail: 'quarantine' }]
  const project = createFileProject(
    { path: 'orders.csv', quarantine: 'q.csv', tests },
    { datasets: { orders } }
  )
  expect(getBlockerNames(await project.runGate(createOrdersCsv(10)))).toEqual(expectedNames)
})

test.each([
  ['orders', []],
  ['other', ['zero rows']]
])('allow_empty on %s applies to the results of an engine', async (name, expectedNames) => {
  const project = createFileProject([], { datasets: { [name]: { allow_empty: true } } })
  const check = { check_id: 'a', status: 'pass', dataset: 'orders', failures: 0, total: 0 }
  project.write({ 'result.json': { checks: [check] } })
  expect(getBlockerNames(await project.runGate(undefined, { results: 'result.json' }))).toEqual(expectedNames)
})

test('the manifest accounts for every line', async () => {
  const project = createFileProject({ path: 'a.csv', publish: 'out.csv', tests: [UNIQUE_ID] })
  await project.runGate('Orders\nid,note\n1,"a\nb"\n\n2,c\n,\n')
  expect(project.readManifest('out.csv').tables).toMatchObject([
    {
      rows: 2,
      layout: { delimiter: ',', header: 2 },
      lines: { total: 7, header: 2, rows: 3, blank: 1, empty: 1 }
    }
  ])
})

/** Removes the keys that version 1.0 did not store. */
function downgradeManifest(project) {
  const manifest = JSON.parse(readFileSync(project.path('out.csv.manifest.json'), 'utf8'))
  Object.assign(manifest.tables[0], {
    columns: { id: {}, amount: {} },
    layout: undefined,
    lines: undefined
  })
  project.write({ 'out.csv.manifest.json': JSON.stringify(manifest) })
}

test.each([
  [PRICES, []],
  ['id,amount\n1,a\n2,b\n', ['schema_change']],
  ['id;amount\n1;1.5\n2;2.5\n', ['layout_change']]
])(
  'with a manifest of version 1.0, %j is compared with the published file',
  async (content, expectedNames) => {
    const project = createFileProject({ path: 'orders.csv', publish: 'out.csv' })
    await project.runGate(PRICES)
    downgradeManifest(project)
    expect(getBlockerNames(await project.runGate(content))).toEqual(expectedNames)
  }
)

test('with a manifest of version 1.0, rejected rows cause no type change', async () => {
  const tests = [{ type: 'range', column: 'amount', min: 0, on_fail: 'quarantine' }]
  const project = createFileProject({ path: 'orders.csv', publish: 'out.csv', quarantine: 'q.csv', tests })
  await project.runGate(`${PRICES}3,unknown\n`)
  downgradeManifest(project)
  expect(getBlockerNames(await project.runGate())).toEqual([])
})
