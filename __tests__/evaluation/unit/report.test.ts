import { expect, test } from '@jest/globals'
import { withholdCaseDigests } from '../../../src/evaluation/case-digests.ts'
import { addEvidenceBlockers } from '../../../src/evaluation/evaluate.ts'
import { createEvaluatedCheck } from '../../../src/evaluation/evaluated-check.ts'
import {
  convertFindingToCheck,
  createEvidenceBlocker,
  restoreEvidenceBlocker
} from '../../../src/evaluation/finding.ts'
import { buildErrorReport, buildReport, prependBlockers } from '../../../src/evaluation/report.ts'
import {
  createCheck,
  createContext,
  createEvaluated,
  createPass,
  describeChecks,
  evaluateRun,
  getIds,
  LOCATION
} from '../../support/evaluation.ts'

const buildFromChecks = (checks, metadata) =>
  buildReport(checks.map(createEvaluatedCheck), { datasets: [], sources: [], notes: [], ...metadata })

test.each([
  [{ kind: 'evidence' }, { kind: 'execution' }],
  [{ kind: 'execution' }, { kind: 'volume' }],
  [{ engine: 'gate' }, {}],
  ...['volume', 'freshness', 'schema', 'drift'].map((kind) => [{ kind }, {}]),
  [{ engine: 'file', kind: 'integrity' }, { engine: 'file' }],
  [{ engine: 'file', kind: 'integrity' }, { kind: 'integrity' }],
  [{ impact: { exposure_count: 2 } }, { impact: { exposure_count: 1, models: 9 } }],
  [{ impact: { models: 2 } }, { impact: { models: 1 } }],
  [{ impact: { models: 1 } }, {}],
  [{}, { history: { trend: 'same' }, kind: 'uniqueness' }],
  [{ history: { trend: 'new' } }, { history: { trend: 'same' } }],
  [{ kind: 'uniqueness' }, { failures: 9 }],
  [{ failures: 2 }, { failures: 1 }],
  [{ subject: 'a' }, { subject: 'b' }]
])('%j is listed before %j', (firstFields, secondFields) => {
  const checks = [createCheck('b', firstFields), createCheck('a', secondFields)]
  expect([checks, checks.toReversed()].map((list) => getIds(buildFromChecks(list).blockers).join())).toEqual([
    'b,a',
    'b,a'
  ])
})

test('an integrity warning of a data file is not dataset-wide', () => {
  const checks = [
    createCheck('b', { engine: 'file', kind: 'integrity', severity: 'warn' }),
    createCheck('a', { severity: 'warn' })
  ]
  expect(getIds(buildFromChecks(checks).warnings)).toEqual(['a', 'b'])
})

test('every list is sorted, and an empty optional list is omitted', () => {
  const lists = {
    datasets: [
      { name: 'a', source: 'y' },
      { name: 'a', source: 'z' },
      { name: 'b', source: 'x' }
    ],
    sources: [{ file: 'a' }, { file: 'b' }],
    fixed: [{ check_id: 'a' }, { check_id: 'b' }],
    ...Object.fromEntries(
      ['notes', 'own_ratchets', 'evidence_notes', 'relaxation_notes', 'result_lines'].map((key) => [
        key,
        ['a', 'b']
      ])
    )
  }
  const report = buildFromChecks(
    [createPass('b'), createPass('a'), createPass('c')],
    Object.fromEntries(Object.entries(lists).map(([key, list]) => [key, list.toReversed()]))
  )
  expect(report).toMatchObject(lists)
  expect(getIds(report.passed)).toEqual(['a', 'b', 'c'])
  expect(buildFromChecks([], { own_ratchets: [] })).not.toHaveProperty('own_ratchets')
})

test('an error report has only its errors, in their order', () => {
  expect(
    buildErrorReport('bad settings', [{ message: 'b', location: LOCATION }, { message: 'a' }])
  ).toMatchObject({
    verdict: 'no-go',
    blocker_count: 2,
    datasets: [],
    sources: [],
    notes: [],
    blockers: [
      {
        check_id: 'gate.bad_settings#1',
        message: 'policy:1: b',
        location: LOCATION,
        status: 'error',
        severity: 'error',
        kind: 'evidence'
      },
      { message: 'a' }
    ]
  })
})

test('prependBlockers makes a report no-go only if there are blockers', () => {
  const report = buildFromChecks([])
  const blockers = [createCheck('a')]
  expect(prependBlockers(report, [])).toBe(report)
  expect(prependBlockers(report, blockers)).toEqual({
    ...report,
    verdict: 'no-go',
    blocker_count: 1,
    blockers
  })
})

test.each([
  ['failed', LOCATION, { status: 'fail', missed_by: 3, location: LOCATION }],
  ['failed', { file: 'policy' }, { status: 'fail', missed_by: 3 }],
  ['passed', LOCATION, { status: 'pass' }]
])('a finding that %s at %j', (outcome, findingLocation, expected) => {
  const { status, missed_by, location } = convertFindingToCheck({
    code: 'row_count',
    outcome,
    location: findingLocation,
    miss: { missed_by: 3 }
  })
  expect({ status, missed_by, location }).toEqual(expected)
})

test('a stored blocker may lack its message', () => {
  expect(restoreEvidenceBlocker('a.json', { name: 'stale' })).toMatchObject({
    check_id: 'gate.stale.a.json',
    message: ''
  })
})

test('a partial run notes the requirements that it skips, and no unmatched rule or dataset', () => {
  const policy = {
    datasets: { a: { freshness: '1d' }, b: { owner: '@b' }, c: {}, d: { owner: '@d' } },
    rules: [
      { match: { name: 'x' }, required: true },
      { match: { name: 'y' }, owner: '@y' }
    ]
  }
  const getNotes = (partial) =>
    evaluateRun({ checks: [createPass('a', { dataset: 'd' })] }, { policy, settings: { partial } }).report
      .notes
  expect(getNotes(true)).toEqual([
    'Only part of the project ran, so these were not evaluated: freshness on a, required name_x.'
  ])
  expect(getNotes(false)).toEqual([
    'No result mentions the dataset b (datasets/b/owner).',
    'The rule for name y matches no check (policy:1).'
  ])
})

test('the report lists the checks with a ratchet flag, and whether there is a policy', () => {
  const checks = [createCheck('a', { ratchet: true }), createCheck('b')]
  expect(evaluateRun({ checks }).report).toMatchObject({ own_ratchets: ['a'], has_policy: false, notes: [] })
  expect(evaluateRun({ checks }, { policy: { hasFile: true } }).report.has_policy).toBe(true)
})

test('duplicate evidence blockers are numbered in the order of their messages', () => {
  const result = evaluateRun({ checks: [createPass('a')] })
  const blockers = ['y', 'x'].map((message) => createEvidenceBlocker(undefined, { code: 'stale', message }))
  expect(describeChecks(addEvidenceBlockers(result, blockers).report.blockers)).toEqual([
    'gate.stale#1: x',
    'gate.stale#2: y'
  ])
})

test.each([
  [{}, false],
  [{ policy: { only_new: true } }, true],
  [{ settings: { shard: {} } }, true],
  [{ settings: { showValues: true } }, true]
])('with %j, the report has the case digest: %s', (contextFields, expected) => {
  const [withCase, withoutCase] = withholdCaseDigests(
    [createEvaluated({ case: '1a2b' }), createEvaluated()],
    createContext(contextFields)
  )
  expect([withCase.check.case === '1a2b', withCase.check.check_id, withoutCase.check.case]).toEqual([
    expected,
    'a',
    undefined
  ])
})
