import type { Cell } from '../../../model/data-table.ts'
import type { JsonObject } from '../../../util/json.ts'
import { MAX_EXACT_DIGITS } from '../../cells.ts'

/** The source text access of `JSON`, which Node 24 has and TypeScript's es2025 library lacks. */
const exactJson = JSON as unknown as {
  parse(
    text: string,
    reviver: (key: string, value: unknown, context: { source?: string }) => unknown
  ): unknown
  rawJSON(text: string): unknown
}

const LONG_NUMBER = /[:,[]\s*-?[\d.]{16}/

/** Keeps the source text of a number that a double would round. */
const reviveExactNumber = (_key: string, value: unknown, { source = '' }: { source?: string }): unknown =>
  typeof value === 'number' && source.length > MAX_EXACT_DIGITS && source !== String(value)
    ? exactJson.rawJSON(source)
    : value

/** Returns undefined unless `record` is one JSON object. */
export function parseRow(record: string): JsonObject | undefined {
  if (!record.trimStart().startsWith('{')) return undefined
  try {
    return (
      LONG_NUMBER.test(record) ? exactJson.parse(record, reviveExactNumber) : JSON.parse(record)
    ) as JsonObject
  } catch {
    return undefined
  }
}

/** A missing key is null. A boolean, an array, an object or an inexact number is its JSON text. */
export function getJsonCell(row: JsonObject, column: string): Cell {
  const value = Object.hasOwn(row, column) ? row[column] : null
  return value === null || typeof value === 'string' || typeof value === 'number'
    ? value
    : JSON.stringify(value)
}
