import type { Incident, NotifiedCheck } from '../../model/alerts.ts'
import type { AlertContext, Failure } from '../../model/notifier.ts'
import { toNotifiedCheck } from '../alert-context.ts'
import { createDedupKey, getRouteId, resolveRoutes } from './routes.ts'

export interface Trigger {
  /** The state to store after PagerDuty accepts the event. */
  incident: Incident
  blockers: Failure[]
}

export interface IncidentPlan {
  /** Every open incident, without the checks that have passed. */
  open: Incident[]
  triggers: Trigger[]
  resolves: Incident[]
  /** Open incidents whose checks no longer block, but have not passed. */
  pending: Incident[]
}

export function planIncidents(
  context: AlertContext,
  previousIncidents: Incident[],
  isVariableSet: (name: string) => boolean
): IncidentPlan {
  const { failures, now } = context
  const senderId = context.config.sender.id
  const blockers = [...failures.values()].filter(({ category }) => category === 'blockers')
  const hasEvidenceBlocker = blockers.some(({ evidence }) => evidence)
  const isBlocking = ({ id, evidence }: NotifiedCheck): boolean =>
    evidence ? hasEvidenceBlocker : failures.get(id)?.category === 'blockers'

  const open = previousIncidents.flatMap((incident) => {
    const unfixed = incident.checks.filter((check) => !context.isFixed(check))
    const checks = unfixed.filter((check) => !context.isExpired(check))
    // A deleted check is not a fix: the incident is dropped from the state and must be resolved manually.
    return unfixed.length > 0 && checks.length === 0 ? [] : { ...incident, checks }
  })
  // A trigger on an open incident notifies nobody, so a new blocker must not reuse the key of a pending incident.
  const recorded = open.filter(({ assumed }) => !assumed)
  const activeIncidents = recorded.filter(({ checks }) => checks.some(isBlocking))
  const usedKeys = new Set(recorded.map(({ dedup_key }) => dedup_key))

  const routed = blockers.flatMap((blocker) =>
    resolveRoutes(blocker, context, isVariableSet).map((route) => ({ route, blocker }))
  )
  const triggers = [...Map.groupBy(routed, ({ route }) => getRouteId(route))].flatMap(([id, group]) => {
    const route = group[0]?.route ?? {}
    const routeBlockers = [...new Set(group.map(({ blocker }) => blocker))]
    const existing = activeIncidents.find((incident) => getRouteId(incident) === id)
    const checks = new Map(existing?.checks.map((check) => [check.id, check]))
    if (existing && routeBlockers.every(({ id }) => checks.has(id)) && context.isThrottled(existing.sent))
      return []
    for (const blocker of routeBlockers) checks.set(blocker.id, toNotifiedCheck(blocker))
    const dedup_key = existing?.dedup_key ?? createDedupKey(senderId, route, usedKeys)
    return {
      incident: { dedup_key, ...route, sent: now, checks: [...checks.values()] },
      blockers: routeBlockers
    }
  })
  const triggeredKeys = new Set(triggers.map(({ incident }) => incident.dedup_key))
  return {
    open,
    triggers,
    resolves: open.filter(({ checks, dedup_key }) => checks.length === 0 && !triggeredKeys.has(dedup_key)),
    pending: recorded.filter((incident) => incident.checks.length > 0 && !activeIncidents.includes(incident))
  }
}
