import { appendFileSync, mkdtempSync } from 'node:fs'
import { join, posix } from 'node:path'
import * as core from '@actions/core'
import { DATA_FILE_ENGINE } from '../../model/codes.ts'
import type { Report } from '../../model/report.ts'
import { READERS } from '../../readers/registry.ts'
import { COMMENT_BYTES } from '../../reporters/markdown/index.ts'
import { renderReport } from '../../reporters/registry.ts'
import { renderTerminal } from '../../reporters/terminal.ts'
import { formatHeadline } from '../../reporters/view.ts'
import { type TextSource, writeText } from '../../util/files.ts'
import { formatCount } from '../../util/format.ts'
import { annotateFailures } from './annotations.ts'
import { warnOnError } from './log.ts'
import type { GitHubSession } from './session.ts'

export interface ReportOptions {
  /** `never` still updates an existing comment. `skip` does not call the API. */
  comment: 'always' | 'on-failure' | 'never' | 'skip'
  artifact: 'report' | 'all' | 'none'
}

const STALE_REPORT_MESSAGE =
  "The report of this attempt was not uploaded, so another job could read an earlier attempt's. Rerun this job."

function setStepResult(report: Report, exitCode: number): void {
  core.setOutput('verdict', report.verdict)
  core.setOutput('blocker-count', report.blocker_count)
  core.setOutput('warning-count', report.warning_count)
  if (report.verdict === 'go') return
  const message = `${formatHeadline(report)}, with ${formatCount(report.blocker_count, 'blocker')}.`
  if (exitCode === 0) core.warning(`${message} The step passes because fail-on is never.`)
  else core.setFailed(message)
}

/** The toolkit's `summary` loads node:fs/promises at start-up, to append to the same file. */
function writeSummary(markdown: string): void {
  const summaryPath = process.env.GITHUB_STEP_SUMMARY
  if (!summaryPath) throw new Error('GITHUB_STEP_SUMMARY is not set.')
  appendFileSync(summaryPath, markdown)
}

/** An imported report may list any path, so only the result files that this run read are uploaded. */
const listResultFiles = ({ sources }: Report): string[] =>
  sources
    .filter(
      ({ state, engine, via }) => state !== 'passed over' && engine !== DATA_FILE_ENGINE && via === undefined
    )
    .flatMap(({ file }) => [
      file,
      ...READERS.flatMap((reader) => reader.listUploadedCompanions?.(file) ?? []).map((name) =>
        posix.join(posix.dirname(file), name)
      )
    ])

async function saveReportFiles(
  report: Report,
  markdown: TextSource,
  session: GitHubSession,
  artifact: ReportOptions['artifact']
): Promise<void> {
  const { runUrl, filesUrl } = session
  const directory = mkdtempSync(join(session.tempDirectory, 'dq-gate-'))
  for (const [outputName, fileName, text] of [
    ['report-json', 'report.json', await renderReport('json', report)],
    ['report-markdown', 'report.md', markdown]
  ] as const) {
    writeText(join(directory, fileName), text)
    core.setOutput(outputName, join(directory, fileName))
  }
  if (artifact === 'none') return
  await warnOnError('write the HTML report', async () => {
    writeText(join(directory, 'report.html'), await renderReport('html', report, { runUrl, filesUrl }))
  })
  await warnOnError('upload the artifact', async () => {
    const { uploadReport } = await import('./artifact-upload.ts')
    await uploadReport(session, directory, artifact === 'all' ? listResultFiles(report) : []).catch(
      (error) => {
        // The job's outcome is then the only way to tell a merging job not to trust an earlier attempt's report.
        if (session.isRerun && (report.shard || report.verdict === 'no-go'))
          core.setFailed(STALE_REPORT_MESSAGE)
        throw error
      }
    )
  })
}

async function postComment(
  report: Report,
  session: GitHubSession,
  mode: ReportOptions['comment']
): Promise<void> {
  const { runUrl, filesUrl, pullRequest, token } = session
  if (!token || pullRequest === undefined || mode === 'skip') return
  const body = await renderReport('markdown', report, { maxBytes: COMMENT_BYTES, runUrl, filesUrl })
  const canCreate = mode === 'always' || (mode === 'on-failure' && report.verdict === 'no-go')
  const { upsertComment } = await import('./comment.ts')
  await upsertComment({ ...session, pullRequest }, { body, verdict: report.verdict, canCreate })
}

/** Writes the log, outputs, annotations, summary, artifact and comment. A failed delivery is only a warning. */
export async function writeReports(
  { report, exitCode }: { report: Report; exitCode: number },
  session: GitHubSession,
  { comment, artifact }: ReportOptions
): Promise<void> {
  core.info(renderTerminal(report))
  setStepResult(report, exitCode)
  annotateFailures(report)
  const markdown = await renderReport('markdown', report, {
    runUrl: session.runUrl,
    filesUrl: session.filesUrl
  })
  await Promise.all([
    warnOnError('write the job summary', () => writeSummary(markdown)),
    warnOnError('save the report', () => saveReportFiles(report, markdown, session, artifact)),
    warnOnError('post the comment', () => postComment(report, session, comment))
  ])
}
