import { describe, expect, test } from '@jest/globals'
import { createEvaluatedCheck } from '../../../src/evaluation/evaluated-check.ts'
import { detectAbsentResults } from '../../../src/evaluation/evidence/absent-checks.ts'
import {
  findIncompleteSteps,
  validateFailedStep,
  verifyCompleteness
} from '../../../src/evaluation/evidence/failed-steps.ts'
import { groupOptionsByFile, validateResultEntry } from '../../../src/evaluation/evidence/result-entries.ts'
import { validateSteps } from '../../../src/evaluation/evidence/steps.ts'
import {
  createCheck,
  createEvidence,
  createHistory,
  createMatch,
  createPass,
  createReport,
  createResult,
  createRun,
  createSourcedRun,
  createStoredFailure,
  createStoredPass,
  describeChecks,
  getIds
} from '../../support/evaluation.ts'

const TRAITS = new Map([
  ['dbt', { exitCodes: { failure: [1], warning: [], crashDescription: 'dbt crashed' } }],
  ['soda', { exitCodes: { failure: [2], warning: [1, 3] } }]
])
const FAILED = { outcome: 'failure' }
const OTHER = { is: 'other', description: 'a manifest', fix: 'Use the results.' }
const NO_PROOF = 'a directory, JSON Lines or a log does not show that the engine finished'

test.each([
  [1, 'dbt', 'fail', undefined],
  [2, 'dbt', 'fail', 'step crashed'],
  [1, 'dbt', 'warn', 'step failed'],
  [1, 'soda', 'warn', undefined],
  [2, 'soda', 'warn', 'step failed'],
  [undefined, 'soda', 'warn', undefined],
  [125, 'gx', 'warn', undefined],
  [126, 'gx', 'fail', 'step crashed'],
  [-1, 'gx', 'fail', 'step crashed'],
  [1, 'gx', 'pass', 'step failed']
])('the exit code %s of %s with the status %s gives %s', (exitCode, engine, status, expected) => {
  const runs = [
    createRun({ engine: 'gx' }),
    createRun({ engine, checks: [createPass('a'), createCheck('b', { status })] })
  ]
  expect(validateFailedStep({ exitCode, runs }, TRAITS)?.code).toBe(expected)
})

test.each([
  [[{ completeness: { is: 'unknown', reason: 'x' } }], 'file', { reason: 'x' }],
  [[{ completeness: { is: 'incomplete', reason: 'x' } }], 'file', { reason: 'x', is_incomplete: true }],
  [[{ isWholeDocument: true }], 'file', undefined],
  [[{ isWholeDocument: true }, {}], 'file', { reason: NO_PROOF }],
  [[{ isWholeDocument: true }], 'directory', { reason: NO_PROOF }],
  [[{ completeness: { is: 'complete' } }], 'directory', undefined]
])('the completeness of %j in a %s', (runs, scope, expected) => {
  expect(verifyCompleteness({ runs, scope })).toEqual(expected)
})

test('a failed step needs every check of the history, except execution errors', () => {
  const checks = [createPass('a')]
  const runs = [createSourcedRun({ checks }, { unverifiedStep: { subject: 'out', reason: 'x' } })]
  const findBlockerIds = (stored) =>
    getIds(
      findIncompleteSteps(
        runs,
        checks.map(createEvaluatedCheck),
        createHistory([createStoredPass('a'), stored])
      )
    )
  expect(findBlockerIds(createStoredFailure('b', { kind: 'execution' }))).toEqual([])
  expect(findBlockerIds(createStoredFailure('b'))).toEqual(['gate.incomplete_step.out'])
})

test.each([
  [['success'], true],
  [['success', undefined], true],
  [[undefined], false],
  [['success', 'failure'], false]
])('a file on lines with the outcomes %j succeeded: %s', (outcomes, succeeded) => {
  const matches = outcomes.map((outcome) => createMatch('a', { outcome, allowEmpty: true }))
  expect(groupOptionsByFile(matches).get('a')).toEqual({ allowEmpty: true, succeeded })
})

describe('validateResultEntry', () => {
  const validateEntry = (match, parseResults, fields) =>
    validateResultEntry(match, createEvidence(parseResults, fields))
  const matchDirectory = (path, files, entryFields = FAILED) =>
    createMatch(path, entryFields, { isSingleFile: false, files })
  test.each([
    ['out', ['out/a'], 'directory'],
    ['./out//', ['out/a'], 'directory'],
    ['.', ['a'], 'directory'],
    ['./', ['a'], 'directory'],
    ['../out', ['../out/a'], 'directory'],
    ['/tmp/out', ['/tmp/out/a'], 'directory'],
    ['out', ['out/a', 'out/x/other', 'out/x/unread'], 'directory'],
    ['out', ['out/a', 'out/x/a'], undefined]
  ])('the line %s with the files %j has the scope %s', (path, files, expected) => {
    const parseResults = Object.fromEntries(
      files
        .filter((file) => !file.endsWith('unread'))
        .map((file) => [file, file.endsWith('other') ? OTHER : createResult({})])
    )
    expect(validateEntry(matchDirectory(path, files), parseResults).failedStep).toMatchObject({
      scope: expected,
      subject: path
    })
  })
  test('a single file has the scope file', () => {
    expect(validateEntry(createMatch('a', FAILED), { a: createResult({}) }).failedStep).toEqual({
      subject: 'a',
      scope: 'file',
      runs: [createRun()]
    })
  })
  const RUN = { scope: 'repo', id: 7, attempt: 1 }
  const STALE = {
    code: 'step failed',
    message:
      'The job outcome is failure, and a report is from an earlier attempt, so it may not have the latest results. Rerun all jobs.'
  }
  test.each([
    [RUN, { ...RUN, attempt: 2 }, STALE],
    [RUN, RUN, undefined],
    [RUN, undefined, undefined],
    [undefined, RUN, undefined],
    [RUN, { ...RUN, attempt: 2, id: 8 }, undefined],
    [RUN, { ...RUN, attempt: 2, scope: 'other' }, undefined]
  ])('a failed job with a report of %j, read in %j', (run, currentRun, expected) => {
    expect(
      validateEntry(
        matchDirectory('.', ['a', 'b']),
        { a: createReport({ run, wasNoGo: true }), b: createReport() },
        { currentRun }
      ).error
    ).toEqual(expected)
  })
  test('a failed job needs a no-go report, and an exit code that is no crash', () => {
    expect(validateEntry(createMatch('a', FAILED), { a: createReport() }).error).toEqual({
      code: 'step failed',
      message:
        "The job outcome is failure, but its report has the verdict go: another step failed, or the report is from an earlier attempt. See the job's log."
    })
    expect(
      [1, 137].map(
        (exitCode) =>
          validateEntry(createMatch('a', { ...FAILED, exitCode }), { a: createReport({ wasNoGo: true }) })
            .error?.code
      )
    ).toEqual([undefined, 'step crashed'])
    const parseResults = { a: createReport({ wasNoGo: true }), b: createResult({}) }
    expect(
      validateEntry(matchDirectory('.', ['a', 'b']), parseResults, {
        engineTraits: Object.fromEntries(TRAITS)
      })
    ).toEqual({})
  })
  const NO_FILE = 'No result file is at this path.'
  test.each([
    [{}, createResult({}), { note: 'x: excluded by a "!" line, so it was not read.' }],
    [{}, createReport(), { note: 'x: excluded by a "!" line, so it was not read.' }],
    [
      {},
      OTHER,
      {
        error: {
          code: 'no result',
          message: `${NO_FILE} Check the path and that the engine ran, or add "optional" to the results line.`
        }
      }
    ],
    [
      FAILED,
      createResult({}),
      {
        error: { code: 'no result', message: `${NO_FILE} The step failed before it wrote one; see its log.` }
      }
    ]
  ])('an excluded file with %j beside %j', (entryFields, parseResult, expected) => {
    expect(
      validateEntry(createMatch('x', entryFields, { isExcluded: true, files: [] }), {
        a: parseResult,
        b: OTHER
      })
    ).toEqual(expected)
  })
  test.each([
    ['out/a', createResult({}), undefined],
    ['out/a', createReport(), undefined],
    ['x/a', createResult({}), 'not a result'],
    ['out/a', OTHER, 'not a result']
  ])('a companion beside %s with %j gives %s', (path, parseResult, expected) => {
    expect(
      validateEntry(createMatch('out/m'), { 'out/m': { ...OTHER, companion: true }, [path]: parseResult })
        .error?.code
    ).toBe(expected)
  })
  test('an unreadable file gets no second blocker', () => {
    expect(validateEntry(matchDirectory('.', ['a', 'b']), { a: { is: 'unreadable' }, b: OTHER })).toEqual({})
  })
  test.each([
    [
      { outcome: 'cancelled' },
      {
        error: {
          code: 'step cancelled',
          message: 'The step outcome is cancelled, so its results may be incomplete. Rerun the step.'
        }
      }
    ],
    [
      { outcome: 'skipped' },
      {
        error: {
          code: 'step skipped',
          message: 'The step outcome is skipped. Run the step, or add "optional" to the results line.'
        }
      }
    ],
    [
      { outcome: 'skipped', optional: true },
      { note: 'x: the optional step was skipped, so nothing was read.' }
    ],
    [{ optional: true }, { note: 'x: optional, and no result was found.' }],
    [
      { ...FAILED, optional: true },
      {
        error: {
          code: 'no result',
          message: 'No file at this path is a result. The step failed before it wrote one; see its log.'
        }
      }
    ]
  ])('a line with %j and no result', (entryFields, expected) => {
    expect(validateEntry(matchDirectory('x', ['a'], entryFields), { a: OTHER })).toEqual(expected)
  })
})

describe('validateSteps', () => {
  test('an unknown format blocks, unless a line names the file', () => {
    const unknown = { ...OTHER, isUnknownFormat: true }
    const matches = [
      createMatch('a'),
      createMatch('.', {}, { isSingleFile: false, files: ['a', 'b', 'c', 'd'] })
    ]
    expect(
      describeChecks(
        validateSteps(
          createEvidence({ a: unknown, b: unknown, c: OTHER, d: createResult({}) }, { matches }),
          new Set()
        ).blockers
      )
    ).toEqual([
      'gate.unknown_format.b: The file is a manifest, and may contain failures. If it is not a result, add the results line "!b". Use the results.',
      'gate.not_a_result.a: The file is a manifest. Use the results.'
    ])
  })
  test('a command is validated only if it failed and has results that are not superseded', () => {
    const [passingRun, failingRun] = [createRun(), createRun({ checks: [createCheck('a')] })]
    const commands = [
      { name: 'a', exitCode: 0, runs: [passingRun] },
      { name: 'b', exitCode: 1, runs: [] },
      { name: 'c', exitCode: 1, runs: [passingRun, failingRun] },
      { name: 'd', error: { code: 'command failed' } }
    ]
    expect(getIds(validateSteps(createEvidence({}, { commands }), new Set([failingRun])).blockers)).toEqual([
      'gate.step_failed.c',
      'gate.command_failed.d'
    ])
  })
  test('an incomplete attempt marks the run that it was merged into, and a later line does not replace that', () => {
    const mergedRun = createRun()
    const createAttempt = (is) =>
      createResult({ checks: [createCheck('a')], completeness: { is, reason: is }, mergedInto: mergedRun })
    const evidence = createEvidence(
      { a: createAttempt('incomplete'), b: createAttempt('unknown') },
      { matches: ['a', 'b'].map((path) => createMatch(path, FAILED)) }
    )
    expect(validateSteps(evidence, new Set()).unverifiedSteps.get(mergedRun)).toEqual({
      subject: 'a',
      reason: 'incomplete',
      is_incomplete: true
    })
  })
})

test('optional lines without a result block, unless one is required, skipped or may be empty', () => {
  const detectBlockers = (secondEntry, parseResult = OTHER) =>
    describeChecks(
      detectAbsentResults(
        createEvidence(
          { a: parseResult },
          { matches: [createMatch('a', { optional: true }), createMatch('b', secondEntry)] }
        ),
        {}
      )
    )
  expect(detectBlockers({ optional: true, allowEmpty: true })).toEqual([
    'gate.no_checks.results: Every results line is optional and has no result file, so nothing was checked: a, b. Check the paths. If the steps may be skipped, give their outcomes on the lines.'
  ])
  expect([
    detectBlockers({}),
    detectBlockers({ optional: true, outcome: 'skipped' }),
    detectBlockers({ optional: true }, createResult())
  ]).toEqual([[], [], []])
})

test('a second line that names one file does not show that a failed directory is complete', () => {
  const result = createResult({ checks: [createCheck('a')], isWholeDocument: true })
  const matches = [
    createMatch('out', FAILED, { isSingleFile: false, files: ['out/a'] }),
    createMatch('out/a', FAILED)
  ]
  expect([
    ...validateSteps(createEvidence({ 'out/a': result }, { matches }), new Set()).unverifiedSteps.values()
  ]).toEqual([{ subject: 'out', reason: NO_PROOF }])
})

test('trailing slashes of a nested directory do not change its scope', () => {
  const match = createMatch('x/out//', FAILED, { isSingleFile: false, files: ['x/out/a'] })
  expect(validateResultEntry(match, createEvidence({ 'x/out/a': createResult({}) })).failedStep.scope).toBe(
    'directory'
  )
})
