import pRetry from 'p-retry'
import type { RetryBudget, RetryDeadline } from './retry-budget.ts'

const MAX_DELAY_MS = 2000
/** An attempt with less time than this would only replace the last error with a timeout. */
const MIN_ATTEMPT_MS = 250

/** A transient failure. It is the only error that `runWithRetry` retries. */
export class RetryableError extends Error {
  /** The delay that the service requested, or 0. */
  readonly retryAfterMs: number

  constructor(message: string, options: ErrorOptions & { retryAfterMs?: number } = {}) {
    super(message, options)
    this.retryAfterMs = options.retryAfterMs ?? 0
  }
}

/** Returns the delay in milliseconds of a Retry-After header, which has seconds or a date. 0 if it is invalid. */
export const parseRetryAfter = (header = ''): number =>
  Math.max(0, /^[\d.]+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now()) || 0

/** Returns `timeoutMs`, or the time until `deadline` if that is less. */
export const limitTimeout = (deadline: RetryDeadline, timeoutMs: number): number =>
  Math.max(0, Math.min(timeoutMs, deadline.getRemainingMs()))

/** Aborts a request after `timeoutMs`, or at `deadline` if that is earlier. */
export const createTimeoutSignal = (deadline: RetryDeadline, timeoutMs: number): AbortSignal =>
  AbortSignal.timeout(limitTimeout(deadline, timeoutMs))

/** Retries `operation` with exponential backoff until the deadline, and then rejects with the last error. */
export function runWithRetry<Result>(
  budget: RetryBudget,
  operation: (deadline: RetryDeadline) => Promise<Result>
): Promise<Result> {
  const deadline = budget.startDeadline()
  return pRetry(
    (attemptNumber) => {
      if (attemptNumber > 1) deadline.recordElapsedTime()
      return operation(deadline)
    },
    {
      // With the default delays the deadline comes first. This bounds the requests if `initialDelayMs` is 0.
      retries: Math.ceil(budget.budgetMs / MAX_DELAY_MS) + 2,
      minTimeout: budget.initialDelayMs,
      maxTimeout: MAX_DELAY_MS,
      onFailedAttempt({ error }) {
        if (error instanceof RetryableError) deadline.recordElapsedTime()
      },
      async shouldRetry({ error, retryDelay }) {
        if (!(error instanceof RetryableError)) return false
        const delayMs = Math.max(error.retryAfterMs, retryDelay)
        const endsBeforeDeadline = delayMs + MIN_ATTEMPT_MS <= deadline.getRemainingMs()
        // p-retry itself waits for `retryDelay`.
        if (endsBeforeDeadline && delayMs > retryDelay) await budget.sleep(delayMs - retryDelay)
        return endsBeforeDeadline
      }
    }
  )
}
