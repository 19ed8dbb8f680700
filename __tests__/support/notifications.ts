import { runGate as runPipelineGate } from '../../src/pipeline/run.ts'
import { createRetryBudget } from '../../src/util/retry-budget.ts'
import { startFakePagerDuty, startFakeSlack, KEYS, getTextObjects } from './fake-notifiers.ts'
import { NO_RETRY_DELAY } from './retry.ts'
import { startFakeGitHub } from './fake-github.ts'
import { getClockVariables, runAction } from './entry-points.ts'
import { createPushEvent } from './events.ts'
import { createWorkspace, touchResultFiles } from './workspace.ts'

const MONDAY = Date.parse('2027-01-04T06:00:00Z')
export const MINUTE = 60_000
export const DAY = 24 * 60 * MINUTE

export const OWNERS = `
owners:
  "@acme/orders": { github: [octocat], slack: S0ORDERS, pagerduty_key_env: PD_ORDERS }
  "@acme/finance": { github: hubot, slack: U0FINANCE, pagerduty_key_env: PD_FINANCE }
`
export const OWNER_KEYS = { PD_ORDERS: KEYS.orders, PD_FINANCE: KEYS.finance }

const CHECKS = {
  unique: { subject: 'orders.id', owner: '@acme/orders' },
  not_null: { subject: 'orders.email', owner: '@acme/orders' },
  balanced: { subject: 'ledger.amount', owner: '@acme/finance' },
  in_range: { subject: 'visits.seconds', owner: '@acme/web' },
  steady: { subject: 'regions.code' }
}

/** Custom results from { name: status, or fields }, with one check that always passes. */
export const createResults = (checks) =>
  Object.entries({ steady: 'pass', ...checks }).map(([name, statusOrFields]) => {
    const fields = typeof statusOrFields === 'string' ? { status: statusOrFields } : statusOrFields
    return { check_id: name, name, failures: fields.status === 'pass' ? 0 : 12, ...CHECKS[name], ...fields }
  })

export const getMessageLines = (message) => getTextObjects(message).map(({ text }) => text)

/** "NO-GO", "GO" or "GO, recovered", followed by the mentions. */
const summarizeMessage = (message) =>
  [
    getMessageLines(message)[0].split('verdict: ')[1],
    ...(getMessageLines(message)
      .join()
      .match(/<[@!][^>]*>/g) ?? [])
  ].join(' ')

async function startServices() {
  const [slack, pagerDuty] = await Promise.all([startFakeSlack(), startFakePagerDuty()])
  /** Returns what Slack and PagerDuty accepted during `operation`. */
  const captureDeliveries = async (operation) => {
    const [messages, events] = [slack.messages.length, pagerDuty.log.length]
    const result = await operation()
    return {
      ...result,
      slack: slack.messages.slice(messages).map(summarizeMessage),
      pages: pagerDuty.log.slice(events).sort()
    }
  }
  return { slack, pagerDuty, captureDeliveries: captureDeliveries }
}

/** Returns `runGate` for consecutive in-process runs: `runGate(msAfterMonday, checks)`. */
export async function setUpNotifiers(policy = OWNERS, common = {}) {
  const { slack, pagerDuty, captureDeliveries: captureDeliveries } = await startServices()
  const cwd = createWorkspace({ 'dq-gate.yml': policy })
  const runGate = (offsetMs, checks, overrides = {}) =>
    captureDeliveries(async () => {
      const { options, context, notifierOptions, env = OWNER_KEYS } = { ...common, ...overrides }
      if (checks) cwd.write({ 'checks.json': createResults(checks) })
      touchResultFiles(cwd.dir, MONDAY + offsetMs)
      const warnings = []
      const { report, exitCode } = await runPipelineGate(
        { results: 'checks.json', state: 'state.json', ...options },
        {
          cwd: cwd.dir,
          now: MONDAY + offsetMs,
          warn: (warning) => warnings.push(warning),
          isDefaultBranch: true,
          retryBudget: createRetryBudget(NO_RETRY_DELAY),
          notifications: {
            sender: { id: 'nightly' },
            options: {
              'slack-webhook': slack.webhook,
              'pagerduty-key': KEYS.default,
              'pagerduty-url': pagerDuty.endpoint,
              ...notifierOptions
            },
            env
          },
          ...context
        }
      )
      return { report, notes: report.notes, exitCode, warnings }
    })
  return { slack, pagerDuty, cwd, runGate }
}

/** Like `setUpNotifiers`, for the action, on a push to the default branch, with its clock set. */
export async function setUpActionNotifiers(policy = OWNERS, common = {}, execute = undefined) {
  const [{ slack, pagerDuty, captureDeliveries: captureDeliveries }, github] = await Promise.all([
    startServices(),
    startFakeGitHub()
  ])
  const runGate = (offsetMs, checks, { inputs, files, ...options } = {}) =>
    captureDeliveries(async () => {
      github.now = MONDAY + offsetMs
      const requestCount = github.requests('* */issues*').length
      const step = await runAction(
        {
          results: 'checks.json',
          name: 'nightly',
          tickets: true,
          'slack-webhook': slack.webhook,
          'pagerduty-key': KEYS.default,
          'pagerduty-url': pagerDuty.endpoint,
          ...common,
          ...inputs
        },
        {
          github,
          execute,
          event: createPushEvent(),
          files: { 'dq-gate.yml': policy, 'checks.json': createResults(checks), ...files },
          env: { ...OWNER_KEYS, ...getClockVariables(github.now) },
          ...options
        }
      )
      const tickets = github
        .requests('* */issues*')
        .slice(requestCount)
        .filter(
          ({ method, path, status }) => method !== 'GET' && status < 300 && !/comments|assignees/.test(path)
        )
        .map(({ method, body }) =>
          method === 'POST' ? 'open' : ({ open: 'reopen', closed: 'close' }[body.state] ?? 'update')
        )
      return { ...step, tickets }
    })
  return { slack, pagerDuty, github, runGate }
}
