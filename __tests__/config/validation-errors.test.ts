import { expect, test } from '@jest/globals'
import { getCommentBodies, setUpPullRequest, GO, NO_GO } from '../support/comments.ts'
import { runGateOnFiles } from '../support/fixtures.ts'
import { runCli } from '../support/entry-points.ts'
import { getCheckIds, evaluateChecks, getMessages, createRecord } from '../support/policy.ts'
import { PASSING_RESULTS } from '../support/records.ts'

const PASSING = [createRecord('orders.id', 'pass')]
const FAILING = [createRecord('orders.id', 'fail')]

const BAD_POLICY = `require_onwer: true
rules:
  - match: { kind: uniqeness }
    severity: eror
  - match: { name: email }
datasets:
  orders:
    require_pass_rate: 95
    row_count: { min: 10, max: 5 }
`

test('all errors of both files are reported at once, each with its line and fix', async () => {
  const report = await evaluateChecks(PASSING, BAD_POLICY, { ratchet: '\n- { check_id: a, reason: late }' })
  expect(getMessages(report.blockers)).toEqual([
    'dq-gate.yml:1: unknown key "require_onwer". Did you mean "require_owner"?',
    'dq-gate.yml:3: unknown kind "uniqeness". Did you mean "uniqueness"?',
    'dq-gate.yml:4: "severity" is "eror". Did you mean "error"? Use one of error, warn.',
    'dq-gate.yml:5: the rule has no effect. Set severity, owner, min_pass_rate or required.',
    'dq-gate.yml:8: "require_pass_rate" is 95. Use a number from 0 to 1 such as 0.95.',
    'dq-gate.yml:9: "min" (10) is greater than "max" (5), so no row count can pass. Swap them.',
    'dq-gate.ratchet.yml:2: an item has no "until". Add it.'
  ])
  expect([report.verdict, report.exitCode]).toEqual(['no-go', 2])
})

test.each([
  ['fail-on: any', 'Did you mean "fail_on"?'],
  ['max_age: 24', 'Use a value such as 24h or off.'],
  ['require_owner: yes', 'Use true or false.'],
  ['require_owner: "true"', 'Remove the quotes.'],
  ['rules: [{ match: {}, min_pass_rate: "0.9" }]', 'Remove the quotes.'],
  ['rules: [{ match: {}, min_pass_rate: .nan }]', 'is NaN. Use a number from 0 to 1'],
  ['rules: [{ match: { tag: 2027 }, severity: warn }]', 'put it in quotes'],
  ['rules: [{ match: { kind: evidence }, severity: warn }]', 'no rule changes a blocker of kind "evidence"'],
  ['rules: [{ severity: warn }]', 'has no "match"'],
  ['datasets: { orders: { row_count: { days: [mon] } } }', 'sets no limit'],
  ['datasets:\n  orders:\n    owner: @acme/orders', 'Put a value that starts with @ or * in quotes.'],
  ['datasets:\n\torders: {}', 'Indent with spaces.'],
  ['max_age:\u00a024h\nfail_on: any', 'non-breaking spaces'],
  ['```yaml\nfail_on: any\n```', 'Remove the lines with ```'],
  ['fail_on: any\nfail_on: never', 'Merge the two keys into one.'],
  ['fail_on: any\n---\nfail_on: never', 'several YAML documents'],
  ['- fail_on', 'the file is a list']
])('the policy %j is rejected', async (policy, fix) => {
  expect(getMessages((await evaluateChecks(PASSING, policy)).blockers)).toEqual([
    expect.stringContaining(fix)
  ])
})

test.each([
  ['- { check_id: a, until: 03/02/2027, reason: x }', 'invalid or ambiguous date, "03/02/2027"'],
  ['- { check_id: a, until: 2027-02-30, reason: x }', 'invalid or ambiguous date, "2027-02-30"'],
  ['- { check_id: a, until: 2027-02-03, reason: " " }', '"reason" is empty'],
  ['- { check_id: a, until: 2027-02-03, reason: x, max_failure: 1 }', 'Did you mean "max_failures"?'],
  [
    '- { check_id: a, until: 2027-02-03, reason: x }\n'.repeat(2),
    ':2: this check already has an entry, on line 1'
  ]
])('the ratchet file %j is rejected', async (ratchet, fix) => {
  expect(getMessages((await evaluateChecks(PASSING, '', { ratchet })).blockers)).toEqual([
    expect.stringContaining(fix)
  ])
})

const WARN_POLICY = 'rules:\n  - match: { dataset: orders }\n    severity: warn\n'

test.each([
  ['a BOM and CRLF', `\ufeff${WARN_POLICY.replaceAll('\n', '\r\n')}`],
  ['UTF-16', Buffer.from(`\ufeff${WARN_POLICY}`, 'utf16le')],
  ['capitals in values', `${WARN_POLICY.replace('warn', 'WARN').replace('orders', 'Orders')}max_age: 26H`],
  ['a commented-out section', `${WARN_POLICY}datasets:\n  # orders: {}\n`],
  ['a merge key', `${WARN_POLICY}datasets:\n  a: &a { owner: x }\n  b: { <<: *a }\n`]
])('a policy with %s gives the same result as the plain policy', async (_, policy) => {
  const [{ changes }] = (await evaluateChecks(FAILING, policy)).warnings
  expect(changes).toEqual([{ stage: 'rule', why: 'Only warns by rule (dq-gate.yml:2)' }])
})

test('the .yaml extension is accepted, unless a .yml file exists too', async () => {
  const files = { 'out.json': FAILING, 'dq-gate.yaml': WARN_POLICY }
  expect((await runGateOnFiles(files, 'out.json')).verdict).toBe('go')
  const report = await runGateOnFiles({ ...files, 'dq-gate.yml': WARN_POLICY }, 'out.json')
  expect(getMessages(report.blockers)).toEqual([expect.stringContaining('Keep one.')])
})

test('a named policy must exist, and the ratchet file is read from its directory', async () => {
  const ratchet = '- { check_id: orders.id, until: 2027-02-03, reason: known }'
  const files = { 'out.json': FAILING, 'ci/gate.yml': '', 'ci/dq-gate.ratchet.yml': ratchet }
  expect(getCheckIds((await runGateOnFiles(files, 'out.json', { config: 'ci/gate.yml' })).ratcheted)).toEqual(
    ['orders.id']
  )
  const report = await runGateOnFiles(files, 'out.json', { config: 'gate.yml' })
  expect(getMessages(report.blockers)).toEqual([expect.stringContaining('gate.yml does not exist')])
})

test('the command exits 2 on a bad policy, even under fail-on never', async () => {
  const files = { ...PASSING_RESULTS, 'dq-gate.yml': BAD_POLICY }
  const { code, stdout, stderr } = await runCli(['check', 'checks.json', '--fail-on', 'never'], { files })
  expect([code, stdout + stderr]).toEqual([2, expect.stringContaining('dq-gate.yml:4: "severity" is "eror"')])
})

test('in the action, a bad policy replaces a go comment with a no-go', async () => {
  const { github, runGate } = await setUpPullRequest()
  await runGate(PASSING_RESULTS)
  expect(getCommentBodies(github)).toEqual([GO])
  const { code, outputs } = await runGate({ ...PASSING_RESULTS, 'dq-gate.yml': BAD_POLICY })
  expect([code, outputs.verdict, getCommentBodies(github)]).toEqual([1, 'no-go', [NO_GO]])
  expect(github.comments[0].body).toMatch(/Did you mean.*uniqueness/)
})
