import type { Check } from '../../model/check.ts'
import { formatDuration, HOUR, parseDuration } from '../../util/time.ts'
import { isFutureTimestamp } from '../timestamps.ts'

export interface FreshnessResult {
  passed: boolean
  message: string
  miss: Pick<Check, 'missed_by' | 'unit'>
}

/** Returns by how many hours `age` exceeds `maxAge`, both in milliseconds. */
export const measureFreshnessMiss = (
  age: number | undefined,
  maxAge: number | undefined
): FreshnessResult['miss'] =>
  age === undefined || maxAge === undefined
    ? { unit: 'unknown' }
    : { missed_by: Math.ceil(Math.max(0, age - maxAge) / HOUR), unit: 'hours' }

export const formatNewestRowAge = (age: number | undefined): string =>
  age === undefined
    ? 'No row has a timestamp; the table may be empty'
    : `The newest row is ${formatDuration(age)} old`

/**
 * Compares the age of the newest row with the duration `maxAge`. A future `newestTime` fails: one mistyped year
 * would otherwise pass the check permanently.
 */
export function checkFreshness(newestTime: number | undefined, maxAge: string, now: number): FreshnessResult {
  if (newestTime !== undefined && isFutureTimestamp(newestTime, now))
    return {
      passed: false,
      miss: { unit: 'unknown' },
      message: `The newest row is dated ${formatDuration(newestTime - now)} in the future, so the age of the data is unknown; the limit is ${maxAge}. Correct the timestamp, or exclude future rows from the measurement`
    }
  const age = newestTime === undefined ? undefined : Math.max(0, now - newestTime)
  return {
    passed: age !== undefined && age <= (parseDuration(maxAge) ?? 0),
    miss: measureFreshnessMiss(age, parseDuration(maxAge)),
    message: `${formatNewestRowAge(age)}; the limit is ${maxAge}`
  }
}
