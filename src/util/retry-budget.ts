import { setTimeout as sleep } from 'node:timers/promises'

export interface RetryOptions {
  /** The time that all failed requests and retry delays of one run may take together. */
  budgetMs: number
  /** The time that a call gets even when `budgetMs` is exhausted, until the run nears its cap. */
  minimumTimeoutMs: number
  /** The delay before the first retry. It doubles for each further one, up to 2 s. */
  initialDelayMs: number
  /** Waits for the extra delay that a service requests, as with Retry-After. */
  sleep: (ms: number) => Promise<void>
}

/**
 * The first call may use the whole budget, and a later one still gets 4 s, so a GitHub outage cannot prevent a
 * PagerDuty request. That time shrinks for further calls, so that outages cost a run under 30 s.
 */
const DEFAULT_OPTIONS: RetryOptions = { budgetMs: 20_000, minimumTimeoutMs: 4000, initialDelayMs: 500, sleep }

export interface RetryDeadline {
  /** Negative once the deadline has passed. */
  getRemainingMs: () => number
  /** Charges the time since the call started to the budget. Time that concurrent calls share is charged once. */
  recordElapsedTime: () => void
}

/** Shared by every service call of one run. */
export interface RetryBudget extends RetryOptions {
  startDeadline: () => RetryDeadline
}

export function createRetryBudget(overrides?: Partial<RetryOptions>): RetryBudget {
  const options = { ...DEFAULT_OPTIONS, ...overrides }
  const capMs = options.budgetMs + 2.5 * options.minimumTimeoutMs
  let usedMs = 0
  return {
    ...options,
    startDeadline() {
      const [startTime, usedBeforeMs] = [Date.now(), usedMs]
      const minimumMs = Math.min(options.minimumTimeoutMs, Math.floor((capMs - usedBeforeMs) / 2))
      const endTime = startTime + Math.max(minimumMs, options.budgetMs - usedBeforeMs)
      return {
        getRemainingMs: () => endTime - Date.now(),
        recordElapsedTime() {
          usedMs = Math.max(usedMs, usedBeforeMs + Date.now() - startTime)
        }
      }
    }
  }
}
