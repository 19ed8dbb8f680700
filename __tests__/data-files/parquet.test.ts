import { parquetMetadata } from 'hyparquet'
import { expect, test } from '@jest/globals'
import { createFileProject, getFailures } from '../support/data-files.ts'
import { buildParquet, readParquetRows } from '../support/table-formats.ts'

// live/pyarrow.live.ts covers every type, codec and encoding with files that pyarrow writes and reads.

const NOON_NANOSECONDS = BigInt(Date.UTC(2027, 0, 1, 12)) * 1_000_000n
const SCHEMA = [
  { name: 'schema', num_children: 4 },
  { name: 'id', type: 'INT64', repetition_type: 'REQUIRED' },
  {
    name: 'amount',
    type: 'FIXED_LEN_BYTE_ARRAY',
    type_length: 16,
    converted_type: 'DECIMAL',
    precision: 38,
    scale: 18
  },
  { name: 'time', type: 'INT64', logical_type: { type: 'TIMESTAMP', isAdjustedToUTC: true, unit: 'NANOS' } },
  { name: 'tags', converted_type: 'LIST', num_children: 1 },
  { name: 'list', repetition_type: 'REPEATED', num_children: 1 },
  { name: 'element', type: 'BYTE_ARRAY', converted_type: 'UTF8' }
].map((element, index) => (index > 0 ? { repetition_type: 'OPTIONAL', ...element } : element))
const TYPED_FILE = buildParquet(
  {
    id: [2n ** 53n, 2n ** 53n + 1n, 3n],
    amount: [10n ** 18n, 10n ** 18n + 1n, null],
    time: [NOON_NANOSECONDS, NOON_NANOSECONDS + 1n, null],
    tags: [['a', null], null, []]
  },
  { schema: SCHEMA }
)

const createFeed = (tests = []) =>
  createFileProject({ path: 'a.parquet', publish: 'out/a.parquet', quarantine: 'q.parquet', tests })
const listMessages = (report) => getFailures(report).map(({ message }) => message)
const readSchema = (bytes) => parquetMetadata(new Uint8Array(bytes).buffer).schema

test.each([
  { type: 'range', column: 'id', max: '9007199254740992' },
  { type: 'range', column: 'amount', max: 1 },
  { type: 'range', column: 'time', max: '2027-01-01T12:00:00Z' },
  { type: 'not_null', column: 'tags' },
  { type: 'sql', query: 'SELECT rowid FROM a WHERE id > 9007199254740992' },
  { type: 'sql', query: "SELECT rowid FROM a WHERE time > '2027-01-01 12:00:00'" }
])('%j fails only the second row, and both outputs keep the schema', async (config) => {
  const uniqueTests = ['id', 'amount', 'time'].map((column) => ({ type: 'unique', column }))
  const project = createFeed([...uniqueTests, { ...config, on_fail: 'quarantine' }])
  expect(listMessages(await project.runGate(TYPED_FILE))).toEqual([
    expect.stringMatching(/^1 row .*\(row 2\)$/)
  ])
  const [published, quarantined] = ['out/a.parquet', 'q.parquet'].map(project.readBytes)
  const [first, second, third] = await readParquetRows(TYPED_FILE)
  expect(await readParquetRows(published)).toEqual([first, third])
  expect(await readParquetRows(quarantined)).toEqual([{ ...second, dq_failed_tests: expect.any(String) }])
  expect(readSchema(published)).toEqual(readSchema(TYPED_FILE))
  expect(readSchema(quarantined).slice(1, -1)).toEqual(readSchema(TYPED_FILE).slice(1))
})

test('columns whose pages end at different rows stay aligned', async () => {
  const ids = Array.from({ length: 20_000 }, (_, index) => index + 1)
  const notes = ids.map((id) => (id % 3 === 0 ? null : `né ${id}`))
  const query =
    "SELECT rowid FROM a WHERE id <> rowid OR note IS NOT iif(id % 3, 'né ' || rowid, NULL) OR id = 19999"
  const bytes = buildParquet({ id: ids, note: notes }, { pageSize: 5000, rowGroupSize: 9000 })
  expect(listMessages(await createFeed([{ type: 'sql', query }]).runGate(bytes))).toEqual([
    '1 row breaks the rule (row 19999)'
  ])
})

test('a file with no rejected row is published unchanged, and a changed type blocks', async () => {
  const project = createFeed()
  await project.runGate(TYPED_FILE)
  expect(project.hasContent('out/a.parquet', TYPED_FILE)).toBe(true)
  const { format, tables } = project.readManifest('out/a.parquet')
  expect([format, Object.values(tables[0].columns).map(({ type }) => type)]).toEqual([
    'parquet',
    ['int64', 'decimal(38,18)', 'timestamp', 'list']
  ])
  const schema = SCHEMA.with(1, { ...SCHEMA[1], type: 'DOUBLE' })
  const changedFile = buildParquet(
    { id: [1, 2], amount: [1n, 1n], time: [1n, 1n], tags: [[], []] },
    { schema }
  )
  expect(listMessages(await project.runGate(changedFile))).toEqual([expect.stringMatching(/int64.*double/)])
})

function corruptChunk(bytes, columnIndex) {
  const { data_page_offset, total_compressed_size } = parquetMetadata(new Uint8Array(bytes).buffer)
    .row_groups[0].columns[columnIndex].meta_data
  return Buffer.from(bytes).fill(
    0xff,
    Number(data_page_offset) + 20,
    Number(data_page_offset + total_compressed_size)
  )
}

test.each([
  ['a truncated file', TYPED_FILE.subarray(0, -20), 'footer is corrupt or truncated'],
  ['a corrupt tested column', corruptChunk(TYPED_FILE, 0), 'column id is corrupt'],
  ['a corrupt untested column', corruptChunk(TYPED_FILE, 1), 'column amount is corrupt'],
  ['an encrypted file', Buffer.concat([TYPED_FILE.subarray(0, -1), Buffer.from('E')]), 'is encrypted'],
  ['text', 'id\n1\n', 'signature of Parquet']
])('%s blocks', async (_, content, expectedText) => {
  const { blockers } = await createFeed([{ type: 'unique', column: 'id' }]).runGate(content)
  expect(blockers).toMatchObject([{ message: expect.stringContaining(expectedText) }])
})
