import { DatabaseSync } from 'node:sqlite'
import { join } from 'node:path'
import { expect, test } from '@jest/globals'
import { assertSuccess, runEngine } from './support/engine.ts'
import { createPassingCounts, getResultCounts, getSortedFields, runGate } from './support/gate.ts'
import { copyProject, createShopWorkspace, INVALID_DATA, INVALID_ROWS, VALID_DATA } from './support/shop.ts'

const DBT_TEST_COUNT = 11

/** Writes the events to the directory `events`: to one file if `isAppending`, or else to one file each. */
function runDbt(cwd, isAppending, ...args) {
  cwd.write({ 'events/.keep': '' })
  return runEngine('openlineage', ['dbt-ol', ...args], cwd.path('dbt'), {
    PATH: `${join(process.env.ENGINES, 'openlineage/bin')}:${process.env.PATH}`,
    OPENLINEAGE__TRANSPORT__TYPE: 'file',
    OPENLINEAGE__TRANSPORT__LOG_FILE_PATH: cwd.path(isAppending ? 'events/dbt.jsonl' : 'events/dbt'),
    OPENLINEAGE__TRANSPORT__APPEND: String(isAppending)
  })
}

test('dbt-ol on valid data is a go, with one file per event', async () => {
  const cwd = createShopWorkspace(VALID_DATA)
  const { code } = await runDbt(cwd, false, 'build')
  expect(getResultCounts(await runGate(cwd, 'events', code))).toEqual(createPassingCounts(DBT_TEST_COUNT))
})

test('dbt-ol with structured logs finds the invalid rows, and reports the skipped test', async () => {
  const cwd = createShopWorkspace(INVALID_DATA)
  const { code } = await runDbt(cwd, true, '--consume-structured-logs', 'build')
  const { blockers, warnings, skipped } = await runGate(cwd, 'events', code)
  expect(blockers).toContainEqual(
    expect.objectContaining({ name: 'unique', column: 'order_id', status: 'fail', unit: 'values' })
  )
  expect(getSortedFields(warnings, 'column', 'failures')).toEqual([
    ['email', INVALID_ROWS.missingEmail.length]
  ])
  expect(skipped).toContainEqual(expect.objectContaining({ column: 'order_date' }))
})

test("the newest run of Airflow's SQL check decides", async () => {
  const cwd = copyProject('openlineage-airflow')
  const runAirflow = (...args) =>
    runEngine('openlineage-airflow', ['airflow', ...args], cwd.dir, {
      AIRFLOW_HOME: cwd.dir,
      AIRFLOW__CORE__LOAD_EXAMPLES: 'false',
      AIRFLOW_CONN_SHOP: JSON.stringify({ conn_type: 'sqlite', host: cwd.path('shop.db') }),
      AIRFLOW__OPENLINEAGE__TRANSPORT: JSON.stringify({
        type: 'file',
        log_file_path: cwd.path('events.jsonl'),
        append: true
      })
    })
  async function runDagAndGate({ orders }) {
    const database = new DatabaseSync(cwd.path('shop.db'))
    database.exec('DROP TABLE IF EXISTS orders; CREATE TABLE orders (order_id INT, amount_cents INT)')
    for (const { order_id, amount_cents } of orders)
      database.prepare('INSERT INTO orders VALUES (?, ?)').run(order_id, amount_cents)
    database.close()
    const { code } = await runAirflow('dags', 'test', 'shop')
    return runGate(cwd, 'events.jsonl', code)
  }
  await assertSuccess(runAirflow('db', 'migrate'))
  expect(getSortedFields((await runDagAndGate(INVALID_DATA)).blockers, 'subject', 'status')).toEqual([
    ['orders.amount_cents', 'fail']
  ])
  expect(getResultCounts(await runDagAndGate(VALID_DATA))).toEqual(createPassingCounts(2))
})
