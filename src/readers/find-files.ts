import { readdirSync, realpathSync, type Stats, statSync } from 'node:fs'
import { join, relative, resolve } from 'node:path'
import type Picomatch from 'picomatch/posix.js'
import type { ResultEntryMatch, ResultEntry } from '../model/evidence.ts'
import { MAX_FILES } from '../model/limits.ts'
import type { EvidenceErrorCode } from '../model/codes.ts'
import { COMPILE_CACHE_DIRECTORY } from '../util/compile-cache.ts'
import { getErrorCode } from '../util/errors.ts'
import { toDisplayPath, toPosixPath } from '../util/paths.ts'
import { compareText, formatNumber } from '../util/format.ts'

const EXCLUDED_DIRECTORIES = new Set(['.git', 'node_modules', COMPILE_CACHE_DIRECTORY])
/** No engine writes results with these extensions, and an output directory may contain thousands of such files. */
const EXCLUDED_EXTENSIONS =
  /\.(sql|msgpack|gpickle|html?|css|js|map|md|ya?ml|toml|py|pyc|ipynb|sh|csv|tsv|parquet|duckdb|db|sqlite|gpkg|wal|png|jpe?g|gif|svg|ico|otf|ttf|woff2?|pdf)$/i

function getStatsIfExists(path: string): Stats | undefined {
  try {
    return statSync(path)
  } catch (error) {
    if (['ENOENT', 'ENOTDIR', 'ENAMETOOLONG'].includes(getErrorCode(error) ?? '')) return undefined
    throw error
  }
}

/** Throws on an unreadable directory. A glob library would skip it, and any failing result in it. */
function* walkDirectory(
  directory: string,
  depth: number,
  realPath = realpathSync(directory),
  ancestors: string[] = []
): Generator<string> {
  if (ancestors.includes(realPath)) return
  for (const entry of readdirSync(directory, { withFileTypes: true })) {
    // The lock file and temporary file of a concurrent history save.
    if (entry.name.endsWith('.dq-gate-tmp')) continue
    const path = join(directory, entry.name)
    // A dangling symlink or a named pipe is yielded so that it is reported. A socket or device is skipped.
    const target = entry.isSymbolicLink() ? getStatsIfExists(path) : entry
    if (!target || target.isFile() || target.isFIFO()) yield path
    else if (target.isDirectory() && depth > 1 && !EXCLUDED_DIRECTORIES.has(entry.name)) {
      const childRealPath = entry.isSymbolicLink() ? realpathSync(path) : join(realPath, entry.name)
      yield* walkDirectory(path, depth - 1, childRealPath, [...ancestors, realPath])
    }
  }
}

function* expandGlob(pattern: string, cwd: string, picomatch: typeof Picomatch): Generator<string> {
  const { base, glob, isGlob } = picomatch.scan(toPosixPath(pattern).replace(/(?<!\/)\/+$/, ''), {
    unescape: true
  })
  const root = resolve(cwd, base)
  if (!isGlob || !getStatsIfExists(root)?.isDirectory()) return
  // A glob without an extension also matches the contents of the directories that it matches.
  const hasExtension = /\.[\w{},]+$/.test(glob)
  const matches = picomatch(hasExtension ? glob : [glob, `${glob}/**`], { dot: true })
  const depth = hasExtension && !glob.includes('**') ? glob.split('/').length : Infinity
  for (const path of walkDirectory(root, depth)) if (matches(toPosixPath(relative(root, path)))) yield path
}

/** Each of `excludedPaths` is a literal path or a glob, and also excludes the contents of a directory. */
async function createExclusionTest(excludedPaths: string[], cwd: string): Promise<(file: string) => boolean> {
  if (excludedPaths.length === 0) return () => false
  const { default: picomatch } = await import('picomatch/posix.js')
  const paths = excludedPaths.map((path) => toDisplayPath(resolve(cwd, toPosixPath(path)), cwd) || '.')
  const matchesGlob = picomatch(
    paths.flatMap((path) => [path, `${path}/**`]),
    { dot: true, nonegate: true }
  )
  return (file) => matchesGlob(file) || paths.some((path) => `${file}/`.startsWith(`${path}/`))
}

export async function findFiles(entry: ResultEntry, cwd: string): Promise<ResultEntryMatch> {
  const createErrorMatch = (code: EvidenceErrorCode, message: string): ResultEntryMatch => ({
    entry,
    isSingleFile: false,
    files: [],
    error: { code, message }
  })
  // If the step was skipped, any file at the path is from a previous run.
  if (entry.optional && entry.outcome === 'skipped') return { entry, isSingleFile: false, files: [] }
  try {
    const path = resolve(cwd, entry.path)
    const stat = getStatsIfExists(path)
    const isExcluded = await createExclusionTest(entry.excludedPaths ?? [], cwd)
    if (stat && !stat.isDirectory()) {
      const file = toDisplayPath(path, cwd)
      return isExcluded(file)
        ? { entry, isSingleFile: true, files: [], isExcluded: true }
        : { entry, isSingleFile: true, files: [file] }
    }
    const files: string[] = []
    const paths = stat
      ? walkDirectory(path, Infinity)
      : expandGlob(entry.path, cwd, (await import('picomatch/posix.js')).default)
    for (const matchedPath of paths) {
      if (EXCLUDED_EXTENSIONS.test(matchedPath)) continue
      const file = toDisplayPath(matchedPath, cwd)
      if (!isExcluded(file) && files.push(file) > MAX_FILES) {
        return createErrorMatch(
          'too many files',
          `The path matches more than ${formatNumber(MAX_FILES)} files. Use a more specific directory or glob.`
        )
      }
    }
    return { entry, isSingleFile: false, files: files.sort(compareText) }
  } catch (error) {
    const { path = entry.path, code } = error as NodeJS.ErrnoException
    return createErrorMatch(
      'unreadable',
      `${toDisplayPath(path, cwd)} cannot be searched (${code}). Check its permissions.`
    )
  }
}
