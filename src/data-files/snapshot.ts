import { existsSync, readSync, realpathSync, statSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { listFormatNames, type Snapshot } from '../model/data-format.ts'
import type { FilePolicy } from '../model/files.ts'
import { withOpenFile } from '../util/open-file.ts'
import { DataFileError, describeErrorCode } from './errors.ts'
import { selectDataFormat } from './formats/registry.ts'
import { copyToPrivateFile } from './temp-directory.ts'

/** Enough to decompress the start of a gzip file, and to tell an xlsx file from another zip archive. */
const HEADER_BYTES = 4096

/** Returns a value that changes whenever the file is written or replaced, or '' if it does not exist. */
export function getFileFingerprint(path: string): string {
  const stats = statSync(path, { bigint: true, throwIfNoEntry: false })
  return stats ? `${stats.ino} ${stats.size} ${stats.mtimeNs}` : ''
}

function readHeader(path: string): Buffer {
  const buffer = Buffer.alloc(HEADER_BYTES)
  return withOpenFile(path, (file) => buffer.subarray(0, readSync(file, buffer)))
}

function assertNonEmptyFile(path: string): void {
  if (!existsSync(path))
    throw new DataFileError('The file does not exist. Check "path", and that the step that writes it ran')
  const stats = statSync(path)
  if (!stats.isFile())
    throw new DataFileError(
      `"path" is not a regular file. Expected one file of a supported format (${listFormatNames().join(', ')})`
    )
  if (stats.size === 0)
    throw new DataFileError('The file is empty. Check that the step that writes it completed')
}

interface SnapshotOptions {
  /** Copy the file, so that a write after validation cannot reach the published file. */
  needsCopy: boolean
  createTempPath: () => string
}

/** A file with a journal is always copied, because reading it in place would write beside it. */
export function createSnapshot(
  filePath: string,
  policy: FilePolicy,
  { needsCopy, createTempPath }: SnapshotOptions
): Snapshot {
  assertNonEmptyFile(filePath)
  const path = realpathSync(filePath)
  const fingerprints = new Map([['', getFileFingerprint(path)]])
  const header = readHeader(path)
  const snapshot: Snapshot = { path, header, format: selectDataFormat(policy, header), policy }
  const { journal } = snapshot.format
  for (const suffix of journal?.suffixes ?? []) fingerprints.set(suffix, getFileFingerprint(path + suffix))
  const needsCheckpoint = journal?.needsCheckpoint(snapshot)
  if (!needsCopy && !needsCheckpoint) return snapshot

  try {
    const copyPath = createTempPath()
    for (const [suffix, fingerprint] of fingerprints)
      if (fingerprint) copyToPrivateFile(path + suffix, copyPath + suffix)
    if ([...fingerprints].some(([suffix, fingerprint]) => getFileFingerprint(path + suffix) !== fingerprint))
      throw new DataFileError(
        'The file was modified while it was read. Run the gate after the write completes'
      )
    if (needsCheckpoint) journal?.checkpointCopy(copyPath)
    return { ...snapshot, path: copyPath }
  } catch (error) {
    if (error instanceof DataFileError) throw error
    throw new DataFileError(
      `The file could not be copied to ${tmpdir()} (${describeErrorCode(error)}). Free disk space there, or set TMPDIR`
    )
  }
}
