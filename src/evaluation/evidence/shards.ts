import type { Check } from '../../model/check.ts'
import type { ImportedReport } from '../../model/evidence.ts'
import { formatList } from '../../util/format.ts'
import { createEvidenceBlocker } from '../finding.ts'

type ShardReport = Pick<ImportedReport, 'shard' | 'commit'> & { file: string }

const createMixedShardsBlocker = (mismatch: string): Check =>
  createEvidenceBlocker('shards', {
    code: 'mixed shards',
    message: `The shard reports ${mismatch}. Remove reports from other runs, and merge each matrix in a separate step.`
  })

/** Requires exactly one file in `files`, the reports for the shard called `subject`. */
function validateShard(subject: string, files: string[]): Check[] {
  if (files.length === 1) return []
  if (files.length === 0) {
    const message = `No report was found for ${subject}. Its job failed, was cancelled or uploaded no artifact. See the job's log, and rerun it.`
    return [createEvidenceBlocker(subject, { code: 'missing shard', message })]
  }
  const message = `Expected one report for ${subject}, found ${files.length}: ${formatList(files)}. Give each job a unique shard index, and remove reports from other runs.`
  return [createEvidenceBlocker(subject, { code: 'repeated shard', message })]
}

/** Returns blockers unless the shard reports have the same total and commit, and each index occurs once. */
export function validateShards(reports: ShardReport[]): Check[] {
  const shards = reports.flatMap(({ shard, commit, file }) => (shard ? { ...shard, commit, file } : []))
  const totals = [...new Set(shards.map(({ total }) => total))].sort((a, b) => a - b)
  if (totals.length > 1)
    return [createMixedShardsBlocker(`disagree on the number of shards: ${formatList(totals.map(String))}`)]
  const commits = [...new Set(shards.flatMap(({ commit }) => commit ?? []))].map((commit) =>
    commit.slice(0, 7)
  )
  if (commits.length > 1)
    return [createMixedShardsBlocker(`are from different commits: ${formatList(commits)}`)]

  const [total = 0] = totals
  const shardsByIndex = Map.groupBy(shards, ({ index }) => index)
  return Array.from({ length: total }, (_, offset) => offset + 1).flatMap((index) =>
    validateShard(`shard ${index}/${total}`, shardsByIndex.get(index)?.map(({ file }) => file) ?? [])
  )
}
