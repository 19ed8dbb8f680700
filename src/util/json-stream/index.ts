import { buildDocument, type Container } from './builder.ts'
import type { FieldSelection } from './selector.ts'
import { type ByteReader, splitJson } from './splitter.ts'

/**
 * Parses the `fields` of a JSON object or array in batches of members, so that neither its bytes nor its text are in
 * memory at once. Returns undefined if the input is not one such document. Omitted values are checked only for closed
 * quotes and brackets.
 */
export const parseJsonStream = (
  readBytes: ByteReader,
  fields: FieldSelection | true,
  bufferBytes?: number
): Container | undefined => buildDocument((emit) => splitJson(readBytes, fields, emit, bufferBytes))
