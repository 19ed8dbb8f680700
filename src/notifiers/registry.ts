import type { Notifier, NotifierOption } from '../model/notifier.ts'
import { pagerDutyNotifier } from './pagerduty/index.ts'
import { slackNotifier } from './slack/index.ts'
import { teamsNotifier } from './teams/index.ts'
import { ticketsNotifier } from './tickets/index.ts'
import { webhookNotifier } from './webhook/index.ts'

/** Warnings are reported, and state is stored, in this order. */
export const NOTIFIERS: readonly Notifier[] = [
  slackNotifier,
  teamsNotifier,
  webhookNotifier,
  pagerDutyNotifier,
  ticketsNotifier
]

export const NOTIFIER_OPTIONS = NOTIFIERS.flatMap(({ options }) => options)

/** Builds `NotificationConfig.options` by calling `readValue` for each option of each notifier. */
export const readNotifierOptions = (
  readValue: (option: NotifierOption) => string | undefined
): Record<string, string | undefined> =>
  Object.fromEntries(NOTIFIER_OPTIONS.map((option) => [option.input, readValue(option)]))
