import { describe, expect, test } from '@jest/globals'
import { aggregateChecks, createRowCountResolver } from '../../../src/evaluation/aggregate.ts'
import { assignUniqueIds } from '../../../src/evaluation/check-ids.ts'
import { createCheck, getIds } from '../../support/evaluation.ts'

describe('createRowCountResolver', () => {
  const datasets = [
    { name: 'Orders', source: 'a', rows: 10 },
    { name: 'orders', source: 'b', rows: 30 },
    { name: 'orders', source: 'c' }
  ]
  test.each([
    [{ source: 'a' }, 10],
    [{ source: 'b' }, 30],
    [{ source: 'c' }, 30],
    [{ total: 5 }, 5],
    [{ total: 5, unit: 'values' }, undefined],
    [{ total: 5, failures: undefined }, undefined],
    [{ dataset: undefined }, undefined],
    [{ dataset: 'other' }, undefined],
    [{ unit: 'sampled', source: 'a' }, 10],
    [{ unit: 'sampled', source: 'c' }, undefined]
  ])('%j examined %s rows', (fields, expected) => {
    expect(createRowCountResolver(datasets)({ dataset: 'orders', failures: 1, ...fields })).toBe(expected)
  })
})

describe('aggregateChecks', () => {
  const aggregateRepeats = (...records) =>
    aggregateChecks(
      records.map((fields, index) => createCheck(`a#${index}`, { repeat_of: 'a', ...fields })),
      ({ total }) => total
    ).get('a')
  test.each([
    [[{ status: 'pass', failures: 3 }], { failures: 0, knownFailureCount: 0 }],
    [[{ failures: 1, missed_by: 7 }], { knownFailureCount: 7, cases: undefined }],
    [
      [
        { failures: 2, total: 10 },
        { failures: 3, total: 20 }
      ],
      { failures: 5, rowCount: 30, knownFailureCount: 5, isIncomplete: false, check: { check_id: 'a#0' } }
    ],
    [[{ missed_by: 2 }, { missed_by: 3 }], { missedBy: 5 }],
    [[{ failures: 2 }, {}], { failures: undefined, knownFailureCount: 2 }],
    [[{}, { failures: 2 }], { failures: undefined, knownFailureCount: 2 }],
    [
      [{ status: 'pass' }, { failures: 2, total: 9, unit: 'cases' }],
      { failures: 2, rowCount: 9, unit: 'cases', check: { status: 'fail' } }
    ],
    [[{ failures: 2, total: 9 }, { status: 'pass' }], { failures: 2, rowCount: 9 }],
    [[{ case: 'x' }, { case: 'y' }, {}], { cases: ['x', 'y'] }],
    [[{}, { case: 'y' }], { cases: ['y'] }],
    [[{}, { status: 'skipped' }, {}], { isIncomplete: true }],
    [[{ status: 'skipped' }, {}], { isIncomplete: true }]
  ])('combines %j', (records, expected) => {
    expect(aggregateRepeats(...records)).toMatchObject(expected)
  })
  test.each([
    ['rows', 'sampled', 'sampled'],
    ['values', 'sampled', 'values'],
    ['sampled', 'values', 'values'],
    ['values', 'rows', 'values'],
    ['rows', 'capped', 'capped']
  ])('the units %s and %s give %s', (firstUnit, secondUnit, expected) => {
    expect(aggregateRepeats({ unit: firstUnit }, { unit: secondUnit }).unit).toBe(expected)
  })
})

test('assignUniqueIds numbers duplicates that are not adjacent, and avoids existing ids', () => {
  const checks = [['a'], ['a#1'], ['a'], ['b', 'x'], ['b', 'x'], ['b', 'x#2']].map(([id, source]) =>
    createCheck(id, { source })
  )
  expect(getIds(assignUniqueIds(checks))).toEqual(['a#2', 'a#1', 'a#3', 'b@x', 'b@x#2', 'b@x#2#2'])
})

test('assignUniqueIds does not copy checks whose ids are unique', () => {
  const checks = [createCheck('a'), createCheck('b')]
  expect(assignUniqueIds(checks)).toBe(checks)
})
