import { createMessageNotifier } from '../messages/notifier.ts'

export const webhookNotifier = createMessageNotifier({
  name: 'the webhook',
  stateKey: 'webhook',
  urlOption: {
    input: 'webhook-url',
    variable: 'DQ_GATE_WEBHOOK_URL',
    isSecret: true,
    description: 'A URL that receives each alert as JSON'
  },
  hintByStatus: {},
  loadRenderer: async () => (await import('./render.ts')).renderWebhookBody
})
