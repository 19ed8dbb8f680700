import type { EngineRun, EvidenceError } from '../../model/evidence.ts'
import { formatDuration } from '../../util/time.ts'
import { isFutureTimestamp } from '../timestamps.ts'

const INVALID_TIME_ERROR: EvidenceError = {
  code: 'invalid timestamp',
  message:
    'The timestamp of the results cannot be parsed, so their age is unknown. Write it in ISO 8601, such as 2027-01-31T09:30:00Z, or set max-age to off.'
}

/** Returns an error if the run is older than `maxAge`, or if its timestamp cannot show its age. */
export function validateRunAge(
  { time, latestTime = time, hasInvalidTime }: EngineRun,
  maxAge: number,
  now: number
): EvidenceError | undefined {
  const basis = time === undefined ? " by the file's modification time" : ''
  const runTime = time ?? latestTime
  if (runTime !== undefined && isFutureTimestamp(runTime, now)) {
    return {
      code: 'invalid timestamp',
      message: `The results are dated ${formatDuration(runTime - now)} in the future${basis}, so their age is unknown. Correct the clock of the machine that wrote them, remove the file and run the engine again.`
    }
  }
  if (hasInvalidTime && maxAge !== Infinity) return INVALID_TIME_ERROR
  const age = now - (latestTime ?? now)
  if (age <= maxAge) return undefined
  return {
    code: 'stale',
    message: `The results are ${formatDuration(age)} old${basis}, and max-age is ${formatDuration(maxAge)}. Run the engine again, remove old result files, or raise max-age.`
  }
}
