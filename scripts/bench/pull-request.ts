import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { createPatch } from 'diff'
import { generateDbtProject, TESTS_PER_MODEL } from './dbt-project.ts'
import {
  type Command,
  compareCommands,
  createActionCommand,
  createTempDirectory,
  sampleCommand
} from './measure.ts'
import type { Goal } from './report.ts'

type Variables = Record<string, string>
type Event = { name: string; payload: unknown; env: Variables }
type DiffEntry = { filename: string; status: string; patch?: string }

interface FakeGitHub {
  changes: { files: DiffEntry[]; baseFiles: Record<string, string> }
  artifacts: unknown[]
  runs: Map<number, unknown>
  comments: { body: string }[]
  requests: () => unknown[]
  fail: (pattern: string, reply: object) => void
  close: () => void
}

interface Fakes {
  startFakeGitHub: () => Promise<FakeGitHub>
  getServiceVariables: (github: unknown, runId: number, attempt: number) => Variables
  createPullRequestEvent: () => Event
  createPushEvent: () => Event
  createWorkflowRun: (event: Event) => unknown
}

const MODEL_COUNT = 4000
const CHANGED_FILE_COUNT = 300
const CHANGED_PROPERTIES_FILE_COUNT = 50
const MODELS_PER_PROPERTIES_FILE = 5
const MAX_ADDED_REQUESTS = 8
const REPEATS = 7
const POLICY = 'only_new: true\nchanged_datasets: { require: [completeness] }\n'

const getPropertiesPath = (modelIndex: number): string =>
  `models/schema_${Math.floor(modelIndex / MODELS_PER_PROPERTIES_FILE)}.yml`

function formatPropertiesFile(firstIndex: number): string {
  const columns = Array.from(
    { length: TESTS_PER_MODEL },
    (_, index) => `      - name: column_${index}\n        data_tests: [not_null]\n`
  )
  const models = Array.from(
    { length: MODELS_PER_PROPERTIES_FILE },
    (_, offset) => `  - name: orders_${firstIndex + offset}\n    columns:\n${columns.join('')}`
  )
  return `models:\n${models.join('')}`
}

/** Distributes the models over properties files, and edits one model in each changed file. */
function writeChanges(directory: string): DiffEntry[] {
  const manifestPath = join(directory, 'manifest.json')
  const manifest = JSON.parse(readFileSync(manifestPath, 'utf8')) as { nodes: Record<string, Variables> }
  for (const [id, node] of Object.entries(manifest.nodes)) {
    const modelIndex = Number(/orders_(\d+)/.exec(id)?.[1])
    if (id.startsWith('test.')) node.original_file_path = getPropertiesPath(modelIndex)
    else
      Object.assign(node, {
        original_file_path: `models/orders_${modelIndex}.sql`,
        patch_path: `shop://${getPropertiesPath(modelIndex)}`
      })
  }
  writeFileSync(manifestPath, JSON.stringify(manifest))
  mkdirSync(join(directory, 'models'))
  for (let modelIndex = 0; modelIndex < MODEL_COUNT; modelIndex += MODELS_PER_PROPERTIES_FILE)
    writeFileSync(join(directory, getPropertiesPath(modelIndex)), formatPropertiesFile(modelIndex))
  writeFileSync(join(directory, 'dbt_project.yml'), 'name: shop\n')
  return Array.from({ length: CHANGED_FILE_COUNT }, (_, index) => {
    const modelIndex = index * 2 * MODELS_PER_PROPERTIES_FILE
    if (index >= CHANGED_PROPERTIES_FILE_COUNT)
      return { filename: `models/orders_${modelIndex}.sql`, status: 'modified' }
    const [filename, baseText] = [getPropertiesPath(modelIndex), formatPropertiesFile(modelIndex)]
    const text = baseText.replace('    columns:', '    config: { materialized: table }\n    columns:')
    writeFileSync(join(directory, filename), text)
    return { filename, status: 'modified', patch: createPatch('', baseText, text).replace(/^[^@]*/, '') }
  })
}

/** Compares a pull request whose base commit is unavailable, so that no lineage is read, with the same one when its changes are mapped. */
async function compareWithoutBase(
  directory: string,
  changedFiles: DiffEntry[],
  title: string,
  storeInputs: Variables
): Promise<void> {
  const modules = await Promise.all(
    ['fake-github', 'fake/runs', 'runner', 'events'].map(
      (name): Promise<object> => import(`../../__tests__/support/${name}.ts`)
    )
  )
  const fakes = Object.assign({}, ...modules) as Fakes
  function createCommand(
    label: string,
    config: string,
    github: FakeGitHub,
    event: Event,
    runId: number
  ): Command {
    const inputs = { results: 'run_results.json', 'max-age': 'off', name: 'shop', config, ...storeInputs }
    const exitCode = event.name === 'push' ? 1 : 0
    const command = createActionCommand(
      label,
      directory,
      { ...inputs, 'github-token': 'workflow-token' },
      exitCode
    )
    github.runs.set(runId, fakes.createWorkflowRun(event))
    const env = {
      ...command.env,
      ...event.env,
      ...fakes.getServiceVariables(github, runId, 1),
      GITHUB_RUN_ID: String(runId),
      GITHUB_EVENT_NAME: event.name,
      GITHUB_EVENT_PATH: join(createTempDirectory({ 'event.json': event.payload }), 'event.json')
    }
    return { ...command, env }
  }

  /** Runs the base branch once, which uploads the history, and returns the command for the pull request. */
  async function createScenario(
    label: string,
    config: string,
    files?: DiffEntry[]
  ): Promise<[Command, FakeGitHub]> {
    const github = await fakes.startFakeGitHub()
    if (files) Object.assign(github.changes, { files, baseFiles: { 'dq-gate.yml': 'only_new: true\n' } })
    else github.fail('GET */commits/*', { status: 404 })
    await sampleCommand(createCommand('history', 'baseline.yml', github, fakes.createPushEvent(), 1))
    const artifactCount = github.artifacts.length
    const command = createCommand(label, config, github, fakes.createPullRequestEvent(), 2)
    const prepare = (): void => {
      command.prepare?.()
      github.artifacts.length = artifactCount
    }
    return [{ ...command, prepare, goal: files && { time: 1.15 } }, github]
  }
  const [baseline, baselineGitHub] = await createScenario('base commit not read', 'baseline.yml')
  const scenarios = [
    await createScenario('300 changed files', 'dq-gate.yml', changedFiles),
    await createScenario(
      'one of them the policy',
      'dq-gate.yml',
      changedFiles.with(-1, { filename: 'dq-gate.yml', status: 'modified' })
    )
  ]
  const commands = scenarios.map(([command, github]): Command => {
    const listGoals = (): Goal[] => {
      if (!github.comments[0]?.body.includes('Changed datasets: '))
        throw new Error(`The comment of "${command.label}" lists no changed dataset.`)
      // The baseline makes one request for the commit. Each command runs once more than `REPEATS`, as a warm-up.
      const value = 1 + (github.requests().length - baselineGitHub.requests().length) / (REPEATS + 1)
      return [
        { label: `${MAX_ADDED_REQUESTS} added API calls (made ${value})`, limit: MAX_ADDED_REQUESTS, value }
      ]
    }
    return { ...command, listGoals }
  })
  await compareCommands(`A pull request on 4,000 models, ${title}`, baseline, commands, REPEATS)
  for (const [, github] of scenarios) github.close()
  baselineGitHub.close()
}

export async function measurePullRequest(): Promise<void> {
  const { directory } = generateDbtProject(MODEL_COUNT * TESTS_PER_MODEL)
  const changedFiles = writeChanges(directory)
  writeFileSync(join(directory, 'dq-gate.yml'), POLICY)
  writeFileSync(join(directory, 'baseline.yml'), 'only_new: true\n')
  await compareWithoutBase(directory, changedFiles, 'default path', { artifact: 'report' })
  await compareWithoutBase(directory, changedFiles, '`state` file and no artifact', { state: 'state.json' })
}
