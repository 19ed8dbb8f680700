import type { NotificationState, NotifiedCheck } from '../model/alerts.ts'
import type { State } from '../model/state.ts'
import type { InternTables } from './intern-tables.ts'

type EncodedNotificationState = NonNullable<State['alerts']>

type StateEntries<Checks> = Record<string, { checks: Checks } | { checks: Checks }[] | undefined>

/** Converts the `checks` of each message and incident, and keeps every other field. */
function mapChecks<From, To>(state: StateEntries<From>, convert: (checks: From) => To): StateEntries<To> {
  const mapEntry = (entry: { checks: From }): { checks: To } => ({ ...entry, checks: convert(entry.checks) })
  return Object.fromEntries(
    Object.entries(state).map(([key, value]) => [
      key,
      Array.isArray(value) ? value.map(mapEntry) : value && mapEntry(value)
    ])
  )
}

export const collectNotifiedCheckIds = (state: NotificationState = {}): Set<string> =>
  new Set(
    Object.values(state)
      .flat()
      .flatMap((entry) => entry?.checks ?? [])
      .map(({ id }) => id)
  )

export function encodeNotificationState(
  state: NotificationState,
  { words, lists }: InternTables
): EncodedNotificationState {
  const encodeChecks = (checks: NotifiedCheck[]): number =>
    lists.internValue(
      checks.flatMap(({ id, category, owner, evidence }) => [
        words.internValue(id),
        words.internValue(category),
        words.internValue(owner),
        evidence ? 1 : 0
      ])
    )
  // `incidents` is written last, so the output does not depend on the order in which keys were added.
  const { incidents, ...messages } = state
  return mapChecks({ ...messages, incidents }, encodeChecks)
}

export function decodeNotificationState(
  state: EncodedNotificationState,
  { words, lists }: InternTables
): NotificationState {
  const decodeChecks = (listIndex: number): NotifiedCheck[] => {
    const fields = lists.getValue(listIndex) ?? []
    const checks: NotifiedCheck[] = []
    for (let index = 0; index < fields.length; index += 4) {
      checks.push({
        id: words.getValue(fields[index]) ?? '',
        category: words.getValue(fields[index + 1]) as NotifiedCheck['category'],
        owner: words.getValue(fields[index + 2]),
        evidence: fields[index + 3] === 1 || undefined
      })
    }
    return checks
  }
  return mapChecks(state as StateEntries<number>, decodeChecks) as NotificationState
}
