import { existsSync, globSync, statSync } from 'node:fs'
import { matchesGlob, resolve } from 'node:path'
import { expandFilename, isPathGlob } from '../model/file-patterns.ts'
import type { FilePolicy } from '../model/files.ts'
import { compareText } from '../util/format.ts'
import { toPosixPath } from '../util/paths.ts'
import { formatDuration } from '../util/time.ts'

/** A manifest, a database journal, or a file that is still being transferred. */
const AUXILIARY_FILE = /(\.manifest\.json|-wal|-shm|-journal|\.(tmp|part|filepart|crdownload))$/i
/** The suffix that `rotateQuarantineFile` adds to a file name. */
const ROTATION_SUFFIX = /\.\d{8}T\d{6}Z(-\d+)?(?=\.|$)/

/** Pads each number, so that `orders_9` sorts before `orders_10`. */
const toSortKey = (path: string): string => path.replace(/\d+/g, (digits) => digits.padStart(24, '0'))

/** Returns the files that match `pattern`, sorted by name. As in a shell, a wildcard matches no leading dot. */
export const listMatchingFiles = (pattern: string, cwd: string): string[] =>
  globSync(pattern, { cwd })
    .filter((path) => !statSync(resolve(cwd, path), { throwIfNoEntry: false })?.isDirectory())
    .map(toPosixPath)
    .sort((left, right) => compareText(toSortKey(left), toSortKey(right)) || compareText(left, right))

function isOutputFile(path: string, entries: FilePolicy[], cwd: string): boolean {
  const absolutePath = resolve(cwd, path).replace(ROTATION_SUFFIX, '')
  return entries.some((entry) =>
    [entry.publish, entry.quarantine].some((template) => {
      if (!template) return false
      const pattern = resolve(cwd, expandFilename(template, entry.path))
      return absolutePath === pattern || matchesGlob(absolutePath, pattern)
    })
  )
}

/** Returns the path to check for `entry`: its `path`, or the last match that is not an output of one of `entries`. */
export function findDelivery(entry: FilePolicy, entries: FilePolicy[], cwd: string): string | undefined {
  const { path } = entry
  if (existsSync(resolve(cwd, path))) return path
  if (!isPathGlob(path)) return undefined
  return listMatchingFiles(path, cwd).findLast(
    (match) => !AUXILIARY_FILE.test(match) && !isOutputFile(match, entries, cwd)
  )
}

/** Returns the cause if the file at `path` was last modified more than `maxAge` milliseconds before `now`. */
export function describeStaleDelivery(path: string, maxAge: number, now: number): string | undefined {
  // A database in WAL mode commits to its log, which leaves the modification time of the main file unchanged.
  const times = [path, `${path}-wal`].flatMap((name) => {
    const stats = statSync(name, { throwIfNoEntry: false })
    return stats && (name === path || stats.size > 0) ? stats.mtimeMs : []
  })
  const age = now - Math.max(...times)
  if (times.length === 0 || age <= maxAge) return undefined
  return `The file was last modified ${formatDuration(age)} ago, and max-age is ${formatDuration(maxAge)}`
}
