import { type Evidence, getMeasuredFiles, type ParseResult } from '../model/evidence.ts'
import type { CiContext } from '../model/platform.ts'
import type { Policy } from '../model/policy.ts'
import type { Report } from '../model/report.ts'
import type { Settings } from '../model/settings.ts'
import type { PublishResult } from '../publish/context.ts'
import type { RunPermissions } from './permissions.ts'

/** The validated `files` of one run. Call either `publish` or `close`; both remove the temporary copies. */
export interface DataFiles {
  addToEvidence(evidence: Evidence): Evidence
  /** Publishes all files if `report` is a go and this run may publish. */
  publish(report: Report): Promise<PublishResult>
  close(): void
}

const NO_FILES: DataFiles = {
  addToEvidence: (evidence) => evidence,
  publish: () => Promise.resolve({ notes: [], blockers: [] }),
  close: () => undefined
}

/**
 * Validates the policy's `files`. If there are none, data-files/ and publish/ are not loaded.
 * `results` may include reports of files that another job validated.
 */
export async function openDataFiles(
  policy: Policy,
  settings: Settings,
  context: CiContext & RunPermissions,
  results: Evidence
): Promise<DataFiles> {
  if (!policy.files?.length) return NO_FILES
  const { createTempDirectory, validateDataFiles } = await import('../data-files/index.ts')
  const { cwd, now, commit, run, isAncestorCommit, canPublish, publishSkipReason: skipReason } = context
  const tempDirectory = createTempDirectory()
  const { createTempPath } = tempDirectory
  const { validatedFiles, lateRuns } = await validateDataFiles(getMeasuredFiles(results), {
    policy,
    settings,
    cwd,
    now,
    canPublish,
    createTempPath,
    showProgress: (text) => context.progress?.(text)
  })
  context.progress?.()

  const parsedFiles = validatedFiles.map(({ file, run }): [string, ParseResult] => [
    file.path,
    { is: 'result', runs: [{ ...run, dataFile: file }] }
  ])
  for (const [path, run] of lateRuns) parsedFiles.push([path, { is: 'result', runs: [run] }])
  return {
    addToEvidence: (evidence) => ({
      ...evidence,
      parsedFiles: new Map([...evidence.parsedFiles, ...parsedFiles]),
      files: validatedFiles.map(({ file }) => file)
    }),
    async publish(report) {
      try {
        const { publishDataFiles } = await import('../publish/index.ts')
        return await publishDataFiles(validatedFiles, report, {
          cwd,
          now,
          commit,
          run,
          isAncestorCommit,
          skipReason,
          createTempPath
        })
      } finally {
        tempDirectory.remove()
        context.progress?.()
      }
    },
    close: tempDirectory.remove
  }
}
