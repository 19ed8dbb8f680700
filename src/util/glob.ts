export const isGlob = (pattern: string): boolean => /[*?]/.test(pattern)

/**
 * Returns a case-insensitive matcher for any of `patterns`. Only * and ? are wildcards, because check names contain
 * brackets, dots and slashes, which are special in a path glob.
 */
export function compileGlob(patterns: string | readonly string[]): RegExp {
  const sources = [patterns].flat().map((pattern) =>
    pattern
      .replace(/[$()+.[\\\]^{|}]/g, '\\$&')
      .replaceAll('?', '.')
      .replace(/\*+/g, '.*')
  )
  return new RegExp(`^(?:${sources.join('|')})$`, 'is')
}

function findLowerBound(sorted: string[], text: string): number {
  let [low, high] = [0, sorted.length]
  while (low < high) {
    const middle = (low + high) >>> 1
    if ((sorted[middle] as string) < text) low = middle + 1
    else high = middle
  }
  return low
}

/** Returns the names in `sorted` that match `pattern`, by binary search on its literal prefix. Both are in lower case. */
export function matchSortedNames(pattern: string, sorted: string[]): string[] {
  const [prefix = ''] = pattern.split(/[*?]/)
  const glob = pattern === `${prefix}*` ? undefined : compileGlob(pattern)
  const matches: string[] = []
  for (let index = findLowerBound(sorted, prefix); sorted[index]?.startsWith(prefix); index++)
    if (glob?.test(sorted[index] as string) ?? true) matches.push(sorted[index] as string)
  return matches
}
