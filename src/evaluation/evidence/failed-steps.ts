import type { Check } from '../../model/check.ts'
import type { EngineTraitsById } from '../../model/engine-traits.ts'
import type { EngineRun, EvidenceError, SourcedRun, UnverifiedStep } from '../../model/evidence.ts'
import { getLastOutcome, type History } from '../../model/history.ts'
import { formatCount, formatList } from '../../util/format.ts'
import { getBaseId } from '../check-ids.ts'
import type { EvaluatedCheck } from '../evaluated-check.ts'
import { createEvidenceBlocker } from '../finding.ts'
import { canExplainFailure, detectCrash } from './exit-codes.ts'

/** A `results` line with a failed outcome, or a failed `run` command, that has results. */
export interface FailedStep {
  subject: string
  exitCode?: number
  runs: EngineRun[]
  /** `file`: the line names one file. `directory`: it names the directory that directly contains all results. */
  scope?: 'file' | 'directory'
}

const STEP_FAILED_ERROR: EvidenceError = {
  code: 'step failed',
  message:
    "The step outcome is failure, but no check in its results failed: the engine crashed, or the results are from an earlier run. See the step's log."
}
const NO_PROOF_REASON = 'a directory, JSON Lines or a log does not show that the engine finished'

/** Returns an error if the step crashed, or if no result explains its failure. */
export function validateFailedStep(
  { exitCode, runs }: FailedStep,
  engineTraits: EngineTraitsById
): EvidenceError | undefined {
  const crashError = exitCode === undefined ? undefined : detectCrash(exitCode, runs, engineTraits)
  if (crashError) return crashError
  return runs.some((run) => canExplainFailure(run, exitCode, engineTraits)) ? undefined : STEP_FAILED_ERROR
}

/** Returns undefined if the exit code or the results themselves show that the results are complete. */
export function verifyCompleteness({
  subject,
  exitCode,
  runs,
  scope
}: FailedStep): UnverifiedStep | undefined {
  const states = runs.map(({ completeness }) => completeness)
  const incomplete = states.find((completeness) => completeness?.is === 'incomplete')
  if (incomplete) return { subject, reason: incomplete.reason, is_incomplete: true }
  if (exitCode !== undefined) return undefined
  const unknown = states.find((completeness) => completeness?.is === 'unknown')
  if (unknown) return { subject, reason: unknown.reason }
  const isShownComplete = runs.every(({ completeness, isWholeDocument }) =>
    completeness ? scope : scope === 'file' && isWholeDocument
  )
  return isShownComplete ? undefined : { subject, reason: NO_PROOF_REASON }
}

/**
 * Returns the checks of `baseline` that the engines of `stepChecks` no longer report. Returns undefined if the
 * baseline has no pass of the step: failures are stored even from an incomplete run, so they prove nothing.
 */
function findMissingBaselineIds(
  stepChecks: Check[],
  reportedIds: Set<string>,
  baseline: History | undefined
): string[] | undefined {
  if (!baseline || stepChecks.every(({ check_id }) => baseline.checks.get(check_id)?.passedAt === undefined))
    return undefined
  const engines = new Set(stepChecks.map(({ engine }) => engine))
  return [...baseline.checks.values()]
    .filter((stored) => engines.has(stored.engine) && stored.kind !== 'execution' && getLastOutcome(stored))
    .map(({ check_id }) => check_id)
    .filter((checkId) => !reportedIds.has(checkId))
}

function formatUnverifiedMessage(
  { reason, is_incomplete }: UnverifiedStep,
  missingIds: string[] = []
): string {
  if (is_incomplete) return `The step failed before it finished: ${reason}. See its log, and rerun it.`
  const absence =
    missingIds.length > 0
      ? ` The results lack ${formatCount(missingIds.length, 'check')} of the history: ${formatList(missingIds, 3)}.`
      : ''
  return `The step failed and nothing in its results blocks, but ${reason}.${absence} Start the engine with "run", or give its exit code instead of "failure" on the results line.`
}

/** Returns a blocker for each failed step whose results contain no blocker and are not shown to be complete. */
export function findIncompleteSteps(
  runs: SourcedRun[],
  evaluatedChecks: EvaluatedCheck[],
  baseline: History | undefined
): Check[] {
  const unverifiedRuns = runs.flatMap(({ unverifiedStep, ...sourcedRun }) =>
    unverifiedStep ? { ...sourcedRun, step: unverifiedStep } : []
  )
  if (unverifiedRuns.length === 0) return []
  const reportedIds = new Set(evaluatedChecks.map(({ check }) => getBaseId(check)))
  const blockingFiles = new Set(
    evaluatedChecks.filter(({ category }) => category === 'blockers').map(({ check }) => check.source)
  )
  const runsByStep = Map.groupBy(unverifiedRuns, ({ step, via }) => JSON.stringify([via?.file, step]))
  return [...runsByStep.values()].flatMap((stepRuns) => {
    if (stepRuns.some(({ file }) => blockingFiles.has(file))) return []
    const [{ step }] = stepRuns as [(typeof stepRuns)[number]]
    const stepChecks = stepRuns.flatMap(({ run }) => run.checks)
    const missingIds = findMissingBaselineIds(stepChecks, reportedIds, baseline)
    if (!step.is_incomplete && missingIds?.length === 0) return []
    const message = formatUnverifiedMessage(step, missingIds)
    return createEvidenceBlocker(step.subject, { code: 'incomplete step', message })
  })
}
