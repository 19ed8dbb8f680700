import { chmodSync, cpSync } from 'node:fs'
import { join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { beforeAll, expect, test } from '@jest/globals'
import { startFakeSlack } from '../support/fake-notifiers.ts'
import { CLI } from '../support/entry-points.ts'
import { ROOT } from '../support/process.ts'
import { createWorkspace } from '../support/workspace.ts'
import { runEngine, assertSuccess } from './support/engine.ts'

const FEED = 'landing/allocations.csv'

const home = createWorkspace({ 'bin/dq-gate': `#!/bin/sh\nexec '${process.execPath}' '${CLI}' "$@"\n` })
chmodSync(home.path('bin/dq-gate'), 0o755)
cpSync(join(ROOT, 'examples/airflow'), home.path('dags'), { recursive: true })

const runAirflow = (args, variables) =>
  runEngine('airflow', ['airflow', ...args], home.dir, {
    PATH: `${home.path('bin')}:${process.env.PATH}`,
    AIRFLOW_HOME: home.dir,
    AIRFLOW__CORE__LOAD_EXAMPLES: 'false',
    ...variables
  })

function queryDatabase(path, sql, ...values) {
  const database = new DatabaseSync(path, { readOnly: true })
  const rows = database.prepare(sql).all(...values)
  database.close()
  return rows
}

let day = 0

/** Runs the DAG on the example feed, transformed by `edit`. */
async function runDag(edit) {
  const [feedDirectory, slack] = [createWorkspace(), await startFakeSlack()]
  for (const path of ['dq-gate.yml', FEED])
    cpSync(join(ROOT, 'examples/vendor-feed', path), feedDirectory.path(path))
  feedDirectory.write({ [FEED]: edit(feedDirectory.read(FEED)) })
  const { code, log } = await runAirflow(['dags', 'test', 'vendor_feed', `2026-01-0${++day}`], {
    AIRFLOW_VAR_VENDOR_FEED_FOLDER: feedDirectory.dir,
    AIRFLOW_VAR_VENDOR_FEED_WEBHOOK_SECRET: slack.webhook
  })
  const tasks = queryDatabase(
    home.path('airflow.db'),
    'SELECT task_id, state FROM task_instance WHERE run_id = (SELECT run_id FROM dag_run ORDER BY id DESC)'
  )
  const getTaskIds = (expectedState) =>
    tasks.flatMap(({ task_id, state }) => (state === expectedState ? task_id : [])).sort()
  const loaded = feedDirectory.has('warehouse.db')
    ? queryDatabase(feedDirectory.path('warehouse.db'), 'SELECT * FROM allocations')
    : []
  return {
    code,
    log,
    succeeded: getTaskIds('success'),
    failed: getTaskIds('failed'),
    loadedRowCount: loaded.length,
    alertCount: slack.messages.length
  }
}

beforeAll(() => assertSuccess(runAirflow(['db', 'migrate'])))

test('with only rows to quarantine, the clean rows are promoted', async () => {
  expect(await runDag((feed) => feed.replace('pending', 'final'))).toMatchObject({
    code: 0,
    succeeded: ['promote_clean_rows', 'run_gate', 'select_branch'],
    loadedRowCount: 46,
    alertCount: 0
  })
})

test('a warning is alerted, and the load continues', async () => {
  expect(await runDag((feed) => feed)).toMatchObject({
    code: 0,
    succeeded: ['alert_and_continue', 'promote_clean_rows', 'run_gate', 'select_branch'],
    loadedRowCount: 46,
    alertCount: 1
  })
})

test.each([
  ['returned no-go', (feed) => feed.replace('62.5', '60')],
  ['could not evaluate its inputs', (feed) => feed.split('\n')[0]]
])('when the gate %s, the run stops', async (reason, edit) => {
  expect(await runDag(edit)).toMatchObject({
    code: 1,
    log: expect.stringContaining(`The gate ${reason}.`),
    succeeded: ['run_gate', 'select_branch'],
    failed: ['fail_run'],
    loadedRowCount: 0
  })
})
