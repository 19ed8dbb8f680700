import { statSync } from 'node:fs'
import { join } from 'node:path'
import type { ParseResult } from '../model/evidence.ts'
import { MAX_FILE_BYTES } from '../model/limits.ts'
import { getErrorCode } from '../util/errors.ts'
import { readText } from '../util/files.ts'
import { parseJson } from '../util/json.ts'
import { type CompanionScan, LARGE_FILE_BYTES, streamLargeFile } from './large-files.ts'
import { COMPANION_NAMES } from './registry.ts'

/**
 * Parsed JSON, text that is not JSON, or the reason for neither. `errorReason` completes the sentence "The file ...".
 * `parseLines` is set for JSON Lines whose text would take too much memory.
 */
export type FileContent =
  | { value: unknown }
  | { text: string; error: SyntaxError }
  | { errorReason: string; isMissing?: boolean; parseLines?: () => Promise<ParseResult> }

export type FileLoader = (name: string) => FileContent

export function parseContent(text: string): FileContent {
  const parsed = parseJson(text)
  return 'value' in parsed ? parsed : { text, error: parsed.error }
}

const toMebibytes = (bytes: number): number => Math.ceil(bytes / 2 ** 20)

function loadFile(path: string): FileContent {
  try {
    const stats = statSync(path)
    // Opening a pipe blocks until another process writes to it.
    if (!stats.isFile() && !stats.isDirectory())
      return { errorReason: 'is a named pipe or a device; expected a regular file' }
    const { size } = stats
    if (size > MAX_FILE_BYTES) {
      return {
        errorReason: `is ${toMebibytes(size)} MiB, over the limit of ${toMebibytes(MAX_FILE_BYTES)} MiB`
      }
    }
    const streamedContent = size > LARGE_FILE_BYTES ? streamLargeFile(path, size) : undefined
    if (streamedContent && 'parseLines' in streamedContent)
      return { ...streamedContent, errorReason: 'is not one JSON document' }
    return streamedContent ?? parseContent(readText(path))
  } catch (error) {
    return {
      errorReason: `cannot be read (${getErrorCode(error) ?? (error as Error).name})`,
      isMissing: getErrorCode(error) === 'ENOENT'
    }
  }
}

/** Loads files from `directory`. Companion files are cached, because `results` may also match them. */
export function createFileLoader(directory: string, scan?: CompanionScan): FileLoader {
  const cache = new Map<string, FileContent>()
  const loadUncachedFile: FileLoader = (name) => {
    const value = scan?.receiveDocument(name)
    return value === undefined ? loadFile(join(directory, name)) : { value }
  }
  return (name) => {
    const content = cache.get(name) ?? loadUncachedFile(name)
    if (COMPANION_NAMES.includes(name)) cache.set(name, content)
    return content
  }
}
