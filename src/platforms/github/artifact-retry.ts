import { HttpClient } from '@actions/http-client'
import { getErrorCode } from '../../util/errors.ts'
import { parseRetryAfter, RetryableError, runWithRetry } from '../../util/retry.ts'
import type { RetryBudget } from '../../util/retry-budget.ts'

type Response = Awaited<ReturnType<HttpClient['post']>>

export interface RequestRetry extends Disposable {
  /** Set once a request has exhausted its retries. The artifact client reports it as a generic network error. */
  error?: Error
}

/** Throws a `RetryableError` after a network error, a 429 or a 5xx. */
async function validateResponse(request: Promise<Response>): Promise<Response> {
  const response = await request.catch((error: Error) => {
    throw new RetryableError(`the artifact service did not respond (${getErrorCode(error) ?? error.name}).`)
  })
  const { statusCode = 0, headers } = response.message
  if (statusCode !== 429 && statusCode < 500) return response
  response.message.destroy()
  throw new RetryableError(`the artifact service returned HTTP ${statusCode}.`, {
    retryAfterMs: parseRetryAfter(headers['retry-after'])
  })
}

/**
 * Until it is disposed, retries each request of @actions/artifact within `budget`. That package has no option for
 * its own retries, which skip network errors and wait 8 s and then at least 12 s, so its HTTP client is wrapped.
 */
export function installRequestRetry(budget: RetryBudget): RequestRetry {
  const { prototype } = HttpClient
  const sendPost = Reflect.get(prototype, 'post')
  const retry: RequestRetry = { [Symbol.dispose]: () => void (prototype.post = sendPost) }
  prototype.post = function (...args) {
    return runWithRetry(budget, () => validateResponse(sendPost.apply(this, args))).catch((error: Error) => {
      retry.error = error
      // The artifact client does not retry an error with this code.
      throw Object.assign(new Error(error.message), { code: 'ETIMEDOUT' })
    })
  }
  return retry
}
