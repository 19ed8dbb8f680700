import { describe, expect, test } from '@jest/globals'
import { load } from 'js-yaml'
import { formatCheckReason } from '../../src/notifiers/format.ts'
import { formatExpectedChangesBlock, LONG_ENTRIES_HINT } from '../../src/reporters/expected-changes.ts'
import { captureAnnotationLog } from '../support/annotations.ts'
import { runCli } from '../support/entry-points.ts'
import {
  createOrdersResult,
  createProject,
  getCheckIds,
  getRowCounts,
  getVerdictLevel,
  PULL_REQUEST
} from '../support/history.ts'
import { getChangeReasons } from '../support/policy.ts'
import { FAILING } from '../support/records.ts'

const ROWS = 'datasets: { "*": { row_count: { change_threshold: 0.2 } } }'
const COLUMNS = 'datasets: { orders: { schema: breaking } }'
/** Day 3 of the test clock. */
const UNTIL = '2027-01-07'
const formatPolicy = (policy, ...entries) =>
  `${policy}\nexpected_changes:\n${entries.map((entry) => `  - { ${entry}, until: ${UNTIL}, reason: archived }\n`).join('')}`

async function createApprovedProject(policy, measurement, ...entries) {
  const project = createProject(policy)
  await project.evaluateResult(0, createOrdersResult(measurement))
  project.cwd.write({ 'dq-gate.yml': formatPolicy(policy, ...entries) })
  return project
}
const createRowsProject = (policy = ROWS) => createApprovedProject(policy, 2000, 'dataset: ORDERS, rows: 400')

describe('rows', () => {
  test.each([
    [319, 'no-go'],
    [320, 'go'],
    [480, 'go'],
    [481, 'no-go'],
    [2000, 'go']
  ])('an entry for 400 rows with %i rows measured: %s', async (rowCount, verdict) => {
    for (const threshold of ['0.2', '{ drop: 0.2 }']) {
      const { evaluateResult } = await createRowsProject(ROWS.replace('0.2', threshold))
      expect(getVerdictLevel(await evaluateResult(1, createOrdersResult(rowCount), PULL_REQUEST))).toBe(
        verdict
      )
    }
  })

  test('approved drift is not listed as fixed, but a restored row count is', async () => {
    const { evaluateResult, cwd } = await createApprovedProject(ROWS, 2000, 'dataset: other, rows: 1')
    expect(getVerdictLevel(await evaluateResult(1, createOrdersResult(400)))).toBe('no-go')
    cwd.write({ 'dq-gate.yml': formatPolicy(ROWS, 'dataset: orders, rows: 400') })
    const approved = await evaluateResult(2, createOrdersResult(400), PULL_REQUEST)
    const restored = await evaluateResult(2, createOrdersResult(2000), PULL_REQUEST)
    expect([approved.verdict, approved.fixed, restored.fixed.length]).toEqual(['go', [], 1])
  })

  test('passes a pull request, resets the median on the default branch, and can then be removed', async () => {
    const policy = ROWS.replace('0.2', '0.2, against: median')
    const { evaluateResult, readHistory, cwd } = await createRowsProject(policy)
    const note = 'Expected change in ORDERS: archived (dq-gate.yml:3).'
    const pullRequest = await evaluateResult(1, createOrdersResult(410), PULL_REQUEST)
    expect([pullRequest.notes, getRowCounts(readHistory())]).toEqual([expect.arrayContaining([note]), [2000]])
    expect(pullRequest.passed.flatMap(getChangeReasons)).toEqual([
      `Expected until ${UNTIL}: archived (dq-gate.yml:3)`
    ])

    expect((await evaluateResult(1, createOrdersResult(410))).notes).toEqual([
      `${note} The new measurement becomes the baseline, so the entry can be removed.`
    ])
    expect([getRowCounts(readHistory()), readHistory().overrides]).toEqual([[410], []])
    expect((await evaluateResult(2, createOrdersResult(411))).notes).toEqual([
      'These expected_changes entries cover no drift in this run, and can be removed once their change is the baseline: dq-gate.yml:3.'
    ])
    expect((await evaluateResult(2.1, createOrdersResult(411), { partial: 'true' })).notes).toEqual([])
    cwd.write({ 'dq-gate.yml': policy })
    expect(getVerdictLevel(await evaluateResult(3, createOrdersResult(415)))).toBe('go')
  })

  test('applies on its last day and not on the next', async () => {
    const { evaluateResult } = await createRowsProject()
    expect((await evaluateResult(3, createOrdersResult(400), PULL_REQUEST)).verdict).toBe('go')
    const { blockers, notes } = await evaluateResult(4, createOrdersResult(400))
    expect(blockers.flatMap(getChangeReasons)).toEqual([
      `Its expected_changes entry expired on ${UNTIL} (dq-gate.yml:3)`
    ])
    expect(notes).toEqual(['These expected_changes entries have expired and can be removed: dq-gate.yml:3.'])
  })

  test('covers neither a failing check nor a limit, and is not the baseline while they block', async () => {
    const { evaluateResult, readHistory } = await createRowsProject(ROWS.replace('0.2', '0.2, min: 1000'))
    const { blockers, notes } = await evaluateResult(
      1,
      createOrdersResult(400, { ...FAILING, kind: 'drift' })
    )
    expect(getCheckIds(blockers).sort()).toEqual(['gate.row_count.orders', FAILING.check_id])
    expect([notes, getRowCounts(readHistory())]).toEqual([
      ['Expected change in ORDERS: archived (dq-gate.yml:3).'],
      [2000]
    ])
  })

  test.each([
    'dataset: customers, rows: 400',
    'dataset: orders, columns: [id]',
    'dataset: orders, table: dropped',
    'removed_checks: "*"'
  ])('is not covered by { %s }', async (entry) => {
    const { evaluateResult } = await createApprovedProject(ROWS, 2000, entry)
    expect((await evaluateResult(1, createOrdersResult(400))).verdict).toBe('no-go')
  })

  test('every source that drifts needs an entry', async () => {
    const { evaluateFiles } = createProject(formatPolicy(ROWS, 'dataset: orders, rows: 400'))
    const evaluateCounts = (day, first, second) =>
      evaluateFiles(day, { 'a.json': createOrdersResult(first), 'b.json': createOrdersResult(second) })
    await evaluateCounts(0, 2000, 90)
    expect((await evaluateCounts(1, 400, 3)).blockers).toMatchObject([
      { expected_changes: [{ dataset: 'orders', rows: 3, until: '2027-01-19' }] }
    ])
    expect((await evaluateCounts(2, 400, 90)).verdict).toBe('go')
  })

  test('covers a warning within warn_threshold', async () => {
    const { evaluateResult } = await createRowsProject(ROWS.replace('change_', 'warn_'))
    const options = { ...PULL_REQUEST, 'fail-on': 'warning' }
    expect((await evaluateResult(1, createOrdersResult(480), options)).verdict).toBe('go')
    expect((await evaluateResult(1, createOrdersResult(481), options)).verdict).toBe('no-go')
  })
})

test('columns: covers only the named columns, which then leave the baseline', async () => {
  const columns = { id: 'integer', fax: 'text', city: 'text' }
  const { evaluateResult, cwd } = await createApprovedProject(
    COLUMNS,
    { columns },
    'dataset: orders, columns: FAX'
  )
  const { blockers } = await evaluateResult(1, createOrdersResult({ columns: { id: 'integer' } }))
  expect(getCheckIds(blockers)).toEqual(['gate.schema_change.orders.city'])
  const result = createOrdersResult({ columns: { id: 'integer', city: 'text' } })
  expect(getVerdictLevel(await evaluateResult(2, result))).toBe('go')
  cwd.write({ 'dq-gate.yml': COLUMNS })
  expect(getVerdictLevel(await evaluateResult(3, result))).toBe('go')
})

describe('the proposed entry', () => {
  const decodeEntities = (text) => text.replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code))
  const NAMES = [
    'orders',
    'true',
    '2019',
    'a, b: [c]',
    'two  spaces',
    '``` ##[error] <b>',
    'quote" \\ \n\u202e',
    'größe',
    ' padded ',
    'Null',
    '1e3',
    '%0A & &amp; *a',
    '::error::x\t😀\u00a0\ud800',
    '~'
  ]

  test.each(NAMES)('for the name %j passes when it is pasted from any output', async (name) => {
    const policy = 'datasets: { "*": { schema: exact, row_count: { change_threshold: 0.2 } } }\n'
    const createResult = (rows, columns) => ({
      checks: [{ check_id: 'loaded', status: 'pass' }],
      datasets: [{ name, rows, columns }]
    })
    const args = [
      'check',
      'out.json',
      '--state',
      'state.json',
      '--markdown',
      'out.md',
      '--html',
      'o.html',
      '--json',
      'o.json'
    ]
    const { cwd } = await runCli(args, {
      files: {
        'dq-gate.yml': policy,
        'out.json': createResult(2000, { id: 'int', fax: 'text', [name]: 'text' })
      }
    })
    cwd.write({ 'out.json': createResult(400, { id: 'int' }) })
    const { code, stdout } = await runCli([...args, '--pull-request'], { cwd })
    const [block] = /^expected_changes:\n( {2}- .*\n)+/m.exec(stdout)
    expect([code, cwd.read('out.md')]).toEqual([1, expect.stringContaining(`\`\`\`yaml\n${block}\`\`\`\n`)])
    expect(load(block).expected_changes).toHaveLength(2)
    const [, htmlBlock] = /<pre class="card">([^<]*)/.exec(cwd.read('o.html'))
    expect(`${decodeEntities(htmlBlock)}\n`).toBe(block)
    const annotatedEntries = captureAnnotationLog(JSON.parse(cwd.read('o.json'))).matchAll(/policy: (- .*)/g)
    const annotatedLines = Array.from(annotatedEntries, ([, entry]) => entry.replaceAll('%25', '%'))
    for (const pastedText of [block, ['expected_changes:', ...annotatedLines].join('\n')]) {
      cwd.write({ 'dq-gate.yml': policy + pastedText })
      expect((await runCli([...args, '--pull-request'], { cwd })).code).toBe(0)
    }
  })

  test('is in HTML, JUnit XML and notifications', async () => {
    const args = [
      'check',
      'out.json',
      '--state',
      'state.json',
      '--html',
      'o.html',
      '--junit',
      'o.xml',
      '--json',
      'o.json'
    ]
    const { cwd } = await runCli(args, {
      files: { 'dq-gate.yml': ROWS, 'out.json': createOrdersResult(2000) }
    })
    cwd.write({ 'out.json': createOrdersResult(400) })
    await runCli(args, { cwd })
    const entry = /- \{ dataset: orders, rows: 400, until: [\d-]{10}, reason: intended change \}/
    expect(cwd.read('o.html')).toMatch(new RegExp(`expected_changes:\n {2}${entry.source}</pre>`))
    expect(cwd.read('o.xml')).toMatch(entry)
    expect(formatCheckReason(JSON.parse(cwd.read('o.json')).blockers[0])).toMatch(entry)
  })

  test('is never truncated', () => {
    const columns = Array.from({ length: 2000 }, (_, index) => `column_${index}`)
    const check = {
      engine: 'gate',
      status: 'fail',
      name: 'schema_change',
      location: { file: 'dq-gate.yml' },
      expected_changes: [{ dataset: 'a', columns, until: UNTIL, reason: 'r' }]
    }
    expect(formatCheckReason(check)).toBe(LONG_ENTRIES_HINT)
    expect(captureAnnotationLog({ blockers: [check], warnings: [] })).toContain(LONG_ENTRIES_HINT)
    expect(load(formatExpectedChangesBlock([check]).join('\n')).expected_changes[0].columns).toEqual(columns)
  })

  test("is limited in number, and is never taken from an engine's record", () => {
    const createCheck = (engine, rows) => ({
      engine,
      expected_changes: [{ dataset: 'a', rows, until: UNTIL, reason: 'r' }]
    })
    expect(
      formatExpectedChangesBlock([createCheck('dbt', 1), createCheck('gate', 2), createCheck('gate', 3)], 1)
    ).toEqual([
      'expected_changes:',
      `  - { dataset: a, rows: 2, until: ${UNTIL}, reason: r }`,
      '  # 1 more are in the JSON report'
    ])
  })
})

describe('the policy key', () => {
  test.each([
    '2027/01/17',
    '17.01.2027',
    '1/17/2027',
    '17 Jan 2027',
    '"January 17, 2027"',
    '20270117',
    '2027-01-17T00:00:00Z'
  ])('reads until: %s', async (until) => {
    const { evaluateResult, cwd } = await createRowsProject()
    cwd.write({ 'dq-gate.yml': cwd.read('dq-gate.yml').replace(UNTIL, until).replace('archived', '4711') })
    expect((await evaluateResult(1, createOrdersResult(400))).passed.flatMap(getChangeReasons)).toEqual([
      'Expected until 2027-01-17: 4711 (dq-gate.yml:3)'
    ])
  })

  test.each([
    [
      formatPolicy('', 'dataset: a'),
      'the entry names no change. Set rows, columns, layout, table or removed_checks.'
    ],
    [formatPolicy('', 'rows: 1'), '"rows" requires "dataset". Add it.'],
    [
      formatPolicy('', 'dataset: a, removed_checks: b'),
      '"removed_checks" cannot be combined with "dataset". Write separate entries.'
    ],
    [
      formatPolicy('', 'removed_checks: b').replace(UNTIL, '03/02/2027'),
      '"until" has an invalid or ambiguous date, "03/02/2027". Expected YYYY-MM-DD.'
    ]
  ])('rejects %j', async (policy, message) => {
    const { blockers } = await createProject(policy).evaluateResult(0, createOrdersResult(1))
    expect(blockers).toMatchObject([{ message: `dq-gate.yml:3: ${message}` }])
  })

  test('may be empty after its last entry is removed', async () => {
    expect(
      (await createProject('expected_changes:\n').evaluateResult(0, createOrdersResult(1))).verdict
    ).toBe('go')
  })
})
