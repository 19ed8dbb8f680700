import { expect, test } from '@jest/globals'
import {
  getRowCounts,
  getCheckIds,
  getNightlyRunTime,
  createOrdersResult,
  OVERRIDE,
  createProject,
  PULL_REQUEST,
  ROW_POLICY
} from '../support/history.ts'
import { runAction } from '../support/entry-points.ts'
import { createPushEvent } from '../support/events.ts'
import { FAILING, WARNING } from '../support/records.ts'

const DRIFT_CHECK_ID = 'gate.row_count_change.orders'

async function createProjectWithBaseline(policy = ROW_POLICY) {
  const project = createProject(policy)
  await project.evaluateResult(0, createOrdersResult(1000))
  return project
}

test('the actor and reason of an override are in the report and the history', async () => {
  const { evaluateResult, readHistory } = await createProjectWithBaseline()
  const override = { reason: 'Archived the old orders', by: 'octocat' }
  expect(await evaluateResult(1, createOrdersResult(500), OVERRIDE)).toMatchObject({
    verdict: 'go',
    exitCode: 0,
    override
  })
  expect(readHistory().overrides).toEqual([
    { ...override, time: new Date(getNightlyRunTime(1) + 60_000).toISOString(), lifted: [DRIFT_CHECK_ID] }
  ])
})

test('a blank override-reason is ignored', async () => {
  const report = await (
    await createProjectWithBaseline()
  ).evaluateResult(1, createOrdersResult(500), { 'override-reason': ' \n' })
  expect([report.verdict, report.override]).toEqual(['no-go', undefined])
})

test('only drift is overridable by default, and a row count is not accepted while another check blocks its dataset', async () => {
  const { evaluateResult, readHistory } = await createProjectWithBaseline()
  const { blockers, overridden, notes } = await evaluateResult(1, createOrdersResult(500, FAILING), OVERRIDE)
  expect([getCheckIds(blockers), getCheckIds(overridden)]).toEqual([[FAILING.check_id], [DRIFT_CHECK_ID]])
  expect(notes).toEqual([expect.stringContaining('only to blockers of kind drift')])
  expect(getRowCounts(readHistory())).toEqual([1000])
})

test.each([
  ['[other]', [DRIFT_CHECK_ID]],
  ['[]', [FAILING.check_id, DRIFT_CHECK_ID]],
  ['all', []]
])('overridable: %s', async (kinds, expectedBlockers) => {
  const { evaluateResult } = await createProjectWithBaseline(`${ROW_POLICY}\noverridable: ${kinds}`)
  expect(
    getCheckIds((await evaluateResult(1, createOrdersResult(500, FAILING), OVERRIDE)).blockers).sort()
  ).toEqual(expectedBlockers.toSorted())
})

test('an overridden blocker records the actor and reason, and a warning is not overridden', async () => {
  const { evaluateResult } = await createProjectWithBaseline(`${ROW_POLICY}\noverridable: all`)
  const { overridden, warnings, notes } = await evaluateResult(1, createOrdersResult(500, WARNING), OVERRIDE)
  expect(overridden).toMatchObject([
    { changes: [{ stage: 'override', why: 'Overridden by octocat: Archived the old orders' }] }
  ])
  expect([getCheckIds(warnings), notes]).toEqual([[WARNING.check_id], []])
})

test.each([
  ['[drift, volume]', 'drift, volume'],
  ['[]', 'none']
])('a note explains the blockers that remain under overridable: %s', async (kinds, expectedKinds) => {
  const { evaluateResult } = await createProjectWithBaseline(`overridable: ${kinds}`)
  expect((await evaluateResult(1, [FAILING], OVERRIDE)).notes).toEqual([
    `The override applies only to blockers of kind ${expectedKinds}; "overridable" in the policy sets these.`
  ])
})

const ID_COLUMN = { id: 'integer' }

test.each([
  ['a failed check', createOrdersResult({ rows: 1000, columns: ID_COLUMN }, FAILING)],
  [
    "an engine's own drift",
    createOrdersResult(
      { rows: 1000, columns: ID_COLUMN },
      { ...FAILING, kind: 'drift', name: 'row_count_change' }
    )
  ],
  ['a change of columns', createOrdersResult({ rows: 1000, columns: { id: 'text' } })],
  ['a missing count', createOrdersResult({ columns: ID_COLUMN })]
])('an override of %s does not reset the row count series', async (_, content) => {
  const { evaluateResult, readHistory } = createProject(
    'overridable: all\ndatasets: { orders: { schema: exact, row_count: { change_threshold: 0.3 } } }'
  )
  await evaluateResult(0, createOrdersResult({ rows: 990, columns: ID_COLUMN }))
  expect((await evaluateResult(1, content, OVERRIDE)).overridden).toHaveLength(1)
  expect(getRowCounts(readHistory())[0]).toBe(990)
})

test('an evidence blocker is never overridden', async () => {
  const { evaluateResult, readHistory } = await createProjectWithBaseline(`${ROW_POLICY}\noverridable: all`)
  expect(
    (await evaluateResult(1, createOrdersResult(500), { ...OVERRIDE, results: 'out.json\nlost.json' }))
      .exitCode
  ).toBe(2)
  expect(getRowCounts(readHistory())).toEqual([1000])
})

test('an override on a pull request, or one that matches no blocker, does not reset the baseline', async () => {
  const { evaluateResult, readHistory } = await createProjectWithBaseline()
  expect((await evaluateResult(1, createOrdersResult(500), { ...OVERRIDE, ...PULL_REQUEST })).verdict).toBe(
    'go'
  )
  await evaluateResult(2, createOrdersResult(1001), OVERRIDE)
  expect([getRowCounts(readHistory()), readHistory().overrides]).toEqual([[1000, 1001], []])
})

test('the action treats the reason as text', async () => {
  const reason = 'Dropped $(old) rows"\n::error::on purpose'
  const inputs = { name: 'warehouse', results: 'out.json', 'override-reason': reason }
  const step = await runAction(inputs, {
    files: { 'out.json': [FAILING], 'dq-gate.yml': 'overridable: all' },
    event: createPushEvent({ name: 'workflow_dispatch' }),
    env: { GITHUB_TRIGGERING_ACTOR: 'hubot' }
  })
  expect(step).toMatchObject({ code: 0, errors: [], report: { override: { reason, by: 'hubot' } } })
})
