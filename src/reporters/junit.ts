import type { Check } from '../model/check.ts'
import type { Report, ReportCategory } from '../model/report.ts'
import { sanitizeLine } from '../util/sanitize.ts'
import { formatHeadline, formatReason } from './view.ts'
import { formatExpectedChangesLine } from './expected-changes.ts'

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' }

/** XML cannot represent control characters, lone surrogates, U+FFFE or U+FFFF. */
const escapeXml = (text: string): string =>
  sanitizeLine(text).replace(/[&<>"\p{Cs}\ufffe\uffff]/gu, (character) => ENTITIES[character] ?? '\ufffd')

/** Only a blocker fails its test case. A non-blocking failure is skipped, with this message prefix. */
const MESSAGE_PREFIXES: Record<ReportCategory, string> = {
  blockers: '',
  warnings: 'Warning: ',
  ratcheted: 'Ratcheted: ',
  overridden: 'Overridden: ',
  passed: '',
  skipped: ''
}

interface TestCase {
  check: Check
  category: ReportCategory
  tag?: 'failure' | 'error' | 'skipped'
}

function getResultTag({ status }: Check, category: ReportCategory): TestCase['tag'] {
  if (category === 'blockers') return status === 'error' ? 'error' : 'failure'
  return category === 'passed' ? undefined : 'skipped'
}

const formatClassName = ({ engine, subject }: Check): string =>
  escapeXml(subject ? `${engine}.${subject}` : engine)

function renderTotals(cases: TestCase[]): string {
  const countCases = (expectedTag: TestCase['tag']): number =>
    cases.filter(({ tag }) => tag === expectedTag).length
  return `tests="${cases.length}" failures="${countCases('failure')}" errors="${countCases('error')}" skipped="${countCases('skipped')}"`
}

function renderTestCase({ check, category, tag }: TestCase, attributes: string): string {
  const file = check.location ? ` file="${escapeXml(check.location.file)}"` : ''
  const openingTag = `    <testcase ${attributes}${file}`
  if (!tag) return `${openingTag}/>`
  const message = escapeXml(MESSAGE_PREFIXES[category] + (formatReason(check) || check.status))
  const proposal = category === 'blockers' && formatExpectedChangesLine(check)
  const properties = Object.entries({ Owner: check.owner, Source: check.source, Id: check.check_id })
  const body = [
    message,
    ...(proposal ? [escapeXml(proposal)] : []),
    ...properties.flatMap(([label, text]) => (text ? `${label}: ${escapeXml(text)}` : []))
  ]
  return `${openingTag}><${tag} message="${message}">${body.join('\n')}</${tag}></testcase>`
}

export function renderJunit(report: Report): string {
  const cases = (Object.keys(MESSAGE_PREFIXES) as ReportCategory[]).flatMap((category) =>
    report[category].map((check): TestCase => ({ check, category, tag: getResultTag(check, category) }))
  )
  // GitLab shows only one of the test cases with the same `classname` and `name`.
  const occurrenceCounts = new Map<string, number>()
  const renderUniqueAttributes = (check: Check): string => {
    const attributes = `classname="${formatClassName(check)}" name="${escapeXml(check.name)}`
    let uniqueAttributes = attributes
    while (occurrenceCounts.has(uniqueAttributes)) {
      const occurrence = (occurrenceCounts.get(attributes) ?? 1) + 1
      occurrenceCounts.set(attributes, occurrence)
      uniqueAttributes = `${attributes} (${occurrence})`
    }
    occurrenceCounts.set(uniqueAttributes, 1)
    return `${uniqueAttributes}"`
  }
  const suites = [...Map.groupBy(cases, ({ check }) => check.engine)].flatMap(([engine, engineCases]) => [
    `  <testsuite name="${escapeXml(engine)}" ${renderTotals(engineCases)}>`,
    engineCases
      .map((testCase) => renderTestCase(testCase, renderUniqueAttributes(testCase.check)))
      .join('\n'),
    '  </testsuite>'
  ])
  // Jenkins fails a build whose reports contain no test case.
  const verdictSuite = `  <testsuite name="gate" tests="1"><testcase classname="gate" name="${escapeXml(formatHeadline(report))}"/></testsuite>`
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites name="dq-gate" ${cases.length > 0 ? renderTotals(cases) : 'tests="1" failures="0" errors="0"'}>`,
    cases.length > 0 ? suites.join('\n') : verdictSuite,
    '</testsuites>\n'
  ].join('\n')
}
