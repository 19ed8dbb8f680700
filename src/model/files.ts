import type { FromSchema } from 'json-schema-to-ts'
import { DAY, formatIsoDate, parseTime } from '../util/time.ts'
import type { fileSchema, testSchema } from './file-schema.ts'

export type FileTest = FromSchema<typeof testSchema>
export type FilePolicy = FromSchema<typeof fileSchema, { keepDefaultedPropertiesOptional: true }>
export type TestType = FileTest['type']

export const getTestColumns = ({ column, columns }: FileTest): string[] => columns ?? (column ? [column] : [])

export const hasOutputPath = ({ publish, quarantine }: FilePolicy): boolean => Boolean(publish ?? quarantine)

/** Whether a malformed row, other than the last, is rejected instead of blocking the file. */
export const canRejectMalformedRows = ({ on_fail, quarantine }: FilePolicy): boolean =>
  on_fail === 'write_valid_only' && quarantine !== undefined

/** Uses the `u` flag if `source` is valid with it. That flag rejects redundant escapes such as \-. */
export function compilePattern(source: string): RegExp {
  try {
    return new RegExp(source, 'u')
  } catch {
    return new RegExp(source)
  }
}

export interface RangeLimit {
  value: number
  isTime: boolean
  /** The limit as written, for a cell whose double equals `value`. */
  text: string
}

/** Parses the `min` or `max` of a range test. A date as `max` includes that whole UTC day. */
export function parseRangeLimit(
  configured: unknown,
  bound: 'min' | 'max',
  now: number
): RangeLimit | undefined {
  if (typeof configured === 'number') return { value: configured, isTime: false, text: String(configured) }
  if (typeof configured !== 'string') return undefined
  const normalizedText = configured.trim().toLowerCase()
  if (/^-?\d+(\.\d+)?$/.test(normalizedText))
    return { value: Number(normalizedText), isTime: false, text: normalizedText }
  const text =
    normalizedText === 'today'
      ? formatIsoDate(now)
      : normalizedText === 'tomorrow'
        ? formatIsoDate(now + DAY)
        : normalizedText
  const time = parseTime(text)
  if (time === undefined) return undefined
  return bound === 'max' && text.length <= 10
    ? { value: time + DAY - 1, isTime: true, text: `${text}T23:59:59.999999999` }
    : { value: time, isTime: true, text }
}
