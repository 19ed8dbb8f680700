import type { Options } from '../config/options.ts'
import { tryParseShard } from '../config/shard.ts'
import { addEvidenceBlockers, evaluatePolicy } from '../evaluation/evaluate.ts'
import { prependBlockers } from '../evaluation/report.ts'
import { type Evidence, getEngineRuns } from '../model/evidence.ts'
import type { CiContext } from '../model/platform.ts'
import type { Report } from '../model/report.ts'
import { sendNotifications } from '../notifiers/index.ts'
import { locateFailures } from '../readers/locate-failures.ts'
import { suspendYoungGenerationGrowth } from '../util/young-generation.ts'
import { runCommandStep } from './command-step.ts'
import { handleRunError } from './error-report.ts'
import { saveHistory, NO_HISTORY } from './history.ts'
import { loadInputs } from './load-inputs.ts'
import { buildNotification, sendVerdictCorrection } from './notify.ts'
import { computeRunPermissions, type RunPermissions } from './permissions.ts'
import { loadRunConfig } from './run-config.ts'

export interface RunResult {
  report: Report
  /** 0: go. 1: no-go. 2: no-go because of invalid configuration or an evidence blocker. */
  exitCode: 0 | 1 | 2
}

export interface EntryPoint {
  /** An error in the entry point's own options. It is reported in place of an evaluation. */
  configError?: unknown
  writeReports?: (result: RunResult) => Promise<void>
}

const LARGE_CHECK_COUNT = 100_000

const countChecks = ({ parsedFiles }: Evidence): number =>
  [...parsedFiles.values()].flatMap(getEngineRuns).reduce((count, { checks }) => count + checks.length, 0)

function getExitCode({ blockers }: Report): RunResult['exitCode'] {
  if (blockers.some(({ kind }) => kind === 'evidence')) return 2
  return blockers.length > 0 ? 1 : 0
}

async function runPipeline(
  options: Options,
  context: CiContext,
  permissions: RunPermissions
): Promise<RunResult> {
  const config = await loadRunConfig(options, context)
  const commandStep = await runCommandStep(config, context)
  const inputs = await loadInputs(config, commandStep, context, permissions)
  const { evidence, evaluationInput, dataFiles, historyBlockers } = inputs
  using _suspension = countChecks(evidence) > LARGE_CHECK_COUNT ? suspendYoungGenerationGrowth() : undefined

  const initialResult = evaluatePolicy(evidence, evaluationInput, historyBlockers)

  const publishResult = await dataFiles.publish(initialResult.report)
  const result = addEvidenceBlockers(initialResult, publishResult.blockers)
  await locateFailures(result.report, context.cwd)
  result.report.commit = context.commit

  const notification = buildNotification(result, inputs, permissions)
  const delivery = await sendNotifications(notification, context)

  const history = permissions.canSaveHistory && historyBlockers.length === 0 ? inputs.history : NO_HISTORY
  const evaluation = { historyUpdate: result.historyUpdate, input: evaluationInput }
  const saveResult = await saveHistory(
    history,
    { evaluation, updateNotificationState: delivery.updateState },
    context
  )
  const report = prependBlockers(result.report, saveResult.blockers)
  const correctionNotes = await sendVerdictCorrection(notification, report, context)

  const notes = [publishResult, report, inputs, delivery, saveResult].flatMap(({ notes }) => notes)
  // `fail-on: never` does not cover a failed publish.
  const exitCode = notification.isAdvisory && publishResult.blockers.length === 0 ? 0 : getExitCode(report)
  return { report: { ...report, notes: notes.concat(correctionNotes) }, exitCode }
}

/** Runs every step. An error before `writeReports` does not reject: it becomes a no-go report. */
export async function runGate(
  options: Options,
  context: CiContext,
  { configError, writeReports }: EntryPoint = {}
): Promise<RunResult> {
  const permissions = computeRunPermissions(options, context)
  const handleError = (error: unknown): Promise<RunResult> =>
    handleRunError(error, options, context, permissions)
  const result = await (configError
    ? handleError(configError)
    : runPipeline(options, context, permissions).catch(handleError))
  // Set on an error report too, so that the merging job can show why the shard has no results.
  result.report.shard = tryParseShard(options.shard)
  result.report.run = context.run
  await writeReports?.(result)
  return result
}
