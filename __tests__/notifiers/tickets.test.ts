import { expect, test } from '@jest/globals'
import { setUpActionNotifiers, DAY, OWNERS } from '../support/notifications.ts'
import { faults } from '../support/fake-github.ts'
import { executeInProcess } from '../support/retry.ts'

const WARN = { not_null: 'warn' }
const createWarnings = (count) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`check${index}`, 'warn']))
const getAssigneeLogins = ({ assignees }) => assignees.map(({ login }) => login)

/** There is no history, so each test also shows that the issues hold all the state. */
const setUpTickets = (policy) =>
  setUpActionNotifiers(policy, { artifact: 'none', 'slack-webhook': '' }, executeInProcess)

test('a ticket names its check, owner and date, and is marked overdue in place', async () => {
  const { runGate, github } = await setUpTickets(`${OWNERS}alerts: { ticket_due: 3d }`)
  const check = { not_null: { status: 'warn', total: 500, message: 'Emails are missing' } }
  const { runId } = await runGate(0, check)
  expect(github.issues[0].body.split('\n').slice(1)).toEqual([
    'The check `not_null on orders.email` fails. It is a warning, and does not block the gate.',
    '',
    '- **Check:** `not_null`',
    '- **Owner:** `@acme/orders`',
    '- **Due:** 2027-01-07',
    '- **Failures:** 12 of 500',
    '- **Why:** Emails are missing',
    '',
    expect.stringMatching(/^This ticket closes when the check passes/),
    '',
    expect.stringContaining(`/actions/runs/${runId})`)
  ])
  expect((await runGate(3 * DAY, check)).tickets).toEqual([])
  expect((await runGate(4 * DAY, check)).tickets).toEqual(['update'])
  expect(github.issues).toMatchObject([{ body: expect.stringContaining('2027-01-07, overdue') }])
})

test('a ticket is reopened with its due date if closed manually, and with a new one after a pass', async () => {
  const { runGate, github } = await setUpTickets()
  await runGate(0, WARN)
  github.issues[0].state = 'closed'
  expect((await runGate(DAY, WARN)).tickets).toEqual(['reopen'])
  expect(github.issues[0].body).toContain('**Due:** 2027-01-11')
  expect((await runGate(2 * DAY, { not_null: 'pass' })).tickets).toEqual(['close'])
  expect((await runGate(3 * DAY, WARN)).tickets).toEqual(['reopen'])
  expect(github.issues).toMatchObject([
    { state: 'open', body: expect.stringContaining('**Due:** 2027-01-14') }
  ])
})

test('the ticket of a ratcheted check is updated, and is not reopened', async () => {
  const { runGate, github } = await setUpTickets()
  const files = {
    'dq-gate.ratchet.yml': '- { check_id: not_null, max_failures: 12, until: 2027-03-01, reason: backfill }'
  }
  await runGate(0, WARN)
  expect((await runGate(DAY, WARN, { files })).tickets).toEqual(['update'])
  expect(github.issues[0].body).toContain('It is ratcheted')
  github.issues[0].state = 'closed'
  expect((await runGate(2 * DAY, WARN, { files })).tickets).toEqual([])
})

test('issues of other users and gates are ignored, on any page of the listing', async () => {
  const { runGate, github } = await setUpTickets()
  await runGate(0, WARN)
  const copy = github.addIssue('octocat', { title: 'Copy', body: github.issues[0].body })
  expect((await runGate(0, WARN, { inputs: { name: 'hourly' } })).tickets).toEqual(['open'])
  for (let index = 0; index < 120; index++)
    github.addIssue('github-actions[bot]', { title: 'Other', body: null })
  await runGate(DAY, { not_null: 'pass' })
  expect(github.issues.filter(({ state }) => state === 'closed')).toEqual([github.issues[0]])
  expect(copy.state).toBe('open')
})

test('a manual assignment is kept until the owner changes', async () => {
  const { runGate, github } = await setUpTickets()
  await runGate(0, { ...WARN, in_range: 'warn' })
  expect(github.issues.map(getAssigneeLogins)).toEqual([['octocat'], []])
  github.issues[0].assignees = []
  await runGate(DAY, { not_null: { status: 'warn', failures: 13 } })
  expect(github.issues[0]).toMatchObject({ assignees: [], body: expect.stringContaining('13') })
  await runGate(2 * DAY, { not_null: { status: 'warn', owner: '@acme/finance' } })
  expect(getAssigneeLogins(github.issues[0])).toEqual(['hubot'])
})

test('an invalid assignee does not prevent the ticket or the other assignees', async () => {
  const { runGate, github } = await setUpTickets('owners: { "@acme/orders": { github: [ghost, "@hubot"] } }')
  const step = await runGate(0, WARN)
  expect(github.issues.map(getAssigneeLogins)).toEqual([['hubot']])
  expect(step.warnings).toContainEqual(expect.stringMatching(/^GitHub could not assign a ticket to ghost\./))
})

test('one run opens ten tickets and notes the deferred count, and the next run opens the rest', async () => {
  const { runGate, github } = await setUpTickets()
  github.fail('POST */issues', faults.serverError(), { times: 1, afterEffect: true })
  const { report } = await runGate(0, createWarnings(13))
  expect(github.issues).toHaveLength(10)
  expect(report.notes).toContainEqual(expect.stringMatching(/^3 warnings have no ticket yet/))
  await runGate(DAY, createWarnings(13))
  expect([github.issues.length, new Set(github.issues.map(({ title }) => title)).size]).toEqual([13, 13])
})

test.each([
  ['a read-only token', { 'github-token': 'read-only-token' }, /Grant "issues: write"/],
  ['no token', { 'github-token': '' }, /github-token is empty/],
  [
    'a repository with issues disabled',
    {},
    /issues are disabled/,
    { status: 410, body: { message: 'Issues are disabled' } }
  ]
])('%s is a warning that gives the fix', async (_, inputs, fix, ...replies) => {
  const { runGate, github } = await setUpTickets()
  for (const reply of replies) github.fail('POST */issues', reply)
  const step = await runGate(0, WARN, { inputs })
  expect(step).toMatchObject({ code: 0, warnings: expect.arrayContaining([expect.stringMatching(fix)]) })
})

test('without the input, no issue is read or written', async () => {
  const { runGate, github } = await setUpTickets()
  await runGate(0, WARN, { inputs: { tickets: undefined } })
  expect(github.requests('* */issues*')).toEqual([])
})
