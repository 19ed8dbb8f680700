import type { Check } from '../model/check.ts'
import type { Report } from '../model/report.ts'
import { compareText } from '../util/format.ts'
import { withholdCaseDigests } from './case-digests.ts'
import { assignUniqueIds } from './check-ids.ts'
import { findFixedChecks } from './check-trend.ts'
import type { EvaluationContext } from './context.ts'
import type { DerivedFindings } from './derive-findings.ts'
import { listResultLines } from './drift/check-sets.ts'
import { buildExpectedChangeNotes } from './drift/expected-changes.ts'
import { createEvaluatedCheck, type EvaluatedCheck } from './evaluated-check.ts'
import { selectAcceptedDatasets } from './files/baseline.ts'
import { buildHistoryUpdate, type HistoryUpdate } from './history-update.ts'
import { detectPolicyRelaxation } from './policy-relaxation.ts'
import type { PreparedEvidence } from './prepare.ts'
import { buildChangeSummary } from './pull-request/change-summary.ts'
import { buildRatchetNotes } from './ratchet-update.ts'
import { buildReport } from './report.ts'

/** The output of each step of `evaluatePolicy`, from which the report and the history update are built. */
interface Evaluation {
  prepared: PreparedEvidence
  context: EvaluationContext
  derived: DerivedFindings
  evaluatedChecks: EvaluatedCheck[]
  evidenceBlockers: Check[]
  notes: string[]
}

export interface EvaluationResult {
  report: Report
  /** The input for updating the history and the ratchet file. */
  historyUpdate: HistoryUpdate
  /** The input of `addEvidenceBlockers`. */
  evaluation: Evaluation
}

function buildEvaluationReport(
  { prepared, context, derived, evaluatedChecks, evidenceBlockers, notes }: Evaluation,
  historyUpdate: HistoryUpdate
): Report {
  const { evidence, validatedEvidence, runs, checks, reportedDatasets, runMeasurements } = prepared
  const { settings, policy, baseline, isPartialRun, renames } = context
  const relaxationNotes = detectPolicyRelaxation(historyUpdate, evaluatedChecks, evidenceBlockers, context)
  // `aggregates` is computed on first access, so it is read only if there are ratchet entries.
  const ratchetNotes =
    policy.ratchet.length > 0
      ? buildRatchetNotes(policy.ratchet, historyUpdate.aggregates, isPartialRun, renames)
      : []
  const expectedChangeNotes = buildExpectedChangeNotes(derived.appliedEntries, historyUpdate, context)
  const reportedChecks = withholdCaseDigests(evaluatedChecks, context).concat(
    assignUniqueIds(evidenceBlockers).map(createEvaluatedCheck)
  )
  return buildReport(reportedChecks, {
    datasets: reportedDatasets,
    sources: validatedEvidence.sources,
    notes: [validatedEvidence.notes, notes, expectedChangeNotes, ratchetNotes, relaxationNotes].flat(),
    fixed: baseline && findFixedChecks(historyUpdate.aggregates, context),
    pull_request: buildChangeSummary(runs, evaluatedChecks, runMeasurements.datasets, context),
    override: settings.override,
    trends: derived.trends,
    has_policy: policy.hasFile ?? false,
    result_lines: listResultLines(evidence),
    own_ratchets: checks.filter(({ ratchet }) => ratchet).map(({ check_id }) => check_id),
    evidence_notes: validatedEvidence.notes,
    relaxation_notes: relaxationNotes
  })
}

export function buildEvaluationResult(evaluation: Evaluation): EvaluationResult {
  const { prepared, context, derived, evaluatedChecks } = evaluation
  const evidenceBlockers = evaluation.evidenceBlockers.toSorted((a, b) => compareText(a.message, b.message))
  const historyUpdate = buildHistoryUpdate(
    {
      evidence: prepared.evidence,
      validatedEvidence: prepared.validatedEvidence,
      evidenceBlockers,
      evaluatedChecks,
      datasets: selectAcceptedDatasets(prepared.runMeasurements, evaluatedChecks, context),
      getCheckSet: derived.getCheckSet
    },
    context
  )
  const report = buildEvaluationReport({ ...evaluation, evidenceBlockers }, historyUpdate)
  return { report, historyUpdate, evaluation }
}
