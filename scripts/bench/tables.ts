import { execFileSync } from 'node:child_process'
import { readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { computePseudoRandom, getFileSizeMb, getRowDate, writeCsv } from './data-generators.ts'
import {
  captureOutput,
  type Command,
  compareCommands,
  createCliCommand,
  createTempDirectory,
  sampleCommand
} from './measure.ts'
import { createMemoryGoal, printRow } from './report.ts'
import { DUCKDB_PROGRAM, GX_PROGRAM, PANDERA_PROGRAM, PARQUET_WRITER_PROGRAM } from './table-baselines.ts'

const HEADER = 'order_id,customer_id,amount,status,email,ordered_on'
const STATUSES = ['pending', 'shipped', 'completed']
/** Each test fails one row in this many, and `unique` two. */
const FAILURE_INTERVAL = 1000
const MAX_QUARANTINE_MIB = 300

const TESTS = [
  { type: 'not_null', columns: ['customer_id'] },
  { type: 'unique', columns: ['order_id'] },
  { type: 'range', column: 'amount', min: 0, max: 10000 },
  { type: 'accepted_values', column: 'status', values: STATUSES },
  { type: 'regex', column: 'email', pattern: '^[^@]+@[^@]+$' }
]

function formatOrder(row: number, hasNegativeAmount = row % FAILURE_INTERVAL === 1): string {
  const failureIndex = row % FAILURE_INTERVAL
  const customer = Math.floor(computePseudoRandom(row, 1) * 50_000)
  return [
    `A${failureIndex === 900 ? row - 400 : row}`,
    failureIndex === 3 ? '' : customer,
    hasNegativeAmount ? '-1.00' : (computePseudoRandom(row, 2) * 500).toFixed(2),
    failureIndex === 2 ? 'lost' : STATUSES[row % 3],
    `c${customer}${failureIndex === 4 ? '.' : '@'}example.com`,
    getRowDate(row)
  ].join()
}

/** A gate that fails for another reason has the same exit code, so its counts are verified as the baselines' are. */
async function createVerifiedGate(directory: string, path: string, failureCount: number): Promise<Command> {
  const cwd = createTempDirectory({
    'dq-gate.yml': { files: [{ path: join(directory, path), tests: TESTS }] }
  })
  await sampleCommand(createCliCommand('CLI', cwd, ['--json', 'report.json']))
  const { blockers } = JSON.parse(readFileSync(join(cwd, 'report.json'), 'utf8')) as {
    blockers: { failures: number }[]
  }
  const counts = blockers.map(({ failures }) => failures / failureCount).sort()
  if (counts.join() !== '1,1,1,1,2')
    throw new Error(`Unexpected blockers in ${path}: ${JSON.stringify(blockers)}`)
  return createCliCommand('CLI', cwd, [])
}

async function measureFiveTests(rowCount: number, panderaGoal: number, repeats: number): Promise<void> {
  const directory = createTempDirectory()
  const failureCount = rowCount / FAILURE_INTERVAL
  const createPythonCommand = (
    label: string,
    environment: string,
    program: string,
    path: string
  ): Command => ({
    label,
    cwd: directory,
    argv: [
      join(captureOutput('scripts/engine-env', environment), 'python'),
      '-c',
      program,
      path,
      `${failureCount}`
    ],
    env: { GX_ANALYTICS_ENABLED: 'false' }
  })
  writeCsv(join(directory, 'orders.csv'), HEADER, rowCount, formatOrder)
  const python = join(captureOutput('scripts/engine-env', 'benchmark'), 'python')
  execFileSync(python, ['-c', PARQUET_WRITER_PROGRAM], { cwd: directory })

  for (const path of ['orders.csv', 'orders.parquet']) {
    const gate = await createVerifiedGate(directory, path, failureCount)
    const title = `${path}: ${rowCount.toLocaleString('en')} rows, ${getFileSizeMb(join(directory, path))} MB, five tests`
    const compareWith = (baseline: Command, goal: Command['goal']): Promise<void> =>
      compareCommands(title, baseline, [{ ...gate, goal }], repeats)
    const isCsv = path.endsWith('.csv')
    if (isCsv)
      await compareWith(createPythonCommand('DuckDB', 'benchmark', DUCKDB_PROGRAM, path), { time: 1.5 })
    await compareWith(createPythonCommand('pandera on polars', 'benchmark', PANDERA_PROGRAM, path), {
      time: panderaGoal
    })
    if (isCsv && rowCount === 1_000_000)
      await compareWith(createPythonCommand('GX on pandas', 'gx', GX_PROGRAM, path), { time: 0.5, memory: 1 })
  }
  rmSync(directory, { recursive: true })
}

async function measureQuarantine(): Promise<void> {
  const tests = TESTS.map((test) => ({ ...test, on_fail: 'quarantine' }))
  const entry = { path: 'orders.csv', publish: 'site/orders.csv', quarantine: 'rejected.csv', tests }
  const directory = createTempDirectory({ 'dq-gate.yml': { files: [entry] } })
  writeCsv(join(directory, 'orders.csv'), HEADER, 2_000_000, (row) => formatOrder(row, row % 3 === 0))
  const sample = await sampleCommand(createCliCommand('CLI', directory, [], 0))
  const title = `Quarantining a third of 2,000,000 rows into ${getFileSizeMb(join(directory, entry.quarantine))} MB: CLI`
  printRow(title, sample, [createMemoryGoal(sample, MAX_QUARANTINE_MIB)])
}

export async function measureTables(): Promise<void> {
  await measureFiveTests(1_000_000, 0.333, 3)
  await measureQuarantine()
}

export const measureLargeTables = (): Promise<void> => measureFiveTests(10_000_000, 0.5, 3)
