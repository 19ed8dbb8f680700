import { mkdirSync, symlinkSync } from 'node:fs'
import { describe, expect, test } from '@jest/globals'
import { runGate } from '../../src/pipeline/run.ts'
import { runAction, runCli } from '../support/entry-points.ts'
import { createPushEvent } from '../support/events.ts'
import { createOrdersResult, getCheckIds, ROW_POLICY } from '../support/history.ts'
import { PASSING } from '../support/records.ts'
import { createWorkspace } from '../support/workspace.ts'

const evaluateFiles = (files, options, context) =>
  runGate(options, { cwd: createWorkspace(files).dir, now: Date.now(), ...context })

test.each([
  [9, 8, '', 0],
  [10, 8, '', 0],
  [10, 9, '', 2],
  [100, 89, '', 0],
  [100, 90, '', 2],
  [100, 99, ': allow-empty', 0]
])('of %i checks, %i are skipped%s: exit code %i', async (checkCount, skippedCount, suffix, expectedCode) => {
  const checks = Array.from({ length: checkCount }, (_, index) => ({
    check_id: `check_${index}`,
    status: index < skippedCount ? 'skipped' : 'pass'
  }))
  const { exitCode, report } = await evaluateFiles({ 'out.json': checks }, { results: `out.json${suffix}` })
  expect([exitCode, getCheckIds(report.blockers)]).toEqual([
    expectedCode,
    expectedCode ? ['gate.no_checks.out.json'] : []
  ])
})

test.each([
  ['a.json: optional\nb.json: success optional', ['gate.no_checks.results']],
  ['a.json: optional allow-empty\nb.json: optional', ['gate.no_checks.results']],
  ['a.json: optional allow-empty', []],
  ['a.json: skipped optional\nb.json: optional', []],
  ['a.json: optional\nout.json: optional', []],
  ['a.json: optional\nb.json', ['gate.no_result.b.json']]
])('the results lines %j', async (results, expectedIds) => {
  const { report } = await evaluateFiles({ 'out.json': [PASSING] }, { results })
  expect(getCheckIds(report.blockers)).toEqual(expectedIds)
})

describe('a merging job', () => {
  const LIMIT = 'datasets: { orders: { row_count: { min: 1000 } } }'
  const createReport = async (policy) =>
    (
      await evaluateFiles(
        { 'dq-gate.yml': policy, 'out.json': createOrdersResult(3) },
        { results: 'out.json' }
      )
    ).report
  const mergeReport = async (report, policy, context) =>
    (await evaluateFiles({ 'dq-gate.yml': policy, 'in.json': report }, { results: 'in.json' }, context))
      .report

  test.each([
    [LIMIT, '', ['gate.missing_policy.policy']],
    ['fail_on: warning', '', ['gate.missing_policy.policy']],
    [LIMIT, LIMIT, ['gate.row_count.orders']],
    [LIMIT, '{}', []],
    ['', '', []]
  ])('with a report made under %j and the policy %j', async (reportPolicy, policy, expectedIds) => {
    expect(getCheckIds((await mergeReport(await createReport(reportPolicy), policy)).blockers)).toEqual(
      expectedIds
    )
  })

  test('detects the policy of a report without has_policy from its findings', async () => {
    const report = { ...(await createReport(LIMIT)), has_policy: undefined }
    expect(getCheckIds((await mergeReport(report, '')).blockers)).toEqual(['gate.missing_policy.policy'])
  })

  test('that comments on a pull request which adds the first policy gets a note', async () => {
    expect(
      await mergeReport(await createReport(LIMIT), '', { isPullRequest: true, isFollowUpRun: true })
    ).toMatchObject({
      verdict: 'go',
      notes: [
        'This job has no policy file, but these reports were made under one: in.json. Their limits and rules are not applied here.'
      ]
    })
  })
})

describe('a history that cannot be saved', () => {
  const createFiles = (policy) => ({ 'dq-gate.yml': policy, 'out.json': createOrdersResult(1000) })
  const failSave = () => Promise.reject(new Error('the disk is full'))
  const evaluateWithStore = (policy, store, context) =>
    evaluateFiles(
      createFiles(policy),
      { results: 'out.json' },
      {
        defaultHistory: () => ({
          isNamed: true,
          load: () => Promise.resolve({ status: 'absent' }),
          ...store
        }),
        ...context
      }
    )

  test('blocks if the policy needs it, and is a note otherwise', async () => {
    expect(await evaluateWithStore(ROW_POLICY, { save: failSave })).toMatchObject({
      exitCode: 2,
      report: {
        verdict: 'no-go',
        blocker_count: 1,
        blockers: [{ check_id: 'gate.history_not_saved.history' }]
      }
    })
    expect(await evaluateWithStore('', { save: failSave })).toMatchObject({
      exitCode: 0,
      report: { notes: ['The history could not be saved: the disk is full'] }
    })
  })

  test('does not block a pull request, which never saves', async () => {
    expect((await evaluateWithStore(ROW_POLICY, { save: failSave }, { isPullRequest: true })).exitCode).toBe(
      0
    )
  })

  test('blocks before a file is published, if its directory cannot be created', async () => {
    const cwd = createWorkspace({
      'dq-gate.yml':
        'max_red_days: 7\nfiles: [{ path: a.csv, publish: public.csv, tests: [{ type: unique, column: id }] }]',
      'a.csv': 'id\n1\n'
    })
    symlinkSync(cwd.path('unmounted/volume'), cwd.path('history'))
    const args = ['check', '--state', 'history/state.json', '--publish']
    expect([(await runCli(args, { cwd })).code, cwd.has('public.csv')]).toEqual([2, false])
    mkdirSync(cwd.path('unmounted/volume'), { recursive: true })
    expect([(await runCli(args, { cwd })).code, cwd.has('public.csv')]).toEqual([0, true])
  })

  test('blocks with artifact: none, unless another workflow writes it', async () => {
    const options = { files: createFiles(ROW_POLICY), event: createPushEvent() }
    const inputs = { results: 'out.json', name: 'shop' }
    const { report, github } = await runAction({ ...inputs, artifact: 'none' }, options)
    expect(report.blockers).toMatchObject([
      { message: expect.stringContaining('because "artifact" is none') }
    ])
    await runAction(inputs, { ...options, github })
    expect((await runAction({ ...inputs, artifact: 'none' }, { ...options, github })).code).toBe(0)
  })
})
