import { describe, expect, test } from '@jest/globals'
import { createProject, getCheckIds, PULL_REQUEST } from '../support/history.ts'

const DRIFT = 'datasets: { orders: { row_count: { change_threshold: 0.2 } } }'
const ONLY_NEW = `only_new: true\n${DRIFT}`
const ENTRY = 'expected_changes: [{ dataset: orders, rows: 400, until: 2027-01-20, reason: archived }]'
const DRIFT_ID = 'gate.row_count_change.orders'

const createResult = (rows, failures, fields) => ({
  checks: [
    {
      check_id: 'email',
      dataset: 'orders',
      kind: 'completeness',
      status: failures ? 'fail' : 'pass',
      failures,
      ...fields
    }
  ],
  datasets: [{ name: 'orders', rows }]
})

/** Evaluates each of `results` on the default branch, and returns the baseline that a pull request then has. */
async function getBaselineRowCount(policy, results) {
  const { evaluateResult } = createProject(policy)
  for (const [day, result] of results.entries()) await evaluateResult(day, result)
  const { blockers } = await evaluateResult(results.length, createResult(1, 0), PULL_REQUEST)
  const finding = blockers.find(({ check_id }) => check_id === DRIFT_ID)
  return finding && /\d,\d{3}/.exec(finding.message)[0]
}

describe('the baseline of a dataset with a failing check', () => {
  test.each([
    ['only_new stores the first count', ONLY_NEW, [createResult(2000, 50)], '2,000'],
    [
      'only_new follows it while the failure is the same',
      ONLY_NEW,
      [createResult(2000, 50), createResult(2100, 50)],
      '2,100'
    ],
    ['a new failure is rejected', ONLY_NEW, [createResult(2000, 0), createResult(2100, 50)], '2,000'],
    ['a worse failure is rejected', ONLY_NEW, [createResult(2000, 50), createResult(2100, 51)], '2,000'],
    [
      'drift is rejected when it is rerun',
      ONLY_NEW,
      [createResult(2000, 50), createResult(9000, 50), createResult(9000, 50)],
      '2,000'
    ],
    ['a volume failure is rejected', ONLY_NEW, [createResult(2000, 1, { kind: 'volume' })], undefined],
    ['a schema failure is rejected', ONLY_NEW, [createResult(2000, 1, { kind: 'schema' })], undefined],
    ['an error is rejected', ONLY_NEW, [createResult(2000, 1, { status: 'error' })], undefined],
    [
      'without only_new, any failure is rejected',
      DRIFT,
      [createResult(2000, 50), createResult(2000, 50)],
      undefined
    ]
  ])('%s', async (_, policy, results, expectedRowCount) => {
    expect(await getBaselineRowCount(policy, results)).toBe(expectedRowCount)
  })

  test.each([
    [10, true, ['email']],
    [60, false, ['email', DRIFT_ID]]
  ])(
    'with %i of 50 failures left, an expected change becomes it: %s',
    async (failures, isAccepted, expectedIds) => {
      const { evaluateResult, cwd } = createProject(DRIFT)
      await evaluateResult(0, createResult(2000, 0))
      await evaluateResult(1, createResult(2000, 50))
      cwd.write({ 'dq-gate.yml': `${DRIFT}\n${ENTRY}` })
      const { notes } = await evaluateResult(2, createResult(400, failures))
      expect(notes.some((note) => note.endsWith('the entry can be removed.'))).toBe(isAccepted)
      cwd.write({ 'dq-gate.yml': DRIFT })
      expect(getCheckIds((await evaluateResult(3, createResult(400, failures))).blockers).sort()).toEqual(
        expectedIds
      )
    }
  )
})
