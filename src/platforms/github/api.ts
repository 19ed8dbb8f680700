import { getOctokit } from '@actions/github'
import { getProxyUrl } from '@actions/http-client'
import { getErrorMessage } from '../../util/errors.ts'
import { createTimeoutSignal, parseRetryAfter, RetryableError, runWithRetry } from '../../util/retry.ts'
import type { RetryDeadline } from '../../util/retry-budget.ts'
import { fetchDirectly } from './fetch.ts'
import type { GitHubSession } from './session.ts'

export type Octokit = ReturnType<typeof getOctokit>

const REQUEST_TIMEOUT_MS = 10_000

interface ApiError {
  status?: number
  response?: { headers: Record<string, string | undefined> }
}

export const getHttpStatus = (error: unknown): number | undefined => (error as ApiError).status

/** The delay in milliseconds that a rate limit requires. Undefined for other errors, such as a 403 for a permission. */
function getRateLimitDelay(error: unknown): number | undefined {
  const { status, response } = error as ApiError
  if (status !== 403 && status !== 429) return undefined
  const headers = response?.headers ?? {}
  if (headers['retry-after']) return parseRetryAfter(headers['retry-after'])
  if (headers['x-ratelimit-remaining'] === '0')
    return Number(headers['x-ratelimit-reset']) * 1000 - Date.now()
  return status === 429 || /rate limit/i.test(getErrorMessage(error)) ? 60_000 : undefined
}

export const isAccessError = (error: unknown): boolean =>
  [401, 403, 404].includes(getHttpStatus(error) ?? 0) && getRateLimitDelay(error) === undefined

/** Octokit reports a network error or a timeout with status 500. A truncated response has no status. */
const isRetryableError = (error: unknown): boolean =>
  getRateLimitDelay(error) !== undefined || (getHttpStatus(error) ?? 500) >= 500

/** Resolves to undefined after a permanent error, and rethrows a retryable one. */
export async function tryRequest<Result>(request: Promise<Result>): Promise<Result | undefined> {
  try {
    return await request
  } catch (error) {
    if (isRetryableError(error) && (error as Error).name !== 'GraphqlResponseError') throw error
    return undefined
  }
}

/** The body of a 5xx response is often a whole HTML page, so it is not quoted. */
function describeOutage(error: unknown): string {
  const { status, response } = error as ApiError
  if (getRateLimitDelay(error) !== undefined) return "GitHub's rate limit for this token is exceeded."
  return response ? `GitHub returned HTTP ${status}.` : `GitHub did not respond (${getErrorMessage(error)}).`
}

/** Returns the cause and the fix. `permission` is the required entry in the workflow's `permissions`. */
export function describeAccessError(error: unknown, permission: string): string {
  if (getHttpStatus(error) === 401)
    return 'GitHub does not accept github-token. It may have expired or been revoked.'
  const [reason] = getErrorMessage(error).split(' - ')
  const forkHint = permission.endsWith('write')
    ? ' A pull request from a fork always gets a read-only token.'
    : ''
  return `GitHub denied access (${getHttpStatus(error)}: ${reason}). Grant "${permission}" in the workflow's permissions.${forkHint}`
}

/** The handler rethrows an access error with the message of `describeAccessError`, and any other error unchanged. */
export const createAccessErrorHandler =
  (permission: string) =>
  (error: unknown): never => {
    throw isAccessError(error) ? new Error(describeAccessError(error, permission), { cause: error }) : error
  }

function createClient({ token, apiUrl }: GitHubSession, deadline: RetryDeadline): Octokit {
  const octokit = getOctokit(token, { baseUrl: apiUrl })
  octokit.hook.before('request', (options) => {
    options.request = { ...options.request, signal: createTimeoutSignal(deadline, REQUEST_TIMEOUT_MS) }
    if (!getProxyUrl(options.baseUrl)) options.request.fetch = fetchDirectly
  })
  // Octokit returns a truncated JSON body as an empty string, which would be read as an empty list.
  octokit.hook.after('request', ({ data, headers }) => {
    if (typeof data === 'string' && headers['content-type']?.includes('/json'))
      throw new Error('the response was truncated')
  })
  return octokit
}

/**
 * Restarts `operation` from the beginning after a 5xx, a timeout or a rate limit. Retrying only the failed
 * request could duplicate a write, since a write that returns 502 may have been applied.
 */
export function callGitHubWithRetry<Result>(
  session: GitHubSession,
  operation: (octokit: Octokit, deadline: RetryDeadline) => Promise<Result>
): Promise<Result> {
  return runWithRetry(session.retryBudget, (deadline) =>
    operation(createClient(session, deadline), deadline).catch((error) => {
      if (!isRetryableError(error)) throw error
      throw new RetryableError(`${describeOutage(error)} Run the job again later.`, {
        cause: error,
        retryAfterMs: getRateLimitDelay(error)
      })
    })
  )
}
