import { describe, expect, test } from '@jest/globals'
import { aggregateChecks } from '../../../src/evaluation/aggregate.ts'
import { resolveDatasetPolicies } from '../../../src/evaluation/datasets/resolve-policies.ts'
import { detectPolicyRelaxation } from '../../../src/evaluation/policy-relaxation.ts'
import { describeBaseDifferences } from '../../../src/evaluation/pull-request/base-policy.ts'
import { mapChanges } from '../../../src/evaluation/pull-request/change-map.ts'
import { buildChangeSummary } from '../../../src/evaluation/pull-request/change-summary.ts'
import { findChangedNodes } from '../../../src/evaluation/pull-request/changed-nodes.ts'
import { evaluateChangedDatasets } from '../../../src/evaluation/pull-request/required-kinds.ts'
import {
  createCheck,
  createContext,
  createEvaluated,
  createHistory,
  createMeasurement,
  createPass,
  createPolicy,
  createSeries,
  createSourcedRun,
  createStoredPass,
  evaluateRun,
  getIds
} from '../../support/evaluation.ts'

const toEntryChanges = (changesByPath) =>
  new Map(Object.entries(changesByPath).map(([path, changes]) => [path, new Map(Object.entries(changes))]))

const createFileChanges = (paths, entryChanges = {}) => ({
  baseSha: 'abc',
  statuses: new Map(paths.map((path) => [path, path === 'untracked' ? 'untracked' : 'modified'])),
  policyPaths: ['policy.yml', 'ratchet.yml'],
  resultPaths: ['a.json'],
  entryChanges: toEntryChanges(entryChanges),
  redefinedChecks: [],
  pipelineEngines: new Set(['gx']),
  findChangedPath: ({ location }) => (paths.includes(location?.file) ? location.file : undefined),
  toRepositoryPath: (path) => path
})

const LINEAGE = {
  directory: 'p',
  check_files: ['tests.yml'],
  nodes: [
    { name: 'a', file: 'a.sql', properties_file: 'schema.yml', children: [1, 3, 99] },
    { name: 'b', original_name: 'raw', file: 'b.sql', children: [2] },
    { name: 'report', type: 'exposure', file: 'report.yml' },
    { name: 'join', type: 'check' },
    { name: 'c' }
  ]
}

test.each([
  [['p/a.sql', 'q/b.sql', 'p/x.sql'], {}, ['p/a.sql'], 'a', 'a,b,join,report'],
  [['p/report.yml'], {}, ['p/report.yml'], '', ''],
  [['p/schema.yml'], {}, ['p/schema.yml'], 'a', 'a,b,join,report'],
  [['p/schema.yml'], { 'p/schema.yml': { a: 'none' } }, ['p/schema.yml'], '', ''],
  [['p/tests.yml'], { 'p/tests.yml': { raw: 'checks' } }, ['p/tests.yml'], 'b', ''],
  [
    ['p/schema.yml', 'p/tests.yml'],
    { 'p/schema.yml': { a: 'checks', c: 'settings' }, 'p/tests.yml': { a: 'none', c: 'checks' } },
    ['p/schema.yml', 'p/tests.yml'],
    'a,c',
    'c'
  ]
])('the changed files %j with the entries %j', (changedPaths, entryChanges, ...expected) => {
  const { paths, changedNodes, affectedNodes } = findChangedNodes(
    LINEAGE,
    createFileChanges(changedPaths, entryChanges)
  )
  expect([
    paths,
    ...[changedNodes, affectedNodes].map((nodes) => Array.from(nodes, ({ name }) => name).join())
  ]).toEqual(expected)
})

describe('mapChanges', () => {
  const runs = [
    createSourcedRun({ lineage: LINEAGE }),
    createSourcedRun({ dataFile: { policy: { path: 'f.csv' } }, datasets: [{ name: 'f' }] }),
    createSourcedRun()
  ]
  const DEFINED = { dataset: 'c', definition: 'w=1', location: { file: 'checks.yml' } }
  const getRelation = (paths, fields, entryChanges, baseline) => {
    const check = createCheck('x', fields)
    return mapChanges(runs, [check], createFileChanges(paths, entryChanges), baseline).getRelation(check)
  }
  test.each([
    [['p/a.sql'], { dataset: 'A' }, 'changed'],
    [['p/a.sql'], { dataset: 'b' }, 'downstream'],
    [['p/a.sql'], { check_id: 'join' }, 'downstream'],
    [['p/a.sql'], { dataset: 'c' }, 'unrelated'],
    [['p/b.sql'], { check_id: 'join' }, 'unrelated'],
    [['p/a.sql'], { dataset: 'z' }, 'possible'],
    [['p/a.sql', 'f.csv'], { dataset: 'c' }, 'possible'],
    [['f.csv'], { dataset: 'f' }, 'changed'],
    [[], { dataset: 'z' }, 'unrelated'],
    [['load.py'], { dataset: 'c' }, 'downstream'],
    [['policy.yml'], { engine: 'file' }, 'possible'],
    [['policy.yml'], {}, 'unrelated'],
    [[], { engine: 'file' }, 'unrelated'],
    [['p/a.sql'], { engine: 'gate' }, undefined],
    [['checks.yml'], DEFINED, 'changed']
  ])('with the changed files %j, %j is %s', (paths, fields, expected) => {
    expect(getRelation(paths, fields)).toBe(expected)
  })
  test('changed checks of a dataset affect its findings, but not its other checks', () => {
    expect(
      ['gate', 'dbt'].map((engine) =>
        getRelation(['p/tests.yml'], { engine, dataset: 'c' }, { 'p/tests.yml': { c: 'checks' } })
      )
    ).toEqual(['changed', 'unrelated'])
  })
  test.each([
    ['w=1', {}, {}, 'unrelated'],
    ['w=2', { c: 'none' }, {}, 'changed'],
    [undefined, { c: 'none' }, {}, 'unrelated'],
    [undefined, { c: 'checks' }, {}, 'changed'],
    [undefined, { raw: 'none' }, { original_dataset: 'raw' }, 'unrelated']
  ])(
    'a check in a changed file, with the stored definition %s and the entries %j',
    (definition, changes, fields, expected) => {
      expect(
        getRelation(
          ['checks.yml'],
          { ...DEFINED, ...fields },
          { 'checks.yml': changes },
          createHistory(definition && [createStoredPass('x', { definition })])
        )
      ).toBe(expected)
    }
  )
  test('lists changed datasets, and the files that are neither mapped nor documentation', () => {
    const unmappedFiles = ['NOT_README', 'README.py', 'a.md.py', 'z.py']
    const paths = [
      ...unmappedFiles.toReversed(),
      'untracked',
      'a.json',
      'policy.yml',
      'p/a.sql',
      'checks.yml',
      'x.md',
      'x.jpg',
      'x.jpeg',
      'README',
      'docs/LICENSE.txt',
      'licence'
    ]
    const checks = [createCheck('x', DEFINED), createCheck('y', { ...DEFINED, dataset: undefined })]
    expect(mapChanges(runs, checks, createFileChanges(paths))).toMatchObject({
      unmappedFiles,
      changedDatasets: new Map([
        ['a', 'a'],
        ['c', 'c']
      ])
    })
  })
  test('each changed project must exclude the relation', () => {
    const otherRun = createSourcedRun({
      lineage: { directory: 'q', check_files: [], nodes: [{ name: 'z', file: 'z.sql' }] }
    })
    expect(
      mapChanges([otherRun, ...runs], [], createFileChanges(['p/a.sql', 'q/z.sql'])).getRelation(
        createCheck('x', { dataset: 'c' })
      )
    ).toBe('possible')
  })
})

describe('buildChangeSummary', () => {
  const summarizeChanges = (names, { lineage, checks = [], measurements = [], baseline }) =>
    buildChangeSummary(
      [createSourcedRun({ lineage }), createSourcedRun()],
      checks.map((fields) => createEvaluated(fields)),
      measurements.map(createMeasurement),
      {
        baseline,
        pullRequest: { fileChanges: createFileChanges([]) },
        changeMap: { changedDatasets: new Map(names.map((name) => [name, name])) }
      }
    ).datasets
  test('counts checks and compares measurements', () => {
    const checks = [
      { kind: 'volume' },
      { status: 'pass' },
      { status: 'pass' },
      ...Array(3).fill({ status: 'skipped' }),
      { engine: 'gate' }
    ].map((fields) => ({ dataset: 'orders', ...fields }))
    const baseline = createHistory([], {
      orders: { rows: createSeries(1, 2, 3), columns: { 'dbt:a': { id: {} } } }
    })
    const lineage = { nodes: [{ name: 'orders', not_run_kinds: ['schema'] }] }
    expect(
      summarizeChanges(['orders'], {
        lineage,
        checks,
        baseline,
        measurements: [{}, { rows: 5 }, { columns: { id: {}, note: {} } }]
      })
    ).toEqual([
      {
        name: 'orders',
        passed: 2,
        failed: 1,
        skipped: 3,
        missing_kinds: ['freshness', 'uniqueness'],
        rows: 5,
        base_rows: 3,
        column_changes: ['note was added']
      }
    ])
    const emptyBaseline = createHistory([], { orders: {} })
    expect(
      summarizeChanges(['orders'], { baseline: emptyBaseline, measurements: [{ rows: 5 }] })
    ).toMatchObject([{ rows: 5, base_rows: undefined }])
  })
  test('sorts by failures, missing kinds and name', () => {
    const checks = [
      { dataset: 'd', kind: 'volume' },
      { dataset: 'a', kind: 'volume', status: 'pass' }
    ]
    const names = ['a', 'c', 'd', 'b']
    expect(
      [names, names.toReversed()].map((list) =>
        summarizeChanges(list, { checks })
          .map(({ name }) => name)
          .join()
      )
    ).toEqual(['d,b,c,a', 'd,b,c,a'])
  })
  test('lists the exposures downstream of each dataset', () => {
    const nodes = [
      { name: 'a', children: [1, 2, 3, 99] },
      { name: 'y', type: 'exposure' },
      { name: 'x', type: 'exposure' },
      { name: 'b' },
      { name: 'b', type: 'check', children: [99, 1] }
    ]
    expect(
      summarizeChanges(['a', 'b'], { lineage: { nodes } }).map(({ exposures, exposure_count }) => [
        exposures,
        exposure_count
      ])
    ).toEqual([
      [['x', 'y'], 2],
      [undefined, undefined]
    ])
  })
  test('is absent if the changed files are unknown', () => {
    expect([{}, { pullRequest: {} }].map((context) => buildChangeSummary([], [], [], context))).toEqual([
      undefined,
      undefined
    ])
  })
})

describe('evaluateChangedDatasets', () => {
  const nodes = [
    { name: 'a', file: 'a.sql' },
    { name: 'b', properties_file: 'b.yml', not_run_kinds: ['uniqueness'] },
    { name: 'package' },
    { name: 'report', type: 'exposure', file: 'r.yml' }
  ]
  const checks = [createPass('x', { dataset: 'c', kind: 'uniqueness' }), createPass('y')]
  function evaluateKinds(contextFields, datasets) {
    const context = createContext({
      isPullRequest: true,
      policy: { changed_datasets: { require: ['uniqueness'] }, datasets },
      ...contextFields
    })
    return evaluateChangedDatasets(
      [createSourcedRun({ lineage: { nodes } }), createSourcedRun()],
      checks,
      resolveDatasetPolicies(context.policy, checks, []),
      { datasets: [{ name: 'd' }] },
      context
    )
  }
  const describeFindings = (findings) =>
    findings.map(({ dataset, outcome }) => `${dataset} ${outcome}`).join(', ')
  const changeMap = { changedDatasets: new Map([['a', 'a']]) }
  test.each([
    [{}, {}, 'a failed, b missing-data, c passed, d missing-data'],
    [{ changeMap }, {}, 'a failed'],
    [{ changeMap, settings: { shard: {} } }, {}, 'a missing-data'],
    [{ changeMap }, { a: {} }, 'a failed'],
    [{ changeMap }, { a: { require: ['uniqueness'] } }, ''],
    [{ isPullRequest: false }, {}, '']
  ])('with %j and the datasets %j', (contextFields, datasets, expected) => {
    expect(describeFindings(evaluateKinds(contextFields, datasets))).toBe(expected)
  })
  test.each([
    [{ changeMap }, 'a changed dataset'],
    [{}, 'every dataset, because the changed files are unknown']
  ])('names its scope with %j', (contextFields, scope) => {
    expect(evaluateKinds(contextFields)[0]).toMatchObject({
      message: `No uniqueness check ran, and one is required on ${scope}. Add one, or run it`,
      location: { file: 'changed_datasets/require' }
    })
  })
})

describe('describeBaseDifferences', () => {
  const describeDifferences = (basePolicy, blockers, contextFields) =>
    describeBaseDifferences(
      { policy: createPolicy(basePolicy), blockers: [createCheck('b')], uncomparedChanges: [] },
      blockers,
      createContext(contextFields)
    )
  const LIFTED = ["1 check would block under the base branch's policy (b)"]
  test('a blocker of the base policy is listed unless it still fails the step', () => {
    expect(describeDifferences({}, [createCheck('b')])).toEqual([])
    expect(describeDifferences({}, [createCheck('b')], { settings: { failOn: 'never' } })).toEqual(LIFTED)
  })
  test.each([
    [5, []],
    [6, LIFTED]
  ])('a renamed ratchet entry with max_failures %d', (max_failures, expected) => {
    const contextFields = {
      renames: new Map([['b', 'a']]),
      policy: { ratchet: [{ check_id: 'x' }, { check_id: 'b', max_failures }] }
    }
    expect(
      describeDifferences(
        { ratchet: [{ check_id: 'a', max_failures: 5, location: { file: 'base' } }] },
        [],
        contextFields
      )
    ).toEqual(expected)
  })
  test('only new expected changes are listed', () => {
    const policy = { expected_changes: [{ dataset: 'a' }, { dataset: 'b' }, { removed_checks: 'x.*' }] }
    expect(
      describeDifferences({ expected_changes: [{ dataset: 'a' }] }, [createCheck('b')], { policy })
    ).toEqual(['2 expected changes added (b at policy:1, x.* at policy:1)'])
  })
})

describe('detectPolicyRelaxation', () => {
  const getNote = (
    checkFields,
    storedFields,
    { redefinedChecks = [], fileChanges, ...contextFields } = {}
  ) => {
    const historyUpdate = {
      aggregates: aggregateChecks([createPass('a', checkFields), createPass('new')]),
      removedChecks: []
    }
    const context = createContext({
      isPullRequest: true,
      baseline: createHistory([createStoredPass('a', storedFields)]),
      pullRequest: { fileChanges: { ...createFileChanges(['x.py']), redefinedChecks, ...fileChanges } },
      ...contextFields
    })
    return detectPolicyRelaxation(historyUpdate, [], [], context)[0]?.replace(
      'This pull request may loosen the gate: ',
      ''
    )
  }
  const FILE_CHECKS = {
    redefinedChecks: [
      { name: 'A', matchesResult: ({ name }) => name === 'a', changes: [{ key: 'limit', type: 'added' }] }
    ]
  }
  const [WARN, LOWERED] = [{ severity: 'warn' }, '1 severity lowered to warn (a)']
  const EDITED = { location: { file: 'x.py' } }
  const toDigests = (policy, ratchet) => ({ policy: { getDigests: () => ({ policy, ratchet }) } })
  test.each([
    [WARN, {}, FILE_CHECKS, `${LOWERED}.`],
    [WARN, WARN, {}, undefined],
    [{ ...WARN, engine: 'gate' }, {}, {}, undefined],
    [WARN, {}, { engineTraits: { dbt: { severityFollowsStatus: true } } }, undefined],
    [
      { ...WARN, definition: 'severity=1 where=1' },
      { definition: '' },
      {},
      `${LOWERED}; 1 check redefined (a: where added).`
    ],
    [{ definition: 'severity=1' }, { definition: '' }, FILE_CHECKS, '1 check redefined (a: severity added).'],
    [{}, {}, FILE_CHECKS, '1 check redefined (A: limit added).'],
    [EDITED, { failingSince: 1 }, {}, '1 check stopped failing after a change to the source file (a).'],
    [EDITED, {}, {}, undefined],
    [{ ...EDITED, status: 'fail' }, { failingSince: 1 }, {}, undefined],
    [{}, { failingSince: 1 }, {}, undefined],
    [
      {},
      {},
      { fileChanges: { uncomparedPaths: ['x.yml'] } },
      '1 file with checks could not be compared with the base commit (x.yml).'
    ],
    [
      {},
      {},
      { fileChanges: { removedChecks: [{ name: 'b', matchesResult: () => false }] } },
      '1 check removed (b).'
    ],
    [{}, {}, toDigests('x', ''), 'the policy changed.'],
    [{}, {}, toDigests('', 'x'), 'the ratchet file changed.'],
    [{}, {}, { ...toDigests('x', 'x'), baseline: undefined }, undefined],
    [
      {},
      {},
      { baseline: createHistory([], {}, { digests: { policy: 'x', ratchet: '' } }) },
      'the policy was removed.'
    ]
  ])('%j after %j (%#)', (checkFields, storedFields, contextFields, expected) => {
    expect(getNote(checkFields, storedFields, contextFields)).toBe(expected)
  })
})

test.each([
  [{}, ['x.py']],
  [{ 'x.py': { a: 'checks', b: 'settings' } }, ['x.py']],
  [{ 'x.py': { a: 'checks' } }, []]
])(
  'a file with checks and pipeline code, with the entries %j, leaves %j unmapped',
  (entryChanges, expected) => {
    const checks = [createCheck('x', { engine: 'gx', location: { file: 'x.py' } })]
    expect(mapChanges([], checks, createFileChanges(['x.py'], entryChanges)).unmappedFiles).toEqual(expected)
  }
)

test('a run that is no pull request gets no relaxation note', () => {
  expect(
    evaluateRun({ checks: [createPass('a')] }, { baseline: createHistory([createStoredPass('b')]) }).report
      .notes
  ).toEqual([])
})

test('a pull request that lowers two severities names both', () => {
  const checks = ['a', 'b'].map((id) => createPass(id, { severity: 'warn' }))
  const { report } = evaluateRun(
    { checks },
    { isPullRequest: true, baseline: createHistory(['a', 'b'].map((id) => createStoredPass(id))) }
  )
  expect(report.relaxation_notes).toEqual([
    'This pull request may loosen the gate: 2 severities lowered to warn (a, b).'
  ])
})

test('if the changed files are unknown, a dataset that is only measured needs the required kinds', () => {
  const { report } = evaluateRun(
    { checks: [createPass('x')], datasets: [{ name: 'a' }] },
    { isPullRequest: true, policy: { changed_datasets: { require: ['uniqueness'] } } }
  )
  expect(getIds(report.blockers)).toEqual(['gate.require_uniqueness.a'])
})
