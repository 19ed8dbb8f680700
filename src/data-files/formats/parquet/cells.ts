import type { SchemaTree } from 'hyparquet'
import { assembleColumn } from 'hyparquet/src/assemble.js'
import { DEFAULT_PARSERS } from 'hyparquet/src/convert.js'
import { readPlain } from 'hyparquet/src/plain.js'
import type { Cell } from '../../../model/data-table.ts'
import { countCells, type EncodedColumn, NULL_OFFSET, type PlainColumn } from '../../encoded-batch.ts'
import type { Leaf, ParquetFile } from './file.ts'
import { createReader, decodeDataPage, getDataHeader, type Page, readLeafChunk, readPages } from './pages.ts'
import { decodeHybridRuns } from './rle.ts'
import {
  createTextReader,
  createValueReader,
  type ValueConverter,
  type ValueReader
} from './value-readers.ts'
import { convertBytes, getAnnotation, getValueType } from './value-types.ts'

/** Consecutive cells of one column. They are converted on demand, so that few are alive at a time. */
export interface CellSegment {
  remainingCount: number
  /** Returns the next `count` cells. */
  readCells(count: number): EncodedColumn
}

/** A data page of a top-level primitive column. */
interface FlatPage {
  cellCount: number
  /** The number of cells that are not null. */
  valueCount: number
  /** By cell, 0 if it is null and otherwise 1. Undefined if no cell is null. */
  levels?: Int32Array
  valueBytes: Uint8Array
}

function countValues(levels: Int32Array): number {
  let count = 0
  for (let index = 0, { length } = levels; index < length; index++) if (levels[index] !== 0) count++
  return count
}

function splitPage({ header, bytes }: Page, { node }: Leaf, cellCount: number): FlatPage {
  const isRequired = node.element.repetition_type === 'REQUIRED'
  const v2Header = header.data_page_header_v2
  if (isRequired && !v2Header) return { cellCount, valueCount: cellCount, valueBytes: bytes }
  // In a version 1 page, the levels follow their length.
  const start = v2Header?.repetition_levels_byte_length ?? 4
  const end = start + (v2Header?.definition_levels_byte_length ?? createReader(bytes).view.getUint32(0, true))
  const levels = isRequired ? undefined : decodeHybridRuns(bytes.subarray(start, end), 1, cellCount)
  const valueCount = levels ? countValues(levels) : cellCount
  return {
    cellCount,
    valueCount,
    levels: valueCount < cellCount ? levels : undefined,
    valueBytes: bytes.subarray(end)
  }
}

/** Replaces each of `levels` by the index of its value, or by that entry of `entryIndexes`. Returns the number of values. */
function convertLevelsToIndexes(levels: Int32Array, entryIndexes?: Int32Array): number {
  let count = 0
  for (let index = 0, { length } = levels; index < length; index++) {
    if (levels[index] === 0) levels[index] = NULL_OFFSET
    else levels[index] = entryIndexes ? (entryIndexes[count++] as number) : count++
  }
  return count
}

function createSegment(
  cellCount: number,
  readRange: (start: number, end: number) => EncodedColumn
): CellSegment {
  return {
    remainingCount: cellCount,
    readCells(count) {
      const start = cellCount - this.remainingCount
      this.remainingCount -= count
      return readRange(start, start + count)
    }
  }
}

function createValueSegment(cellCount: number, readValues: ValueReader, levels?: Int32Array): CellSegment {
  return createSegment(cellCount, (start, end) => {
    if (!levels) return readValues(end - start)
    const indexes = levels.subarray(start, end)
    return { entries: readValues(convertLevelsToIndexes(indexes)), indexes }
  })
}

function assertIndexesBelow(indexes: Int32Array, limit: number): void {
  for (let index = 0, { length } = indexes; index < length; index++)
    if ((indexes[index] as number) >>> 0 >= limit)
      throw new RangeError('The page has an index outside its dictionary')
}

function createDictionarySegment(
  { cellCount, valueCount, levels, valueBytes }: FlatPage,
  entries: PlainColumn
): CellSegment {
  const bitWidth = valueCount > 0 ? createReader(valueBytes).view.getUint8(0) : 0
  const entryIndexes = decodeHybridRuns(valueBytes.subarray(1), bitWidth, valueCount)
  assertIndexesBelow(entryIndexes, countCells(entries))
  if (levels) convertLevelsToIndexes(levels, entryIndexes)
  const indexes = levels ?? entryIndexes
  return createSegment(cellCount, (start, end) => ({ entries, indexes: indexes.subarray(start, end) }))
}

/** Reads a top-level primitive column page by page. */
export async function* readFlatColumn(file: ParquetFile, leaf: Leaf): AsyncGenerator<CellSegment, void> {
  const { element } = leaf.node
  const { type = 'BYTE_ARRAY', type_length: typeLength } = element
  const convertValue = getValueType(element).convertValue as ValueConverter
  // A copy is needed because hyparquet reads past the end of a view, into the rest of its buffer.
  const createPlainReader = (bytes: Uint8Array, count: number): ValueReader =>
    type === 'BYTE_ARRAY' && convertValue === convertBytes
      ? createTextReader(bytes)
      : createValueReader(
          readPlain(createReader(new Uint8Array(bytes)), type, count, typeLength),
          convertValue
        )
  let dictionary: PlainColumn = []
  for await (const page of readPages(file, leaf.chunks)) {
    const dataHeader = getDataHeader(page.header)
    if (!dataHeader) {
      const entryCount = page.header.dictionary_page_header?.num_values
      if (entryCount === undefined) throw new RangeError('The page is not a dictionary')
      dictionary = createPlainReader(page.bytes, entryCount)(entryCount)
      continue
    }
    const flatPage = splitPage(page, leaf, dataHeader.num_values)
    const { cellCount, valueCount, levels, valueBytes } = flatPage
    if (dataHeader.encoding.endsWith('_DICTIONARY')) yield createDictionarySegment(flatPage, dictionary)
    else {
      const readValues =
        dataHeader.encoding === 'PLAIN'
          ? createPlainReader(valueBytes, valueCount)
          : createValueReader(decodeDataPage(page, leaf).values, convertValue)
      yield createValueSegment(cellCount, readValues, levels)
    }
  }
}

function convertNestedValue(value: unknown = null): Cell {
  if (value === null || typeof value === 'string') return value
  return JSON.stringify(value, (_, item: unknown) => (typeof item === 'bigint' ? String(item) : item))
}

/** Reads a list, map, struct or variant as JSON text, one row group at a time. */
export async function* readNestedColumn(
  file: ParquetFile,
  field: SchemaTree,
  leaves: Leaf[]
): AsyncGenerator<CellSegment, void> {
  for (const [groupIndex, { num_rows }] of file.metadata.row_groups.entries()) {
    const leafData: Parameters<typeof assembleColumn>[1] = new Map()
    for (const leaf of leaves) {
      const { values, definitionLevels, repetitionLevels } = await readLeafChunk(file, leaf, groupIndex)
      const { element, path } = leaf.node
      const isVariant = leaf.schemaPath.some((node) => getAnnotation(node.element) === 'VARIANT')
      const keepsValues = element.type === 'BOOLEAN' || (isVariant && !getAnnotation(element))
      leafData.set(path.join('.'), {
        skipped: 0,
        data: [keepsValues ? values : (values as never[]).map(getValueType(element).convertValue)],
        definitionLevels: Uint8Array.from(definitionLevels),
        repetitionLevels: Uint8Array.from(repetitionLevels)
      })
    }
    const rows: unknown[] = assembleColumn(field, leafData, DEFAULT_PARSERS, 0, Number(num_rows))
    yield createValueSegment(rows.length, createValueReader(rows, convertNestedValue))
  }
}
