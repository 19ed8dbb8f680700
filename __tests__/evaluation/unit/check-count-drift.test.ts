import { expect, test } from '@jest/globals'
import { evaluateCheckCountDrift } from '../../../src/evaluation/drift/check-count-drift.ts'
import { describeUnreachedChecks } from '../../../src/evaluation/drift/check-loss.ts'
import {
  collectChecksById,
  findComparableSet,
  findSetWithFewerLines,
  getRunSelection,
  listResultLines
} from '../../../src/evaluation/drift/check-sets.ts'
import { proposeGlobs } from '../../../src/evaluation/drift/propose-globs.ts'
import { evaluatePolicy } from '../../../src/evaluation/evaluate.ts'
import {
  createCheck,
  createContext,
  createEvidence,
  createHistory,
  createMatch,
  createPass,
  createReport,
  createResult,
  createSkip,
  createSourcedRun,
  createStoredFailure,
  createStoredPass,
  getIds
} from '../../support/evaluation.ts'

const createPasses = (...ids) => ids.map((id) => createPass(id))

/** The last accepted run had the dbt checks a to e, unless `storedChecks` is given. */
function compareCheckCount(
  runs,
  {
    storedChecks = [...'abcde'].map((id) => createStoredPass(id)),
    findings = [],
    blockers = [],
    ...contextFields
  } = {}
) {
  const checkSets = [{ id: 1, lines: ['a.json'], selections: {}, checkIds: getIds(storedChecks) }]
  const context = createContext({
    baseline: createHistory([...storedChecks, ...findings], {}, { checkSets }),
    ...contextFields
  })
  return evaluateCheckCountDrift(createEvidence({ 'a.json': createResult() }), { runs, blockers }, context)
}

const ONE_CHECK = createSourcedRun({ checks: createPasses('a') })
const LATE_FILE = createSourcedRun({
  engine: 'file',
  checks: [createCheck('delivery', { engine: 'file', kind: 'integrity' })]
})
const FIX = '. Restore the checks, or set "partial" if only part of the project ran'
const LOSS = `failed: 1 check ran, fewer than half of the 5 in the last accepted run${FIX}`
const createEmptyRun = (checks, allowEmpty) => createSourcedRun({ checks }, { allowEmpty })
const storeEngines = (...engines) =>
  engines.map((engine) => createStoredPass(engine === 'dbt' ? 'a' : engine, { engine }))

test.each([
  ['a loss', [ONE_CHECK], {}, [LOSS]],
  ['a partial run', [ONE_CHECK], { isPartialRun: true }, []],
  ['an evidence blocker', [ONE_CHECK], { blockers: [{}] }, []],
  ['no run', [], {}, []],
  ['an allowed empty run', [ONE_CHECK, createEmptyRun([createSkip('b')], true)], {}, []],
  ['an empty run', [ONE_CHECK, createEmptyRun([createSkip('b')])], {}, [LOSS]],
  ['allow-empty and a check', [createEmptyRun([createPass('a'), createSkip('b')], true)], {}, [LOSS]],
  [
    'absent engines',
    [ONE_CHECK],
    { storedChecks: storeEngines('soda', 'file', 'dbt') },
    [`failed: No check of file, soda ran, unlike in the last accepted run${FIX}`]
  ],
  ['a late file', [ONE_CHECK, LATE_FILE], { storedChecks: storeEngines('file', 'dbt') }, []],
  ['a late file and a loss', [ONE_CHECK, LATE_FILE], {}, [LOSS]],
  [
    'a recovery',
    [createSourcedRun({ checks: createPasses('a', 'b', 'c') })],
    { findings: [createStoredFailure('gate.removed_checks.1')] },
    ['passed: 3 checks ran']
  ]
])('%s', (_, runs, options, expected) => {
  expect(
    compareCheckCount(runs, options).findings.map(({ outcome, message }) => `${outcome}: ${message}`)
  ).toEqual(expected)
})

test('a run with a late file stores no check set', () => {
  expect(compareCheckCount([ONE_CHECK]).getCheckSet()).toEqual({
    lines: ['a.json'],
    selections: {},
    checkIds: ['a']
  })
  expect(compareCheckCount([ONE_CHECK, LATE_FILE]).getCheckSet).toBeUndefined()
})

test('only entries that match an absent check cover a loss', () => {
  const storedChecks = ['x.kept', 'x.y.1', 'x.y.2', 'x.z'].map((id) => createStoredPass(id))
  const [change] = compareCheckCount([createSourcedRun({ checks: createPasses('x.kept') })], { storedChecks })
    .findings[0].observedChanges
  expect(change.description).toEqual({ removed_checks: ['x.y.*', 'x.z'] })
  expect(change.selectCoveringEntries([{ removed_checks: 'x.y.*' }, { removed_checks: 'x.kept' }])).toEqual([
    { removed_checks: 'x.y.*' }
  ])
  expect(change.selectCoveringEntries([{ removed_checks: 'x.z' }])).toEqual([])
})

test.each([
  [['b.x.1', 'b.y.1', 'a__1', 'a__2'], [], ['a__*', 'b.*']],
  [['a__1', 'a__2'], ['a_1'], ['a__*']],
  [['A.1', 'A.2'], ['a.3'], ['A.1', 'A.2']],
  [['a*', 'b*.1', 'b*.2'], [], ['a?', 'b?.*']]
])('proposes globs for %j beside %j', (absentIds, presentIds, expected) => {
  expect(proposeGlobs(absentIds, presentIds)).toEqual(expected)
})

test('result lines are normalized and sorted, and a line without a result is omitted', () => {
  const evidence = createEvidence({
    'z\\y': createResult(),
    '././a/./b//': createResult(),
    c: { is: 'other' },
    d: createReport({ resultLines: ['e'] })
  })
  evidence.matches.push(createMatch('missing'))
  expect(listResultLines(evidence)).toEqual(['a/./b', 'e', 'z/y'])
})

test('selections are grouped by engine', () => {
  const runs = [
    { selection: 'b' },
    { selection: 'a' },
    { engine: 'gx', selection: 'c' },
    { engine: 'soda' }
  ].map((fields) => createSourcedRun(fields))
  expect(getRunSelection(createEvidence(), runs).selections).toEqual({ dbt: ['a', 'b'], gx: ['c'] })
})

test('execution errors and unexplained skips are not counted', () => {
  const checks = [createCheck('a'), createCheck('b', { kind: 'execution' }), createSkip('c')]
  expect(
    [undefined, new Map()].map((skips) => [
      ...collectChecksById([createSourcedRun({ checks, skips })]).keys()
    ])
  ).toEqual([['a'], ['a', 'c']])
})

test.each([
  [[['a']], 0],
  [[['a', 'b', 'c']], 0],
  [[['a', 'c']], -1],
  [[['a', 'b'], ['a']], 0],
  [[['a'], ['a', 'b'], undefined], 1],
  [[['a'], ['b']], 1]
])(
  'of the stored selections %j, the index of the one comparable with a and b is %d',
  (selections, expected) => {
    const checkSets = selections.map((dbt) => ({ lines: ['x'], selections: { dbt } }))
    expect(
      checkSets.indexOf(findComparableSet(checkSets, { lines: ['x'], selections: { dbt: ['a', 'b'] } }))
    ).toBe(expected)
  }
)

test('check sets with other lines are not comparable', () => {
  const findSet = (storedLines, lines) =>
    findComparableSet([{ lines: storedLines, selections: {} }], { lines, selections: {} })
  expect(findSet(['ab'], ['a', 'b'])).toBeUndefined()
  expect(findSet(['a', 'b'], ['a', 'b'])).toBeDefined()
})

test.each([
  [{}, {}, true],
  [{ engine: 'gx' }, {}, false],
  [{ passedAt: undefined }, {}, false],
  [{ passedAt: undefined, unit: 'cases' }, {}, true],
  [{}, { rules: [{ match: {}, required: '7d' }] }, false]
])('a failed step may not have reached the stored check %j under %j: %s', (fields, policy, isUnreached) => {
  const runs = [
    { ...ONE_CHECK, mayHaveStopped: true },
    createSourcedRun({ checks: [createPass('c', { engine: 'gx' })] })
  ]
  expect(
    describeUnreachedChecks(
      [createStoredPass('a'), createStoredPass('b', fields)],
      runs,
      createContext({ policy })
    )
  ).toBe(
    isUnreached
      ? 'A step failed and may have stopped early: its results lack 1 check of the last accepted run (b)'
      : undefined
  )
})

test.each([
  [[['a'], ['b'], ['a', 'c'], []], 1],
  [[['c']], -1]
])('of the stored lines %j, the last that a and b add to has the index %d', (storedLines, expected) => {
  const checkSets = storedLines.map((lines) => ({ lines, selections: {} }))
  expect(checkSets.indexOf(findSetWithFewerLines(checkSets, { lines: ['a', 'b'], selections: {} }))).toBe(
    expected
  )
})

test('a run with an incomplete step stores no check set', () => {
  const storesCheckSet = (unverifiedStep) =>
    compareCheckCount([ONE_CHECK, createSourcedRun({}, { unverifiedStep })]).getCheckSet !== undefined
  expect([{}, { is_incomplete: true }].map(storesCheckSet)).toEqual([true, false])
})

test('a run with an added results line is compared with the earlier run', () => {
  const checkIds = [...'abc']
  const baseline = createHistory(
    checkIds.map((id) => createStoredPass(id)),
    {},
    { checkSets: [{ id: 1, lines: ['a'], selections: {}, checkIds }] }
  )
  const evidence = createEvidence({
    a: createResult({ checks: createPasses('a') }),
    b: createResult({ checks: createPasses('a') })
  })
  expect(getIds(evaluatePolicy(evidence, createContext({ baseline })).report.blockers)).toEqual([
    'gate.removed_checks.1'
  ])
})
