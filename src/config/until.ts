import type { JsonObject } from '../util/json.ts'
import { parseDate } from '../util/time.ts'
import { describeValue, type ValidationError } from './validation-errors.ts'
import type { YamlPath } from './yaml.ts'

/** Rewrites `entry.until` as YYYY-MM-DD and `entry.reason` as trimmed text. `parseUntil` may cache its results. */
export function normalizeUntilAndReason(
  entry: JsonObject,
  path: YamlPath,
  parseUntil = parseDate
): ValidationError[] {
  const { until, reason } = entry
  // `reason` may be a ticket number, which YAML parses as a number.
  if (typeof reason === 'number' || typeof reason === 'string') entry.reason = String(reason).trim()
  if (typeof until !== 'string' && typeof until !== 'number') return []
  entry.until = parseUntil(String(until)) ?? ''
  if (entry.until !== '') return []
  const message = `"until" has an invalid or ambiguous date, ${describeValue(until)}. Expected YYYY-MM-DD.`
  return [{ path: [...path, 'until'], message }]
}
