import { formatTextPosition } from './lines.ts'

/** Accessors for other tools' JSON: a missing or mistyped field reads as absent. */
export type JsonObject = Record<string, unknown>

const EMPTY_OBJECT: JsonObject = Object.freeze({})

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === 'object' && value !== null && !Array.isArray(value)

export const toObject = (value: unknown): JsonObject => (isObject(value) ? value : EMPTY_OBJECT)

export const toArray = (value: unknown): unknown[] => (Array.isArray(value) ? value : [])

export const toText = (value: unknown): string | undefined =>
  typeof value === 'string' && value !== '' ? value : undefined

export const toTextList = (value: unknown): string[] =>
  (Array.isArray(value) ? value : [value]).filter((item): item is string => toText(item) !== undefined)

export const toNumber = (value: unknown): number | undefined =>
  typeof value === 'number' && Number.isFinite(value) ? value : undefined

export const toCount = (value: unknown): number | undefined =>
  typeof value === 'number' && Number.isInteger(value) && value >= 0 ? value : undefined

/** A JSON string. The closing quote is optional so that a truncated one is scanned only once. */
export const JSON_STRING = /"[^"\\]*(?:\\[^][^"\\]*)*"?/.source

const STRING_OR_NON_FINITE = new RegExp(`${JSON_STRING}|-?Infinity|NaN`, 'g')

/** Parses JSON. The literals NaN and Infinity, which Python writes, are parsed as null. */
export function parseJson(text: string): { value: unknown } | { error: SyntaxError } {
  // V8 scans the whole text to compute an error's position, even if the error is at the first character.
  if (text.startsWith('<')) return tryParseJson('<')
  const strict = tryParseJson(text)
  if ('value' in strict || !/NaN|Infinity/.test(text)) return strict
  return tryParseJson(text.replace(STRING_OR_NON_FINITE, (token) => (token.startsWith('"') ? token : 'null')))
}

function tryParseJson(text: string): { value: unknown } | { error: SyntaxError } {
  try {
    return { value: JSON.parse(text) }
  } catch (error) {
    return { error: error as SyntaxError }
  }
}

const getErrorPosition = ({ message }: SyntaxError): number => Number(/ at position (\d+)/.exec(message)?.[1])

/** Whether parsing failed because `text` ends before the document does. */
export const isJsonTruncated = (text: string, error: SyntaxError): boolean =>
  error.message.startsWith('Unexpected end') || getErrorPosition(error) >= text.trimEnd().length

/** Completes the sentence "The file ...". `error.message` is not used: it quotes `text`, which may be data. */
export function describeJsonError(text: string, error: SyntaxError): string {
  const position = getErrorPosition(error)
  if (isJsonTruncated(text, error)) return 'is cut off'
  if (/^\s*(\/[/*]|#|```)/.test(text)) return 'is not valid JSON: it opens with a comment or a code fence'
  if (Number.isNaN(position)) return 'is not valid JSON'
  return `is not valid JSON at ${formatTextPosition(text, position)}`
}
