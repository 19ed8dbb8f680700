import { encodeDefinition } from '../../model/check-definition.ts'
import type { JsonObject } from '../../util/json.ts'

/** kwargs that configure execution or reporting, and do not identify the check. */
export const EXECUTION_KWARGS = new Set(['batch_id', 'result_format', 'catch_exceptions', 'include_config'])

/** Returns `Check.definition`, with one setting for each of `kwargs` that is set. */
export function encodeExpectationDefinition({ column, ...kwargs }: JsonObject, severity?: string): string {
  const settings = Object.entries(kwargs).filter(
    ([name, value]) => !EXECUTION_KWARGS.has(name) && value !== null
  )
  return encodeDefinition({ ...Object.fromEntries(settings), severity })
}
