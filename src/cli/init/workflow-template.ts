import { posix } from 'node:path'
import type { EngineStep } from '../../model/project.ts'
import { quoteShellArgument } from '../../util/shell.ts'

/** The id of the generated job, and the gate's `name`. */
export const GATE_NAME = 'data-quality'
export const PERMISSION_LINES = [
  'permissions:',
  '  contents: read',
  '  pull-requests: write # the comment',
  '  actions: read # the history'
]
const LATEST_PYTHON_MINOR_VERSION = 15

export const indentLines = (lines: string[], spaces = 2): string[] =>
  lines.map((line) => ' '.repeat(spaces) + line)

export const renderBlock = (key: string, lines: string[]): string[] => [`${key}: |`, ...indentLines(lines)]

function renderVariables(env: Record<string, string>): string[] {
  const lines = Object.entries(env).map(([name, value]) => `${name}: ${value}`)
  return lines.length > 0 ? ['env:', ...indentLines(lines)] : []
}

const renderStep = ([first, ...rest]: string[]): string[] => [`- ${first}`, ...indentLines(rest)]

/** Engines pin their dependencies differently, so each package list has an environment, unless there is only one. */
function getEnvironmentPath({ packages }: EngineStep, steps: EngineStep[]): string | undefined {
  const sharingSteps = steps.filter((step) => step.packages.join() === packages.join())
  return sharingSteps.length === steps.length ? undefined : `$RUNNER_TEMP/${sharingSteps[0]?.id}`
}

function renderInstallStep(steps: EngineStep[]): string[] {
  const commands = new Set(
    steps.flatMap((step) => {
      const path = getEnvironmentPath(step, steps)
      const install = `install ${step.packages.map(quoteShellArgument).join(' ')}`
      return path ? [`python -m venv "${path}"`, `"${path}/bin/pip" ${install}`] : `pip ${install}`
    })
  )
  return renderStep(renderBlock('run', [...commands]))
}

/** Returns the latest version that every step supports. */
const selectPythonVersion = (steps: EngineStep[]): string =>
  `3.${Math.min(LATEST_PYTHON_MINOR_VERSION, ...steps.flatMap((step) => step.maxPythonMinorVersion ?? []))}`

function formatPathPrefix(step: EngineStep, steps: EngineStep[]): string {
  const path = getEnvironmentPath(step, steps)
  return path ? `PATH="${path}/bin:$PATH" ` : ''
}

/** Each line of `run` has its own shell, so each repeats the directory and `pathPrefix`. */
export function formatRunLines({ workingDirectory, commands }: EngineStep, pathPrefix = ''): string[] {
  const directoryPrefix = workingDirectory ? `cd ${quoteShellArgument(workingDirectory)} && ` : ''
  return commands.map((command) => directoryPrefix + pathPrefix + command)
}

/** A pull request is checked out as a merge commit. Its first parent is the base, which `base.sha` can lag. */
function renderBaseCommitStep(step: EngineStep, steps: EngineStep[]): string[] {
  if (!step.baseCommitStep) return []
  const checkoutPath = `$RUNNER_TEMP/base-${step.id}`
  const pathPrefix = formatPathPrefix(step, steps)
  return renderStep([
    `name: ${JSON.stringify(`Parse the base commit for ${step.title}`)}`,
    "if: github.event_name == 'pull_request' || github.event_name == 'merge_group'",
    'continue-on-error: true # without the base commit, the whole project is built',
    ...renderVariables({
      BASE_COMMIT: "${{ github.event.merge_group.base_sha || 'HEAD^1' }}",
      ...step.baseCommitStep.env
    }),
    ...renderBlock('run', [
      `git worktree add --detach "${checkoutPath}" "$BASE_COMMIT"`,
      `cd ${posix.join(`"${checkoutPath}"`, quoteShellArgument(step.workingDirectory ?? '.'))}`,
      ...(pathPrefix ? [pathPrefix.trim()] : []),
      ...step.baseCommitStep.commands
    ])
  ])
}

const renderGateStep = (steps: EngineStep[]): string[] =>
  renderStep([
    'uses: org/dq-gate@v1',
    ...renderVariables(Object.fromEntries(steps.flatMap(({ env = {} }) => Object.entries(env)))),
    'with:',
    ...indentLines([
      `name: ${GATE_NAME}`,
      ...renderBlock(
        'run',
        steps.flatMap((step) => formatRunLines(step, formatPathPrefix(step, steps)))
      ),
      ...renderBlock('results', [...new Set(steps.map(({ results }) => results))])
    ])
  ])

export function renderWorkflow(steps: EngineStep[], branch: string): string {
  const baseCommitLines = steps.flatMap((step) => renderBaseCommitStep(step, steps))
  const stepLines = [
    '- uses: actions/checkout@v7',
    `  with: { persist-credentials: false${baseCommitLines.length > 0 ? ', fetch-depth: 0' : ''} }`,
    '- uses: actions/setup-python@v7',
    `  with: { python-version: "${selectPythonVersion(steps)}" }`,
    ...renderInstallStep(steps),
    ...baseCommitLines,
    ...renderGateStep(steps)
  ]
  return `name: Data quality

on:
  pull_request:
  merge_group:
  push: { branches: [${JSON.stringify(branch)}] }
  schedule: [{ cron: "17 3 * * *" }]
  workflow_dispatch:

${PERMISSION_LINES.join('\n')}

# Runs share one warehouse schema, so they are queued.
concurrency: { group: ${GATE_NAME}, queue: max }

jobs:
  ${GATE_NAME}:
    runs-on: ubuntu-latest
    steps:
${indentLines(stepLines, 6).join('\n')}
`
}
