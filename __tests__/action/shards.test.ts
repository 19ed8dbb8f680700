import { expect, test } from '@jest/globals'
import { getCommentBodies, NO_GO } from '../support/comments.ts'
import { startFakeGitHub } from '../support/fake-github.ts'
import { runAction } from '../support/entry-points.ts'
import { createPushEvent } from '../support/events.ts'
import { PASSING_RESULTS, FAILING_RESULTS } from '../support/records.ts'

const runShard = (github, shard, files, options) =>
  runAction(
    { name: 'warehouses', results: 'checks.json', shard },
    { github, files, runId: 1, job: 'shard', ...options }
  )

const listDownloadedFiles = ({ artifacts }) =>
  Object.fromEntries(
    artifacts.flatMap(({ name, files }) =>
      Object.entries(files).map(([file, text]) => [`reports/${name}/${file}`, text])
    )
  )

test.concurrent(
  'shards with one name upload separate artifacts and call no API; the merging job writes the one comment',
  async () => {
    const github = await startFakeGitHub()
    const shardRuns = [
      await runShard(github, '1/3', PASSING_RESULTS),
      await runShard(github, '2/3', FAILING_RESULTS),
      await runShard(github, '3/3', { 'dq-gate.yml': 'rulez: []' })
    ]
    expect(
      shardRuns.flatMap(({ warnings }) => warnings.filter((warning) => warning.startsWith('Could not')))
    ).toEqual([])
    expect(github.artifacts.map(({ name }) => name)).toEqual(
      [1, 2, 3].map((index) => `dq-gate-warehouses-shard-${index}-of-3`)
    )
    expect(github.requests('* /repos/*')).toEqual([])

    const merged = await runAction(
      { name: 'warehouses', results: 'reports' },
      { github, files: listDownloadedFiles(github), runId: 1 }
    )
    expect(merged.report.blockers.map(({ name }) => name)).toEqual(['bad settings', 'orders.email_set'])
    expect(getCommentBodies(github)).toEqual([NO_GO])
    expect(getCommentBodies(github)[0]).toContain('shard 3/3')
    expect(github.artifacts.at(-1).name).toBe('dq-gate-warehouses')
  }
)

test.concurrent(
  'a shard on the default branch saves no history, and one with an invalid number posts no comment',
  async () => {
    const github = await startFakeGitHub()
    await runShard(github, '1/2', PASSING_RESULTS, { event: createPushEvent() })
    expect(github.artifacts).toHaveLength(1)
    expect(await runShard(github, '0/2', PASSING_RESULTS)).toMatchObject({ code: 1 })
    expect(github.comments).toEqual([])
  }
)

test.concurrent('a shard with a mistyped input still reports as that shard', async () => {
  const { report } = await runAction(
    { results: 'checks.json', shard: '2/3', comment: 'somtimes' },
    { files: PASSING_RESULTS }
  )
  expect(report).toMatchObject({ verdict: 'no-go', shard: { index: 2, total: 3 } })
})
