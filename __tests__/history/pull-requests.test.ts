import { rmSync } from 'node:fs'
import { describe, expect, test } from '@jest/globals'
import { createDbtTarget, readFixture } from '../support/fixtures.ts'
import {
  getCheckIds,
  getVerdictLevel,
  createOrdersResult,
  createProject,
  PULL_REQUEST,
  ROW_POLICY
} from '../support/history.ts'
import { FAILING, PASSING, WARNING } from '../support/records.ts'

test('a pull request neither creates nor updates the history', async () => {
  const { evaluateResult, cwd } = createProject()
  await evaluateResult(0, [FAILING], PULL_REQUEST)
  expect(cwd.has('state.json')).toBe(false)
  await evaluateResult(1, [FAILING])
  const before = cwd.read('state.json')
  expect(
    getCheckIds((await evaluateResult(2, [{ ...FAILING, status: 'pass' }], PULL_REQUEST)).fixed)
  ).toEqual([FAILING.check_id])
  expect(cwd.read('state.json')).toBe(before)
})

describe('only_new', () => {
  const createFailingCheck = (overrides) => ({ ...FAILING, ...overrides })
  const withoutCount = createFailingCheck({ failures: undefined })

  test.each([
    ['the same failure', FAILING, FAILING, 'go'],
    ['fewer failures', FAILING, createFailingCheck({ failures: 11 }), 'go'],
    ['a yes/no check that fails on both', withoutCount, withoutCount, 'go'],
    ['a warning where the base fails', FAILING, createFailingCheck({ status: 'warn' }), 'go'],
    ['the same warning', WARNING, WARNING, 'go'],
    [
      'severity warn on both',
      createFailingCheck({ severity: 'warn' }),
      createFailingCheck({ severity: 'warn' }),
      'go'
    ],
    [
      "an engine's own drift check",
      createFailingCheck({ kind: 'drift' }),
      createFailingCheck({ kind: 'drift' }),
      'go'
    ],
    ['a count where the base has none', withoutCount, FAILING, 'no-go'],
    ['more failures', FAILING, createFailingCheck({ failures: 13 }), 'no-go'],
    ['a count that is lost', FAILING, withoutCount, 'no-go'],
    ['a new check', PASSING, FAILING, 'no-go'],
    ['a check that passes on the base', createFailingCheck({ status: 'pass' }), FAILING, 'no-go'],
    ['a check that only warns on the base', createFailingCheck({ status: 'warn' }), FAILING, 'no-go'],
    ['a check of severity warn on the base', createFailingCheck({ severity: 'warn' }), FAILING, 'no-go'],
    [
      'a crash on both',
      createFailingCheck({ status: 'error' }),
      createFailingCheck({ status: 'error' }),
      'no-go'
    ]
  ])('%s', async (_, base, head, expected) => {
    const { evaluateResult } = createProject('only_new: true')
    await evaluateResult(0, [base])
    expect(getVerdictLevel(await evaluateResult(1, [head], PULL_REQUEST))).toBe(expected)
  })

  test('records its reason, and applies only on a pull request with a history', async () => {
    const { evaluateResult } = createProject('only_new: true')
    expect(getVerdictLevel(await evaluateResult(0, [FAILING], PULL_REQUEST))).toBe('no-go')
    await evaluateResult(0, [FAILING])
    expect(getVerdictLevel(await evaluateResult(1, [FAILING]))).toBe('no-go')
    expect((await evaluateResult(1, [FAILING], PULL_REQUEST)).ratcheted[0].changes).toEqual([
      { stage: 'only_new', why: 'Fails no worse than on the base branch, which has 12 (dq-gate.yml:1)' }
    ])
  })

  test('tolerates a limit that the base branch misses by as much', async () => {
    const { evaluateResult } = createProject(
      'only_new: true\ndatasets: { orders: { row_count: { min: 9 } } }'
    )
    await evaluateResult(0, createOrdersResult(5))
    expect((await evaluateResult(1, createOrdersResult(5), PULL_REQUEST)).ratcheted[0].changes).toEqual([
      {
        stage: 'only_new',
        why: 'Fails no worse than on the base branch, which has a miss of 4 rows (dq-gate.yml:1)'
      }
    ])
  })

  test('does not apply to a check that the ratchet tolerates', async () => {
    const { evaluateResult } = createProject('only_new: true')
    await evaluateResult(0, [FAILING])
    const { ratcheted } = await evaluateResult(1, [createFailingCheck({ ratchet: true })], PULL_REQUEST)
    expect(ratcheted).toMatchObject([{ changes: [{ stage: 'ratchet' }] }])
  })

  test('does not tolerate a check past max_red_days, or one that the base branch removed', async () => {
    const { evaluateResult } = createProject('only_new: true\nmax_red_days: 7')
    await evaluateResult(0, [PASSING, FAILING])
    expect(getVerdictLevel(await evaluateResult(8, [PASSING, FAILING], PULL_REQUEST))).toBe('no-go')
    await evaluateResult(1, [PASSING])
    expect(getVerdictLevel(await evaluateResult(2, [PASSING, FAILING], PULL_REQUEST))).toBe('no-go')
  })

  test.each([800, 600])(
    'does not tolerate a drop to 10 rows because the base drifted to %i rows',
    async (rows) => {
      const { evaluateResult } = createProject(`only_new: true\n${ROW_POLICY}`)
      await evaluateResult(0, createOrdersResult(1000))
      await evaluateResult(1, createOrdersResult(rows))
      expect(getVerdictLevel(await evaluateResult(1.5, createOrdersResult(10), PULL_REQUEST))).toBe('no-go')
    }
  )
})

const getRelaxationNote = ({ relaxation_notes }) => relaxation_notes?.[0].replace(/^.*?: /, '')

describe('the policy relaxation note', () => {
  test('names removed checks and lowered severities, and only on a pull request', async () => {
    const { evaluateResult } = createProject()
    await evaluateResult(0, [PASSING, FAILING, WARNING])
    const head = [{ ...PASSING, severity: 'warn' }, WARNING]
    expect(getRelaxationNote(await evaluateResult(1, head, PULL_REQUEST))).toBe(
      '1 check removed (orders.email_set on orders.email); 1 severity lowered to warn (orders.id_unique on orders.id).'
    )
    expect(getRelaxationNote(await evaluateResult(1, head))).toBeUndefined()
    expect(getRelaxationNote(await evaluateResult(2, head, PULL_REQUEST))).toBeUndefined()
  })

  test('counts severities, except those derived from an outcome', async () => {
    const { evaluateResult } = createProject(ROW_POLICY)
    const createChecks = (severity) =>
      ['custom', 'gx', 'soda'].map((engine) => ({ check_id: engine, engine, status: 'pass', severity }))
    await evaluateResult(0, createOrdersResult(1000))
    await evaluateResult(1, createOrdersResult(100, ...createChecks('error')))
    expect(
      getRelaxationNote(
        await evaluateResult(2, createOrdersResult(800, ...createChecks('warn')), PULL_REQUEST)
      )
    ).toBe('2 severities lowered to warn (custom, gx).')
  })

  test('reports a custom check as removed only if its engine is still in the results', async () => {
    const { evaluateResult } = createProject()
    const createCheck = (engine, check_id) => ({ check_id, engine, status: 'pass' })
    await evaluateResult(0, [
      createCheck('pandera', 'kept'),
      createCheck('pandera', 'gone'),
      createCheck('deequ', 'elsewhere')
    ])
    expect(getRelaxationNote(await evaluateResult(1, [createCheck('pandera', 'kept')], PULL_REQUEST))).toBe(
      '1 check removed (gone).'
    )
    await evaluateResult(2, [PASSING])
    expect(getRelaxationNote(await evaluateResult(3, [], { ...PULL_REQUEST, 'allow-empty': 'true' }))).toBe(
      '1 check removed (orders.id_unique on orders.id).'
    )
  })

  test('names a check that must run each time, and not a resolved execution error', async () => {
    const { evaluateResult } = createProject('rules: [{ match: { dataset: orders }, required: true }]')
    await evaluateResult(0, [PASSING, FAILING, { check_id: 'crash', kind: 'execution', status: 'error' }])
    expect(getRelaxationNote(await evaluateResult(1, [PASSING], PULL_REQUEST))).toBe(
      '1 check removed (orders.email_set on orders.email).'
    )
  })

  test('detects a change to the policy or the ratchet, and not to their comments', async () => {
    const { evaluateFiles, cwd } = createProject('only_new: true')
    const getPullRequestNote = async (files) =>
      getRelaxationNote(await evaluateFiles(1, { 'out.json': [PASSING], ...files }, PULL_REQUEST))
    await evaluateFiles(0, { 'out.json': [PASSING] })
    expect(await getPullRequestNote({ 'dq-gate.yml': '# Why\r\nonly_new: true\r\n' })).toBeUndefined()
    expect(
      await getPullRequestNote({ 'dq-gate.ratchet.yml': '- { check_id: a, until: 2027-02-01, reason: b }' })
    ).toBe('the ratchet file changed.')
    rmSync(cwd.path('dq-gate.ratchet.yml'))
    expect(await getPullRequestNote({ 'dq-gate.yml': 'fail_on: never' })).toBe('the policy changed.')
    rmSync(cwd.path('dq-gate.yml'))
    expect(await getPullRequestNote()).toBe('the policy was removed.')
  })

  test('does not report a check as removed if it only did not run', async () => {
    const { evaluateResult, evaluateFiles } = createProject(
      'rules: [{ match: { tag: weekly }, required: 7d }]'
    )
    const weekly = { check_id: 'full', tags: ['weekly'], status: 'pass' }
    await evaluateFiles(0, {
      'out.json': [PASSING, FAILING, weekly],
      'scan.log': readFixture('soda/v3-pass.log')
    })
    expect(getRelaxationNote(await evaluateResult(1, [PASSING, FAILING], PULL_REQUEST))).toBeUndefined()
    expect(
      getRelaxationNote(await evaluateResult(1, [PASSING], { ...PULL_REQUEST, partial: 'true' }))
    ).toBeUndefined()
    expect(
      getRelaxationNote(
        await evaluateResult(1, [PASSING], { ...PULL_REQUEST, results: 'out.json\nlost.json' })
      )
    ).toBeUndefined()
  })
})

describe('dbt', () => {
  const FAILING_TEST_ID = 'test.real.unique_dirty_id.542d44f181'
  const createSlimTarget = (edit = () => {}) =>
    createDbtTarget('build', (target) => {
      target.result.args.select = ['state:modified+']
      target.result.results = target.result.results.filter(({ unique_id }) => unique_id.includes('clean'))
      edit(target)
    })

  test('a test that slim CI did not select is neither removed nor fixed; one that left the manifest is removed', async () => {
    const { evaluateFiles } = createProject()
    await evaluateFiles(2, createDbtTarget('build'))
    const report = await evaluateFiles(2.1, createSlimTarget(), PULL_REQUEST)
    expect([report.verdict, report.fixed, getRelaxationNote(report)]).toEqual(['go', [], undefined])
    const deleted = createSlimTarget(({ manifest }) => delete manifest.nodes[FAILING_TEST_ID])
    expect(getRelaxationNote(await evaluateFiles(2.1, deleted, PULL_REQUEST))).toBe(
      '1 check removed (unique on dirty.id).'
    )
  })

  test("in a monorepo, another project's tests are not removed, even where its models are imported", async () => {
    const { evaluateFiles } = createProject()
    const other = JSON.parse(
      JSON.stringify(createDbtTarget('build'))
        .replaceAll('.real.', '.finance.')
        .replaceAll('"target/', '"finance/')
    )
    await evaluateFiles(2, { ...createDbtTarget('build'), ...other })
    expect(
      getRelaxationNote(await evaluateFiles(2.1, createDbtTarget('build'), PULL_REQUEST))
    ).toBeUndefined()
    const importing = createSlimTarget(({ manifest }) => {
      manifest.metadata.project_name = 'real'
      manifest.nodes['model.finance.clean'] = {}
    })
    expect(getRelaxationNote(await evaluateFiles(2.1, importing, PULL_REQUEST))).toBeUndefined()
  })
})
