import { DatabaseSync } from 'node:sqlite'
import { describe, expect, test } from '@jest/globals'
import { getTrendLevel, renderSparkline } from '../../src/reporters/details.ts'
import { COMMENT_BYTES, renderMarkdown } from '../../src/reporters/markdown/index.ts'
import {
  createGxRowCountResult,
  getVerdictLevel,
  createOrdersResult,
  createProject,
  ROW_POLICY
} from '../support/history.ts'

test.each([
  [699, 'no-go', 'outside'],
  [700, 'warn', 'warning'],
  [899, 'warn', 'warning'],
  [900, 'go', 'within'],
  [1100, 'go', 'within'],
  [1101, 'warn', 'warning'],
  [1300, 'warn', 'warning'],
  [1301, 'no-go', 'outside']
])('%d rows after 1,000 is %s, and is drawn as %s', async (rows, verdict, level) => {
  const project = createProject(ROW_POLICY)
  await project.evaluateResult(0, createOrdersResult(1000))
  const report = await project.evaluateResult(1, createOrdersResult(rows))
  expect([getVerdictLevel(report), getTrendLevel(report.trends[0])]).toEqual([verdict, level])
})

test.each([
  [[1000, 1010, 990, 1005], '████'],
  [[1000, 1000, 430], '██▄'],
  [[0, 0], '▁▁']
])('the counts %j are drawn from zero, as %s', (counts, expectedLine) =>
  expect(renderSparkline({ points: counts.map((rows) => ({ rows })) })).toBe(expectedLine)
)

test('when the comment omits trends, the dataset outside its limits comes first', async () => {
  const project = createProject('datasets: { "*": { row_count: { change_threshold: 0.3 } } }')
  const createResult = (ordersRowCount) => ({
    ...createOrdersResult(1000),
    datasets: [
      ...Array.from({ length: 40 }, (_, index) => ({ name: `a${index}`, rows: 1000 })),
      { name: 'orders', rows: ordersRowCount }
    ]
  })
  await project.evaluateResult(0, createResult(1000))
  const comment = renderMarkdown(await project.evaluateResult(1, createResult(100)), {
    maxBytes: COMMENT_BYTES
  })
  expect(/^\| .*█.*/m.exec(comment)[0]).toBe('| `orders` | `█▂` | ❌ 100 | 700 to 1,300 |')
})

const createRowCountPolicy = (text) => `datasets: { orders: { row_count: { ${text} } } }`
const getPointCounts = ({ points }) => points.map(({ rows }) => rows)

test.each([
  ['change_threshold: { drop: 0.5 }', { min: 500 }, undefined],
  ['change_threshold: { rise: 0.5 }', { max: 1500 }, undefined],
  ['warn_threshold: 0.1', undefined, { min: 900, max: 1100 }],
  ['change_threshold: 0.5, min: 600, max: 2000', { min: 600, max: 1500 }, undefined],
  ['change_threshold: 0.5, days: [mon]', undefined, undefined]
])('after 1,000 rows, the bands of %s are %j and %j', async (text, band, warnBand) => {
  const { evaluateResult } = createProject(createRowCountPolicy(text))
  await evaluateResult(0, createOrdersResult(1000))
  const [trend] = (await evaluateResult(1, createOrdersResult(1000))).trends
  expect([trend.band, trend.warn_band]).toEqual([band, warnBand])
})

test('with no history, only the fixed limits are a band', async () => {
  const { trends } = await createProject(
    createRowCountPolicy('min: 5, change_threshold: 0.5')
  ).evaluateResult(0, createOrdersResult(10))
  expect(trends.map(({ band }) => band)).toEqual([{ min: 5 }])
})

test('with days, the band is around the last count of those days', async () => {
  const { evaluateResult } = createProject(createRowCountPolicy('change_threshold: 0.5, days: [mon, wed]'))
  await evaluateResult(0, createOrdersResult(1000))
  await evaluateResult(1, createOrdersResult(10))
  expect((await evaluateResult(2, createOrdersResult(1000))).trends[0].band).toEqual({ min: 500, max: 1500 })
})

test('trends list datasets with limits, then datasets with a history, sorted by name and limited to 200', async () => {
  const { evaluateResult } = createProject(
    'datasets: { "z*": { row_count: { min: 1 } }, uncounted: { row_count: { min: 1, days: [sun] } } }'
  )
  const createCountedResult = (...names) => ({
    ...createOrdersResult(1),
    datasets: [{ name: 'uncounted', columns: { id: 'text' } }, ...names.map((name) => ({ name, rows: 1 }))]
  })
  await evaluateResult(0, createCountedResult('a', 'b', 'z1'))
  const { trends } = await evaluateResult(1, createCountedResult('b', 'z2', 'new', 'a', 'z1'))
  expect(trends.map(({ dataset }) => dataset)).toEqual(['z1', 'z2', 'a', 'b'])
  expect(
    (await evaluateResult(2, createCountedResult(...Array.from({ length: 201 }, (_, index) => `z${index}`))))
      .trends
  ).toHaveLength(200)
})

test('of several passing sources, the largest is drawn', async () => {
  const files = {
    'a.json': createOrdersResult(5),
    'b.json': createOrdersResult(50),
    'c.json': createOrdersResult(20)
  }
  expect((await createProject(ROW_POLICY).evaluateFiles(0, files)).trends.map(getPointCounts)).toEqual([[50]])
})

test('the last 30 counts are drawn, and re-evaluated evidence is drawn once', async () => {
  const { evaluateResult } = createProject(ROW_POLICY)
  for (let day = 0; day <= 30; day++) await evaluateResult(day, createGxRowCountResult(day, 1000 + day))
  expect((await evaluateResult(30.1, createGxRowCountResult(30, 1030))).trends.map(getPointCounts)).toEqual([
    Array.from({ length: 30 }, (_, index) => 1001 + index)
  ])
})

const summarizeTrend = (trend) => [getTrendLevel(trend), getPointCounts(trend), trend.band]

test.each([
  ['change_threshold: 0.3', 50, 'no-go', ['outside', [100, 50], { min: 70, max: 130 }]],
  ['warn_threshold: 0.3', 50, 'warn', ['warning', [100, 50], undefined]],
  ['min: 80', 50, 'no-go', ['outside', [100, 50], { min: 80 }]],
  ['change_threshold: 0.3', 100, 'go', ['within', [1000, 1000], { min: 700, max: 1300 }]]
])(
  'under %s, with the smaller of two sources at %i rows, the trend agrees with %s',
  async (limits, rowCount, verdictLevel, expectedTrend) => {
    const { evaluateFiles } = createProject(createRowCountPolicy(limits))
    const createFiles = (usRowCount) => ({
      'eu.json': createOrdersResult(1000),
      'us.json': createOrdersResult(usRowCount)
    })
    await evaluateFiles(0, createFiles(100))
    const report = await evaluateFiles(1, createFiles(rowCount))
    expect([getVerdictLevel(report), report.trends.map(summarizeTrend)]).toEqual([
      verdictLevel,
      [expectedTrend]
    ])
  }
)

test("the trend has limits when Friday's count is evaluated on Saturday", async () => {
  const { evaluateResult } = createProject(createRowCountPolicy('change_threshold: 0.3, days: [thu, fri]'))
  await evaluateResult(3, createGxRowCountResult(3, 1000))
  const { verdict, trends } = await evaluateResult(4.9, createGxRowCountResult(4.8, 100))
  expect([verdict, trends.map(summarizeTrend)]).toEqual([
    'no-go',
    [['outside', [1000, 100], { min: 700, max: 1300 }]]
  ])
})

function writeOrdersFile(cwd, path, rowCount) {
  const ids = Array.from({ length: rowCount }, (_, index) => index + 1)
  if (path.endsWith('.csv')) return cwd.write({ [path]: `id\n${ids.join('\n')}\n` })
  using database = new DatabaseSync(cwd.path(path))
  database.exec(
    `DROP TABLE IF EXISTS orders; CREATE TABLE orders (id INTEGER); INSERT INTO orders VALUES (${ids.join('), (')})`
  )
}

describe.each([
  ['orders.csv', createRowCountPolicy('change_threshold: 0.1'), ''],
  ['orders.csv', createRowCountPolicy('change_threshold: 0.1'), 'state.json'],
  ['shop.db', '', '']
])('against the published manifest of %s, with the policy %j and the state %j', (path, policy, state) => {
  test.each([
    [50, 'no-go', 'outside'],
    [95, 'go', 'within']
  ])('%i rows after 100 is %s, and is drawn as %s', async (rowCount, expectedVerdict, expectedLevel) => {
    const { cwd, evaluateFiles } = createProject(
      `${policy}\nfiles: [{ path: ${path}, publish: site/${path} }]`,
      state
    )
    writeOrdersFile(cwd, path, 100)
    await evaluateFiles(0, {})
    writeOrdersFile(cwd, path, rowCount)
    const { verdict, trends } = await evaluateFiles(1, {})
    expect([verdict, trends.map(summarizeTrend)]).toEqual([
      expectedVerdict,
      [[expectedLevel, [100, rowCount], { min: 90, max: 110 }]]
    ])
  })
})

test.each([
  [400, 'go', 'within', { min: 280, max: 520 }],
  [100, 'no-go', 'outside', { min: 700, max: 1300 }]
])(
  'with 400 rows expected, %d rows after 1,000 is %s, and is drawn as %s',
  async (rows, verdict, level, band) => {
    const entry = '{ dataset: orders, rows: 400, until: 2099-01-01, reason: archived }'
    const project = createProject(`${ROW_POLICY}\nexpected_changes: [${entry}]`)
    await project.evaluateResult(0, createOrdersResult(1000))
    const report = await project.evaluateResult(1, createOrdersResult(rows))
    const [trend] = report.trends
    expect([getVerdictLevel(report), getTrendLevel(trend), trend.band]).toEqual([verdict, level, band])
  }
)
