import { posix } from 'node:path'

/** Returns the ancestors of `path`, nearest first, up to the working directory or the file system root. */
export function listAncestorDirectories(path = ''): string[] {
  const ancestors: string[] = []
  for (let parent = posix.dirname(path); !ancestors.includes(parent); parent = posix.dirname(parent))
    ancestors.push(parent)
  return ancestors
}
