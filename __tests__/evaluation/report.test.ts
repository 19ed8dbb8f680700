import { describe, expect, test } from '@jest/globals'
import { createDbtArtifacts, createFailedTest } from '../support/dbt-project.ts'
import { runGateOnFiles, selectFields } from '../support/fixtures.ts'
import { getCheckIds, createOrdersResult, createProject, ROW_POLICY } from '../support/history.ts'
import { evaluateChecks, createRecord } from '../support/policy.ts'

const createFailure = (id, failures, fields) => createRecord(id, 'fail', { failures, ...fields })

describe('blockers are sorted by priority', () => {
  test('evidence, execution errors, dataset-level failures, duplicates, then by failure count', async () => {
    const checks = [
      createFailure('a.uncounted'),
      createFailure('b.few', 2),
      createFailure('c.many', 900, { kind: 'integrity' }),
      createFailure('d.key', 1, { kind: 'uniqueness' }),
      ...['drift', 'freshness', 'schema', 'volume'].map((kind) =>
        createFailure(`e.${kind}`, undefined, { kind })
      ),
      createRecord('f.build', 'error', { kind: 'execution' })
    ]
    expect(
      getCheckIds((await runGateOnFiles({ 'out.json': checks }, 'out.json\ngone.json')).blockers)
    ).toEqual([
      'gate.no_result.gone.json',
      'f.build',
      'e.drift',
      'e.freshness',
      'e.schema',
      'e.volume',
      'd.key',
      'c.many',
      'b.few',
      'a.uncounted'
    ])
  })

  test('a drop of 60% in rows comes before two null rows', async () => {
    const { evaluateResult } = createProject(ROW_POLICY)
    await evaluateResult(0, createOrdersResult(1000))
    const { blockers } = await evaluateResult(1, createOrdersResult(400, createFailure('customers.email', 2)))
    expect(selectFields(blockers, 'subject', 'kind')).toEqual([
      ['orders', 'drift'],
      ['customers.email', 'other']
    ])
  })

  test('a failed pass rate comes before the checks that lower it', async () => {
    const report = await evaluateChecks(
      [createFailure('t.a', 9, { total: 10 })],
      'datasets: { t: { require_pass_rate: 0.5 } }'
    )
    expect(getCheckIds(report.blockers)).toEqual(['gate.pass_rate.t', 't.a'])
  })

  test("a data file's structural error comes before row failures, and its structural warning does not", async () => {
    const createStructureFailure = (id, severity) =>
      createFailure(id, 1, { engine: 'file', kind: 'integrity', severity })
    const checks = [
      createFailure('rows', 9, { engine: 'file' }),
      createStructureFailure('broken', 'error'),
      createStructureFailure('lesser', 'warn')
    ]
    const { blockers } = await evaluateChecks(checks, 'fail_on: warning')
    expect(getCheckIds(blockers)).toEqual(['broken', 'rows', 'lesser'])
  })

  test('by downstream exposure count, then by model count', async () => {
    const downstream = {
      a: [],
      b: ['model'],
      c: ['model', 'model'],
      d: ['exposure'],
      e: ['exposure', 'exposure']
    }
    const createNodes = ([model, types]) => ({
      [`model.shop.${model}`]: { status: 'success' },
      ...createFailedTest(`not_null_${model}_id`, 'not_null', model, 'id'),
      ...Object.fromEntries(
        types.map((type, index) => [`${type}.shop.${model}${index}`, { on: `model.shop.${model}` }])
      )
    })
    const nodes = Object.entries(downstream).map(createNodes)
    for (const orderedNodes of [nodes, nodes.toReversed()]) {
      const { blockers } = await runGateOnFiles(createDbtArtifacts(Object.assign({}, ...orderedNodes)))
      expect(selectFields(blockers, 'dataset').join('')).toBe('edcba')
    }
  })

  test('new or worse failures come before unchanged ones', async () => {
    const { evaluateResult } = createProject()
    await evaluateResult(0, [createFailure('same', 9), createFailure('worse', 1)])
    const { blockers } = await evaluateResult(1, [
      createFailure('new', 1),
      createFailure('same', 9),
      createFailure('worse', 2)
    ])
    expect(getCheckIds(blockers)).toEqual(['worse', 'new', 'same'])
  })
})

test('notes, fixed checks and own ratchets are sorted', async () => {
  const { evaluateResult } = createProject({
    rules: ['z', 'y'].map((tag) => ({ match: { tag }, severity: 'warn' }))
  })
  const first = await evaluateResult(0, [
    createFailure('b', 1, { ratchet: true }),
    createFailure('a', 1, { ratchet: true }),
    createFailure('c')
  ])
  expect([first.own_ratchets, first.notes.slice(0, 2)]).toEqual([
    ['a', 'b'],
    ['y', 'z'].map((tag) => `The rule for tag ${tag} matches no check (dq-gate.yml:1).`)
  ])
  expect(
    getCheckIds((await evaluateResult(1, [createRecord('b', 'pass'), createRecord('a', 'pass')])).fixed)
  ).toEqual(['a', 'b'])
})

test('evidence_notes lists each note on a result file once', async () => {
  const { evidence_notes } = await runGateOnFiles(
    {},
    'b.json: optional\na.json: optional\nb.json: success optional'
  )
  expect(evidence_notes).toEqual(['a', 'b'].map((name) => `${name}.json: optional, and no result was found.`))
})

test('a report omits history, own_ratchets and evidence_notes when they are empty', async () => {
  const { blockers, own_ratchets, evidence_notes } = await evaluateChecks([createFailure('a', 1)])
  expect([blockers[0].history, own_ratchets, evidence_notes]).toEqual([undefined, undefined, undefined])
})

test('repeats get unique ids from their file names, regardless of the order of the results lines', async () => {
  const files = {
    'x.json': [createRecord('a', 'fail'), createRecord('a', 'fail'), createRecord('a@y.json', 'fail')],
    'y.json': [createRecord('a', 'fail')]
  }
  expect(
    selectFields((await runGateOnFiles(files, 'y.json\nx.json')).blockers, 'check_id', 'repeat_of')
  ).toEqual([
    ['a@x.json', 'a'],
    ['a@x.json#2', 'a'],
    ['a@y.json#2', 'a'],
    ['a@y.json', undefined]
  ])
})

test("a finding that fails points to the policy's line; its id is the same in any letter case", async () => {
  const policy = 'datasets:\n  Orders:\n    row_count: { min: 5 }'
  expect((await evaluateChecks(createOrdersResult(4), policy)).blockers).toMatchObject([
    { check_id: 'gate.row_count.orders', location: { file: 'dq-gate.yml', line: 3 } }
  ])
  const passedFinding = (await evaluateChecks(createOrdersResult(5), policy)).passed[0]
  expect([passedFinding.check_id, passedFinding.location]).toEqual(['gate.row_count.orders', undefined])
})

test('an invalid policy gives a no-go report with only the validation error and its line', async () => {
  expect(await evaluateChecks(createOrdersResult(5), '\nrulez: []')).toMatchObject({
    verdict: 'no-go',
    blockers: [{ check_id: 'gate.bad_settings', location: { file: 'dq-gate.yml', line: 2 } }],
    datasets: [],
    sources: [],
    notes: []
  })
})

test.each([
  [
    'a policy path with a quote and a colon',
    { config: 'ci/"a":1: b.yml' },
    { file: 'ci/"a":1: b.yml', line: 2 }
  ],
  ['an absent policy whose path resembles a location', { config: 'absent.yml:7: x' }, undefined],
  ['a results line that resembles a location', { results: '!out.json:1: failure' }, undefined]
])(
  'the location of a configuration error does not depend on its message: %s',
  async (_, options, expected) => {
    const { blockers } = await runGateOnFiles(
      { 'ci/"a":1: b.yml': '\nrulez: []' },
      options.results ?? 'out.json',
      options
    )
    expect(blockers.map(({ name, location }) => [name, location])).toEqual([['bad settings', expected]])
  }
)
