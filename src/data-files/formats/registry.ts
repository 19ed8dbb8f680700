import { constants, gunzipSync } from 'node:zlib'
import { type DataFormat, findFormatByExtension } from '../../model/data-format.ts'
import type { FilePolicy } from '../../model/files.ts'
import { DataFileError } from '../errors.ts'
import { hasGzipSignature } from './byte-stream.ts'
import { csvFormat } from './csv/index.ts'
import { jsonFormat } from './json/index.ts'
import { parquetFormat } from './parquet/index.ts'
import { assertSupportedSignature, hasParquetSignature } from './signatures.ts'
import { sqliteFormat } from './sqlite/index.ts'

/** In detection order. The properties of each format are in model/data-format.ts. */
const DATA_FORMATS: DataFormat[] = [sqliteFormat, parquetFormat, jsonFormat, csvFormat]

/** CSV has no signature, so a file of no detected format is parsed as CSV. */
const DEFAULT_FORMAT = csvFormat

/** These are read at arbitrary offsets, which gzip does not allow. */
const BINARY_FORMATS = [sqliteFormat, parquetFormat]

/** Returns no bytes for corrupt data, which the scan reports. */
function decompressHeader(header: Buffer): Buffer {
  try {
    return gunzipSync(header, { finishFlush: constants.Z_SYNC_FLUSH })
  } catch {
    return Buffer.alloc(0)
  }
}

/**
 * Detects the format from the `header` bytes and from the extension of `path`, or else of `publish`. Throws for a
 * known format that is not supported.
 */
export function selectDataFormat({ path, publish = path }: FilePolicy, header: Buffer): DataFormat {
  const isGzip = hasGzipSignature(header)
  const content = isGzip ? decompressHeader(header) : header
  const name = findFormatByExtension(path) ? path : publish
  const format = DATA_FORMATS.find((candidate) => candidate.detectFormat(name, content)) ?? DEFAULT_FORMAT
  if (format !== sqliteFormat) assertSupportedSignature(content)
  if (isGzip && BINARY_FORMATS.includes(format))
    throw new DataFileError('Only CSV and JSON are read from gzip. Decompress the file in an earlier step')
  if (format !== parquetFormat && hasParquetSignature(content))
    throw new DataFileError(`The file is Parquet, but ${name} has the extension of another format. Rename it`)
  return format
}
