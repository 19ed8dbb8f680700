import { createMessageNotifier } from '../messages/notifier.ts'

const REMOVED_HINT =
  'The webhook or its channel was removed or is restricted: create a new webhook, and set slack-webhook to its URL'

export const slackNotifier = createMessageNotifier({
  name: 'Slack',
  stateKey: 'slack',
  urlOption: {
    input: 'slack-webhook',
    variable: 'DQ_GATE_SLACK_WEBHOOK',
    isSecret: true,
    description: 'The URL of a Slack incoming webhook'
  },
  hintByStatus: { 403: REMOVED_HINT, 404: REMOVED_HINT, 410: REMOVED_HINT },
  loadRenderer: async () => (await import('./render.ts')).renderSlackMessage
})
