import { describe, expect, test } from '@jest/globals'
import { editFixture, runGateOnContent } from '../support/fixtures.ts'
import {
  createGxRowCountResult,
  createOrdersResult,
  createProject,
  DAY,
  getNightlyRunTime
} from '../support/history.ts'

describe('freshness', () => {
  const NOW = getNightlyRunTime(0) + 60_000
  const createResult = (newestTime) => createOrdersResult({ newest: new Date(newestTime).toISOString() })
  const POLICY = 'datasets: { orders: { freshness: 26h } }'

  test.each([
    ['in 2072', Date.parse('2072-01-04T03:00:00Z'), 'no-go'],
    ['just over a day ahead', NOW + DAY + 1000, 'no-go'],
    ['a day ahead', NOW + DAY, 'go'],
    ['a day old', NOW - DAY, 'go'],
    ['two days old', NOW - 2 * DAY, 'no-go']
  ])(
    'the dataset limit and the file test agree on a newest row %s',
    async (_, newestTime, expectedVerdict) => {
      const limitReport = await createProject(POLICY).evaluateResult(0, createResult(newestTime))
      const fileProject = createProject(
        'files: [{ path: orders.csv, tests: [{ type: freshness, column: loaded_at, max_age: 26h }] }]'
      )
      fileProject.cwd.write({ 'orders.csv': `id,loaded_at\n1,${new Date(newestTime).toISOString()}\n` })
      const fileReport = await fileProject.evaluateFiles(0, {})
      expect([limitReport.verdict, fileReport.verdict]).toEqual([expectedVerdict, expectedVerdict])
    }
  )

  test('a future timestamp blocks with its cause, despite a fresh source and a partial run', async () => {
    const files = { 'eu.json': createResult(NOW), 'us.json': createResult(NOW + 400 * DAY) }
    const { blockers } = await createProject(POLICY).evaluateFiles(0, files, { partial: 'true' })
    expect(blockers).toMatchObject([
      {
        check_id: 'gate.freshness.orders',
        message: expect.stringContaining('is dated 400 days in the future')
      }
    ])
  })
})

describe('change_threshold', () => {
  test.each([
    [0, 5000, true],
    [0, 0, false],
    [1000, 1100, false],
    [1000, 1101, true],
    [1000, 900, false],
    [1000, 899, true]
  ])(
    'Odibi and the policy agree on whether %i to %i rows exceeds 10%%',
    async (previousRowCount, rowCount, isBlocked) => {
      const story = editFixture('odibi/pass.json', ({ nodes: [node] }) => {
        Object.assign(node, { previous_rows_out: previousRowCount, rows_out: rowCount })
        node.config_snapshot.validation.gate = { row_count: { change_threshold: 0.1 } }
      })
      const odibiReport = await runGateOnContent(story, { 'allow-empty': 'true' })
      const { evaluateResult } = createProject(
        'allow_empty: true\ndatasets: { orders: { row_count: { change_threshold: 0.1 } } }'
      )
      await evaluateResult(0, createOrdersResult(previousRowCount))
      const policyReport = await evaluateResult(1, createOrdersResult(rowCount))
      expect([odibiReport, policyReport].map(({ blockers }) => blockers.map(({ name }) => name))).toEqual(
        isBlocked ? [['row_count'], ['row_count_change']] : [[], []]
      )
    }
  )

  test.each([
    [0, ['Found 5,000 rows after 0, an unbounded change; the node allows 10%']],
    [null, []]
  ])('Odibi with 5,000 rows and previous_rows_out %s', async (previousRowCount, expectedMessages) => {
    const story = editFixture('odibi/pass.json', ({ nodes: [node] }) => {
      Object.assign(node, { previous_rows_out: previousRowCount, rows_out: 5000 })
      node.config_snapshot.validation.gate = { row_count: { change_threshold: 0.1 } }
    })
    expect((await runGateOnContent(story)).blockers.map(({ message }) => message)).toEqual(expectedMessages)
  })
})

describe('stored source keys', () => {
  test.each([
    [
      'gx/validations/volume/nightly/20270104T030000.123456Z/orders.json',
      'gx:gx/validations/volume/orders.json'
    ],
    ['gx-2027-01-04.json', 'gx:gx-*json']
  ])('the GX result %s is stored as %s', async (path, expectedKey) => {
    const { evaluateFiles, readHistory } = createProject()
    await evaluateFiles(0, { [path]: createGxRowCountResult(0, 5), 'out.json': createOrdersResult(7) })
    expect(readHistory().datasets.get('orders').rows[0].bySource).toEqual({
      [expectedKey]: 5,
      'custom:out.json': 7
    })
  })

  test("a run directory is removed from the paths of other engines' results too", async () => {
    const { evaluateFiles, readHistory } = createProject()
    await evaluateFiles(0, {
      'runs/20270104T030000Z/out.json': createOrdersResult({ columns: { id: 'integer' } })
    })
    expect(Object.keys(readHistory().datasets.get('orders').columns)).toEqual(['custom:out.json'])
  })
})
