import { expect, test } from '@jest/globals'
import {
  buildDatabase,
  buildTableSql,
  createFileProject,
  getFailures,
  SURVEY
} from '../support/data-files.ts'
import { buildParquet, formatJsonLines } from '../support/table-formats.ts'

const RELATIONSHIP = { type: 'relationships', column: 'customer_id', to: 'customers', field: 'id' }
const JOIN = {
  type: 'sql',
  query: `SELECT rowid FROM orders o WHERE customer_id IS NOT NULL
    AND NOT EXISTS (SELECT 1 FROM customers c WHERE c.id = o.customer_id)`
}
const ORDERS = 'id,customer_id\n1,1\n2,9\n3,\n4,2\n'

/** `files` has the entries of the policy, each with its `content`. */
async function runFiles(...files) {
  const project = createFileProject(files.map((file) => ({ ...file, content: undefined })))
  for (const { path, content } of files) if (content) project.deliverFile(path, content, Date.now())
  const report = await project.runGate()
  return { project, report, messages: getFailures(report).map(({ message }) => message) }
}

const createOrders = (config, content = ORDERS) => ({ path: 'orders.csv', content, tests: [config] })

test.each([
  ['customers.csv', 'ID,name\n1,a\n2,b\n'],
  ['customers.jsonl', formatJsonLines([{ id: 1 }, { id: '2' }, { id: null }])],
  ['customers.parquet', buildParquet({ id: [1n, 2n] })],
  ['shop.db', buildDatabase(buildTableSql('customers', 2))]
])('a relationship and a join find the orphan of %s', async (path, content) => {
  const { messages } = await runFiles({ ...createOrders(), tests: [RELATIONSHIP, JOIN] }, { path, content })
  expect(messages.sort()).toEqual([
    '1 row breaks the rule (line 3)',
    '1 row has no match in customers.id (line 3)'
  ])
})

test('keys are compared exactly, except for the .0 that pandas adds', async () => {
  const { messages } = await runFiles(
    createOrders(RELATIONSHIP, 'customer_id\n7.0\n007\n9007199254740993\n9007199254740992\n8\n'),
    { path: 'customers.parquet', content: buildParquet({ id: [7n, 2n ** 53n + 1n] }) }
  )
  expect(messages).toEqual([
    '3 rows have no match in customers.id (lines 3, 5, 6). In 1 row, the value matches without its surrounding whitespace or leading zeros'
  ])
})

test.each([RELATIONSHIP, JOIN])(
  '$type: the child of a quarantined parent is not published',
  async (config) => {
    const createFiles = (on_fail) => [
      {
        ...createOrders({ ...config, on_fail }, 'id,customer_id\n1,1\n2,2\n3,3\n'),
        publish: 'out/orders.csv',
        quarantine: 'rejects/orders.csv'
      },
      {
        path: 'customers.jsonl',
        content: formatJsonLines([{ id: 1, name: 'a' }, { id: 2 }, { id: 3, name: 'c' }]),
        publish: 'out/customers.jsonl',
        quarantine: 'rejects/customers.jsonl',
        tests: [{ type: 'not_null', column: 'name', on_fail: 'quarantine' }]
      }
    ]
    expect((await runFiles(...createFiles('quarantine'))).project.read('out/orders.csv')).toBe(
      'id,customer_id\n1,1\n3,3\n'
    )
    expect((await runFiles(...createFiles(undefined))).report.verdict).toBe('no-go')
  }
)

test('a table can be its own parent, and the descendants of an orphan are quarantined', async () => {
  const { project } = await runFiles({
    path: 'staff.csv',
    content: 'id,manager_id\n1,\n2,1\n3,9\n4,3\n5,2\n',
    publish: 'out/staff.csv',
    quarantine: 'q.csv',
    tests: [{ type: 'relationships', column: 'manager_id', to: 'staff', field: 'id', on_fail: 'quarantine' }]
  })
  expect(project.read('out/staff.csv')).toBe('id,manager_id\n1,\n2,1\n5,2\n')
})

test('a parent that a relationship scans first still fails its own extent test', async () => {
  const { messages } = await runFiles(createOrders({ ...RELATIONSHIP, to: 'parcels', field: 'fid' }), {
    path: 'survey.gpkg',
    content: SURVEY,
    tests: [{ type: 'extent', table: 'parcels', bbox: [0, 0, 1, 1] }]
  })
  expect(messages).toEqual([expect.stringContaining('40 rows lie outside the extent')])
})

test.each([RELATIONSHIP, JOIN])('$type: a missing or ambiguous parent is an error', async (config) => {
  const parent = { path: 'customer.csv', content: 'id\n1\n' }
  expect((await runFiles(createOrders(config), parent)).messages).toEqual([
    expect.stringMatching(/No readable file in "files" has the table customers\. .*customer\b/)
  ])
  const parents = ['a/customers.csv', 'b/customers.csv'].map((path) => ({ ...parent, path }))
  expect((await runFiles(createOrders(config), ...parents)).messages.join()).toContain('Several files')
})

test('a missing parent column is an error', async () => {
  const { report } = await runFiles(createOrders(RELATIONSHIP), {
    path: 'customers.csv',
    content: 'key\n1\n'
  })
  expect(report.blockers).toMatchObject([
    { status: 'error', message: expect.stringContaining('Column id does not exist in customers') }
  ])
})

test.each([RELATIONSHIP, JOIN])('$type: every child of an empty JSON array is an orphan', async (config) => {
  const { messages } = await runFiles(createOrders(config), { path: 'customers.json', content: '[]' })
  expect(messages).toContainEqual(expect.stringMatching(/^3 rows .*\(lines 2, 3, 5\)/))
})

const AMBIGUOUS_JOIN = 'compares orders.customer_id, which has leading zeros, with a number column.'

test.each([
  ['NOT EXISTS (SELECT 1 FROM customers c WHERE c.id = o.customer_id)', '007', AMBIGUOUS_JOIN],
  ['customer_id NOT IN (SELECT id FROM customers)', '007', AMBIGUOUS_JOIN],
  ['(o.customer_id) NOT IN (SELECT id FROM customers)', '007', AMBIGUOUS_JOIN],
  ['(1, o.customer_id) NOT IN (SELECT 1, c.id FROM customers c)', '007', AMBIGUOUS_JOIN],
  ['(SELECT id FROM customers WHERE id = 7) = o.customer_id', '007', AMBIGUOUS_JOIN],
  [
    '(customer_id, 8) NOT IN (SELECT CAST(id AS TEXT), 8 FROM customers)',
    '007',
    '1 row breaks the rule (line 2)'
  ],
  ["(customer_id, 8) IN (SELECT 'none', id FROM customers)", '007', undefined],
  ['customer_id NOT IN (SELECT ALL id FROM customers)', '007', AMBIGUOUS_JOIN],
  ['customer_id NOT IN (SELECT k FROM (SELECT id AS k FROM customers))', '007', AMBIGUOUS_JOIN],
  [
    'NOT EXISTS (WITH c(k) AS (SELECT id FROM customers) SELECT 1 FROM c WHERE k = customer_id)',
    '007',
    AMBIGUOUS_JOIN
  ],
  ['NOT EXISTS (SELECT 1 FROM customers c WHERE trim(o.customer_id) = c.id)', '007', AMBIGUOUS_JOIN],
  ["coalesce(upper(customer_id), '') NOT IN (SELECT id FROM customers)", '007', AMBIGUOUS_JOIN],
  ['CAST(customer_id AS TEXT) NOT IN (SELECT id FROM customers)', '007', AMBIGUOUS_JOIN],
  ['customer_id COLLATE NOCASE NOT IN (SELECT id FROM customers)', '007', AMBIGUOUS_JOIN],
  [
    'NOT EXISTS (SELECT 1 FROM (SELECT customer_id FROM orders) NATURAL JOIN customers)',
    '007',
    AMBIGUOUS_JOIN
  ],
  ["ltrim(customer_id, '0') NOT IN (SELECT id FROM customers)", '007', undefined],
  [
    'NOT EXISTS (SELECT 1 FROM customers c WHERE o.customer_id = trim(c.id))',
    '007',
    '1 row breaks the rule (line 2)'
  ],
  ['o.id = 0 AND EXISTS (SELECT 1 FROM customers AS c WHERE c.customer_id = c.id)', '007', undefined],
  ["replace(customer_id, '-', '') NOT IN (SELECT * FROM (SELECT id FROM customers))", '007', AMBIGUOUS_JOIN],
  ["customer_id || '' NOT IN (SELECT 'none' UNION ALL SELECT id FROM customers)", '007', AMBIGUOUS_JOIN],
  [
    'NOT EXISTS (SELECT 1 FROM customers WHERE id IN (SELECT o.customer_id FROM orders GROUP BY 1))',
    '007',
    AMBIGUOUS_JOIN
  ],
  ['customer_id > 0 AND customer_id NOT IN (SELECT id FROM customers)', '007', AMBIGUOUS_JOIN],
  [
    'NOT EXISTS (SELECT 1 FROM customers c WHERE c.id = CASE WHEN o.id > 0 THEN o.customer_id END)',
    '007',
    AMBIGUOUS_JOIN
  ],
  ['customer_id > 0 AND CAST(customer_id AS INTEGER) NOT IN (SELECT id FROM customers)', '007', undefined],
  ['customer_id IN (1, 2, 3) AND o.id IN (SELECT id FROM customers)', '007', undefined],
  [
    'customer_id NOT IN (SELECT CAST(customer_id AS TEXT) FROM customers)',
    '007',
    '1 row breaks the rule (line 2)'
  ],
  [
    "customer_id NOT IN (WITH c AS (SELECT printf('%03d', id) AS id FROM customers) SELECT id FROM c) AND o.id = 1",
    '007',
    undefined
  ],
  ['length(customer_id) IN (SELECT id FROM customers)', '007', undefined],
  ['NOT EXISTS (SELECT 1 FROM customers c WHERE c.id = main.o.customer_id)', '007', AMBIGUOUS_JOIN],
  ['o.id NOT IN (SELECT p.id FROM orders p JOIN customers USING (customer_id))', '007', AMBIGUOUS_JOIN],
  ['customer_id NOT IN (SELECT CAST(id AS TEXT) FROM customers)', '007', '1 row breaks the rule (line 2)'],
  ['CAST(customer_id AS INTEGER) NOT IN (SELECT id FROM customers)', '007', undefined],
  ['customer_id NOT IN (SELECT id FROM customers)', '7', undefined]
])(
  'a join does not match a zero-padded key silently: %s with %s',
  async (condition, key, expectedMessage) => {
    const { messages } = await runFiles(
      createOrders(
        { type: 'sql', query: `SELECT rowid FROM orders o WHERE ${condition}` },
        `id,customer_id\n1,${key}\n2,8\n`
      ),
      { path: 'customers.csv', content: 'id,customer_id\n7,7\n8,8\n' }
    )
    expect(messages).toEqual(expectedMessage ? [expect.stringContaining(expectedMessage)] : [])
  }
)
