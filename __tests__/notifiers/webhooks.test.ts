import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from '@jest/globals'
import { runAction, runCli } from '../support/entry-points.ts'
import { createPushEvent } from '../support/events.ts'
import { faults } from '../support/fake-github.ts'
import { SECRET, startFakeTeams, startFakeWebhook } from '../support/fake-notifiers.ts'
import { createResults, MINUTE } from '../support/notifications.ts'
import { ROOT } from '../support/process.ts'
import { executeInProcess, NO_RETRY_DELAY } from '../support/retry.ts'
import { createWorkspace } from '../support/workspace.ts'

const RUN_URL = 'https://ci.example.com/job/7'
const getCardLines = ({ body }) => body.map(({ inlines }) => inlines[0].text)

async function setUpCommand() {
  const [teams, receiver] = await Promise.all([startFakeTeams(), startFakeWebhook()])
  const cwd = createWorkspace()
  const env = {
    DQ_GATE_TEAMS_WEBHOOK: teams.webhook,
    DQ_GATE_WEBHOOK_URL: receiver.webhook,
    BUILD_URL: RUN_URL,
    GIT_COMMIT: '4f2a9c1'
  }
  const runCheck = (minutes, records) => {
    cwd.write({ 'checks.json': records })
    const args = ['check', 'checks.json', '--state', 'state.json', '--name', 'warehouse']
    return runCli(args, { cwd, env, now: Date.now() + minutes * MINUTE, retryOptions: NO_RETRY_DELAY })
  }
  return { teams, receiver, cwd, runCheck }
}

test('a no-go is sent at once, again after the throttle or for a new failure, and its recovery once', async () => {
  const { teams, receiver, runCheck } = await setUpCommand()
  const messageCounts = []
  for (const [minutes, unique, balanced] of [
    [0, 'pass', 'pass'],
    [1, 'fail', 'pass'],
    [2, 'fail', 'pass'],
    [17, 'fail', 'pass'],
    [18, 'fail', 'fail'],
    [19, 'pass', 'pass'],
    [40, 'pass', 'pass']
  ]) {
    await runCheck(minutes, createResults({ unique, balanced }))
    messageCounts.push([teams.cards.length, receiver.bodies.length])
  }
  expect(messageCounts).toEqual([0, 1, 1, 2, 3, 4, 4].map((count) => [count, count]))
  expect(getCardLines(teams.cards[0])).toEqual([
    '❌ Data Quality Gate — verdict: NO-GO',
    'Blockers: 1',
    'unique on orders.id · failures: 12 · owner: @acme/orders',
    'New',
    'warehouse · 1 blocker · 0 warnings · 2 passed · 0 skipped · commit 4f2a9c1'
  ])
  expect(teams.cards[0].actions).toMatchObject([{ type: 'Action.OpenUrl', url: RUN_URL }])
  expect(getCardLines(teams.cards[3])[0]).toMatch(/verdict: GO, recovered$/)
  expect(receiver.bodies[3]).toMatchObject({
    verdict: 'go',
    recovered: true,
    failures: [],
    fixed: ['balanced on ledger.amount', 'unique on orders.id']
  })
})

test('the webhook body is the one in the docs', async () => {
  const { receiver, runCheck } = await setUpCommand()
  await runCheck(0, createResults({ unique: { status: 'fail', message: 'Duplicate ids' } }))
  const [, example] = /```json\n([^`]+)```/.exec(readFileSync(join(ROOT, 'docs/alerts.md'), 'utf8'))
  expect(receiver.bodies).toEqual([JSON.parse(example)])
})

test('of 5,000 long failures, those that fit are listed and the others are counted', async () => {
  const { teams, receiver, runCheck } = await setUpCommand()
  const text = '語'.repeat(900)
  const createFailure = (_, index) => ({
    check_id: `${index}${text}`,
    status: 'fail',
    owner: text,
    message: text
  })
  await runCheck(0, Array.from({ length: 5000 }, createFailure))
  const lines = getCardLines(teams.cards[0])
  const listedCount = lines.filter((line) => /^\d+語/.test(line)).length
  expect(listedCount).toBeGreaterThan(4)
  expect(lines.at(-2)).toContain((5000 - listedCount).toLocaleString('en-US'))
  expect(receiver.bodies[0]).toMatchObject({ blocker_count: 5000, omitted_failure_count: 4900 })
  expect(receiver.bodies[0].failures).toHaveLength(100)
})

test('a message that one service did not accept is sent to only that service by the next run', async () => {
  const { teams, receiver, cwd, runCheck } = await setUpCommand()
  teams.fail('*', { status: 401, body: `Invalid signature in ${teams.webhook}` })
  const { stdout, stderr } = await runCheck(0, createResults({ unique: 'fail' }))
  expect(stdout).toContain('Could not post to Teams: it returned HTTP 401. Allow "Anyone"')
  expect(stdout + stderr + cwd.read('state.json')).not.toMatch(SECRET)
  teams.clearFailures()
  await runCheck(1, createResults({ unique: 'fail' }))
  expect([teams.cards.length, receiver.bodies.length]).toEqual([1, 1])
})

test('the action masks both URLs, and writes them to no output, even if the delivery fails', async () => {
  const [teams, receiver] = await Promise.all([startFakeTeams(), startFakeWebhook()])
  teams.fail('*', faults.drop())
  receiver.fail('*', { status: 404, body: `No route for ${receiver.webhook}` })
  const step = await runAction(
    {
      results: 'checks.json',
      artifact: 'none',
      'teams-webhook': teams.webhook,
      'webhook-url': receiver.webhook
    },
    {
      files: { 'checks.json': createResults({ unique: 'fail' }) },
      event: createPushEvent(),
      execute: executeInProcess
    }
  )
  expect(step.warnings).toEqual([
    'Could not post to Teams: it did not respond (ECONNRESET).',
    'Could not post to the webhook: it returned HTTP 404. Check webhook-url.'
  ])
  const maskedValues = step.commands.filter(({ name }) => name === 'add-mask').map(({ message }) => message)
  expect(maskedValues).toEqual([teams.webhook, receiver.webhook])
  const log = step.stdout.replace(/^::add-mask::.*/gm, '')
  expect(log + step.summary + JSON.stringify([step.outputs, step.report])).not.toMatch(SECRET)
})
