import { toObject } from '../../util/json.ts'

export const SODA_LOG_MARKER = /Soda Core|Scan summary:|CLI v\d|__\| {2}_ \\\||### Contract results for /

/** A shorter log may be truncated before its first `SODA_LOG_MARKER`. */
export const MIN_LOG_LENGTH = 40

/** May return false positives. */
export const isPossibleSodaLog = (text: string): boolean =>
  text.length < MIN_LOG_LENGTH || SODA_LOG_MARKER.test(text)

export const isScanJson = (document: unknown): boolean =>
  ['scanStartTimestamp', 'hasFailures'].some((key) => key in toObject(document))
