import { describe, expect, test } from '@jest/globals'
import { createFileProject } from '../support/data-files.ts'
import { runGateOnFiles } from '../support/fixtures.ts'
import {
  getCheckIds,
  evaluateChecks,
  getMessages,
  createRecord,
  getChangeReasons
} from '../support/policy.ts'

describe('min_pass_rate', () => {
  const policy = 'rules: [{ match: {}, min_pass_rate: 0.93 }]'

  test.each([
    ['fail', { failures: 7, total: 100 }, 'warnings', '93% of rows pass; required 93% (dq-gate.yml:1)'],
    ['fail', { failures: 7001, total: 100_000 }, 'blockers', '92.999% of rows pass; required 93%'],
    ['warn', { failures: 8, total: 100 }, 'blockers', '92% of rows pass'],
    ['warn', { failures: 1 }, 'blockers', 'does not count both'],
    ['fail', { total: 100 }, 'blockers', 'does not count both']
  ])('a %s with %j is among the %s', async (status, counts, category, expectedReason) => {
    const report = await evaluateChecks([createRecord('a', status, counts)], policy)
    expect(report[category].map(getChangeReasons)).toEqual([[expect.stringContaining(expectedReason)]])
  })

  test('a later rule without min_pass_rate does not reset it', async () => {
    const rules = [
      { match: {}, min_pass_rate: 0.93 },
      { match: {}, owner: '@a' }
    ]
    expect(
      (await evaluateChecks([createRecord('a', 'warn', { failures: 8, total: 100 })], { rules })).verdict
    ).toBe('no-go')
  })

  test('it does not downgrade a crash', async () => {
    expect(
      (await evaluateChecks([createRecord('a', 'error', { failures: 0, total: 100 })], policy)).verdict
    ).toBe('no-go')
  })

  test("it does not apply to the gate's own findings", async () => {
    const rules = [{ match: {}, severity: 'warn', min_pass_rate: 0.9 }]
    const report = await evaluateChecks([createRecord('t.a', 'pass')], {
      rules,
      datasets: { t: { require: ['schema'] } }
    })
    expect(getCheckIds(report.warnings)).toEqual(['gate.require_schema.t'])
  })
})

describe('require_pass_rate', () => {
  const policy = { datasets: { t: { require_pass_rate: 0.95 } } }
  const getPassRateMessage = ({ blockers }) => blockers.find(({ name }) => name === 'pass_rate').message
  const createFailure = (column, failures, fields) =>
    createRecord(`t.${column}`, 'fail', { failures, total: 100, ...fields })

  test('failures only warn while their sum is within the rate', async () => {
    const { warnings, passed } = await evaluateChecks([createFailure('a', 2), createFailure('b', 3)], policy)
    expect([getCheckIds(warnings), getMessages(passed)]).toEqual([
      ['t.a', 't.b'],
      ['95% of rows pass; required 95% (dq-gate.yml:1)']
    ])
  })

  test('with one more failing row, the finding and the checks block', async () => {
    const { blockers } = await evaluateChecks([createFailure('a', 3), createFailure('b', 3)], policy)
    expect(getCheckIds(blockers)).toEqual(['gate.pass_rate.t', 't.a', 't.b'])
  })

  test('it downgrades no uniqueness check, crash, check with no total or check with its own rate', async () => {
    const checks = [
      createFailure('crash', 0, { status: 'error' }),
      createFailure('key', 1, { kind: 'uniqueness' }),
      createFailure('own', 1),
      createFailure('soft', 1),
      createFailure('values', 1, { total: undefined })
    ]
    const { blockers } = await evaluateChecks(checks, {
      ...policy,
      rules: [{ match: { column: 'own' }, min_pass_rate: 1 }]
    })
    expect(getCheckIds(blockers)).toEqual(['t.crash', 't.key', 't.own', 't.values'])
  })

  test.each([
    ['no check has a total', [createRecord('t.a', 'pass')]],
    [
      'the only check with a total was skipped',
      [createRecord('t.a', 'pass'), createFailure('b', 0, { status: 'skipped' })]
    ],
    ['the only check with a total crashed', [createFailure('b', 0, { status: 'error', severity: 'warn' })]],
    ['a failure has no count', [createFailure('a', 1), createFailure('b', undefined, { severity: 'warn' })]]
  ])('it blocks when %s', async (_, checks) => {
    expect(getPassRateMessage(await evaluateChecks(checks, policy))).toContain('none is known')
  })

  test('another passed limit does not downgrade a failure', async () => {
    const results = { checks: [createFailure('a', 1)], datasets: [{ name: 't', rows: 100 }] }
    expect((await evaluateChecks(results, { datasets: { t: { row_count: { min: 1 } } } })).verdict).toBe(
      'no-go'
    )
  })

  test("a passing check's total gives the size of the dataset", async () => {
    const report = await evaluateChecks(
      [createFailure('a', 20), createFailure('b', 0, { status: 'pass', total: 200 })],
      policy
    )
    expect(getPassRateMessage(report)).toContain('90% of rows pass')
  })

  test.each([
    [undefined, '50%'],
    ['remaining', '66.7%']
  ])(
    'in a data file a row that fails two tests counts once; over %s rows it is %s',
    async (pass_rate_over, rate) => {
      const tests = [
        { type: 'not_null', columns: ['a'], on_fail: 'quarantine' },
        { type: 'not_null', columns: ['b'] },
        { type: 'not_null', columns: ['c'] }
      ]
      const { runGate } = createFileProject(
        { path: 't.csv', quarantine: 'rejected.csv', tests },
        { datasets: { t: { require_pass_rate: 0.95, pass_rate_over } } }
      )
      expect(getPassRateMessage(await runGate('a,b,c\n,1,1\n1,,\n1,1,1\n1,1,1\n'))).toBe(
        `${rate} of rows pass; required 95% (dq-gate.yml:1)`
      )
    }
  )

  test('repeats of a check in one file are summed', async () => {
    const results = {
      checks: [createFailure('a', 8), createFailure('a', 8)],
      datasets: [{ name: 't', rows: 200 }]
    }
    expect(getPassRateMessage(await evaluateChecks(results, policy))).toContain('92% of rows pass')
  })

  test('the worst of the repeats in several files applies', async () => {
    const files = {
      'r/eu.json': [createFailure('a', 4)],
      'r/us.json': [createFailure('a', 3)],
      'dq-gate.yml': policy
    }
    expect(getMessages((await runGateOnFiles(files, 'r')).passed)).toEqual([
      expect.stringContaining('96% of rows pass')
    ])
  })

  test('a failing check with a large total does not raise the pass rate', async () => {
    const report = await evaluateChecks(
      [createFailure('a', 10), createFailure('b', 1, { total: 1e6 })],
      policy
    )
    expect(getPassRateMessage(report)).toContain('90% of rows pass')
  })
})
