import { describe, expect, test } from '@jest/globals'
import {
  createDbtTarget,
  getEvidenceBlockerNames,
  editFixture,
  runGateOnFiles,
  runGateInDirectory,
  NOW,
  selectFields
} from '../support/fixtures.ts'
import { FAILING, PASSING, WARNING } from '../support/records.ts'
import { createWorkspace } from '../support/workspace.ts'

const HOUR = 3_600_000

describe('a results line', () => {
  const { dir } = createWorkspace({ 'passing.json': [PASSING], 'failing.json': [FAILING], 'empty.json': [] })
  const [GO, NO_GO, NONE, EMPTY] = ['go', 'no-go', 'no result', 'no checks']
  const [FAILED, SKIPPED, CANCELLED] = ['step failed', 'step skipped', 'step cancelled']

  // The verdict, or the evidence blockers, for a passing, failing, empty and missing file.
  test.each([
    ['', [GO, NO_GO, EMPTY, NONE]],
    [': optional', [GO, NO_GO, EMPTY, EMPTY]],
    [': allow-empty', [GO, NO_GO, GO, NONE]],
    [': optional allow-empty', [GO, NO_GO, GO, GO]],
    [': success', [GO, NO_GO, EMPTY, NONE]],
    [': success optional', [GO, NO_GO, EMPTY, EMPTY]],
    [': success allow-empty', [GO, NO_GO, GO, NONE]],
    [': success optional allow-empty', [GO, NO_GO, GO, GO]],
    [': failure', [FAILED, NO_GO, `${EMPTY}, ${FAILED}`, NONE]],
    [': failure optional', [FAILED, NO_GO, `${EMPTY}, ${FAILED}`, NONE]],
    [': failure allow-empty', [FAILED, NO_GO, FAILED, NONE]],
    [': failure optional allow-empty', [FAILED, NO_GO, FAILED, NONE]],
    [': skipped', [SKIPPED, SKIPPED, `${EMPTY}, ${SKIPPED}`, SKIPPED]],
    [': skipped optional', [GO, GO, GO, GO]],
    [': skipped allow-empty', [SKIPPED, SKIPPED, SKIPPED, SKIPPED]],
    [': skipped optional allow-empty', [GO, GO, GO, GO]],
    [': cancelled', [CANCELLED, CANCELLED, `${EMPTY}, ${CANCELLED}`, CANCELLED]],
    [': cancelled optional', [CANCELLED, CANCELLED, `${EMPTY}, ${CANCELLED}`, CANCELLED]],
    [': cancelled allow-empty', [CANCELLED, CANCELLED, CANCELLED, CANCELLED]],
    [': cancelled optional allow-empty', [CANCELLED, CANCELLED, CANCELLED, CANCELLED]]
  ])('ending in "%s"', async (suffix, expected) => {
    const actual = []
    for (const file of ['passing', 'failing', 'empty', 'missing']) {
      const report = await runGateInDirectory(dir, `${file}.json${suffix}`)
      actual.push(getEvidenceBlockerNames(report).join(', ') || report.verdict)
    }
    expect(actual).toEqual(expected)
  })

  test('that is optional and skipped ignores a file from a previous run', async () => {
    const report = await runGateInDirectory(dir, 'passing.json: skipped optional')
    expect([report.passed, report.notes]).toEqual([
      [],
      [expect.stringContaining('skipped, so nothing was read')]
    ])
  })

  test('that repeats a path reads it once, and validates both outcomes', async () => {
    const report = await runGateInDirectory(dir, 'passing.json: success\n./passing.json: failure')
    expect([getEvidenceBlockerNames(report), report.passed.length]).toEqual([[FAILED], 1])
    expect(
      (await runGateInDirectory(dir, 'failing.json: skipped optional\nfailing.json: failure')).exitCode
    ).toBe(1)
  })

  test("is not explained by another line's failure", async () => {
    expect(
      getEvidenceBlockerNames(await runGateInDirectory(dir, 'passing.json: failure\nfailing.json: failure'))
    ).toEqual([FAILED])
  })

  test('allows empty results only for itself, unlike the option', async () => {
    const results = 'passing.json: allow-empty\nempty.json'
    expect(getEvidenceBlockerNames(await runGateInDirectory(dir, results))).toEqual([EMPTY])
    expect((await runGateInDirectory(dir, results, { 'allow-empty': 'true' })).verdict).toBe(GO)
  })
})

test("a warning explains a failed step, but not dbt's", async () => {
  expect((await runGateOnFiles({ 'a.json': [WARNING] }, 'a.json: 1')).verdict).toBe('go')
  const warningOnlyFiles = createDbtTarget('build', ({ row }) => (row('unique_dirty').status = 'pass'))
  expect(getEvidenceBlockerNames(await runGateOnFiles(warningOnlyFiles, 'target: failure'))).toEqual([
    'step failed'
  ])
})

test('a file whose checks were all skipped counts as having no checks', async () => {
  expect(
    getEvidenceBlockerNames(await runGateOnFiles({ 'a.json': [{ ...PASSING, status: 'skipped' }] }))
  ).toEqual(['no checks'])
})

describe('max-age', () => {
  test.each([
    ['dbt', editFixture('dbt/build.json')],
    ['GX', editFixture('gx/suite.json')],
    ['Soda', editFixture('soda/v3-freshness.json')]
  ])('uses the timestamp in %s results', async (_, result) => {
    const getBlockersAfter = async (hours, options) =>
      getEvidenceBlockerNames(
        await runGateOnFiles({ 'a.json': result }, '.', { now: NOW + hours * HOUR, ...options })
      )
    expect(await getBlockersAfter(23)).toEqual([])
    expect(await getBlockersAfter(24)).toEqual(['stale'])
    expect(await getBlockersAfter(24, { 'max-age': '2d' })).toEqual([])
    expect(await getBlockersAfter(9999, { 'max-age': 'off' })).toEqual([])
  })
})

describe('zero rows', () => {
  const zeroRowCheck = { ...PASSING, total: 0 }
  const volume = { check_id: 'size', dataset: 'ORDERS', kind: 'volume', status: 'pass' }
  const createSizedResult = (count, ...checks) => ({ checks, datasets: [{ name: 'orders', rows: count }] })

  test.each([
    ['a check on zero rows', [[zeroRowCheck]], ['zero rows']],
    ['a check on an empty dataset', [createSizedResult(0, PASSING)], ['zero rows']],
    ['with a passing volume check', [[zeroRowCheck, volume]], []],
    ['with one in another file', [[zeroRowCheck], [volume]], []],
    ['with one that counted another batch', [[zeroRowCheck], createSizedResult(9, volume)], ['zero rows']],
    ['with one on another dataset', [[zeroRowCheck, { ...volume, dataset: 'customers' }]], ['zero rows']],
    ['a filter that matches nothing in a full dataset', [createSizedResult(9, zeroRowCheck)], []],
    ['only a schema check', [createSizedResult(0, { ...PASSING, kind: 'schema' })], []]
  ])('%s', async (_, files, expected) => {
    const report = await runGateOnFiles(
      Object.fromEntries(files.map((content, index) => [`${index}.json`, content]))
    )
    expect(getEvidenceBlockerNames(report)).toEqual(expected)
  })

  test('allow-empty makes it a note', async () => {
    const report = await runGateOnFiles({ 'a.json': [zeroRowCheck] }, 'a.json: allow-empty')
    expect([report.verdict, report.notes]).toEqual(['go', ['a.json: zero rows, which is allowed here.']])
  })
})

test('a check that ran twice keeps both results', async () => {
  const report = await runGateOnFiles({ 'eu.json': [{ ...FAILING, status: 'pass' }], 'us.json': [FAILING] })
  expect(selectFields([...report.blockers, ...report.passed], 'source')).toEqual([['us.json'], ['eu.json']])
})
