import { promisify } from 'node:util'
import { brotliDecompress, constants, gunzip, zstdDecompress } from 'node:zlib'
import type { CompressionCodec } from 'hyparquet'
import { memoizeValue } from '../../../util/memoize.ts'

/** These run in the thread pool, concurrently with the validators. */
const NATIVE_DECOMPRESSORS = {
  GZIP: promisify(gunzip),
  BROTLI: promisify(brotliDecompress),
  ZSTD: promisify(zstdDecompress)
}

const loadCompressors = memoizeValue(() => import('hyparquet-compressors'))

async function runDecompressor(
  codec: CompressionCodec,
  bytes: Uint8Array,
  length: number
): Promise<Uint8Array> {
  if (codec === 'UNCOMPRESSED') return bytes
  if (codec === 'GZIP' || codec === 'BROTLI' || codec === 'ZSTD')
    // With room for the whole page, decompression takes one task of the thread pool.
    return NATIVE_DECOMPRESSORS[codec](bytes, {
      chunkSize: length + constants.Z_MIN_CHUNK,
      maxOutputLength: length
    })
  const decompress = (await loadCompressors()).compressors[codec]
  if (!decompress) throw new Error(`parquet unsupported compression codec: ${codec}`)
  return decompress(bytes, length)
}

/** `length` is the decompressed length that the page header declares. */
export async function decompressBytes(
  codec: CompressionCodec,
  bytes: Uint8Array,
  length: number
): Promise<Uint8Array> {
  const output = length === 0 ? new Uint8Array() : await runDecompressor(codec, bytes, length)
  if (output.length !== length) throw new RangeError(`The page has ${output.length} bytes, not ${length}`)
  return output
}
