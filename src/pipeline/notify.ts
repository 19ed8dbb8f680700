import { applyRenames } from '../evaluation/renames.ts'
import type { EvaluationResult } from '../evaluation/result.ts'
import type { CiContext } from '../model/platform.ts'
import type { NotificationInput } from '../notifiers/alert-context.ts'
import { sendNotifications } from '../notifiers/index.ts'
import { isHistoryWritable } from './history.ts'
import type { RunInputs } from './load-inputs.ts'
import type { RunPermissions } from './permissions.ts'

type RunNotification = NotificationInput & Pick<RunPermissions, 'canNotify'>

export function buildNotification(
  { report, historyUpdate }: EvaluationResult,
  { evaluationInput: { policy, settings, baseline }, history }: RunInputs,
  { canNotify }: RunPermissions
): RunNotification {
  return {
    report,
    policy,
    historyUpdate,
    isAdvisory: settings.failOn === 'never',
    baseline: applyRenames(baseline, historyUpdate.renames),
    canSaveState: isHistoryWritable(history),
    canNotify,
    historyGap: history.gap
  }
}

/**
 * Sends `notification` again if a failed history save changed the verdict after it was sent. Tickets do not depend
 * on the verdict, so they are skipped. Resolves to the notes of the delivery.
 */
export async function sendVerdictCorrection(
  notification: RunNotification,
  finalReport: RunNotification['report'],
  context: CiContext
): Promise<string[]> {
  if (finalReport.verdict === notification.report.verdict) return []
  const notifications = context.notifications && { ...context.notifications, issueTracker: undefined }
  const correction = { ...notification, report: finalReport, canSaveState: false }
  return (await sendNotifications(correction, { ...context, notifications })).notes
}
