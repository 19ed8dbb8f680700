import { existsSync, rmSync } from 'node:fs'
import type { JournalHandler } from '../../../model/data-format.ts'
import { DataFileError } from '../../errors.ts'
import { hasSqliteSignature, isBusyError, isCorruptionError, openDatabase } from './driver.ts'

const JOURNAL_SUFFIXES = ['-wal', '-journal']
const SIDECAR_SUFFIXES = [...JOURNAL_SUFFIXES, '-shm']

/** The header byte at this offset is 2 in WAL mode. */
const WRITE_VERSION_OFFSET = 18

/** Checkpoints a WAL or rolls back an incomplete transaction, so that the file alone is the database. */
function checkpointDatabase(path: string): void {
  try {
    using database = openDatabase(path)
    database.exec('PRAGMA schema_version; PRAGMA journal_mode = DELETE')
  } catch (error) {
    // The integrity check reports a corrupt source file, and a corrupt destination is replaced.
    if (!isCorruptionError(error)) throw error
  }
}

/**
 * SQLite would replay the old file's journal into the new file. The journal is checkpointed before it is removed,
 * so the old file keeps all committed rows if the run is killed here.
 */
function clearDestination(path: string): void {
  if (!SIDECAR_SUFFIXES.some((suffix) => existsSync(path + suffix))) return
  try {
    if (existsSync(path)) checkpointDatabase(path)
  } catch (error) {
    if (!isBusyError(error)) throw error
    throw new DataFileError('another process has it open for writing or in WAL mode. Close that connection')
  }
  for (const suffix of SIDECAR_SUFFIXES) rmSync(path + suffix, { force: true })
}

export const sqliteJournal: JournalHandler = {
  suffixes: JOURNAL_SUFFIXES,
  needsCheckpoint: ({ path, header }) =>
    hasSqliteSignature(header) &&
    (header[WRITE_VERSION_OFFSET] === 2 || JOURNAL_SUFFIXES.some((suffix) => existsSync(path + suffix))),
  checkpointCopy: checkpointDatabase,
  clearDestination
}
