import { existsSync, mkdirSync, statSync, writeFileSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { parseBooleanOption } from '../../config/options.ts'
import type { EngineStep } from '../../model/project.ts'
import { ConfigError } from '../../model/settings.ts'
import { detectProjects, listProjectReaders } from '../../readers/detect-projects.ts'
import { readRepositoryFiles } from '../../readers/repository-files.ts'
import { readText } from '../../util/files.ts'
import { quoteShellArgument } from '../../util/shell.ts'
import { parseArguments } from '../arguments.ts'
import type { CliEnvironment } from '../environment.ts'
import { printLines } from '../print.ts'
import { describeJobEdits, findEngineJobs } from './existing-workflows.ts'
import { POLICY_TEMPLATE } from './policy-template.ts'
import { formatRunLines, GATE_NAME, renderWorkflow } from './workflow-template.ts'

const WORKFLOW_PATH = '.github/workflows/dq-gate.yml'
const MACRO_OFFER =
  'Run "dq-gate init --dbt-macros" for a macro file that makes unique and accepted_values count rows, and reports the row count and columns of each model.'

/** Returns a status message. An existing file with the extension .yaml also counts as `path`. */
function createFileIfAbsent(cwd: string, path: string, text: string): string {
  const existingPath = [path, path.replace(/\.yml$/, '.yaml')].find((candidatePath) =>
    existsSync(join(cwd, candidatePath))
  )
  if (existingPath) return `${existingPath} already exists and was not modified.`
  mkdirSync(dirname(join(cwd, path)), { recursive: true })
  writeFileSync(join(cwd, path), text, { flag: 'wx' })
  return `Wrote ${path}.`
}

function detectDefaultBranch(cwd: string): string {
  const hasBranch = (name: string): boolean => existsSync(join(cwd, '.git/refs/heads', name))
  const remoteHead = join(cwd, '.git/refs/remotes/origin/HEAD')
  const remoteBranch = existsSync(remoteHead) ? /origin\/(.+)/.exec(readText(remoteHead))?.[1] : undefined
  return remoteBranch ?? (hasBranch('master') && !hasBranch('main') ? 'master' : 'main')
}

async function detectSteps({ cwd, env }: CliEnvironment, isSlim: boolean): Promise<EngineStep[]> {
  const readFile = (path: string): string | undefined =>
    existsSync(resolve(cwd, path)) && statSync(resolve(cwd, path)).isFile()
      ? readText(resolve(cwd, path))
      : undefined
  const steps = await detectProjects(readRepositoryFiles(cwd), { isSlim, env, readFile })
  if (steps.length === 0) {
    const engineNames = listProjectReaders().map(({ displayName }) => displayName)
    throw new ConfigError(
      `Found no supported project (${engineNames.join(', ')}), so no file was written. Run init in the root of the repository.`
    )
  }
  return steps
}

function writeMacroFiles(cwd: string, steps: EngineStep[]): string[] {
  return steps
    .flatMap(({ macroFile }) => macroFile ?? [])
    .flatMap(({ path, text, todo }) => [createFileIfAbsent(cwd, path, text), todo ?? []].flat())
}

function listWorkflowTodos(steps: EngineStep[]): string[] {
  const secretNames = new Set(
    steps
      .flatMap(({ env, baseCommitStep }) =>
        [env, baseCommitStep?.env].flatMap((env = {}) => Object.entries(env))
      )
      .flatMap(([name, value]) => (value.includes('secrets.') ? name : []))
  )
  return [
    ...steps.flatMap(({ todo }) => todo ?? []),
    secretNames.size > 0
      ? `Create the repository secrets ${[...secretNames].join(', ')}.`
      : 'Pass any warehouse credentials to the dq-gate step with "env".'
  ]
}

function formatRatchetCommand(steps: EngineStep[]): string {
  const commandArguments = [
    ...new Set(steps.map(({ results }) => results)),
    ...steps.flatMap((step) => formatRunLines(step)).flatMap((line) => ['--run', line])
  ]
  return `dq-gate ratchet ${commandArguments.map(quoteShellArgument).join(' ')} --reason 'known at rollout'`
}

/** The workflow omits the projects that an existing workflow runs on pull requests. */
function writeWorkflowAndPolicy(cwd: string, steps: EngineStep[]): string[] {
  const jobs = findEngineJobs(cwd, steps)
  const pullRequestJobs = jobs.filter(({ triggers }) => triggers.includes('pull_request'))
  const newSteps = steps.filter(
    (step) => !pullRequestJobs.some(({ matches }) => matches.some(({ engineStep }) => engineStep === step))
  )
  const hasNewSteps = newSteps.length > 0
  const jobIds = new Set([...pullRequestJobs.map(({ id }) => id), ...(hasNewSteps ? [GATE_NAME] : [])])
  const todos = new Set([
    ...(hasNewSteps ? listWorkflowTodos(newSteps) : []),
    ...(steps.some(({ macroFile }) => macroFile && !existsSync(join(cwd, macroFile.path)))
      ? [MACRO_OFFER]
      : []),
    `If checks already fail, tolerate their current counts with: ${formatRatchetCommand(steps)}`,
    ...[...jobIds].map(
      (id) => `After the first run on the default branch, make the job "${id}" a required check.`
    )
  ])
  return [
    `Found ${steps.map(({ title }) => title).join('; ')}.`,
    ...(hasNewSteps
      ? [createFileIfAbsent(cwd, WORKFLOW_PATH, renderWorkflow(newSteps, detectDefaultBranch(cwd)))]
      : []),
    createFileIfAbsent(cwd, 'dq-gate.yml', POLICY_TEMPLATE),
    ...jobs.flatMap((job) => ['', ...describeJobEdits(job)]),
    '',
    'Next:',
    ...[...todos].map((todo) => `  - ${todo}`)
  ]
}

export async function runInitCommand(args: string[], environment: CliEnvironment): Promise<number> {
  const { cwd, stdout } = environment
  const { flags, positionals } = parseArguments('init', args, {
    'dbt-macros': { type: 'boolean' },
    slim: { type: 'boolean' }
  })
  if (positionals.length > 0)
    throw new ConfigError('init takes no arguments. Run it in the root of the repository.')
  const steps = await detectSteps(environment, parseBooleanOption('slim', flags) ?? false)
  const dbtFlag = (['dbt-macros', 'slim'] as const).find((name) => parseBooleanOption(name, flags))
  if (dbtFlag && !steps.some(({ macroFile }) => macroFile))
    throw new ConfigError(`--${dbtFlag} needs a dbt project, but no dbt_project.yml was found.`)
  printLines(stdout, (dbtFlag === 'dbt-macros' ? writeMacroFiles : writeWorkflowAndPolicy)(cwd, steps))
  return 0
}
