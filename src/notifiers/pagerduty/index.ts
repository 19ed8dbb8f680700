import type { Incident } from '../../model/alerts.ts'
import type { Notifier } from '../../model/notifier.ts'
import type { Policy } from '../../model/policy.ts'
import { KEY_OPTION, URL_OPTION } from './options.ts'

const listKeyVariables = ({ owners = {} }: Policy): string[] =>
  Object.values(owners).flatMap(({ pagerduty_key_env }) => pagerduty_key_env ?? [])

export const pagerDutyNotifier: Notifier<Incident[]> = {
  name: 'PagerDuty',
  stateKey: 'incidents',
  options: [KEY_OPTION, URL_OPTION],
  listSecretVariables: listKeyVariables,
  isConfigured: ({ options }, policy) =>
    Boolean(options[KEY_OPTION.input]) || listKeyVariables(policy).length > 0,
  sendNotification: async (context, previousIncidents = []) =>
    (await import('./send.ts')).syncPagerDutyIncidents(
      context,
      previousIncidents,
      pagerDutyNotifier.isConfigured(context.config, context.policy)
    )
}
