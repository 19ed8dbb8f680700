/** Replies for `github.fail(pattern, reply)`. */
export const faults = {
  serverError: (status = 502) => ({ status, body: { message: 'Server Error', msg: 'Server Error' } }),
  secondaryLimit: (seconds, status = 403) => ({
    status,
    headers: seconds === undefined ? {} : { 'retry-after': seconds },
    body: { message: 'You have exceeded a secondary rate limit.' }
  }),
  primaryLimit: (secondsToReset) => ({
    status: 403,
    headers: {
      'x-ratelimit-remaining': 0,
      'x-ratelimit-reset': Math.ceil(Date.now() / 1000) + secondsToReset
    },
    body: { message: 'API rate limit exceeded for installation.' }
  }),
  /** Never responds. */
  hang: () => ({ hang: true }),
  /** Closes the connection without a response. */
  drop: () => ({ drop: true }),
  /** Returns 200, then closes the connection in the middle of the body. */
  cutOff: () => ({ cutOff: true, body: [{}] })
}
