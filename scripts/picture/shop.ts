import { cpSync, mkdtempDisposableSync, readFileSync, utimesSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { BaseCommit } from '../../src/model/base-commit.ts'
import type { Check } from '../../src/model/check.ts'
import type { CiContext } from '../../src/model/platform.ts'
import type { Report } from '../../src/model/report.ts'
import { runGate } from '../../src/pipeline/run.ts'
import { createRetryBudget } from '../../src/util/retry-budget.ts'
import { DAY } from '../../src/util/time.ts'

const SHOP = new URL('../../examples/shop/', import.meta.url)
const HISTORY_DAYS = 12

const POLICY = `datasets:
  orders: { row_count: { change_threshold: 0.5, warn_threshold: 0.2 } }
  payments: { row_count: { min: 50, change_threshold: 0.5 } }
`

/** By subject: the number of previous days on which the check failed, and its failure count. */
type PreviousFailures = Record<string, [days: number, failures: number]>

interface ShopScenario {
  policy?: string
  previousFailures?: PreviousFailures
  /** Applies only to the last run. */
  lastRunContext?: Partial<CiContext>
}

const PREVIOUS_FAILURES: PreviousFailures = {
  'payments.currency': [2, 3],
  'customers.email': [9, 5],
  'orders.status': [4, 6]
}

const BASE_FAILURES: PreviousFailures = {
  'customers.email': [9, 5],
  'orders.status': [4, 6],
  'orders.order_id': [9, 3],
  'orders.amount_cents': [9, 2]
}

function buildHistoricalCheck(
  daysAgo: number,
  previousFailures: PreviousFailures,
  { check_id, engine, name, subject = '', severity, status }: Check
): object {
  const [failingDays = 0, failures] = (status !== 'pass' && previousFailures[subject]) || []
  return {
    check_id,
    engine,
    name,
    subject,
    severity,
    ...(daysAgo <= failingDays ? { status, failures } : { status: 'pass' })
  }
}

/** Runs the gate on examples/shop, after `HISTORY_DAYS` synthetic daily runs have built a history. */
export async function buildShopReport({
  policy = POLICY,
  previousFailures = PREVIOUS_FAILURES,
  lastRunContext
}: ShopScenario = {}): Promise<Report> {
  using tempDirectory = mkdtempDisposableSync(join(tmpdir(), 'dq-gate-shop-'))
  const cwd = tempDirectory.path
  for (const directory of ['dbt', 'soda', 'results'])
    cpSync(new URL(directory, SHOP), join(cwd, directory), { recursive: true })
  const scan = JSON.parse(readFileSync(join(cwd, 'results/soda/scan.json'), 'utf8')) as {
    scanEndTimestamp: string
  }
  const now = Date.parse(scan.scanEndTimestamp) + 60_000
  const context = { cwd, now, retryBudget: createRetryBudget() }
  const { report: today } = await runGate({ results: 'results' }, context)

  writeFileSync(join(cwd, 'dq-gate.yml'), policy)
  for (let daysAgo = HISTORY_DAYS; daysAgo > 0; daysAgo--) {
    const checks = [...today.blockers, ...today.warnings, ...today.passed].map((check) =>
      buildHistoricalCheck(daysAgo, previousFailures, check)
    )
    const datasets = today.datasets.map(({ name, rows = 0 }) => ({
      name,
      rows: Math.round(rows * (1 - daysAgo / 50 + (daysAgo % 3) / 30))
    }))
    const runTime = new Date(now - daysAgo * DAY)
    writeFileSync(join(cwd, 'night.json'), JSON.stringify({ checks, datasets }))
    utimesSync(join(cwd, 'night.json'), runTime, runTime)
    await runGate(
      { results: 'night.json', state: 'state.json', 'fail-on': 'never' },
      { ...context, now: runTime.getTime() }
    )
  }
  const commit = '3f9c2ab'.padEnd(40, '0')
  return (
    await runGate({ results: 'results', state: 'state.json' }, { ...context, ...lastRunContext, commit })
  ).report
}

/** A pull request that changes the model `payments`. The failures of `customers` and `orders` are also on its base branch. */
export function buildPullRequestReport(): Promise<Report> {
  const policy = `only_new: true\n${POLICY}`
  const baseCommit: BaseCommit = {
    sha: 'b'.repeat(40),
    changedFiles: new Map([['dbt/models/payments.sql', 'modified']]),
    readFile: (path) => Promise.resolve(path === 'dq-gate.yml' ? policy : undefined),
    readVersions: () => Promise.resolve(new Map())
  }
  return buildShopReport({
    policy,
    previousFailures: BASE_FAILURES,
    lastRunContext: { isPullRequest: true, loadBaseCommit: () => Promise.resolve(baseCommit) }
  })
}

export const SHOP_LINKS = {
  runUrl: 'https://github.com/acme/shop/actions/runs/1',
  filesUrl: 'https://github.com/acme/shop/blob/3f9c2ab'
}
