import { once } from 'node:events'
import { symlinkSync, truncateSync } from 'node:fs'
import { createServer } from 'node:net'
import { describe, expect, test } from '@jest/globals'
import { MAX_CHECKS, MAX_FILE_BYTES, MAX_FILES } from '../../src/model/limits.ts'
import {
  createDbtTarget,
  getEvidenceBlockerNames,
  editFixture,
  runGateOnFiles,
  runGateInDirectory,
  selectFields
} from '../support/fixtures.ts'
import { FAILING, PASSING } from '../support/records.ts'
import { createWorkspace } from '../support/workspace.ts'

const createPassingResults = (check_id) => [{ ...PASSING, check_id }]

describe('directories and globs', () => {
  const { dir } = createWorkspace({
    'out/a.json': createPassingResults('a'),
    'out/.hidden/b.json': createPassingResults('b'),
    'out/eu/c.jsonl': createPassingResults('c'),
    'out/node_modules/d.json': createPassingResults('d'),
    'out [1]/e.json': createPassingResults('e')
  })

  test.each([
    ['out', 'abc'],
    ['out/', 'abc'],
    ['out/*.json', 'a'],
    ['out/**/*.json', 'ab'],
    ['out/**/*.{json,jsonl}', 'abc'],
    ['out/e*', 'c'],
    ['out [1]', 'e'],
    [`${dir}/out/a.json\nout/*.json`, 'a']
  ])('line %#', async (results, ids) => {
    const report = await runGateInDirectory(dir, results)
    expect([report.verdict, selectFields(report.passed, 'check_id').join('')]).toEqual(['go', ids])
  })

  test('a glob that matches nothing blocks', async () => {
    expect(getEvidenceBlockerNames(await runGateInDirectory(dir, 'out/*.xml'))).toEqual(['no result'])
  })

  test('symlinks are followed, cycles are skipped, and a dangling symlink blocks', async () => {
    const { dir, path } = createWorkspace({ 'out/a.json': [PASSING], 'elsewhere/b.json': [FAILING] })
    symlinkSync(path('elsewhere'), path('out/linked'), 'dir')
    symlinkSync(path('out'), path('out/loop'), 'dir')
    symlinkSync(path('gone'), path('out/c.json'))
    expect(selectFields((await runGateInDirectory(dir, 'out')).blockers, 'name')).toEqual([
      ['unreadable'],
      [FAILING.check_id]
    ])
  })

  test('a socket is skipped', async () => {
    const { dir, path } = createWorkspace({ 'a.json': [PASSING] })
    const server = createServer().listen(path('s'))
    await once(server, 'listening')
    const report = await runGateInDirectory(dir, '.')
    server.close()
    expect(report.verdict).toBe('go')
  })

  test("dbt's companion files may be listed with a result, but not alone", async () => {
    const files = createDbtTarget('build')
    expect(getEvidenceBlockerNames(await runGateOnFiles(files, Object.keys(files).join('\n')))).toEqual([])
    expect(getEvidenceBlockerNames(await runGateOnFiles(files, 'target/manifest.json'))).toEqual([
      'not a result'
    ])
  })
})

describe('in a directory with a passing result', () => {
  const runGateWithExtraFile = (name, content, results) =>
    runGateOnFiles({ 'a.json': [PASSING], [name]: content }, results)

  test.each([
    ['notes.txt', 'Ran at night.\n'],
    ['build.log', '17:35:04  Running with dbt=1.11.0\n'],
    ['dbt.log.1', 'Traceback (most recent call last):\n'],
    ['.gitkeep', '']
  ])('%s is skipped, and blocks when listed explicitly', async (name, content) => {
    const report = await runGateWithExtraFile(name, content)
    expect(report.verdict).toBe('go')
    expect(report.sources).toContainEqual(expect.objectContaining({ file: name, state: 'passed over' }))
    expect(getEvidenceBlockerNames(await runGateWithExtraFile(name, content, name))).toEqual(['not a result'])
  })

  const scan = editFixture('soda/v3-freshness.json')
  test.each([
    ['empty.json', '', 'is empty'],
    ['cut.json', '[{"check_id": "LEAK-1", ', 'is cut off'],
    ['damaged.json', '{\n"a": 1\n"LEAK-1": 2}', 'not valid JSON at line 3'],
    ['crash.log', "Traceback (most recent call last):\nKeyError: 'LEAK-1'\n", 'contains crash output'],
    ['missing.log', 'sh: 1: soda: not found\n', 'contains crash output'],
    ['usage.log', 'Usage: soda scan [OPTIONS]\n', 'usage text'],
    ['mixed.log', 'Running with dbt=1.11.0\nUsage: soda scan\n', 'usage text'],
    ['tests.log', 'Running with dbt=1.11.0\n<testsuite failures="1"/>', 'JUnit XML'],
    ['results.zip', 'PK', 'Extract it'],
    ['wrapped.json', { results: [FAILING] }, 'wrapped'],
    ['scans.json', [scan, scan], 'wrapped'],
    ['scans.jsonl', `${JSON.stringify(scan)}\n`.repeat(2), 'wrapped'],
    ['texts.json', [JSON.stringify(editFixture('gx/suite.json'))], 'wrapped'],
    ['filtered.json', { results: editFixture('dbt/build.json').results }, 'wrapped'],
    ['printed.txt', "[{'check_id': 'a', 'status': 'fail'}]", 'wrapped']
  ])('%s blocks, and the other file is still reported', async (name, content, cause) => {
    const report = await runGateWithExtraFile(name, content)
    expect(selectFields(report.blockers, 'subject', 'kind', 'message')).toEqual([
      [name, 'evidence', expect.stringContaining(cause)]
    ])
    expect([report.passed.length, report.exitCode]).toEqual([1, 2])
    expect(JSON.stringify(report)).not.toContain('LEAK-')
  })
})

describe('limits', () => {
  test('a file that is too large is not read', async () => {
    const { dir, path } = createWorkspace({ 'a.json': '' })
    truncateSync(path('a.json'), MAX_FILE_BYTES + 1)
    expect((await runGateInDirectory(dir, 'a.json')).blockers[0].message).toContain(
      'is 501 MiB, over the limit of 500 MiB'
    )
  })

  test('too many files are rejected, in one entry or across several', async () => {
    const names = Array.from({ length: MAX_FILES + 1 }, (_, index) => [`${index % 2}/${index}.json`, ''])
    const { dir } = createWorkspace(Object.fromEntries(names))
    expect(getEvidenceBlockerNames(await runGateInDirectory(dir, '.'))).toEqual(['too many files'])
    expect(getEvidenceBlockerNames(await runGateInDirectory(dir, '0\n1'))).toEqual(['too many files'])
  })

  test('parsing stops at MAX_CHECKS, before memory is exhausted', async () => {
    const unclosed = `<testsuite>${'<testcase/>'.repeat(MAX_CHECKS + 1)}`
    expect((await runGateOnFiles({ 'a.xml': unclosed })).blockers[0].message).toContain(
      'more than 1,000,000 checks'
    )
  })

  test('too many checks are rejected', async () => {
    const records = Array(MAX_CHECKS + 1).fill('{"check_id":"a","status":"pass"}')
    expect((await runGateOnFiles({ 'a.json': `[${records}]` })).blockers[0].message).toContain(
      'more than 1,000,000 checks'
    )
  })
})
