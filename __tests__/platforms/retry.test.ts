import { afterEach, beforeEach, expect, jest, test } from '@jest/globals'
import { createRetryBudget } from '../../src/util/retry-budget.ts'
import { parseRetryAfter, RetryableError, runWithRetry } from '../../src/util/retry.ts'

beforeEach(() => jest.useFakeTimers({ now: 0 }))
afterEach(() => jest.useRealTimers())

const createBudget = () =>
  createRetryBudget({ sleep: (ms) => new Promise((resolve) => setTimeout(resolve, ms)) })

/** Retries an operation that always throws `error`, and returns the time of each attempt. */
async function getAttemptTimes(budget, error) {
  const attemptTimes = []
  const result = runWithRetry(budget, () => {
    attemptTimes.push(Date.now())
    return Promise.reject(error)
  }).catch((finalError) => finalError)
  await jest.runAllTimersAsync()
  expect(await result).toBe(error)
  return attemptTimes
}

test.each([
  [
    'doubles the delay up to 2 s, until the deadline',
    new RetryableError('502'),
    [0, 500, 1500, 3500, 5500, 7500, 9500, 11_500, 13_500, 15_500, 17_500, 19_500]
  ],
  [
    'waits for a longer retryAfterMs',
    new RetryableError('429', { retryAfterMs: 6000 }),
    [0, 6000, 12_000, 18_000]
  ],
  [
    'starts no delay that ends after the deadline',
    new RetryableError('429', { retryAfterMs: 12_000 }),
    [0, 12_000]
  ],
  ['does not retry any other error', new Error('403'), [0]]
])('runWithRetry %s', async (_, error, expectedTimes) => {
  expect(await getAttemptTimes(createBudget(), error)).toEqual(expectedTimes)
})

test('retries are charged to their own budget, and a later call still gets minimumTimeoutMs', async () => {
  const budget = createBudget()
  await getAttemptTimes(budget, new RetryableError('429', { retryAfterMs: 11_000 }))
  expect(budget.startDeadline().getRemainingMs()).toBe(9000)
  await getAttemptTimes(budget, new RetryableError('429', { retryAfterMs: 8000 }))
  expect(budget.startDeadline().getRemainingMs()).toBe(4000)
  expect(createBudget().startDeadline().getRemainingMs()).toBe(20_000)
})

test('any number of calls that time out take under 30 s together', () => {
  const budget = createBudget()
  const timeouts = Array.from({ length: 20 }, () => {
    const deadline = budget.startDeadline()
    const timeoutMs = deadline.getRemainingMs()
    jest.advanceTimersByTime(timeoutMs)
    deadline.recordElapsedTime()
    return timeoutMs
  })
  expect(timeouts.slice(0, 4)).toEqual([20_000, 4000, 3000, 1500])
  expect(Date.now()).toBeLessThan(30_000)
})

test.each([
  ['3', 3000],
  ['Thu, 01 Jan 1970 00:00:07 GMT', 7000],
  ['soon', 0],
  [undefined, 0]
])('Retry-After: %s is a delay of %i ms', (header, delayMs) => {
  expect(parseRetryAfter(header)).toBe(delayMs)
})

test('time that concurrent calls share is charged once', () => {
  const budget = createBudget()
  const deadlines = [budget.startDeadline(), budget.startDeadline()]
  jest.advanceTimersByTime(5000)
  for (const deadline of deadlines) deadline.recordElapsedTime()
  expect(budget.startDeadline().getRemainingMs()).toBe(15_000)
})
