import { chmodSync, chownSync, statSync, type Stats } from 'node:fs'
import { open, writeFile } from 'node:fs/promises'
import type { Readable } from 'node:stream'

/** The permissions of a file. Its group bits apply to `gid`. */
export type FileAccess = Pick<Stats, 'mode' | 'gid'>

const OWNER_READ_WRITE = 0o600

/** Returns the mode with which to create a file derived from `source`. The umask applies to it too. */
const getCreationMode = (source: FileAccess): number => OWNER_READ_WRITE | (source.mode & 0o066)

/** Gives `path` the group of `source`. If that is not permitted, its own group gets no more access than other users. */
function restrictGroupAccess(path: string, source: FileAccess): void {
  const { mode, gid } = statSync(path)
  const extraGroupBits = mode & 0o070 & ~((source.mode & 0o007) << 3)
  if (gid === source.gid || (extraGroupBits & 0o040) === 0) return
  try {
    chownSync(path, -1, source.gid)
  } catch {
    chmodSync(path, mode & ~extraGroupBits)
  }
}

/**
 * Creates `path`, sets its permissions, and only then writes and flushes the data. It gets the mode and group of
 * `replacedFile` or, without one, is no more readable than `source`.
 */
export async function writeRestrictedFile(
  path: string,
  createData: () => string | Readable,
  source: FileAccess,
  replacedFile?: FileAccess
): Promise<void> {
  await using handle = await open(path, 'wx', replacedFile ? OWNER_READ_WRITE : getCreationMode(source))
  if (replacedFile) {
    // If the group cannot be set, `restrictGroupAccess` reduces the mode.
    await handle.chown(-1, replacedFile.gid).catch(() => undefined)
    await handle.chmod(replacedFile.mode)
  }
  restrictGroupAccess(path, replacedFile ?? source)
  await writeFile(handle, createData())
  await handle.sync()
}
