import type { PolicyFiles } from '../config/load-policy.ts'
import type { EvaluationInput } from '../evaluation/context.ts'
import type { Check } from '../model/check.ts'
import { type Evidence, getMeasuredFiles } from '../model/evidence.ts'
import type { CiContext } from '../model/platform.ts'
import { readEvidence } from '../readers/read-evidence.ts'
import type { CommandStepResult } from './command-step.ts'
import { type DataFiles, openDataFiles } from './data-files.ts'
import { needsHistory } from './history-requirement.ts'
import { type HistorySession, NO_HISTORY, openHistory, validateHistory } from './history.ts'
import type { RunPermissions } from './permissions.ts'
import { addRepositoryInputs } from './repository.ts'
import type { RunConfig } from './run-config.ts'

export interface RunInputs {
  policyFiles: PolicyFiles
  evidence: Evidence
  evaluationInput: EvaluationInput
  /** The caller must publish or close them, which removes their snapshots. */
  dataFiles: DataFiles
  history: HistorySession
  /** Not empty if the policy requires a history that could not be loaded, or cannot be saved. */
  historyBlockers: Check[]
  notes: string[]
}

/** Reads the history, the result files and the data files, and compares them with the base commit. */
export async function loadInputs(
  { options, policyFiles, policy, settings, repository, parseOptions, earlyScan }: RunConfig,
  { commandResults, now }: CommandStepResult,
  context: CiContext,
  permissions: RunPermissions
): Promise<RunInputs> {
  const { cwd, isPullRequest = false, isFollowUpRun } = context
  const isHistoryRequired = needsHistory(policy, settings)
  const session = settings.shard ? NO_HISTORY : await openHistory(settings.state, isHistoryRequired, context)

  const results =
    commandResults ??
    (await readEvidence(settings.results, cwd, parseOptions, { reportFile: context.reportFile, earlyScan }))
  const dataFiles = await openDataFiles(policy, settings, { ...context, ...permissions, now }, results)
  const evidence = { ...dataFiles.addToEvidence(results), currentRun: context.run }

  const { history, historyBlockers, historyNotes } = validateHistory(
    session,
    { isHistoryRequired, policy, files: getMeasuredFiles(evidence) },
    permissions
  )
  const { evaluationInput, notes } = await addRepositoryInputs(repository, {
    policyFiles,
    options,
    context,
    results,
    evidence,
    evaluationInput: { settings, policy, now, isPullRequest, isFollowUpRun, baseline: history.baseline }
  })
  return {
    policyFiles,
    evidence,
    evaluationInput,
    dataFiles,
    history,
    historyBlockers,
    notes: [...historyNotes, ...repository.notes, ...notes]
  }
}
