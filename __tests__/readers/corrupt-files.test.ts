import { describe, expect, test } from '@jest/globals'
import * as fc from 'fast-check'
import { parseContent } from '../../src/readers/file-loader.ts'
import { detectAndParseResults } from '../../src/readers/detect-format.ts'
import { parseJson } from '../../src/util/json.ts'
import {
  CELL_VALUE,
  editFixture,
  readFixture,
  listEngineFixtures,
  runGateOnContent,
  runGateInDirectory
} from '../support/fixtures.ts'
import { FAILING, PASSING_RESULTS, PASSING } from '../support/records.ts'
import { createWorkspace } from '../support/workspace.ts'

const SEED = 20270105

/** Unlike readEvidence, this propagates an exception from a reader. */
const parseText = (text) =>
  detectAndParseResults(parseContent(text), {
    file: 'out.log',
    showValues: false,
    readCompanionFile: () => undefined
  })

const gxPassing = editFixture('gx/suite.json', (suite) => {
  suite.success = true
  suite.results = suite.results.filter(({ success }) => success)
  suite.statistics.unsuccessful_expectations = 0
})

const readAsJsonLines = (name) =>
  editFixture(name)
    .map((record) => `${JSON.stringify(record)}\n`)
    .join('')

/** A passing run, then one that fails. */
describe.each([
  ['Soda v3 logs', readFixture('soda/v3-pass.log'), readFixture('soda/v3-partitions.log')],
  ['Soda v4 logs', readFixture('soda/v4-pass.log'), readFixture('soda/v4-failed-rows.log')],
  ['printed GX results', JSON.stringify(gxPassing, null, 2) + '\n', readFixture('gx/printed.log')],
  ['JSON Lines', JSON.stringify(PASSING) + '\n', JSON.stringify(FAILING) + '\n'],
  ['OpenLineage events', readFixture('openlineage/dbt-pass.jsonl'), readFixture('openlineage/dbt.jsonl')],
  ['Deequ JSON Lines', readAsJsonLines('deequ/pass.json'), readAsJsonLines('deequ/fail.json')],
  ['a Deequ result', '', readFixture('deequ/fail.json')],
  ['a datacontract-cli result', '', readFixture('datacontract/fail.json')],
  ['a Frictionless report', '', readFixture('frictionless/fail.json')],
  ['a pandera message', '', readFixture('pandera/values.json')],
  ['JUnit XML', '', readFixture('junit/surefire.xml')],
  ['an Odibi story', '', readFixture('odibi/tests-fail.json')],
  ['a dbt result', '', readFixture('dbt/build.json')],
  ['a report', '', readFixture('report/v1.json')],
  ['a Soda scan result', '', readFixture('soda/v3-group-by.json')]
])('%s, truncated at any byte', (_, first, second) => {
  const { dir, write } = createWorkspace()
  const bytes = Buffer.from(first + second)
  const boundary = Buffer.byteLength(first)
  const getVerdictAtLength = async (length) => {
    write({ 'out.log': bytes.subarray(0, length) })
    return (await runGateInDirectory(dir, 'out.log')).verdict
  }

  test('is a go only when truncated at the boundary between runs', async () => {
    expect(await getVerdictAtLength(bytes.length)).toBe('no-go')
    expect(await getVerdictAtLength(boundary)).toBe(first ? 'go' : 'no-go')
    const leadingLengths = Array.from(
      { length: Math.min(120, bytes.length - boundary) },
      (_, index) => boundary + index
    )
    const randomLengths = await fc.sample(fc.integer({ min: boundary, max: bytes.length }), {
      seed: SEED,
      numRuns: 60
    })
    const goInputs = []
    for (const length of [...leadingLengths, ...randomLengths]) {
      if ((await getVerdictAtLength(length)) === 'go')
        goInputs.push(bytes.toString('utf8', boundary, length).trim())
    }
    expect(goInputs.filter(Boolean)).toEqual([])
  })
})

/** In a directory, a file in an undetected format is skipped. */
test.each([
  'soda/v3-group-by.log',
  'soda/v4-fail.log',
  'gx/printed.log',
  'junit/surefire.xml',
  'odibi/tests-fail.json',
  'datacontract/fail.json',
  'deequ/fail.json',
  'frictionless/fail.json',
  'openlineage/dbt.jsonl',
  'pandera/values.json',
  'report/v1.json'
])('the start of %s blocks despite another passing result, and shows no cell value', async (name) => {
  const { dir, write } = createWorkspace(PASSING_RESULTS)
  const text = readFixture(name)
  const result = Math.max(0, text.indexOf('\n{'))
  const lengths = [0, result + 2].flatMap((startIndex) =>
    Array.from({ length: 60 }, (_, index) => startIndex + index)
  )
  const lineEnds = [...text.slice(result + 2, 1200).matchAll(/\n(?!$)/g)].map(
    ({ index }) => result + 2 + index
  )
  const goInputs = []
  for (const length of [...lengths, ...lineEnds]) {
    write({ [name]: text.slice(0, length) })
    const report = await runGateInDirectory(dir, '.')
    if (report.verdict === 'go') goInputs.push(length)
    expect(JSON.stringify(report)).not.toMatch(CELL_VALUE)
  }
  expect(goInputs).toEqual([])
})

/** A pattern that backtracks would take many minutes over each of these. */
test.each([
  ['soda/v4-fail.log', '❌ ', 'A'],
  ['soda/v4-fail.log', 'Verifying contract', ' 📜 '],
  ['soda/v3-freshness.json', 'checks for ', ' ['],
  ['odibi/gate-abort.json', 'Gate failed', '1']
])('%s with a million repetitions after %j is still a no-go', async (name, prefix, repeated) => {
  const corruptText = readFixture(name).replaceAll(prefix, prefix + repeated.repeat(1_000_000) + '!')
  expect(corruptText.length).toBeGreaterThan(1_000_000)
  expect((await runGateOnContent(corruptText, {}, name)).verdict).toBe('no-go')
})

const FIXTURES = listEngineFixtures()

test('no corruption of a text file makes a reader throw', async () => {
  const insertedText = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.constantFrom('\n', '|', '"', '{', '[', ' [FAILED]', '\n+--+\n', '🚨')
  )
  const splices = fc.array(fc.tuple(fc.nat(), fc.nat(200), insertedText), { minLength: 1, maxLength: 4 })
  const logs = FIXTURES.filter((name) => /\.(log|xml|jsonl)$/.test(name)).map(readFixture)
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...logs), splices, async (log, edits) => {
      const corruptText = edits.reduce((text, [index, length, inserted]) => {
        const start = index % text.length || 0
        return text.slice(0, start) + inserted + text.slice(start + length)
      }, log)
      expect(['result', 'unreadable', 'other']).toContain((await parseText(corruptText)).is)
    }),
    { seed: SEED, numRuns: 1000 }
  )
})

test('no replacement of a JSON property makes a reader throw', async () => {
  const listProperties = (node) =>
    node && typeof node === 'object'
      ? Object.keys(node).flatMap((key) => [[node, key], ...listProperties(node[key])])
      : []
  const documents = FIXTURES.filter((name) => name.endsWith('.json') && !/manifest|many-faults/.test(name))
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom(...documents),
      fc.nat(),
      fc.jsonValue({ maxDepth: 1 }),
      async (name, index, value) => {
        const document = parseJson(readFixture(name)).value
        const properties = listProperties(document)
        const [parent, key] = properties[index % properties.length]
        parent[key] = value
        expect(['result', 'unreadable', 'other']).toContain((await parseText(JSON.stringify(document))).is)
      }
    ),
    { seed: SEED, numRuns: 1000 }
  )
})

test('NaN and Infinity are replaced with null outside strings only', async () => {
  const text = fc.string({ unit: fc.constantFrom('NaN', '-Infinity', '"', '\\', '\n', 'a') })
  const nonFiniteLiteral = fc.constantFrom('NaN', 'Infinity', '-Infinity')
  await fc.assert(
    fc.property(text, nonFiniteLiteral, text, (key, number, value) => {
      const json = `{${JSON.stringify(key)}: [${number}, ${JSON.stringify(value)}, ${number}]}`
      expect(parseJson(json)).toEqual({ value: { [key]: [null, value, null] } })
      expect(parseJson(json.slice(0, -1))).toHaveProperty('error')
    }),
    { seed: SEED }
  )
})
