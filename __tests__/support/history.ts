import { decodeHistory } from '../../src/history/codec.ts'
import { runGate } from '../../src/pipeline/run.ts'
import { createWorkspace, touchResultFiles } from './workspace.ts'

export const DAY = 86_400_000

/** The time of a nightly run. Day 0 is a Monday. */
export const getNightlyRunTime = (day) => Date.parse('2027-01-04T03:00:00Z') + Math.round(day * DAY)

const LOAD_CHECK = { check_id: 'orders.loaded', subject: 'orders', status: 'pass' }

/** A custom result with no timestamp. `measurement` is the row count of orders, or its dataset fields. */
export const createOrdersResult = (measurement, ...checks) => ({
  checks: [LOAD_CHECK, ...checks],
  datasets: [{ name: 'orders', ...(typeof measurement === 'number' ? { rows: measurement } : measurement) }]
})

/** A GX result with the row count of orders, dated `day`. */
export const createGxRowCountResult = (day, rows, success = true) => ({
  success,
  suite_name: 'volume',
  meta: {
    validation_time: new Date(getNightlyRunTime(day)).toISOString(),
    active_batch_definition: { data_asset_name: 'orders' }
  },
  results: [
    {
      success,
      expectation_config: { type: 'expect_table_row_count_to_be_between', kwargs: { min_value: 0 } },
      result: { observed_value: rows }
    }
  ]
})

export const ROW_POLICY =
  'datasets: { orders: { row_count: { change_threshold: 0.3, warn_threshold: 0.1 } } }'

/**
 * A project that stores its history in the file `state`. `evaluateFiles(day, files, options)` evaluates exactly `files`,
 * one minute after the nightly run time of `day`. `evaluateResult` does the same for the content of one file.
 */
export function createProject(policy = '', state = 'state.json') {
  const cwd = createWorkspace({ 'dq-gate.yml': policy })
  async function evaluateFiles(day, files, { isPullRequest, runId, ...options } = {}) {
    cwd.write(files)
    const results = Object.keys(files).filter((name) => !/(manifest|catalog)\.json$|\.yml$/.test(name))
    const context = {
      cwd: cwd.dir,
      now: getNightlyRunTime(day) + 60_000,
      actor: 'octocat',
      isPullRequest,
      isMerged: !isPullRequest,
      runId
    }
    touchResultFiles(cwd.dir, context.now)
    const { report, exitCode } = await runGate({ results: results.join('\n'), state, ...options }, context)
    return { ...JSON.parse(JSON.stringify(report)), exitCode }
  }
  return {
    cwd,
    evaluateFiles,
    evaluateResult: (day, content, options) => evaluateFiles(day, { 'out.json': content }, options),
    readHistory: () => decodeHistory(cwd.read(state))
  }
}

export const PULL_REQUEST = { isPullRequest: true }
export const OVERRIDE = { 'override-reason': 'Archived the old orders' }

export const getCheckIds = (records) => records.map(({ check_id }) => check_id)
export const getRowCounts = (readHistory, name = 'orders') =>
  readHistory.datasets.get(name).rows.map(({ rows }) => rows)

/** Returns go, warn or no-go. */
export const getVerdictLevel = ({ verdict, warning_count }) =>
  verdict === 'go' && warning_count > 0 ? 'warn' : verdict

/** Returns the text of the state file after one run. */
export async function createStoredHistory(day, content, options) {
  const { evaluateResult, cwd } = createProject()
  await evaluateResult(day, content, options)
  return cwd.read('state.json')
}

/** Each entry: a description, a function that corrupts the state file, and the expected part of the error message. */
export const HISTORY_CORRUPTIONS = [
  ['truncated', (text) => text.slice(0, 100), 'is cut off'],
  ['empty', () => '', 'is empty'],
  ['unrelated JSON', () => '{"name": "shop"}', 'not a dq-gate history'],
  ['invalid under the schema', (text) => text.replace('"checks":[', '"checks":[7,'), 'is damaged'],
  ['missing an intern table', (text) => text.replace(/"words":\[.*?\]/, '"words":[]'), 'is damaged'],
  ['of a newer version', (text) => text.replace('"schema_version":1', '"schema_version":2'), 'newer dq-gate']
]
