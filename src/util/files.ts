import { closeSync, openSync, readFileSync, readSync, writeFileSync } from 'node:fs'
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js'
import { iterateLines } from './lines.ts'
import { withOpenFile } from './open-file.ts'

/** Decodes `bytes` as UTF-8, unless a byte order mark specifies another encoding. */
export const decodeText = (bytes: Uint8Array): string => legacyHookDecode(bytes)

export const readText = (path: string): string => decodeText(readFileSync(path))

const CHUNK_BYTES = 2 ** 20

/** Yields the lines of the UTF-8 file at `path` as it is read. */
export function* readLines(path: string): Generator<string> {
  const file = openSync(path, 'r')
  try {
    const buffer = Buffer.allocUnsafe(CHUNK_BYTES)
    const decoder = new TextDecoder()
    let partialLine = ''
    for (let byteCount; (byteCount = readSync(file, buffer)) > 0;) {
      const text = decoder.decode(buffer.subarray(0, byteCount), { stream: true })
      // A final "\r" may be half of "\r\n", so only "\n" ends a chunk's complete lines.
      const endIndex = text.lastIndexOf('\n')
      if (endIndex !== -1) yield* iterateLines((partialLine + text.slice(0, endIndex)).replace(/\r$/, ''))
      partialLine = endIndex === -1 ? partialLine + text : text.slice(endIndex + 1)
    }
    yield* iterateLines(partialLine + decoder.decode())
  } finally {
    closeSync(file)
  }
}

export type TextSource = string | Generator<string>

export const getTextChunks = (text: TextSource): Iterable<string> =>
  typeof text === 'string' ? [text] : text

export function writeText(path: string, text: TextSource): void {
  const writeChunks = (file: number): void => {
    for (const chunk of getTextChunks(text)) writeFileSync(file, chunk)
  }
  withOpenFile(path, writeChunks, 'w')
}
