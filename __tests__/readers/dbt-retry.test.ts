import { expect, test } from '@jest/globals'
import { createFirstAttempt, createRetry } from '../support/dbt-retry.ts'
import { getEvidenceBlockerNames, runGateOnFiles, selectFields } from '../support/fixtures.ts'

const getCounts = ({ blockers, warnings, passed }) => [blockers.length, warnings.length, passed.length]
const runAttempts = (attempts, results = '.') =>
  runGateOnFiles(
    Object.fromEntries(attempts.map((attempt, index) => [`${9 - index}.json`, attempt])),
    results
  )

test('the later result of each node decides, whatever the file names are', async () => {
  const [blockerCount, warningCount, passCount] = getCounts(await runAttempts([createFirstAttempt()]))
  expect([blockerCount, warningCount]).toEqual([1, 1])
  const report = await runAttempts([createFirstAttempt(), createRetry('pass')], '9.json: 1\n8.json: 0')
  expect(getCounts(report)).toEqual([0, 1, passCount + 1])
  expect(selectFields(report.sources, 'file', 'state', 'checks')).toEqual([
    ['8.json', 'read', passCount + 2],
    ['9.json', 'superseded', passCount + 2]
  ])
  expect(report.notes).toEqual([
    '8.json: it is a retry of 9.json, and the later result of each node decides.'
  ])

  const jsonReport = { ...report, exitCode: undefined }
  expect(getCounts(await runGateOnFiles({ 'report.json': jsonReport }))).toEqual(getCounts(report))
})

test('a failure that the retry repeats is counted once, with its later count', async () => {
  const { blockers } = await runAttempts([createFirstAttempt(), createRetry('fail')], '9.json: 1\n8.json: 1')
  expect(selectFields(blockers, 'failures', 'source')).toEqual([[7, '8.json']])
})

test('a second retry continues the first', async () => {
  const attempts = [createFirstAttempt(), createRetry('fail'), createRetry('pass', { minutes: 2 })]
  expect(getCounts(await runAttempts(attempts)).slice(0, 2)).toEqual([0, 1])
})

test.each([
  ['is for another target', createRetry('pass', { args: { target: 'eu' } })],
  ['has another selection', createRetry('pass', { args: { select: ['dirty'] } })],
  ['is older than the attempt', createRetry('pass', { minutes: -1 })],
  ['is an ordinary build', createRetry('pass', { args: { invocation_command: 'dbt build' } })],
  ['reran a node that had passed', createRetry('pass', { testName: 'unique_' })]
])('a later pass cures nothing if it %s', async (_, retry) => {
  expect((await runAttempts([createFirstAttempt(), retry])).blocker_count).toBe(1)
})

test('one retry cures only one of two attempts', async () => {
  const report = await runAttempts([createFirstAttempt(), createFirstAttempt(), createRetry('pass')])
  expect(report.blocker_count).toBe(1)
})

test('a retry does not excuse an interrupted attempt, which lacks nodes that no retry runs', async () => {
  const getBlockerNames = async (outcome) =>
    getEvidenceBlockerNames(
      await runAttempts([createFirstAttempt(), createRetry('pass')], `9.json: ${outcome}\n8.json: 0`)
    )
  expect(await getBlockerNames(2)).toEqual(['step crashed'])
  expect(await getBlockerNames('failure')).toEqual(['incomplete step'])
})
