import { stripVTControlCharacters } from 'node:util'
import { expect, test } from '@jest/globals'
import { SHOP_LINKS, buildShopReport } from '../../scripts/picture/shop.ts'
import { COMMENT_BYTES, renderMarkdown } from '../../src/reporters/markdown/index.ts'
import { renderTerminal } from '../../src/reporters/terminal.ts'
import { createDbtArtifacts, createFailedTest } from '../support/dbt-project.ts'
import { createDbtTarget, readFixture, runGateOnFiles } from '../support/fixtures.ts'
import { expectGolden } from '../support/golden.ts'
import { createOrdersResult, OVERRIDE, createProject, PULL_REQUEST, ROW_POLICY } from '../support/history.ts'
import { evaluateChecks, createRecord } from '../support/policy.ts'
import { PASSING_RESULTS } from '../support/records.ts'

const renderComment = (report, maxBytes = COMMENT_BYTES) =>
  renderMarkdown(report, { maxBytes, ...SHOP_LINKS })

const createNotNullCheck = (subject, failures, fields) =>
  createRecord(subject, failures > 0 ? 'fail' : 'pass', {
    name: 'not_null',
    failures,
    message: `${failures} rows have no value`,
    ...fields
  })

const SCENARIOS = {
  go: () => runGateOnFiles(PASSING_RESULTS),

  shop: buildShopReport,

  evidence: () =>
    runGateOnFiles(
      {
        'cut.json': readFixture('dbt/build.json').slice(0, 500),
        'scan.log': readFixture('soda/v3-pass.log')
      },
      'cut.json\nscan.log: failure\ngx/validations'
    ),

  'bad-policy': () => evaluateChecks([], 'rules:\n  - { match: { kind: uniqueness }, severity: eror }'),

  'downstream-impact': () =>
    runGateOnFiles(
      createDbtArtifacts({
        'model.shop.orders': { status: 'success' },
        'model.shop.revenue': { status: 'skipped', on: 'model.shop.orders' },
        'exposure.shop.board_pack': { on: 'model.shop.revenue' },
        ...createFailedTest('unique_orders_id', 'unique', 'orders', 'id', {
          relation_name: '"dwh"."audit"."unique_orders_id"'
        }),
        ...createFailedTest('not_null_revenue_day', 'not_null', 'revenue', 'day', {
          status: 'skipped',
          failures: null
        })
      })
    ),

  'long-names': () =>
    evaluateChecks([
      createNotNullCheck('stg_billing__subscription_items.subscription_item_id', 4, {
        name: 'expect_column_values_to_not_be_null',
        owner: '@acme/finance'
      })
    ]),

  ratchet: () =>
    evaluateChecks(
      [
        createNotNullCheck('orders.email', 12),
        createNotNullCheck('orders.phone', 9),
        createNotNullCheck('orders.zip', 2)
      ],
      '',
      {
        ratchet: [
          '- { check_id: orders.email, max_failures: 12, until: 2027-02-03, reason: backfill under way }',
          '- { check_id: orders.phone, max_failures: 5, until: 2027-02-03, reason: old form }',
          '- { check_id: orders.zip, max_failures: 2, until: 2026-12-31, reason: old form }'
        ].join('\n')
      }
    ),

  async history() {
    const shop = createProject(ROW_POLICY)
    const createResults = (rows, ...failures) =>
      createOrdersResult(
        rows,
        ...['id', 'email', 'phone', 'zip', 'city'].map((column, index) =>
          createNotNullCheck(`orders.${column}`, failures[index])
        )
      )
    await shop.evaluateResult(0, createResults(1000, 0, 2, 4, 2, 3), { 'fail-on': 'never' })
    await shop.evaluateResult(1, createResults(1010, 0, 2, 4, 0, 3), { 'fail-on': 'never' })
    await shop.evaluateResult(2, createResults(990, 0, 2, 4, 2, 3), { 'fail-on': 'never' })
    await shop.evaluateResult(3, createResults(1020, 0, 2, 4, 0, 3), { 'fail-on': 'never' })
    return shop.evaluateResult(4, createResults(400, 3, 8, 4, 2, 0))
  },

  async 'policy-relaxation'() {
    const shop = createProject()
    await shop.evaluateResult(
      0,
      createOrdersResult(1000, createNotNullCheck('orders.id', 0), createNotNullCheck('orders.email', 0))
    )
    return shop.evaluateResult(
      1,
      createOrdersResult(1000, createNotNullCheck('orders.email', 3, { severity: 'warn' })),
      PULL_REQUEST
    )
  },

  async override() {
    const shop = createProject(ROW_POLICY)
    await shop.evaluateResult(0, createOrdersResult(1000))
    return shop.evaluateResult(1, createOrdersResult(400), OVERRIDE)
  },

  repeats: () =>
    runGateOnFiles({
      'eu.json': [createNotNullCheck('orders.email', 12)],
      'us.json': [createNotNullCheck('orders.email', 3)],
      'apac.json': [createNotNullCheck('orders.email', 0)]
    }),

  'repeated-error'() {
    const errorResults = Array.from({ length: 50 }, (_, index) => ({
      unique_id: `test.shop.not_null_model_${index % 10}_c${index}.0123456789`,
      status: 'error',
      message: 'Database Error\n  permission denied for schema analytics'
    }))
    return runGateOnFiles(
      createDbtTarget('build', ({ result, manifest, row, node }) => {
        const failed = row('unique_')
        for (const [index, { unique_id }] of errorResults.entries())
          manifest.nodes[unique_id] = {
            ...node('not_null_'),
            unique_id,
            attached_node: `model.shop.model_${index % 10}`,
            column_name: `c${index}`,
            meta: { owner: index % 5 ? '@acme/orders' : '@acme/finance' }
          }
        result.results = [Object.assign(failed, { status: 'fail', failures: 2 }), ...errorResults]
      })
    )
  }
}

test.each(Object.keys(SCENARIOS))('the comment for %s', async (name) =>
  expectGolden(`${name}.md`, renderComment(await SCENARIOS[name]()))
)

test('a truncated comment keeps the blockers and counts the omitted checks', async () => {
  const createChecks = (dataset, fields) =>
    Array.from({ length: 40 }, (_, index) => createNotNullCheck(`${dataset}.c${index}`, 100 - index, fields))
  const report = await evaluateChecks([
    ...createChecks('orders', { owner: '@acme/orders' }),
    ...createChecks('items', { severity: 'warn' }),
    ...createChecks('old', { ratchet: true })
  ])
  const markdown = renderComment(report, 6000)
  expect(Buffer.byteLength(markdown)).toBeLessThanOrEqual(6000)
  expectGolden('truncated.md', markdown)
})

test('the terminal, wide and narrow', async () => {
  const report = await buildShopReport()
  expectGolden('shop.txt', renderTerminal(report))
  expectGolden('shop-narrow.txt', renderTerminal(report, { width: 100 }))
})

test('colour adds only styles to the terminal', async () => {
  const report = await SCENARIOS.override()
  const coloured = renderTerminal(report, { colour: true })
  expect(coloured).toContain('\x1b[1;32mData Quality Gate — verdict: GO')
  expect(stripVTControlCharacters(coloured)).toBe(renderTerminal(report))
})
