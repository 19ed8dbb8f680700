import type { AlertContext } from '../model/notifier.ts'
import type { Environment } from '../model/platform.ts'
import { getErrorCode } from '../util/errors.ts'
import { limitTimeout, parseRetryAfter, RetryableError, runWithRetry } from '../util/retry.ts'
import { sendPostRequest } from './request.ts'

const REQUEST_TIMEOUT_MS = 5000
const PROXY_HINT = 'Check HTTPS_PROXY, HTTP_PROXY and NO_PROXY'

export interface Endpoint {
  url: string
  /** The name of the option that sets `url`. */
  optionName: string
  /** The fix to suggest for a 4xx response, by status. */
  hintByStatus: Record<number, string>
}

const isLoopback = ({ hostname }: URL): boolean => /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname)

/** Returns the validation error, if any. It does not quote `text`, which may be a secret. */
function validateUrl(text: string): string | undefined {
  const url = URL.parse(text)
  if (!url) return 'is not a URL. Expected an absolute URL that begins with https://'
  if (url.username || url.password) return 'contains a user name or a password. Expected a URL without them'
  if (url.protocol === 'https:' || (url.protocol === 'http:' && isLoopback(url))) return undefined
  return 'must begin with https://, as plain http is accepted only on loopback'
}

/** `error.message` may quote the URL or a proxy's password, so only its code and status are used. */
function describeNetworkError(error: Error & { statusCode?: number }): string {
  if (error.name === 'TimeoutError') return 'it did not respond before the timeout'
  const code = getErrorCode(error) ?? error.name
  if (!code.startsWith('ERR_PROXY')) return `it did not respond (${code})`
  return `the proxy did not connect to it (${error.statusCode ? `HTTP ${error.statusCode}` : code}). ${PROXY_HINT}`
}

/** Resolves to the message of a permanent error, or to undefined on success. Throws a `RetryableError` otherwise. */
async function sendRequest(
  endpoint: Endpoint,
  json: string,
  options: { env: Environment; timeoutMs: number }
): Promise<string | undefined> {
  const response = await sendPostRequest(new URL(endpoint.url), json, options).catch((error: Error) => {
    if (getErrorCode(error) === 'ERR_PROXY_INVALID_CONFIG') return undefined
    throw new RetryableError(describeNetworkError(error))
  })
  if (!response) return `the proxy's URL is invalid. ${PROXY_HINT}`
  const { status, retryAfter } = response
  if (status >= 200 && status < 300) return undefined
  const message = `it returned HTTP ${status}`
  if (status === 408 || status === 429 || status >= 500)
    throw new RetryableError(message, { retryAfterMs: parseRetryAfter(retryAfter) })
  const hint =
    status < 400
      ? `A redirect is not followed: set ${endpoint.optionName} to the final URL`
      : (endpoint.hintByStatus[status] ?? `Check ${endpoint.optionName}`)
  return `${message}. ${hint}`
}

/**
 * Resolves to an error message, or to undefined if the service accepted `body`. Network errors and response
 * bodies may quote the URL or the key, so the message contains only an HTTP status or an error code.
 */
export async function postJson(
  endpoint: Endpoint,
  body: object,
  { retryBudget, config: { env } }: Pick<AlertContext, 'retryBudget' | 'config'>
): Promise<string | undefined> {
  const urlError = validateUrl(endpoint.url)
  if (urlError) return `${endpoint.optionName} ${urlError}`
  try {
    return await runWithRetry(retryBudget, (deadline) =>
      sendRequest(endpoint, JSON.stringify(body), {
        env,
        timeoutMs: limitTimeout(deadline, REQUEST_TIMEOUT_MS)
      })
    )
  } catch (error) {
    if (error instanceof RetryableError) return error.message
    throw error
  }
}
