import type { Notifier } from '../../model/notifier.ts'

/**
 * The platform provides the issue tracker when its `tickets` input is true. The issues hold their own state, so
 * losing the history loses no ticket.
 */
export const ticketsNotifier: Notifier = {
  name: 'the issue tracker',
  options: [],
  isConfigured: ({ issueTracker }) => issueTracker !== undefined,
  async sendNotification(context) {
    const { issueTracker } = context.config
    if (!issueTracker || !context.evaluatedCheckIds) return {}
    return (await import('./send.ts')).syncTickets(context, issueTracker)
  }
}
