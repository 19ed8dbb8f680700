import { expect, test } from '@jest/globals'
import { startFakeGitHub } from '../support/fake-github.ts'
import {
  createStoredHistory,
  getCheckIds,
  getVerdictLevel,
  getNightlyRunTime,
  OVERRIDE
} from '../support/history.ts'
import { getClockVariables, runAction } from '../support/entry-points.ts'
import { createPullRequestEvent, createPushEvent } from '../support/events.ts'
import { executeInProcess } from '../support/retry.ts'

const POLICY = `
max_red_days: 7
only_new: true
rules: [{ match: { tag: weekly }, required: 8d }]
datasets:
  orders:
    schema: breaking
    row_count: { change_threshold: 0.3, warn_threshold: 0.1, days: [mon, tue, wed, thu, fri] }
  visits:
    row_count: { change_threshold: 0.3, against: weekday_median }
`
const ORDERS_DRIFT_ID = 'gate.row_count_change.orders'
const VISITS_DRIFT_ID = 'gate.row_count_change.visits'
const NIGHTLY = createPushEvent({ name: 'schedule' })
const MANUAL = createPushEvent({ name: 'workflow_dispatch' })

/** Row counts are low on weekends, the full scan runs on Mondays, and old orders are deleted on day 18. */
function createResult(
  day,
  { emails = 0, severity = 'warn', columns = { id: 'integer', email: 'text' }, ...rows }
) {
  const isWeekend = day % 7 >= 5
  const { orders = isWeekend ? 90 : day > 18 ? 500 : 1000, visits = isWeekend ? 300 : 2000 } = rows
  return {
    checks: [
      { check_id: 'loaded', subject: 'orders', status: 'pass' },
      {
        check_id: 'emails',
        subject: 'customers.email',
        status: emails ? 'fail' : 'pass',
        failures: emails,
        severity
      },
      ...(day % 7 === 0 ? [{ check_id: 'full_scan', tags: ['weekly'], status: 'pass' }] : [])
    ],
    datasets: [
      { name: 'orders', rows: orders, columns },
      { name: 'visits', rows: visits }
    ]
  }
}

test('30 nightly runs and their pull requests each get the expected verdict', async () => {
  const github = await startFakeGitHub()
  const listHistoryArtifacts = () =>
    github.artifacts.filter(({ name }) => name.startsWith('dq-gate-history-'))
  let minute = 0

  /** `expected` is go, warn, or the ids of the blockers. */
  async function expectRun(day, measurements, expected, { inputs, policy = POLICY, ...options } = {}) {
    const step = await runAction(
      { name: 'warehouse', results: 'out.json', ...inputs },
      {
        github,
        event: NIGHTLY,
        execute: executeInProcess,
        files: { 'dq-gate.yml': policy, 'out.json': createResult(day, measurements) },
        env: getClockVariables(getNightlyRunTime(day) + 60_000 * minute++),
        ...options
      }
    )
    const isBlocked = Array.isArray(expected)
    const outcome = isBlocked ? getCheckIds(step.report.blockers) : getVerdictLevel(step.report)
    expect({ day, outcome, code: step.code, verdict: step.outputs.verdict }).toEqual({
      day,
      outcome: expected,
      code: isBlocked ? 1 : 0,
      verdict: isBlocked ? 'no-go' : 'go'
    })
    return { ...step.report, runId: step.runId }
  }
  async function expectPullRequestRun(day, measurements, expected, options) {
    const artifactCount = listHistoryArtifacts().length
    const report = await expectRun(day, measurements, expected, {
      event: createPullRequestEvent(),
      ...options
    })
    expect(listHistoryArtifacts()).toHaveLength(artifactCount)
    return report
  }
  async function expectNightlyRuns(firstDay, lastDay, measurements = {}, expected = 'go') {
    for (let day = firstDay; day <= lastDay; day++) await expectRun(day, measurements, expected)
  }
  const NO_HISTORY = expect.stringContaining('There is no history yet')

  expect((await expectRun(0, {}, 'go')).notes).toContainEqual(NO_HISTORY)
  const oldRun = await expectRun(1, {}, 'go')

  // A 50% drop blocks again when it is rerun.
  const halvedReport = await expectRun(2, { orders: 500 }, [ORDERS_DRIFT_ID])
  await expectRun(2, { orders: 500 }, [ORDERS_DRIFT_ID], { runId: halvedReport.runId, attempt: 2 })
  await expectRun(2, { orders: 500 }, [ORDERS_DRIFT_ID], { event: MANUAL })
  expect(getCheckIds((await expectRun(3, {}, 'go')).fixed)).toEqual([ORDERS_DRIFT_ID])
  await expectPullRequestRun(3, { columns: { id: 'integer' } }, ['gate.schema_change.orders.email'])

  // A low row count passes on a weekend and blocks on a Thursday.
  await expectNightlyRuns(4, 8)
  await expectRun(9, { emails: 12 }, 'warn')
  await expectRun(10, { emails: 12, visits: 300 }, [VISITS_DRIFT_ID])

  // only_new tolerates the base branch's warning unless the pull request makes it worse.
  expect(getCheckIds((await expectPullRequestRun(10, { emails: 12 }, 'go')).ratcheted)).toEqual(['emails'])
  await expectPullRequestRun(10, { emails: 13 }, 'warn')
  await expectPullRequestRun(10, { emails: 12, severity: 'error' }, ['emails'])
  const relaxedReport = await expectPullRequestRun(10, { orders: 1 }, 'go', { policy: 'only_new: true' })
  expect(relaxedReport.relaxation_notes).toHaveLength(1)

  // The warning exceeds max_red_days.
  await expectNightlyRuns(11, 15, { emails: 12 }, 'warn')
  expect((await expectRun(16, { emails: 12 }, ['emails'])).blockers[0].history.red_days).toBe(7)
  expect(getCheckIds((await expectRun(17, {}, 'go')).fixed)).toEqual(['emails'])

  // An intended drop is overridden.
  await expectRun(18, { orders: 500 }, [ORDERS_DRIFT_ID])
  expect(await expectRun(18, { orders: 500 }, 'go', { event: MANUAL, inputs: OVERRIDE })).toMatchObject({
    overridden: [{ check_id: ORDERS_DRIFT_ID }],
    override: { by: 'octocat' }
  })
  await expectNightlyRuns(19, 21)

  // A fork's branch called main uploads a history with a baseline of 50 orders.
  github.runs.set(90_000, { event: 'push', branch: 'main', fork: true })
  const files = { 'history.json': await createStoredHistory(21, createResult(21, { orders: 50 })) }
  github.addArtifact({ name: listHistoryArtifacts()[0].name, runId: 90_000, files })
  await expectPullRequestRun(22, { orders: 50 }, [ORDERS_DRIFT_ID], {
    event: createPullRequestEvent({ fork: true })
  })
  await expectRun(22, { orders: 50 }, [ORDERS_DRIFT_ID])

  // The row count from a rerun of an old run does not become the baseline.
  await expectRun(22, { orders: 620 }, 'warn', { runId: oldRun.runId, attempt: 2 })
  await expectRun(23, {}, 'go')

  // A 403 response is not treated as an absent history, and no history is lost.
  github.fail('GET */actions/artifacts', { status: 403, body: { message: 'Resource not accessible' } })
  const artifactCount = listHistoryArtifacts().length
  const forbiddenReport = await expectRun(24, { orders: 50 }, [
    'gate.history_unavailable.history',
    'gate.required.tag_weekly'
  ])
  expect([forbiddenReport.blockers[0].message, listHistoryArtifacts().length]).toEqual([
    expect.stringContaining('Grant "actions: read"'),
    artifactCount
  ])
  github.clearFailures()
  await expectRun(25, { orders: 50 }, [ORDERS_DRIFT_ID])
  await expectNightlyRuns(26, 27)

  // After the artifacts expire, the history is reset.
  for (const artifact of github.artifacts) artifact.expired = true
  expect((await expectRun(28, { orders: 2000 }, 'go')).notes).toContainEqual(NO_HISTORY)
  await expectRun(29, { orders: 1000 }, [ORDERS_DRIFT_ID])
})
