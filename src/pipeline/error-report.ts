import { loadPolicy } from '../config/load-policy.ts'
import type { Options } from '../config/options.ts'
import { buildErrorReport } from '../evaluation/report.ts'
import type { CiContext } from '../model/platform.ts'
import { EMPTY_POLICY } from '../model/policy.ts'
import type { Report } from '../model/report.ts'
import { ConfigError } from '../model/settings.ts'
import { hasNotifier, sendNotifications } from '../notifiers/index.ts'
import { getErrorMessage } from '../util/errors.ts'
import { isHistoryWritable, NO_HISTORY, openHistory, saveHistory } from './history.ts'
import type { RunPermissions } from './permissions.ts'

/** Scheduled runs are unattended, so an error report is sent too. An invalid policy is treated as empty. */
async function sendErrorNotifications(
  report: Report,
  options: Options,
  context: CiContext,
  { canNotify, canSaveHistory }: RunPermissions
): Promise<string[]> {
  const policy = await loadPolicy(options.config, context.cwd).catch(() => EMPTY_POLICY)
  const history =
    canNotify && hasNotifier(policy, context)
      ? await openHistory(options.state?.trim(), false, context)
      : NO_HISTORY
  const { notes, updateState } = await sendNotifications(
    {
      report,
      policy,
      baseline: history.baseline,
      canSaveState: isHistoryWritable(history),
      canNotify,
      historyGap: history.gap
    },
    context
  )
  const saveNotes = canSaveHistory
    ? (await saveHistory(history, { updateNotificationState: updateState }, context)).notes
    : []
  return [...notes, ...saveNotes]
}

/** Converts a `ConfigError` or an unexpected error to a no-go report. */
export async function handleRunError(
  error: unknown,
  options: Options,
  context: CiContext,
  permissions: RunPermissions
): Promise<{ report: Report; exitCode: 2 }> {
  const errorReport =
    error instanceof ConfigError
      ? buildErrorReport('bad settings', error.details)
      : buildErrorReport('gate failed', [
          { message: `The gate failed: ${getErrorMessage(error)}. Please report this as a dq-gate bug.` }
        ])
  const report = { ...errorReport, commit: context.commit }
  const notes = await sendErrorNotifications(report, options, context, permissions).catch(
    (notificationError) => [`Could not send the alerts: ${getErrorMessage(notificationError)}`]
  )
  return { report: { ...report, notes }, exitCode: 2 }
}
