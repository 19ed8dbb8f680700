import { expect, test } from '@jest/globals'
import {
  editFixture,
  getEvidenceBlockerNames,
  runGateOnContent,
  runGateOnFixture,
  selectFields
} from '../support/fixtures.ts'

const createPassResult = (fields) => ({
  checks: [{ check_id: 'pandera.orders', subject: 'orders', status: 'pass', total: 200, ...fields }]
})

const getBlockerFields = async (name, ...fields) =>
  selectFields((await runGateOnFixture(`pandera/${name}.json`)).blockers, ...fields).sort()

test('each entry of the message is a failure without a count', async () => {
  expect(await getBlockerFields('values', 'subject', 'name', 'kind', 'failures', 'unit')).toEqual([
    ['orders', 'amount_over_id', 'logic', undefined, 'unknown'],
    ['orders.amount', '<lambda>', 'validity', undefined, 'unknown'],
    ['orders.amount', '<lambda>', 'validity', undefined, 'unknown'],
    ['orders.amount', 'greater_than_or_equal_to', 'validity', undefined, 'unknown'],
    ['orders.email', 'not_nullable', 'completeness', undefined, 'unknown'],
    ['orders.order_id', 'field_uniqueness', 'uniqueness', undefined, 'unknown'],
    ['orders.status', 'isin', 'validity', undefined, 'unknown']
  ])
})

test('a missing column is named, an unexpected one is not, and a check that raised is an error', async () => {
  expect(await getBlockerFields('structure', 'subject', 'name', 'status')).toEqual([
    ['orders', 'column_in_schema', 'fail'],
    ['orders.amount', 'dtype', 'fail'],
    ['orders.discount', 'column_in_dataframe', 'fail'],
    ['orders.order_id', 'coerce_dtype', 'fail'],
    ['orders.order_id', 'dtype', 'fail'],
    ['orders.status', 'is_numeric', 'error'],
    ['orders.tax', 'column_in_dataframe', 'fail']
  ])
})

test.each(['values', 'structure', 'polars'])(
  'the failure cases of %s give the checks of its message',
  async (name) => {
    const fields = ['column', 'name', 'status', 'kind', 'failures', 'unit']
    expect(await getBlockerFields(`${name}-cases`, ...fields)).toEqual(
      await getBlockerFields(name, ...fields)
    )
    expect((await runGateOnFixture(`pandera/${name}-cases.json`)).notes).toEqual([
      expect.stringContaining('the failures name no dataset')
    ])
  }
)

test("an id depends on the check's arguments, and not on their order or on the other failures", async () => {
  const getId = async (check) => {
    const entry = { schema: 'orders', column: 'status', check, error: '' }
    return (await runGateOnContent({ DATA: { DATAFRAME_CHECK: [entry] } })).blockers[0].check_id
  }
  const id = await getId("isin({'shipped', 'placed'})")
  expect(await getBlockerFields('values', 'check_id')).toContainEqual([id])
  expect(await getId("isin(['placed'])")).not.toBe(id)
})

test("a column with the schema's name stays a column", async () => {
  const message = editFixture(
    'pandera/values.json',
    ({ DATA }) => (DATA.DATAFRAME_CHECK[0].schema = 'status')
  )
  expect((await runGateOnContent(message)).blockers).toContainEqual(
    expect.objectContaining({ subject: 'status.status' })
  )
})

test('the pass record is a go with a row count, unless it counts zero rows', async () => {
  expect(await runGateOnContent(createPassResult())).toMatchObject({
    verdict: 'go',
    passed: [{ engine: 'pandera', dataset: 'orders' }],
    datasets: [{ name: 'orders', rows: 200 }]
  })
  expect(getEvidenceBlockerNames(await runGateOnContent(createPassResult({ total: 0 })))).toEqual([
    'zero rows'
  ])
})

test.each([{ status: 'fail' }, { owner: '@acme/orders' }, { check_id: 'pandera.orders.id' }])(
  'a record with %j is a custom record',
  async (fields) =>
    expect((await runGateOnContent(createPassResult(fields))).sources).toMatchObject([{ engine: 'custom' }])
)

test('a message without entries is not a pass', async () => {
  expect(getEvidenceBlockerNames(await runGateOnContent({ DATA: {} }))).toEqual(['no checks'])
})

test('lambdas that return one boolean have separate ids, and do not hide a crash', async () => {
  const createEntry = (error) => ({ schema: 'orders', column: 'amount', check: '<lambda>', error })
  const DATAFRAME_CHECK = [3, 4].map((index) =>
    createEntry(`Column 'amount' failed series or dataframe validator ${index}: <Check <lambda>>`)
  )
  const { blockers } = await runGateOnContent({
    DATA: { DATAFRAME_CHECK, CHECK_ERROR: [createEntry('KeyError()')] }
  })
  expect(selectFields(blockers, 'check_id', 'status').sort()).toEqual([
    ['pandera.orders.amount.<lambda>', 'error'],
    ['pandera.orders.amount.<lambda>.3', 'fail'],
    ['pandera.orders.amount.<lambda>.4', 'fail']
  ])
})
