import { describe, expect, test } from '@jest/globals'
import { findRemovedChecks, isDeletedCheck } from '../../../src/evaluation/removed-checks.ts'
import { applyRenames, findRenames } from '../../../src/evaluation/renames.ts'
import {
  formatSettingChanges,
  getSettingChanges,
  hasUnknownChange
} from '../../../src/evaluation/setting-changes.ts'
import {
  createCheck,
  createContext,
  createHistory,
  createPass,
  createRun,
  createSourcedRun,
  createStoredFailure,
  createStoredPass,
  evaluateRun,
  getIds
} from '../../support/evaluation.ts'

describe('findRenames', () => {
  const toFields = (definition, name = 'unique') => ({ name, dataset: 'orders', definition })
  const findPairs = (oldChecks, newChecks) => {
    const checks = Object.entries(newChecks).map(([id, fields]) => createPass(id, fields))
    const baseline = createHistory(
      Object.entries(oldChecks).map(([id, fields]) => createStoredPass(id, fields))
    )
    return Object.fromEntries(
      findRenames([createSourcedRun({ checks })], checks, createContext({ baseline }))
    )
  }
  test.each([
    [
      'an equal query under another name',
      { a: toFields('query=1', 'x') },
      { b: toFields('query=1', 'y') },
      { b: 'a' }
    ],
    ['another name', { a: toFields('where=1', 'x') }, { b: toFields('where=1', 'y') }, {}],
    ['no new definition', { a: toFields('where=1') }, { b: toFields() }, {}],
    ['no old definition', { a: toFields() }, { b: toFields('where=1') }, {}],
    [
      'an id that is stored',
      { a: toFields('where=1'), b: toFields('where=1') },
      { b: toFields('where=1') },
      {}
    ],
    [
      'two candidates on each side',
      { a: toFields('w=1'), b: toFields('w=2') },
      { c: toFields('w=3'), d: toFields('w=4') },
      {}
    ],
    [
      'an equal and a changed definition',
      { a: toFields('w=1'), b: toFields('w=2') },
      { c: toFields('w=3'), d: toFields('w=1') },
      { c: 'b', d: 'a' }
    ]
  ])('with %s', (_, oldChecks, newChecks, expected) => {
    expect(findPairs(oldChecks, newChecks)).toEqual(expected)
  })
})

describe('applyRenames', () => {
  const renames = new Map([['b', 'a']])
  test('renames the stored check and the notified checks', () => {
    const createState = (id) => ({ time: 1, checks: [{ id, name: 'x' }, { id: 'c' }] })
    const createAlerts = (id) => ({ slack: createState(id), tickets: [createState(id)], teams: undefined })
    const history = applyRenames(
      createHistory([createStoredFailure('a')], {}, { alerts: createAlerts('a') }),
      renames
    )
    expect([...history.checks]).toEqual([['b', createStoredFailure('b', { name: 'a' })]])
    expect(history.alerts).toEqual(createAlerts('b'))
  })
  test('keeps an entry that exists under the new id', () => {
    const history = createHistory([createStoredFailure('a'), createStoredPass('b')])
    expect(applyRenames(history, renames)).toEqual(createHistory([createStoredPass('b')]))
  })
  test('changes nothing without a stored check, a history or a rename', () => {
    const history = createHistory()
    expect(applyRenames(history, renames).checks.size).toBe(0)
    expect(applyRenames(undefined, renames)).toBeUndefined()
    expect(applyRenames(history, new Map())).toBe(history)
  })
})

test('getSettingChanges ignores only the changes of an unrelated check', () => {
  const check = createCheck('a', { definition: 'limit=2 where=1' })
  const baseline = createHistory([createStoredPass('a', { definition: 'limit=1' })])
  const describeChanges = (context) => formatSettingChanges(getSettingChanges(check, context))
  expect(describeChanges({ baseline })).toBe('limit changed, where added')
  expect(describeChanges({ baseline, changeMap: { getRelation: () => 'possible' } })).toBe(
    'limit changed, where added'
  )
  expect(describeChanges({ baseline, changeMap: { getRelation: () => 'unrelated' } })).toBe('')
  expect(describeChanges({ baseline: createHistory() })).toBe('')
  expect(describeChanges({})).toBe('')
})

describe('findRemovedChecks', () => {
  const findRemovedIds = (runs, storedFields, contextFields) =>
    getIds(
      findRemovedChecks(
        runs,
        new Set(),
        createContext({ baseline: createHistory([createStoredPass('a', storedFields)]), ...contextFields })
      )
    )
  test.each([
    [[true], []],
    [[false], ['a']],
    [[undefined], []],
    [[false, true], []],
    [[false, undefined], ['a']]
  ])('projects that answer %j', (flags, expected) => {
    const runs = flags.map((flag) => createSourcedRun({ definesCheck: () => flag }))
    expect(findRemovedIds(runs, {}, { isPartialRun: true })).toEqual(expected)
  })
  test.each([
    [{}, {}, ['a']],
    [{ kind: 'execution' }, {}, []],
    [{ recentOutcomes: 'p-' }, {}, []],
    [{ engine: 'gx' }, {}, []],
    [{}, { isPartialRun: true }, []],
    [{}, { baseline: undefined }, []],
    [{}, { policy: { rules: [{ match: {}, required: '7d' }] } }, []],
    [{}, { policy: { rules: [{ match: {}, required: true }] } }, ['a']]
  ])('the stored check %j in the context %j', (storedFields, contextFields, expected) => {
    expect(findRemovedIds([createSourcedRun()], storedFields, contextFields)).toEqual(expected)
  })
  test('uses the engines of the checks, and ignores a run of an unverified step', () => {
    expect(findRemovedIds([createSourcedRun({ engine: 'custom', checks: [createPass('b')] })])).toEqual(['a'])
    expect(findRemovedIds([createSourcedRun(), createSourcedRun({}, { unverifiedStep: {} })])).toEqual([])
  })
})

test.each([
  [undefined, 'w=1', 'where changed, implementation changed'],
  ['w=1', undefined, 'where changed, implementation changed'],
  ['w=1', 'w=1', 'implementation changed'],
  ['w=1', 'w=2', 'w changed']
])(
  'with the stored definition %s and the definition %s, the changes are %s',
  (storedDefinition, definition, expected) => {
    const redefinedChecks = [
      ['where', true],
      ['limit', false],
      ['implementation', true]
    ].map(([key, isMatch]) => ({ changes: [{ key, type: 'changed' }], matchesResult: () => isMatch }))
    const context = {
      baseline: createHistory([createStoredPass('a', { definition: storedDefinition })]),
      pullRequest: { fileChanges: { redefinedChecks } }
    }
    expect(formatSettingChanges(getSettingChanges(createCheck('a', { definition }), context))).toBe(expected)
  }
)

test.each([
  ['x.py', undefined, true],
  ['x.py', [], true],
  ['x.py', [{ definition: '' }], false],
  ['x.yml', undefined, false],
  [undefined, undefined, false]
])('a change to %s with the history %j is unknown: %s', (path, storedChecks, expected) => {
  const baseline = storedChecks && createHistory(storedChecks.map((fields) => createStoredPass('a', fields)))
  const fileChanges = { findChangedPath: () => path, entryChanges: new Map([['x.yml', new Map()]]) }
  expect(hasUnknownChange(createCheck('a'), { baseline, pullRequest: { fileChanges } })).toBe(expected)
})

test('a renamed check keeps its history in a whole evaluation', () => {
  const fields = { name: 'unique', definition: 'w=1' }
  const { report } = evaluateRun(
    { checks: [createCheck('b', fields)] },
    { baseline: createHistory([createStoredFailure('a', fields)]) }
  )
  expect(report.blockers[0].history.trend).toBe('same')
})

test('a pull request whose changed files are unknown has no setting changes', () => {
  expect(getSettingChanges(createCheck('a'), { pullRequest: {} })).toEqual([])
})

test('a run without a project does not prevent a check from counting as deleted', () => {
  expect(isDeletedCheck('a', [createRun(), createRun({ definesCheck: () => false })])).toBe(true)
})
