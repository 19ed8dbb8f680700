import type { Incident } from '../../model/alerts.ts'
import type { AlertContext, NotifierResult } from '../../model/notifier.ts'
import { formatCount, formatList } from '../../util/format.ts'
import { type Endpoint, postJson } from '../http.ts'
import { readVariable } from '../variables.ts'
import { KEY_OPTION, URL_OPTION } from './options.ts'
import { planIncidents, type Trigger } from './plan.ts'
import { renderTriggerEvent } from './render.ts'
import type { Route } from './routes.ts'
import { assumeIncidents, hasUnsavedRun } from './unrecorded.ts'

const EVENTS_API_URL = 'https://events.pagerduty.com/v2/enqueue'
const INVALID_KEY_HINT =
  'Check that the key is the 32-character integration key of an Events API v2 integration'
const NO_STATE_NOTE = 'This run saves no history, so no later run can resolve its PagerDuty incidents.'

const formatIncidentName = ({ owner }: Route): string =>
  `PagerDuty incident${owner === undefined ? '' : ` for ${owner}`}`

function formatPendingNote(incident: Incident): string {
  const checkIds = incident.checks.map(({ id }) => id)
  const condition = formatCount(checkIds.length, 'check passes', 'checks pass')
  return `The ${formatIncidentName(incident)} stays open until ${condition}: ${formatList(checkIds, 3)}.`
}

/** False if no later run can detect that this one saved no history. */
function recordGap({ historyGap }: AlertContext): boolean {
  try {
    historyGap?.record?.()
    return historyGap !== undefined
  } catch {
    return false
  }
}

export async function syncPagerDutyIncidents(
  context: AlertContext,
  previousIncidents: Incident[],
  isConfigured: boolean
): Promise<NotifierResult<Incident[]>> {
  const { config, policy, report } = context
  const defaultKey = config.options[KEY_OPTION.input]
  const endpoint: Endpoint = {
    url: config.options[URL_OPTION.input] || EVENTS_API_URL,
    optionName: URL_OPTION.input,
    hintByStatus: { 400: INVALID_KEY_HINT }
  }
  const getRoutingKey = ({ key_env }: Route): string | undefined =>
    key_env ? readVariable(config, key_env) : defaultKey
  const isVariableSet = (name: string): boolean => readVariable(config, name) !== undefined
  const plan = planIncidents(context, previousIncidents, isVariableSet)
  const openIncidents = new Map(plan.open.map((incident) => [incident.dedup_key, incident]))
  const notes = plan.pending.map(formatPendingNote)
  const warnings: string[] = []

  /** Resolves to true if PagerDuty accepted the event. */
  const sendEvent = async (incident: Incident, event_action: string, fields?: object): Promise<boolean> => {
    const event = { routing_key: getRoutingKey(incident), event_action, dedup_key: incident.dedup_key }
    const errorMessage = await postJson(endpoint, { ...event, ...fields }, context)
    if (errorMessage)
      warnings.push(`Could not ${event_action} the ${formatIncidentName(incident)}: ${errorMessage}.`)
    return !errorMessage
  }
  const triggerIncident = async ({ incident, blockers }: Trigger): Promise<void> => {
    const variable = policy.owners?.[incident.owner ?? '']?.pagerduty_key_env
    if (variable && !incident.key_env) {
      const consequence = defaultKey ? `is paged through ${KEY_OPTION.input}` : 'is not paged'
      warnings.push(`${incident.owner} ${consequence}, as the variable ${variable} is not set.`)
    }
    if (!getRoutingKey(incident)) return
    const records = blockers.flatMap(({ records }) => records)
    const fields = renderTriggerEvent(records, incident.owner, report, config.sender)
    if (!(await sendEvent(incident, 'trigger', fields))) return
    openIncidents.set(incident.dedup_key, incident)
    if (!context.canSaveState && !recordGap(context)) notes.push(NO_STATE_NOTE)
  }
  const resolveIncident = async (incident: Incident): Promise<void> => {
    if (!getRoutingKey(incident)) {
      const keyName = incident.key_env ?? KEY_OPTION.input
      notes.push(`The ${formatIncidentName(incident)} cannot be resolved until a run has ${keyName} set.`)
    } else if (await sendEvent(incident, 'resolve')) openIncidents.delete(incident.dedup_key)
  }
  await Promise.all([...plan.triggers.map(triggerIncident), ...plan.resolves.map(resolveIncident)])

  // Last, since detecting a gap may call an unavailable service, which must not delay a page.
  if (isConfigured && (await hasUnsavedRun(context))) {
    const knownIncidents = [
      ...openIncidents.values(),
      ...plan.resolves,
      ...plan.triggers.map(({ incident }) => incident)
    ]
    const assumedIncidents = assumeIncidents(context, knownIncidents, isVariableSet).filter(getRoutingKey)
    for (const incident of assumedIncidents) openIncidents.set(incident.dedup_key, incident)
    await Promise.all(assumedIncidents.filter(({ checks }) => checks.length === 0).map(resolveIncident))
  }

  const knownKeys = new Set([...previousIncidents.map(({ dedup_key }) => dedup_key), ...openIncidents.keys()])
  return {
    notes,
    warnings: warnings.sort(),
    // Incidents that a concurrent run opened are kept.
    updateState: (latest = []) => [
      ...latest.filter(({ dedup_key }) => !knownKeys.has(dedup_key)),
      ...openIncidents.values()
    ]
  }
}
