import { describe, expect, test } from '@jest/globals'
import {
  getAllRecords,
  getEvidenceBlockerNames,
  editFixture,
  readFixture,
  runGateOnContent,
  runGateOnFixture,
  selectFields
} from '../support/fixtures.ts'

const findCheck = (report, name) => getAllRecords(report).find((record) => record.name.startsWith(name))

describe.each(['json', 'log'])('v3 %s', (format) => {
  test.each([
    ['values in', 'customer_id', 'integrity', 16, '16 rows'],
    ['failed rows', undefined, 'logic', 2, '2 rows'],
    ['duplicate_percent', 'id', 'uniqueness', 2, '2 values repeat'],
    ['invalid_percent', 'status', 'validity', 3, '3 rows (15%) have an invalid value'],
    ['missing_count(email)', 'email', 'completeness', 5, '5 rows'],
    ['percentile', 'amount', 'validity', undefined, 'The measured value is outside its limits'],
    ['low >= 0', undefined, 'other', undefined, 'The measured value is outside its limits'],
    ['Schema Check', undefined, 'schema', undefined, 'Columns out of order: id']
  ])('%s', async (name, column, kind, failures, message) => {
    const record = findCheck(await runGateOnFixture(`soda/v3-many-faults.${format}`), name)
    expect(selectFields([record], 'dataset', 'column', 'kind', 'failures', 'message')).toEqual([
      ['orders', column, kind, failures, expect.stringContaining(message)]
    ])
  })

  test('an unevaluated check and the scan error both block', async () => {
    const { blockers } = await runGateOnFixture(`soda/v3-many-faults.${format}`)
    const errorChecks = blockers.filter(({ status }) => status === 'error')
    expect(selectFields(errorChecks, 'check_id')).toEqual([['soda.run'], ['soda.customers.By email']])
  })

  test('freshness gives the age and the newest row', async () => {
    const report = await runGateOnFixture(`soda/v3-freshness.${format}`)
    expect(selectFields(report.blockers, 'check_id', 'kind', 'message')).toEqual([
      ['soda.orders.freshness(created_at) < 1d', 'freshness', 'The newest row is 689.7 days old']
    ])
    expect([report.warnings.length, report.passed.length]).toEqual([1, 1])
    expect(selectFields(report.datasets, 'name', 'newest')).toEqual([['orders', '2025-02-15T00:00:00.000Z']])
  })

  test('a scan with a query error blocks', async () => {
    expect(
      selectFields((await runGateOnFixture(`soda/v3-conversion-error.${format}`)).blockers, 'kind', 'message')
    ).toEqual([['execution', expect.stringMatching(/^A value could not be converted to type INT32\./)]])
  })

  test('group values are reported only with show-values', async () => {
    const name = async (options) =>
      (await runGateOnFixture(`soda/v3-group-by.${format}`, options)).blockers[0].name
    expect(await name()).toBe('Lowest amount [group]')
    expect(await name({ 'show-values': 'true' })).toBe('Lowest amount [LEAK-EU]')
  })
})

describe('v3 JSON', () => {
  test('attributes give the owner and tags', async () => {
    expect(findCheck(await runGateOnFixture('soda/v3-many-faults.json'), 'invalid_percent')).toMatchObject({
      owner: '@acme/orders',
      tags: ['finance'],
      total: 20,
      location: { file: 'all.yml', line: 8 }
    })
  })

  test.each([
    ['attributes: {owner: "@acme/finance"}', '@acme/finance'],
    ['attributes:\n        team_owner: x\n        owner: finance team', 'finance team'],
    ['attributes: {priority: 1}', undefined]
  ])("a group's owner comes from %j", async (attributes, owner) => {
    const scan = editFixture('soda/v3-group-by.json', ({ checks: [check] }) => {
      check.definition = check.definition.replace(/attributes: .*/, attributes)
    })
    expect((await runGateOnContent(scan)).blockers[0].owner).toBe(owner)
  })

  test('a filtered row count is not the size of the dataset, and "= 0" is no volume check', async () => {
    const report = await runGateOnFixture('soda/v3-many-faults.json')
    expect(selectFields(report.datasets, 'name', 'rows')).toEqual([['orders', 20]])
    expect(findCheck(report, 'EU has orders')).toMatchObject({ kind: 'volume', message: 'Found 10 rows' })
    expect(findCheck(report, 'row_count = 0').kind).toBe('logic')
  })

  test.each([
    ['unknown status', (scan) => (scan.checks[0].outcome = 'flaky')],
    ['cut off', (scan) => (scan.checks = scan.checks.filter(({ outcome }) => outcome !== 'fail'))],
    ['no checks', (scan) => Object.assign(scan, { checks: [], hasFailures: false })]
  ])('%s blocks', async (name, edit) => {
    expect(
      getEvidenceBlockerNames(await runGateOnContent(editFixture('soda/v3-freshness.json', edit)))
    ).toContain(name)
  })
})

describe('v3 log', () => {
  test('the check id includes the partition', async () => {
    expect(
      selectFields((await runGateOnFixture('soda/v3-partitions.log')).blockers, 'check_id', 'failures')
    ).toEqual([
      ['soda.orders [us].missing_count(email) = 0', 3],
      ['soda.orders [eu].missing_count(email) = 0', 2],
      ['soda.orders [eu].min(amount) >= 0', undefined]
    ])
  })

  test('a cross-dataset check names its target dataset', async () => {
    const report = await runGateOnFixture('soda/v3-cross.log')
    expect(selectFields(report.blockers, 'failures', 'message')).toEqual([
      [undefined, 'The row count differs from that of customers by 10'],
      [4, '4 rows have no match in customers']
    ])
    expect(selectFields(report.datasets, 'name', 'rows')).toEqual([['orders', 20]])
  })

  test("check names that contain Soda's status keywords do not affect parsing", async () => {
    const { blockers, warnings, passed } = await runGateOnFixture('soda/v3-misleading-names.log')
    expect([blockers.length, warnings.length, passed.length]).toEqual([2, 1, 3])
  })

  test('the only group of a named "group by" check is hidden too', async () => {
    const log = readFixture('soda/v3-group-by.log')
      .replace('group by', 'By region')
      .replace('Lowest amount [US]', 'row_count > 0')
    expect(selectFields((await runGateOnContent(log)).blockers, 'name')).toEqual([
      ['By region'],
      ['Lowest amount [group]']
    ])
  })

  test('"row_count = 0" may be filtered, so it gives no dataset row count', async () => {
    const log = readFixture('soda/v3-cross.log')
      .replace('row_count > 0', 'row_count = 0')
      .replace('check_value: 20', 'check_value: 0')
    expect((await runGateOnContent(log)).datasets).toEqual([])
  })

  test.each([
    ['CRLF', (log) => log.replaceAll('\n', '\r\n')],
    ["a scheduler's prefix", (log) => log.replace(/^\[/gm, '2027-01-05 INFO - [')],
    ['get_logs_text()', (log) => log.replace(/^\[.{8}\]/gm, 'INFO   |').trimEnd()],
    ['colour', (log) => log.replaceAll('[FAILED]', '\x1b[31m[FAILED]\x1b[0m')]
  ])('%s does not change the report', async (_, transformLog) => {
    const log = readFixture('soda/v3-partitions.log')
    expect(await runGateOnContent(transformLog(log))).toEqual(await runGateOnContent(log))
  })

  test('a log truncated after its first group redacts that group', async () => {
    const [start] = readFixture('soda/v3-group-by.log').split(/(?<=\[PASSED\])/)
    expect(selectFields((await runGateOnContent(start)).passed, 'name')).toEqual([['Lowest amount [group]']])
  })

  test('a missing check line blocks', async () => {
    expect(
      getEvidenceBlockerNames(
        await runGateOnContent(readFixture('soda/v3-pass.log').replace(/.*missing_count.*\n/, ''))
      )
    ).toEqual(['cut off'])
  })
})

describe('v4 log', () => {
  test('the table gives columns, counts and rows', async () => {
    const report = await runGateOnFixture('soda/v4-fail.log')
    expect(
      selectFields(
        [...report.blockers, ...report.warnings],
        'check_id',
        'status',
        'kind',
        'failures',
        'total'
      )
    ).toEqual([
      ['soda.orders.No duplicate values (id)', 'fail', 'uniqueness', 2, 20],
      ['soda.orders.No invalid values (status)', 'fail', 'validity', 3, 20],
      ['soda.orders.No missing values (email)', 'warn', 'completeness', 5, 20]
    ])
    expect(selectFields(report.datasets, 'name', 'rows')).toEqual([['orders', 20]])
  })

  test('a later passing run does not supersede an earlier failure', async () => {
    const report = await runGateOnContent(readFixture('soda/v4-fail.log') + readFixture('soda/v4-pass.log'))
    expect([report.blockers.length, report.passed.length]).toEqual([2, 6])
  })

  test('a check name may contain a "|"', async () => {
    expect(
      selectFields((await runGateOnFixture('soda/v4-failed-rows.log')).blockers, 'name', 'failures')
    ).toEqual([
      ['Status | known', 3],
      ['No negative amounts', 2]
    ])
  })

  test('-v output gives the schema differences and the columns', async () => {
    const report = await runGateOnFixture('soda/v4-schema-verbose.log')
    expect(selectFields(report.blockers, 'message')).toEqual([
      ['Columns missing: nope; unexpected: email; wrong type: id']
    ])
    expect(report.datasets[0].columns).toEqual({ id: { type: 'integer' }, email: { type: 'varchar' } })
  })

  test('checks with the same name get distinct ids from their thresholds', async () => {
    const ids = selectFields(
      getAllRecords(await runGateOnFixture('soda/v4-freshness.log')),
      'check_id'
    ).flat()
    expect(ids).toEqual(Array(2).fill(expect.stringMatching(/^soda\.orders\.Data is fresh\.[\da-f]{8}$/)))
  })

  test('a query error blocks', async () => {
    expect(
      selectFields((await runGateOnFixture('soda/v4-conversion-error.log')).blockers, 'name', 'status')
    ).toEqual([
      ['run', 'error'],
      ['Code is positive', 'error']
    ])
  })

  test('"contract test" checks no data', async () => {
    expect(getEvidenceBlockerNames(await runGateOnFixture('soda/v4-contract-test.log'))).toEqual([
      'wrong command'
    ])
  })

  test('an outcome that the summary does not count blocks', async () => {
    expect(
      getEvidenceBlockerNames(
        await runGateOnContent(readFixture('soda/v4-pass.log').replace('✅ PASSED', '✅ FLAKY'))
      )
    ).toEqual(['cut off'])
  })
})
