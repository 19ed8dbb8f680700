import type { ValidatedFile } from '../data-files/validate.ts'
import type { Report } from '../model/report.ts'
import type { PublishContext, PublishResult } from './context.ts'
import { checkForNewerRun } from './newer-run.ts'
import { writeOutputFiles } from './publish.ts'
import { reportUnpublishedFiles } from './unpublished.ts'

/** Publishes all `files` on a go, unless `context.skipReason` is set or a newer run has published. Otherwise publishes none. */
export async function publishDataFiles(
  files: ValidatedFile[],
  report: Report,
  context: PublishContext
): Promise<PublishResult> {
  const skipReason =
    report.verdict === 'go'
      ? (context.skipReason ?? checkForNewerRun(files, context))
      : 'the verdict is no-go'
  if (!skipReason) return writeOutputFiles(files, report, context)
  return { notes: await reportUnpublishedFiles(files, skipReason, report, context), blockers: [] }
}
