import type { NotificationState, NotificationStateUpdater, NotifierState } from '../model/alerts.ts'
import type { AlertContext, Diagnostics, Notifier, NotifierResult } from '../model/notifier.ts'
import { getErrorMessage } from '../util/errors.ts'
import { sortUnique } from '../util/format.ts'
import { type AlertInput, buildAlertContext } from './alert-context.ts'

export interface DispatchResult extends Required<Diagnostics> {
  updateState?: NotificationStateUpdater
}

/** An error in one notifier must not discard the state of the others, which would repeat their notifications. */
async function runNotifier(
  notifier: Notifier,
  context: AlertContext
): Promise<NotifierResult<NotifierState>> {
  const { name, stateKey } = notifier
  try {
    return await notifier.sendNotification(
      context,
      stateKey ? context.baseline?.alerts?.[stateKey] : undefined
    )
  } catch (error) {
    return { warnings: [`Could not notify ${name}: ${getErrorMessage(error)}`] }
  }
}

/** Runs `notifiers` concurrently, so that the timeouts of unavailable services overlap. */
export async function runNotifiers(
  notifiers: readonly Notifier[],
  input: AlertInput
): Promise<DispatchResult> {
  const context = buildAlertContext(input)
  const results = await Promise.all(notifiers.map((notifier) => runNotifier(notifier, context)))
  return {
    notes: sortUnique(results.flatMap(({ notes = [] }) => notes)),
    warnings: results.flatMap(({ warnings = [] }) => warnings),
    updateState(latest) {
      const state: NotificationState = { ...latest }
      for (const [index, { stateKey }] of notifiers.entries()) {
        const result = results[index]
        if (stateKey && result?.updateState) state[stateKey] = result.updateState(state[stateKey])
      }
      return state
    }
  }
}
