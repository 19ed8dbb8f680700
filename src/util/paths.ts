import { isAbsolute, relative, resolve, sep } from 'node:path'

export const toPosixPath = (path: string): string => path.replaceAll(sep, '/')

/** Normalizes `path` to POSIX form: relative to `cwd`, or absolute if it is outside `cwd`. */
export function toDisplayPath(path: string, cwd: string): string {
  const absolute = resolve(cwd, path)
  const relativePath = relative(cwd, absolute)
  return toPosixPath(
    relativePath.startsWith(`..${sep}`) || isAbsolute(relativePath) ? absolute : relativePath
  )
}

/** Percent-encodes the characters that are invalid in an artifact's file names. */
export const toArtifactPath = (file: string): string =>
  file.replace(/["*:<>?|\r\n\\]/g, (character) => (character === '*' ? '%2A' : encodeURIComponent(character)))
