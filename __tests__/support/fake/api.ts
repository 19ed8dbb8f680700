export const REPOSITORY = 'acme/shop'

/** The login and the access level of each token. A test may add to `github.tokens`. */
const createDefaultTokens = () => ({
  'workflow-token': { login: 'github-actions[bot]', access: 'write' },
  'read-only-token': { login: 'github-actions[bot]', access: 'read' },
  'no-access-token': { login: 'github-actions[bot]', access: 'none' },
  'app-token': { login: 'data-app[bot]', access: 'write' },
  'user-token': { login: 'octocat', access: 'write' }
})

export const createErrorResponse = (status, message) => ({ status, body: { message } })
export const NOT_FOUND = createErrorResponse(404, 'Not Found')
const FORBIDDEN = createErrorResponse(403, 'Resource not accessible by integration')

export const createUser = (login) => ({ login, type: login.endsWith('[bot]') ? 'Bot' : 'User' })

/** One page of `items`: 30 unless asked, 100 at most. `wrap` builds a body that is not a bare list. */
export function paginateItems({ url, query }, items, wrap = (slice) => slice) {
  const size = Math.min(Number(query.per_page ?? 30), 100)
  const current = Number(query.page ?? 1)
  const last = Math.ceil(items.length / size)
  const formatLink = (number, rel) => {
    const target = new URL(url)
    target.searchParams.set('page', number)
    return `<${target}>; rel="${rel}"`
  }
  return {
    headers:
      current < last ? { link: `${formatLink(current + 1, 'next')}, ${formatLink(last, 'last')}` } : {},
    body: wrap(items.slice((current - 1) * size, current * size))
  }
}

/** Adds the endpoints that identify a token, and `github.rest`, which adds a route under the repository and checks the token's access level. */
export function addApi(github) {
  github.tokens = createDefaultTokens()
  const requireToken = (handler) => (request) => {
    const caller = github.tokens[request.headers.authorization?.replace(/^(token|bearer) /i, '')]
    return caller ? handler({ ...request, caller }) : createErrorResponse(401, 'Bad credentials')
  }

  github.rest = (pattern, handler) => {
    const [method, path] = pattern.split(' ')
    const allowed = method === 'GET' ? ['read', 'write'] : ['write']
    github.route(
      `${method} /repos/${REPOSITORY}${path}`,
      requireToken((request) => (allowed.includes(request.caller.access) ? handler(request) : FORBIDDEN))
    )
  }
  github.route(
    'GET /user',
    requireToken(({ caller }) =>
      caller.login.endsWith('[bot]') ? FORBIDDEN : { body: createUser(caller.login) }
    )
  )
  github.route(
    'POST /graphql',
    requireToken(({ caller, body }) => ({
      body: /viewer/.test(body.query)
        ? { data: { viewer: { login: caller.login } } }
        : { errors: [{ message: 'Unknown field' }] }
    }))
  )
}
