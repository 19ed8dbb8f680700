import { describe, expect, test } from '@jest/globals'
import { formatCommandName } from '../../src/pipeline/commands/messages.ts'
import { createFirstAttempt, createRetry } from '../support/dbt-retry.ts'
import { runAction, runCli, spawnCli } from '../support/entry-points.ts'
import {
  createDbtTarget,
  editFixture,
  getEvidenceBlockerNames,
  NOW,
  selectFields
} from '../support/fixtures.ts'
import { createWorkspace } from '../support/workspace.ts'

const PASS = { check_id: 'a', status: 'pass' }
const WARNING = { check_id: 'w', status: 'warn' }
const TEMPLATES = { 'pass.txt': [PASS], 'warn.txt': [WARNING], 'fail.txt': [{ ...PASS, status: 'fail' }] }

/** Runs `check` with one `--run` for each of `commands`, by default at the system time, which dates their files. */
async function runCommands(commands, results = ['r.json'], { files, env, now } = {}) {
  const args = ['check', ...results, ...commands.flatMap((command) => ['--run', command]), '--json', '-']
  const options = { files: { ...TEMPLATES, ...files }, env: { PATH: process.env.PATH, ...env }, now }
  const run = await runCli(args, options)
  const report = JSON.parse(run.stdout)
  return { ...run, report, result: getEvidenceBlockerNames(report).join(', ') || report.verdict }
}

test.each([
  [['cp pass.txt r.json'], 'go'],
  [['true', '# a comment', 'cp pass.txt \\\n r.json', 'rm r.json'], 'go'],
  [['cp warn.txt r.json; exit 1'], 'go'],
  [['cp pass.txt r.json; exit 1'], 'step failed'],
  [['cp warn.txt r.json; kill -KILL $$'], 'step crashed'],
  [['(cp warn.txt r.json; exit 137) | cat'], 'step crashed'],
  [['cp fail.txt r.json; exit 1', 'cp pass.txt r.json'], 'no-go'],
  [['cp pass.txt r.json', 'cp fail.txt r.json'], 'no-go'],
  [['cp warn.txt r.json', 'exit 1'], 'command failed'],
  [['touch r.json', 'cp pass.txt r.json'], 'go'],
  [['cp pass.txt r.json', ': > r.json'], 'unreadable'],
  [['true'], 'no result']
])('%j', async (commands, expected) => {
  expect((await runCommands(commands)).result).toBe(expected)
})

test.each([
  ['old.json', 'stale'],
  ['old.json: optional', 'stale'],
  ['*.json', 'stale'],
  ['old.json: success', 'go']
])('a file that no command wrote, on the line %s', async (line, expected) => {
  const files = { 'old.json': [PASS] }
  expect((await runCommands(['cp pass.txt r.json'], ['r.json', line], { files })).result).toBe(expected)
})

test('a report that no command wrote is stale', async () => {
  const files = { 'r.json': (await runCommands(['cp pass.txt r.json'])).report }
  expect((await runCommands(['true'], ['r.json'], { files })).result).toBe('stale')
})

test('a rewrite with identical content is not stale', async () => {
  expect(
    (await runCommands(['cp pass.txt r.json'], ['r.json'], { files: { 'r.json': [PASS] } })).result
  ).toBe('go')
})

test('appended records are counted once, and do not explain a later failure', async () => {
  const append = (record) => `echo '${JSON.stringify(record)}' >> r.jsonl`
  const { report } = await runCommands([`${append(WARNING)}; exit 1`, append(PASS)], ['r.jsonl'])
  expect([report.verdict, report.warning_count, report.passed.length]).toEqual(['go', 1, 1])
  const failedRun = await runCommands([append(WARNING), `${append(PASS)}; exit 1`], ['r.jsonl'])
  expect(selectFields(failedRun.report.blockers, 'name', 'subject')).toEqual([
    ['step failed', 'command 2 (echo)']
  ])
})

describe('a command that fails without results', () => {
  test('is the only blocker, stops the rest, and is named without its arguments', async () => {
    const commands = ['true', 'TOKEN="LEAK 1" ls LEAK-2', 'touch later']
    const { report, cwd, stdout } = await runCommands(commands, ['r.json', 'b.json'], {
      files: { 'r.json': [PASS] }
    })
    expect(selectFields(report.blockers, 'subject', 'message')).toEqual([
      [
        'command 2 (ls)',
        'The command exited with code 2 and wrote no result. The remaining commands were not started. A file or directory does not exist. See the log for the full error.'
      ]
    ])
    expect([cwd.has('later'), report.passed, stdout.includes('LEAK')]).toEqual([false, [], false])
  })

  test.each([
    ['no-such-program', 'The program is not installed'],
    ['exit 3', 'It printed no error'],
    ['cat ref.txt; exit 2', 'A ref() or source() names ordrs, which is not in the project'],
    ['cat traceback.txt >&2; exit 1', 'The connection to the database failed']
  ])('%s has its error class', async (command, expected) => {
    const files = {
      'ref.txt':
        "Reading yaml\nEncountered an error:\nCompilation Error\n  Model 'model.shop.x' (x.sql) depends on a node named 'ordrs' which was not found\n",
      'traceback.txt':
        'Traceback (most recent call last):\n  connect(timeout=3)\nOperationalError: password authentication failed for "LEAK-1"\n'
    }
    const { report, stdout } = await runCommands([command], ['r.json'], { files })
    expect(report.blockers[0].message).toContain(expected)
    expect(stdout).not.toContain('LEAK')
  })
})

test.each([
  ['dbt build --vars secret', ' (dbt)'],
  ["A=1 B='x y' .venv/bin/python check.py", ' (python)'],
  ['cd "my project" && dbt build', ' (dbt)'],
  ['C:\\tools\\soda.exe scan', ' (soda.exe)'],
  ['PASSWORD=$(echo a secret) dbt build', ''],
  ['PASSWORD=a\\ secret dbt build', '']
])('the name of %s', (command, program) => {
  expect(formatCommandName(command, 0)).toBe(`command 1${program}`)
})

describe('dbt commands that write the same file', () => {
  const RESULTS = 'target/run_results.json'
  const manifest = createDbtTarget('build')['target/manifest.json']
  const selectRows = (predicate) => ({
    ...createFirstAttempt(),
    results: createFirstAttempt().results.filter(predicate)
  })
  const files = {
    'target/manifest.json': manifest,
    'build.txt': createFirstAttempt(),
    'run.txt': selectRows(({ unique_id }) => unique_id.startsWith('model.')),
    'test.txt': selectRows(({ status }) => status === 'pass'),
    'none.txt': selectRows(() => false),
    'retry.txt': createRetry('pass'),
    'idle-retry.txt': createRetry(undefined),
    'docs.txt': editFixture('dbt/docs-generate.json'),
    'catalog.txt': editFixture(
      'dbt/catalog.json',
      ({ metadata }) => (metadata.generated_at = new Date(NOW).toISOString())
    )
  }
  const write = (name) => `cp ${name}.txt ${RESULTS}${name === 'build' ? '; exit 1' : ''}`

  test.each([
    [['run', 'test'], 'go'],
    [['test', 'run'], 'go'],
    [['run'], 'no checks'],
    [['test', 'none'], 'no checks'],
    [['build', 'docs'], 'no-go'],
    [['docs', 'test', 'docs'], 'go'],
    [['docs'], 'wrong command'],
    [['build', 'test'], 'no-go'],
    [['build', 'retry'], 'go'],
    [['test', 'idle-retry'], 'go']
  ])('%j', async (names, expected) => {
    expect((await runCommands(names.map(write), [RESULTS], { files, now: NOW })).result).toBe(expected)
  })

  test('a retry is recognized by its command if its results do not show it', async () => {
    const unmarkedFiles = {
      ...files,
      'retry.txt': createRetry('pass', { args: { invocation_command: undefined } })
    }
    const runRetry = (suffix) =>
      runCommands([write('build'), write('retry') + suffix], [RESULTS], { files: unmarkedFiles, now: NOW })
    expect([(await runRetry(' # dbt retry')).result, (await runRetry('')).result]).toEqual(['go', 'no-go'])
  })

  test('a retry is skipped after a success, unless its line does more', async () => {
    const getResult = async (...commands) =>
      (await runCommands(commands, [RESULTS], { files, now: NOW })).result
    expect(await getResult(write('test'), 'false dbt retry')).toBe('go')
    expect(await getResult(write('test'), 'false dbt retry && true')).toBe('command failed')
    expect(await getResult(write('build'), 'false dbt retry')).toBe('command failed')
    expect(await getResult('true', 'false dbt retry')).toBe('command failed')
  })

  test('a later catalog adds the columns', async () => {
    const commands = [write('test'), `${write('docs')}; cp catalog.txt target/catalog.json`]
    const { result, report } = await runCommands(commands, [RESULTS], { files, now: NOW })
    expect([result, report.datasets.some(({ columns }) => columns)]).toEqual(['go', true])
  })
})

test('output is streamed, and kept out of a report on standard output', async () => {
  const command = 'cp pass.txt r.json; printf out; echo err >&2'
  expect((await runCommands([command])).stderr).toMatch(/out/)
  const { stdout, stderr } = await runCli(['check', 'r.json', '--run', command], { files: TEMPLATES })
  expect([stdout.startsWith('out\n'), stderr]).toEqual([true, 'dq-gate: running command 1 (cp)\nerr\n'])
})

test('no command starts if the settings are invalid', async () => {
  const { result, cwd } = await runCommands(['touch started'], ['r.json'], {
    files: { 'dq-gate.yml': 'typo: 1' }
  })
  expect([result, cwd.has('started')]).toEqual(['bad settings', false])
  expect((await runCli(['check', 'r.json', '--run', ''])).stderr).toContain('--run is empty')
})

test('ratchet runs the commands too', async () => {
  const { cwd } = await runCli(
    ['ratchet', 'r.json', '--reason', 'known', '--run', 'cp fail.txt r.json; exit 1'],
    {
      files: { 'fail.txt': [{ ...PASS, status: 'fail', failures: 2 }] }
    }
  )
  expect(cwd.read('dq-gate.ratchet.yml')).toContain('max_failures: 2')
})

test('the value of an option is never a request for help', async () => {
  const files = { 'r.json': TEMPLATES['fail.txt'] }
  expect((await runCli(['check', 'r.json', '--name', '-h'], { files })).code).toBe(1)
  expect((await runCli(['check', 'r.json', '--', '-h'], { files })).code).toBe(2)
  expect((await runCli(['check', '--partial', '-h'], { files })).stdout).toContain('Usage:')
})

describe('the environment of a command', () => {
  const files = { ...TEMPLATES, 'dq-gate.yml': { owners: { orders: { pagerduty_key_env: 'PD_ORDERS' } } } }
  const command = 'env > env.txt; cp pass.txt r.json'
  const env = { WAREHOUSE: 'dev', PD_ORDERS: 'LEAK-owner', DQ_GATE_PAGERDUTY_URL: 'http://127.0.0.1:9/' }

  test("lacks the action's inputs, the runtime tokens and the notifiers' secrets", async () => {
    const inputs = {
      run: command,
      results: 'r.json',
      'pagerduty-key': 'LEAK-key',
      'pagerduty-url': env.DQ_GATE_PAGERDUTY_URL
    }
    const secrets = { KEY_COPY: 'LEAK-key', ACTIONS_ID_TOKEN_REQUEST_TOKEN: 'LEAK-oidc' }
    const { cwd, code } = await runAction(inputs, { files, env: { ...env, ...secrets } })
    expect(code).toBe(0)
    expect(cwd.read('env.txt')).toMatch(/^WAREHOUSE=dev$/m)
    expect(cwd.read('env.txt')).not.toMatch(/LEAK|^INPUT_|^ACTIONS_RUNTIME/m)
  })

  test("lacks the command's notifier variables", async () => {
    const { cwd } = await runCommands([command], ['r.json', '--pull-request'], {
      files,
      env: { ...env, DQ_GATE_PAGERDUTY_KEY: 'LEAK-key' }
    })
    expect(cwd.read('env.txt')).toMatch(/^WAREHOUSE=dev$/m)
    expect(cwd.read('env.txt')).not.toContain('LEAK')
  })
})

test.each(['INT', 'TERM'])(
  'SIG%s reaches the engine, and blocks although the engine exits 0',
  async (signal) => {
    const cwd = createWorkspace({
      ...TEMPLATES,
      'engine.cjs': `process.on('SIG${signal}', () => { require('fs').copyFileSync('pass.txt', 'r.json'); process.exit(0) })
      setInterval(() => {}, 1000)
      process.kill(Number(process.argv[2]), 'SIG${signal}')`
    })
    const command = `"${process.execPath}" engine.cjs $PPID | cat`
    const { code, stdout } = await spawnCli(
      ['check', 'r.json', '--run', command, '--run', 'touch later', '--json', '-'],
      { cwd }
    )
    expect(getEvidenceBlockerNames(JSON.parse(stdout))).toEqual(['step cancelled'])
    expect([code, cwd.has('r.json'), cwd.has('later')]).toEqual([2, true, false])
  }
)
