import { describe, expect, test } from '@jest/globals'
import {
  setUpNotifiers,
  DAY,
  getMessageLines,
  MINUTE,
  OWNER_KEYS,
  OWNERS,
  createResults
} from '../support/notifications.ts'
import { startFakePagerDuty, startFakeSlack, KEYS, SECRET } from '../support/fake-notifiers.ts'
import { faults } from '../support/fake-github.ts'
import { runCli } from '../support/entry-points.ts'
import { createPushEvent } from '../support/events.ts'
import { createWorkspace } from '../support/workspace.ts'

const FAILING_CHECKS = { unique: 'fail' }
const SENT = { slack: ['NO-GO <!subteam^S0ORDERS>'], pages: ['page orders'] }

// Not concurrent: Jest rejects a dynamic import in one test once another has ended.
describe('a service that fails', () => {
  test.each([
    ['a 500', () => faults.serverError(500)],
    ['a 429', () => faults.secondaryLimit(1, 429)],
    ['a dropped connection', faults.drop]
  ])('is retried after %s, ten times', async (_, createFailure) => {
    const { runGate, slack, pagerDuty } = await setUpNotifiers()
    for (const service of [slack, pagerDuty]) service.fail('*', createFailure(), { times: 10 })
    expect(await runGate(0, FAILING_CHECKS)).toMatchObject({ ...SENT, warnings: [] })
  })

  test('receives the recovery message and the resolve event in a later run', async () => {
    const { runGate, slack, pagerDuty } = await setUpNotifiers()
    await runGate(0, FAILING_CHECKS)
    for (const service of [slack, pagerDuty]) service.fail('*', faults.serverError())
    expect(await runGate(DAY, { unique: 'pass' })).toMatchObject({ exitCode: 0, slack: [], pages: [] })
    for (const service of [slack, pagerDuty]) service.clearFailures()
    expect(await runGate(2 * DAY, { unique: 'pass' })).toMatchObject({
      slack: ['GO, recovered'],
      pages: ['resolve orders']
    })
  })

  test('does not cause a duplicate delivery to the other service', async () => {
    const { runGate, slack } = await setUpNotifiers()
    slack.fail('*', faults.serverError())
    expect(await runGate(0, FAILING_CHECKS)).toMatchObject({ ...SENT, slack: [] })
    slack.clearFailures()
    expect(await runGate(MINUTE, FAILING_CHECKS)).toMatchObject({ ...SENT, pages: [] })
  })

  test('with a 4xx status is not retried, and its response is not quoted', async () => {
    const { runGate, slack, pagerDuty, cwd } = await setUpNotifiers()
    slack.fail('*', { status: 404, body: `No hook at ${slack.webhook}` })
    const step = await runGate(0, FAILING_CHECKS, { env: { PD_ORDERS: 's3cret-cut-short' } })
    expect(step.warnings).toEqual([
      expect.stringMatching(/Slack: it returned HTTP 404.*create a new webhook/),
      expect.stringMatching(/for @acme\/orders: it returned HTTP 400.*32-character/)
    ])
    expect([slack.requests().length, pagerDuty.requests().length]).toEqual([1, 1])
    expect(JSON.stringify(step) + cwd.read('state.json')).not.toMatch(SECRET)
  })

  test('with a redirect is not followed', async () => {
    const { runGate, pagerDuty } = await setUpNotifiers()
    const redirectTarget = await startFakePagerDuty()
    pagerDuty.fail('*', { status: 307, headers: { location: redirectTarget.endpoint } })
    expect((await runGate(0, FAILING_CHECKS)).warnings).toEqual([
      expect.stringMatching(/307. A redirect is not followed/)
    ])
    expect(redirectTarget.requests()).toEqual([])
  })
})

test.each([
  ['has no scheme', (url) => url.replace('http://', ''), 'is not a URL'],
  ['has another scheme', (url) => url.replace('http:', 'ftp:'), 'must begin with https://'],
  ['contains a password', (url) => url.replace('//', '//me:s3cret@'), 'contains a user name or a password'],
  // The fake server's address, in a form that is not recognized as loopback.
  ['is plain http off loopback', (url) => url.replace('127.0.0.1', '[::ffff:127.0.0.1]'), 'only on loopback']
])('a webhook that %s is a warning that does not quote it', async (_, corruptUrl, expectedMessage) => {
  const { runGate, slack } = await setUpNotifiers(`${OWNERS}alerts: { events: [warning] }`)
  const step = await runGate(
    0,
    { unique: 'warn' },
    { notifierOptions: { 'slack-webhook': corruptUrl(slack.webhook) } }
  )
  expect(step).toMatchObject({ exitCode: 0, warnings: [expect.stringContaining(expectedMessage)] })
  expect(JSON.stringify(step)).not.toMatch(SECRET)
  expect(slack.requests()).toEqual([])
})

describe('the command', () => {
  async function setUpCli() {
    const [slack, pagerDuty] = await Promise.all([startFakeSlack(), startFakePagerDuty()])
    const cwd = createWorkspace({ 'dq-gate.yml': OWNERS })
    const secrets = {
      DQ_GATE_SLACK_WEBHOOK: `${slack.webhook}\n`,
      DQ_GATE_PAGERDUTY_KEY: KEYS.default,
      DQ_GATE_PAGERDUTY_URL: pagerDuty.endpoint,
      ...OWNER_KEYS
    }
    const runCheck = (checks, args, env) => {
      cwd.write({ 'checks.json': createResults(checks) })
      return runCli(['check', ...args], { cwd, env: { ...secrets, ...env } })
    }
    return { slack, pagerDuty, cwd, runCheck }
  }

  test('alerts and resolves, and prints no secret', async () => {
    const { slack, pagerDuty, runCheck } = await setUpCli()
    const args = ['checks.json', '--state', 'state.json', '--name', 'orders_dag']
    const failingRun = await runCheck(FAILING_CHECKS, args, {
      BUILD_URL: 'https://ci.example.com/job/7?a=1&b=2'
    })
    const passingRun = await runCheck({ unique: 'pass' }, args)
    expect([failingRun.code, passingRun.code, pagerDuty.log]).toEqual([
      1,
      0,
      ['page orders', 'resolve orders']
    ])
    expect(getMessageLines(slack.messages[0]).slice(-2)).toEqual([
      expect.stringMatching(/^orders_dag · /),
      '<https://ci.example.com/job/7?a=1&amp;b=2|Full report>'
    ])
    expect(failingRun.stdout + failingRun.stderr + passingRun.stdout + passingRun.stderr).not.toMatch(SECRET)
  })

  test('uses separate incidents for two unnamed gates, regardless of step outcomes', async () => {
    const { pagerDuty, runCheck, cwd } = await setUpCli()
    cwd.write({ 'other.json': createResults(FAILING_CHECKS) })
    for (const line of ['checks.json: 1', 'checks.json: 2', 'other.json'])
      await runCheck(FAILING_CHECKS, [line])
    expect(pagerDuty.log).toEqual(['page orders', 'repeat orders', 'page orders'])
  })

  test.each([
    ['main', 1],
    ['feature', 0]
  ])('in GitHub Actions, on a push to %s, sends %i', async (branch, messages) => {
    const { slack, cwd, runCheck } = await setUpCli()
    const { payload, env } = createPushEvent({ branch })
    cwd.write({ 'event.json': payload })
    const actions = { GITHUB_ACTIONS: 'true', GITHUB_EVENT_NAME: 'push', GITHUB_EVENT_PATH: 'event.json' }
    await runCheck(FAILING_CHECKS, ['checks.json'], { ...env, ...actions })
    expect(slack.messages).toHaveLength(messages)
  })

  test("sends nothing from another CI system's merge request", async () => {
    const { slack, pagerDuty, runCheck } = await setUpCli()
    expect((await runCheck(FAILING_CHECKS, ['checks.json'], { CI_MERGE_REQUEST_IID: '3' })).code).toBe(1)
    expect([...slack.requests(), ...pagerDuty.requests()]).toEqual([])
  })
})
