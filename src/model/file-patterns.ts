import type { FilePolicy } from './files.ts'

/** In `publish` and `quarantine`, it is replaced by the name of the checked file. */
export const FILENAME_PLACEHOLDER = '{filename}'

const GLOB_SYNTAX = /[*?]|\[[^\]]+\]|\{[^}]*,[^}]*\}/

export const isPathGlob = (path: string): boolean => GLOB_SYNTAX.test(path)

const splitPath = (path: string): string[] => path.split(/[\\/]/)

export const expandFilename = (template: string, sourcePath: string): string =>
  template.replaceAll(FILENAME_PLACEHOLDER, () => splitPath(sourcePath).at(-1) ?? '')

/** Returns the text of `segment` before its first wildcard, without a trailing separator or partial date. */
function getLiteralPrefix(segment: string): string {
  const [prefix = '', ...rest] = segment.split(GLOB_SYNTAX)
  return rest.length === 0 ? prefix : prefix.replace(/[-_. ][-_. \d]*$/, '')
}

/**
 * Returns a name that is the same for every match of `pattern`: `orders` for `orders_*.csv`, `*_orders.csv` and
 * `orders/*.csv`.
 */
function deriveFeedName(pattern: string): string {
  const [fileName = '', ...directories] = splitPath(pattern).reverse()
  const stem = fileName.replace(/\.gz$/i, '').replace(/\.[^.]*$/, '')
  const suffix = stem.split(GLOB_SYNTAX).at(-1) ?? ''
  const candidates = [
    getLiteralPrefix(stem),
    suffix.replace(/^[-_. ]+/, ''),
    ...directories.map(getLiteralPrefix)
  ]
  return candidates.find((candidate) => /\p{L}/u.test(candidate)) ?? 'data'
}

/** Returns `entry` for its match `matchedPath`, with `{filename}` expanded. A glob always gets a `name`. */
export function applyMatchedPath(entry: FilePolicy, matchedPath: string): FilePolicy {
  const { path, name, publish, quarantine } = entry
  return {
    ...entry,
    path: matchedPath,
    name: name ?? (path !== matchedPath || /[*?]/.test(path) ? deriveFeedName(path) : undefined),
    publish: publish && expandFilename(publish, matchedPath),
    quarantine: quarantine && expandFilename(quarantine, matchedPath)
  }
}
