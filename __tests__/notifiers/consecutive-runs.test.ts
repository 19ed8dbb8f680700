import { expect, test } from '@jest/globals'
import { setUpActionNotifiers, DAY, getMessageLines, MINUTE, OWNERS } from '../support/notifications.ts'
import { KEYS, SECRET } from '../support/fake-notifiers.ts'
import { faults } from '../support/fake-github.ts'
import { createPullRequestEvent, createPushEvent } from '../support/events.ts'
import { executeInProcess, SHORT_RETRY_BUDGET, spawnWithRetryOptions } from '../support/retry.ts'
import { createWorkspace } from '../support/workspace.ts'

const ORDERS = '<!subteam^S0ORDERS>'
const FINANCE = '<@U0FINANCE>'
const NO_DELIVERIES = { slack: [], pages: [], tickets: [] }
const FAILING_CHECKS = { unique: 'fail', not_null: 'warn' }

/** The runner does not display add-mask commands. */
const getVisibleLog = ({ stdout, stderr }) => `${stdout}${stderr}`.replace(/^::add-mask::.*$/gm, '')

const setUpInProcess = (inputs) => setUpActionNotifiers(OWNERS, inputs, executeInProcess)

test('a week of runs sends exactly these messages, pages and tickets', async () => {
  const { runGate, slack, pagerDuty, github } = await setUpInProcess()
  const worse = { status: 'warn', failures: 30 }
  const week = [
    ['passing', 0, { unique: 'pass', balanced: 'pass', not_null: 'pass' }, { code: 0 }],
    [
      'failing',
      DAY,
      FAILING_CHECKS,
      { slack: [`NO-GO ${ORDERS}`], pages: ['page orders'], tickets: ['open'] }
    ],
    ['still failing, within the throttle', DAY + 5 * MINUTE, FAILING_CHECKS, {}],
    [
      'a new blocker, within the throttle',
      DAY + 10 * MINUTE,
      { ...FAILING_CHECKS, balanced: 'fail' },
      { slack: [`NO-GO ${FINANCE} ${ORDERS}`], pages: ['page finance'] }
    ],
    [
      'still failing the next day',
      2 * DAY,
      { ...FAILING_CHECKS, balanced: 'fail', not_null: worse },
      {
        slack: [`NO-GO ${FINANCE} ${ORDERS}`],
        pages: ['repeat finance', 'repeat orders'],
        tickets: ['update']
      }
    ],
    [
      'one is fixed',
      3 * DAY,
      { ...FAILING_CHECKS, balanced: 'pass', not_null: worse },
      { slack: [`NO-GO ${ORDERS}`], pages: ['repeat orders', 'resolve finance'] }
    ],
    ['a run without the failing checks', 4 * DAY, { balanced: 'pass' }, { code: 0 }],
    [
      'recovered',
      5 * DAY,
      { unique: 'pass', not_null: 'pass' },
      { code: 0, slack: ['GO, recovered'], pages: ['resolve orders'], tickets: ['close'] }
    ],
    ['still passing', 6 * DAY, { unique: 'pass', not_null: 'pass' }, { code: 0 }]
  ]
  for (const [day, offsetMs, checks, expected] of week) {
    const step = await runGate(offsetMs, checks, { event: createPushEvent({ name: 'schedule' }) })
    expect({ day, ...step }).toMatchObject({ day, code: 1, ...NO_DELIVERIES, ...expected })
    expect(step.warnings.filter((warning) => warning.startsWith('Could not'))).toEqual([])
    expect(getVisibleLog(step) + step.summary + JSON.stringify(step.report)).not.toMatch(SECRET)
  }

  const run = expect.stringMatching(/\/acme\/shop\/actions\/runs\/\d+/)
  expect(getMessageLines(slack.messages[0])).toEqual([
    '❌ Data Quality Gate — verdict: NO-GO',
    ORDERS,
    '*Blockers: 1*',
    'unique on orders.id · failures: 12 · owner: @acme/orders\nNew',
    'acme/shop: nightly · 1 blocker · 1 warning · 1 passed · 0 skipped · commit bbbbbbb',
    run
  ])
  expect(getMessageLines(slack.messages.at(-1))).toContain('Fixed: unique on orders.id')
  expect(pagerDuty.incidents).toMatchObject([
    {
      service: 'orders',
      isOpen: false,
      links: [{ href: run }],
      payload: {
        summary: 'Data quality NO-GO in acme/shop: nightly, 1 blocker for @acme/orders: unique on orders.id'
      }
    },
    { service: 'finance', isOpen: false }
  ])
  expect(github.issues).toMatchObject([
    {
      title: 'Data quality: `not_null on orders.email`',
      state: 'closed',
      assignees: [{ login: 'octocat' }],
      body: expect.stringContaining('passed on 2027-01-09')
    }
  ])
  const stored = JSON.stringify(github.artifacts.map(({ files }) => files))
  expect(stored).toContain('dedup_key')
  expect(stored).not.toMatch(SECRET)
})

test.each([
  ['a pull request', { event: createPullRequestEvent() }],
  ['pull_request_target', { event: createPullRequestEvent({ name: 'pull_request_target' }) }],
  ['another branch', { event: createPushEvent({ branch: 'feature' }) }],
  ['a workflow_run on the default branch', { event: createPushEvent({ name: 'workflow_run' }) }],
  [
    'a pull request with an invalid input',
    { event: createPullRequestEvent(), inputs: { 'fail-on': 'sometimes' } }
  ]
])('%s sends nothing, and still masks every secret', async (_, options) => {
  const { runGate, slack, pagerDuty } = await setUpInProcess()
  const step = await runGate(0, FAILING_CHECKS, options)
  expect(step).toMatchObject({ code: 1, ...NO_DELIVERIES })
  const masked = step.commands.filter(({ name }) => name === 'add-mask').map(({ message }) => message)
  expect(masked).toEqual(expect.arrayContaining([slack.webhook, pagerDuty.endpoint, ...Object.values(KEYS)]))
})

test('a re-run of an old run neither resolves nor pages', async () => {
  const { runGate } = await setUpInProcess()
  const passingRun = await runGate(0, { unique: 'pass', not_null: 'pass' })
  await runGate(DAY, FAILING_CHECKS)
  const rerun = { runId: passingRun.runId, attempt: 2 }
  expect(await runGate(2 * DAY, { unique: 'pass', not_null: 'pass' }, rerun)).toMatchObject(NO_DELIVERIES)
  const rerunWithoutResults = { ...rerun, attempt: 3, inputs: { results: 'missing.json' } }
  expect(await runGate(2 * DAY, FAILING_CHECKS, rerunWithoutResults)).toMatchObject({
    code: 1,
    ...NO_DELIVERIES
  })
})

test('re-running all jobs resolves what now passes, though it deletes the notification state', async () => {
  const { runGate, github, pagerDuty } = await setUpInProcess()
  await runGate(0, { unique: 'pass', balanced: 'pass' })
  const { runId } = await runGate(DAY, { unique: 'fail', balanced: 'fail' })
  const rerunAllJobs = (attempt, checks) => {
    github.artifacts = github.artifacts.filter((artifact) => artifact.runId !== runId)
    return runGate(DAY + attempt * MINUTE, checks, { runId, attempt })
  }
  const listOpenServices = () =>
    pagerDuty.incidents.filter(({ isOpen }) => isOpen).map(({ service }) => service)
  await rerunAllJobs(2, { unique: 'pass', balanced: 'skipped' })
  expect(listOpenServices()).toEqual(['finance'])
  await rerunAllJobs(3, { unique: 'pass', balanced: 'warn' })
  expect(listOpenServices()).toEqual(['finance'])
  await rerunAllJobs(4, { unique: 'pass', balanced: 'pass' })
  expect(listOpenServices()).toEqual([])
})

test('with no token to fetch the history, the report says that nothing will resolve', async () => {
  const { runGate } = await setUpInProcess({ 'github-token': '', tickets: false })
  expect((await runGate(0, FAILING_CHECKS)).report.notes).toEqual([
    expect.stringContaining('no later run can resolve')
  ])
})

test('an older run pages for checks that no newer run reported', async () => {
  const { runGate } = await setUpInProcess()
  const { runId } = await runGate(0, { unique: 'pass' }, { runId: 9001 })
  expect(await runGate(MINUTE, { unique: 'fail', balanced: 'fail' }, { runId: runId - 1 })).toMatchObject({
    slack: [`NO-GO ${FINANCE}`],
    pages: ['page finance']
  })
})

test.each([
  ['a mistyped input', { inputs: { tickets: 'yes' } }],
  ['an invalid policy', { files: { 'dq-gate.yml': `${OWNERS}rulez: []` } }]
])('%s on the default branch is notified, and so is its fix', async (_, invalidConfig) => {
  const { runGate } = await setUpInProcess()
  expect(await runGate(0, {}, invalidConfig)).toMatchObject({
    code: 1,
    slack: ['NO-GO'],
    pages: ['page default']
  })
  expect(await runGate(MINUTE, {}, invalidConfig)).toMatchObject(NO_DELIVERIES)
  expect(await runGate(2 * MINUTE, {})).toMatchObject({
    slack: ['GO, recovered'],
    pages: ['resolve default']
  })
})

test.each([
  ['returns 429', () => faults.secondaryLimit(3600, 429)],
  ['returns 500', () => faults.serverError(500)],
  ['hangs', faults.hang]
])(
  'when every service %s, the verdict is unchanged and the next run sends everything',
  async (_, createFailure) => {
    // With a state file and no artifact, no request of the first run has to succeed before a timeout.
    const inputs = { state: createWorkspace().path('state.json'), artifact: 'none' }
    const { runGate, slack, pagerDuty, github } = await setUpActionNotifiers(undefined, inputs)
    slack.fail('*', createFailure())
    pagerDuty.fail('*', createFailure())
    github.fail('* */issues*', createFailure())
    const step = await runGate(0, FAILING_CHECKS, { execute: spawnWithRetryOptions(SHORT_RETRY_BUDGET) })
    expect(step).toMatchObject({
      code: 1,
      outputs: { verdict: 'no-go', 'blocker-count': '1' },
      ...NO_DELIVERIES
    })
    expect(step.warnings.filter((warning) => warning.startsWith('Could not'))).toEqual([
      expect.stringMatching(/^Could not post to Slack: /),
      expect.stringMatching(/^Could not trigger the PagerDuty incident for @acme\/orders: /),
      expect.stringMatching(/^Could not update the tickets: /)
    ])
    expect(getVisibleLog(step) + step.summary).not.toMatch(SECRET)

    for (const service of [slack, pagerDuty, github]) service.clearFailures()
    expect(await runGate(MINUTE, FAILING_CHECKS)).toMatchObject({
      slack: [`NO-GO ${ORDERS}`],
      pages: ['page orders'],
      tickets: ['open']
    })
  }
)
