import { describe, expect, test } from '@jest/globals'
import { buildLocationUrl } from '../../src/reporters/details.ts'
import { createDbtArtifacts, createFailedTest } from '../support/dbt-project.ts'
import { readFixture, runGateOnFiles, runGateInDirectory } from '../support/fixtures.ts'
import { createWorkspace } from '../support/workspace.ts'

const SCHEMA = `# Saved on Windows
models:
  - name: customers
    columns:
      - name: id
        tests: [unique] # customers
  - name: orders
    data_tests:
      - dbt_utils.expression_is_true: # positive
          arguments: { expression: total > 0 }
      - dbt_utils.expression_is_true: # shipped
          arguments: { expression: shipped_at > placed_at }
    columns:
      - name: ID
        data_tests:
          - not_null # not null
          - unique # orders
      - name: status
        data_tests:
          - accepted_values: # open
              values: [open, paid]
          - accepted_values: # own name
              name: orders.status.known
              values: [open, paid]
  - name: payments
    versions:
      - v: 1
      - v: 2
        columns:
          - name: id
            data_tests: [unique] # version
sources:
  - name: raw
    tables:
      - name: events
        columns:
          - name: id
            data_tests: [unique] # source
`
const PROJECT = {
  'dbt_project.yml': 'name: shop',
  'models/schema.yml': `\ufeff${SCHEMA.replaceAll('\n', '\r\n')}`
}
const UNIQUE = createFailedTest('unique_orders_id', 'unique', 'orders', 'id')

const findCommentLine = (comment) => SCHEMA.split('\n').findIndex((line) => line.endsWith(`# ${comment}`)) + 1
const prefixPaths = (directory, files) =>
  Object.fromEntries(Object.entries(files).map(([name, content]) => [`${directory}/${name}`, content]))
const getFirstBlocker = async (files, results) => (await runGateOnFiles(files, results)).blockers[0]

describe('a dbt test', () => {
  test.each([
    ['customers', createFailedTest('unique_customers_id', 'unique', 'customers', 'id')],
    ['orders', UNIQUE],
    ['not null', createFailedTest('not_null_orders_id', 'not_null', 'orders', 'id')],
    [
      'positive',
      createFailedTest('dbt_utils_expression_is_true_orders_total_0', 'expression_is_true', 'orders')
    ],
    [
      'shipped',
      createFailedTest(
        'dbt_utils_expression_is_true_orders_shipped_at_placed_at',
        'expression_is_true',
        'orders'
      )
    ],
    [
      'open',
      createFailedTest('accepted_values_orders_status__open__paid', 'accepted_values', 'orders', 'status')
    ],
    ['own name', createFailedTest('orders.status.known', 'accepted_values', 'orders', 'status')],
    ['version', createFailedTest('unique_payments_v2_id', 'unique', 'payments.v2', 'id')],
    [
      'source',
      createFailedTest('source_unique_raw_events_id', 'unique', '', 'id', { on: 'source.shop.raw.events' })
    ]
  ])('is found on the line marked "%s"', async (comment, node) => {
    const { location } = await getFirstBlocker({ ...PROJECT, ...createDbtArtifacts(node) }, 'target')
    expect(location).toEqual({ file: 'models/schema.yml', line: findCommentLine(comment) })
  })

  test('that is singular is at line 1 of its file', async () => {
    const run = createDbtArtifacts({
      'test.shop.no_gaps': { status: 'fail', failures: 1, file: 'tests\\no_gaps.sql' }
    })
    const { location } = await getFirstBlocker(
      { ...PROJECT, ...run, 'tests/no_gaps.sql': 'select 1' },
      'target'
    )
    expect(location).toEqual({ file: 'tests/no_gaps.sql', line: 1 })
  })

  test.each([
    ['invalid', { 'models/schema.yml': 'models: [' }],
    ['not checked out', {}]
  ])('whose YAML is %s has its file and no line', async (_, files) => {
    const { location } = await getFirstBlocker({ ...files, ...createDbtArtifacts(UNIQUE) }, 'target')
    expect(location).toEqual({ file: 'models/schema.yml' })
  })

  test("of an installed package is not resolved to the project's file of the same name", async () => {
    const run = createDbtArtifacts({ 'test.stripe.unique_orders_id.0123456789': Object.values(UNIQUE)[0] })
    const { location, rerun } = await getFirstBlocker(
      prefixPaths('dwh', { ...PROJECT, ...run }),
      'dwh/target'
    )
    expect([location, rerun]).toEqual([undefined, 'dbt test --select unique_orders_id --project-dir dwh'])
  })
})

describe('a Soda check', () => {
  test('in a v3 log is found under its own dataset', async () => {
    const checks = [
      'checks for orders_archive:',
      '  - row_count same as customers',
      'checks for orders:',
      '  - row_count same as customers',
      '  - values in (customer_id) must exist in customers (id)'
    ]
    const files = {
      'scan.log': readFixture('soda/v3-cross.log'),
      'soda/reference-cross.yml': checks.join('\n')
    }
    const { blockers } = await runGateOnFiles(files, 'scan.log')
    expect(Object.fromEntries(blockers.map(({ name, location }) => [name, location]))).toEqual({
      'row_count same as customers': { file: 'soda/reference-cross.yml', line: 4 },
      'values in (customer_id) must exist in customers (id)': { file: 'soda/reference-cross.yml', line: 5 }
    })
  })

  test('in a v4 contract is found under its column', async () => {
    const contract = [
      'columns:',
      '  - name: id',
      '    checks:',
      '      - missing:',
      '      - duplicate:',
      '  - name: status',
      '    checks:',
      '      - invalid:'
    ]
    const files = { 'scan.log': readFixture('soda/v4-fail.log'), 'contracts/fail.yml': contract.join('\n') }
    const { blockers } = await runGateOnFiles(files, 'scan.log')
    expect(Object.fromEntries(blockers.map(({ column, location }) => [column, location]))).toEqual({
      id: { file: 'contracts/fail.yml', line: 5 },
      status: { file: 'contracts/fail.yml', line: 8 }
    })
  })
})

test("a data file's test is found in the policy", async () => {
  const policy =
    'files:\n  - path: a.csv\n    tests:\n      - { type: not_null, columns: [id] }\n      - { type: unique, columns: [id] }'
  const { location } = await getFirstBlocker({ 'dq-gate.yml': policy, 'a.csv': 'id\n1\n1\n' }, '')
  expect(location).toEqual({ file: 'dq-gate.yml', line: 5 })
})

describe('in a monorepo', () => {
  const REPOSITORY = {
    '.git/HEAD': '',
    ...prefixPaths('data/blog', { ...PROJECT, 'dbt_project.yml': 'name: blog' }),
    ...prefixPaths('data/shop', PROJECT)
  }
  const location = { file: 'data/shop/models/schema.yml', line: findCommentLine('orders') }

  test.each(['data/shop/target', 'downloaded'])('results in %s resolve to their project', async (directory) =>
    expect(
      await getFirstBlocker({ ...REPOSITORY, ...createDbtArtifacts(UNIQUE, directory) }, directory)
    ).toMatchObject({
      location
    })
  )

  test('a run in a subdirectory reports paths relative to the repository root', async () => {
    const root = createWorkspace({ ...REPOSITORY, ...createDbtArtifacts(UNIQUE, 'data/shop/target') })
    const { blockers } = await runGateInDirectory(root.path('data/shop'), 'target')
    expect(blockers).toMatchObject([{ location, rerun: 'dbt test --select unique_orders_id' }])
  })

  test('a checkout in a subdirectory of the workspace is the root', async () => {
    const files = prefixPaths('checkout', {
      ...REPOSITORY,
      ...createDbtArtifacts(UNIQUE, 'data/shop/target')
    })
    expect(await getFirstBlocker(files, 'checkout/data/shop/target')).toMatchObject({ location })
  })

  test.each([
    ['with', REPOSITORY],
    ['without', {}]
  ])('a report that is imported %s a checkout keeps its paths', async (_, files) => {
    const report = await runGateOnFiles(
      { ...REPOSITORY, ...createDbtArtifacts(UNIQUE, 'data/shop/target') },
      'data/shop/target'
    )
    expect(await getFirstBlocker({ ...files, 'report.json': report }, 'report.json')).toMatchObject({
      location
    })
  })

  test('the last of thousands of failures has its full path and its command', async () => {
    const failedTests = Array.from({ length: 3100 }, (_, index) =>
      createFailedTest(`t${index}`, 'unique', `m${index}`, 'id')
    )
    const run = createDbtArtifacts(Object.assign({}, ...failedTests), 'data/shop/target')
    const { blockers } = await runGateOnFiles({ ...REPOSITORY, ...run }, 'data/shop/target')
    expect(blockers.at(-1)).toMatchObject({ location: { file: location.file }, rerun: expect.any(String) })
  })
})

test.each([
  ['models/a b (1)#.yml', 'https://github.com/acme/shop/blob/main/models/a%20b%20%281%29%23.yml#L3'],
  ['../../../other/repo', undefined],
  ['/etc/passwd', undefined],
  ['C:\\models\\a.yml', undefined],
  ['a\u202e.yml', undefined]
])('the link to %j is %s', (file, url) =>
  expect(buildLocationUrl('https://github.com/acme/shop/blob/main', { file, line: 3 })).toBe(url)
)
