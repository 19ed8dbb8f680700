import { describe, expect, test } from '@jest/globals'
import { groupAcceptedMeasurements } from '../../../src/evaluation/accepted-measurements.ts'
import { aggregateChecks } from '../../../src/evaluation/aggregate.ts'
import { addEvidenceBlockers, evaluatePolicy } from '../../../src/evaluation/evaluate.ts'
import { createEvidenceBlocker } from '../../../src/evaluation/finding.ts'
import { buildHistoryUpdate } from '../../../src/evaluation/history-update.ts'
import { groupListedChecks, inferUnlistedPasses } from '../../../src/evaluation/unlisted-passes.ts'
import {
  createCheck,
  createContext,
  createEvaluated,
  createEvidence,
  createHistory,
  createMatch,
  createPass,
  createReport,
  createResult,
  createRun,
  createSeries,
  createSourcedRun,
  createStoredFailure,
  createStoredPass,
  evaluateRun,
  getIds,
  NOW
} from '../../support/evaluation.ts'

const getPassIds = ({ historyUpdate }) =>
  [...historyUpdate.aggregates].filter(([, { check }]) => check.status === 'pass').map(([id]) => id)

test('a stored execution failure passes once its node is built or its engine runs', () => {
  const execution = { kind: 'execution' }
  const baseline = createHistory([
    ...['built', 'unbuilt', 'dbt.run', 'gx.run', 'failing'].map((id) => createStoredFailure(id, execution)),
    createStoredPass('passing', execution),
    createStoredFailure('test')
  ])
  const result = evaluateRun(
    { checks: [createCheck('failing')], builtCheckIds: new Set(['built', 'passing', 'test', 'failing']) },
    { baseline }
  )
  expect(getPassIds(result)).toEqual(['built', 'dbt.run'])
})

describe('with an evidence blocker', () => {
  const createFileResult = (source, fields) =>
    createResult({
      checks: [createPass(source, { source }), createCheck(`${source} failure`, { source, status: 'warn' })],
      ...fields
    })
  const importFile = (fields) =>
    createReport({ runs: [{ file: 'x', run: createFileResult('x').runs[0] }], ...fields })
  const evaluateFiles = (parseResult, fields) =>
    evaluatePolicy(
      createEvidence({ a: createFileResult('a'), b: parseResult }, fields),
      createContext({ policy: { rules: [{ match: {}, required: true }] } })
    )
  const result = createFileResult('b')
  test.each([
    ['nothing', result, {}, ['a', 'b', 'gate.required.anything']],
    ['a stale file', createFileResult('b', { time: 1 }), {}, ['a']],
    [
      'a cancelled directory',
      result,
      { matches: [createMatch('a'), createMatch('out', { outcome: 'cancelled' }, { files: ['b'] })] },
      ['a']
    ],
    [
      'a crashed command',
      result,
      {
        commands: [
          { name: 'x', exitCode: 137, runs: [...result.runs, createRun()] },
          { name: 'y', exitCode: 0, runs: createFileResult('a').runs }
        ]
      },
      ['a']
    ],
    [
      'an incomplete step',
      createFileResult('b', { completeness: { is: 'incomplete' } }),
      { matches: [createMatch('b', { outcome: 'failure' })] },
      ['a']
    ],
    [
      'an imported incomplete step',
      createReport({
        runs: [{ file: 'x', run: createFileResult('x').runs[0], unverifiedStep: { subject: 'out' } }]
      }),
      {},
      ['a']
    ],
    [
      'a report with a blocker',
      importFile({ blockers: [createEvidenceBlocker('y', { code: 'stale' })] }),
      {},
      ['a']
    ],
    ['a cancelled report', importFile(), { matches: [createMatch('b', { outcome: 'cancelled' })] }, ['a']],
    [
      'another line beside a report',
      importFile(),
      { matches: [createMatch('c', { outcome: 'cancelled' })] },
      ['a', 'x']
    ]
  ])('%s', (_, parseResult, fields, expected) => {
    expect(getPassIds(evaluateFiles(parseResult, fields))).toEqual(expected)
  })
  test('no check counts as removed', () => {
    const getRemovedIds = (time) =>
      getIds(
        evaluateRun({ checks: [createPass('a')], time }, { baseline: createHistory([createStoredPass('b')]) })
          .historyUpdate.removedChecks
      )
    expect([NOW, 1].map(getRemovedIds)).toEqual([['b'], []])
  })
})

test('the run time is the newest file timestamp, if every run has one', () => {
  const getRunTime = (...times) =>
    evaluatePolicy(
      createEvidence(Object.fromEntries(times.map((time, index) => [index, createResult({ time })]))),
      createContext()
    ).historyUpdate.runTime
  expect([getRunTime(1, 3, 2), getRunTime(1, undefined), getRunTime()]).toEqual([3, undefined, undefined])
})

test.each([
  [{}, {}, ['b']],
  [{}, { failOn: 'never' }, ['a', 'b']],
  [{ time: 1 }, {}, []]
])(
  'with a blocker on a, the run %j and the settings %j accept the datasets %j',
  (runFields, settings, expected) => {
    const { historyUpdate } = evaluateRun(
      {
        checks: [createCheck('x', { dataset: 'A' }), createCheck('y')],
        datasets: [{ name: 'a' }, { name: 'b' }],
        ...runFields
      },
      { settings }
    )
    expect([...historyUpdate.acceptedDatasets.keys()]).toEqual(expected)
  }
)

test('an override resets only the baseline of the finding that it lifted', () => {
  const baseline = createHistory([], {
    a: { rows: createSeries(100), columns: { 'dbt:a.json': { id: {} } } }
  })
  const contextFields = {
    baseline,
    settings: { override: {} },
    policy: { datasets: { a: { schema: 'exact', row_count: { change_threshold: 0.1 } } } }
  }
  const getAccepted = (rows, columns) =>
    evaluateRun(
      { checks: [createPass('x')], datasets: [{ name: 'a', rows, columns }] },
      contextFields
    ).historyUpdate.acceptedDatasets.get('a')
  expect(getAccepted(1, { id: {} })).toMatchObject({
    isRowCountChangeApproved: true,
    isSchemaChangeApproved: false
  })
  expect(getAccepted(100, {})).toMatchObject({
    isRowCountChangeApproved: false,
    isSchemaChangeApproved: true
  })
})

test.each([
  [['a', 'b', 'c'], {}, false],
  [['a', 'b', 'c'], { failOn: 'never' }, true],
  [['a', 'b', 'c'], { override: {} }, true],
  [['a'], {}, true]
])(
  'one failing check after %j, with the settings %j, is accepted as the check set: %s',
  (checkIds, settings, expected) => {
    const baseline = createHistory(
      checkIds.map((id) => createStoredPass(id)),
      {},
      { checkSets: [{ id: 1, lines: ['a.json'], selections: {}, checkIds }] }
    )
    expect(
      evaluateRun({ checks: [createCheck('a')] }, { baseline, settings }).historyUpdate.acceptedCheckSet !==
        undefined
    ).toBe(expected)
  }
)

describe('inferUnlistedPasses', () => {
  function inferPasses(listedChecks, contextFields, blockedPaths) {
    const context = createContext({ engineTraits: { dbt: { listsOnlyFailures: true } }, ...contextFields })
    const checks = listedChecks.map((fields) =>
      createCheck('listed', { dataset: 'orders', source: 'a', ...fields })
    )
    return inferUnlistedPasses(
      groupListedChecks([createSourcedRun({ checks })], context),
      aggregateChecks(checks),
      new Set(blockedPaths),
      context
    )
  }
  const baseline = createHistory([
    createStoredFailure('a', { dataset: 'Orders' }),
    createStoredPass('b', { dataset: 'orders' }),
    createStoredFailure('c'),
    createStoredFailure('listed', { dataset: 'orders' })
  ])
  test.each([
    [[{}], ['a']],
    [[{ status: 'pass', kind: 'schema' }], ['a']],
    [[{}, { kind: 'schema' }], []],
    [[{ status: 'error' }], []],
    [[{ dataset: undefined }], []],
    [[{}, { source: 'blocked' }], []]
  ])('the listed checks %j clear %j', (listedChecks, expected) => {
    expect(getIds(inferPasses(listedChecks, { baseline }, ['blocked']))).toEqual(expected)
  })
  test('a ratchet entry belongs to the dataset with the longest prefix', () => {
    const policy = {
      ratchet: ['dbt.orders.eu.x', 'dbt.orders', 'dbt.other.x'].map((check_id) => ({ check_id }))
    }
    expect(inferPasses([{}, { dataset: 'orders.eu' }], { policy })).toEqual([
      createPass('dbt.orders.eu.x', { dataset: 'orders.eu', source: 'a' })
    ])
  })
})

test('an engine that lists its passes gets no inferred pass', () => {
  const baseline = createHistory([createStoredFailure('a', { dataset: 'orders' })])
  expect(getPassIds(evaluateRun({ checks: [createPass('b', { dataset: 'orders' })] }, { baseline }))).toEqual(
    ['b']
  )
})

test('an evidence blocker that is not about the results keeps passed findings', () => {
  const result = evaluateRun(
    { checks: [createPass('a')] },
    { policy: { rules: [{ match: {}, required: true }] } }
  )
  expect(
    getPassIds(addEvidenceBlockers(result, [createEvidenceBlocker('a.json', { code: 'publish failed' })]))
  ).toEqual(['a', 'gate.required.anything'])
})

test('an expected row count resets the baseline', () => {
  const policy = {
    datasets: { a: { row_count: { change_threshold: 0.1 } } },
    expected_changes: [{ dataset: 'a', rows: 1, until: '2027-01-07' }]
  }
  const { historyUpdate } = evaluateRun(
    { checks: [createPass('x')], datasets: [{ name: 'a', rows: 1 }] },
    { policy, baseline: createHistory([], { a: { rows: createSeries(100) } }) }
  )
  expect(historyUpdate.acceptedDatasets.get('a').isRowCountChangeApproved).toBe(true)
})

test.each([
  [{}, []],
  [{ override: {} }, ['b']]
])('with the settings %j, a step that may have stopped early removes %j', (settings, expected) => {
  const checkIds = ['a', 'b']
  const baseline = createHistory(
    checkIds.map((id) => createStoredPass(id)),
    {},
    { checkSets: [{ id: 1, lines: ['x', 'y'], selections: {}, checkIds }] }
  )
  const matches = [createMatch('x', { outcome: 'failure', exitCode: 1 }), createMatch('y')]
  const evidence = createEvidence(
    { x: createResult({ checks: [createCheck('a')] }), y: createResult({ checks: [createPass('c')] }) },
    { matches }
  )
  expect(
    getIds(evaluatePolicy(evidence, createContext({ baseline, settings })).historyUpdate.removedChecks)
  ).toEqual(expected)
})

describe('groupAcceptedMeasurements', () => {
  const UNCHANGED = { history: { trend: 'same' } }
  const ONLY_NEW = { policy: { only_new: true } }
  const approveFinding = (name, kind = 'drift') => [
    createEvaluated({ engine: 'gate', name, kind, dataset: 'a' }, 'overridden')
  ]
  test.each([
    [UNCHANGED, ONLY_NEW, [], true],
    [UNCHANGED, {}, [], false],
    [UNCHANGED, {}, approveFinding('schema_change'), true],
    [UNCHANGED, {}, approveFinding('schema_change', 'schema'), false],
    ...[{ engine: 'gate' }, { status: 'error' }, { kind: 'volume' }, { kind: 'schema' }].map((fields) => [
      { ...UNCHANGED, ...fields },
      ONLY_NEW,
      [],
      false
    ]),
    [{}, {}, approveFinding('schema_change'), false],
    [{}, ONLY_NEW, [], true],
    [{}, { ...ONLY_NEW, baseline: createHistory([], { a: {} }) }, [], false]
  ])(
    'the blocker %j leaves its dataset accepted or not (%#)',
    (fields, contextFields, approvedFindings, expected) => {
      const evaluatedChecks = [createEvaluated({ dataset: 'a', ...fields }), ...approvedFindings]
      expect(
        groupAcceptedMeasurements(
          { evidenceBlockers: [], evaluatedChecks, datasets: [{ name: 'a' }] },
          createContext(contextFields)
        ).has('a')
      ).toBe(expected)
    }
  )
})

test('only an approved finding resets a baseline, and only its own', () => {
  const finding = { engine: 'gate', kind: 'drift', dataset: 'a' }
  const evaluatedChecks = [
    createEvaluated({ ...finding, name: 'row_count_change', status: 'pass' }),
    createEvaluated({ ...finding, name: 'schema_change' }, 'overridden')
  ]
  expect(
    groupAcceptedMeasurements(
      { evidenceBlockers: [], evaluatedChecks, datasets: [{ name: 'a' }] },
      createContext()
    ).get('a')
  ).toMatchObject({ isRowCountChangeApproved: false, isSchemaChangeApproved: true })
})

test.each([
  ['error', false],
  ['never', true]
])('with fail-on %s, blocked measurements and checks are accepted: %s', (failOn, expected) => {
  const evaluatedChecks = [
    createEvaluated({ engine: 'gate', name: 'removed_checks', dataset: 'a' }),
    createEvaluated({ check_id: 'b' }, 'overridden')
  ]
  const input = {
    validatedEvidence: { runs: [] },
    evidenceBlockers: [],
    evaluatedChecks,
    datasets: [{ name: 'a' }],
    getCheckSet: () => ({})
  }
  const { acceptedDatasets, acceptedCheckSet, overriddenCheckIds } = buildHistoryUpdate(
    input,
    createContext({ settings: { failOn } })
  )
  expect([acceptedDatasets.has('a'), acceptedCheckSet !== undefined, overriddenCheckIds]).toEqual([
    expected,
    expected,
    ['b']
  ])
})
