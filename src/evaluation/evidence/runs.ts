import type { EvidenceError, SourcedRun } from '../../model/evidence.ts'
import { validateRunAge } from './run-age.ts'
import { detectZeroRows } from './zero-rows.ts'
import { detectSkippedChecks } from './absent-checks.ts'

const NO_CHECKS_ERROR: EvidenceError = {
  code: 'no checks',
  message: 'No check ran. Check the command and its selection, or add "allow-empty" to the results line.',
  excusedBy: 'allow-empty'
}

const NO_CHANGES_ERROR: EvidenceError = {
  ...NO_CHECKS_ERROR,
  message:
    'The engine selected only changed nodes and ran no check. This is accepted if the step succeeded: give the outcome of its step on the results line.'
}

/** Returns all evidence errors of a run. The caller filters them by `excusedBy`. */
export function validateRun(
  { run, via }: SourcedRun,
  getAllowedEmptyKeys: () => Set<string>,
  maxAge: number,
  now: number
): EvidenceError[] {
  const { errors, checks, changesOnly } = run
  const isAlreadyBlocked = errors.some(({ excusedBy }) => excusedBy === undefined)
  // For an imported run, the report already contains the `no checks` blocker.
  const ranNoCheck = !via && !run.reusedCheckCount && checks.every(({ status }) => status === 'skipped')
  return errors.concat(
    validateRunAge(run, maxAge, now) ?? [],
    ranNoCheck && !isAlreadyBlocked ? (changesOnly ? NO_CHANGES_ERROR : NO_CHECKS_ERROR) : [],
    via || ranNoCheck ? [] : detectSkippedChecks(run),
    detectZeroRows(run, getAllowedEmptyKeys)
  )
}
