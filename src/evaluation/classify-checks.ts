import { assignUniqueIds } from './check-ids.ts'
import type { EvaluationContext } from './context.ts'
import type { DerivedFindings } from './derive-findings.ts'
import type { EvaluatedCheck } from './evaluated-check.ts'
import { createFileActionResolver } from './files/on-fail.ts'
import { findDataFilePath } from './files/resolve-file.ts'
import type { PreparedEvidence } from './prepare.ts'
import { applyStages } from './stages/apply-stages.ts'
import { buildUnownedCheckNotes } from './stages/escalation.ts'
import { applyOverride } from './stages/override.ts'
import { applyRules, selectCodeOwnerLookup } from './stages/rules.ts'

/** Assigns each check and finding to a report category: applies the rules, then the stages, then the override. */
export function classifyChecks(
  { checks, runMeasurements, resolvedDatasets, getTimestamp }: PreparedEvidence,
  { findings, passedRateFindings }: DerivedFindings,
  context: EvaluationContext
): { evaluatedChecks: EvaluatedCheck[]; notes: string[] } {
  const { policy, baseline, isPartialRun } = context
  const ruleResult = applyRules(
    checks.concat(assignUniqueIds(findings)),
    policy.rules,
    resolvedDatasets,
    selectCodeOwnerLookup(context)
  )
  const stagedChecks = applyStages(ruleResult.evaluatedChecks, context, {
    passedRateFindings,
    getFileAction: createFileActionResolver(runMeasurements.files, checks),
    getTimestamp
  })
  const { evaluatedChecks, notes: overrideNotes } = applyOverride(stagedChecks, context, (check) =>
    findDataFilePath(check, runMeasurements, baseline)
  )
  const ruleNotes = isPartialRun ? [] : ruleResult.notes
  return {
    evaluatedChecks,
    notes: [...ruleNotes, ...buildUnownedCheckNotes(evaluatedChecks, policy), ...overrideNotes]
  }
}
