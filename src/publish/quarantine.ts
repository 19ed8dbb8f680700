import { existsSync, renameSync, statSync } from 'node:fs'
import { format, parse } from 'node:path'
import { computeSha256 } from '../data-files/manifest.ts'

/**
 * Renames the existing quarantine file at `targetPath` to include its modification time, and returns the new path.
 * Returns undefined if there is none, or if it is identical to its replacement at `stagedPath`.
 */
export async function rotateQuarantineFile(
  targetPath: string,
  stagedPath?: string
): Promise<string | undefined> {
  if (!statSync(targetPath, { throwIfNoEntry: false })?.isFile()) return undefined
  if (stagedPath && (await computeSha256(targetPath)) === (await computeSha256(stagedPath))) return undefined
  const { dir, base } = parse(targetPath)
  // The format of a compressed file is detected from both of its extensions.
  const [, name, ext] = /^(.+?)((?:\.[^.]*)?\.gz|\.[^.]*|)$/i.exec(base) ?? []
  const timestamp = statSync(targetPath)
    .mtime.toISOString()
    .replace(/[-:]|\.\d+/g, '')
  for (let sequenceNumber = 1; ; sequenceNumber++) {
    const rotatedPath = format({
      dir,
      name: `${name}.${timestamp}${sequenceNumber > 1 ? `-${sequenceNumber}` : ''}`,
      ext
    })
    if (existsSync(rotatedPath)) continue
    renameSync(targetPath, rotatedPath)
    return rotatedPath
  }
}
