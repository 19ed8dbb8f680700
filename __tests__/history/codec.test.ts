import { expect, test } from '@jest/globals'
import * as fc from 'fast-check'
import { decodeHistory, encodeHistory } from '../../src/history/codec.ts'
import { setUpNotifiers, MINUTE, OWNERS } from '../support/notifications.ts'
import { readFixture } from '../support/fixtures.ts'
import { DAY, getNightlyRunTime } from '../support/history.ts'

const createOptional = (arbitrary) => fc.option(arbitrary, { nil: undefined })
const createRecord = (fields) => fc.record(fields, { noNullPrototype: true })
const createShortArray = (arbitrary, minLength = 0) => fc.array(arbitrary, { minLength, maxLength: 4 })
const createDictionary = (key, value, minLength) =>
  createShortArray(fc.tuple(key, value), minLength).map(Object.fromEntries)

const text = fc.oneof(
  fc.constantFrom('', 'orders', '__proto__', '1,2', '\ud83d'),
  fc.string({ unit: 'binary' })
)
const count = fc.oneof(fc.nat(3), fc.maxSafeNat())
const time = fc.integer({ min: -1e13, max: 1e14 })
const source = text.map((file) => `custom:${file}`)

const check = createRecord({
  check_id: text,
  recentOutcomes: fc.stringMatching(/^[pwfe-]{1,10}$/),
  failures: createOptional(count),
  seenAt: time,
  passedAt: createOptional(time),
  failingSince: createOptional(time),
  runId: createOptional(count),
  engine: text,
  name: text,
  kind: fc.constantFrom('drift', 'other'),
  severity: fc.constantFrom('error', 'warn'),
  dataset: createOptional(text),
  column: createOptional(text),
  owner: createOptional(text),
  tags: createOptional(createShortArray(text, 1))
})
const measurement = fc.oneof(
  createRecord({ time, rows: count }),
  createRecord({ time, bySource: createDictionary(source, count, 1) }).map((entry) => ({
    ...entry,
    rows: Math.max(...Object.values(entry.bySource))
  }))
)
/** The codec truncates each time to the minute, except the newest. */
const truncateToMinutes = (rows) =>
  rows.map((entry, index) =>
    index < rows.length - 1 ? { ...entry, time: Math.floor(entry.time / MINUTE) * MINUTE } : entry
  )
const datasetHistory = createRecord({
  rows: createShortArray(measurement).map(truncateToMinutes),
  columns: createDictionary(
    source,
    createDictionary(
      text,
      createRecord({ type: createOptional(text), nullable: createOptional(fc.boolean()) })
    )
  ),
  seenAt: time,
  runId: createOptional(count)
})
const notifiedChecks = createShortArray(
  createRecord({
    id: text,
    category: fc.constantFrom('blockers', 'warnings', 'ratcheted', 'overridden'),
    owner: createOptional(text),
    evidence: createOptional(fc.constant(true))
  })
)
const alerts = createRecord({
  slack: createOptional(
    createRecord({ verdict: fc.constantFrom('go', 'no-go'), sent: time, checks: notifiedChecks })
  ),
  incidents: createOptional(
    createShortArray(
      createRecord({
        dedup_key: text,
        owner: createOptional(text),
        key_env: createOptional(text),
        sent: time,
        checks: notifiedChecks
      })
    )
  )
})
const history = createRecord({
  checks: createShortArray(check).map((checks) => new Map(checks.map((entry) => [entry.check_id, entry]))),
  datasets: createShortArray(fc.tuple(text, datasetHistory)).map((entries) => new Map(entries)),
  overrides: createShortArray(
    createRecord({ reason: text, by: text, time: text, lifted: createShortArray(text) })
  ),
  alerts: createOptional(alerts),
  digests: createRecord({ policy: text, ratchet: text }),
  time,
  runId: createOptional(count)
})

test('any history is unchanged by encoding and decoding', async () => {
  const encodeAndDecode = (entry) => decodeHistory(Buffer.from(encodeHistory(entry)).toString())
  await fc.assert(
    fc.property(history, (entry) => void expect(encodeAndDecode(entry)).toEqual(entry)),
    { seed: 4, numRuns: 200 }
  )
})

test('a version 1 history decodes with every field', () => {
  const { checks, datasets, ...rest } = decodeHistory(readFixture('history/v1.json'))
  expect({ checks: [...checks.values()], datasets: Object.fromEntries(datasets), ...rest }).toEqual(
    JSON.parse(readFixture('history/v1-opened.json'))
  )
})

test('a version 1 history supplies open incidents, notified failures, and the row count and column baselines', async () => {
  const { runGate, cwd, pagerDuty } = await setUpNotifiers(
    `${OWNERS}datasets: { visits: { schema: breaking, row_count: { change_threshold: 0.3 } } }`
  )
  const stored = readFixture('history/v1.json')
  cwd.write({ 'state.json': stored })
  const visits = { name: 'visits', rows: 100, columns: { id: 'integer' } }
  const checks = ['unique', 'balanced'].map((check_id) => ({ check_id, status: 'pass' }))
  cwd.write({ 'checks.json': { checks, datasets: [visits] } })
  const { report, slack } = await runGate(4 * DAY)
  expect(report.blockers.map(({ message }) => message)).toEqual([
    expect.stringContaining('on the previous 510;'),
    expect.stringContaining('was dropped')
  ])
  expect([slack.length, report.fixed.map(({ check_id }) => check_id)]).toEqual([1, ['balanced', 'unique']])
  const resolved = pagerDuty.requests().filter(({ body }) => body.event_action === 'resolve')
  expect(resolved.map(({ body }) => body.dedup_key).sort()).toEqual(
    JSON.parse(stored)
      .alerts.incidents.map(({ dedup_key }) => dedup_key)
      .sort()
  )
})

test('20,000 checks, all blocking and notified, on 4,000 tables with full series stay under 5 MB', () => {
  const createArray = (length, createItem) => Array.from({ length }, (_, index) => createItem(index))
  const getTableName = (index) => `fct_customer_orders_${index}`
  const getColumnName = (index) => `billing_address_${index}`
  const checks = createArray(20_000, (index) => ({
    check_id: `dbt.test.warehouse.not_null_${getTableName(index % 4000)}_${getColumnName(index % 500)}.${1e9 + index}`,
    recentOutcomes: 'pppppppfff',
    failures: index,
    seenAt: getNightlyRunTime(35),
    passedAt: getNightlyRunTime(32),
    failingSince: getNightlyRunTime(33),
    runId: 12_345_678_901,
    engine: 'dbt',
    name: 'not_null',
    kind: 'completeness',
    severity: 'error',
    dataset: getTableName(index % 4000),
    column: getColumnName(index % 500),
    owner: '@acme/orders',
    tags: ['finance', 'nightly']
  }))
  const datasets = createArray(4000, (index) => [
    getTableName(index),
    {
      rows: createArray(36, (day) => ({ time: getNightlyRunTime(day), rows: index * 1000 + day * index })),
      columns: {
        'dbt:target/run_results.json': Object.fromEntries(
          createArray(10, (offset) => [getColumnName((index + offset) % 500), { type: 'TEXT' }])
        )
      },
      seenAt: getNightlyRunTime(35)
    }
  ])
  const notifiedChecks = checks.map(({ check_id, owner }) => ({ id: check_id, category: 'blockers', owner }))
  const stored = encodeHistory({
    checks: new Map(checks.map((entry) => [entry.check_id, entry])),
    datasets: new Map(datasets),
    overrides: [],
    alerts: {
      slack: { verdict: 'no-go', sent: getNightlyRunTime(35), checks: notifiedChecks },
      incidents: [{ dedup_key: 'key', sent: getNightlyRunTime(35), checks: notifiedChecks.toReversed() }]
    },
    digests: { policy: '', ratchet: '' },
    time: getNightlyRunTime(35)
  })
  expect(Buffer.byteLength(stored)).toBeLessThan(5_000_000)
})
