import { randomBytes } from 'node:crypto'
import {
  createReadStream,
  existsSync,
  fsyncSync,
  mkdirSync,
  readdirSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync
} from 'node:fs'
import { basename, dirname, join } from 'node:path'
import type { Readable } from 'node:stream'
import { registerCleanup } from '../data-files/cleanup.ts'
import { DataFileError } from '../data-files/errors.ts'
import { withOpenFile } from '../util/open-file.ts'
import { isProcessRunning } from '../util/process.ts'
import { type FileAccess, writeRestrictedFile } from './file-access.ts'

const STAGED_FILE_NAME = /^\.(.+)\.(\d+)-[0-9a-f]{8}\.dq-gate-tmp$/

export type OutputContent = { sourcePath: string } | { text: string }

export interface StagedFile {
  /** Symbolic links are resolved, so that the rename replaces a link's target and not the link. */
  targetPath: string
  /** In the directory of `targetPath`, because a rename is atomic only within one file system. */
  stagedPath: string
  unregisterCleanup: () => void
}

/** Removes the files that a killed run staged for `targetPath`. */
function removeOrphanedFiles(targetPath: string): void {
  for (const name of readdirSync(dirname(targetPath))) {
    const [, targetName, pid] = STAGED_FILE_NAME.exec(name) ?? []
    // In a container, every run may have the same process id.
    if (
      targetName === basename(targetPath) &&
      (Number(pid) === process.pid || !isProcessRunning(Number(pid)))
    )
      rmSync(join(dirname(targetPath), name), { force: true })
  }
}

export function removeStagedFile({ stagedPath, unregisterCleanup }: StagedFile): void {
  rmSync(stagedPath, { force: true })
  unregisterCleanup()
}

/**
 * Writes and flushes `content` to a temporary file beside `path`. If `keepsMode`, it gets the mode and group of the file that
 * it will replace. Otherwise, or if there is none, it is no more readable than `source`.
 */
export async function stageFile(
  path: string,
  content: OutputContent,
  source: FileAccess,
  keepsMode: boolean
): Promise<StagedFile> {
  mkdirSync(dirname(path), { recursive: true })
  const targetPath = existsSync(path) ? realpathSync(path) : join(realpathSync(dirname(path)), basename(path))
  const targetStats = statSync(targetPath, { throwIfNoEntry: false })
  if (targetStats && !targetStats.isFile())
    throw new DataFileError('the output path is not a regular file. Use the path of a file')
  removeOrphanedFiles(targetPath)
  const stagedName = `.${basename(targetPath)}.${process.pid}-${randomBytes(4).toString('hex')}.dq-gate-tmp`
  const stagedPath = join(dirname(targetPath), stagedName)
  const stagedFile = { targetPath, stagedPath, unregisterCleanup: registerCleanup({ path: stagedPath }) }
  const createData = (): string | Readable =>
    'text' in content ? content.text : createReadStream(content.sourcePath, { highWaterMark: 2 ** 20 })
  try {
    await writeRestrictedFile(stagedPath, createData, source, keepsMode ? targetStats : undefined)
    return stagedFile
  } catch (error) {
    removeStagedFile(stagedFile)
    throw error
  }
}

/** Makes the order of renames durable across a power failure. */
function flushDirectory(directory: string): void {
  try {
    withOpenFile(directory, fsyncSync)
  } catch {
    // Windows and some network file systems cannot flush a directory. The renamed file is complete regardless.
  }
}

export function renameStagedFile({ targetPath, stagedPath, unregisterCleanup }: StagedFile): void {
  renameSync(stagedPath, targetPath)
  unregisterCleanup()
  flushDirectory(dirname(targetPath))
}
