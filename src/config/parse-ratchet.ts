import validators from '../generated/policy.cjs'
import type { WithLocation } from '../model/policy.ts'
import type { RatchetEntry } from '../model/ratchet.ts'
import { ConfigError } from '../model/settings.ts'
import { toArray, toText, isObject } from '../util/json.ts'
import { parseDate } from '../util/time.ts'
import { locateValidationErrors, type ValidationError, validateSchema } from './validation-errors.ts'
import { parseYaml } from './yaml.ts'
import { memoizeByKey } from '../util/memoize.ts'
import { normalizeUntilAndReason } from './until.ts'

/** Normalizes `until` and `reason` in place. Yields an error for each invalid date and duplicate `check_id`. */
function* normalizeEntries(
  entries: unknown[],
  getLineNumber: (index: number) => number
): Generator<ValidationError> {
  const indexByCheckId = new Map<unknown, number>()
  const parseUntil = memoizeByKey(parseDate)
  for (const [index, entry] of entries.entries()) {
    if (!isObject(entry)) continue
    const { check_id } = entry
    const firstIndex = indexByCheckId.get(check_id)
    if (firstIndex === undefined) indexByCheckId.set(check_id, index)
    else if (toText(check_id))
      yield {
        path: [index],
        message: `this check already has an entry, on line ${getLineNumber(firstIndex)}. Keep one.`
      }
    yield* normalizeUntilAndReason(entry, [index], parseUntil)
  }
}

export function parseRatchet(name: string, text: string): WithLocation<RatchetEntry>[] {
  const file = parseYaml(name, text)
  const value = file.value ?? []
  const getLineNumber = (index: number): number => file.getLineNumber([index])
  const errors = [
    ...normalizeEntries(toArray(value), getLineNumber),
    ...validateSchema(value, validators.ratchet)
  ]
  if (errors.length > 0) throw new ConfigError(...locateValidationErrors(file, errors))
  return (value as RatchetEntry[]).map((entry, index) => ({
    ...entry,
    location: { file: name, line: getLineNumber(index) }
  }))
}
