import { brotliCompressSync, constants, gzipSync, zstdCompressSync } from 'node:zlib'
import type { CompressionCodec, KeyValue, SchemaElement } from 'hyparquet'
import { ByteWriter } from 'hyparquet-writer/src/bytewriter.js'
import { writeColumn } from 'hyparquet-writer/src/column.js'
import { writeMetadata } from 'hyparquet-writer/src/metadata.js'
import { snappyCompress } from 'hyparquet-writer/src/snappy.js'
import { createByteWriter } from '../byte-stream.ts'
import type { ParquetFile } from './file.ts'
import { copyColumnElements } from './footer.ts'
import type { LeafChunk } from './pages.ts'
import { getAnnotation } from './value-types.ts'

// hyparquet-writer depends on an older hyparquet, whose types lack the newest logical types and encodings.
type OutputMetadata = Parameters<typeof writeMetadata>[1]
type RowGroup = OutputMetadata['row_groups'][number]
type ColumnChunk = RowGroup['columns'][number]

const SIGNATURE = Buffer.from('PAR1')
const PAGE_BYTES = 2 ** 20

const COMPRESSORS = {
  SNAPPY: snappyCompress,
  GZIP: (bytes: Uint8Array) => gzipSync(bytes),
  ZSTD: (bytes: Uint8Array) => zstdCompressSync(bytes),
  BROTLI: (bytes: Uint8Array) =>
    brotliCompressSync(bytes, { params: { [constants.BROTLI_PARAM_QUALITY]: 5 } })
}

/** The annotations whose values are ordered as their physical values are. Other columns get no statistics. */
const PHYSICALLY_ORDERED = /^(?:|STRING|DATE|INT_\d+|TIMESTAMP_\w+)$/

/** A `LeafChunk` that has a null in `values` for each definition level below the maximum. */
export interface OutputChunk extends LeafChunk {
  maxDefinitionLevel: number
}

export interface ParquetWriter extends Disposable {
  /** Appends the next leaf of the current row group. `schemaPath` starts at the root of the schema. */
  writeChunk(schemaPath: SchemaElement[], codec: CompressionCodec, chunk: OutputChunk): Promise<void>
  endRowGroup(rowCount: number): void
  /** Writes the footer, and resolves when the file is complete. */
  end(schema: SchemaElement[], keyValues: KeyValue[] | undefined): Promise<void>
}

function encodeInt96(value: unknown): Buffer | null {
  if (typeof value !== 'bigint') return null
  const bytes = Buffer.alloc(12)
  bytes.writeBigUInt64LE(BigInt.asUintN(64, value))
  bytes.writeInt32LE(Number(value >> 64n), 8)
  return bytes
}

/** The encoder gets the physical type only, so it converts no value. The footer has the logical type. */
function encodeChunk(
  writer: ByteWriter,
  schemaPath: SchemaElement[],
  codec: CompressionCodec,
  pageData: OutputChunk
): ColumnChunk {
  const element = schemaPath.at(-1) as SchemaElement
  const { name, type, type_length } = element
  // The encoder lacks INT96, which is stored as 12 bytes are.
  const isInt96 = type === 'INT96'
  const { chunk } = writeColumn({
    writer,
    column: {
      columnName: name,
      element: isInt96
        ? { name, type: 'FIXED_LEN_BYTE_ARRAY', type_length: 12 }
        : { name, type, type_length },
      schemaPath: schemaPath as OutputMetadata['schema'],
      codec: codec === 'UNCOMPRESSED' || codec in COMPRESSORS ? codec : 'SNAPPY',
      compressors: COMPRESSORS,
      // The encoder's dictionary would merge 0 and -0.
      encoding: type === 'FLOAT' || type === 'DOUBLE' ? 'PLAIN' : undefined,
      stats: !isInt96 && PHYSICALLY_ORDERED.test(getAnnotation(element)),
      pageSize: PAGE_BYTES,
      columnIndex: false,
      offsetIndex: false
    },
    pageData: isInt96 ? { ...pageData, values: pageData.values.map(encodeInt96) } : pageData
  })
  if (isInt96 && chunk.meta_data) chunk.meta_data.type = type
  return chunk
}

/** Creates a private file at `path`, whose schema starts with the columns of `source`. */
export function createParquetWriter(path: string, source: ParquetFile): ParquetWriter {
  const output = createByteWriter(path, false)
  const buffer = new ByteWriter()
  const rowGroups: RowGroup[] = []
  let columns: ColumnChunk[] = []
  function flushBuffer(): Promise<void> {
    const bytes = buffer.getBytes().slice()
    buffer.index = 0
    return output.write(bytes)
  }
  buffer.appendBytes(SIGNATURE)
  return {
    async writeChunk(schemaPath, codec, chunk) {
      if (chunk.values.length === 0) return
      columns.push(encodeChunk(buffer, schemaPath, codec, chunk))
      await flushBuffer()
    },
    endRowGroup(rowCount) {
      const byteCount = columns.reduce(
        (sum, { meta_data }) => sum + (meta_data?.total_uncompressed_size ?? 0n),
        0n
      )
      if (rowCount > 0) rowGroups.push({ columns, num_rows: BigInt(rowCount), total_byte_size: byteCount })
      columns = []
    },
    async end(schema, keyValues) {
      const footerBuffer = new ByteWriter()
      writeMetadata(footerBuffer, {
        version: 2,
        created_by: 'dq-gate',
        schema: schema as OutputMetadata['schema'],
        num_rows: rowGroups.reduce((sum, { num_rows }) => sum + num_rows, 0n),
        row_groups: rowGroups,
        key_value_metadata: keyValues,
        metadata_length: 0
      })
      const footer = copyColumnElements(footerBuffer.getBytes(), source.footer, source.metadata.schema.length)
      // The footer ends with its length.
      footer.writeUInt32LE(footer.length - 4, footer.length - 4)
      buffer.appendBytes(Buffer.concat([footer, SIGNATURE]))
      await flushBuffer()
      await output.end()
    },
    [Symbol.dispose]: () => output[Symbol.dispose]()
  }
}
