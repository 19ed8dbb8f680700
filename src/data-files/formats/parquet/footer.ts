import { deserializeTCompactProtocol, readVarInt } from 'hyparquet/src/thrift.js'
import { createReader } from './pages.ts'

/** The Thrift compact headers of the first two fields of `FileMetaData`: `version` and `schema`. */
const [VERSION_HEADER, SCHEMA_HEADER] = [0x15, 0x19]
/** In a list header, this size means that the actual size follows. */
const LONG_LIST_SIZE = 15

/** Returns the byte range of the first `elementCount` schema elements in `footer`, without the first, the root. */
function findColumnElements(footer: Uint8Array, elementCount: number): [start: number, end: number] {
  const reader = createReader(footer)
  const readByte = (): number => reader.view.getUint8(reader.offset++)
  const hasVersion = readByte() === VERSION_HEADER
  readVarInt(reader)
  if (!hasVersion || readByte() !== SCHEMA_HEADER)
    throw new RangeError('The footer does not start with its schema')
  if (readByte() >> 4 === LONG_LIST_SIZE) readVarInt(reader)
  deserializeTCompactProtocol(reader)
  const start = reader.offset
  for (let index = 1; index < elementCount; index++) deserializeTCompactProtocol(reader)
  return [start, reader.offset]
}

/**
 * Returns `footer` with the columns of `sourceFooter`, whose schema has `elementCount` elements, byte for byte.
 * hyparquet-writer omits logical types that it does not know, and gives the width of an integer a Thrift type that
 * pyarrow rejects.
 */
export function copyColumnElements(
  footer: Uint8Array,
  sourceFooter: Uint8Array,
  elementCount: number
): Buffer {
  const [start, end] = findColumnElements(footer, elementCount)
  const sourceElements = sourceFooter.subarray(...findColumnElements(sourceFooter, elementCount))
  return Buffer.concat([footer.subarray(0, start), sourceElements, footer.subarray(end)])
}
