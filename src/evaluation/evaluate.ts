import type { Check } from '../model/check.ts'
import type { Evidence } from '../model/evidence.ts'
import { classifyChecks } from './classify-checks.ts'
import type { EvaluationInput } from './context.ts'
import { deriveFindings } from './derive-findings.ts'
import { findIncompleteSteps } from './evidence/failed-steps.ts'
import { detectMissingPolicy } from './evidence/missing-policy.ts'
import { findSkippedDependents } from './evidence/skipped-dependents.ts'
import { findUntestedFiles } from './files/untested-files.ts'
import { prepareEvaluation } from './prepare.ts'
import { buildEvaluationResult, type EvaluationResult } from './result.ts'

/**
 * Computes the verdict. Evidence blockers bypass `classifyChecks`, so no policy setting can reclassify them.
 * `externalBlockers` are evidence blockers that do not come from the results, such as an unavailable history.
 */
export function evaluatePolicy(
  evidence: Evidence,
  input: EvaluationInput,
  externalBlockers: Check[] = []
): EvaluationResult {
  const { prepared, context } = prepareEvaluation(evidence, input)
  const derived = deriveFindings(prepared, context)
  const { evaluatedChecks, notes: stageNotes } = classifyChecks(prepared, derived, context)

  const missingPolicy = detectMissingPolicy(prepared.evidence, context)
  const evidenceBlockers = [
    prepared.validatedEvidence.blockers,
    externalBlockers,
    missingPolicy.blockers,
    // These three depend on which failures the policy tolerates.
    findIncompleteSteps(prepared.runs, evaluatedChecks, context.baseline),
    findSkippedDependents(prepared.runs, evaluatedChecks, context.engineTraits),
    findUntestedFiles(prepared.runMeasurements.files, evaluatedChecks)
  ].flat()

  const notes = [derived.notes, stageNotes, missingPolicy.notes].flat()
  return buildEvaluationResult({ prepared, context, derived, evaluatedChecks, evidenceBlockers, notes })
}

/**
 * Returns `result` with evidence blockers that arose after the evaluation, such as a failed publish. The outcome
 * equals that of passing them as `externalBlockers`, but no finding, rule or stage is evaluated again.
 */
export function addEvidenceBlockers(result: EvaluationResult, blockers: Check[]): EvaluationResult {
  if (blockers.length === 0) return result
  const { evaluation } = result
  return buildEvaluationResult({
    ...evaluation,
    evidenceBlockers: evaluation.evidenceBlockers.concat(blockers)
  })
}
