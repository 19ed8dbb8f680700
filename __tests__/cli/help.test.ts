import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from '@jest/globals'
import { COMMAND_HELP } from '../../src/cli/help.ts'
import { OPTIONS } from '../../src/config/options.ts'
import { REPORT_FORMATS } from '../../src/reporters/registry.ts'
import { runCli } from '../support/entry-points.ts'
import { FAILING_RESULTS } from '../support/records.ts'

const COMMANDS = Object.keys(COMMAND_HELP)
const listFlags = (helpText) => [...helpText.matchAll(/^ {2}--([\w-]+) /gm)].map(([, name]) => name)
const ALL_FLAGS = new Set([
  ...Object.keys(OPTIONS),
  ...REPORT_FORMATS,
  ...Object.values(COMMAND_HELP).flatMap(listFlags)
])

test.each(['--help', '-h', 'help'])('%s lists every command', async (argument) => {
  const { code, stdout, stderr } = await runCli([argument])
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' })
  expect([...stdout.matchAll(/^ {2}([a-z]+) {2,}/gm)].map(([, name]) => name)).toEqual(COMMANDS)
})

describe.each(COMMANDS)('%s', (command) => {
  test.each([
    [command, '--help'],
    [command, 'argument', '-h'],
    ['help', command],
    ['--help', command]
  ])('%s %s prints its own help', async (...args) => {
    const { code, stdout, stderr } = await runCli(args)
    expect({ code, stderr }).toEqual({ code: 0, stderr: '' })
    expect(stdout).toMatch(new RegExp(`^Usage: dq-gate ${command} [^]*Examples:[^]*Exit codes:`))
  })

  test('accepts exactly the options that its help lists', async () => {
    const acceptedFlags = []
    for (const flag of ALL_FLAGS) {
      // Parsing stops at the first unknown option, so the command does not run.
      const { stderr } = await runCli([command, `--${flag}=true`, '--unknown'])
      expect(stderr).toContain(`See "dq-gate ${command} --help".`)
      if (stderr.includes('Unknown option --unknown.')) acceptedFlags.push(flag)
    }
    expect(acceptedFlags.toSorted()).toEqual(listFlags(COMMAND_HELP[command]).toSorted())
  })
})

test('--help after a boolean option of init prints the help', async () =>
  expect(await runCli(['init', '--slim', '--help'])).toMatchObject({ code: 0, stdout: COMMAND_HELP.init }))

test.each([
  ['help', 'chek'],
  ['chek', '--help']
])('%s %s suggests the command', async (...args) =>
  expect(await runCli(args)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Unknown command "chek". Did you mean "check"?')
  })
)

test.each([
  [[], true],
  [['--sampled'], false]
])('ratchet %j writes a count: %s', async (args, hasCount) => {
  const { code, cwd } = await runCli(['ratchet', 'checks.json', '--reason', 'known', ...args], {
    files: FAILING_RESULTS
  })
  const fileName = 'dq-gate.ratchet.yml'
  expect(code).toBe(0)
  expect(existsSync(join(cwd.dir, fileName)) && /max_failures: \d/.test(cwd.read(fileName))).toBe(hasCount)
})
