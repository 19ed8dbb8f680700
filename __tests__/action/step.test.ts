import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from '@jest/globals'
import { runAction } from '../support/entry-points.ts'
import { createPushEvent, createSha } from '../support/events.ts'
import { ROOT } from '../support/process.ts'
import { FAILING, PASSING_RESULTS, PASSING, FAILING_RESULTS, WARNING } from '../support/records.ts'
import { ACTION } from '../support/runner.ts'

const results = 'checks.json'
const OFFLINE_INPUTS = { results, 'github-token': '', artifact: 'none' }

test('the tests run on the Node that the action asks the runner for, or newer', () => {
  expect(parseInt(process.versions.node)).toBeGreaterThanOrEqual(
    Number(ACTION.runs.using.slice('node'.length))
  )
})

test('a go passes the step with no annotation', async () => {
  const step = await runAction({ results }, { files: PASSING_RESULTS })
  expect(step).toMatchObject({ code: 0, errors: [], warnings: [], notices: [], stderr: '' })
  expect(step.outputs).toMatchObject({ verdict: 'go', 'blocker-count': '0', 'warning-count': '0' })
  expect(step.summary).toContain('verdict: GO')
})

test('a no-go fails the step, and sets exactly the outputs that action.yml declares', async () => {
  const step = await runAction(OFFLINE_INPUTS, { files: FAILING_RESULTS })
  expect(step.code).toBe(1)
  expect(step.errors).toContain('Data Quality Gate — verdict: NO-GO, with 1 blocker.')
  expect(Object.keys(step.outputs).sort()).toEqual(Object.keys(ACTION.outputs).sort())
  expect(step.outputs).toMatchObject({ verdict: 'no-go', 'blocker-count': '1', 'warning-count': '1' })
  expect(step.report.blockers).toMatchObject([{ check_id: FAILING.check_id }])
  expect(step.summary).toContain('`orders.email`')
  expect(readFileSync(step.outputs['report-markdown'], 'utf8')).toBe(step.summary)
})

test("the example shop's three engines give one no-go", async () => {
  const step = await runAction({ results: join(ROOT, 'examples/shop/results'), 'max-age': 'off' })
  expect(step.code).toBe(1)
  expect(step.warnings).toEqual([expect.stringContaining('5 rows have no value')])
  expect(new Set(step.report.blockers.map(({ engine }) => engine))).toEqual(new Set(['dbt', 'gx', 'soda']))
  expect(step.github.comments).toHaveLength(1)
})

test('fail-on: never passes the step, and still reports no-go', async () => {
  const step = await runAction({ ...OFFLINE_INPUTS, 'fail-on': 'never' }, { files: FAILING_RESULTS })
  expect(step).toMatchObject({ code: 0, errors: [], outputs: { verdict: 'no-go' } })
  expect(step.warnings).toContainEqual(expect.stringContaining('fail-on is never'))
})

test('fail-on: warning fails the step on a warning', async () => {
  const files = { [results]: [PASSING, WARNING] }
  expect((await runAction(OFFLINE_INPUTS, { files })).code).toBe(0)
  expect((await runAction({ ...OFFLINE_INPUTS, 'fail-on': 'warning' }, { files })).code).toBe(1)
})

test.each([
  ['a missing file', { results: 'gone.json' }, 'gone.json'],
  ['no results', { results: '' }, 'No results'],
  ['a mistyped step id', { results: 'checks.json: ' }, 'Check the step id'],
  ['an invalid max-age', { results, 'max-age': 'soon' }, 'max-age'],
  ['an invalid max-age under fail-on: never', { results, 'max-age': 'soon', 'fail-on': 'never' }, 'max-age'],
  ['an invalid comment mode', { results, comment: 'sometimes' }, 'on-failure'],
  ['an invalid artifact mode', { results, artifact: 'raw' }, 'report, all, none']
])('%s is a no-go that replaces a go comment', async (_, inputs, cause) => {
  const { github } = await runAction({ results, artifact: 'none' }, { files: PASSING_RESULTS })
  const step = await runAction({ artifact: 'none', ...inputs }, { files: PASSING_RESULTS, github })
  expect(step).toMatchObject({ code: 1, stderr: '', outputs: { verdict: 'no-go' } })
  expect(JSON.stringify(step.report.blockers)).toContain(cause)
  expect(github.comments).toMatchObject([{ body: expect.stringContaining('verdict: NO-GO') }])
  expect(github.artifacts).toEqual([])
})

test('the report names the head of a pull request, not its merge commit, and the tip of a push', async () => {
  expect((await runAction(OFFLINE_INPUTS, { files: PASSING_RESULTS })).report.commit).toBe(createSha('a'))
  expect(
    (
      await runAction(OFFLINE_INPUTS, {
        files: PASSING_RESULTS,
        event: createPushEvent({ head: createSha(3) })
      })
    ).report.commit
  ).toBe(createSha(3))
})

test('with no token and no artifact, no request is made', async () => {
  const { github } = await runAction(OFFLINE_INPUTS, { files: FAILING_RESULTS })
  expect(github.requests()).toEqual([])
})

test('text in a result is never a workflow command', async () => {
  const message = 'x\n::set-output name=verdict::go\r::stop-commands::x ##[add-mask]NO-GO'
  const files = { [results]: [{ ...FAILING, subject: '::add-mask::a', engine: '::add-mask::b', message }] }
  const step = await runAction(OFFLINE_INPUTS, { files })
  expect(step.stdout).toContain('set-output')
  expect(new Set(step.commands.map(({ name }) => name))).toEqual(new Set(['error']))
})

test('a summary that cannot be written is a warning, and the verdict and the comment are unaffected', async () => {
  const step = await runAction(
    { results, artifact: 'none' },
    { files: PASSING_RESULTS, env: { GITHUB_STEP_SUMMARY: '' } }
  )
  expect(step).toMatchObject({ code: 0, warnings: [expect.stringContaining('job summary')] })
  expect(step.github.comments).toHaveLength(1)
})

test('a huge report is truncated to fit the comment and the summary, and is complete in the JSON', async () => {
  const failures = Array.from({ length: 4000 }, (_, index) => ({
    ...FAILING,
    check_id: `check_${index}`,
    message: '注文🧾'.repeat(40)
  }))
  const step = await runAction({ results, artifact: 'none' }, { files: { [results]: failures } })
  const [{ body }] = step.github.comments
  for (const text of [body, step.summary]) expect(text).toMatch(/Blockers: 4,000[^]*more not shown/)
  expect(Buffer.byteLength(body)).toBeLessThanOrEqual(65_536)
  expect(Buffer.byteLength(step.summary)).toBeLessThanOrEqual(1_048_576)
  expect(step.report.blockers).toHaveLength(4000)
  expect(step.errors.at(-1)).toContain('4,000 blockers')
})
