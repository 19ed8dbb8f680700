import { UNIDENTIFIED_CASE } from '../model/failure-count.ts'
import type { EvaluationInput } from './context.ts'
import type { EvaluatedCheck } from './evaluated-check.ts'

/**
 * Replaces each `case` digest for the report, because it narrows down a value that has few possibilities. The digests
 * are kept if another job may evaluate `only_new` on the report, or if values are shown anyway.
 */
export function withholdCaseDigests(
  evaluatedChecks: EvaluatedCheck[],
  { policy, settings }: EvaluationInput
): EvaluatedCheck[] {
  if (policy.only_new || settings.shard || settings.showValues) return evaluatedChecks
  return evaluatedChecks.map((evaluatedCheck) =>
    evaluatedCheck.check.case === undefined
      ? evaluatedCheck
      : { ...evaluatedCheck, check: { ...evaluatedCheck.check, case: UNIDENTIFIED_CASE } }
  )
}
