import { type Check, isFailing, type Kind } from '../../model/check.ts'
import { CHECK_KINDS } from '../../model/check-enums.ts'
import type { ParseContext } from '../../model/reader.ts'
import { memoizeByKey } from '../../util/memoize.ts'
import { inferContractKind, parseContractResult } from './datacontract.ts'
import { createErrorResult, parseTestResult } from './test-result.ts'
import { computeCaseDigest } from '../../util/hash.ts'
import { splitCaseTitle, splitTitle } from '../../util/test-titles.ts'
import type { Suite, TestCase } from './parse.ts'
import { excludeRetriedAttempts } from './retries.ts'

const UNTITLED_NAME = 'untitled test'

const INTERRUPTED_MESSAGE =
  'The run was interrupted, so the tests after this point never ran and are not in the file. Run it again.'

const createSuiteErrorCheck = (message: string | undefined): Check => ({
  check_id: 'junit.run',
  engine: 'junit',
  status: 'error',
  severity: 'error',
  message,
  name: 'run',
  kind: 'execution'
})

const getInheritedProperties = (suite: Suite | undefined): [string, string][] =>
  suite ? [...getInheritedProperties(suite.parent), ...(suite.properties ?? [])] : []

/** The names of the enclosing suites, excluding the root element. */
const getSuitePath = ({ parent, attributes: { name } }: Suite): string[] =>
  parent ? [...getSuitePath(parent), splitTitle(name ?? '').testName] : []

const parseSeverity = (value: string | undefined): Check['severity'] =>
  value !== undefined && /^warn(ing)?$/i.test(value) ? 'warn' : 'error'

const parseKind = (value: string | undefined): Kind | undefined =>
  value === undefined ? undefined : CHECK_KINDS.find((kind) => kind === value.toLowerCase())

const selectProperties = (
  properties: Map<string, string>
): Pick<Check, 'subject' | 'severity' | 'owner'> & { kind?: Kind } => ({
  subject: properties.get('subject'),
  severity: parseSeverity(properties.get('severity')),
  kind: parseKind(properties.get('kind')),
  owner: properties.get('owner')
})

function getTestLocation({ file, line }: TestCase, suite: Suite): Check['location'] {
  // An absolute path on the test machine cannot be resolved in the repository.
  if (!file || /^([\\/]|\w:)/.test(file)) return undefined
  const lineNumber = Number(line) + (suite.attributes.name === 'pytest' ? 1 : 0)
  return { file, line: Number.isInteger(lineNumber) && lineNumber > 0 ? lineNumber : undefined }
}

function splitSubject(subject: string): Pick<Check, 'dataset' | 'column'> {
  const dotIndex = subject.lastIndexOf('.')
  return dotIndex > 0
    ? { dataset: subject.slice(0, dotIndex), column: subject.slice(dotIndex + 1) }
    : { dataset: subject }
}

/** Creates the checks for the direct children of `suite`. */
export function createSuiteChecks(suite: Suite, { file, showValues }: ParseContext): Check[] {
  const suiteProperties = new Map(getInheritedProperties(suite))
  const inheritedProperties = selectProperties(suiteProperties)
  const contractId = suiteProperties.get('datacontractid')
  const path = getSuitePath(suite).join('.')
  const parameterCounts = new Map<string, number>()
  const getScope = memoizeByKey((classname) => {
    const group = classname ? splitTitle(classname).testName : path
    return { group, prefix: `junit.${contractId ?? group}${contractId || group ? '.' : ''}` }
  })

  const toCheck = (testcase: TestCase): Check => {
    const { name: title, classname, properties } = testcase
    // An untitled test has empty attributes. The test that interrupted pytest has none.
    if (title === undefined && classname === undefined) return createSuiteErrorCheck(INTERRUPTED_MESSAGE)
    const {
      subject: subjectProperty,
      severity,
      kind,
      owner
    } = properties ? selectProperties(new Map([...suiteProperties, ...properties])) : inheritedProperties
    const { testName, hasParameters, mayContainData } = splitCaseTitle(
      title || (classname ? '' : UNTITLED_NAME)
    )
    // Node's test runner sets every `classname` to "test", and Jest sets it to the title.
    const { group, prefix } = getScope(classname === 'test' || classname === title ? '' : (classname ?? ''))
    const subject = subjectProperty ?? (contractId && classname !== 'general' ? classname : undefined)

    // join() returns a flat string. A template literal returns a V8 rope, which is copied when hashed or
    // sorted.
    const baseId = [prefix, testName].join('')
    let name = title || testName || group
    if (hasParameters) {
      const parameterIndex = (parameterCounts.get(baseId) ?? 0) + 1
      parameterCounts.set(baseId, parameterIndex)
      if (mayContainData && !showValues) name = `${testName}[#${parameterIndex}]`
    }
    const result = (contractId ? parseContractResult : parseTestResult)(testcase, showValues)
    const check: Check = {
      check_id: hasParameters && subject ? `${baseId}.${subject}` : baseId,
      engine: 'junit',
      subject: subject ?? (group || undefined),
      status: result.status,
      severity: severity,
      failures: result.failures,
      name,
      kind: kind ?? (contractId ? inferContractKind(testName) : 'other'),
      source: file
    }
    // The remaining fields are rare, and an undefined property would use memory in every check.
    const location = getTestLocation(testcase, suite)
    if (result.message !== undefined) Object.assign(check, result)
    if (hasParameters && isFailing(check)) check.case = computeCaseDigest(title ?? '')
    if (subject !== undefined) Object.assign(check, splitSubject(subject))
    if (owner !== undefined) check.owner = owner
    if (location) check.location = location
    return check
  }
  const suiteErrors = (suite.resultElements ?? []).filter(({ tag }) => tag === 'error' || tag === 'failure')
  const checks = excludeRetriedAttempts(suite).map(toCheck)
  for (const element of suiteErrors)
    checks.push(createSuiteErrorCheck(createErrorResult(element, showValues).message))
  return checks
}
