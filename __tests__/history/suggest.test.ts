import { expect, test } from '@jest/globals'
import * as fc from 'fast-check'
import { load } from 'js-yaml'
import { suggestPolicy } from '../../src/history/suggest.ts'
import { getVerdictLevel, createOrdersResult, createProject } from '../support/history.ts'
import { runCli } from '../support/entry-points.ts'

const createResultFiles = (rows) => ({ 'out.json': createOrdersResult(rows) })
const generateWeeks = (weekCount, week) =>
  Array.from({ length: weekCount * 7 }, (_, day) => week[day % 7] + day)

async function suggestFromRuns(runs) {
  const project = createProject()
  for (const [day, files] of runs.entries()) await project.evaluateFiles(day, files, { 'fail-on': 'never' })
  return { ...project, policy: suggestPolicy(project.readHistory()).join('\n') }
}

/** Returns the distinct verdict levels of `runs` under `policy`. */
async function replayRuns(policy, runs) {
  const { evaluateFiles } = createProject(policy)
  const verdictLevels = new Set()
  for (const [day, files] of runs.entries())
    verdictLevels.add(getVerdictLevel(await evaluateFiles(day, files)))
  return [...verdictLevels]
}

test('the command prints a policy that passes every recorded run and blocks a 50% drop', async () => {
  const runs = [1000, 1040, 991, 1010, 1050, 1005, 985, 1020, 990, 1030, 1000, 980, 1015, 1040].map(
    createResultFiles
  )
  const { cwd } = await suggestFromRuns(runs)
  const { code, stdout } = await runCli(['suggest', '--state', 'state.json'], { cwd })
  expect(code).toBe(0)
  expect(stdout).toBe(`datasets:
  orders: # 14 runs over 14 days; largest drop 4.7%, largest rise 4%
    row_count:
      against: previous
      warn_threshold: { drop: 0.06, rise: 0.06 }
      change_threshold: { drop: 0.1, rise: 0.1 }
`)
  expect(await replayRuns(stdout, runs)).toEqual(['go'])
  expect(await replayRuns(stdout, [...runs, createResultFiles(500)])).toEqual(['go', 'no-go'])
})

test('low weekend row counts select weekday_median', async () => {
  const { policy } = await suggestFromRuns(
    generateWeeks(3, [1000, 1000, 1000, 1000, 1000, 200, 200]).map(createResultFiles)
  )
  expect(load(policy).datasets.orders.row_count.against).toBe('weekday_median')
})

test('any history of two sources passes its own suggestion', () => {
  const rowCount = fc.oneof(fc.integer({ min: 900, max: 1100 }), fc.integer({ min: 1, max: 1e9 }))
  const history = fc.array(fc.tuple(fc.constantFrom(2e9, 1000), rowCount), { minLength: 14, maxLength: 20 })
  const property = fc.asyncProperty(history, async (pairs) => {
    const runs = pairs.map(([eu, us]) => ({
      'eu.json': createOrdersResult(eu),
      'us.json': createOrdersResult(us)
    }))
    const { policy } = await suggestFromRuns(runs)
    expect(load(policy).datasets.orders).toBeDefined()
    expect(await replayRuns(policy, runs)).toEqual(['go'])
  })
  return fc.assert(property, { seed: 4, numRuns: 8 })
})

test('a dataset name that is not a plain YAML string is quoted', async () => {
  const names = ['2027', 'null', 'raw: orders #1']
  const files = {
    'out.json': { ...createOrdersResult(1), datasets: names.map((name) => ({ name, rows: 5 })) }
  }
  const { policy } = await suggestFromRuns(Array(14).fill(files))
  expect(Object.keys(load(policy).datasets)).toEqual(names)
  expect(await replayRuns(policy, [files, files])).toEqual(['go'])
})

test.each([
  ['under two weeks', Array(13).fill(1000), 'only 13 runs over 13 days'],
  ['a table that was empty', [...Array(14).fill(1000), 0], 'the row count is 0 in some runs']
])('with %s, the output has only comments with the reason', async (_, rowCounts, expectedMessage) => {
  const { policy } = await suggestFromRuns(rowCounts.map(createResultFiles))
  expect(policy).toContain(expectedMessage)
  expect(policy.split('\n').filter((line) => !/^ *#/.test(line))).toEqual([])
})

test.each([
  [[], 'suggest requires a data file, or --state'],
  [['--state', 'none.json'], 'There is no history in none.json'],
  [['--state', 'cut.json'], 'is cut off']
])('suggest %j exits with code 2', async (args, expectedMessage) => {
  const result = await runCli(['suggest', ...args], { files: { 'cut.json': '{"document": ' } })
  expect(result).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining(expectedMessage) })
})
