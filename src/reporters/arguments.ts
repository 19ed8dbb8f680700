import type { Check } from '../model/check.ts'
import { truncateText } from '../util/format.ts'
import { isObject } from '../util/json.ts'

const MAX_INLINE_LENGTH = 160

function formatValue(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(formatValue).join(', ')}]`
  if (isObject(value)) return `{${formatEntries(value)}}`
  return value === '' ? '""' : String(value).replace(/\s+/g, ' ').trim()
}

const formatEntries = (object: object): string =>
  Object.entries(object)
    .map(
      ([key, value]) =>
        `${key}: ${Array.isArray(value) && value.length > 0 ? value.map(formatValue).join(', ') : formatValue(value)}`
    )
    .join('; ')

/** Returns the check's arguments as "key: value; key: item, item", or undefined if it has none. */
export const formatArguments = (check: Check): string | undefined =>
  (check.arguments && formatEntries(check.arguments)) || undefined

/** Returns the start of the arguments, for a failure's explanation. An execution error has another cause. */
export function formatInlineArguments(check: Check): string | undefined {
  const text = check.status === 'error' ? undefined : formatArguments(check)
  return text && truncateText(text, MAX_INLINE_LENGTH)
}
