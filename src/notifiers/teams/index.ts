import { createMessageNotifier } from '../messages/notifier.ts'

const ACCESS_HINT =
  'Allow "Anyone" to trigger the workflow, and set teams-webhook to its whole URL, including the sig parameter'
const REMOVED_HINT = 'Check that the workflow exists and is turned on, and set teams-webhook to its URL'

export const teamsNotifier = createMessageNotifier({
  name: 'Teams',
  stateKey: 'teams',
  urlOption: {
    input: 'teams-webhook',
    variable: 'DQ_GATE_TEAMS_WEBHOOK',
    isSecret: true,
    description: 'The URL of a Microsoft Teams Workflows webhook'
  },
  hintByStatus: { 400: REMOVED_HINT, 401: ACCESS_HINT, 403: ACCESS_HINT, 404: REMOVED_HINT },
  loadRenderer: async () => (await import('./render.ts')).renderTeamsMessage
})
