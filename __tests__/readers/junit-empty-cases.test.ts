import { expect, test } from '@jest/globals'
import * as fc from 'fast-check'
import { parseSuites } from '../../src/readers/junit/parse.ts'

function parseDocument(xml) {
  const suites = []
  const error = parseSuites(xml, ({ cases, resultElements }) => suites.push({ cases, resultElements }))
  return { suites, error }
}

const PASSING_CASES = '<testcase classname="c" name="a" time="1"/>'.repeat(3)

test('a document equals its copy in single quotes, of which the XML parser reads every test case', () => {
  const value = fc.string({
    unit: fc.constantFrom('a', 'b', 'é', '😀', ' ', '>', '/>', '\n', '\t', '\x1b', '&amp;', '&#10;'),
    maxLength: 2
  })
  const attributeNames = fc.shuffledSubarray([
    'name',
    'classname',
    'time',
    'file',
    'line',
    'status',
    'result',
    'x.y'
  ])
  const ending = fc.constantFrom(
    ...['/>', '/>', '/>', ' />\r\n', '></testcase>', '>\n  </testcase>', '><failure>x</failure></testcase>'],
    ...['><skipped/></testcase>', `/><!--${PASSING_CASES}-->`, `/><![CDATA[${PASSING_CASES}]]>`],
    ...[`><error>${PASSING_CASES} </error></testcase>`, '/><', '/></testcase>', '/></testsuite><testsuite>']
  )
  const renderCases = (names) =>
    fc.array(
      fc
        .tuple(fc.tuple(...names.map((name) => value.map((text) => ` ${name}="${text}"`))), ending)
        .map(([attributes, end]) => `<testcase${attributes.join('')}${end}`),
      { maxLength: 6 }
    )
  fc.assert(
    fc.property(fc.array(attributeNames.chain(renderCases), { maxLength: 3 }), (groups) => {
      const xml = `\n<testsuites><testsuite>${groups.flat().join('')}</testsuite></testsuites>`
      expect(parseDocument(xml)).toEqual(parseDocument(xml.replaceAll('"', "'")))
    }),
    { seed: 20270107, numRuns: 500 }
  )
})

test.each([
  ['a comment', `<!-- ${PASSING_CASES} -->`],
  ['CDATA', `<system-out><![CDATA[${PASSING_CASES}]]></system-out>`]
])('test cases in %s are text', (_, text) => {
  const { suites } = parseDocument(`<testsuite>${PASSING_CASES}${text}</testsuite>`)
  expect(suites[0].cases).toHaveLength(3)
})

test.each(['\n', '\r\n', '\r'])(
  'the position of an error counts the preceding lines that end in %j',
  (lineEnd) => {
    const xml = `${lineEnd}<testsuite>${`${lineEnd}<testcase name="a"/>`.repeat(5)}</other>`
    expect(parseDocument(xml).error).toBe('is not valid XML at line 7, column 28')
  }
)

test('a document with more attribute lists than are compiled has all of its test cases', () => {
  const cases = Array.from({ length: 50 }, (_, index) => `<testcase name="a" key${index}=""/>`.repeat(2))
  expect(parseDocument(`<testsuite>${cases.join('')}</testsuite>`).suites[0].cases).toHaveLength(100)
})
