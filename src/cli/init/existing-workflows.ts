import { globSync } from 'node:fs'
import { join, posix } from 'node:path'
import type { EngineStep } from '../../model/project.ts'
import { parseYamlObject } from '../../readers/shared/project-files.ts'
import { readText } from '../../util/files.ts'
import { compareText } from '../../util/format.ts'
import { type JsonObject, toObject, toText } from '../../util/json.ts'
import { GATE_NAME, indentLines, PERMISSION_LINES, renderBlock } from './workflow-template.ts'

/** A workflow step that runs the project of `engineStep`. */
interface StepMatch {
  engineStep: EngineStep
  index: number
  id?: string
  label: string
  /** Undefined if the command writes no result file. */
  results?: string
}

/** A job of an existing workflow that runs at least one detected project. */
export interface EngineJob {
  path: string
  id: string
  triggers: string[]
  hasGate: boolean
  matches: StepMatch[]
}

const REQUIRED_TRIGGERS = ['pull_request', 'merge_group', 'push']

const isGateStep = (step: JsonObject): boolean =>
  /\/dq-gate@/.test(toText(step.uses) ?? '') || /\bdq-gate check\b/.test(toText(step.run) ?? '')

/** Returns the lines of the step's script or of the gate's `run` input, without comments. */
const listCommands = (step: JsonObject): string[] =>
  (toText(step.run ?? toObject(step.with).run) ?? '')
    .replace(/\\\r?\n/g, ' ')
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => !/^(#|echo )/.test(line))

function resolveResults(engineStep: EngineStep, command: string, directory: string): string | undefined {
  const { outputPattern, outputFileName = '', hasDefaultOutput } = engineStep.invocation
  const output = outputPattern?.exec(command)?.[1]
  if (output === undefined) return hasDefaultOutput ? engineStep.results : undefined
  const baseDirectory = posix.isAbsolute(output) ? '' : (engineStep.workingDirectory ?? directory)
  return posix.join(baseDirectory, output, outputFileName)
}

/** `isAmbiguous`: another project has the same command, so the step must also name this project's path. */
function matchStep(
  engineStep: EngineStep,
  steps: JsonObject[],
  defaultDirectory: string,
  isAmbiguous: boolean
): StepMatch | undefined {
  const { pattern, sourcePath = '' } = engineStep.invocation
  const matches = steps.flatMap((step, index): StepMatch | [] => {
    const commands = listCommands(step)
    const directory = toText(step['working-directory']) ?? defaultDirectory
    const paths = [directory, ...commands.flatMap((line) => line.split(/[\s"'=;&]+/))]
      .filter(Boolean)
      .flatMap((path) => [posix.join(path, '.'), posix.join(directory, path, '.')])
    const command = commands.findLast((line) => pattern.test(line))
    if (command === undefined || (isAmbiguous && !paths.includes(sourcePath))) return []
    const results = resolveResults(engineStep, command, directory)
    // The command may contain a credential, so the label is the step's name or position.
    const label = step.name ? JSON.stringify(step.name) : String(index + 1)
    return { engineStep, index, id: toText(step.id), label, results }
  })
  return matches.at(-1)
}

const getDefaultDirectory = (parent: JsonObject): string | undefined =>
  toText(toObject(toObject(parent.defaults).run)['working-directory'])

export function findEngineJobs(cwd: string, engineSteps: EngineStep[]): EngineJob[] {
  const stepsByPattern = Map.groupBy(engineSteps, ({ invocation }) => invocation.pattern.source)
  const names = globSync('*.{yml,yaml}', { cwd: join(cwd, '.github/workflows') })
  return names.sort(compareText).flatMap((name) => {
    const path = `.github/workflows/${name}`
    const workflow = parseYamlObject(readText(join(cwd, path)))
    const triggers = [workflow.on].flat().flatMap((on) => toText(on) ?? Object.keys(toObject(on)))
    return Object.entries(toObject(workflow.jobs)).flatMap(([id, value]) => {
      const job = toObject(value)
      const steps = [job.steps].flat().map(toObject)
      const directory = getDefaultDirectory(job) ?? getDefaultDirectory(workflow) ?? '.'
      const matches = [...stepsByPattern.values()].flatMap((group) =>
        group.flatMap((engineStep) => matchStep(engineStep, steps, directory, group.length > 1) ?? [])
      )
      return matches.length > 0 ? { path, id, triggers, hasGate: steps.some(isGateStep), matches } : []
    })
  })
}

/** Returns the edits that add the gate to `job`. */
export function describeJobEdits({ path, id, triggers, hasGate, matches }: EngineJob): string[] {
  if (hasGate) return [`The job "${id}" in ${path} already runs dq-gate.`]
  const matchGroups = [...Map.groupBy(matches, ({ index }) => index).values()]
  const stepEdits: string[] = []
  const resultLines = new Set<string>()
  for (const [first, ...others] of matchGroups) {
    if (!first) continue
    const stepId = first.id ?? first.engineStep.id
    stepEdits.push(
      `On step ${first.label}, set ${first.id ? '' : `"id: ${stepId}" and `}"continue-on-error: true".`
    )
    for (const { engineStep, results } of [first, ...others]) {
      if (!results) stepEdits.push(`Make it write its results, as in: ${engineStep.commands.at(-1)}`)
      resultLines.add(`${results ?? engineStep.results}: \${{ steps.${stepId}.outcome }}`)
    }
  }
  const missingTriggers = triggers.includes('pull_request')
    ? REQUIRED_TRIGGERS.filter((trigger) => !triggers.includes(trigger))
    : []
  const gateLines = [
    '- uses: org/dq-gate@v1',
    '  if: ${{ !cancelled() }}',
    '  with:',
    `    name: ${GATE_NAME}-${posix.parse(path).name}-${id}`,
    ...indentLines(renderBlock('results', [...resultLines]), 4)
  ]
  return [
    `The job "${id}" in ${path} already runs ${matches.map(({ engineStep }) => engineStep.title).join('; ')}.`,
    ...stepEdits,
    'Then add this step directly after it:',
    '',
    ...indentLines(gateLines, 6),
    '',
    'Give the job these permissions:',
    '',
    ...indentLines(PERMISSION_LINES, 4),
    '',
    ...(missingTriggers.length > 0
      ? [`Add to "on": ${missingTriggers.join(', ')}. Only a run on the base branch saves the history.`]
      : [])
  ]
}
