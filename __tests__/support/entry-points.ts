import { join } from 'node:path'
import { main } from '../../src/cli/main.ts'
import { createPullRequestEvent } from './events.ts'
import { startFakeGitHub, REPOSITORY } from './fake-github.ts'
import { createWorkflowRun } from './fake/runs.ts'
import { executeProcess, ROOT } from './process.ts'
import { ACTION, getInputVariables, parseCommands, parseOutputs, getServiceVariables } from './runner.ts'
import { createWorkspace, touchResultFiles } from './workspace.ts'

export const CLI = join(ROOT, 'dist/cli/index.js')

/**
 * Runs the command in this process, in `cwd` (a workspace) or in a new workspace that contains `files`.
 * The command sees only the variables in `env`. Its clock is `now`, or the time from `getClockVariables`.
 */
export async function runCli(
  args,
  { files, cwd = createWorkspace(files), env = {}, now, ...overrides } = {}
) {
  touchResultFiles(cwd.dir, now ?? Number(env.TEST_NOW))
  const output = { stdout: '', stderr: '' }
  const createStream = (name) => ({ write: (text) => (output[name] += text) })
  const code = await main(args, {
    cwd: cwd.dir,
    env,
    stdout: createStream('stdout'),
    stderr: createStream('stderr'),
    now: now ?? Number(env.TEST_NOW ?? Date.now()),
    ...overrides
  })
  return { code, ...output, cwd }
}

/** Like `runCli`, but starts the bundle in a child process: for signals, preloads, pipes and the bundle itself. */
export async function spawnCli(args, { files, cwd = createWorkspace(files), env } = {}) {
  touchResultFiles(cwd.dir, Number(env?.TEST_NOW))
  return { ...(await executeProcess(process.execPath, [CLI, ...args], { cwd: cwd.dir, env })), cwd }
}

/** The variables that start a process's clock at `time`. */
export const getClockVariables = (time) => ({
  NODE_OPTIONS: `--import=${new URL('clock.js', import.meta.url)}`,
  TEST_NOW: String(time)
})

const spawnActionBundle = (options) =>
  executeProcess(process.execPath, [join(ROOT, ACTION.runs.main)], options)

let lastRunId = 100

/**
 * Runs the built action as the runner starts it, in `cwd` (a workspace) or a new one that contains `files`.
 * By default it is a new workflow run on a pull request, against a new fake GitHub.
 */
export async function runAction(inputs, options = {}) {
  const {
    files,
    cwd = createWorkspace(files),
    github = await startFakeGitHub(),
    event = createPullRequestEvent()
  } = options
  const { runId = ++lastRunId, attempt = 1, job = 'gate', step = '__acme_dq-gate', matrix = null } = options
  github.runs.set(runId, createWorkflowRun(event))
  const runner = createWorkspace({ 'event.json': event.payload, output: '', summary: '' })
  const env = {
    CI: 'true',
    GITHUB_ACTIONS: 'true',
    GITHUB_ACTION: step,
    GITHUB_ACTOR: 'octocat',
    GITHUB_EVENT_NAME: event.name,
    GITHUB_EVENT_PATH: runner.path('event.json'),
    GITHUB_JOB: job,
    GITHUB_OUTPUT: runner.path('output'),
    GITHUB_REPOSITORY_ID: '1',
    GITHUB_RUN_ATTEMPT: String(attempt),
    GITHUB_RUN_ID: String(runId),
    GITHUB_STEP_SUMMARY: runner.path('summary'),
    GITHUB_WORKFLOW: 'Data',
    GITHUB_WORKFLOW_REF: `${REPOSITORY}/.github/workflows/data.yml@${event.env.GITHUB_REF}`,
    GITHUB_WORKSPACE: cwd.dir,
    RUNNER_TEMP: runner.dir,
    ...event.env,
    ...getServiceVariables(github, runId, attempt),
    ...getInputVariables(inputs, matrix),
    ...options.env
  }
  touchResultFiles(cwd.dir, Number(env.TEST_NOW))
  const result = await (options.execute ?? spawnActionBundle)({ cwd: cwd.dir, env })

  const outputs = parseOutputs(runner.read('output'))
  const commands = parseCommands(`${result.stdout}\n${result.stderr}`)
  const getMessages = (kind) => commands.filter(({ name }) => name === kind).map(({ message }) => message)
  return {
    ...result,
    cwd,
    github,
    runId,
    outputs,
    commands,
    errors: getMessages('error'),
    warnings: getMessages('warning'),
    notices: getMessages('notice'),
    summary: runner.read('summary'),
    report: outputs['report-json'] && JSON.parse(runner.read(outputs['report-json']))
  }
}
