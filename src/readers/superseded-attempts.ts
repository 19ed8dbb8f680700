import type { Evidence, ImportedReport } from '../model/evidence.ts'

const getShardKey = ({ shard, run }: ImportedReport): string | undefined =>
  shard && run?.attempt ? JSON.stringify([run.scope, run.id, shard.index, shard.total]) : undefined

/** Replaces each shard report that a later attempt of the same run supersedes with one that has only a note. */
export function excludeSupersededAttempts(parsedFiles: Evidence['parsedFiles']): void {
  const reports = [...parsedFiles].flatMap(([file, parseResult]) =>
    parseResult.is === 'report' ? { file, ...parseResult.report } : []
  )
  for (const [shardKey, attempts] of Map.groupBy(reports, getShardKey)) {
    if (shardKey === undefined) continue
    const lastAttempt = Math.max(...attempts.map(({ run }) => run?.attempt ?? 0))
    for (const { file, run } of attempts.filter(({ run }) => run?.attempt !== lastAttempt)) {
      const notes = [
        `Ignored, because it is from attempt ${run?.attempt} of a shard that has a report from attempt ${lastAttempt}.`
      ]
      parsedFiles.set(file, {
        is: 'report',
        report: { wasNoGo: false, runs: [], blockers: [], sources: [], notes }
      })
    }
  }
}
