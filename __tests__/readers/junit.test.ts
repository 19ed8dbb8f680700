import { describe, expect, test } from '@jest/globals'
import {
  getAllRecords,
  getEvidenceBlockerNames,
  readFixture,
  runGateOnFiles,
  runGateOnContent,
  runGateOnFixture,
  sortBySubject,
  NOW,
  selectFields
} from '../support/fixtures.ts'
import { PASSING_RESULTS } from '../support/records.ts'

const evaluateXml = (xml, options) => runGateOnContent(xml, options, 'junit.xml')
const renderSuite = (body, attributes = '') => `<testsuite name="shop" ${attributes}>${body}</testsuite>`
const getStatusesByName = (report) =>
  Object.fromEntries(selectFields(getAllRecords(report), 'name', 'status'))

describe('pytest', () => {
  test('every outcome, with subject, owner and severity from properties', async () => {
    const report = await runGateOnFixture('junit/pytest-all-outcomes.xml')
    expect(selectFields(sortBySubject(report.blockers), 'subject', 'name', 'status', 'owner')).toEqual([
      ['orders.order_id', 'test_order_id_unique', 'fail', '@data-platform'],
      ['tests.test_orders', 'test_fails_then_teardown_breaks', 'fail', undefined],
      ['tests.test_orders', 'test_fails_then_teardown_breaks', 'error', undefined],
      ['tests.test_orders', 'test_freshness', 'error', undefined],
      ['tests.test_orders', 'test_xpass_strict', 'fail', undefined],
      ['tests.test_orders.TestColumns', 'test_present[a|b <&> "c"]', 'fail', undefined]
    ])
    expect(report.blockers[0]).toMatchObject({
      check_id: 'junit.tests.test_orders.test_order_id_unique',
      dataset: 'orders',
      column: 'order_id',
      failures: 1
    })
    expect(selectFields(report.warnings, 'subject', 'owner')).toEqual([['orders.amount', '@analytics-eng']])
    expect([report.passed.length, report.skipped.length]).toEqual([3, 2])
  })

  test('names and ids exclude parameters; a subject distinguishes the cases', async () => {
    const report = await runGateOnFixture('junit/pytest-parameters.xml')
    expect(selectFields(sortBySubject(report.blockers), 'check_id', 'name', 'kind', 'location')).toEqual([
      [
        'junit.test_orders.test_not_null.orders.country',
        'test_not_null[#2]',
        'completeness',
        { file: 'test_orders.py', line: 5 }
      ],
      [
        'junit.test_orders.test_email_is_valid@junit/pytest-parameters.xml#2',
        'test_email_is_valid[#2]',
        'other',
        { file: 'test_orders.py', line: 2 }
      ]
    ])
  })

  test.each([
    ['collection-error', 'The test file could not be loaded'],
    ['interrupted', 'The run was interrupted']
  ])('%s blocks', async (name, cause) => {
    const { blockers } = await runGateOnFixture(`junit/pytest-${name}.xml`)
    expect(blockers).toMatchObject([{ status: 'error', message: expect.stringContaining(cause) }])
  })

  test('a run that collected no tests is an evidence error', async () => {
    expect(getEvidenceBlockerNames(await runGateOnFixture('junit/pytest-no-tests.xml'))).toEqual([
      'no checks'
    ])
  })
})

describe('datacontract-cli', () => {
  test('a skipped check may be a warning, and counts come from the diagnostics', async () => {
    const { blockers, warnings, passed } = await runGateOnFixture('junit/datacontract.xml')
    expect(
      selectFields([...blockers, ...warnings], 'subject', 'status', 'kind', 'failures', 'total')
    ).toEqual([
      ['orders.order_id', 'fail', 'uniqueness', 1, undefined],
      ['orders.status', 'fail', 'validity', 1, 5],
      ['orders.email', 'warn', 'completeness', 2, 5]
    ])
    expect(passed.map(({ kind }) => kind)).toEqual(['schema', 'schema', 'completeness', 'volume', 'schema'])
  })

  test('a SQL error has status error, and a metric that may be a cell value is redacted', async () => {
    const xml = readFixture('junit/datacontract.xml')
      .replace(/Actual duplicate_count[^"]*/, 'Error evaluating check: Parser Error: LEAK-1')
      .replace(/metric: invalid_count([^]*?)value: 1/, 'metric: custom_sql$1value: 4242')
    const { blockers } = await evaluateXml(xml)
    expect(selectFields(blockers, 'status', 'failures')).toEqual([
      ['error', undefined],
      ['fail', undefined]
    ])
    expect(JSON.stringify(blockers)).not.toMatch(/LEAK|4242/)
  })
})

test.each([
  [
    'surefire',
    {
      'emailIsValid(String)[1]': 'pass',
      hasCountry: 'skipped',
      flaky: 'warn',
      hasRows: 'pass',
      idsAreUnique: 'fail',
      isFresh: 'error'
    }
  ],
  [
    'jest',
    {
      'orders has rows': 'pass',
      'orders has unique ids': 'fail',
      'orders has a country': 'skipped',
      'orders amount is positive': 'pass'
    }
  ],
  [
    'vitest',
    {
      'orders > has rows': 'pass',
      'orders > has unique ids': 'fail',
      'orders > has a country': 'skipped',
      'orders > amount > is positive': 'pass',
      'payments.test.mjs': 'fail'
    }
  ],
  [
    'node',
    {
      'has rows': 'pass',
      'has unique ids': 'fail',
      'has a country': 'skipped',
      'is positive': 'pass',
      'is fresh': 'pass',
      'has a currency': 'skipped'
    }
  ]
])('%s', async (writer, expected) => {
  expect(getStatusesByName(await runGateOnFixture(`junit/${writer}.xml`))).toEqual(expected)
})

test('the check id includes the names of nested suites', async () => {
  const { passed } = await runGateOnFixture('junit/node.xml')
  expect(passed.map(({ check_id }) => check_id)).toEqual([
    'junit.is fresh',
    'junit.orders.amount.is positive',
    'junit.orders.has rows'
  ])
})

test.each([
  ['test_id[4242]', 'test_id[#1]'],
  ['test_row[LEAK-1-[x]]', 'test_row[#1]'],
  ['test_name[李]', 'test_name[#1]'],
  ['[1] LEAK-1, 5', '[1][#1]'],
  ['isValid(String)[LEAK-1]', 'isValid(String)[#1]'],
  ['isValid[0](LEAK-1)', 'isValid[#1]'],
  ["test_rows [LEAK-1] (email='LEAK-2')", 'test_rows[#1]'],
  ['[smoke] has rows', '[smoke] has rows']
])('the title %s is shown as %s', async (title, name) => {
  const report = await evaluateXml(
    renderSuite(`<testcase classname="${title}" name="${title}"><failure/></testcase>`)
  )
  expect(report.blockers).toMatchObject([{ name }])
  expect(JSON.stringify(report)).not.toMatch(/LEAK|4242|李/)
})

test('suite properties apply regardless of their position, and test properties override them', async () => {
  const renderOwnerProperty = (owner) => `<properties><property name="Owner" value="${owner}"/></properties>`
  const cases = `<testcase name="a"/><testcase name="b">${renderOwnerProperty('@b')}</testcase>`
  const { passed } = await evaluateXml(
    `<testsuites>${renderOwnerProperty('@all')}${renderSuite(cases + renderOwnerProperty('@shop'))}${renderSuite('<testcase name="c"/>')}</testsuites>`
  )
  expect(selectFields(passed, 'name', 'owner')).toEqual([
    ['a', '@shop'],
    ['b', '@b'],
    ['c', '@all']
  ])
})

test.each([
  ['an attribute', '<testcase name="a" status="failed"/>', 'fail'],
  ['the suite', '<testcase name="a"/><error message="LEAK-1"/>', 'error'],
  ['a skipped test', '<testcase name="a"><skipped/><error/></testcase>', 'error'],
  ['text with control characters', '<testcase name="a"><failure>\x1b[31m&#27;\0</failure></testcase>', 'fail']
])('a failure in %s blocks', async (_, body, status) => {
  expect((await evaluateXml(renderSuite(body))).blockers).toMatchObject([{ engine: 'junit', status }])
})

test('an error total without a failing test case is an evidence error', async () => {
  expect(
    getEvidenceBlockerNames(await evaluateXml(renderSuite('<testcase name="a"/>', 'errors="1"')))
  ).toEqual(['incomplete result'])
})

test('the oldest suite timestamp determines the age', async () => {
  const renderSuiteWithAge = (hoursAgo) =>
    renderSuite('<testcase name="a"/>', `timestamp="${new Date(NOW - hoursAgo * 3_600_000).toISOString()}"`)
  expect(
    getEvidenceBlockerNames(
      await evaluateXml(`<testsuites>${renderSuiteWithAge(1)}${renderSuiteWithAge(30)}</testsuites>`)
    )
  ).toEqual(['stale'])
})

test.each([
  [
    'an entity',
    `<!DOCTYPE t [<!ENTITY a "LEAK-1"><!ENTITY b "&a;&a;">]>${renderSuite('<testcase name="&b;"/>')}`,
    /uses an entity/
  ],
  [
    'an external entity',
    `<!DOCTYPE t [<!ENTITY a SYSTEM "checks.json">]>${renderSuite('<testcase name="a">&a;</testcase>')}`,
    /uses an entity/
  ],
  [
    'an unterminated character reference around a failure',
    renderSuite('<testcase name="a">&#1 <failure/>;</testcase>'),
    /not valid XML/
  ],
  [
    'a mismatched closing tag',
    renderSuite('\n<testcase name="a"></LEAK-1>'),
    /not valid XML at line 2, column/
  ],
  ['two documents', renderSuite('<testcase name="a"/>').repeat(2), /not valid XML/],
  ['a truncated document', '<testsuite><testcase name="a"/>', /is cut off/],
  ['a truncated declaration', '<?xml versi', /is cut off/],
  ['excessive nesting', '<testsuite>'.repeat(100_000), /more than 100 deep/],
  ['a log around it', `> npm test\n${renderSuite('<testcase name="a"/>')}`, /among other text/]
])('a file with %s blocks, also when found by directory search', async (_, xml, cause) => {
  const report = await runGateOnFiles({ ...PASSING_RESULTS, 'junit.xml': xml })
  expect(report.blockers).toMatchObject([{ name: 'unreadable', message: expect.stringMatching(cause) }])
  expect(JSON.stringify(report)).not.toContain('LEAK')
})

test('other XML is an unknown format, and a log in <system-out> is not parsed', async () => {
  const systemOut = `<system-out><![CDATA[${readFixture('soda/v3-partitions.log')}]]></system-out>`
  const report = await runGateOnFiles({
    'coverage.xml': '<?xml version="1.0" ?>\n<coverage/>',
    'junit.xml': `<!-- a > b -->${renderSuite(`<testcase name="a">${systemOut}</testcase>`)}`
  })
  expect(selectFields(report.sources, 'state', 'engine')).toEqual([
    ['passed over', undefined],
    ['read', 'junit']
  ])
  expect(selectFields(report.blockers, 'name', 'subject')).toEqual([['unknown format', 'coverage.xml']])
})

test.each([
  [2, 1],
  [5, 4]
])('a suite of %d tests with five test cases has %d passes', async (testCount, passedCount) => {
  const [retried, failed] = ['a', 'b'].map((name) => `<testcase classname="m" name="${name}"/>`)
  const cases = retried + failed + retried + failed + failed.replace('/>', '><failure/></testcase>')
  const { passed, blockers, notes } = await runGateOnContent(
    `<testsuite tests="${testCount}">${cases}</testsuite>`
  )
  expect(notes.join().includes('1 test failed, then passed on a retry.')).toBe(testCount === 2)
  expect([passed.length, blockers.map(({ name }) => name)]).toEqual([passedCount, ['b']])
})

test('an untitled test is not an interrupted run', async () => {
  const { verdict, passed } = await runGateOnContent(
    '<testsuite tests="1"><testcase classname="" name=""/></testsuite>'
  )
  expect([verdict, passed.map(({ name }) => name)]).toEqual(['go', ['untitled test']])
})
