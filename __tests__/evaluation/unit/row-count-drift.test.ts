import { describe, expect, test } from '@jest/globals'
import { createRowCountChange } from '../../../src/evaluation/drift/observed-change.ts'
import {
  computeBaselineRowCount,
  computeWeekdayRowCounts,
  estimateWeekdayRowCount
} from '../../../src/evaluation/drift/row-count-baseline.ts'
import { compareRowCount, computeRelativeChange } from '../../../src/evaluation/drift/row-count-comparison.ts'
import { evaluateRowCountDrift } from '../../../src/evaluation/drift/row-count-drift.ts'
import { buildRowCountTrends } from '../../../src/evaluation/drift/row-count-trends.ts'
import { DAY, HOUR } from '../../../src/util/time.ts'
import {
  createContext,
  createHistory,
  createMeasurement,
  createSeries,
  getCurrentTime,
  NOW,
  resolveOrders
} from '../../support/evaluation.ts'

const LIMITS = { change_threshold: { drop: 0.5, rise: 0.6 }, warn_threshold: { drop: 0.1, rise: 0.2 } }
const compareRows = (rowCounts, series, row_count = LIMITS) =>
  evaluateRowCountDrift(
    resolveOrders(
      { row_count },
      rowCounts.map((rows) => ({ rows }))
    ),
    series,
    getCurrentTime,
    createContext()
  )

test.each([
  [10_000, undefined, 'Found 10,000 rows, the same as the previous 10,000; the limit is 60%'],
  [9877, undefined, 'Found 9,877 rows, down 1.2% on the previous 10,000; the limit is 50%'],
  [8000, 'warn', 'Found 8,000 rows, down 20% on the previous 10,000; the warning level is 10%'],
  [12_001, 'warn', 'Found 12,001 rows, up 20.01% on the previous 10,000; the warning level is 20%'],
  [4999, 'error', 'Found 4,999 rows, down 50.01% on the previous 10,000; the limit is 50%']
])('%d rows after 10,000', (rowCount, severity, message) => {
  expect(compareRows([rowCount], createSeries(10_000)).findings).toMatchObject([{ severity, message }])
})

test('an empty table that stays empty is unchanged', () => {
  expect(computeRelativeChange(0, 0)).toBe(0)
})

test('the changes of the most severe sources must be covered, within the threshold that they exceed', () => {
  const getChanges = (rowCounts) => compareRows(rowCounts, createSeries(100)).findings[0].observedChanges
  const isCovered = ([change], rows) => change.selectCoveringEntries([{ dataset: 'orders', rows }]).length > 0
  expect(getChanges([100])).toEqual([])
  expect(getChanges([100, 80, 10, 20]).map(({ description }) => description.rows)).toEqual([10, 20])
  expect([
    isCovered(getChanges([10]), 20),
    isCovered(getChanges([80]), 100),
    isCovered(getChanges([80]), 85)
  ]).toEqual([true, false, true])
})

test('a measurement that is already stored is compared with the one before it, if there is one', () => {
  const stored = { time: NOW, rows: 5 }
  expect(compareRows([5], [stored]).rowCountBaselines).toMatchObject([{ baselineRowCount: 5 }])
  expect(compareRows([5], [...createSeries(1, 2, 3), stored]).rowCountBaselines).toMatchObject([
    { baselineRowCount: 3, latestEntry: { rows: 3 } }
  ])
})

test('drift needs a threshold and a baseline', () => {
  expect(compareRows([5], createSeries(1), { min: 1 })).toEqual({})
  expect(compareRows([5], undefined)).toEqual({ isBaselineMissing: true })
})

test('limits and thresholds combine to the narrowest band', () => {
  expect(compareRowCount(100, { min: 60, max: 200, change_threshold: 0.5 }, 100).band).toEqual({
    min: 60,
    max: 150
  })
  expect(compareRowCount(100, { min: 60, change_threshold: 0.5 }).band).toEqual({ min: 60 })
  expect(compareRowCount(100, { max: 60 }).band).toEqual({ max: 60 })
})

test.each([[{ drop: 0.1 }], [{ rise: 0.1 }]])(
  'the one-sided threshold %j limits an expected count in both directions',
  (threshold) => {
    const isCovered = (rowCount) =>
      createRowCountChange('a', rowCount, threshold).selectCoveringEntries([{ dataset: 'a', rows: 100 }])
        .length > 0
    expect([89, 90, 110, 111].map(isCovered)).toEqual([false, true, true, false])
  }
)

test('a two-sided threshold limits an expected count by direction', () => {
  const isCovered = (rowCount) =>
    createRowCountChange('a', rowCount, { drop: 0.1, rise: 0.5 }).selectCoveringEntries([
      { dataset: 'a', rows: 100 }
    ]).length > 0
  expect([89, 150].map(isCovered)).toEqual([false, true])
})

test('the current day is the weekday baseline if no earlier week exists', () => {
  expect(computeBaselineRowCount([{ time: NOW - HOUR, rows: 7 }], NOW, 'weekday_median')).toBe(7)
})

test.each([
  [[0, 0, 10, 20], 200],
  [[0, 0, 10, 0], 0],
  [[0, 0, 10, -1], 100],
  [[0, 0, 0, 20], 100],
  [[0, 0, 10], 100]
])("Tuesday's 100 rows with the medians %j give %d on Wednesday", (medians, expected) => {
  expect(estimateWeekdayRowCount(createSeries(100), NOW, medians)).toBe(expected)
})

test('a reset stores the median of each weekday', () => {
  expect(computeWeekdayRowCounts(createSeries(10, 20), NOW, undefined)).toEqual([-1, 10, 20, -1, -1, -1, -1])
  expect(computeWeekdayRowCounts(createSeries(10, 0, 0, 0, 0, 0, 0, 30), NOW, undefined)[2]).toBe(20)
})

describe('buildRowCountTrends', () => {
  const measurement = createMeasurement({ rows: 9 })
  const toEntry = ([day, rows]) => ({ time: NOW + day * DAY, rows })
  function getPoints(series, latestEntry) {
    const baselines = [{ measurement, latestEntry }]
    const context = createContext({ baseline: createHistory([], series && { orders: { rows: series } }) })
    return buildRowCountTrends([measurement], new Map(), baselines, getCurrentTime, context)[0].points.map(
      ({ rows }) => rows
    )
  }
  test.each([
    [
      [
        [-1, 1],
        [0, 2],
        [1, 3]
      ],
      undefined,
      [1, 9]
    ],
    [
      [
        [-5, 1],
        [-4, 2],
        [-3, 3]
      ],
      [-1, 3],
      [1, 2, 3, 9]
    ],
    [
      [
        [-5, 1],
        [-4, 2]
      ],
      [-5, 1],
      [1, 2, 9]
    ],
    [[[-5, 1]], [0, 9], [1, 9]],
    [
      [
        [-5, 1],
        [-4, 2],
        [-3, 3]
      ],
      [-4, 7],
      [1, 2, 7, 3, 9]
    ],
    [
      [
        [-5, 1],
        [-4, 2]
      ],
      [-1, 1],
      [1, 2, 1, 9]
    ],
    [undefined, [-1, 7], [7, 9]]
  ])('the series %j with the baseline %j', (series, baselineEntry, expected) => {
    expect(getPoints(series?.map(toEntry), baselineEntry && toEntry(baselineEntry))).toEqual(expected)
  })
  test('has the last 30 points', () => {
    expect(getPoints(createSeries(...Array(40).keys()))).toEqual([...Array(40).keys()].slice(-29).concat(9))
  })
  test('lists up to 200 datasets with limits or a history, those with limits first', () => {
    const listNames = (measurements, storedNames) =>
      buildRowCountTrends(
        measurements.map(createMeasurement),
        new Map([['orders', resolveOrders({ row_count: { min: 1 } })]]),
        [],
        getCurrentTime,
        createContext({
          baseline: createHistory([], Object.fromEntries(storedNames.map((name) => [name, {}])))
        })
      ).map(({ dataset }) => dataset)
    const toMeasurements = (names) => names.map((name) => ({ name, rows: 1 }))
    expect(
      listNames([...toMeasurements(['b', 'orders', 'new', 'a']), { name: 'c' }], ['a', 'b', 'c'])
    ).toEqual(['orders', 'a', 'b'])
    const names = Array.from(Array(201).keys(), String)
    expect(listNames(toMeasurements(names), names)).toHaveLength(200)
  })
})

test('the median is of the last 30 runs', () => {
  expect(computeBaselineRowCount(createSeries(...Array(40).keys()), NOW, 'median')).toBe(24.5)
})

test("a reset does not store the median of all days as a weekday's", () => {
  expect(computeWeekdayRowCounts(createSeries(10, 0, 0, 0, 0, 0, 0, 30), NOW, undefined)).toEqual([
    0, 0, 20, 0, 0, 0, 0
  ])
})
