import { describe, expect, test } from '@jest/globals'
import { buildMatchId, createCheckMatcher, describeMatch } from '../../../src/evaluation/matching.ts'
import { evaluateRequiredChecks } from '../../../src/evaluation/required-checks.ts'
import {
  applyMaxRedDays,
  applyRequireOwner,
  buildUnownedCheckNotes
} from '../../../src/evaluation/stages/escalation.ts'
import { applyFailOn } from '../../../src/evaluation/stages/fail-on.ts'
import { applyOverride } from '../../../src/evaluation/stages/override.ts'
import { applyRules, selectCodeOwnerLookup } from '../../../src/evaluation/stages/rules.ts'
import { HOUR } from '../../../src/util/time.ts'
import {
  createCheck,
  createContext,
  createEvaluated,
  createHistory,
  createPass,
  createPolicy,
  createStoredFailure,
  createStoredPass,
  describeOutcome,
  evaluateRun,
  LOCATION,
  NOW
} from '../../support/evaluation.ts'

test.each([
  ['error', 'warnings', false],
  ['warning', 'warnings', true],
  ['any', 'warnings', true],
  ['warning', 'ratcheted', false],
  ['any', 'ratcheted', true],
  ['any', 'blockers', false]
])('fail-on %s promotes %s: %s', (failOn, category, isPromoted) => {
  expect(describeOutcome(applyFailOn(createEvaluated({}, category), failOn))).toEqual(
    isPromoted ? ['blockers', `fail-on: Blocks because fail-on is ${failOn}`] : [category]
  )
})

test('require_owner blocks a failure without an owner, and counts such passes', () => {
  const policy = createPolicy({ require_owner: true })
  const result = applyRequireOwner(createEvaluated({ status: 'warn' }), policy)
  expect([result.escalated, ...describeOutcome(result)]).toEqual([
    'unowned',
    'blockers',
    'require_owner: Has no owner, and one is required: set it in the engine, a rule or "datasets" (require_owner)'
  ])
  const checks = [
    {},
    { status: 'pass', owner: '@a' },
    { status: 'pass', engine: 'gate' },
    { status: 'pass' },
    { status: 'pass' }
  ].map((fields) => createEvaluated(fields))
  expect([3, 4, 5].map((count) => buildUnownedCheckNotes(checks.slice(0, count), policy))).toEqual([
    [],
    ['1 passing check has no owner, and would block on failing.'],
    ['2 passing checks have no owner, and would block on failing.']
  ])
})

test('max_red_days blocks only after its last millisecond', () => {
  const warning = createEvaluated({ status: 'warn', history: { red_since: '2027-01-04T12:00:00Z' } })
  const applyLimit = (evaluatedCheck, now) =>
    describeOutcome(applyMaxRedDays(evaluatedCheck, createContext({ now, policy: { max_red_days: 2 } })))
  expect(applyLimit(warning, NOW)).toEqual(['warnings'])
  expect(applyLimit(createEvaluated({ status: 'warn' }), NOW)).toEqual(['warnings'])
  expect(applyLimit(warning, NOW + 1)).toEqual([
    'blockers',
    'max_red_days: Failing for longer than max_red_days, which is 2 days: fix it, or add a ratchet entry (max_red_days)'
  ])
})

describe('applyOverride', () => {
  function overrideBlockers(blockers, overrideScope, overridable) {
    const context = createContext({
      settings: { override: { by: 'octocat', reason: 'planned' }, overrideScope },
      policy: { overridable }
    })
    const { evaluatedChecks, notes } = applyOverride(
      blockers.map((fields) => createEvaluated({ kind: 'drift', ...fields })),
      context,
      ({ source }) => source
    )
    return [evaluatedChecks.map(({ category }) => category).join(), ...notes]
  }
  const NO_SCOPE_NOTE =
    'The override lifted nothing, because the blockers concern more than one dataset or data file. Set override-scope to those that the reason covers: a, b.'
  test.each([
    [[{ dataset: 'a' }, { dataset: 'A' }], undefined, ['overridden,overridden']],
    [[{ dataset: 'b' }, { dataset: 'a' }], undefined, ['blockers,blockers', NO_SCOPE_NOTE]],
    [[{ dataset: 'b', source: 'x' }, { source: 'x' }], undefined, ['overridden,overridden']],
    [[{ dataset: 'b', source: 'x' }, { source: 'y' }], undefined, ['blockers,blockers', NO_SCOPE_NOTE]],
    [
      [{ source: 'y' }, { dataset: 'b', source: 'x' }, { dataset: 'c' }],
      ['a', 'x'],
      ['overridden,overridden,blockers', 'The override does not apply to c, because override-scope is a, x.']
    ],
    [[{ status: 'warn' }], undefined, ['warnings']]
  ])('%j with the scope %j', (blockers, scope, expected) => {
    expect(overrideBlockers(blockers, scope)).toEqual(expected)
  })
  test.each([
    [['drift', 'volume'], 'drift, volume'],
    [[], 'none']
  ])('names the kinds %j if another kind blocks', (kinds, text) => {
    expect(overrideBlockers([{ kind: 'logic' }], undefined, kinds)).toEqual([
      'blockers',
      `The override applies only to blockers of kind ${text}; "overridable" in the policy sets these.`
    ])
  })
  test('records the user and the reason', () => {
    const context = createContext({
      settings: { override: { by: 'octocat', reason: 'planned' } },
      policy: { overridable: 'all' }
    })
    expect(
      applyOverride([createEvaluated()], context, () => {}).evaluatedChecks.map(describeOutcome)
    ).toEqual([['overridden', 'override: Overridden by octocat: planned']])
  })
})

describe('applyRules', () => {
  const applyToCheck = (checkFields, rules, findCodeOwner) =>
    applyRules(
      [createCheck('a', checkFields)],
      rules.map((rule) => ({ match: {}, location: LOCATION, ...rule })),
      new Map(),
      findCodeOwner
    )
  test.each([
    [{}, [{ severity: 'warn' }, { min_pass_rate: 1 }], ['warnings', 'rule: Only warns by rule (policy:1)']],
    [{ status: 'warn' }, [{ severity: 'error' }], ['blockers', 'rule: Blocks by rule (policy:1)']],
    [{}, [{ severity: 'error' }], ['blockers']],
    [{ owner: '@a' }, [{ owner: '@a' }], ['blockers']],
    [
      { status: 'pass' },
      [{ owner: '@a' }, { severity: 'error' }],
      ['passed', 'owner: Owner set by the policy (policy:1)']
    ]
  ])('%j with the rules %j', (checkFields, rules, expected) => {
    expect(applyToCheck(checkFields, rules).evaluatedChecks.map(describeOutcome)).toEqual([expected])
  })
  test('a later rule without min_pass_rate keeps the earlier one, which does not apply to findings', () => {
    const getRate = (engine) =>
      applyToCheck({ engine }, [{ min_pass_rate: 0.5 }, { owner: '@a' }]).evaluatedChecks[0].rateRule
        ?.min_pass_rate
    expect(['dbt', 'gate'].map(getRate)).toEqual([0.5, undefined])
  })
  test('a code owner applies only to a check without an owner', () => {
    const getOwner = (owner) =>
      applyToCheck({ owner }, [], () => ({ owner: '@code', location: LOCATION })).evaluatedChecks[0].check
        .owner
    expect([undefined, '@a'].map(getOwner)).toEqual(['@code', '@a'])
  })
  test('notes a rule that matches nothing, unless it is required', () => {
    expect(
      applyToCheck({}, [{ match: { name: 'x' } }, { match: { name: 'y' }, required: true }, {}]).notes
    ).toEqual(['The rule for name x matches no check (policy:1).'])
  })
})

test.each([
  [{}, undefined],
  [{ require_owner: true }, '@code'],
  [{ rules: [{ match: {} }] }, undefined],
  [{ rules: [{ match: {} }, { match: { owner: '*' } }] }, '@code']
])('with the policy %j, the code owner of a pass is %s', (policy, expected) => {
  const findOwner = selectCodeOwnerLookup(createContext({ policy, findCodeOwner: () => '@code' }))
  expect([findOwner(createPass('a')), findOwner(createCheck('a'))]).toEqual([expected, '@code'])
})

describe('matching', () => {
  const checks = [
    createCheck('a', { dataset: 'orders', original_dataset: 'fct', tags: ['x', 'y'], owner: '@a' }),
    createCheck('b', { dataset: 'fct', column: 'id' }),
    createCheck('c')
  ]
  test.each([
    [{ dataset: 'fct' }, [0, 1]],
    [{ dataset: 'ORD*' }, [0]],
    [{ check_id: ['a', 'c'] }, [0, 2]],
    [{ check_id: '*', tag: 'y' }, [0]],
    [{ check_id: '*', dataset: 'orders' }, [0]],
    [{ owner: '@a' }, [0]],
    [{ column: 'id' }, [1]],
    [{ name: 'x' }, []],
    [{ kind: 'x' }, []],
    [{ engine: 'x' }, []],
    [{ tag: 'fct' }, []],
    [{}, [0, 1, 2]]
  ])('%j selects %j', (match, expected) => {
    expect(createCheckMatcher(checks)(match)).toEqual(expected)
  })
  test.each([
    [{}, 'anything', 'anything'],
    [{ name: ['a', 'b, c'], tag: 'x' }, 'tag x, name a or b, c', 'tag_x.name_a_or_b.c']
  ])('formats %j', (match, description, id) => {
    expect([describeMatch(match), buildMatchId(match)]).toEqual([description, id])
  })
})

describe('evaluateRequiredChecks', () => {
  const evaluateRule = (required, statuses, contextFields) =>
    evaluateRequiredChecks(
      statuses.map((status) => createCheck('a', { status })),
      () => NOW - HOUR,
      createContext({
        policy: { rules: [{ match: { name: 'a' }, required }, { match: { name: 'a' } }] },
        ...contextFields
      })
    ).map(({ kind, outcome, message }) => `${kind} ${outcome}: ${message}`)
  const baseline = createHistory([createStoredPass('a'), createStoredFailure('b', { name: 'a' })])
  test.each([
    [true, ['skipped', 'fail'], {}, ['other passed: A check with name a ran']],
    [false, [], {}, []],
    [
      true,
      ['skipped', 'error'],
      {},
      ['other missing-data: No check with name a ran, and one is required. Run it, or change the rule']
    ],
    [
      '1h',
      ['pass'],
      { baseline },
      ['other passed: A check with name a last passed 1 hour ago; required within 1h']
    ],
    [
      '1h',
      ['pass'],
      { settings: { shard: {} } },
      ['other passed: A check with name a last passed 1 hour ago; required within 1h']
    ],
    [
      '1h',
      ['fail'],
      { baseline },
      ['other failed: A check with name a last passed 24 hours ago; required within 1h. Run it']
    ],
    [
      '1h',
      ['fail'],
      {},
      ['other failed: No check with name a is known to have passed; one must have within 1h. Run it']
    ],
    [
      '1h',
      [],
      { settings: { shard: {} } },
      ['other missing-data: No check with name a is known to have passed; one must have within 1h. Run it']
    ]
  ])('required: %s with %j', (required, statuses, contextFields, expected) => {
    expect(evaluateRule(required, statuses, contextFields)).toEqual(expected)
  })
})

test("a dataset's owner applies without any rule", () => {
  const { report } = evaluateRun(
    { checks: [createCheck('a', { dataset: 'orders' })] },
    { policy: { datasets: { orders: { owner: '@a' } } } }
  )
  expect(report.blockers[0].owner).toBe('@a')
})
