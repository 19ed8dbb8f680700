import { join } from 'node:path'
import { expect, test } from '@jest/globals'
import { createFileProject, getFailures } from '../support/data-files.ts'
import { ROOT } from '../support/process.ts'
import { assertSuccess, runEngine } from './support/engine.ts'

/** Each test with the number of rows of write_orders.py that fail it. */
const TESTS = [
  [{ type: 'range', column: 'id', min: 1000, on_fail: 'quarantine' }, 1000],
  [{ type: 'unique', column: 'big_id' }, 0],
  [{ type: 'unique', column: 'created_at' }, 0],
  [{ type: 'range', column: 'big_id', max: String(2n ** 62n + 2997n) }, 2],
  [{ type: 'range', column: 'created_at', max: '2027-01-01T12:00:00.000002996Z' }, 3],
  [{ type: 'range', column: 'unsigned', min: 0, max: '18446744073709551614' }, 750],
  [{ type: 'range', column: 'unsigned_32', min: 0 }, 0],
  [{ type: 'range', column: 'balance', max: '1000000000000000000' }, 1000],
  [{ type: 'accepted_values', column: 'price', values: [-0.05, 19.99] }, 0],
  [{ type: 'range', column: 'share', max: 0.1 }, 0],
  [{ type: 'range', column: 'half', min: -1 }, 1000],
  [{ type: 'accepted_values', column: 'born_at', values: ['1969-12-31 23:59:59.999'] }, 1000],
  [{ type: 'accepted_values', column: 'day', values: ['2027-01-01', '1969-12-31'] }, 0],
  [{ type: 'accepted_values', column: 'clock', values: ['00:00:00.000001', '23:59:59.999999'] }, 0],
  [{ type: 'accepted_values', column: 'is_paid', values: [true] }, 1000],
  [{ type: 'regex', column: 'name', pattern: '^(Müller \\d+)+$' }, 150],
  [{ type: 'not_null', column: 'status' }, 1000],
  [{ type: 'accepted_values', column: 'payload', values: ["X'FF00'", ''] }, 750],
  [{ type: 'accepted_values', column: 'token', values: ['00000000-0000-0000-0000-000000000001'] }, 0],
  [{ type: 'not_null', column: 'nothing' }, 3000],
  [{ type: 'accepted_values', column: 'tags', values: ['["a",null]', '[]'] }, 750],
  [
    { type: 'accepted_values', column: 'point', values: ['{"x":"4611686018427387904","prices":["1.10"]}'] },
    1000
  ],
  [{ type: 'not_null', column: 'labels' }, 1000],
  [{ type: 'sql', query: 'SELECT rowid FROM orders WHERE is_paid AND big_id = 4611686018427387907' }, 1]
]

const runScript = (project, name, ...args) =>
  assertSuccess(
    runEngine(
      'pyarrow',
      ['python', join(ROOT, '__tests__/live/projects/pyarrow', name), ...args],
      project.dir
    )
  )

test.each([
  {},
  { compression: 'zstd', data_page_version: '2.0', use_dictionary: false, write_page_checksum: true },
  { compression: 'gzip', use_deprecated_int96_timestamps: true, store_decimal_as_integer: true },
  { compression: 'brotli', use_dictionary: false },
  { compression: 'lz4', data_page_version: '2.0' },
  {
    compression: 'none',
    use_dictionary: false,
    column_encoding: { big_id: 'DELTA_BINARY_PACKED', name: 'DELTA_BYTE_ARRAY', weight: 'BYTE_STREAM_SPLIT' }
  }
])('a file written with %j is tested exactly, and split with its schema and values', async (options) => {
  const project = createFileProject({
    path: 'orders.parquet',
    publish: 'site/orders.parquet',
    quarantine: 'rejects/orders.parquet',
    tests: [TESTS[0][0]]
  })
  await runScript(project, 'write_orders.py', JSON.stringify(options))
  expect((await project.runGate(undefined, { now: Date.now() })).blockers).toEqual([])
  await runScript(project, 'compare_outputs.py')

  const tests = TESTS.map(([config], index) => ({ ...config, name: `test ${index}`, on_fail: undefined }))
  project.write({ 'dq-gate.yml': { files: [{ path: 'orders.parquet', tests }] } })
  const failures = getFailures(await project.runGate())
  expect(
    Object.fromEntries(failures.map(({ name, failures, message }) => [name, failures ?? message]))
  ).toEqual(
    Object.fromEntries(TESTS.flatMap(([, count], index) => (count > 0 ? [[`test ${index}`, count]] : [])))
  )
})
