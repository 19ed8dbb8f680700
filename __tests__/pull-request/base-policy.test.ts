import { describe, expect, test } from '@jest/globals'
import { createRepository, getRelaxationNote } from '../support/pull-request.ts'
import { FAILING, PASSING, WARNING } from '../support/records.ts'

const RESULTS = { 'out.json': [PASSING, FAILING, WARNING] }
const WARN_RULE = { rules: [{ match: {}, severity: 'warn' }] }
const ENTRY = { check_id: FAILING.check_id, max_failures: 12, until: '2999-01-01', reason: 'later' }
const LIFTED = "1 check would block under the base branch's policy (orders.email_set on orders.email)"

const runPullRequest = (baseFiles, files, changedPaths = Object.keys(files), options = {}) =>
  createRepository({ ...RESULTS, ...baseFiles }, { results: 'out.json' }).runOnPullRequest(
    files,
    changedPaths ?? undefined,
    options
  )

describe('with no history', () => {
  test.each([
    ['a rule', {}, { 'dq-gate.yml': WARN_RULE }, `the policy changed; ${LIFTED}.`],
    ['fail_on: never', {}, { 'dq-gate.yml': { fail_on: 'never' } }, `the policy changed; ${LIFTED}.`],
    ['a ratchet entry', {}, { 'dq-gate.ratchet.yml': [ENTRY] }, `the ratchet file changed; ${LIFTED}.`],
    [
      'a higher ceiling',
      { 'dq-gate.ratchet.yml': [{ ...ENTRY, max_failures: 11 }] },
      { 'dq-gate.ratchet.yml': [ENTRY] },
      `the ratchet file changed; ${LIFTED}.`
    ],
    [
      'an emptied policy',
      { 'dq-gate.yml': { fail_on: 'warning' } },
      { 'dq-gate.yml': '' },
      "the policy was removed; 1 check would block under the base branch's policy (orders.amount_low on orders.amount)."
    ],
    ['a change that lifts nothing', {}, { 'dq-gate.yml': { max_age: '2d' } }, 'the policy changed.'],
    [
      'a base that never fails',
      { 'dq-gate.yml': { fail_on: 'never' } },
      { 'dq-gate.yml': WARN_RULE },
      'the policy changed.'
    ],
    [
      'a new comment',
      { 'dq-gate.yml': 'max_age: 2d' },
      { 'dq-gate.yml': '# Why\r\nmax_age: 2d\r\n' },
      undefined
    ]
  ])('%s', async (_, baseFiles, files, expected) => {
    expect(getRelaxationNote(await runPullRequest(baseFiles, files))).toBe(expected)
  })

  test('the verdict is that of the policy of the pull request', async () => {
    expect((await runPullRequest({}, { 'dq-gate.yml': WARN_RULE })).verdict).toBe('go')
    expect((await runPullRequest({ 'dq-gate.yml': WARN_RULE }, { 'dq-gate.yml': {} })).verdict).toBe('no-go')
  })

  test('a truncated file list still compares the policy, under either extension', async () => {
    const report = await runPullRequest({}, { 'dq-gate.yaml': WARN_RULE }, null)
    expect(getRelaxationNote(report)).toBe(`the policy changed; ${LIFTED}.`)
    expect(report.notes).toContainEqual(expect.stringContaining('every file counts as changed'))
    expect(getRelaxationNote(await runPullRequest({ 'dq-gate.yaml': WARN_RULE }, {}, null))).toBeUndefined()
  })

  test('lists only the new expected changes', async () => {
    const entry = '  - { dataset: orders, rows: 4, until: 2027-02-01, reason: archived }\n'
    const base = `expected_changes:\n${entry}`
    const report = await runPullRequest(
      { 'dq-gate.yml': base },
      { 'dq-gate.yml': base + entry.replace('orders', 'payments') }
    )
    expect(getRelaxationNote(report)).toBe(
      'the policy changed; 1 expected change added (payments at dq-gate.yml:3).'
    )
  })

  test('runs a data file test that only the base has', async () => {
    const createPolicy = (...tests) => ({
      'dq-gate.yml': {
        files: [{ path: 'orders.csv', tests: [{ type: 'not_null', column: 'id' }, ...tests] }]
      }
    })
    const baseFiles = {
      'orders.csv': 'id,note\n1,a\n1,b\n',
      ...createPolicy({ type: 'unique', column: 'id' })
    }
    const report = await runPullRequest(baseFiles, createPolicy(), ['dq-gate.yml'], { results: '' })
    expect([report.verdict, getRelaxationNote(report)]).toEqual([
      'go',
      "the policy changed; 1 check would block under the base branch's policy (unique on orders.id)."
    ])
  })

  test('says that an invalid base policy cannot be evaluated, and does not block the repair', async () => {
    const report = await runPullRequest({ 'dq-gate.yml': 'rulez: []' }, { 'dq-gate.yml': WARN_RULE })
    expect(report.verdict).toBe('go')
    expect(getRelaxationNote(report)).toMatch(
      /^the policy changed, and that of the base branch cannot be evaluated \(dq-gate.yml:1/
    )
  })

  test.each([
    ['modified', { 'dq-gate.yml': WARN_RULE }],
    ['removed', { 'dq-gate.yml': WARN_RULE }],
    ['added', {}]
  ])('says that a policy is %s if the checkout is the base branch', async (status, baseFiles) => {
    expect(getRelaxationNote(await runPullRequest(baseFiles, {}, [['dq-gate.yml', status]]))).toBe(
      'it changes dq-gate.yml, but this run read another version.'
    )
  })
})

test('a history that is older than the base policy gives no notice', async () => {
  const { runOnMain, runOnPullRequest } = createRepository(RESULTS, { results: 'out.json' })
  await runOnMain({})
  expect(
    getRelaxationNote(await runOnPullRequest({ 'dq-gate.yml': WARN_RULE }, ['README.md']))
  ).toBeUndefined()
})
