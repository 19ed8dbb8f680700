import { statSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { createActionCommand, compareCommands, createNodeCommand, createTempDirectory } from './measure.ts'

const CASES = 200_000
const CASES_IN_A_CLASS = 100
const FAIL_EVERY = 50
const FILE = 'junit.xml'

const FAILURE = `<failure message="assert 3 == 0">${'    rows = warehouse.query(sql)\n'.repeat(8)}&gt;   assert len(rows) == 0\nE   assert 3 == 0</failure>`

const PROPERTIES = '<properties><property name="subject" value="orders.id" /></properties>'

function renderTestCase(index: number): string {
  const startTag = `<testcase classname="tests.test_orders_${Math.floor(index / CASES_IN_A_CLASS)}" name="test_column_${index}_is_set" time="0.001"`
  return index % FAIL_EVERY === 0 ? `${startTag}>${FAILURE}</testcase>` : `${startTag} />`
}

const renderTestSuite = (name: string, cases: string[]): string =>
  `<testsuite name="${name}" tests="${cases.length}" timestamp="${new Date().toISOString()}">${cases.join('')}</testsuite>`

export async function measureJunit(): Promise<void> {
  const cases = Array.from({ length: CASES }, (_, index) => renderTestCase(index))
  const layouts = {
    'one suite, as pytest writes': renderTestSuite('pytest', cases),
    'a suite for each class': Array.from({ length: CASES / CASES_IN_A_CLASS }, (_, index) =>
      renderTestSuite(
        `orders_${index}`,
        cases.slice(index * CASES_IN_A_CLASS, (index + 1) * CASES_IN_A_CLASS)
      )
    ).join('\n')
  }
  const otherLayouts = {
    'one suite, each with parameters': renderTestSuite(
      'pytest',
      cases.map((text) => text.replace(/_\d+_is_set/, '[$&]'))
    ),
    'one suite, each with a property': renderTestSuite(
      'pytest',
      cases.map((text) => text.replace(/ \/>$/, `>${PROPERTIES}</testcase>`))
    )
  }
  const xml2js = JSON.stringify(createRequire(import.meta.url).resolve('xml2js'))
  const parseScript = `require(${xml2js}).parseStringPromise(fs.readFileSync('${FILE}', 'utf8')).then((tree) => (globalThis.parsed = tree))`

  for (const [layout, suites] of Object.entries({ ...layouts, ...otherLayouts })) {
    const directory = createTempDirectory({
      [FILE]: `<?xml version="1.0" encoding="utf-8"?><testsuites>${suites}</testsuites>`
    })
    const megabytes = Math.round(statSync(join(directory, FILE)).size / 1e6)
    const gate = createActionCommand('action, with the JSON report', directory, { results: FILE })
    await compareCommands(
      `200,000 JUnit cases in ${layout}, ${megabytes} MB`,
      createNodeCommand('xml2js, only parsing', directory, parseScript),
      [{ ...gate, goal: layout in layouts ? { time: 0.65, memory: 0.65 } : undefined }]
    )
  }
}
