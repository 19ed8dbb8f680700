import type { Check } from '../../model/check.ts'
import type { EvidenceError, EngineRun } from '../../model/evidence.ts'
import { MAX_CHECKS } from '../../model/limits.ts'
import type { ParseContext } from '../../model/reader.ts'
import { type ErrorFormat, formatEngineError } from '../../util/engine-errors.ts'

export class CheckLimitError extends Error {}

/** Call this while parsing a format whose small records could exhaust memory before they are counted. */
export function assertCheckLimit(checkCount: number): void {
  if (checkCount > MAX_CHECKS) throw new CheckLimitError()
}

export const createInvalidRun = (engine: string, error: EvidenceError, label?: string): EngineRun => ({
  engine,
  label,
  checks: [],
  datasets: [],
  errors: [error]
})

/** Creates the check for an error that affects the whole run rather than one check. */
export const createRunErrorCheck = (
  engine: string,
  errorText: string,
  context: ParseContext,
  format?: ErrorFormat
): Check => ({
  check_id: `${engine}.run`,
  engine,
  status: 'error',
  severity: 'error',
  name: 'run',
  kind: 'execution',
  message: formatEngineError(errorText, 'the log', context.showValues, format)
})

/** Whether `line` is a non-empty prefix of `expectedText`, as in a file truncated within that text. */
export const isTruncatedPrefix = (expectedText: string, line: string): boolean =>
  line.trim() !== '' && expectedText.startsWith(line.trim())

export const TRACEBACK = 'Traceback (most recent call last):'

/** Returns the last Python traceback without its frames, whose source lines could match an error class. */
export function extractExceptionText(log: string): string {
  return log
    .slice(log.lastIndexOf(TRACEBACK) + TRACEBACK.length)
    .split('\n')
    .filter((line) => /^\S/.test(line))
    .join('\n')
}

/** Quotes a short enum-like value. Any other value may be data, so only its type is shown. */
export const describeEnumValue = (value: unknown): string =>
  value === undefined || value === null
    ? 'missing'
    : typeof value === 'string' && /^[a-z_ -]{1,24}$/i.test(value)
      ? `"${value}"`
      : `an unknown ${typeof value}`
