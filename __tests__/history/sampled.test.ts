import { expect, test } from '@jest/globals'
import { runCli } from '../support/entry-points.ts'
import {
  createOrdersResult,
  createProject,
  getCheckIds,
  getNightlyRunTime,
  getRowCounts,
  PULL_REQUEST
} from '../support/history.ts'
import { getChangeReasons } from '../support/policy.ts'
import { FAILING } from '../support/records.ts'

const LIMITS = 'datasets: { orders: { row_count: { min: 1000, change_threshold: 0.2 } } }'
const SAMPLED = { sampled: 'true' }
const RATCHET = {
  'dq-gate.ratchet.yml': [
    { check_id: FAILING.check_id, max_failures: 50, until: '2999-01-01', reason: 'known' }
  ]
}
const createResult = (failures, rowCount) =>
  createOrdersResult(rowCount, { ...FAILING, failures, status: failures > 0 ? 'fail' : 'pass' })

test('row counts are neither compared nor stored, also in a job that merges the report', async () => {
  const { evaluateResult, evaluateFiles, readHistory } = createProject(LIMITS)
  await evaluateResult(0, createOrdersResult(2000))
  const report = await evaluateResult(1, createOrdersResult(40), SAMPLED)
  expect(report).toMatchObject({
    verdict: 'go',
    notes: ['These datasets are samples, so their row counts are neither compared nor stored: orders.']
  })
  expect((await evaluateFiles(1, { 'report.json': report })).verdict).toBe('go')
  expect(getRowCounts(readHistory())).toEqual([2000])
  expect((await evaluateResult(2, createOrdersResult(40))).blockers).toHaveLength(2)
})

test('a sample still needs its datasets, and has its columns compared', async () => {
  const { evaluateResult } = createProject(
    'datasets: { orders: { schema: exact }, lost: { row_count: { min: 1 } } }'
  )
  await evaluateResult(0, createOrdersResult({ columns: { id: 'int', fax: 'text' } }))
  const { blockers } = await evaluateResult(1, createOrdersResult({ columns: { id: 'int' } }), SAMPLED)
  expect(getCheckIds(blockers).sort()).toEqual(['gate.row_count.lost', 'gate.schema_change.orders.fax'])
})

test.each([
  [5, 200, 'go'],
  [6, 200, 'no-go'],
  [50, 1900, 'no-go'],
  [5, {}, 'no-go']
])('after 50 of 2,000, a sample with %i of %j: %s', async (failures, measurement, verdict) => {
  for (const files of [{ 'dq-gate.yml': 'only_new: true' }, RATCHET]) {
    const { evaluateResult, cwd } = createProject()
    cwd.write(files)
    await evaluateResult(0, createResult(50, 2000))
    expect(
      (await evaluateResult(1, createResult(failures, measurement), { ...SAMPLED, ...PULL_REQUEST })).verdict
    ).toBe(verdict)
  }
})

test('a ratchet ceiling needs the row count of a full run', async () => {
  const { evaluateResult, cwd } = createProject()
  cwd.write(RATCHET)
  for (const day of [0, 1])
    expect((await evaluateResult(day, createResult(40, 40), SAMPLED)).verdict).toBe('no-go')
  await evaluateResult(2, createResult(0, 2000))
  expect((await evaluateResult(3, createResult(40, 40), SAMPLED)).blockers.flatMap(getChangeReasons)).toEqual(
    [
      'Exceeds its ratchet entry by rate: 40 of 40 sampled rows fail, and the entry allows 50 of 2,000 (dq-gate.ratchet.yml:1)'
    ]
  )
})

test('a sample neither clears nor recounts the failure of a full run', async () => {
  const { evaluateResult, readHistory } = createProject()
  await evaluateResult(0, createResult(50, 2000))
  expect((await evaluateResult(1, createResult(0, 40), SAMPLED)).fixed).toEqual([])
  await evaluateResult(2, createResult(40, 40), SAMPLED)
  expect(readHistory().checks.get(FAILING.check_id)).toMatchObject({
    recentOutcomes: 'f',
    failures: 50,
    rowCount: 2000
  })
})

test('a history of samples is compared by rate, and a sampled pass clears it', async () => {
  const { evaluateResult } = createProject('only_new: true')
  await evaluateResult(0, createResult(5, 200), SAMPLED)
  expect((await evaluateResult(1, createResult(50, 2000), PULL_REQUEST)).verdict).toBe('go')
  expect((await evaluateResult(1, createResult(51, 2000), PULL_REQUEST)).verdict).toBe('no-go')
  expect((await evaluateResult(2, createResult(0, 200), SAMPLED)).fixed).toHaveLength(1)
})

test.each([0, 1])('ratchet --tighten keeps the entry for a sample with %i failures', async (failures) => {
  const { cwd } = await runCli(['ratchet', 'out.json', '--tighten', '--sampled'], {
    files: { ...RATCHET, 'out.json': createResult(failures, 40) }
  })
  expect(JSON.parse(cwd.read('dq-gate.ratchet.yml'))).toEqual(RATCHET['dq-gate.ratchet.yml'])
})

test.each([
  [{ sample: { start: '2027-01-01T00:00:00Z', end: '2027-01-04T00:00:00Z' } }, '', 'sampled'],
  [{ sample: '3 days' }, 'false', undefined],
  [{}, '', undefined]
])('the dbt arguments %j with sampled: %j', async (args, sampled, expectedUnit) => {
  const metadata = {
    dbt_schema_version: 'https://schemas.getdbt.com/dbt/run-results/v6.json',
    generated_at: new Date(getNightlyRunTime(0)).toISOString()
  }
  const results = [{ unique_id: 'test.shop.a', status: 'pass' }]
  const { passed } = await createProject().evaluateResult(0, { metadata, args, results }, { sampled })
  expect(passed.map(({ unit }) => unit)).toEqual([expectedUnit])
})

test('a file that the run may publish is never a sample', async () => {
  const files = {
    'dq-gate.yml': `${LIMITS}\nfiles: [{ path: orders.csv, publish: public.csv, tests: [{ type: unique, column: id }] }]`,
    'orders.csv': 'id\n1\n'
  }
  expect((await runCli(['check', '--sampled'], { files })).code).toBe(1)
  expect((await runCli(['check', '--sampled', '--pull-request'], { files })).code).toBe(0)
})

test('--pull-request applies only_new and does not change the history', async () => {
  const args = ['check', 'out.json', '--state', 'state.json']
  const { cwd, code } = await runCli(args, {
    files: { 'dq-gate.yml': 'only_new: true', 'out.json': createResult(50, 2000) }
  })
  const state = cwd.read('state.json')
  cwd.write({ 'out.json': createResult(49, 2000) })
  expect([code, (await runCli([...args, '--pull-request'], { cwd })).code, cwd.read('state.json')]).toEqual([
    1,
    0,
    state
  ])
})
