import { expect, test } from '@jest/globals'
import {
  getAllRecords,
  createDbtTarget,
  editFixture,
  readFixture,
  selectFields
} from '../support/fixtures.ts'
import {
  getCheckIds,
  getVerdictLevel,
  createOrdersResult,
  OVERRIDE,
  createProject
} from '../support/history.ts'

const createPolicy = (mode = 'breaking', name = 'orders') => `datasets: { ${name}: { schema: ${mode} } }`
const ID = { type: 'integer', nullable: false }
const EMAIL = { type: 'text', nullable: true }
const BASELINE_RESULT = createOrdersResult({ columns: { id: ID, email: EMAIL } })
const DROPPED_EMAIL_RESULT = createOrdersResult({ columns: { id: ID } })
const getFindings = (report) => getAllRecords(report).filter(({ engine }) => engine === 'gate')
const formatChanges = (records) =>
  selectFields(
    records.filter(({ kind }) => kind === 'drift'),
    'subject',
    'message'
  ).map(([subject, message]) => message.replace('The column', subject).replace(/ \(dq-gate.*/, ''))

test.each([
  ['dropped', { id: ID }, 'no-go', 'no-go'],
  ['retyped', { id: { ...ID, type: 'text' }, email: EMAIL }, 'no-go', 'no-go'],
  ['made nullable', { id: { ...ID, nullable: true }, email: EMAIL }, 'no-go', 'no-go'],
  ['made not null', { id: ID, email: { ...EMAIL, nullable: false } }, 'warn', 'no-go'],
  ['added', { id: ID, email: EMAIL, city: 'text' }, 'warn', 'no-go'],
  ['reordered, or in another letter case', { EMAIL: 'TEXT', ID: 'Integer' }, 'go', 'go']
])('a column %s', async (_, columns, ...expected) => {
  const verdictLevels = []
  for (const mode of ['breaking', 'exact']) {
    const { evaluateResult } = createProject(createPolicy(mode))
    await evaluateResult(0, BASELINE_RESULT)
    verdictLevels.push(getVerdictLevel(await evaluateResult(1, createOrdersResult({ columns }))))
  }
  expect(verdictLevels).toEqual(expected)
})

test.each([
  ['breaking', { id: { ...ID, nullable: true }, email: EMAIL }, 'id', 'error', `was made nullable`],
  ['breaking', { id: ID, email: { ...EMAIL, nullable: false } }, 'email', 'warn', 'was made not null'],
  ['exact', { id: ID, email: EMAIL, city: 'text' }, 'city', 'error', `was added`]
])('under %s, the columns %j give one finding', async (mode, columns, column, severity, description) => {
  const { evaluateResult } = createProject(createPolicy(mode))
  await evaluateResult(0, BASELINE_RESULT)
  expect(getFindings(await evaluateResult(1, createOrdersResult({ columns })))).toMatchObject([
    { column, status: 'fail', severity, message: `The column ${description} (dq-gate.yml:1)` }
  ])
})

test('spaces in a type are ignored, and an unchanged schema passes', async () => {
  const { evaluateResult } = createProject(createPolicy())
  await evaluateResult(0, createOrdersResult({ columns: { amount: 'decimal(10, 2)' } }))
  expect(
    getFindings(await evaluateResult(1, createOrdersResult({ columns: { amount: 'decimal(10,2)' } })))
  ).toMatchObject([
    { check_id: 'gate.schema_change.orders', status: 'pass', message: 'No change (dq-gate.yml:1)' }
  ])
})

test('with no history, no schema finding is reported', async () => {
  const report = await createProject(createPolicy()).evaluateResult(0, BASELINE_RESULT)
  expect(getFindings(report)).toEqual([])
  expect(report.notes).toContain('No history to compare with for orders, so drift was not checked there.')
})

test('a result with only a row count is not a schema measurement', async () => {
  const { evaluateFiles } = createProject(createPolicy())
  await evaluateFiles(0, { 'a.json': BASELINE_RESULT })
  expect(
    getVerdictLevel(await evaluateFiles(1, { 'a.json': BASELINE_RESULT, 'b.json': createOrdersResult(10) }))
  ).toBe('go')
  expect((await evaluateFiles(2, { 'b.json': createOrdersResult(10) })).blockers).toMatchObject([
    { kind: 'schema' }
  ])
})

test.each([
  ['a.json', 'b.json'],
  ['b.json', 'a.json']
])('a breaking change in %s blocks despite a compatible change in %s', async (breaking, compatible) => {
  const { evaluateFiles } = createProject(createPolicy())
  const createEmailResult = (column) => createOrdersResult({ columns: { email: column } })
  await evaluateFiles(0, { [breaking]: createEmailResult(EMAIL), [compatible]: createEmailResult(EMAIL) })
  const report = await evaluateFiles(1, {
    [breaking]: createEmailResult('integer'),
    [compatible]: createEmailResult({ ...EMAIL, nullable: false })
  })
  expect(formatChanges(report.blockers)).toEqual(['orders.email was retyped from text to integer'])
})

test('only a column whose failing change is reverted gets its own passing finding', async () => {
  const { evaluateResult } = createProject(createPolicy())
  const others = [
    { check_id: 'a', subject: 'orders.a', status: 'fail', name: 'schema_change' },
    { check_id: 'b', subject: 'orders.b', status: 'fail' }
  ]
  const getFindingStatuses = async (day, content) =>
    selectFields(getFindings(await evaluateResult(day, content, { partial: 'true' })), 'column', 'status')
  await evaluateResult(0, BASELINE_RESULT)
  await evaluateResult(1, createOrdersResult({ columns: { id: 'text' } }, ...others))
  expect(await getFindingStatuses(2, DROPPED_EMAIL_RESULT)).toEqual([
    ['email', 'fail'],
    ['id', 'pass']
  ])
  expect(await getFindingStatuses(3, DROPPED_EMAIL_RESULT)).toEqual([['email', 'fail']])
})

test('a breaking change stays blocked until it is overridden, and then is the baseline', async () => {
  const { evaluateResult } = createProject(createPolicy())
  await evaluateResult(0, BASELINE_RESULT)
  await evaluateResult(1, createOrdersResult(10), { partial: 'true' })
  for (const day of [2, 2, 3, 89, 95, 96])
    expect(getVerdictLevel(await evaluateResult(day, DROPPED_EMAIL_RESULT))).toBe('no-go')
  expect(formatChanges((await evaluateResult(97, DROPPED_EMAIL_RESULT, OVERRIDE)).overridden)).toEqual([
    'orders.email was dropped'
  ])
  expect(getVerdictLevel(await evaluateResult(98, DROPPED_EMAIL_RESULT))).toBe('go')
})

test('a reverted change is reported as fixed', async () => {
  const { evaluateResult } = createProject(createPolicy())
  await evaluateResult(0, BASELINE_RESULT)
  await evaluateResult(1, DROPPED_EMAIL_RESULT)
  expect(getCheckIds((await evaluateResult(2, BASELINE_RESULT)).fixed)).toEqual([
    'gate.schema_change.orders.email'
  ])
})

test('an added column warns once, and dropping it later blocks', async () => {
  const { evaluateResult } = createProject(createPolicy())
  await evaluateResult(0, DROPPED_EMAIL_RESULT)
  const verdictLevels = [
    await evaluateResult(1, BASELINE_RESULT),
    await evaluateResult(2, BASELINE_RESULT),
    await evaluateResult(3, DROPPED_EMAIL_RESULT)
  ].map(getVerdictLevel)
  expect(verdictLevels).toEqual(['warn', 'go', 'no-go'])
})

test('each source has its own column types, and an override also applies to absent sources', async () => {
  const { evaluateFiles } = createProject(createPolicy())
  const createSnowflakeFiles = (columns) => ({ 'snowflake.json': createOrdersResult({ columns }) })
  const both = {
    'postgres.json': BASELINE_RESULT,
    ...createSnowflakeFiles({ ID: 'NUMBER', EMAIL: 'VARCHAR' })
  }
  await evaluateFiles(0, both)
  expect(getVerdictLevel(await evaluateFiles(1, both))).toBe('go')
  await evaluateFiles(2, createSnowflakeFiles({ ID: 'NUMBER' }), OVERRIDE)
  expect(
    getVerdictLevel(
      await evaluateFiles(3, {
        'postgres.json': DROPPED_EMAIL_RESULT,
        ...createSnowflakeFiles({ ID: 'NUMBER' })
      })
    )
  ).toBe('go')
})

test('an override in one source does not accept a different change in another', async () => {
  const { evaluateFiles } = createProject(createPolicy())
  await evaluateFiles(0, { 'eu.json': BASELINE_RESULT, 'us.json': BASELINE_RESULT })
  await evaluateFiles(1, { 'eu.json': DROPPED_EMAIL_RESULT }, OVERRIDE)
  const { blockers } = await evaluateFiles(2, { 'us.json': createOrdersResult({ columns: { id: 'text' } }) })
  expect(formatChanges(blockers)).toEqual(['orders.id was retyped from integer to text'])
})

const ACCEPT_ALL = { 'fail-on': 'never', 'max-age': 'off' }

test("from dbt's catalog", async () => {
  const { evaluateFiles } = createProject(createPolicy('breaking', 'clean'))
  const createTarget = (edit) => ({
    ...createDbtTarget('build'),
    'target/catalog.json': editFixture('dbt/catalog.json', edit)
  })
  await evaluateFiles(2, createTarget(), ACCEPT_ALL)
  const changed = createTarget(({ nodes }) => {
    nodes['model.real.clean'].columns = { id: { type: 'BIGINT' }, is_active: { type: 'BOOLEAN' } }
  })
  const { blockers, warnings } = await evaluateFiles(2.1, changed)
  expect(formatChanges(blockers)).toEqual([
    'clean.email was dropped',
    'clean.id was retyped from INTEGER to BIGINT'
  ])
  expect(formatChanges(warnings)).toEqual(['clean.is_active was added'])
})

test.each([
  ['before the build', 'build', '2027-01-05T17:00:00Z'],
  ['days before the tests', 'test', '2027-01-03T17:00:00Z']
])('a catalog from %s is not used as a schema measurement', async (_, command, time) => {
  const { evaluateFiles } = createProject(createPolicy('breaking', 'clean'))
  await evaluateFiles(
    2,
    { ...createDbtTarget('build'), 'target/catalog.json': readFixture('dbt/catalog.json') },
    ACCEPT_ALL
  )
  const { blockers } = await evaluateFiles(2.1, {
    ...createDbtTarget('build', ({ result }) => {
      if (command === 'test')
        result.results = result.results.filter(({ unique_id }) => /^test/.test(unique_id))
    }),
    'target/catalog.json': editFixture('dbt/catalog.json', ({ metadata }) => (metadata.generated_at = time))
  })
  expect(blockers.filter(({ name }) => name === 'schema_change')).toMatchObject([
    { kind: 'schema', message: expect.stringContaining('catalog.json made after the build') }
  ])
})

test.each([
  ['gx/many-faults.json', 'int32', 'int64'],
  ['soda/v3-many-faults.json', 'integer', 'bigint']
])('from %s', async (name, oldType, newType) => {
  const { evaluateFiles } = createProject(createPolicy())
  await evaluateFiles(2, { [name]: readFixture(name) }, ACCEPT_ALL)
  const { blockers } = await evaluateFiles(2.1, {
    [name]: readFixture(name).replaceAll(`"${oldType}"`, `"${newType}"`)
  })
  expect(formatChanges(blockers)).toContain(`orders.id was retyped from ${oldType} to ${newType}`)
})

test('between engines, only column names are compared', async () => {
  const { evaluateFiles } = createProject(createPolicy())
  await evaluateFiles(2, { 'gx.json': readFixture('gx/many-faults.json') }, ACCEPT_ALL)
  const scan = readFixture('soda/v3-many-faults.json').replaceAll('"region"', '"area"')
  expect(formatChanges((await evaluateFiles(2.1, { 'scan.json': scan })).blockers)).toEqual([
    'orders.region was dropped'
  ])
})
