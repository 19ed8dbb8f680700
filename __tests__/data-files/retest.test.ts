import { expect, test } from '@jest/globals'
import { buildDatabase, createFileProject, getBlockerNames, queryDatabase } from '../support/data-files.ts'

const RANGE_TEST = { type: 'range', column: 'amount', min: 0, on_fail: 'quarantine' }
const SUM_TEST = {
  type: 'sql',
  name: 'shares',
  query:
    'SELECT rowid FROM wells WHERE well IN (SELECT well FROM wells GROUP BY well HAVING sum(share) != 100)'
}
const WELLS = 'well,share,amount\nA,60,5\nA,40,-5\nB,100,5\nC,100,5\n'
const createProject = (tests, keys) =>
  createFileProject({ path: 'wells.csv', publish: 'out.csv', quarantine: 'q.csv', tests, ...keys })

test('a sum that only the rejected rows complete blocks, on a pull request too', async () => {
  for (const isPullRequest of [false, true])
    expect(
      (await createProject([RANGE_TEST, SUM_TEST]).runGate(WELLS, { isPullRequest })).blockers
    ).toMatchObject([
      { name: 'shares', failures: 1, message: '1 row fails once the rejected rows are removed (line 2)' }
    ])
})

test('rejecting a whole group passes', async () => {
  const report = await createProject([RANGE_TEST, SUM_TEST]).runGate(WELLS.replace('60,5', '60,-5'))
  expect(report.blockers).toEqual([])
})

test.each([
  [{ on_fail: 'quarantine' }, {}],
  [{}, { on_fail: 'write_valid_only' }]
])('a test that rejects rows (%j, %j) rejects the rest of the group', async (testKeys, fileKeys) => {
  const project = createProject([RANGE_TEST, { ...SUM_TEST, ...testKeys }], fileKeys)
  expect((await project.runGate(WELLS)).blockers).toEqual([])
  expect([project.read('out.csv'), project.read('q.csv')]).toEqual([
    'well,share,amount\nB,100,5\nC,100,5\n',
    'well,share,amount,dq_failed_tests\nA,60,5,shares\nA,40,-5,range(amount)\n'
  ])
})

test('a query that returns no row ids runs again too', async () => {
  const query = 'SELECT sum(share) FROM wells HAVING sum(share) != 300'
  expect(getBlockerNames(await createProject([RANGE_TEST, { type: 'sql', query }]).runGate(WELLS))).toEqual([
    'sql'
  ])
})

test('in a database, rejection follows a hierarchy to its leaves', async () => {
  const query = 'SELECT id FROM parts WHERE parent NOT IN (SELECT id FROM parts)'
  const tests = [RANGE_TEST, { type: 'sql', query, on_fail: 'quarantine' }]
  const project = createFileProject({ path: 'a.db', publish: 'out.db', quarantine: 'q.db', tests })
  await project.runGate(
    buildDatabase(`CREATE TABLE parts (id INTEGER PRIMARY KEY, parent, amount);
      INSERT INTO parts VALUES (1, 1, -1), (2, 1, 0), (3, 2, 0), (4, 4, 0), (5, 4, 0), (6, 5, 0)`)
  )
  expect(queryDatabase(project.path('out.db'), 'SELECT id FROM parts').flat()).toEqual([4, 5, 6])
})

test.each([
  ['2027-01-05', []],
  ['2026-12-01', ['freshness']]
])('freshness applies to the remaining row of %s', async (day, expectedNames) => {
  const project = createProject([RANGE_TEST, { type: 'freshness', column: 'day', max_age: '2d' }])
  expect(getBlockerNames(await project.runGate(`day,amount\n${day},5\n2027-01-05,-5\n`))).toEqual(
    expectedNames
  )
})

test('a blocking test passes if another test rejects the rows that fail it', async () => {
  const project = createProject([
    RANGE_TEST,
    SUM_TEST,
    { ...SUM_TEST, name: 'groups', on_fail: 'quarantine' }
  ])
  expect((await project.runGate(WELLS)).blockers).toEqual([])
  expect(project.read('out.csv')).toBe('well,share,amount\nB,100,5\nC,100,5\n')
})
