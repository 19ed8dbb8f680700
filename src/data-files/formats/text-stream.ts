import { getBOMEncoding, normalizeEncoding, TextDecoder } from '@exodus/bytes/encoding-lite.js'
import { DataFileError } from '../errors.ts'
import { readByteChunks } from './byte-stream.ts'

export interface TextChunk {
  /** Can end in the middle of a line. */
  text: string
  /** The fraction of the file that has been read, from 0 to 1. */
  fraction: number
}

export interface TextEncoding {
  /** The name in the WHATWG Encoding Standard, in lower case. */
  name: string
  hasBom: boolean
}

export class DecodingError extends DataFileError {
  /** The message without the fix. */
  readonly description: string

  constructor(line: number, encoding: string) {
    const description = `Line ${line} has bytes that are not valid ${encoding.toUpperCase()}`
    super(`${description}. Save the file as UTF-8`)
    this.description = description
  }
}

/** A byte order mark takes precedence over `label`. */
export async function resolveEncoding(path: string, label = 'utf-8'): Promise<TextEncoding> {
  let bomEncoding: string | null = null
  for await (const { bytes } of readByteChunks(path)) {
    bomEncoding = getBOMEncoding(bytes)
    break
  }
  return { name: bomEncoding ?? normalizeEncoding(label) ?? label, hasBom: bomEncoding !== null }
}

async function* decodeChunks(path: string, encoding: string, fatal: boolean): AsyncGenerator<TextChunk> {
  // The full module adds the multi-byte encodings, whose tables take time to load.
  const Decoder = encoding === 'utf-8' ? TextDecoder : (await import('@exodus/bytes/encoding.js')).TextDecoder
  const decoder = new Decoder(encoding, { fatal })
  for await (const { bytes, fraction } of readByteChunks(path))
    yield { text: decoder.decode(bytes, { stream: true }), fraction }
  yield { text: decoder.decode(), fraction: 1 }
}

/** The decoder's error has no offset, so the file is decoded again up to the first replacement character. */
async function findInvalidLine(path: string, encoding: string): Promise<number> {
  let [lineFeedCount, carriageReturnCount] = [0, 0]
  for await (const { text } of decodeChunks(path, encoding, false)) {
    const [validText = ''] = text.split('\ufffd', 1)
    lineFeedCount += validText.split('\n').length - 1
    carriageReturnCount += validText.split('\r').length - 1
    if (validText.length < text.length) break
  }
  return 1 + Math.max(lineFeedCount, carriageReturnCount)
}

/** Decodes the file at `path`, without its byte order mark. Throws a `DecodingError` for invalid bytes. */
export async function* readTextChunks(path: string, label?: string): AsyncGenerator<TextChunk> {
  const { name } = await resolveEncoding(path, label)
  try {
    yield* decodeChunks(path, name, true)
  } catch (error) {
    if ((error as Error).name !== 'TypeError') throw error
    throw new DecodingError(await findInvalidLine(path, name), name)
  }
}
