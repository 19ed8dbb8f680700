import { isObject, type JsonObject, toArray } from '../util/json.ts'
import { normalizeUntilAndReason } from './until.ts'
import type { ValidationError } from './validation-errors.ts'

const DATASET_CHANGE_KEYS = ['rows', 'columns', 'layout', 'table']

function findShapeError(entry: JsonObject): string | undefined {
  const changeKey = DATASET_CHANGE_KEYS.find((key) => key in entry)
  if ('removed_checks' in entry)
    return changeKey || 'dataset' in entry
      ? `"removed_checks" cannot be combined with "${changeKey ?? 'dataset'}". Write separate entries.`
      : undefined
  if (!changeKey) return 'the entry names no change. Set rows, columns, layout, table or removed_checks.'
  return 'dataset' in entry ? undefined : `"${changeKey}" requires "dataset". Add it.`
}

/** Normalizes the entries of `expected_changes` in place, and yields the errors that the JSON Schema cannot express. */
export function* normalizeExpectedChanges(entries: unknown): Generator<ValidationError> {
  for (const [index, entry] of toArray(entries).entries()) {
    if (!isObject(entry)) continue
    const path = ['expected_changes', index]
    yield* normalizeUntilAndReason(entry, path)
    const message = findShapeError(entry)
    if (message) yield { path, message }
  }
}
