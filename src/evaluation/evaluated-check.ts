import type { Change, Check } from '../model/check.ts'
import type { Rule } from '../model/policy.ts'
import type { ReportCategory } from '../model/report.ts'
import type { StageId } from '../model/stages.ts'

/** A check with the state that the stages compute for it. */
export interface EvaluatedCheck {
  check: Check
  category: ReportCategory
  /** The last matching rule that sets `min_pass_rate`. */
  rateRule?: Rule
  /** The severity that the last matching rule sets. */
  ruleSeverity?: Rule['severity']
  /** `unowned`: it blocks because of `require_owner`. `overdue`: it blocks because of `max_red_days`. */
  escalated?: 'unowned' | 'overdue'
}

/** Returns the category of a check before any stage is applied. */
export function getReportCategory({ status, severity }: Pick<Check, 'status' | 'severity'>): ReportCategory {
  if (status === 'pass') return 'passed'
  if (status === 'skipped') return 'skipped'
  return status === 'warn' || severity === 'warn' ? 'warnings' : 'blockers'
}

export const createEvaluatedCheck = (check: Check): EvaluatedCheck => ({
  check,
  category: getReportCategory(check)
})

export const appendChange = (check: Check, change: Change & { stage: StageId }): Check => ({
  ...check,
  changes: [...(check.changes ?? []), change]
})

/** Sets `category`, which may be the current one, and records `stage` and `reason` in the check's `changes`. */
export const reclassifyCheck = (
  evaluatedCheck: EvaluatedCheck,
  category: ReportCategory,
  stage: StageId,
  reason: string
): EvaluatedCheck => ({
  ...evaluatedCheck,
  category,
  check: appendChange(evaluatedCheck.check, { stage, why: reason })
})

export const selectChecks = (evaluatedChecks: EvaluatedCheck[], category: ReportCategory): Check[] =>
  evaluatedChecks.filter((evaluatedCheck) => evaluatedCheck.category === category).map(({ check }) => check)
