import { execFileSync } from 'node:child_process'
import { copyFileSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { type DbtProject, generateDbtProject } from './dbt-project.ts'
import {
  createActionCommand,
  createCliCommand,
  type Command,
  compareCommands,
  createNodeCommand,
  readVersion,
  sampleCommand
} from './measure.ts'

type Options = Record<string, string>

const FILES = ['run_results.json', 'manifest.json']

const createDbtActionCommand = (label: string, cwd: string, options: Options = {}): Command =>
  createActionCommand(label, cwd, { results: 'run_results.json', 'max-age': 'off', ...options })

const createDbtCliCommand = (label: string, cwd: string, options: Options = {}): Command =>
  createCliCommand(label, cwd, [
    'run_results.json',
    '--max-age=off',
    ...Object.entries(options).map(([name, value]) => `--${name}=${value}`)
  ])

/** Bypasses a version manager's shim, whose startup time would inflate the baseline. */
const findPythonPath = (): string =>
  execFileSync('python3', ['-c', 'import sys; print(sys.executable)']).toString().trim()

export async function measureStartup(): Promise<void> {
  const { directory } = generateDbtProject(250)
  const gateCommands = [
    { ...createDbtActionCommand('action', directory), goal: { time: 2.1 } },
    { ...createDbtCliCommand('CLI', directory), goal: { time: 1.7 } },
    {
      ...createDbtCliCommand('CLI, first run, with an empty compile cache', directory),
      env: { XDG_CACHE_HOME: join(directory, 'cache') },
      prepare: () => rmSync(join(directory, 'cache'), { recursive: true, force: true })
    }
  ]
  const baseline = createNodeCommand('`node -e 0`', directory, '0')
  await compareCommands('250 dbt tests', baseline, gateCommands, 21)

  // Builds of Node differ severalfold in their own start-up time, so the ratio depends on the build.
  const useCurrentNode = (command: Command): Command => ({
    ...command,
    argv: command.argv.with(0, process.execPath)
  })
  await compareCommands(
    `250 dbt tests on Node ${process.versions.node}`,
    useCurrentNode(baseline),
    [useCurrentNode(createDbtCliCommand('CLI', directory))],
    21
  )
}

async function compareWithJsonParsing({ directory }: DbtProject): Promise<void> {
  const title = `20,000 dbt tests, ${Math.round(statSync(join(directory, 'manifest.json')).size / 1e6)} MB manifest`
  const createGateCommands = (goal: Command['goal']): Command[] =>
    [createDbtActionCommand('action', directory), createDbtCliCommand('CLI', directory)].map((command) => ({
      ...command,
      goal
    }))
  const parseScript = `globalThis.parsed = ${JSON.stringify(FILES)}.map((file) => JSON.parse(fs.readFileSync(file, 'utf8')))`
  await compareCommands(
    title,
    createNodeCommand('read and JSON.parse', directory, parseScript),
    createGateCommands({ time: 1.35, memory: 1.35 })
  )
  const loadScript = `import json; parsed = [json.load(open(file, encoding="utf-8")) for file in ${JSON.stringify(FILES)}]`
  await compareCommands(
    title,
    {
      label: `json.load of Python ${readVersion(findPythonPath())}`,
      cwd: directory,
      argv: [findPythonPath(), '-c', loadScript]
    },
    createGateCommands({ time: 0.45 })
  )
}

function writePolicy({ directory, testIds }: DbtProject): string {
  const matches = [
    (index: number) => `dataset: orders_${index}`,
    (index: number) => `dataset: "orders_${index}*", column: column_1`,
    (index: number) => `check_id: "dbt.test.shop.not_null_orders_${index}_*"`,
    (index: number) => `kind: completeness, name: [not_null, unique], dataset: "*_${index}"`,
    (index: number) => `tag: team_${index}`
  ]
  const effects = ['severity: warn', 'owner: "@acme/orders"', 'min_pass_rate: 0.99']
  const rules = Array.from(
    { length: 200 },
    (_, index) => `  - { match: { ${matches[index % 5]?.(index)} }, ${effects[index % 3]} }`
  )
  // Half of the failures, so that some still block; the rest are entries of checks that pass.
  const ratcheted = testIds.filter((_, index) => index % 100 === 49 || index % 10 === 0).slice(0, 2000)
  const entries = ratcheted.map(
    (id) => `- { check_id: ${id}, max_failures: 5, until: 2099-01-01, reason: backfill under way }`
  )
  mkdirSync(join(directory, 'policy'))
  writeFileSync(join(directory, 'policy/dq-gate.yml'), `rules:\n${rules.join('\n')}\n`)
  writeFileSync(join(directory, 'policy/dq-gate.ratchet.yml'), `${entries.join('\n')}\n`)
  return 'policy/dq-gate.yml'
}

/** Writes a history from a previous run of the same tests, and returns a function that restores it. */
async function writeHistory(directory: string): Promise<() => void> {
  const results = join(directory, 'run_results.json')
  const text = readFileSync(results, 'utf8')
  const subtractDay = (time: string): string => new Date(Date.parse(time) - 24 * 3600 * 1000).toISOString()
  writeFileSync(results, text.replace(/(?<="generated_at":")[^"]+/, subtractDay))
  await sampleCommand(createDbtCliCommand('first run', directory, { state: 'earlier.json' }))
  writeFileSync(results, text)
  return () => copyFileSync(join(directory, 'earlier.json'), join(directory, 'state.json'))
}

async function measurePolicyAndHistory(project: DbtProject): Promise<void> {
  const { directory } = project
  const config = writePolicy(project)
  const restoreHistory = await writeHistory(directory)
  const goal = { time: 1.25 }
  for (const [entryPoint, createCommand] of Object.entries({
    action: createDbtActionCommand,
    CLI: createDbtCliCommand
  })) {
    const withHistory = createCommand('with history', directory, { state: 'state.json' })
    await compareCommands(
      `20,000 dbt tests through the ${entryPoint}`,
      createCommand('no policy, no history', directory),
      [
        { ...createCommand('200 rules, 2,000 ratchet entries', directory, { config }), goal },
        {
          ...withHistory,
          goal,
          prepare: () => [restoreHistory, withHistory.prepare].forEach((step) => step?.())
        }
      ]
    )
  }
}

async function measureLineage(): Promise<void> {
  const [withoutLineage, withLineage] = [false, true].map(
    (lineage) => generateDbtProject(20_000, { failEvery: 10, lineage }).directory
  ) as [string, string]
  const title = '2,000 blockers in 4,000 models through the action'
  await compareCommands(title, createDbtActionCommand('no lineage in the manifest', withoutLineage), [
    { ...createDbtActionCommand('with lineage', withLineage), goal: { time: 1.1 } }
  ])
}

export async function measureDbt(): Promise<void> {
  const project = generateDbtProject(20_000)
  await compareWithJsonParsing(project)
  await measurePolicyAndHistory(project)
  await measureLineage()
}
