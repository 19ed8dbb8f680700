import { expect, test } from '@jest/globals'
import { dump } from 'js-yaml'
import { runEngine } from './support/engine.ts'
import {
  createPassingCounts,
  getResultCounts,
  runGate,
  getRowCounts,
  getSortedFields
} from './support/gate.ts'
import { VALID_DATA, INVALID_ROWS, INVALID_DATA, createShopWorkspace } from './support/shop.ts'

const TIMEOUT_MS = 90_000
const AMOUNT = { type: 'range', column: 'amount_cents', min: 0 }
const CURRENCY = { type: 'accepted_values', column: 'currency', values: ['EUR', 'GBP', 'USD'] }

/** Runs a pipeline with a node for each table in `validations`, and gates its stories. */
async function runPipelineAndGate(data, validations, canRetry = true) {
  const cwd = createShopWorkspace(data)
  const nodes = Object.entries(validations).map(([name, validation]) => ({
    name,
    read: { connection: 'seeds', path: `raw_${name}.csv`, format: 'csv' },
    validation,
    write: { connection: 'lake', path: `${name}.csv`, format: 'csv', mode: 'overwrite' }
  }))
  cwd.write({
    'odibi.yaml': dump({
      project: 'shop',
      engine: 'pandas',
      connections: {
        seeds: { type: 'local', base_path: 'dbt/seeds' },
        lake: { type: 'local', base_path: 'lake' }
      },
      story: { connection: 'lake', path: 'stories' },
      system: { connection: 'lake', path: 'system' },
      pipelines: [{ pipeline: 'silver', nodes }]
    })
  })
  const result = await runEngine('odibi', ['odibi', 'run', 'odibi.yaml'], cwd.dir, {}, TIMEOUT_MS).catch(
    (error) => {
      if (!canRetry) throw error
    }
  )
  // The thread pool of the pyarrow version that Odibi installs can deadlock.
  if (!result) return runPipelineAndGate(data, validations, false)
  const { code, log } = result
  // Odibi sometimes aborts while Python shuts down, which leaves no exit code.
  return { log, report: await runGate(cwd, 'lake/stories', code ?? undefined) }
}

const VALIDATIONS = { orders: { tests: [AMOUNT] }, payments: { tests: [CURRENCY] } }

test('valid data is a go', async () => {
  const { report } = await runPipelineAndGate(VALID_DATA, VALIDATIONS)
  expect(getResultCounts(report)).toEqual(createPassingCounts(2))
  expect(getRowCounts(report)).toEqual({
    orders: VALID_DATA.orders.length,
    payments: VALID_DATA.payments.length
  })
})

test('the invalid rows block', async () => {
  const { log, report } = await runPipelineAndGate(INVALID_DATA, VALIDATIONS)
  expect(log).toContain(`'amount_cents' contains ${INVALID_ROWS.negativeAmount.length} values out of range`)
  expect(log).toContain("'currency' contains invalid values")
  expect(getSortedFields(report.blockers, 'subject', 'failures')).toEqual([
    ['orders.amount_cents', INVALID_ROWS.negativeAmount.length],
    ['payments.currency', undefined]
  ])
})

test("quarantined rows warn, and block where Odibi's own gate aborts", async () => {
  const buildQuarantineValidation = (name, check) => ({
    tests: [{ ...check, on_fail: 'quarantine' }],
    quarantine: { connection: 'lake', path: `quarantine/${name}` },
    gate: { require_pass_rate: 0.95 }
  })
  const { log, report } = await runPipelineAndGate(INVALID_DATA, {
    orders: buildQuarantineValidation('orders', AMOUNT),
    payments: buildQuarantineValidation('payments', CURRENCY)
  })
  expect(getSortedFields(report.warnings, 'subject', 'failures')).toEqual([
    ['orders', INVALID_ROWS.negativeAmount.length],
    ['payments', INVALID_ROWS.invalidCurrency.length]
  ])
  // Odibi divides by the rows that are left after quarantine.
  const failed = INVALID_ROWS.invalidCurrency.length
  const rate = `${(100 - (100 * failed) / (INVALID_DATA.payments.length - failed)).toFixed(1)}%`
  expect(log).toContain(`Pass rate: ${rate}`)
  expect(report.blockers).toMatchObject([{ subject: 'payments', message: expect.stringContaining(rate) }])
})
