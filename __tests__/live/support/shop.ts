import { cpSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import Papa from 'papaparse'
import { ROOT } from '../../support/process.ts'
import { createWorkspace } from '../../support/workspace.ts'
import { runEngine, assertSuccess } from './engine.ts'

const EXAMPLE = join(ROOT, 'examples/shop')
const getSeedPath = (table) => `dbt/seeds/raw_${table}.csv`
const readSeed = (table) =>
  Papa.parse(readFileSync(join(EXAMPLE, getSeedPath(table)), 'utf8'), {
    header: true,
    dynamicTyping: true,
    skipEmptyLines: true
  }).data

export const INVALID_DATA = {
  customers: readSeed('customers'),
  orders: readSeed('orders'),
  payments: readSeed('payments')
}

/** Computes the expected invalid rows independently of every engine. */
function findInvalidRows({ customers, orders, payments }) {
  const ids = orders.map((order) => order.order_id)
  return {
    missingEmail: customers.filter(({ email }) => email === null),
    duplicateId: orders.filter(({ order_id }, index) => ids.indexOf(order_id) !== index),
    negativeAmount: orders.filter(({ amount_cents }) => amount_cents < 0),
    invalidStatus: orders.filter(
      ({ status }) => !['placed', 'shipped', 'delivered', 'returned'].includes(status)
    ),
    orphanPayment: payments.filter(({ order_id }) => !ids.includes(order_id)),
    invalidCurrency: payments.filter(({ currency }) => !['EUR', 'GBP', 'USD'].includes(currency))
  }
}

export const INVALID_ROWS = findInvalidRows(INVALID_DATA)

/** Returns `INVALID_DATA` without its invalid rows and the rows that reference them. */
function removeInvalidRows() {
  const invalidRows = new Set(Object.values(INVALID_ROWS).flat())
  const selectValidRows = (table, column, parents) =>
    INVALID_DATA[table].filter(
      (row) => !invalidRows.has(row) && (!parents || parents.some((parent) => parent[column] === row[column]))
    )
  const customers = selectValidRows('customers')
  const orders = selectValidRows('orders', 'customer_id', customers)
  return { customers, orders, payments: selectValidRows('payments', 'order_id', orders) }
}

export const VALID_DATA = removeInvalidRows()

/** Matches the invalid cell values that cannot also occur in a report as a count, a time or a label. */
export const CELL_VALUE_PATTERN = new RegExp(
  [
    'EURO',
    'customer\\d+@',
    ...INVALID_ROWS.negativeAmount.map(({ amount_cents }) => `[ ("[]${amount_cents}\\b`)
  ].join('|')
)

/** Copies projects/`name` into `cwd`. */
export function copyProject(name, cwd = createWorkspace()) {
  cpSync(join(ROOT, '__tests__/live/projects', name), cwd.dir, { recursive: true })
  return cwd
}

/** Copies examples/shop without its results, and writes `data` to its seeds. */
export function createShopWorkspace(data) {
  const cwd = createWorkspace({ '.build/.keep': '' })
  const filter = (path) => !/[\\/](target|logs)$/.test(path)
  for (const directory of ['dbt', 'gx', 'soda'])
    cpSync(join(EXAMPLE, directory), cwd.path(directory), { recursive: true, filter })
  for (const [table, rows] of Object.entries(data)) cwd.write({ [getSeedPath(table)]: Papa.unparse(rows) })
  return cwd
}

/** Also loads the seeds with the DuckDB of the engine `name`, because the file format differs between releases. */
export async function createShopDatabase(name, data) {
  const cwd = createShopWorkspace(data)
  const types = "auto_type_candidates = ['integer', 'date', 'varchar']"
  const sql = Object.keys(data).map(
    (table) => `create table ${table} as from read_csv('${getSeedPath(table)}', ${types})`
  )
  const load = 'import duckdb, sys; duckdb.connect(".build/shop.duckdb").execute(sys.argv[1]).close()'
  await assertSuccess(runEngine(name, ['python', '-c', load, sql.join(';')], cwd.dir))
  return cwd
}
