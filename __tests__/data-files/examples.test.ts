import { cpSync, readFileSync, symlinkSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { expect, test } from '@jest/globals'
import { runGate } from '../../src/pipeline/run.ts'
import { buildTableSql, buildDatabase, createFileProject, SURVEY } from '../support/data-files.ts'
import { executeProcess, ROOT } from '../support/process.ts'
import { createWorkspace } from '../support/workspace.ts'

const CLOCK = new URL('../support/clock.js', import.meta.url)
const OUTPUT_NAME = /^(site|silver|quarantine|survey\.gpkg.*)$/

/** Runs the commands of an example's README in a copy of it, twenty years from now. */
async function runReadmeCommands(name) {
  const clone = createWorkspace()
  const example = `examples/${name}`
  cpSync(join(ROOT, example), clone.path(example), {
    recursive: true,
    filter: (path) => !OUTPUT_NAME.test(basename(path))
  })
  symlinkSync(join(ROOT, 'dist'), clone.path('dist'))
  const [, commands] = /```sh\n([^]*?)```/.exec(clone.read(`${example}/README.md`))
  const env = {
    PATH: `${dirname(process.execPath)}:${process.env.PATH}`,
    NODE_OPTIONS: `--import ${CLOCK}`,
    TEST_NOW: Date.parse('2047-01-01')
  }
  const { code, stdout, stderr } = await executeProcess('sh', ['-c', commands], { cwd: clone.dir, env })
  expect(stderr).toBe('')
  return { code, stdout, readBytes: (file) => readFileSync(clone.path(`${example}/${file}`)) }
}

test('the field survey is published, and its invalid build is blocked', async () => {
  const { code, stdout, readBytes } = await runReadmeCommands('field-survey')
  expect(stdout.match(/(?<=verdict: )\S+|(?<=\()rows? [\d, ]+/g).sort()).toEqual([
    'GO',
    'NO-GO',
    'row 41',
    'row 61',
    'rows 40, 42'
  ])
  expect([code, readBytes('site/survey.gpkg').equals(SURVEY)]).toEqual([1, true])
})

test('the vendor feed is published without its two invalid rows', async () => {
  const { code, stdout, readBytes } = await runReadmeCommands('vendor-feed')
  expect([code, stdout.match(/line \d+/g).sort()]).toEqual([0, ['line 23', 'line 27', 'line 47']])
  const countLines = (directory) =>
    String(readBytes(`${directory}/allocations.csv`))
      .trim()
      .split('\n').length
  expect([countLines('silver'), countLines('quarantine')]).toEqual([47, 3])
})

test('a large file reports and clears its progress; a small file reports none', async () => {
  const collectProgress = async (noteLength) => {
    const project = createFileProject({ path: 'a.db', tests: [{ type: 'not_null', column: 'note' }] })
    project.write({
      'a.db': buildDatabase(
        `${buildTableSql('orders', 8192)} UPDATE orders SET note = printf('%*s', ${noteLength}, '')`
      )
    })
    const progressTexts = []
    await runGate({}, { cwd: project.dir, now: 0, progress: (text) => progressTexts.push(text) })
    return [...new Set(progressTexts)]
  }
  expect(await collectProgress(1100)).toEqual([
    'a.db: rows of orders 50%',
    'a.db: rows of orders 100%',
    'a.db: integrity',
    'a.db: not_null',
    undefined
  ])
  expect(await collectProgress(1)).toEqual([undefined])
})
