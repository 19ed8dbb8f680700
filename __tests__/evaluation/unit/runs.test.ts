import { describe, expect, test } from '@jest/globals'
import { evaluatePolicy } from '../../../src/evaluation/evaluate.ts'
import { detectSkippedChecks, hasExplainedSkips } from '../../../src/evaluation/evidence/absent-checks.ts'
import { validateRunAge } from '../../../src/evaluation/evidence/run-age.ts'
import { validateRun } from '../../../src/evaluation/evidence/runs.ts'
import { findSkippedDependents } from '../../../src/evaluation/evidence/skipped-dependents.ts'
import { buildSourceEntry } from '../../../src/evaluation/evidence/sources.ts'
import { findSupersededRuns } from '../../../src/evaluation/evidence/superseded-runs.ts'
import { validateEvidence } from '../../../src/evaluation/evidence/validate.ts'
import {
  detectZeroRows,
  findAllowEmptyDatasets,
  findDatasetsWithVolumeCheck
} from '../../../src/evaluation/evidence/zero-rows.ts'
import { createEvidenceBlocker } from '../../../src/evaluation/finding.ts'
import { DAY, HOUR, MINUTE } from '../../../src/util/time.ts'
import {
  createCheck,
  createContext,
  createDataFile,
  createEvaluated,
  createEvidence,
  createMatch,
  createPass,
  createPolicy,
  createReport,
  createResult,
  createRun,
  createSkip,
  createSourcedRun,
  describeChecks,
  evaluateRun,
  getIds,
  NOW
} from '../../support/evaluation.ts'

const createSkips = (count) => Array.from({ length: count }, (_, index) => createSkip(String(index)))

test.each([
  [{ engine: 'file' }, 'pass', true],
  [{ skips: new Map() }, 'fail', true],
  [{ skips: new Map() }, 'error', true],
  [{ skips: new Map() }, 'warn', false],
  [{}, 'fail', false]
])('the skips of %j beside the status %s are explained: %s', (fields, status, expected) => {
  expect(
    hasExplainedSkips(createRun({ ...fields, checks: [createSkip('a'), createCheck('b', { status })] }))
  ).toBe(expected)
})

test('nine in ten skipped checks, of ten or more, count as no check', () => {
  const detectErrors = (skippedCount, passCount, reusedCheckCount) =>
    detectSkippedChecks(
      createRun({
        checks: [...createSkips(skippedCount), ...Array(passCount).fill(createPass('a'))],
        reusedCheckCount
      })
    )
  expect(detectErrors(9, 1)).toEqual([
    {
      code: 'no checks',
      excusedBy: 'allow-empty',
      message:
        '9 of 10 checks were skipped, which counts as no check. Fix the cause of the skips, deselect those checks, or add "allow-empty" to the results line.'
    }
  ])
  expect([detectErrors(9, 0), detectErrors(8, 2), detectErrors(9, 1, 1)]).toEqual([[], [], []])
})

test.each([
  [{ time: NOW - DAY }, undefined],
  [{}, undefined],
  [{ time: NOW - 2 * DAY, latestTime: NOW - DAY }, undefined],
  [
    { time: NOW - 2 * DAY },
    'stale: The results are 2 days old, and max-age is 24 hours. Run the engine again, remove old result files, or raise max-age.'
  ],
  [
    { latestTime: NOW - 2 * DAY },
    "stale: The results are 2 days old by the file's modification time, and max-age is 24 hours. Run the engine again, remove old result files, or raise max-age."
  ],
  [
    { time: NOW + 2 * DAY },
    'invalid timestamp: The results are dated 2 days in the future, so their age is unknown. Correct the clock of the machine that wrote them, remove the file and run the engine again.'
  ],
  [
    { hasInvalidTime: true },
    'invalid timestamp: The timestamp of the results cannot be parsed, so their age is unknown. Write it in ISO 8601, such as 2027-01-31T09:30:00Z, or set max-age to off.'
  ]
])('the age of %j', (run, expected) => {
  const error = validateRunAge(run, DAY, NOW)
  expect(error && `${error.code}: ${error.message}`).toBe(expected)
})

const NO_CHECK =
  'No check ran. Check the command and its selection, or add "allow-empty" to the results line.'

test.each([
  [{}, {}, [NO_CHECK]],
  [{ checks: createSkips(10) }, {}, [NO_CHECK]],
  [{ reusedCheckCount: 1 }, {}, []],
  [{ checks: createSkips(10) }, { via: {} }, []],
  [{ errors: [{ message: 'a' }, { message: 'b', excusedBy: 'success' }] }, {}, ['a', 'b']],
  [{ errors: [{ message: 'b', excusedBy: 'success' }] }, {}, ['b', NO_CHECK]],
  [
    { changesOnly: true },
    {},
    [
      'The engine selected only changed nodes and ran no check. This is accepted if the step succeeded: give the outcome of its step on the results line.'
    ]
  ]
])('errors of a run without a check that ran (%#)', (runFields, fields, expected) => {
  expect(
    validateRun(createSourcedRun(runFields, fields), () => new Set(), DAY, NOW).map(({ message }) => message)
  ).toEqual(expected)
})

test.each([
  [
    [
      { series: 'a', time: 1 },
      { series: 'a', time: 2 },
      { series: 'a' },
      { series: 'b', time: 1 },
      { series: 'a', time: 0 }
    ],
    [0, 4]
  ],
  [[{ time: 1 }, { time: 2 }], []],
  [
    [
      { series: 'a', time: 1 },
      { series: 'a', time: 1, isCopy: true },
      { series: 'b', time: 1, isCopy: true }
    ],
    [1]
  ],
  [
    [
      { series: 'a', time: 1 },
      { series: 'a', isCopy: true }
    ],
    []
  ]
])('of the runs %j, %j are superseded', (runs, expected) => {
  expect(Array.from(findSupersededRuns(runs), (run) => runs.indexOf(run))).toEqual(expected)
})

describe('zero rows', () => {
  const detectNames = (checks, datasets = []) =>
    detectZeroRows(
      createRun({ checks: checks.map((fields) => createPass('a', { dataset: 'a', ...fields })), datasets })
    ).map(({ message }) => /zero rows of (.*?)\./.exec(message)[1])
  const EMPTY = [{ name: 'a', rows: 0 }]
  test.each([
    [[{}], [...EMPTY, { name: 'b', rows: 1 }], ['a']],
    [[{ total: 0 }, {}], [], ['a']],
    [[{ total: 0 }, { total: 1 }], [], []],
    [[{ total: 0 }], [{ name: 'a', rows: 1 }], []],
    [[{ dataset: 'b' }], EMPTY, []],
    [[{ kind: 'schema' }, { status: 'fail' }], EMPTY, []],
    [[{ kind: 'schema' }, {}], EMPTY, ['a']],
    [[{ kind: 'volume' }, {}], EMPTY, []],
    [[{ kind: 'volume', status: 'fail' }, {}], EMPTY, ['a']],
    [[{ dataset: undefined, total: 0 }, { total: 0 }], [], ['a, the data']]
  ])('the passes %j with the datasets %j', (checks, datasets, expected) => {
    expect(detectNames(checks, datasets)).toEqual(expected)
  })
  test('a passing volume check accepts zero rows only of a named dataset that its run did not find rows in', () => {
    const checks = ['a', 'b', 'c', undefined]
      .map((dataset) => createPass('x', { kind: 'volume', dataset }))
      .concat(createPass('y', { dataset: 'd' }))
    expect([
      ...findDatasetsWithVolumeCheck([
        createSourcedRun({ checks, datasets: [...EMPTY, { name: 'b', rows: 1 }] }),
        createSourcedRun()
      ])
    ]).toEqual(['a', 'c'])
  })
  test('allow_empty applies to empty datasets that match it', () => {
    const run = createSourcedRun({
      datasets: [
        { name: 'a1', rows: 0 },
        { name: 'a2', rows: 1 },
        { name: 'b', rows: 0 }
      ],
      checks: [
        { dataset: 'a3', total: 0 },
        { dataset: 'a4', total: 1 }
      ]
    })
    expect([
      ...findAllowEmptyDatasets([run], createPolicy({ datasets: { 'a*': { allow_empty: true } } }))
    ]).toEqual(['a1', 'a3'])
  })
})

describe('buildSourceEntry', () => {
  test('serializes the metadata of each active run', () => {
    const run = createRun({
      checks: [{}],
      label: 'x',
      time: NOW - DAY,
      latestTime: NOW - MINUTE - 1,
      changesOnly: true,
      builtCheckIds: new Set(['m']),
      skips: new Map([['a', ['b']]])
    })
    const plainRun = createRun({
      engine: 'gx',
      latestTime: NOW + HOUR,
      measuredAt: NOW,
      changesOnly: false,
      builtCheckIds: new Set()
    })
    const parseResult = {
      is: 'result',
      runs: [run, plainRun, createRun({ checks: [{}, {}], mergedInto: run, time: NOW })]
    }
    expect(
      buildSourceEntry(
        'a',
        parseResult,
        [
          { run, allowEmpty: true },
          { run: plainRun, allowEmpty: false }
        ],
        NOW
      )
    ).toEqual({
      file: 'a',
      state: 'read',
      engine: 'dbt, gx',
      time: '2027-01-05T12:00:00.000Z',
      checks: 1,
      runs: [
        {
          engine: 'dbt',
          checks: 1,
          label: 'x',
          time: '2027-01-05T12:00:00.000Z',
          latest_time: '2027-01-06T11:58:00.000Z',
          changes_only: true,
          allow_empty: true,
          built: ['m'],
          skips: { a: ['b'] }
        },
        {
          engine: 'gx',
          checks: 0,
          time: '2027-01-06T12:00:00.000Z',
          latest_time: '2027-01-06T12:00:00.000Z'
        },
        { engine: 'dbt', checks: 0 }
      ]
    })
  })
  test.each([
    [{ is: 'unreadable' }, { state: 'unreadable' }],
    [createReport(), { state: 'merged' }],
    [
      { is: 'other', description: 'x' },
      { state: 'passed over', why: 'x' }
    ],
    [{ is: 'other', companion: true }, { state: 'companion' }],
    [createResult({ checks: [{}], mergedInto: {} }), { state: 'superseded', engine: 'dbt', checks: 1 }]
  ])('%j', (parseResult, expected) => {
    expect(buildSourceEntry('a', parseResult, [], NOW)).toEqual({ file: 'a', ...expected })
  })
})

describe('validateEvidence', () => {
  function validateFile(parseResult, entryFields) {
    const { blockers, notes } = validateEvidence(
      createEvidence({ a: parseResult }, { matches: [createMatch('a', entryFields)] }),
      createContext()
    )
    return [...getIds(blockers), ...notes]
  }
  const checks = [createPass('a')]
  const errors = [{ code: 'step failed', excusedBy: 'success' }]
  const ALLOWED = 'a: no checks, which is allowed here.'
  const importEmptyDataset = (fields) =>
    createReport({ runs: [createSourcedRun({ checks: [createPass('a', { total: 0 })], ...fields })] })
  test.each([
    [createResult({ checks, errors }), {}, ['gate.step_failed.a']],
    [createResult({ checks, errors }), { outcome: 'success' }, []],
    [createResult({ checks, errors, hasCommandSucceeded: true }), {}, []],
    [createResult({ checks, errors }), { allowEmpty: true }, ['gate.step_failed.a']],
    [createResult({}), { allowEmpty: true }, [ALLOWED]],
    [createResult({}), { outcome: 'success' }, ['gate.no_checks.a']],
    [createResult({ changesOnly: true }), { outcome: 'success' }, [ALLOWED]],
    [createResult({ changesOnly: true, hasCommandSucceeded: true }), {}, [ALLOWED]],
    [createResult({ changesOnly: true }), {}, ['gate.no_checks.a']],
    [importEmptyDataset(), { allowEmpty: true }, []],
    [importEmptyDataset({ changesOnly: true }), { outcome: 'success' }, ['gate.zero_rows.a.json']],
    [createResult({ checks, notes: ['x'] }), {}, ['a: x']]
  ])('excuses an error only by its own option (%#)', (parseResult, entryFields, expected) => {
    expect(validateFile(parseResult, entryFields)).toEqual(expected)
  })
  test('sorts the runs by file, and names the label of a run in its blocker', () => {
    const { runs, blockers } = validateEvidence(
      createEvidence({ b: createResult({ checks }), a: createResult({ label: 'suite' }) }),
      createContext()
    )
    expect(runs.map(({ file }) => file)).toEqual(['a', 'b'])
    expect(describeChecks(blockers)).toEqual([`gate.no_checks.a: In suite: ${NO_CHECK}`])
  })
})

test('one run of only changed nodes makes the evaluation partial', () => {
  const evidence = createEvidence({ a: createResult({ changesOnly: true }, {}) })
  expect(evaluatePolicy(evidence, createContext()).evaluation.context.isPartialRun).toBe(true)
})

test('one invalid data file makes the evaluation partial', () => {
  const isPartial = (isStructureValid) =>
    evaluateRun({}, {}, { files: [createDataFile('f'), createDataFile('g', {}, { isStructureValid })] })
      .evaluation.context.isPartialRun
  expect([true, false].map(isPartial)).toEqual([false, true])
})

describe('findSkippedDependents', () => {
  const checks = [
    createCheck('b', { status: 'error' }),
    createCheck('a'),
    createSkip('c'),
    createSkip('d'),
    createSkip('e'),
    createPass('f')
  ]
  const runs = [
    createSourcedRun({
      checks,
      skips: new Map([
        ['a', ['c', 'f']],
        ['c', ['d']]
      ])
    })
  ]
  const findMessages = (blockerIds, traits) =>
    findSkippedDependents(
      runs,
      blockerIds.map((check_id) => createEvaluated({ check_id, source: 'a.json' })),
      new Map(traits && [['dbt', traits]])
    ).map(({ message }) => message)
  test('counts the checks that tolerated failures skipped', () => {
    const traits = { formatSkippedDependents: (count, failures) => `${count} by ${getIds(failures)}` }
    expect([[], ['b'], ['a'], ['a', 'b']].map((ids) => findMessages(ids, traits))).toEqual([
      ['3 by a,b'],
      ['2 by a'],
      [],
      []
    ])
  })
  test.each([[undefined], [{}]])('has a default message with the traits %j', (traits) => {
    expect(findMessages([], traits)).toEqual([
      '3 checks never ran because of a failure that the policy tolerates. Fix the failure.'
    ])
  })
})

test('a run with mostly skipped checks blocks', () => {
  expect(getIds(evaluateRun({ checks: [...createSkips(9), createPass('a')] }).report.blockers)).toEqual([
    'gate.no_checks.a.json'
  ])
})

test.each([
  ['failure', undefined, true],
  ['failure', { is: 'complete' }, undefined],
  ['success', undefined, undefined]
])(
  'a step with the outcome %s and the completeness %j has may_have_stopped %s',
  (outcome, completeness, expected) => {
    const { report } = evaluateRun(
      { checks: [createCheck('a')], completeness },
      {},
      { matches: [createMatch('a.json', { outcome })] }
    )
    expect(report.sources[0].runs[0].may_have_stopped).toBe(expected)
  }
)

test('a blocker that a report already has is not repeated', () => {
  const report = createReport({
    runs: [createSourcedRun({ time: 1 })],
    blockers: [createEvidenceBlocker('a.json', { code: 'stale' })]
  })
  expect(getIds(validateEvidence(createEvidence({ r: report }), createContext()).blockers)).toEqual([
    'gate.stale.a.json'
  ])
})

test('an optional line whose step failed gets one blocker', () => {
  const matches = [createMatch('a', { optional: true, outcome: 'failure' }, { files: [] })]
  expect(validateEvidence(createEvidence({}, { matches }), createContext())).toMatchObject({
    blockers: [{ name: 'no result' }],
    notes: []
  })
})

test('zero rows of a data file are left to its validation', () => {
  expect(detectZeroRows(createRun({ engine: 'file', checks: [createPass('a', { total: 0 })] }))).toEqual([])
})

test('a skip beside a tolerated failure does not block if the engine skips nothing after a failure', () => {
  expect(
    findSkippedDependents([createSourcedRun({ checks: [createCheck('a'), createSkip('b')] })], [], new Map())
  ).toEqual([])
})
