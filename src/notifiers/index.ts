import type { NotificationStateUpdater } from '../model/alerts.ts'
import type { NotificationConfig } from '../model/notifier.ts'
import type { CiContext } from '../model/platform.ts'
import type { Policy } from '../model/policy.ts'
import { getErrorMessage } from '../util/errors.ts'
import type { NotificationInput } from './alert-context.ts'
import type { DispatchResult } from './dispatch.ts'
import { NOTIFIERS } from './registry.ts'
import { readVariable } from './variables.ts'

export interface DeliveryResult {
  notes: string[]
  updateState?: NotificationStateUpdater
}

function maskPolicySecrets(policy: Policy, config: NotificationConfig): void {
  for (const name of NOTIFIERS.flatMap((notifier) => notifier.listSecretVariables?.(policy) ?? [])) {
    const secret = readVariable(config, name)
    if (secret) config.maskSecret?.(secret)
  }
}

/** True if at least one notifier is configured. */
export const hasNotifier = (policy: Policy, { notifications }: CiContext): boolean =>
  notifications !== undefined && NOTIFIERS.some((notifier) => notifier.isConfigured(notifications, policy))

/** Never rejects: a failed delivery is a warning. Secrets are masked even if `canNotify` is false. */
export async function sendNotifications(
  input: NotificationInput & { canNotify: boolean },
  context: CiContext
): Promise<DeliveryResult> {
  const { notifications: config, retryBudget, now, runId, isRerun } = context
  if (!config) return { notes: [] }
  maskPolicySecrets(input.policy, config)
  if (!input.canNotify || !hasNotifier(input.policy, context)) return { notes: [] }

  const { notes, warnings, updateState } = await import('./dispatch.ts')
    .then(({ runNotifiers }) =>
      runNotifiers(NOTIFIERS, { ...input, config, retryBudget, now, runId, isRerun })
    )
    .catch((error): DispatchResult => ({
      notes: [],
      warnings: [`Could not send the alerts: ${getErrorMessage(error)}`]
    }))
  for (const warning of warnings) context.warn?.(warning)
  return { notes: [...warnings, ...notes], updateState }
}
