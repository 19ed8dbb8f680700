import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readdirSync, watch } from 'node:fs'
import { setTimeout } from 'node:timers/promises'
import { expect, test } from '@jest/globals'
import * as fc from 'fast-check'
import { computeSha256 } from '../../src/data-files/manifest.ts'
import { buildTableSql, buildDatabase, createFileProject } from '../support/data-files.ts'
import { CLI, spawnCli } from '../support/entry-points.ts'
import { createWorkspace } from '../support/workspace.ts'

const PRELOAD = new URL('../support/interrupt.js', import.meta.url)

const CSV_ENTRY = {
  path: 'a.csv',
  publish: 'out/a.csv',
  quarantine: 'out/q.csv',
  tests: [{ type: 'not_null', column: 'note', on_fail: 'quarantine' }]
}
const [OLD_CSV, NEW_CSV] = ['id,note\n1,old\n', 'id,note\n3,new\n']

/** Publishes one file, then interrupts the next publish at `step`, with `errorCode` or else with SIGKILL. */
async function runInterruptedPublish(step, errorCode) {
  const [cwd, tempDirectory] = [createFileProject(CSV_ENTRY), createWorkspace()]
  expect((await cwd.runGate(`${OLD_CSV}2,\n`)).blockers).toEqual([])
  cwd.write({ 'a.csv': `${NEW_CSV}4,\n` })
  const env = { TMPDIR: tempDirectory.dir }
  const faultVariables = {
    NODE_OPTIONS: `--import ${PRELOAD}`,
    TEST_DIRECTORY: cwd.path('out'),
    TEST_STEP: step,
    TEST_ERROR_CODE: errorCode
  }
  const { code, stdout } = await spawnCli(['check'], { cwd, env: { ...env, ...faultVariables } })
  return { cwd, code, stdout, tempDirectory, runAgain: () => spawnCli(['check'], { cwd, env }) }
}

const listQuarantinedIds = (cwd) =>
  cwd
    .listDirectory('out')
    .filter((name) => name.startsWith('q.'))
    .map((name) => /^id,note,dq_failed_tests\n(\d),,not_null\(note\)\n$/.exec(cwd.read(`out/${name}`))[1])
    .sort()

async function expectRecovered(cwd, publishPath, content) {
  expect(cwd.hasContent(publishPath, content)).toBe(true)
  expect(cwd.readManifest(publishPath).sha256).toBe(await computeSha256(cwd.path(publishPath)))
  expect(cwd.listDirectory('out').filter((name) => name.startsWith('.'))).toEqual([])
}

test('killed at any step, a publish leaves a complete file and loses no row, and the next run recovers', async () => {
  const observedContents = new Set()
  for (let step = 1; ; step++) {
    const { cwd, code, tempDirectory, runAgain } = await runInterruptedPublish(step)
    if (code === 0) break
    expect(code).toBeNull()
    observedContents.add(cwd.read('out/a.csv'))
    expect(listQuarantinedIds(cwd)).toEqual(
      cwd.hasContent('out/a.csv', NEW_CSV) ? ['2', '4'] : expect.arrayContaining(['2'])
    )
    expect(cwd.readManifest('out/a.csv').verdict).toBe('go')

    expect((await runAgain()).code).toBe(0)
    await expectRecovered(cwd, 'out/a.csv', NEW_CSV)
    expect([listQuarantinedIds(cwd), readdirSync(tempDirectory.dir)]).toEqual([['2', '4'], []])
  }
  expect([...observedContents]).toEqual([OLD_CSV, NEW_CSV])
})

test.each([1, 2, 3])(
  'a disk that fills at write %i changes nothing, and the next run recovers',
  async (step) => {
    const { cwd, code, stdout, runAgain } = await runInterruptedPublish(step, 'ENOSPC')
    expect([code, stdout]).toEqual([2, expect.stringContaining('the disk is full')])
    expect([cwd.listDirectory('out'), listQuarantinedIds(cwd)]).toEqual([
      ['a.csv', 'a.csv.manifest.json', 'q.csv'],
      ['2']
    ])
    await expectRecovered(cwd, 'out/a.csv', OLD_CSV)
    await runAgain()
    await expectRecovered(cwd, 'out/a.csv', NEW_CSV)
  }
)

test('killed at a random moment, a publish leaves the old database or the new one', async () => {
  const cwd = createFileProject({ path: 'a.db', publish: 'out/a.db' })
  const versions = [200_000, 200_001].map((rowCount) => buildDatabase(buildTableSql('orders', rowCount)))
  await cwd.runGate(versions[0])
  for (const delay of await fc.sample(fc.nat(25), { seed: 5, numRuns: 5, unbiased: true })) {
    cwd.write({ 'a.db': versions.reverse()[0] })
    const watcher = watch(cwd.path('out'))
    const child = spawn(process.execPath, [CLI, 'check'], {
      cwd: cwd.dir,
      env: { TMPDIR: createWorkspace().dir },
      stdio: 'ignore'
    })
    const exitPromise = once(child, 'close')
    await Promise.race([once(watcher, 'change').then(() => setTimeout(delay)), exitPromise])
    child.kill('SIGKILL')
    watcher.close()
    await exitPromise
    expect(versions.some((version) => cwd.hasContent('out/a.db', version))).toBe(true)
    expect((await cwd.runGate()).verdict).toBe('go')
    await expectRecovered(cwd, 'out/a.db', versions[0])
  }
})
