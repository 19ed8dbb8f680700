import { findSupersededRuns } from '../evaluation/evidence/superseded-runs.ts'
import type { Check } from '../model/check.ts'
import {
  type CommandResult,
  type EngineRun,
  type Evidence,
  getEngineRuns,
  type ParseResult
} from '../model/evidence.ts'
import { mergeRuns } from './merge-runs.ts'

/** The content of a result file after one command. */
export interface FileVersion {
  command: CommandResult
  /** The command line shows that the command is a retry. */
  isRetry: boolean
  parseResult: ParseResult
}

/** The run is from a command that evaluates nothing and overwrites the results, such as `dbt docs generate`. */
export const isWrongCommand = ({ errors }: EngineRun): boolean =>
  errors.some(({ code }) => code === 'wrong command')

/** The run built datasets and has no check, as `dbt run` does before `dbt test`. */
const isBuildOnly = ({ checks, errors, builtCheckIds }: EngineRun): boolean =>
  checks.length === 0 && errors.length === 0 && Boolean(builtCheckIds?.size)

/**
 * Sets `isCommandOutcome` on the runs with checks that one command wrote to `parsedFiles`. A file that the command
 * appended to may also contain runs of earlier commands, so only its newest run is marked.
 */
export function markCommandOutcomes(
  parsedFiles: Evidence['parsedFiles'],
  isNewFile: (file: string) => boolean
): void {
  const supersededRuns = findSupersededRuns([...parsedFiles.values()].flatMap(getEngineRuns))
  for (const [file, parseResult] of parsedFiles) {
    const runs = getEngineRuns(parseResult).filter(({ series }) => series !== undefined)
    const newestTime = runs.reduce((newest, { time = 0 }) => Math.max(newest, time), 0)
    for (const run of runs) {
      const isWritten = isNewFile(file) || run.isWholeDocument || run.time === newestTime
      run.isCommandOutcome = isWritten && run.checks.length > 0 && !supersededRuns.has(run)
    }
  }
}

const getCheckKey = ({ check_id, status, failures }: Check): string => [check_id, status, failures].join()

/** Marks the runs that `run` repeats because its command appended to the file. Returns `run` without their checks. */
function excludeRepeatedChecks(run: EngineRun, earlierRuns: EngineRun[]): EngineRun {
  if (run.isWholeDocument || earlierRuns.length === 0) return run
  const keys = new Set(run.checks.map(getCheckKey))
  const repeatedRun = earlierRuns.find(
    ({ mergedInto, errors, checks }) =>
      !mergedInto && errors.length === 0 && checks.every((check) => keys.has(getCheckKey(check)))
  )
  if (!repeatedRun) return run
  repeatedRun.mergedInto = run
  return { ...run, checks: run.checks.slice(repeatedRun.checks.length) }
}

/** Returns the results of all `versions` of `file`, and adds each run to the `runs` of the command that wrote it. */
export function combineVersions(file: string, versions: FileVersion[]): ParseResult | undefined {
  const lastResult = versions.at(-1)?.parseResult
  if (lastResult?.is === 'unreadable' || lastResult?.is === 'report') return lastResult
  let runs: EngineRun[] = []
  for (const { command, isRetry, parseResult } of versions) {
    const earlierRuns = runs.filter(({ mergedInto }) => !mergedInto)
    for (const run of parseResult.is === 'result' ? parseResult.runs : []) {
      if (isWrongCommand(run)) continue
      if (isRetry && run.attempt) run.attempt.isRetry = true
      run.hasCommandSucceeded = command.exitCode === 0
      command.runs.push(excludeRepeatedChecks(run, earlierRuns))
      const buildRun = earlierRuns.find((earlier) => !earlier.mergedInto && isBuildOnly(earlier))
      runs.push(buildRun ? mergeRuns(buildRun, run, file) : run)
    }
  }
  runs = runs.filter(({ mergedInto }) => !mergedInto)
  if (runs.length === 0) return lastResult
  if (!runs.every(isBuildOnly)) runs = runs.filter((run) => !isBuildOnly(run))
  for (const [runIndex, { checks, datasets }] of runs.entries())
    for (const item of [checks, datasets].flat()) item.run = runIndex || undefined
  return { is: 'result', runs }
}
