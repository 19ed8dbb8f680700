import type { Incident, NotifiedCheck } from '../../model/alerts.ts'
import type { AlertContext } from '../../model/notifier.ts'
import { computeDigest } from '../../util/hash.ts'

/** The owner to page and the variable with its key. Blockers with no mapped owner share the empty route. */
export type Route = Pick<Incident, 'owner' | 'key_env'>

export const getRouteId = ({ owner, key_env }: Route): string => JSON.stringify([owner, key_env])

/** If an owner's `pagerduty_key_env` variable is not set, its route uses the default key. */
export function resolveRoutes(
  check: Pick<NotifiedCheck, 'owner'>,
  context: AlertContext,
  isVariableSet: (name: string) => boolean
): Route[] {
  const routes = context.resolveOwners(check).map(({ name, pagerduty_key_env: variable }) => ({
    owner: name,
    key_env: variable && isVariableSet(variable) ? variable : undefined
  }))
  return routes.length > 0 ? routes : [{}]
}

export function createDedupKey(senderId: string, { owner }: Route, usedKeys: Set<string>): string {
  const baseKey = `dq-gate-${computeDigest(JSON.stringify([senderId, owner]))}`
  let key = baseKey
  for (let serial = 2; usedKeys.has(key); serial++) key = `${baseKey}-${serial}`
  return key
}
