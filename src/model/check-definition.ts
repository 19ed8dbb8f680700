import { compareText } from '../util/format.ts'
import { computeShortHash } from '../util/hash.ts'
import { isObject } from '../util/json.ts'

/** Serializes `value` so that the order of an object's keys has no effect. */
export const serializeCanonically = (value: unknown): string =>
  JSON.stringify(value, (_, item: unknown) =>
    isObject(item) ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => compareText(a, b))) : item
  )

/**
 * Returns `Check.definition` for the `settings` that are not undefined. Values are hashed, because an engine may
 * have rendered them from a variable. Histories store the result, so the format must not change.
 */
export function encodeDefinition(settings: Record<string, unknown>): string {
  const pairs: string[] = []
  for (const key in settings)
    if (settings[key] !== undefined)
      pairs.push(`${key}=${computeShortHash(serializeCanonically(settings[key]))}`)
  return pairs.sort().join(' ')
}

/** Replaces the dates and times in `text`. An engine's result has them where the check refers to the current time. */
export const maskTimestamps = (text: string): string =>
  text.replace(/\d{4}-\d\d-\d\d(?:[T ][\d:.]+(?:Z|[+-][\d:]+)?)?/g, '<time>')

export const decodeDefinition = (definition: string): Map<string, string> =>
  new Map(Array.from(definition.matchAll(/(\w+)=(\w+)/g), ([, key = '', hash = '']) => [key, hash]))

export interface SettingChange {
  key: string
  type: 'added' | 'changed' | 'removed'
}

/** Returns no change if either definition is unknown. */
export function diffDefinitions(oldDefinition?: string, newDefinition?: string): SettingChange[] {
  if (oldDefinition === undefined || newDefinition === undefined || oldDefinition === newDefinition) return []
  const [oldHashes, newHashes] = [decodeDefinition(oldDefinition), decodeDefinition(newDefinition)]
  return [...new Set([...oldHashes.keys(), ...newHashes.keys()])]
    .filter((key) => oldHashes.get(key) !== newHashes.get(key))
    .sort()
    .map((key) => ({ key, type: !oldHashes.has(key) ? 'added' : newHashes.has(key) ? 'changed' : 'removed' }))
}
