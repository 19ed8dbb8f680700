import { readdirSync, statSync } from 'node:fs'
import { join, posix } from 'node:path'
import type { RepositoryFiles } from '../model/project.ts'
import { readText } from '../util/files.ts'
import { compareText } from '../util/format.ts'
import { isIgnoredDirectory } from './ignored-directories.ts'
import { READERS } from './registry.ts'

const MAX_DEPTH = 4
const MAX_BYTES = 200_000
const PROJECT_FILE = /\.(ya?ml|py)$|requirements.*\.txt$/

const isProjectFile = (path: string): boolean =>
  PROJECT_FILE.test(path) || READERS.some(({ projectFilePattern }) => projectFilePattern?.test(path))

export function readRepositoryFiles(root: string): RepositoryFiles {
  const files: RepositoryFiles = new Map()
  const visitDirectory = (directory: string, depth: number): void => {
    const entries = readdirSync(join(root, directory), { withFileTypes: true })
    for (const entry of entries.sort((a, b) => compareText(a.name, b.name))) {
      const path = posix.join(directory, entry.name)
      if (entry.isDirectory()) {
        if (depth < MAX_DEPTH && !isIgnoredDirectory(entry.name)) visitDirectory(path, depth + 1)
      } else if (entry.isFile() && isProjectFile(path) && statSync(join(root, path)).size <= MAX_BYTES) {
        files.set(path, readText(join(root, path)))
      }
    }
  }
  visitDirectory('', 0)
  return files
}
