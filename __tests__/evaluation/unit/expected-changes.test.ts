import { expect, test } from '@jest/globals'
import {
  applyExpectedRowCounts,
  buildExpectedChangeNotes,
  isExpectedChange
} from '../../../src/evaluation/drift/expected-changes.ts'
import { createTableChange } from '../../../src/evaluation/drift/observed-change.ts'
import { DAY } from '../../../src/util/time.ts'
import {
  createCheck,
  createContext,
  createHistory,
  createPass,
  createSeries,
  evaluateRun,
  NOW
} from '../../support/evaluation.ts'

test('an entry covers only its own dataset and table change', () => {
  const entries = [
    { dataset: 'A', table: 'added' },
    { dataset: 'a', table: 'dropped' },
    { dataset: 'b', table: 'added' },
    { table: 'added' }
  ]
  expect(createTableChange('a', 'added').selectCoveringEntries(entries)).toEqual([entries[0]])
})

test.each([
  ['pass', ['owner', 'expected_changes'], true],
  ['fail', ['expected_changes'], false],
  ['pass', ['owner'], false],
  ['pass', undefined, false]
])('isExpectedChange with the status %s and the stages %j is %s', (status, stages, expected) => {
  expect(isExpectedChange({ status, changes: stages?.map((stage) => ({ stage })) })).toBe(expected)
})

test('a chart uses the expected row count within change_threshold', () => {
  const baseline = {
    measurement: { name: 'a', rows: 10 },
    thresholds: { change_threshold: 0.5, warn_threshold: 0.1 },
    baselineRowCount: 100
  }
  expect(applyExpectedRowCounts([baseline], new Set([{ dataset: 'a', rows: 15 }]))).toMatchObject([
    { baselineRowCount: 15 }
  ])
})

const createEntry = (dataset, until, line) => ({
  dataset,
  rows: 10,
  until,
  reason: 'archived',
  location: { file: 'policy', line }
})

function getNotes(checks, runFields) {
  const policy = {
    datasets: { a: { row_count: { change_threshold: 0.1 } } },
    expected_changes: [
      createEntry('a', '2027-01-06', 1),
      createEntry('b', '2027-01-05', 2),
      createEntry('c', '2027-01-07', 3)
    ]
  }
  const baseline = createHistory([], { a: { rows: createSeries(100) } })
  return evaluateRun({ checks, datasets: [{ name: 'a', rows: 10 }], ...runFields }, { policy, baseline })
    .report.notes
}

test('an applied entry can be removed only if the measurement becomes the baseline', () => {
  const note = 'Expected change in a: archived (policy:1).'
  expect(getNotes([createPass('x')])).toEqual([
    `${note} The new measurement becomes the baseline, so the entry can be removed.`,
    'These expected_changes entries cover no drift in this run, and can be removed once their change is the baseline: policy:3.',
    'These expected_changes entries have expired and can be removed: policy:2.'
  ])
  expect(getNotes([createCheck('x', { dataset: 'a' })])[0]).toBe(note)
  expect(getNotes([createPass('x')], { time: NOW - 2 * DAY, hasInvalidTime: true })[0]).toBe(note)
})

test.each([
  [{ acceptedCheckSet: {} }, {}, true],
  [{}, {}, false],
  [{ acceptedCheckSet: {} }, { isPullRequest: true }, false],
  [{ acceptedCheckSet: {} }, { settings: { shard: {} } }, false]
])(
  'a removed_checks entry with %j in the context %j can be removed: %s',
  (acceptance, contextFields, isRemovable) => {
    const notes = buildExpectedChangeNotes(
      new Set([createEntry(undefined, '2027-01-07', 1)]),
      acceptance,
      createContext(contextFields)
    )
    const suffix = isRemovable
      ? ' The new measurement becomes the baseline, so the entry can be removed.'
      : ''
    expect(notes).toEqual([`Expected change in the set of checks: archived (policy:1).${suffix}`])
  }
)
