import { readSync, statSync } from 'node:fs'
import { availableParallelism } from 'node:os'
import { join } from 'node:path'
import type { ParseResult } from '../model/evidence.ts'
import { MAX_FILE_BYTES } from '../model/limits.ts'
import { readLines } from '../util/files.ts'
import { parseJsonStream } from '../util/json-stream/index.ts'
import type { FieldSelection } from '../util/json-stream/selector.ts'
import { memoizeValue } from '../util/memoize.ts'
import { withOpenFile } from '../util/open-file.ts'
import { COMPANION_NAMES, READERS } from './registry.ts'
import { startJsonWorker } from './shared/json-worker/index.ts'

/** Up to this size, parsing the whole document is as fast as selecting fields. */
export const LARGE_FILE_BYTES = 2 ** 22
/** Without a selection of fields, streaming takes longer and only saves memory. */
const MAX_UNSTREAMED_BYTES = 2 ** 26
/** A smaller file is scanned in less time than a worker thread takes to start. */
const MIN_WORKER_BYTES = 2 ** 25
const HEADER_BYTES = 2 ** 16

function readHeader(path: string): string {
  const bytes = Buffer.alloc(HEADER_BYTES)
  return bytes.toString(
    'utf8',
    0,
    withOpenFile(path, (file) => readSync(file, bytes))
  )
}

const selectFields = (header: string): FieldSelection | undefined =>
  READERS.map((reader) => reader.selectJsonFields?.(header)).find(Boolean)

/**
 * Returns the parsed JSON, or a parser that reads JSON Lines as it goes. Returns undefined if the file must be read
 * whole. That includes invalid JSON, for the position of its error.
 */
export function streamLargeFile(
  path: string,
  size: number
): { value: unknown } | { parseLines: () => Promise<ParseResult> } | undefined {
  const header = readHeader(path)
  const fields = selectFields(header)
  if (!fields && size <= MAX_UNSTREAMED_BYTES) return undefined
  const value = withOpenFile(path, (file) =>
    parseJsonStream((buffer) => readSync(file, buffer), fields ?? true)
  )
  if (value) return { value }
  const [reader, otherReader] = READERS.filter((reader) =>
    reader.detectFormat({ format: 'text', path, text: header })
  )
  const parseLines = otherReader ? undefined : reader?.parseLines
  return parseLines && { parseLines: () => parseLines(readLines(path)) }
}

/** The large companion files of a directory, which a worker thread is scanning. */
export interface CompanionScan {
  directory: string
  /** Blocks until the scan ends, if it includes `name`. Returns undefined if it does not, or after any error. */
  receiveDocument: (name: string) => unknown
}

/** Starts the scan, if one of `resultNames` is a companion file and one in `directory` is large enough. */
export function startCompanionScan(directory: string, resultNames: string[]): CompanionScan | undefined {
  if (!resultNames.some((name) => COMPANION_NAMES.includes(name))) return undefined
  try {
    const largeFiles = COMPANION_NAMES.map((name) => join(directory, name))
      .map((path) => ({ path, size: statSync(path, { throwIfNoEntry: false })?.size ?? 0 }))
      .filter(({ size }) => size > LARGE_FILE_BYTES && size <= MAX_FILE_BYTES)
    if (largeFiles.every(({ size }) => size < MIN_WORKER_BYTES) || availableParallelism() < 2)
      return undefined
    const files = largeFiles.flatMap(({ path }) => {
      const fields = selectFields(readHeader(path))
      return fields ? { path, fields } : []
    })
    const receiveDocuments = memoizeValue(startJsonWorker(files))
    const receiveDocument = (name: string): unknown => {
      const index = files.findIndex(({ path }) => path === join(directory, name))
      return index === -1 ? undefined : receiveDocuments()[index]
    }
    return { directory, receiveDocument }
  } catch {
    // The files are then loaded on this thread, which reports the cause.
    return undefined
  }
}
