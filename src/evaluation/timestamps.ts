import type { SourcedRun } from '../model/evidence.ts'
import { DAY } from '../util/time.ts'

/** Returns the timestamp of the result file of a check or measurement, or the current time if the file has none. */
export type TimestampResolver = (item: { source?: string }) => number

/** By result file, the time of its oldest run. Files without a timestamp are absent. */
export type FileTimestamps = Map<string | undefined, number>

/** Returns the number of UTC days since the epoch. */
export const getUtcDay = (time: number): number => Math.floor(time / DAY)

/** The one-day tolerance covers clock skew and local times that have no UTC offset. */
export const isFutureTimestamp = (time: number, now: number): boolean => time > now + DAY

export function collectFileTimestamps(runs: SourcedRun[]): FileTimestamps {
  const timestamps: FileTimestamps = new Map()
  for (const { file, run } of runs) {
    if (run.time !== undefined) timestamps.set(file, Math.min(run.time, timestamps.get(file) ?? Infinity))
  }
  return timestamps
}

export function createTimestampResolver(runs: SourcedRun[], now: number): TimestampResolver {
  const timestamps = collectFileTimestamps(runs)
  return ({ source }) => timestamps.get(source) ?? now
}

/**
 * Whether a measurement made at `measuredAt` is newer than the one stored at `storedAt`, and not a duplicate.
 * If `measuredAt` is undefined, a duplicate is the same value on the same UTC day.
 */
export function isNewMeasurement(
  measuredAt: number | undefined,
  isSameValue: boolean,
  storedAt: number,
  now: number
): boolean {
  if (measuredAt === undefined) return !isSameValue || getUtcDay(storedAt) !== getUtcDay(now)
  if (measuredAt === storedAt) return !isSameValue
  // A future `storedAt` came from an incorrect clock, so a valid time replaces it.
  return measuredAt > storedAt || (isFutureTimestamp(storedAt, now) && !isFutureTimestamp(measuredAt, now))
}
