import { crc32 } from 'node:zlib'
import type { ColumnMetaData, CompressionCodec, DecodedArray } from 'hyparquet'
import { parquetHeader } from 'hyparquet/src/column.js'
import { readDataPage, readDataPageV2 } from 'hyparquet/src/datapage.js'
import { DEFAULT_PARSERS } from 'hyparquet/src/convert.js'
import { readPlain } from 'hyparquet/src/plain.js'
import { decompressBytes } from './codecs.ts'
import type { Leaf, ParquetFile } from './file.ts'

// hyparquet's row reader converts decimals to doubles and loses the physical values, so pages are read one by one.

/** How many pages of a column are decompressed ahead of the one in use. */
const PREFETCH_PAGE_COUNT = 3

type PageHeader = ReturnType<typeof parquetHeader>

/** A page with its `bytes` decompressed. */
export interface Page {
  header: PageHeader
  bytes: Uint8Array
}

export interface DecodedPage {
  /** The non-null physical values, or their dictionary indexes. */
  values: DecodedArray
  hasIndexes: boolean
  /** Empty if the column and its ancestors are required. */
  definitionLevels: ArrayLike<number>
  /** Empty unless the column or an ancestor is repeated. */
  repetitionLevels: ArrayLike<number>
}

export const createReader = (bytes: Uint8Array): { view: DataView; offset: number } => ({
  view: new DataView(bytes.buffer, bytes.byteOffset, bytes.length),
  offset: 0
})

/** The result is undefined for a dictionary page. `num_values` includes nulls. */
export const getDataHeader = (header: PageHeader): { num_values: number; encoding: string } | undefined =>
  header.data_page_header ?? header.data_page_header_v2

async function decompressPage(header: PageHeader, bytes: Uint8Array, codec: CompressionCodec): Promise<Page> {
  if (header.crc !== undefined && crc32(bytes) !== header.crc >>> 0) throw new RangeError('The CRC differs')
  const { data_page_header_v2: v2Header, uncompressed_page_size: length } = header
  if (!v2Header) return { header, bytes: await decompressBytes(codec, bytes, length) }
  if (v2Header.is_compressed === false) return { header, bytes }
  // The levels of a version 2 page are not compressed.
  const levelsLength = v2Header.definition_levels_byte_length + v2Header.repetition_levels_byte_length
  const values = await decompressBytes(codec, bytes.subarray(levelsLength), length - levelsLength)
  return { header, bytes: Buffer.concat([bytes.subarray(0, levelsLength), values]) }
}

/** Starts to decompress each page of `chunks` when the iterator reaches it. */
function* requestPages(file: ParquetFile, chunks: ColumnMetaData[]): Generator<Promise<Page>> {
  for (const chunk of chunks) {
    let remainingCount = Number(chunk.num_values)
    if (remainingCount === 0) continue
    const offset = Number(chunk.dictionary_page_offset || chunk.data_page_offset)
    const chunkBytes = file.readBytes(offset, Number(chunk.total_compressed_size))
    const reader = createReader(chunkBytes)
    while (remainingCount > 0) {
      const header = parquetHeader(reader)
      const bytes = chunkBytes.subarray(reader.offset, (reader.offset += header.compressed_page_size))
      if (bytes.length !== header.compressed_page_size) throw new RangeError('The page is truncated')
      remainingCount -= getDataHeader(header)?.num_values ?? 0
      const page = decompressPage(header, bytes, chunk.codec)
      // The error is thrown when the page is awaited.
      page.catch(() => undefined)
      yield page
    }
    if (remainingCount !== 0) throw new RangeError('The pages have more values than their chunk')
  }
}

export async function* readPages(file: ParquetFile, chunks: ColumnMetaData[]): AsyncGenerator<Page, void> {
  const pendingPages: Promise<Page>[] = []
  for (const page of requestPages(file, chunks))
    if (pendingPages.push(page) > PREFETCH_PAGE_COUNT) yield pendingPages.shift() as Promise<Page>
  yield* pendingPages
}

function decodeDictionary({ header, bytes }: Page, { node: { element } }: Leaf): DecodedArray {
  const valueCount = header.dictionary_page_header?.num_values
  if (valueCount === undefined || !element.type) throw new RangeError('The page is not a dictionary')
  return readPlain(createReader(bytes), element.type, valueCount, element.type_length)
}

export function decodeDataPage({ header, bytes }: Page, { schemaPath, node }: Leaf): DecodedPage {
  const { element, path: pathInSchema } = node
  const type = element.type ?? 'BYTE_ARRAY'
  const decoder = { type, element, schemaPath, pathInSchema, parsers: DEFAULT_PARSERS }
  const { dataPage, definitionLevels, repetitionLevels } = header.data_page_header
    ? readDataPage(bytes, header.data_page_header, { ...decoder, codec: 'UNCOMPRESSED' })
    : readDataPageV2(bytes, header, { ...decoder, codec: 'UNCOMPRESSED' })
  const hasIndexes = getDataHeader(header)?.encoding.endsWith('_DICTIONARY') ?? false
  return { values: dataPage, hasIndexes, definitionLevels, repetitionLevels }
}

/** Returns the entry at `index`. Throws if a corrupt page refers to one that does not exist. */
export function getEntry<Value>(values: ArrayLike<Value>, index: number): Value {
  const value = values[index]
  if (value === undefined) throw new RangeError(`The page has no value at index ${index}`)
  return value
}

/** The physical values of a leaf in one row group. */
export interface LeafChunk {
  /** Without nulls. */
  values: unknown[]
  definitionLevels: number[]
  repetitionLevels: number[]
}

export async function readLeafChunk(file: ParquetFile, leaf: Leaf, groupIndex: number): Promise<LeafChunk> {
  const chunk: LeafChunk = { values: [], definitionLevels: [], repetitionLevels: [] }
  let dictionary: ArrayLike<unknown> = []
  for await (const page of readPages(file, leaf.chunks.slice(groupIndex, groupIndex + 1))) {
    if (!getDataHeader(page.header)) {
      dictionary = Array.from<unknown>(decodeDictionary(page, leaf))
      continue
    }
    const { values, hasIndexes, ...levels } = decodeDataPage(page, leaf)
    for (const value of values) chunk.values.push(hasIndexes ? getEntry(dictionary, value as number) : value)
    for (const key of ['definitionLevels', 'repetitionLevels'] as const)
      for (let index = 0; index < levels[key].length; index++) chunk[key].push(getEntry(levels[key], index))
  }
  return chunk
}
