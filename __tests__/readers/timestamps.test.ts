import { execFileSync } from 'node:child_process'
import { utimesSync } from 'node:fs'
import { describe, expect, test } from '@jest/globals'
import {
  createDbtTarget,
  editFixture,
  getEvidenceBlockerNames,
  NOW,
  runGateInDirectory,
  runGateOnFiles
} from '../support/fixtures.ts'
import { PASSING } from '../support/records.ts'
import { createWorkspace } from '../support/workspace.ts'

const [HOUR, DAY] = [3_600_000, 86_400_000]
const INVALID = 'invalid timestamp'

function runGateOnAgedFile(content, age, options) {
  const cwd = createWorkspace({ result: content })
  utimesSync(cwd.path('result'), new Date(NOW - age), new Date(NOW - age))
  return runGateInDirectory(cwd.dir, 'result', options)
}
const getBlockerNames = async (...args) => getEvidenceBlockerNames(await runGateOnAgedFile(...args))
const createSuite = (timestamp) => `<testsuite timestamp="${timestamp}"><testcase name="a"/></testsuite>`
const formatTime = (age) => new Date(NOW - age).toISOString()

describe('a file with no timestamp', () => {
  test('is as old as its modification time', async () => {
    expect(await getBlockerNames([PASSING], DAY)).toEqual([])
    expect(await getBlockerNames([PASSING], DAY + 1000)).toEqual(['stale'])
    expect(await getBlockerNames([PASSING], 400 * DAY, { 'max-age': 'off' })).toEqual([])
    expect((await runGateOnAgedFile([PASSING], 3 * DAY)).blockers[0].message).toMatch(
      /^The results are 3 days old by the file's modification time, and max-age is 24 hours\./
    )
  })

  test('blocks if its modification time is more than a day ahead, also after a merge', async () => {
    expect(await getBlockerNames([PASSING], -DAY)).toEqual([])
    expect(await getBlockerNames([PASSING], -DAY - 1000)).toEqual([INVALID])
    expect(await getBlockerNames([PASSING], -3 * DAY, { 'max-age': 'off' })).toEqual([INVALID])
    const report = { ...(await runGateOnAgedFile([PASSING], -3 * DAY)), exitCode: undefined }
    expect(report.blockers[0].message).toMatch(
      /^The results are dated 3 days in the future by the file's modification time, so/
    )
    expect(await getBlockerNames(report, 0)).toEqual([INVALID])
  })

  test('keeps that age in a report', async () => {
    const report = { ...(await runGateOnAgedFile([PASSING], 20 * HOUR)), exitCode: undefined }
    expect(await getBlockerNames(report, 0, { now: NOW + 4 * HOUR })).toEqual([])
    expect(await getBlockerNames(report, 0, { now: NOW + 5 * HOUR })).toEqual(['stale'])
  })
})

test.each([
  ['a recent time in an old file', formatTime(0), 9 * DAY, []],
  ['a recent time in a file that is dated ahead', formatTime(0), -9 * DAY, []],
  ['an old time in a new file', formatTime(2 * HOUR), 0, ['stale']],
  ['a day ahead', formatTime(-DAY), 0, []],
  ['more than a day ahead', formatTime(-DAY - 1000), 0, [INVALID]],
  ['local time at UTC-8', formatTime(8 * HOUR).slice(0, 19), 0, []],
  ['local time at UTC-12, an hour ago', formatTime(13 * HOUR).slice(0, 19), 0, []],
  ['local time that is too old in every zone', formatTime(13 * HOUR + 1000).slice(0, 19), 0, ['stale']],
  ['local time in a file that is too old', formatTime(-9 * HOUR).slice(0, 19), 2 * HOUR, ['stale']],
  ['an old time with an offset', `${formatTime(2 * HOUR).slice(0, 19)}+00:00`, 0, ['stale']],
  ["Mocha's format", new Date(NOW).toUTCString(), 0, []],
  ["an old time in Mocha's format", new Date(NOW - 2 * HOUR).toUTCString(), 0, ['stale']],
  ['an empty attribute', '', 0, []],
  ['text that is no time', 'yesterday', 0, [INVALID]]
])('with max-age 1h: %s', async (_, timestamp, fileAge, expected) => {
  expect(await getBlockerNames(createSuite(timestamp), fileAge, { 'max-age': '1h' })).toEqual(expected)
})

test('max-age off accepts a time that cannot be parsed, but not a future one', async () => {
  expect(await getBlockerNames(createSuite('yesterday'), 0, { 'max-age': 'off' })).toEqual([])
  expect(await getBlockerNames(createSuite('2099-01-01T00:00:00'), 0, { 'max-age': 'off' })).toEqual([
    INVALID
  ])
})

test.each([
  ['dbt', editFixture('dbt/build.json', ({ metadata }) => (metadata.generated_at = '05/01/2027'))],
  ['GX', editFixture('gx/suite.json', ({ meta }) => (meta.batch_markers = { ge_load_time: 'today' }))],
  ['Soda', editFixture('soda/v3-freshness.json', (scan) => (scan.scanEndTimestamp = 1799172000))]
])('a %s time that cannot be parsed blocks', async (_, result) => {
  expect(getEvidenceBlockerNames(await runGateOnFiles({ 'r.json': result }))).toEqual([INVALID])
})

test('a policy that is a named pipe is refused', async () => {
  const cwd = createWorkspace({ 'r.json': [PASSING] })
  execFileSync('mkfifo', [cwd.path('dq-gate.yml')])
  const [{ message }] = (await runGateInDirectory(cwd.dir, 'r.json')).blockers
  expect(message).toBe('dq-gate.yml is a named pipe; expected a regular file.')
})

test.each([
  ['target/pipe.json', 'target/pipe.json', 'unreadable'],
  ['target/pipe.json', 'target', 'unreadable'],
  ['target/catalog.json', 'target/run_results.json', 'unreadable catalog']
])('the named pipe %s is refused for the line %s', async (path, line, code) => {
  const cwd = createWorkspace(createDbtTarget('build'))
  execFileSync('mkfifo', [cwd.path(path)])
  const [{ name, message }] = (await runGateInDirectory(cwd.dir, line)).blockers
  expect([name, message]).toEqual([code, expect.stringContaining('is a named pipe')])
})
