import { SaxesParser } from 'saxes'
import { formatTextPosition } from '../../util/lines.ts'
import { assertCheckLimit } from '../shared/parsing.ts'
import { type CaseAttributes, createScannerCache } from './empty-cases.ts'

type Attributes = Partial<Record<string, string>>

/** A child element that records a failure, an error, a skip or a flaky run. */
export interface ResultElement {
  tag: string
  attributes: Attributes
  body: string
}

interface Element {
  properties?: Map<string, string>
  resultElements?: ResultElement[]
}

export type TestCase = Element & CaseAttributes

export interface Suite extends Element {
  tag: 'testsuite' | 'testsuites'
  attributes: Attributes
  parent?: Suite
  cases: TestCase[]
}

/**
 * Copies only the used attributes. The parser's attribute table is several times larger, and all test cases
 * of a suite are in memory at once.
 */
function createTestCase(
  { name, classname, file, line, status, result }: CaseAttributes,
  previousCase: TestCase | undefined
): TestCase {
  // Consecutive test cases share one `classname` string, to save memory.
  const testcase = {
    name,
    classname: previousCase && classname === previousCase.classname ? previousCase.classname : classname
  }
  return (file ?? status ?? result) === undefined ? testcase : { ...testcase, file, line, status, result }
}

const RESULT_TAGS = new Set(['failure', 'error', 'skipped', 'flakyFailure', 'flakyError'])
const MAX_BODY_LENGTH = 100_000
const MAX_DEPTH = 100

/** Test runners copy control characters from test output into the file. Ignoring them loses no element. */
const CONTROL_CHARACTER = 'disallowed character.'
const ESCAPE_REFERENCE = /&#(?:27|x1b);/gi
/** Also matches in a comment or CDATA, so only the parser knows whether a match is an element. */
const EMPTY_CASE = /<testcase\s[^<>&]*(?:\/>|>\s*<\/testcase>)/g

/**
 * Calls `onSuite` as each suite closes, so only open suites stay in memory. Returns a description of the
 * syntax error, if any. Only XML's five predefined entities are expanded; a DTD is never read.
 */
export function parseSuites(text: string, onSuite: (suite: Suite) => void): string | undefined {
  const xml = text.includes('&#') ? text.replace(ESCAPE_REFERENCE, '') : text
  const parser = new SaxesParser({ position: false, xmlns: false })
  let suite: Suite | undefined
  let testcase: TestCase | undefined
  let resultElement: ResultElement | undefined
  let depth = 0
  let caseCount = 0
  /** The number of characters before the parser's position that it did not receive. */
  let skippedLength = xml.length - xml.trimStart().length
  let lastCase = { endOffset: 0, attributes: {} }
  let errorDescription = 'is not valid XML'
  const throwSyntaxError = (description: string): never => {
    errorDescription = description
    throw new SyntaxError(description)
  }
  const addTestCase = (attributes: CaseAttributes): TestCase => {
    assertCheckLimit(++caseCount)
    const addedCase = createTestCase(attributes, suite?.cases.at(-1))
    suite?.cases.push(addedCase)
    return addedCase
  }

  parser.on('opentag', ({ name, attributes }) => {
    const parentElement = testcase ?? suite
    if (++depth > MAX_DEPTH) throwSyntaxError(`nests elements more than ${MAX_DEPTH} deep`)
    if (name === 'testcase') testcase = addTestCase(attributes)
    else if (name === 'testsuite' || name === 'testsuites') {
      suite = { tag: name, attributes, parent: suite, cases: [] }
      testcase = undefined
    } else if (parentElement && RESULT_TAGS.has(name))
      (parentElement.resultElements ??= []).push((resultElement = { tag: name, attributes, body: '' }))
    else if (parentElement && name === 'property' && attributes.name && attributes.value?.trim())
      (parentElement.properties ??= new Map()).set(attributes.name.toLowerCase(), attributes.value.trim())
  })
  parser.on('closetag', ({ name, attributes }) => {
    depth--
    if (name === 'testcase') {
      testcase = undefined
      lastCase = { endOffset: skippedLength + parser.position, attributes }
    } else if (name === resultElement?.tag) resultElement = undefined
    else if (suite && (name === 'testsuite' || name === 'testsuites')) {
      onSuite(suite)
      suite = suite.parent
    }
  })
  const appendText = (text: string): void => {
    if (resultElement && resultElement.body.length < MAX_BODY_LENGTH) resultElement.body += text
  }
  parser.on('text', appendText)
  parser.on('cdata', appendText)
  // The parser's `message` is not reported, because it may quote the file's content.
  parser.on('error', ({ message }) => {
    if (message === CONTROL_CHARACTER) return
    const cause = message.includes('undefined entity')
      ? 'uses an entity, which is not read,'
      : 'is not valid XML'
    throwSyntaxError(`${cause} at ${formatTextPosition(xml, skippedLength + parser.position - 1)}`)
  })

  try {
    const getScanner = createScannerCache()
    for (let offset = skippedLength; offset < xml.length;) {
      EMPTY_CASE.lastIndex = offset
      const endOffset = EMPTY_CASE.test(xml) ? EMPTY_CASE.lastIndex : xml.length
      parser.write(xml.slice(offset, endOffset))
      const isAfterCase = lastCase.endOffset === endOffset && !resultElement
      offset = (isAfterCase && getScanner(lastCase.attributes)?.(xml, endOffset, addTestCase)) || endOffset
      skippedLength += offset - endOffset
    }
    parser.on('error', () => throwSyntaxError('is cut off'))
    parser.close()
    return undefined
  } catch (error) {
    if (error instanceof SyntaxError) return errorDescription
    throw error
  }
}
