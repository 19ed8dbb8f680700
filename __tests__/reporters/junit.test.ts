import { expect, test } from '@jest/globals'
import * as fc from 'fast-check'
import { SaxesParser } from 'saxes'
import { renderJunit } from '../../src/reporters/junit.ts'
import { runGateOnFiles } from '../support/fixtures.ts'
import { runCli } from '../support/entry-points.ts'
import { FAILING, PASSING, FAILING_RESULTS, WARNING } from '../support/records.ts'

/**
 * Throws unless `xml` is well-formed. The text is encoded as UTF-8 first, as it is when written to a file.
 */
function parseElements(xml) {
  const parser = new SaxesParser()
  const elements = []
  parser.on('opentag', ({ name, attributes }) => elements.push({ tag: name, ...attributes }))
  parser.write(Buffer.from(xml).toString()).close()
  return elements
}
const filterByTag = (elements, ...tags) => elements.filter(({ tag }) => tags.includes(tag))

test('only blockers fail; a tolerated failure is skipped, with the reason', async () => {
  const checks = [
    PASSING,
    { ...FAILING, owner: '@crm', message: '12 rows have no value' },
    WARNING,
    { check_id: 'crashed', status: 'error' },
    { check_id: 'known', status: 'fail', ratchet: true }
  ]
  const { code, stdout } = await runCli(['check', 'checks.json', '--junit', '-'], {
    files: { 'checks.json': checks }
  })
  const elements = parseElements(stdout)
  expect(code).toBe(1)
  expect(elements[0]).toEqual({
    tag: 'testsuites',
    name: 'dq-gate',
    tests: '5',
    failures: '1',
    errors: '1',
    skipped: '2'
  })
  expect(filterByTag(elements, 'skipped').map(({ message }) => message.split(':')[0])).toEqual([
    'Warning',
    'Ratcheted'
  ])
  expect(stdout).toContain(
    '<testcase classname="custom.orders.email" name="orders.email_set"><failure message="12 rows have no value">12 rows have no value\nOwner: @crm'
  )
})

test.each([
  ['missing results', {}, 'scan.json', {}, 1],
  ['a bad policy', { ...FAILING_RESULTS, 'dq-gate.yml': 'rulez: []' }, '.', {}, 1],
  ['fail-on: warning', FAILING_RESULTS, '.', { 'fail-on': 'warning' }, 2],
  ['a go with no check', {}, 'scan.json: skipped optional', {}, 0]
])(
  'it agrees with the verdict on %s, and contains a test case',
  async (_, files, results, options, expectedFailureCount) => {
    const elements = parseElements(renderJunit(await runGateOnFiles(files, results, options)))
    expect(filterByTag(elements, 'failure', 'error')).toHaveLength(expectedFailureCount)
    expect(filterByTag(elements, 'testcase')).not.toEqual([])
  }
)

test('any text stays text, and no two cases share a class and a name', async () => {
  const unit = fc.oneof(
    fc.constantFrom(
      '<',
      '&',
      '"',
      ']]>',
      '\0',
      '\x1b',
      '\x85',
      '\ud800',
      '\udfff',
      '\ufffe',
      '\uffff',
      '\n',
      '😀',
      '<failure/>',
      ' (2)'
    ),
    fc.string({ unit: 'binary', maxLength: 1 })
  )
  const text = fc.string({ unit, maxLength: 4 }).map((random) => `x${random}`)
  const name = fc.oneof(text, fc.constantFrom('x', 'x (2)'))
  const check = fc.record({
    check_id: text,
    engine: fc.oneof(text, fc.constant('x')),
    name,
    message: text,
    owner: text,
    location: fc.record({ file: text }),
    status: fc.constantFrom('pass', 'fail', 'warn', 'error')
  })
  await fc.assert(
    fc.asyncProperty(fc.array(check, { minLength: 1 }), async (checks) => {
      const report = await runGateOnFiles({ 'checks.json': checks })
      const elements = parseElements(renderJunit(report))
      const titles = filterByTag(elements, 'testcase').map(({ classname, name }) => `${classname}\n${name}`)
      expect(new Set(titles).size).toBe(checks.length)
      expect(filterByTag(elements, 'failure', 'error')).toHaveLength(report.blocker_count)
    }),
    { seed: 20270106, numRuns: 200 }
  )
})
