import type { EngineRun } from '../../model/evidence.ts'
import { hasTimeZone, HOUR, parseTime } from '../../util/time.ts'

/** The UTC offset of the westernmost time zone. */
const MAX_WESTERN_OFFSET = 12 * HOUR
/** The format of JavaScript's `toUTCString`, which Mocha writes. */
const HTTP_DATE = /^\w{3}, \d\d \w{3} \d{4} \d\d:\d\d:\d\d GMT$/

export type RunTime = Pick<EngineRun, 'time' | 'latestTime' | 'hasInvalidTime'>

/** Parses the first of `values` that is set. */
export function parseRunTime(...values: unknown[]): RunTime {
  const value = values.find((candidate) => candidate !== undefined && candidate !== null && candidate !== '')
  if (value === undefined) return {}
  const text = typeof value === 'string' ? value : ''
  const time = HTTP_DATE.test(text) ? Date.parse(text) || undefined : parseTime(text)
  if (time === undefined) return { hasInvalidTime: true }
  return HTTP_DATE.test(text) || hasTimeZone(text)
    ? { time }
    : { time, latestTime: time + MAX_WESTERN_OFFSET }
}

/** Returns the oldest of `runTimes`, and marks it as invalid if any of them is. */
export function selectOldestTime(runTimes: RunTime[]): RunTime {
  const [oldest] = runTimes
    .filter(({ time }) => time !== undefined)
    .sort((a, b) => Number(a.time) - Number(b.time))
  return runTimes.some(({ hasInvalidTime }) => hasInvalidTime)
    ? { ...oldest, hasInvalidTime: true }
    : { ...oldest }
}
