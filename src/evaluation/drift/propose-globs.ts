/** Returns the prefixes of `id` that end in a separator, shortest first. */
const listPrefixes = (id: string): string[] =>
  Array.from(id.matchAll(/[._/: -]+/g), ({ 0: separator, index }) => id.slice(0, index + separator.length))

const findCommonPrefix = (ids: string[]): string =>
  listPrefixes(ids[0] ?? '').findLast((prefix) => ids.every((id) => id.startsWith(prefix))) ?? ''

/** A glob has no escape character, so a literal `*` is matched by `?`. */
const quoteGlob = (text: string): string => text.replaceAll('*', '?')

const createCommonGlob = (ids: string[]): string =>
  ids.length === 1 ? quoteGlob(ids.join()) : `${quoteGlob(findCommonPrefix(ids))}*`

/** Returns globs that match all `absentIds` and none of `presentIds`. A glob ignores letter case. */
export function proposeGlobs(absentIds: string[], presentIds: string[]): string[] {
  const presentPrefixes = new Set(presentIds.flatMap((id) => listPrefixes(id.toLowerCase())))
  const groups = Map.groupBy(
    absentIds,
    (id) => listPrefixes(id).find((prefix) => !presentPrefixes.has(prefix.toLowerCase())) ?? id
  )
  return Array.from(groups.values(), createCommonGlob).sort()
}
