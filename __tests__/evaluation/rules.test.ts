import { describe, expect, test } from '@jest/globals'
import { createDbtTarget, runGateOnFiles, selectFields } from '../support/fixtures.ts'
import {
  getCheckIds,
  evaluateChecks,
  getMessages,
  createRecord,
  getChangeReasons
} from '../support/policy.ts'

const CHECKS = [
  createRecord('orders.id', 'fail', { name: 'unique', kind: 'uniqueness', engine: 'etl', owner: '@a' }),
  createRecord('orders.email', 'fail', { name: 'missing_count(email) = 0', tags: ['pii', 'finance'] }),
  createRecord('REF_CODES.id', 'fail', { name: 'unique' })
]

test.each([
  [{ check_id: 'orders.*' }, ['orders.email', 'orders.id']],
  [{ engine: 'etl' }, ['orders.id']],
  [{ dataset: 'ref_*' }, ['REF_CODES.id']],
  [{ dataset: 'ref_codes' }, ['REF_CODES.id']],
  [{ dataset: 'order' }, []],
  [{ column: '??' }, ['REF_CODES.id', 'orders.id']],
  [{ name: 'missing_count(*) = 0' }, ['orders.email']],
  [{ kind: ['schema', 'Uniqueness'] }, ['orders.id']],
  [{ column: ['e*', 'nothing'] }, ['orders.email']],
  [{ tag: 'finance' }, ['orders.email']],
  [{ dataset: 'orders', tag: 'fin*' }, ['orders.email']],
  [{ dataset: 'orders', name: 'unique' }, ['orders.id']],
  [{ owner: '*' }, ['orders.id']],
  [{}, ['REF_CODES.id', 'orders.email', 'orders.id']]
])('%j matches %j', async (match, expectedIds) => {
  const { warnings, notes } = await evaluateChecks(CHECKS, { rules: [{ match, severity: 'warn' }] })
  expect(getCheckIds(warnings)).toEqual(expectedIds)
  expect(notes).toEqual(
    expectedIds.length > 0 ? [] : ['The rule for dataset order matches no check (dq-gate.yml:1).']
  )
})

test('a later rule takes precedence for each field, and the record keeps its status and names the lines', async () => {
  const policy = `rules:
  - { match: { dataset: orders }, severity: warn, owner: "@first" }
  - { match: { owner: "@first" }, severity: error }`
  expect(
    (await evaluateChecks([createRecord('orders.id', 'warn', { owner: '@engine' })], policy)).blockers
  ).toMatchObject([
    {
      status: 'warn',
      owner: '@first',
      changes: [
        { stage: 'owner', why: 'Owner set by the policy (dq-gate.yml:2)', owner_was: '@engine' },
        { stage: 'rule', why: 'Blocks by rule (dq-gate.yml:3)' }
      ]
    }
  ])
})

test('a rule for an id matches each of its repeats', async () => {
  const policy = { rules: [{ match: { check_id: 'a' }, severity: 'error' }] }
  expect(
    (await evaluateChecks([createRecord('a', 'warn'), createRecord('a', 'warn')], policy)).blockers
  ).toHaveLength(2)
})

test('the owner comes from a rule, else the engine, else the dataset', async () => {
  const policy = { rules: [{ match: { column: 'a' }, owner: 'rule' }], datasets: { t: { owner: 'dataset' } } }
  const checks = [
    createRecord('t.a', 'fail', { owner: 'engine' }),
    createRecord('t.b', 'fail', { owner: 'engine' }),
    createRecord('T.c', 'fail')
  ]
  expect(selectFields((await evaluateChecks(checks, policy)).blockers, 'column', 'owner').sort()).toEqual([
    ['a', 'rule'],
    ['b', 'engine'],
    ['c', 'dataset']
  ])
})

test('require_owner blocks an unowned warning, and counts unowned passes', async () => {
  const checks = [
    createRecord('a', 'warn'),
    createRecord('b', 'warn', { owner: '@b' }),
    createRecord('c', 'pass')
  ]
  const { blockers, notes } = await evaluateChecks(checks, 'require_owner: true')
  expect([getCheckIds(blockers), getChangeReasons(blockers[0])]).toEqual([
    ['a'],
    [expect.stringMatching(/no owner.*yml:1/)]
  ])
  expect(notes).toEqual(['1 passing check has no owner, and would block on failing.'])
})

test('an input takes precedence over the policy', async () => {
  const getVerdict = async (options) =>
    (await evaluateChecks([createRecord('a', 'warn')], 'fail_on: warning', options)).verdict
  expect([await getVerdict(), await getVerdict({ 'fail-on': 'error' })]).toEqual(['no-go', 'go'])
})

describe('required', () => {
  const policy = 'rules: [{ match: { tag: core }, required: true }]'

  test.each([
    ['pass', 'go'],
    ['warn', 'go'],
    ['skipped', 'no-go'],
    ['error', 'no-go']
  ])('a matching check with status %s is a %s', async (status, verdict) => {
    const checks = [
      createRecord('a', status, { tags: ['core'], severity: 'warn' }),
      createRecord('b', 'pass')
    ]
    expect((await evaluateChecks(checks, policy)).verdict).toBe(verdict)
  })

  test('an absent check is an ordinary blocker, or a note in a partial run', async () => {
    const report = await evaluateChecks([createRecord('b', 'pass')], policy)
    expect([report.exitCode, ...getMessages(report.blockers)]).toEqual([
      1,
      'No check with tag core ran, and one is required. Run it, or change the rule (dq-gate.yml:1)'
    ])
    expect(await evaluateChecks([createRecord('b', 'pass')], policy, { partial: 'true' })).toMatchObject({
      verdict: 'go',
      notes: [expect.stringMatching(/not evaluated: required tag_core/)]
    })
  })

  test('a later rule for the same match disables it', async () => {
    const rules = [true, false].map((required) => ({ match: { tag: 'core' }, required }))
    expect((await evaluateChecks([createRecord('b', 'pass')], { rules })).verdict).toBe('go')
  })

  test('a dbt state selection is partial unless partial is false', async () => {
    const files = { ...createDbtTarget('state-modified'), 'dq-gate.yml': policy }
    const getVerdict = async (options) =>
      (await runGateOnFiles(files, 'target/run_results.json: success', options)).verdict
    expect([await getVerdict(), await getVerdict({ partial: 'false' })]).toEqual(['go', 'no-go'])
  })
})
