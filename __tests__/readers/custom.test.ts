import { expect, test } from '@jest/globals'
import {
  getEvidenceBlockerNames,
  editFixture,
  runGateOnFiles,
  runGateOnContent,
  selectFields
} from '../support/fixtures.ts'
import { FAILING, PASSING } from '../support/records.ts'

const toJsonLines = (...records) => records.map((record) => `${JSON.stringify(record)}\n`).join('')

test('only check_id and status are required', async () => {
  expect((await runGateOnContent([{ check_id: 'a', status: 'fail' }])).blockers).toMatchObject([
    { check_id: 'a', engine: 'custom', status: 'fail', severity: 'error', name: 'a', kind: 'other' }
  ])
})

test.each([
  ['raw.orders.id', 'raw.orders', 'id'],
  ['orders', 'orders', undefined]
])('the subject %s is split at its last dot', async (subject, dataset, column) => {
  expect(
    selectFields((await runGateOnContent([{ ...PASSING, subject }])).passed, 'dataset', 'column')
  ).toEqual([[dataset, column]])
})

test.each([
  ['a list', [PASSING, FAILING]],
  ['an object', { checks: [PASSING, FAILING] }],
  ['JSON Lines', toJsonLines(PASSING, FAILING)],
  ['JSON Lines with one line', toJsonLines(FAILING)],
  [
    'JSON Lines with a BOM, CRLF and blank lines',
    `\ufeff${toJsonLines(PASSING, FAILING).replaceAll('\n', '\r\n\r\n')}`
  ],
  ['UTF-16', Buffer.from(`\ufeff${JSON.stringify([FAILING])}`, 'utf16le')],
  [
    'upper case and counts as text',
    [{ CHECK_ID: FAILING.check_id, STATUS: 'FAIL', FAILURES: '12', OWNER: null }]
  ],
  [
    'upper-case JSON Lines',
    toJsonLines(PASSING, { CHECK_ID: FAILING.check_id, STATUS: 'Fail', FAILURES: 12 })
  ],
  ['a record that embeds a GX result', [{ ...FAILING, raw: editFixture('gx/suite.json') }]]
])('%s is read', async (_, content) => {
  expect(selectFields((await runGateOnContent(content)).blockers, 'check_id', 'status', 'failures')).toEqual([
    [FAILING.check_id, 'fail', 12]
  ])
})

test('datasets are reported', async () => {
  const datasets = [
    { name: 'orders', rows: 5000, columns: { id: 'integer' }, newest: '2027-01-04T04:00:00+01:00' }
  ]
  expect((await runGateOnContent({ checks: [PASSING], datasets })).datasets).toMatchObject([
    { name: 'orders', rows: 5000, columns: { id: { type: 'integer' } }, newest: '2027-01-04T03:00:00.000Z' }
  ])
})

test.each([
  [[FAILING, { status: 'pass' }], 'Record 2 has no "check_id".'],
  [
    [FAILING, { check_id: 'b', status: 'ok' }],
    'Record 2 ("b"): "status" is "ok"; expected one of pass, fail, warn, error, skipped.'
  ],
  [[FAILING, { check_id: 'b', status: 'fail', failures: -1 }], 'Record 2 ("b"): "failures" must be >= 0.'],
  [[FAILING, { check_id: 'b', status: 'fail', ratchet: 'no' }], 'Record 2 ("b"): "ratchet" must be boolean.'],
  [[FAILING, { check_id: 'b', status: 'pass', engine: 'gate' }], 'are reserved'],
  [[FAILING, 7], 'Record 2 is not an object.'],
  [
    { checks: [FAILING], datasets: [{ name: 'o', newest: '01/02/2027' }] },
    'Dataset 1 ("o"): "newest" must be a timestamp'
  ],
  [`${toJsonLines(FAILING)}{"check_id": "b", "sta`, 'Line 2 is cut off'],
  [`starting\n${toJsonLines(FAILING)}`, 'Line 1 is not valid JSON']
])('an invalid record is reported, and the valid records are kept: %#', async (content, message) => {
  const report = await runGateOnContent(content)
  expect(selectFields(report.blockers, 'name')).toEqual([['invalid record'], [FAILING.check_id]])
  expect(report.blockers[0].message).toContain(message)
  expect(report.exitCode).toBe(2)
})

test.each([
  ['unsupported status values', [{ name: 'a', status: 'failed' }]],
  ['JSON Lines with no ids', toJsonLines({ id: 'a', status: 'pass' }, { id: 'b', status: 'fail' })]
])('in a directory, %s block instead of being skipped', async (_, content) => {
  expect(getEvidenceBlockerNames(await runGateOnFiles({ 'a.json': [PASSING], 'b.json': content }))).toEqual([
    'invalid record'
  ])
})

test('location.line may be a numeric string', async () => {
  const { blockers } = await runGateOnContent([{ ...FAILING, location: { file: 'a.sql', line: '3' } }])
  expect(selectFields(blockers, 'location')).toEqual([[{ file: 'a.sql', line: 3 }]])
})

test.each(['// by hand', '```json'])('%s above the JSON is reported as the cause', async (prefix) => {
  const { blockers } = await runGateOnContent(
    `${prefix}\n${JSON.stringify([PASSING], null, 2)}`,
    {},
    'a.json'
  )
  expect(blockers[0].message).toContain('opens with a comment or a code fence')
})
