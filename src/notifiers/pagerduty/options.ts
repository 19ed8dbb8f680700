import type { NotifierOption } from '../../model/notifier.ts'

export const KEY_OPTION: NotifierOption = {
  input: 'pagerduty-key',
  variable: 'DQ_GATE_PAGERDUTY_KEY',
  isSecret: true,
  description: 'A PagerDuty Events API v2 integration key'
}

export const URL_OPTION: NotifierOption = {
  input: 'pagerduty-url',
  variable: 'DQ_GATE_PAGERDUTY_URL',
  isSecret: true,
  description: "Replaces PagerDuty's default Events API URL"
}
