import { closeSync, fstatSync, openSync, readSync } from 'node:fs'
import type { ColumnMetaData, FileMetaData, SchemaTree } from 'hyparquet'
import { parquetMetadata, parquetSchema } from 'hyparquet/src/metadata.js'
import { DataFileError } from '../../errors.ts'

/** The footer's length, and the signature. */
const TRAILER_BYTES = 8

/** A primitive column. A nested column has one for each of its fields. */
export interface Leaf {
  /** From the root of the schema to the leaf. */
  schemaPath: SchemaTree[]
  node: SchemaTree
  /** One for each row group. */
  chunks: ColumnMetaData[]
}

export interface ParquetFile extends Disposable {
  /** The serialized `metadata`, followed by its length and the signature. */
  footer: Uint8Array
  metadata: FileMetaData
  /** The top-level columns. */
  fields: SchemaTree[]
  leaves: Leaf[]
  readBytes(offset: number, length: number): Buffer
}

/** Keeps an error of the file system or the gate. A decoder's own message is dropped, because it can contain data. */
export function toParquetError(error: unknown, part: string): unknown {
  if (error instanceof DataFileError || (error as { syscall?: string }).syscall) return error
  const feature = /^parquet unsupported ([\w :]+)$/.exec((error as Error).message)?.[1]
  return new DataFileError(
    feature
      ? `The Parquet ${part} has an unsupported ${feature}. Write the file with the writer's default settings`
      : `The Parquet ${part} is corrupt or truncated. Check that the write and the transfer completed`
  )
}

const listLeafPaths = (node: SchemaTree, ancestors: SchemaTree[] = []): SchemaTree[][] =>
  node.children.length === 0 && ancestors.length > 0
    ? [[...ancestors, node]]
    : node.children.flatMap((child) => listLeafPaths(child, [...ancestors, node]))

function readMetadata(
  readBytes: ParquetFile['readBytes'],
  fileSize: number
): Pick<ParquetFile, 'footer' | 'metadata'> {
  const trailer = readBytes(fileSize - TRAILER_BYTES, TRAILER_BYTES)
  const encryptionError = new DataFileError('The Parquet file is encrypted. Decrypt it first')
  if (trailer.toString('latin1', 4) === 'PARE') throw encryptionError
  const footerLength = trailer.readUInt32LE() + TRAILER_BYTES
  const footer = new Uint8Array(readBytes(fileSize - footerLength, footerLength))
  // `geoparquet` would add logical types to the schema, which a rewritten file must keep unchanged.
  const metadata = parquetMetadata(footer.buffer, { geoparquet: false })
  if (metadata.row_groups.some(({ columns }) => columns.some((column) => column.crypto_metadata)))
    throw encryptionError
  return { footer, metadata }
}

function listLeaves(metadata: FileMetaData): Leaf[] {
  return listLeafPaths(parquetSchema(metadata)).map((schemaPath, leafIndex) => ({
    schemaPath,
    node: schemaPath.at(-1) as SchemaTree,
    chunks: metadata.row_groups.map(({ columns }) => {
      const { meta_data: chunk, file_path: externalPath } = columns[leafIndex] ?? {}
      if (!chunk || externalPath) throw new RangeError(`The file has no chunk for column ${leafIndex}`)
      return chunk
    })
  }))
}

export function openParquetFile(path: string): ParquetFile {
  const descriptor = openSync(path, 'r')
  try {
    const { size } = fstatSync(descriptor)
    const readBytes = (offset: number, length: number): Buffer => {
      if (offset < 0 || offset + length > size) throw new RangeError(`Offset ${offset} is outside the file`)
      const bytes = Buffer.allocUnsafeSlow(length)
      if (readSync(descriptor, bytes, 0, length, offset) < length) throw new RangeError('The read was short')
      return bytes
    }
    const { footer, metadata } = readMetadata(readBytes, size)
    return {
      footer,
      metadata,
      fields: parquetSchema(metadata).children,
      leaves: listLeaves(metadata),
      readBytes,
      [Symbol.dispose]: () => closeSync(descriptor)
    }
  } catch (error) {
    closeSync(descriptor)
    throw toParquetError(error, 'footer')
  }
}
