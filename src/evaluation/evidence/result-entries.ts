import type {
  Evidence,
  EvidenceError,
  ImportedReport,
  ParseResult,
  ResultEntry,
  ResultEntryMatch
} from '../../model/evidence.ts'
import { detectCrash } from './exit-codes.ts'
import type { FailedStep } from './failed-steps.ts'

interface FileOptions {
  allowEmpty: boolean
  /** At least one entry has the outcome `success`, and none has a different outcome. */
  succeeded: boolean
}

/** Combines, for each file, the options of all `results` entries that match it. */
export function groupOptionsByFile(matches: ResultEntryMatch[]): Map<string, FileOptions> {
  const selectFiles = (predicate: (entry: ResultEntry) => boolean): Set<string> =>
    new Set(matches.filter(({ entry }) => predicate(entry)).flatMap(({ files }) => files))
  const allowEmptyFiles = selectFiles(({ allowEmpty }) => allowEmpty)
  const succeededFiles = selectFiles(({ outcome }) => outcome === 'success').difference(
    selectFiles(({ outcome }) => outcome !== undefined && outcome !== 'success')
  )
  return new Map(
    Array.from(allowEmptyFiles.union(succeededFiles), (file) => [
      file,
      { allowEmpty: allowEmptyFiles.has(file), succeeded: succeededFiles.has(file) }
    ])
  )
}

const STEP_CANCELLED_ERROR: EvidenceError = {
  code: 'step cancelled',
  message: 'The step outcome is cancelled, so its results may be incomplete. Rerun the step.'
}
const STEP_SKIPPED_ERROR: EvidenceError = {
  code: 'step skipped',
  message: 'The step outcome is skipped. Run the step, or add "optional" to the results line.'
}
const JOB_FAILED_ERROR: EvidenceError = {
  code: 'step failed',
  message:
    "The job outcome is failure, but its report has the verdict go: another step failed, or the report is from an earlier attempt. See the job's log."
}

const STALE_REPORT_ERROR: EvidenceError = {
  code: 'step failed',
  message:
    'The job outcome is failure, and a report is from an earlier attempt, so it may not have the latest results. Rerun all jobs.'
}

const isFromEarlierAttempt = ({ run }: ImportedReport, currentRun: Evidence['currentRun']): boolean =>
  run?.attempt !== undefined &&
  currentRun?.attempt !== undefined &&
  run.scope === currentRun.scope &&
  run.id === currentRun.id &&
  run.attempt < currentRun.attempt

const getDirectoryPrefix = (file: string): string => file.slice(0, file.lastIndexOf('/') + 1)

const hasSiblingResult = (path: string, parsedFiles: Map<string, ParseResult>): boolean =>
  parsedFiles
    .entries()
    .some(
      ([file, { is }]) =>
        (is === 'result' || is === 'report') && getDirectoryPrefix(file) === getDirectoryPrefix(path)
    )

function getScope(
  { entry, files, isSingleFile }: ResultEntryMatch,
  parsedFiles: Map<string, ParseResult>
): FailedStep['scope'] {
  if (isSingleFile) return 'file'
  const prefix = `${entry.path}/`.replace(/^\.\//, '').replace(/\/+$/, '/').replace(/^\/$/, '')
  const isDirect = files.every(
    (file) => parsedFiles.get(file)?.is !== 'result' || getDirectoryPrefix(file) === prefix
  )
  return isDirect ? 'directory' : undefined
}

const hasAnyResult = (parsedFiles: Map<string, ParseResult>): boolean =>
  parsedFiles.values().some(({ is }) => is === 'result' || is === 'report')

function createNoResultError({ entry, files }: ResultEntryMatch): EvidenceError {
  const cause = files.length > 0 ? 'No file at this path is a result.' : 'No result file is at this path.'
  const fix =
    entry.outcome === 'failure'
      ? 'The step failed before it wrote one; see its log.'
      : 'Check the path and that the engine ran, or add "optional" to the results line.'
  return { code: 'no result', message: `${cause} ${fix}` }
}

/** Validates one `results` entry against its step outcome and the files that it matched. */
export function validateResultEntry(
  match: ResultEntryMatch,
  { parsedFiles, engineTraits, currentRun }: Pick<Evidence, 'parsedFiles' | 'engineTraits' | 'currentRun'>
): { error?: EvidenceError; note?: string; failedStep?: FailedStep } {
  const { entry, files, isSingleFile, error } = match
  if (error) return { error }
  if (entry.outcome === 'cancelled') return { error: STEP_CANCELLED_ERROR }
  if (entry.outcome === 'skipped') {
    return entry.optional
      ? { note: `${entry.path}: the optional step was skipped, so nothing was read.` }
      : { error: STEP_SKIPPED_ERROR }
  }
  const hasStepFailed = entry.outcome === 'failure'
  // Shell expansion of `out/*.json` passes an excluded file as a separate entry.
  if (match.isExcluded && !hasStepFailed && hasAnyResult(parsedFiles))
    return { note: `${entry.path}: excluded by a "!" line, so it was not read.` }
  const parseResults = files.flatMap((file) => parsedFiles.get(file) ?? [])
  const [firstResult] = parseResults
  if (isSingleFile && firstResult?.is === 'other') {
    // Shell expansion of `target/*.json` passes companion files as separate entries.
    if (firstResult.companion && !hasStepFailed && hasSiblingResult(files[0] ?? '', parsedFiles)) return {}
    return {
      error: { code: 'not a result', message: `The file is ${firstResult.description}. ${firstResult.fix}` }
    }
  }
  // `validateEvidence` creates one blocker for each unreadable file.
  if (parseResults.some(({ is }) => is === 'unreadable')) return {}

  const runs = parseResults.flatMap((result) => (result.is === 'result' ? result.runs : []))
  const reports = parseResults.flatMap((result) => (result.is === 'report' ? result.report : []))
  if (runs.length === 0 && reports.length === 0) {
    return entry.optional && !hasStepFailed
      ? { note: `${entry.path}: optional, and no result was found.` }
      : { error: createNoResultError(match) }
  }
  if (!hasStepFailed) return {}
  // A re-run that failed before its upload leaves the earlier report, whose failures may all be tolerated here.
  if (reports.some((report) => isFromEarlierAttempt(report, currentRun))) return { error: STALE_REPORT_ERROR }
  const { path: subject, exitCode } = entry
  if (!reports.some(({ wasNoGo }) => wasNoGo)) {
    return runs.length > 0
      ? { failedStep: { subject, exitCode, runs, scope: getScope(match, parsedFiles) } }
      : { error: JOB_FAILED_ERROR }
  }
  return { error: exitCode === undefined ? undefined : detectCrash(exitCode, runs, engineTraits) }
}
