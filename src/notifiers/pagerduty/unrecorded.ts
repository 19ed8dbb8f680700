import { getBaseId } from '../../evaluation/check-ids.ts'
import type { Incident, NotifiedCheck } from '../../model/alerts.ts'
import type { Check } from '../../model/check.ts'
import type { AlertContext } from '../../model/notifier.ts'
import { createDedupKey, getRouteId, resolveRoutes, type Route } from './routes.ts'

/** True if an earlier run or attempt may have opened incidents that the history does not record. */
export async function hasUnsavedRun(context: AlertContext): Promise<boolean> {
  const { baseline, isRerun, canSaveState, historyGap, runId = 0 } = context
  if (!canSaveState) return false
  // Re-running all jobs deletes the previous attempt's history artifact.
  if (isRerun && (baseline?.runId ?? 0) < runId) return true
  return (await historyGap?.detect()) ?? false
}

const toAwaitedCheck = (check: Check): NotifiedCheck => ({
  id: getBaseId(check),
  category: 'blockers',
  owner: check.owner,
  evidence: check.kind === 'evidence' || undefined
})

/**
 * Returns an `assumed` incident for each route that has no open one. Its `checks` are those that may have opened
 * it and have not passed. PagerDuty ignores a resolve event for a `dedup_key` that is not open.
 */
export function assumeIncidents(
  context: AlertContext,
  openIncidents: Incident[],
  isVariableSet: (name: string) => boolean
): Incident[] {
  const { report, policy, config, now } = context
  const evidenceBlockers = report.blockers.filter(({ kind }) => kind === 'evidence')
  const tolerated = [...report.warnings, ...report.ratcheted].filter(
    ({ history }) => history?.trend !== 'same'
  )
  const groupByRoute = <Item extends { owner?: string }>(
    items: Item[]
  ): Map<string, { route: Route; item: Item }[]> =>
    Map.groupBy(
      items.flatMap((item) => resolveRoutes(item, context, isVariableSet).map((route) => ({ route, item }))),
      ({ route }) => getRouteId(route)
    )
  const awaited = [...report.blockers, ...report.overridden, ...report.skipped, ...tolerated]
  const awaitedByRoute = groupByRoute(awaited)
  // An evidence blocker has no owner, and may hide the checks of any owner.
  const hiddenOwners = Object.keys((evidenceBlockers.length > 0 && policy.owners) || {}).map((owner) => ({
    owner
  }))
  const routes = groupByRoute<{ owner?: string }>([{}, ...hiddenOwners, ...awaited, ...report.passed])
  const usedKeys = new Set(openIncidents.flatMap(({ assumed, dedup_key }) => (assumed ? [] : dedup_key)))
  const openRouteIds = new Set(openIncidents.filter(({ assumed }) => assumed).map(getRouteId))

  return [...routes].flatMap(([routeId, [{ route = {} } = {}]]) => {
    if (openRouteIds.has(routeId)) return []
    const checks = new Set([
      ...evidenceBlockers,
      ...(awaitedByRoute.get(routeId) ?? []).map(({ item }) => item)
    ])
    const dedup_key = createDedupKey(config.sender.id, route, usedKeys)
    return { dedup_key, ...route, sent: now, assumed: true, checks: [...checks].map(toAwaitedCheck) }
  })
}
