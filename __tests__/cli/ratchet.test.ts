import { expect, test } from '@jest/globals'
import { createDbtTarget } from '../support/fixtures.ts'
import { runCli } from '../support/entry-points.ts'
import { createRecord } from '../support/policy.ts'
import { createWorkspace } from '../support/workspace.ts'

const RATCHET_FILE = 'dq-gate.ratchet.yml'
const formatEntry = (id, maxFailures, until = '2999-01-01') =>
  `- { check_id: ${id}, max_failures: ${maxFailures}, until: ${until}, reason: old }\n`

test('a failing project passes with a ratchet, is tightened as it improves, and blocks on a regression', async () => {
  const createResults = (failures, status) => ({
    'out.json': [
      createRecord('b', status, { failures: 3 }),
      createRecord('a', 'fail', { failures }),
      createRecord('c', 'fail')
    ]
  })
  const cwd = createWorkspace(createResults(12, 'warn'))
  const runCommand = (command, ...flags) => runCli([command, 'out.json', ...flags], { cwd })
  const readEntries = () => cwd.read(RATCHET_FILE).trim().split('\n').slice(1)

  expect((await runCommand('ratchet', '--reason', 'backfill', '--until', '2999-01-01')).stdout).toContain(
    '3 changes'
  )
  expect(readEntries()).toEqual([
    '- { check_id: a, max_failures: 12, until: 2999-01-01, reason: backfill }',
    '- { check_id: b, max_failures: 3, until: 2999-01-01, reason: backfill }',
    '- { check_id: c, until: 2999-01-01, reason: backfill }'
  ])
  expect([(await runCommand('check')).code, (await runCommand('check', '--fail-on', 'any')).code]).toEqual([
    0, 1
  ])

  cwd.write(createResults(4, 'pass'))
  expect((await runCommand('ratchet', '--tighten')).stdout).toMatch(/lowered a from 12 to 4\n.*removed b/)
  expect(readEntries()).toEqual([
    expect.stringContaining('a, max_failures: 4,'),
    expect.stringContaining('c, until')
  ])

  cwd.write(createResults(5, 'pass'))
  expect((await runCommand('check')).code).toBe(1)
})

test('new entries expire after 30 days', async () => {
  const { cwd } = await runCli(['ratchet', 'out.json', '--reason', 'r', '--max-age', 'off'], {
    files: { 'out.json': [createRecord('a', 'fail')] },
    now: Date.parse('2027-01-05T23:59:00Z')
  })
  expect(cwd.read(RATCHET_FILE)).toContain('until: 2027-02-04,')
})

test('no ceiling is raised, no date renewed and no crash added, and each is listed', async () => {
  const ratchet = formatEntry('expired', 5, '2020-01-01') + formatEntry('worse', 5)
  const results = [
    createRecord('worse', 'fail', { failures: 6 }),
    createRecord('expired', 'fail', { failures: 5 }),
    createRecord('crashed', 'error')
  ]
  const { stdout, cwd } = await runCli(['ratchet', 'out.json', '--reason', 'new'], {
    files: { 'out.json': results, [RATCHET_FILE]: ratchet }
  })
  expect(cwd.read(RATCHET_FILE)).toBe(ratchet)
  for (const line of [
    /3 blockers remain/,
    /crashed: status error/,
    /expired: .*2020-01-01/,
    /worse: .*max_failures is 5/
  ])
    expect(stdout).toMatch(line)
})

test.each([
  [['out.json'], '--reason'],
  [['out.json', '--reason', ' '], '--reason'],
  [['out.json', '--reason', 'r', '--until', '2020-01-01'], 'has passed'],
  [['out.json', '--reason', 'r', '--until', '03/02/2999'], 'YYYY-MM-DD'],
  [['out.json', '--tighten', '--until', '2999-01-01'], 'changes no dates'],
  [['out.json', 'missing.json', '--tighten'], 'cannot be trusted']
])('ratchet %j is rejected and writes nothing', async (args, expectedMessage) => {
  const files = {
    'out.json': [createRecord('a', 'pass'), createRecord('b', 'fail')],
    [RATCHET_FILE]: formatEntry('a', 5)
  }
  const { code, stderr, cwd } = await runCli(['ratchet', ...args], { files })
  expect([code, stderr, cwd.read(RATCHET_FILE)]).toEqual([
    2,
    expect.stringContaining(expectedMessage),
    files[RATCHET_FILE]
  ])
})

test('both commands print the fix for the tests that dbt build skipped after a ratcheted failure', async () => {
  const cwd = createWorkspace(
    createDbtTarget('build', ({ row, node }) => {
      row('unique_clean').status = 'skipped'
      node('unique_dirty').config.fail_calc = 'coalesce(sum(n_records), 0)'
    })
  )
  const results = ['target/run_results.json', '--max-age', 'off']
  const fix = expect.stringContaining(
    'Set error_if: ">2" in the config of unique on dirty.id, or run "dbt run"'
  )
  expect(await runCli(['ratchet', ...results, '--reason', 'r'], { cwd })).toMatchObject({
    code: 0,
    stdout: fix
  })
  expect(await runCli(['check', ...results], { cwd })).toMatchObject({ code: 2, stdout: fix })
})

test('an invalid value of --tighten is an error, and does not add entries', async () => {
  const files = { 'results.json': [{ check_id: 'a', status: 'fail', failures: 5 }] }
  const { code, stderr, cwd } = await runCli(
    ['ratchet', 'results.json', '--tighten=yes', '--reason', 'known'],
    { files }
  )
  expect([code, stderr]).toEqual([2, 'dq-gate: tighten is "yes". Use one of: true, false.\n'])
  expect(cwd.has(RATCHET_FILE)).toBe(false)
})
