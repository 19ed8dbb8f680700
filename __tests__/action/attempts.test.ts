import { expect, test } from '@jest/globals'
import { runAction, runCli } from '../support/entry-points.ts'
import { startFakeGitHub } from '../support/fake-github.ts'
import { FAILING_RESULTS, PASSING_RESULTS } from '../support/records.ts'
import { createWorkspace } from '../support/workspace.ts'

const RESULTS = { go: PASSING_RESULTS, 'no-go': FAILING_RESULTS }

const runAttempt = (github, attempt, verdict, inputs) =>
  runAction(
    { name: 'data', results: 'checks.json', 'fail-on': 'never', 'github-token': '', ...inputs },
    { github, files: RESULTS[verdict], runId: 1, attempt }
  )

const mergeDownloads = (github) =>
  runCli(['check', 'reports'], {
    files: Object.fromEntries(
      github.listDownloads(1).map(({ name, files }) => [`reports/${name}/report.json`, files['report.json']])
    )
  })

test.each([
  ['a shard', { shard: '1/1' }, ['go', 'no-go'], 'dq-gate-data-shard-1-of-1', 1],
  ['a monorepo project or a fork', {}, ['no-go', 'go'], 'dq-gate-data', 0]
])(
  'the last attempt of %s decides, under the same artifact name',
  async (_, inputs, verdicts, name, code) => {
    const github = await startFakeGitHub()
    for (const [index, verdict] of verdicts.entries()) await runAttempt(github, index + 1, verdict, inputs)
    expect(github.artifacts).toMatchObject([{ name, attempt: 2 }])
    expect(await mergeDownloads(github)).toMatchObject({
      code,
      stdout: expect.stringMatching(code ? 'email_set' : 'verdict: GO')
    })
  }
)

test.concurrent("a re-run deletes every earlier report of its name, and no other job's", async () => {
  const github = await startFakeGitHub()
  for (const [name, runId, attempt] of [
    ['dq-gate-data', 1, 1],
    ['dq-gate-data', 1, 2],
    ['dq-gate-data-eu', 1, 1],
    ['dq-gate-data', 2, 1]
  ])
    github.addArtifact({ name, runId, attempt, files: { 'report.json': '{}' } })
  await runAttempt(github, 3, 'go')
  expect(github.artifacts).toMatchObject([{ name: 'dq-gate-data-eu' }, { runId: 2 }, { attempt: 3 }])
})

test.concurrent.each([
  ['no-go', 1],
  ['go', 0]
])(
  'a re-run with the verdict %s that cannot replace the earlier report exits with %i',
  async (verdict, code) => {
    const github = await startFakeGitHub()
    github.addArtifact({ name: 'dq-gate-data', runId: 1, files: { 'report.json': '{}' } })
    github.fail('POST */DeleteArtifact', { status: 403, body: { msg: 'denied' } })
    const step = await runAttempt(github, 2, verdict)
    expect(step).toMatchObject({ code, outputs: { verdict } })
    expect(step.errors.some((error) => error.includes("an earlier attempt's"))).toBe(code === 1)
  }
)

test.each([
  [
    'attempt 10 over attempt 9',
    [
      [1, 10, 'no-go'],
      [1, 9, 'go']
    ],
    'reports',
    1
  ],
  [
    'a fix in attempt 2',
    [
      [1, 1, 'no-go'],
      [1, 2, 'go']
    ],
    'reports',
    0
  ],
  [
    "a failed job, which attempt 1's no-go does not explain",
    [
      [1, 1, 'no-go'],
      [1, 2, 'go']
    ],
    'reports: failure',
    2
  ],
  [
    'two reports of one attempt',
    [
      [1, 2, 'go'],
      [1, 2, 'go']
    ],
    'reports',
    2
  ],
  [
    'attempts of different runs',
    [
      [1, 1, 'no-go'],
      [2, 2, 'go']
    ],
    'reports',
    2
  ]
])('merging several reports of one shard: %s', async (_, attempts, line, expectedCode) => {
  const cwd = createWorkspace()
  for (const [index, [runId, attempt, verdict]] of attempts.entries()) {
    cwd.write(RESULTS[verdict])
    const env = { GITHUB_RUN_ID: String(runId), GITHUB_RUN_ATTEMPT: String(attempt) }
    await runCli(['check', 'checks.json', '--shard', '1/1', '--json', `reports/${index}.json`], { cwd, env })
  }
  expect((await runCli(['check', line], { cwd })).code).toBe(expectedCode)
})

test.each([
  ['a shard of an earlier attempt', ['--shard', '1/1'], {}, 'failure', 2],
  ['a project of an earlier attempt', [], {}, 'failure', 2],
  ['a job of an earlier attempt', [], {}, 'success', 0],
  ['the same attempt', [], { GITHUB_RUN_ATTEMPT: '2' }, 'failure', 0],
  ['another run', [], { GITHUB_RUN_ID: '4' }, 'failure', 0],
  ['another repository', [], { GITHUB_REPOSITORY: 'acme/other' }, 'failure', 0],
  ['a shell', [], { GITHUB_RUN_ID: '' }, 'failure', 0]
])(
  'a tolerated no-go report from %s (%j, %j) with the outcome %s exits with %i',
  async (_, flags, reportEnv, outcome, expectedCode) => {
    const cwd = createWorkspace(FAILING_RESULTS)
    const env = { GITHUB_RUN_ID: '5', GITHUB_RUN_ATTEMPT: '1' }
    await runCli(['check', 'checks.json', ...flags, '--json', 'reports/1.json'], {
      cwd,
      env: { ...env, ...reportEnv }
    })
    await runCli(['ratchet', 'checks.json', '--reason', 'known'], { cwd })
    const { code, stdout } = await runCli(['check', `reports: ${outcome}`], {
      cwd,
      env: { ...env, GITHUB_RUN_ATTEMPT: '2' }
    })
    expect([code, stdout.includes('Rerun all jobs.')]).toEqual([expectedCode, expectedCode === 2])
  }
)
