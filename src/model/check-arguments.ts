import { truncateText } from '../util/format.ts'
import { isObject, type JsonObject, toObject } from '../util/json.ts'

const MAX_VALUE_COUNT = 200
const MAX_DEPTH = 6
const MAX_TEXT_LENGTH = 2000
const OMISSION = '…'

function limitSize(object: JsonObject): JsonObject {
  let remainingCount = MAX_VALUE_COUNT
  const limitValue = (value: unknown, depth: number): unknown => {
    if (typeof value === 'string') return truncateText(value, MAX_TEXT_LENGTH)
    if (typeof value !== 'object' || value === null) return value
    if (depth > MAX_DEPTH) return OMISSION
    const entries = Object.entries(value)
    const keptEntries = entries.slice(0, remainingCount)
    remainingCount -= keptEntries.length
    const limitedEntries = keptEntries.map(([key, item]) => [key, limitValue(item, depth + 1)] as const)
    if (keptEntries.length < entries.length) limitedEntries.push([OMISSION, OMISSION])
    return isObject(value) ? Object.fromEntries(limitedEntries) : limitedEntries.map(([, item]) => item)
  }
  return toObject(limitValue(object, 0))
}

/**
 * Returns `Check.arguments`: the entries of `settings` that have a value and are not in `omittedKeys`, or undefined if
 * there is none. The size is limited, because a list may be long and a YAML alias may be cyclic.
 */
export function selectArguments(
  settings: unknown,
  omittedKeys: readonly string[] = []
): JsonObject | undefined {
  const object = toObject(settings)
  const keys = Object.keys(object).filter(
    (key) => !omittedKeys.includes(key) && object[key] !== null && object[key] !== undefined
  )
  return keys.length > 0 ? limitSize(Object.fromEntries(keys.map((key) => [key, object[key]]))) : undefined
}
