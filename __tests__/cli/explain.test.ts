import { expect, test } from '@jest/globals'
import { runCli } from '../support/entry-points.ts'
import { FAILING, FAILING_RESULTS, PASSING, PASSING_RESULTS } from '../support/records.ts'

const POLICY = `rules:\n  - match: { check_id: ${FAILING.check_id} }\n    severity: warn\n    owner: crm\n`

async function runExplain(args, files = { ...FAILING_RESULTS, 'dq-gate.yml': POLICY }, flags = []) {
  const { cwd } = await runCli(['check', 'checks.json', '--json', 'report.json', ...flags], { files })
  return runCli(['explain', ...args], { cwd })
}

test('each stage is listed in order, with its policy line', async () => {
  const { code, stdout } = await runExplain(['report.json', FAILING.check_id], undefined, [
    '--fail-on',
    'warning'
  ])
  expect(code).toBe(0)
  expect(stdout.split('\n').map((line) => line.trim())).toEqual([
    'Data Quality Gate — verdict: NO-GO',
    '',
    'orders.email_set on orders.email',
    'Id: orders.email_set',
    'Result file: checks.json',
    'As read: status fail, severity error, kind other, failures 12 (rows)',
    'Owner: crm',
    'Stage: owner: Owner set by the policy (dq-gate.yml:2)',
    'Stage: rule: Only warns by rule (dq-gate.yml:2)',
    'Stage: fail-on: Blocks because fail-on is warning',
    'No effect: expected_changes, pass rate, on_fail, require_owner, max_red_days, ratchet, only_new, override',
    'Outcome: It blocks.',
    ''
  ])
})

test('without an id, every failure is explained and no pass', async () => {
  const { stdout } = await runExplain(['report.json'])
  expect(stdout.match(/It is a warning/g)).toHaveLength(2)
  expect(stdout).not.toContain(PASSING.check_id)
  expect((await runExplain(['report.json', PASSING.check_id])).stdout).toContain('Outcome: It passed.')
  expect((await runExplain(['report.json'], PASSING_RESULTS)).stdout).toContain('No check failed.')
})

test('a repeated id selects all its records, whose text is escaped', async () => {
  const record = { ...FAILING, message: 'a\n::error::b\x1b[2J', arguments: { max: 5 } }
  const { stdout } = await runExplain(['report.json', FAILING.check_id], { 'checks.json': [record, record] })
  expect(stdout.match(/Arguments: max: 5/g)).toHaveLength(2)
  expect(stdout).not.toMatch(/^\s*::|\[2J/m)
})

test.each([
  [[], 'explain requires REPORT'],
  [['report.json', 'a', 'b'], 'accepts one CHECK_ID'],
  [['absent.json'], 'absent.json cannot be read (ENOENT)'],
  [['checks.json'], 'checks.json is not a dq-gate report'],
  [['dq-gate.yml'], 'dq-gate.yml is not valid JSON'],
  [['report.json', 'email_set'], 'These ids contain it: orders.email_set.'],
  [['report.json', 'orders.emial_set'], 'Did you mean "orders.email_set"?']
])('explain %j is refused', async (args, message) =>
  expect(await runExplain(args)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) })
)
