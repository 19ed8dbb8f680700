import { execFile, execFileSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { promisify } from 'node:util'
import { memoizeByKey } from '../../src/util/memoize.ts'
import { createMemoryGoal, type Goal, printRow, type Sample } from './report.ts'

export const ROOT = join(import.meta.dirname, '../..')

/** A process to measure, from start to exit. */
export interface Command {
  label: string
  argv: string[]
  cwd?: string
  env?: Record<string, string>
  /** The expected exit code. Any other code aborts the benchmark. */
  exitCode?: number
  /** Runs, untimed, before each repeat. */
  prepare?: () => void
  /** The highest ratios to the baseline that meet the goal. */
  goal?: { time?: number; memory?: number }
  maxMemoryMib?: number
  /** Returns further goals, after the last run. */
  listGoals?: () => Goal[]
}

export const captureOutput = (command: string, ...args: string[]): string =>
  execFileSync(command, args, { cwd: ROOT, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] }).trim()

/** Node 24, which runs the action on GitHub. It is installed on first use. */
export const getNodePath = memoizeByKey<string, void>(() =>
  join(captureOutput('scripts/conda-env', 'node-24', 'nodejs=24'), 'node')
)

export const readVersion = (program: string): string =>
  /[\d.]+/.exec(execFileSync(program, ['--version']).toString())?.[0] ?? ''

const tempRoot = mkdtempSync(join(tmpdir(), 'dq-gate-bench-'))
process.on('exit', () => rmSync(tempRoot, { recursive: true, force: true }))

/** Creates a temporary directory. `files` maps paths to text, or to a value to write as JSON. */
export function createTempDirectory(files: Record<string, unknown> = {}): string {
  const directory = mkdtempSync(join(tempRoot, 'run-'))
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, name)), { recursive: true })
    writeFileSync(join(directory, name), typeof content === 'string' ? content : JSON.stringify(content))
  }
  return directory
}

export const createNodeCommand = (label: string, cwd: string, script: string): Command => ({
  label,
  cwd,
  argv: [getNodePath(), '-e', script]
})

export const createCliCommand = (label: string, cwd: string, args: string[], exitCode = 1): Command => ({
  label,
  cwd,
  exitCode,
  argv: [getNodePath(), join(ROOT, 'dist/cli/index.js'), 'check', ...args]
})

/** Runs the built action, with no token and no artifact unless `inputs` sets them. */
export function createActionCommand(
  label: string,
  cwd: string,
  inputs: Record<string, string>,
  exitCode = 1
): Command {
  const closedPortUrl = 'http://127.0.0.1:9'
  const runner = createTempDirectory()
  const [output, summary] = [join(runner, 'output'), join(runner, 'summary')]
  const inputVariables = Object.entries({ artifact: 'none', ...inputs }).map(([name, value]) => [
    `INPUT_${name.toUpperCase()}`,
    value
  ])
  return {
    label,
    cwd,
    exitCode,
    argv: [getNodePath(), join(ROOT, 'dist/action/index.js')],
    env: {
      GITHUB_API_URL: closedPortUrl,
      GITHUB_SERVER_URL: closedPortUrl,
      GITHUB_REPOSITORY: 'acme/shop',
      GITHUB_WORKSPACE: cwd,
      GITHUB_OUTPUT: output,
      GITHUB_STEP_SUMMARY: summary,
      RUNNER_TEMP: runner,
      ...(Object.fromEntries(inputVariables) as Record<string, string>)
    },
    prepare: () => {
      rmSync(runner, { recursive: true })
      mkdirSync(runner)
      for (const file of [output, summary]) writeFileSync(file, '')
    }
  }
}

export async function sampleCommand({
  label,
  argv,
  cwd,
  env,
  exitCode = 0,
  prepare
}: Command): Promise<Sample> {
  prepare?.()
  const options = { cwd, env: { PATH: process.env.PATH, HOME: tempRoot, ...env }, maxBuffer: 2 ** 28 }
  const { stdout, stderr } = await promisify(execFile)(
    'python3',
    [join(import.meta.dirname, 'wait4.py'), ...argv],
    options
  )
  const measured = JSON.parse(stdout) as Sample & { exitCode: number }
  if (measured.exitCode !== exitCode)
    throw new Error(
      `"${label}" exited with code ${measured.exitCode}, expected ${exitCode}.\n${stderr.slice(-2000)}`
    )
  return measured
}

const computeMedian = (values: number[]): number =>
  values.toSorted((a, b) => a - b)[values.length >> 1] ?? NaN

/** Returns the medians of interleaved runs, so that machine load affects all commands equally. Round 0 is a warm-up. */
async function measureCommands(commands: Command[], repeats: number): Promise<Sample[]> {
  const samples = commands.map((): Sample[] => [])
  for (let round = 0; round <= repeats; round++) {
    for (const [index, command] of commands.entries()) {
      const measured = await sampleCommand(command)
      if (round > 0) samples[index]?.push(measured)
    }
  }
  const getFieldMedian = (commandSamples: Sample[], field: keyof Sample): number =>
    computeMedian(commandSamples.map((sample) => sample[field]))
  return samples.map((commandSamples) => ({
    wall: getFieldMedian(commandSamples, 'wall'),
    cpu: getFieldMedian(commandSamples, 'cpu'),
    memory: getFieldMedian(commandSamples, 'memory')
  }))
}

/** Prints a row for each of `candidates`, with its ratios to `baseline`, which is measured in the same run. */
export async function compareCommands(
  title: string,
  baseline: Command,
  candidates: Command[],
  repeats = 5
): Promise<void> {
  const [base, ...samples] = (await measureCommands([baseline, ...candidates], repeats)) as [
    Sample,
    ...Sample[]
  ]
  for (const [index, sample] of samples.entries()) {
    const { label, goal = {}, maxMemoryMib, listGoals } = candidates[index] as Command
    const ratios = { time: sample.wall / base.wall, memory: sample.memory / base.memory }
    const goals = (['time', 'memory'] as const).flatMap((field) => {
      const limit = goal[field]
      return limit === undefined ? [] : { label: `${field} ${limit}x`, limit, value: ratios[field] }
    })
    if (maxMemoryMib) goals.push(createMemoryGoal(sample, maxMemoryMib))
    printRow(`${title}: ${label}`, sample, goals.concat(listGoals?.() ?? []), {
      ...base,
      label: baseline.label
    })
  }
}
