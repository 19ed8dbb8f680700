import { runGateOnFiles } from './fixtures.ts'

/** The JSON report of a run, as another job would get it. */
export async function buildJsonReport(files, results, options) {
  const report = await runGateOnFiles(files, results, options)
  delete report.exitCode
  return report
}

/** Runs each set of files as a shard in its own workspace, and returns the files that the merging job downloads. */
export async function buildShardReports(shards, { results = '.', ...options } = {}) {
  const reports = await Promise.all(
    shards.map((files, index) =>
      buildJsonReport(files, results, { ...options, shard: `${index + 1}/${shards.length}` })
    )
  )
  return Object.fromEntries(reports.map((report, index) => [`reports/${index + 1}/report.json`, report]))
}
