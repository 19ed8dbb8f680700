import { once } from 'node:events'
import { closeSync, createReadStream, createWriteStream, fstatSync, openSync, readSync } from 'node:fs'
import { pipeline } from 'node:stream/promises'
import { PassThrough } from 'node:stream'
import { setImmediate } from 'node:timers/promises'
import { createGunzip, createGzip } from 'node:zlib'
import { getErrorCode } from '../../util/errors.ts'
import { DataFileError } from '../errors.ts'

/** The text of a chunk of this size is allocated in V8's young generation, where collection is cheap. */
const CHUNK_BYTES = 2 ** 16
const MAX_DECOMPRESSED_BYTES = 16 * 2 ** 30

export interface ByteChunk {
  /** May be overwritten by the next chunk. */
  bytes: Buffer
  /** The fraction of the file that has been read, from 0 to 1. */
  fraction: number
}

export const hasGzipSignature = (header: Uint8Array): boolean => header[0] === 0x1f && header[1] === 0x8b

async function* readGzipChunks(path: string, fileSize: number, maxBytes: number): AsyncGenerator<ByteChunk> {
  const gunzip = createGunzip({ chunkSize: CHUNK_BYTES })
  // An error of either stream is thrown by the loop below.
  pipeline(createReadStream(path), gunzip).catch(() => undefined)
  let byteCount = 0
  try {
    for await (const bytes of gunzip as AsyncIterable<Buffer>) {
      if ((byteCount += bytes.length) > maxBytes)
        throw new DataFileError(
          `The decompressed file exceeds the limit of ${maxBytes / 2 ** 30} GiB. Split it, or decompress it first`
        )
      yield { bytes, fraction: gunzip.bytesWritten / fileSize }
    }
  } catch (error) {
    if (!getErrorCode(error)?.startsWith('Z_')) throw error
    throw new DataFileError('The gzip data is corrupt or truncated. Check that the transfer completed')
  }
}

/** Reads the file at `path`, decompressing it if it is gzip. Runs the event loop between chunks. */
export async function* readByteChunks(
  path: string,
  maxDecompressedBytes = MAX_DECOMPRESSED_BYTES
): AsyncGenerator<ByteChunk> {
  const descriptor = openSync(path, 'r')
  try {
    const { size } = fstatSync(descriptor)
    const buffer = Buffer.allocUnsafe(CHUNK_BYTES)
    for (let offset = 0, byteCount; (byteCount = readSync(descriptor, buffer)) > 0; offset += byteCount) {
      const bytes = buffer.subarray(0, byteCount)
      if (offset === 0 && hasGzipSignature(bytes)) {
        yield* readGzipChunks(path, size, maxDecompressedBytes)
        return
      }
      yield { bytes, fraction: (offset + byteCount) / size }
      await setImmediate()
    }
  } finally {
    closeSync(descriptor)
  }
}

/** Declare it with `using`, which closes the file if `end` is not reached. */
export interface ByteWriter extends Disposable {
  /** `bytes` must not be modified afterwards. */
  write(bytes: Uint8Array): Promise<void>
  /** Resolves when the file is complete. */
  end(): Promise<void>
}

/** Creates a private file at `path`. */
export function createByteWriter(path: string, isGzip: boolean): ByteWriter {
  const input = isGzip ? createGzip() : new PassThrough()
  const completion = pipeline(input, createWriteStream(path, { mode: 0o600, highWaterMark: 2 ** 20 }))
  // The error is thrown by the next call of `write` or `end`.
  completion.catch(() => undefined)
  return {
    async write(bytes) {
      if (input.destroyed) await completion
      if (!input.write(bytes)) await once(input, 'drain')
    },
    end() {
      input.end()
      return completion
    },
    [Symbol.dispose]: () => void input.destroy()
  }
}
