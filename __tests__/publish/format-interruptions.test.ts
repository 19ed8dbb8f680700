import { existsSync } from 'node:fs'
import { describe, expect, test } from '@jest/globals'
import { computeSha256 } from '../../src/data-files/manifest.ts'
import { createSnapshot } from '../../src/data-files/snapshot.ts'
import { createFileProject } from '../support/data-files.ts'
import { spawnCli } from '../support/entry-points.ts'
import { OBJECT_FORMATS } from '../support/table-formats.ts'
import { createWorkspace } from '../support/workspace.ts'

const PRELOAD = new URL('../support/interrupt.js', import.meta.url)

/** On Linux, every write to this device fails with ENOSPC. */
const FULL_DEVICE = '/dev/full'

/** The row `firstId` is kept, and the next is rejected. */
const createRows = (firstId) => [
  { id: firstId, note: 'a' },
  { id: firstId + 1, note: null }
]

describe.each(['parquet', 'jsonl.gz', 'json'])('a %s file', (extension) => {
  const { serializeRows, parseRows } = OBJECT_FORMATS[extension]
  const [path, publish, quarantine] = ['a', 'out/a', 'out/q'].map((stem) => `${stem}.${extension}`)
  const tests = [{ type: 'not_null', column: 'note', on_fail: 'quarantine' }]

  /** Returns the published ids, and those in any quarantine. Rejects if one of the files is incomplete. */
  async function readIds(project) {
    const readFileIds = async (name) => (await parseRows(project.readBytes(name))).map(({ id }) => id)
    const quarantineNames = project.listDirectory('out').filter((name) => name.startsWith('q.'))
    const quarantinedIds = await Promise.all(quarantineNames.map((name) => readFileIds(`out/${name}`)))
    return { published: await readFileIds(publish), quarantined: quarantinedIds.flat().sort() }
  }

  /** Publishes one file, then interrupts the next publish at `step`, with `errorCode` or else with SIGKILL. */
  async function runInterruptedPublish(step, errorCode) {
    const project = createFileProject({ path, publish, quarantine, tests })
    await project.runGate(serializeRows(createRows(1)))
    project.write({ [path]: serializeRows(createRows(3)) })
    const env = {
      TMPDIR: createWorkspace().dir,
      NODE_OPTIONS: `--import ${PRELOAD}`,
      TEST_DIRECTORY: project.path('out'),
      TEST_STEP: step,
      TEST_ERROR_CODE: errorCode
    }
    return { project, ...(await spawnCli(['check'], { cwd: project, env })) }
  }

  async function expectRecovery(project) {
    expect((await project.runGate(serializeRows(createRows(3)))).verdict).toBe('go')
    expect(await readIds(project)).toEqual({ published: [3], quarantined: [2, 4] })
    expect(project.readManifest(publish).sha256).toBe(await computeSha256(project.path(publish)))
  }

  test('killed at any step, a publish leaves complete files and loses no row, and the next run recovers', async () => {
    const publishedIds = new Set()
    for (let step = 1; ; step++) {
      const { project, code } = await runInterruptedPublish(step)
      if (code === 0) break
      const { published, quarantined } = await readIds(project)
      expect([code, published.length]).toEqual([null, 1])
      expect(quarantined).toEqual(expect.arrayContaining([2, published[0] + 1]))
      publishedIds.add(published[0])
      await expectRecovery(project)
    }
    expect([...publishedIds]).toEqual([1, 3])
  })

  test.each([1, 2])(
    'a disk that fills at write %i changes nothing, and the next run recovers',
    async (step) => {
      const { project, code, stdout } = await runInterruptedPublish(step, 'ENOSPC')
      expect([code, stdout]).toEqual([2, expect.stringContaining('the disk is full')])
      expect(await readIds(project)).toEqual({ published: [1], quarantined: [2] })
      await expectRecovery(project)
    }
  )

  const testWithFullDevice = existsSync(FULL_DEVICE) ? test : test.skip
  testWithFullDevice.each(['keptPath', 'rejectedPath'])(
    'a partition rejects if the disk of %s is full',
    async (key) => {
      const workspace = createWorkspace({ [path]: serializeRows(createRows(1)) })
      const snapshot = createSnapshot(workspace.path(path), { path }, { needsCopy: false })
      const rejectedRows = new Map([
        ['a', { failedTests: new Map([[2, 'not_null']]), failedTestsColumn: 'tests' }]
      ])
      const paths = {
        keptPath: workspace.path('kept'),
        rejectedPath: workspace.path('rejected'),
        [key]: FULL_DEVICE
      }
      await expect(snapshot.format.partitionRows(snapshot, rejectedRows, paths)).rejects.toMatchObject({
        code: 'ENOSPC'
      })
    }
  )
})
