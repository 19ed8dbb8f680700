import { expect, test } from '@jest/globals'
import { createSimilarNameFinder } from '../../src/evaluation/datasets/similar-names.ts'
import { createProject, getCheckIds, getRowCounts, OVERRIDE } from '../support/history.ts'
import { evaluateChecks, getMessages } from '../support/policy.ts'

const ALIASES = ['main.FCT_orders', 'orders_asset']
const createCheck = (check_id, dataset, kind, fields) => ({
  check_id,
  dataset,
  kind,
  status: 'pass',
  ...fields
})
const CHECKS = [
  createCheck('a', 'orders', 'uniqueness'),
  createCheck('b', 'main.fct_orders', 'freshness'),
  createCheck('c', 'orders_asset', 'volume')
]
const REQUIRE = ['uniqueness', 'freshness', 'volume']

test('aliases join the names and keep the check ids', async () => {
  const { verdict, passed } = await evaluateChecks(CHECKS, {
    datasets: { orders: { aliases: ALIASES, require: REQUIRE } }
  })
  expect([
    verdict,
    passed.slice(0, 3).map((check) => [check.check_id, check.dataset, check.original_dataset])
  ]).toEqual([
    'go',
    [
      ['a', 'orders', undefined],
      ['b', 'orders', 'main.fct_orders'],
      ['c', 'orders', 'orders_asset']
    ]
  ])
})

test('an unmet require names the near matches that have the kind', async () => {
  const { blockers } = await evaluateChecks(CHECKS, {
    datasets: { orders: { require: ['freshness', 'logic'] } }
  })
  expect(getMessages(blockers)).toEqual([
    expect.stringContaining(
      'A freshness check ran on main.fct_orders; add any name of this dataset to its "aliases"'
    ),
    'No logic check ran, and one is required. Add one to an engine (dq-gate.yml:1)'
  ])
})

test.each([
  ['custom', false],
  ['soda', true]
])('under a glob, a similar dataset of the engine %s is suggested: %s', async (engine, isSuggested) => {
  const checks = [CHECKS[0], { ...CHECKS[1], engine }]
  const { blockers } = await evaluateChecks(checks, { datasets: { '*': { require: ['freshness'] } } })
  expect(getMessages(blockers).map((message) => message.includes('aliases'))).toEqual([isSuggested])
})

test('similar names share whole words', () => {
  const findSimilarNames = createSimilarNameFinder([
    'orders',
    'order',
    'db.orders',
    'borders',
    'order_items',
    'orderitems'
  ])
  expect(findSimilarNames('orders')).toEqual(['db.orders', 'order', 'order_items'])
  expect(findSimilarNames('shop.order_items')).toEqual(['order', 'order_items', 'orderitems', 'orders'])
})

test('a rule or a glob that matches an alias still applies', async () => {
  const { blockers } = await evaluateChecks([{ ...CHECKS[1], status: 'warn' }], {
    datasets: { orders: { aliases: ALIASES }, 'main.*': { require: ['logic'] } },
    rules: [{ match: { dataset: 'main.fct_orders' }, severity: 'error' }]
  })
  expect(getCheckIds(blockers).sort()).toEqual(['b', 'gate.require_logic.orders'])
})

const createResult = (rows) => ({ checks: [CHECKS[2]], datasets: [{ name: 'orders_asset', rows }] })
const DRIFT = { '*': { row_count: { change_threshold: 0.2 } } }
const ALIAS_POLICY = { datasets: { ...DRIFT, orders: { aliases: 'orders_asset' } } }

test('a new alias keeps the baseline, and is accepted by expected_changes and override-scope', async () => {
  const { evaluateResult, readHistory, cwd } = createProject({ datasets: DRIFT })
  await evaluateResult(0, createResult(2000))
  cwd.write({ 'dq-gate.yml': ALIAS_POLICY })
  expect(getCheckIds((await evaluateResult(1, createResult(3))).blockers)).toEqual([
    'gate.row_count_change.orders'
  ])
  await evaluateResult(2, createResult(2001))
  expect([[...readHistory().datasets.keys()], getRowCounts(readHistory())]).toEqual([
    ['orders'],
    [2000, 2001]
  ])
  expect(
    (await evaluateResult(3, createResult(900), { ...OVERRIDE, 'override-scope': 'orders_asset' })).verdict
  ).toBe('go')
  const entry = { dataset: 'orders_asset', rows: 400, until: '2027-02-01', reason: 'archived' }
  cwd.write({ 'dq-gate.yml': { ...ALIAS_POLICY, expected_changes: [entry] } })
  expect((await evaluateResult(4, createResult(400))).verdict).toBe('go')
})

test("a merging job applies its own aliases to the engine's names", async () => {
  const report = await createProject(ALIAS_POLICY).evaluateResult(0, createResult(2000))
  const { passed, datasets } = await createProject('{}').evaluateFiles(0, { 'report.json': report })
  expect([report.datasets[0].name, datasets[0].name, passed[0].dataset]).toEqual([
    'orders',
    'orders_asset',
    'orders_asset'
  ])
})

test.each([
  [{ 'a*': { aliases: 'b' } }, '"aliases" joins exact names, but "a*" is a glob. Write each name.'],
  [{ a: { aliases: ['b*'] } }, '"aliases" joins exact names, but "b*" is a glob. Write each name.'],
  [
    { a: { aliases: ['B'] }, b: {} },
    'the alias "B" has an entry in "datasets". Keep one entry for each dataset.'
  ],
  [{ a: { aliases: ['c'] }, b: { aliases: ['C'] } }, '"C" is already an alias of "a". Keep one.']
])('rejects %j', async (datasets, message) => {
  expect(getMessages((await evaluateChecks(CHECKS, { datasets })).blockers)).toEqual([
    `dq-gate.yml:1: ${message}`
  ])
})
