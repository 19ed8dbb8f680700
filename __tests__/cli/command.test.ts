import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from '@jest/globals'
import { CLI, runCli, spawnCli } from '../support/entry-points.ts'
import { ROOT } from '../support/process.ts'
import { FAILING, PASSING_RESULTS, PASSING, FAILING_RESULTS, WARNING } from '../support/records.ts'
import { createWorkspace } from '../support/workspace.ts'

const runCheck = (files, ...args) => runCli(['check', 'checks.json', ...args], { files })

test.each(['--version', '-v'])("%s prints the package's version", async (flag) => {
  const { version } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'))
  expect(await runCli([flag])).toMatchObject({ code: 0, stdout: `${version}\n` })
})

describe('exit codes', () => {
  const warningResults = { 'checks.json': [PASSING, WARNING] }
  test.each([
    [0, 'passing checks', PASSING_RESULTS, [], 'GO'],
    [0, 'a warning', warningResults, [], 'GO'],
    [1, 'a warning under --fail-on warning', warningResults, ['--fail-on=warning'], 'NO-GO'],
    [1, 'a failure', FAILING_RESULTS, [], 'NO-GO'],
    [0, 'a failure under --fail-on never', FAILING_RESULTS, ['--fail-on', 'never'], 'NO-GO'],
    [
      1,
      'a failure and an override reason that looks like a flag',
      FAILING_RESULTS,
      ['--override-reason', '-h'],
      'NO-GO'
    ],
    [2, 'a missing file', {}, [], 'NO-GO'],
    [2, 'a truncated file', { 'checks.json': '[{"check_id": "a", "sta' }, [], 'NO-GO'],
    [2, 'a failure and a missing file', FAILING_RESULTS, ['gone.json'], 'NO-GO'],
    [0, 'a missing optional file', PASSING_RESULTS, ['gone.json: optional'], 'GO'],
    [2, 'an exit code that the file does not explain', PASSING_RESULTS, ['checks.json: 137'], 'NO-GO'],
    [2, 'no checks', { 'checks.json': [] }, [], 'NO-GO'],
    [0, 'no checks under --allow-empty', { 'checks.json': [] }, ['--allow-empty'], 'GO'],
    [2, 'no checks under --allow-empty=false', { 'checks.json': [] }, ['--allow-empty=false'], 'NO-GO']
  ])('%i for %s', async (code, _, files, args, verdict) => {
    const stdout = expect.stringContaining(`verdict: ${verdict}`)
    expect(await runCheck(files, ...args)).toMatchObject({ code, stdout, stderr: '' })
  })
})

test.each([
  [[], 'No command was given'],
  [['chek'], 'Unknown command "chek"'],
  [['check'], 'No results were named'],
  [['check', 'checks.json', '--failon', 'any'], '--fail-on'],
  [['check', 'checks.json', ''], 'An argument is empty'],
  [['check', 'checks.json', '-x'], 'Unknown option -x'],
  [['check', 'checks.json', '--json'], '--json requires a value'],
  [['check', 'checks.json', '--json', '--show-values'], '--json requires a value'],
  [['check', 'checks.json', '--fail-on', 'eror'], 'Use one of'],
  [['check', 'checks.json', '--max-age', '24'], 'Use a duration'],
  [['check', 'checks.json', '--json', '-', '--markdown', '-'], 'Only one report'],
  [['check', 'checks.json', '--json', 'checks.json/report.json'], 'cannot be written']
])('%j exits 2 with a message and no stack trace', async (args, expectedMessage) => {
  const { code, stdout, stderr } = await runCli(args, { files: PASSING_RESULTS })
  expect(code).toBe(2)
  expect(`${stdout}${stderr}`.replace(/\s+/g, ' ')).toContain(expectedMessage)
  expect(stderr).not.toMatch(/^\s+at /m)
})

describe('reports', () => {
  test('are written to files, and missing directories are created', async () => {
    const { cwd, stdout } = await runCheck(
      FAILING_RESULTS,
      '--json',
      'out/a/report.json',
      '--markdown',
      'report.md'
    )
    expect(JSON.parse(cwd.read('out/a/report.json')).blockers).toMatchObject([{ check_id: FAILING.check_id }])
    expect(cwd.read('report.md')).toMatch(/^## .*NO-GO/)
    expect(stdout).toContain('orders.email')
    expect(stdout).not.toContain('\x1b')
  })

  test('have the verdict no-go when an argument is empty', async () => {
    const { cwd } = await runCheck(
      { ...PASSING_RESULTS, 'report.json': { verdict: 'go' } },
      '',
      '--json',
      'report.json'
    )
    expect(JSON.parse(cwd.read('report.json')).verdict).toBe('no-go')
  })

  test('- writes the report to standard output and the table to standard error', async () => {
    const { code, stdout, stderr } = await runCheck(FAILING_RESULTS, '--json', '-')
    expect(JSON.parse(stdout)).toMatchObject({ verdict: 'no-go', blocker_count: 1, warning_count: 1 })
    expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining('verdict: NO-GO') })
  })

  const passingRecords = Array.from({ length: 5000 }, (_, index) => ({
    ...PASSING,
    check_id: `check_${index}`
  }))

  test('a report larger than the pipe buffer is written completely', async () => {
    const { stdout } = await spawnCli(['check', 'checks.json', '--json', '-'], {
      files: { 'checks.json': passingRecords }
    })
    expect(JSON.parse(stdout).passed).toHaveLength(5000)
  })

  test.each([
    [['stdout'], 0, passingRecords],
    [['stdout', 'stderr'], 0, passingRecords],
    [['stdout'], 1, [...passingRecords, FAILING]],
    [['stdout', 'stderr'], 2, []]
  ])('a consumer that closes %j early leaves the exit code at %i', async (pipes, code, records) => {
    const cwd = createWorkspace({ 'checks.json': records }).dir
    const child = spawn(process.execPath, [CLI, 'check', 'checks.json', '--json', '-'], { cwd, env: {} })
    for (const pipe of pipes) child[pipe].destroy()
    expect(await once(child, 'exit')).toEqual([code, null])
  })

  test("include the commit from another CI system's variable", async () => {
    const { stdout } = await runCli(['check', 'checks.json'], {
      files: PASSING_RESULTS,
      env: { CI_COMMIT_SHA: 'c0ffee1234' }
    })
    expect(stdout).toContain('c0ffee1')
  })
})
