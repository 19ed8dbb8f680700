import { isFailing } from '../../model/check.ts'
import type { EngineTraitsById, ExitCodeMeanings } from '../../model/engine-traits.ts'
import type { EngineRun, EvidenceError } from '../../model/evidence.ts'

/** A shell reports a program that it cannot start as 126 or 127, and termination by signal N as 128 + N. */
const MIN_ABNORMAL_EXIT_CODE = 126

const getMeanings = (run: EngineRun, engineTraits: EngineTraitsById): ExitCodeMeanings | undefined =>
  run.exitCodes ?? engineTraits.get(run.engine)?.exitCodes

const createCrashError = (exitCode: number, cause: string, fix = ''): EvidenceError => ({
  code: 'step crashed',
  message: `The exit code is ${exitCode}, which means that ${cause}, so the results may be incomplete. See the log, fix the cause and rerun.${fix}`
})

/** Returns an error if the non-zero `exitCode` shows that the process that wrote `runs` did not complete. */
export function detectCrash(
  exitCode: number,
  runs: EngineRun[],
  engineTraits: EngineTraitsById
): EvidenceError | undefined {
  if (exitCode < 0 || exitCode >= MIN_ABNORMAL_EXIT_CODE)
    return createCrashError(exitCode, 'the process was killed, crashed or could not be started')
  const meanings = runs
    .map((run) => getMeanings(run, engineTraits))
    .find((meanings) => meanings && ![...meanings.failure, ...meanings.warning].includes(exitCode))
  return (
    meanings &&
    createCrashError(
      exitCode,
      meanings.crashDescription,
      ` If a wrapper or another runner uses ${exitCode} for failed checks, map it to ${meanings.failure[0]}.`
    )
  )
}

/** Whether `run` has a result that makes its engine exit with `exitCode`, or with any non-zero code if that is unknown. */
export function canExplainFailure(
  run: EngineRun,
  exitCode: number | undefined,
  engineTraits: EngineTraitsById
): boolean {
  const warningCodes = getMeanings(run, engineTraits)?.warning
  const canWarningExplain = warningCodes?.some((code) => code === (exitCode ?? code)) ?? true
  return run.checks.some((check) => isFailing(check) && (check.status !== 'warn' || canWarningExplain))
}
