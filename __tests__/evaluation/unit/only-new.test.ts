import { expect, test } from '@jest/globals'
import { aggregateChecks } from '../../../src/evaluation/aggregate.ts'
import { withholdCaseDigests } from '../../../src/evaluation/case-digests.ts'
import { applyOnlyNew } from '../../../src/evaluation/stages/only-new.ts'
import { DAY, HOUR } from '../../../src/util/time.ts'
import {
  createContext,
  createEvaluated,
  createHistory,
  createStoredFailure,
  describeOutcome,
  NOW
} from '../../support/evaluation.ts'

function compareWithBase(checkFields, storedFields, { category, escalated, ...contextFields } = {}) {
  const evaluatedCheck = createEvaluated(checkFields, category, { escalated })
  const stored = storedFields && createStoredFailure('a', storedFields)
  const context = createContext({
    policy: { only_new: true },
    isPullRequest: true,
    baseline: createHistory(stored && [stored]),
    engineTraits: { dbt: { describeCountFix: () => 'set fail_calc' }, gx: {} },
    ...contextFields
  })
  const aggregate = aggregateChecks([evaluatedCheck.check], ({ total }) => total).get('a')
  return describeOutcome(applyOnlyNew(evaluatedCheck, stored, aggregate, context))
}

const tolerate = (suffix = '') => [
  'ratcheted',
  `only_new: Fails no worse than on the base branch${suffix} (only_new)`
]
const block = (reason) => ['blockers', `only_new: ${reason} (only_new)`]
const NO_COUNT = block(
  'Also fails on the base branch, whose history has no comparable count. Run the gate there, or add a ratchet entry'
)
const OTHER_CASE = block('A case fails that does not fail on the base branch')
const blockIncomparable = (cause, fix = '') =>
  block(
    `Also fails on the base branch, but may be worse here, because ${cause}. ${fix}To tolerate any number, add a ratchet entry with max_failures: unlimited`
  )
const DISTINCT_VALUES = 'it counts distinct values, not rows'
const toHours = (missed_by) => ({ missed_by, unit: 'hours' })

test.each([
  [{}, {}, tolerate()],
  [{}, undefined, ['blockers']],
  [{ failures: 2 }, { failures: 2 }, tolerate(', which has 2')],
  [{ failures: 3 }, { failures: 2 }, ['blockers']],
  [{ status: 'error' }, {}, ['blockers']],
  [{ engine: 'gate', kind: 'drift' }, {}, ['blockers']],
  [{ kind: 'drift' }, {}, tolerate()],
  [{}, { recentOutcomes: 'w' }, ['blockers']],
  [{ status: 'warn' }, { recentOutcomes: 'w' }, tolerate()],
  [{ status: 'warn' }, {}, tolerate()],
  [{}, { severity: 'warn' }, ['blockers']],
  [{ severity: 'warn' }, { severity: 'warn' }, tolerate()],
  [
    toHours(7),
    { missedBy: 5, unit: 'hours', seenAt: NOW - 2 * HOUR },
    tolerate(', which has a miss of 5 hours')
  ],
  [
    toHours(8),
    { missedBy: 5, unit: 'hours', seenAt: NOW - 2 * HOUR },
    block('Worse than on the base branch, which has a miss of 5 hours')
  ],
  [
    toHours(30),
    { missedBy: 5, unit: 'hours', seenAt: NOW - 2 * DAY },
    block('Worse than on the base branch, which has a miss of 5 hours')
  ],
  [{ case: 'x', name: 'b' }, {}, OTHER_CASE],
  [{ name: 'b' }, { cases: ['x'] }, OTHER_CASE],
  [{ case: 'x' }, {}, tolerate()],
  [{ case: 'x', name: 'b' }, { cases: ['x'] }, tolerate()],
  [{ name: 'b' }, {}, tolerate()],
  [{ failures: 1, total: 10 }, { failures: 2 }, tolerate(', which has 2')],
  [{ failures: 1, total: 9 }, { failures: 2 }, NO_COUNT],
  [{ failures: 2, total: 9 }, { failures: 2 }, tolerate(', which has 2')],
  [{ failures: 3, total: 9 }, { failures: 2 }, ['blockers']],
  [{ failures: 1, total: 9 }, { failures: 2, rowCount: 9 }, tolerate(', which has 2')],
  [
    { failures: 2, total: 4 },
    { failures: 2, rowCount: 9 },
    block('Fails at a higher rate than on the base branch, which has 2 of 9')
  ],
  [{ failures: 1 }, {}, NO_COUNT],
  [{ failures: 1, relation: 'unrelated' }, {}, tolerate()],
  [{ relation: 'unrelated' }, { failures: 1 }, NO_COUNT],
  [{ case: 'x', relation: 'unrelated' }, { cases: ['y'] }, OTHER_CASE],
  [{ unit: 'values', relation: 'unrelated' }, {}, tolerate()],
  [
    { unit: 'ambiguous', relation: 'unrelated', engine: 'gx' },
    {},
    blockIncomparable('this engine version reports a crash with the same count')
  ],
  [{ unit: 'values' }, {}, blockIncomparable(DISTINCT_VALUES, 'To count rows, set fail_calc. ')],
  [{ unit: 'values', engine: 'soda' }, {}, blockIncomparable(DISTINCT_VALUES)],
  [{ definition: 'severity=2' }, { definition: 'severity=1' }, tolerate()],
  [
    { definition: 'where=2' },
    { definition: '' },
    block(
      'Also fails on the base branch, but with another definition (where added), so it may be worse here. To tolerate it, add a ratchet entry'
    )
  ]
])('%j against the base branch with %j', (checkFields, storedFields, expected) => {
  expect(compareWithBase(checkFields, storedFields)).toEqual(expected)
})

test.each([
  [{ policy: {} }],
  [{ isPullRequest: false }],
  [{ escalated: 'overdue' }],
  [{ category: 'ratcheted' }]
])('does not apply with %j', (options) => {
  expect(compareWithBase({}, {}, options)).toEqual([options.category ?? 'blockers'])
})

const UNIDENTIFIED = block(
  'Also fails on the base branch, but the history or the report does not identify the failing cases. Run the gate there, set only_new or shard in each job that writes a report, or add a ratchet entry'
)

test.each([
  [{}, UNIDENTIFIED],
  [{ relation: 'unrelated' }, tolerate(', which has 1')],
  [{ failures: 2 }, ['blockers']]
])('a withheld case with %j', (fields, expected) => {
  const [{ check }] = withholdCaseDigests(
    [createEvaluated({ case: '1a2b', failures: 1, ...fields })],
    createContext()
  )
  expect(compareWithBase(check, { cases: ['1a2b'], failures: 1 })).toEqual(expected)
})
