import { posix } from 'node:path'
import type { Evidence, ParseResult } from '../model/evidence.ts'
import { toArtifactPath } from '../util/paths.ts'

const EVALUATED_STATES = new Set(['read', 'merged', 'unreadable'])

const createPreviousReportResult = (isNamed: boolean): ParseResult => ({
  is: 'other',
  description: 'a previous dq-gate report',
  fix: 'Write the new report to another file.',
  // A shell expands *.json to both the results and the report.
  companion: isNamed
})
const RAW_COPY: ParseResult = {
  is: 'other',
  description: 'a raw copy of results that are already in a report',
  fix: 'Set "results" to only the report, or to the directory that contains both.',
  companion: true
}

/**
 * Reclassifies previous reports and raw copies as not results, so that no check is counted twice and an old report
 * cannot substitute for missing results. `reportFile` is the output path of this run's report.
 */
export function excludePreviousReports(
  { matches, parsedFiles }: Pick<Evidence, 'matches' | 'parsedFiles'>,
  reportFile: string | undefined
): void {
  const reports = [...parsedFiles].flatMap(([file, parseResult]) =>
    parseResult.is === 'report' ? { file, ...parseResult.report } : []
  )
  if (reports.length === 0) return
  const namedFiles = new Set(matches.flatMap(({ isSingleFile, files }) => (isSingleFile ? files : [])))
  const matchedFileSets = matches.flatMap(({ isSingleFile, files }) => (isSingleFile ? [] : new Set(files)))

  for (const { file, shard, sources } of reports) {
    const sourceFiles = sources.flatMap((source) =>
      source.via === undefined && EVALUATED_STATES.has(source.state) ? source.file : []
    )
    // Different jobs often use the same file names, so the sources must also be in the report's directory.
    const directory = file.slice(0, file.lastIndexOf('/') + 1)
    const hasSourcesInSameDirectory =
      sourceFiles.every((sourceFile) => parsedFiles.has(sourceFile)) &&
      matchedFileSets.some(
        (matchedFiles) =>
          matchedFiles.has(file) &&
          sourceFiles.some(
            (sourceFile) =>
              sourceFile !== file && sourceFile.startsWith(directory) && matchedFiles.has(sourceFile)
          )
      )
    if (file === reportFile || (!shard && !namedFiles.has(file) && hasSourcesInSameDirectory)) {
      parsedFiles.set(file, createPreviousReportResult(namedFiles.has(file)))
      continue
    }
    // The directory that "artifact: all" uploads.
    const rawDirectory = posix.join(posix.dirname(file), 'raw')
    for (const copyPath of sources.map((source) => posix.join(rawDirectory, toArtifactPath(source.file)))) {
      if (copyPath.startsWith(`${rawDirectory}/`) && parsedFiles.has(copyPath))
        parsedFiles.set(copyPath, RAW_COPY)
    }
  }
}
