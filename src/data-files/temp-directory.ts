import { chmodSync, constants, copyFileSync, mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { isProcessRunning } from '../util/process.ts'
import { registerCleanup } from './cleanup.ts'

/** A private directory that is created by the first call of `createTempPath`. */
export interface TempDirectory {
  createTempPath: () => string
  remove: () => void
}

const DIRECTORY_PREFIX = 'dq-gate-files-'

/** Removes the current user's directories that a power failure left, since they contain copies of data files. */
function removeOrphanedDirectories(): void {
  for (const name of readdirSync(tmpdir())) {
    if (!name.startsWith(DIRECTORY_PREFIX)) continue
    const path = join(tmpdir(), name)
    const isOwnedByUser = statSync(path, { throwIfNoEntry: false })?.uid === process.getuid?.()
    if (isOwnedByUser && !isProcessRunning(parseInt(name.slice(DIRECTORY_PREFIX.length))))
      rmSync(path, { recursive: true, force: true })
  }
}

export function createTempDirectory(): TempDirectory {
  let directory: string | undefined
  let unregisterCleanup: (() => void) | undefined
  let pathCount = 0
  return {
    createTempPath() {
      if (directory === undefined) {
        removeOrphanedDirectories()
        directory = mkdtempSync(join(tmpdir(), `${DIRECTORY_PREFIX}${process.pid}-`))
        unregisterCleanup = registerCleanup({ path: directory })
      }
      return join(directory, String(++pathCount))
    },
    remove() {
      if (directory) rmSync(directory, { recursive: true, force: true })
      unregisterCleanup?.()
    }
  }
}

export function copyToPrivateFile(sourcePath: string, targetPath: string): void {
  copyFileSync(sourcePath, targetPath, constants.COPYFILE_FICLONE)
  chmodSync(targetPath, 0o600)
}
