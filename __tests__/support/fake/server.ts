import { once } from 'node:events'
import { createServer } from 'node:http'
import { buffer } from 'node:stream/consumers'

/** 'GET /repos/:owner/:repo' matches one request; '*' matches any method, or the rest of a path. */
function createMatcher(pattern) {
  const [method, path = '*'] = pattern.split(' ')
  const source = path
    .replaceAll('.', '\\.')
    .replaceAll('*', '.*')
    .replace(/:(\w+)/g, '(?<$1>[^/]+)')
  const expression = new RegExp(`^${source}$`)
  return (request) => {
    const match = [request.method, '*'].includes(method) && expression.exec(request.path)
    return match && { ...match.groups }
  }
}

async function readRequest(incoming) {
  const { method, headers } = incoming
  const url = new URL(incoming.url, `http://${headers.host}`)
  const bytes = await buffer(incoming)
  const body = /json/.test(headers['content-type']) && bytes.length > 0 ? JSON.parse(bytes) : undefined
  const query = Object.fromEntries(url.searchParams)
  return { method, url, path: decodeURIComponent(url.pathname), query, headers, bytes, body }
}

function sendResponse(outgoing, { status = 200, headers = {}, body = '', hang, drop, cutOff }) {
  if (hang) return
  if (drop) return outgoing.destroy()
  const isJson = typeof body !== 'string' && !ArrayBuffer.isView(body)
  const bytes = Buffer.from(isJson ? JSON.stringify(body) : body)
  outgoing.writeHead(status, {
    'content-length': bytes.length,
    ...(isJson && { 'content-type': 'application/json; charset=utf-8' }),
    ...headers
  })
  if (cutOff) outgoing.write(bytes.subarray(0, 1), () => outgoing.destroy())
  else outgoing.end(bytes)
}

/**
 * A server on loopback. A handler takes { method, path, params, query, headers, body, bytes } and returns
 * { status, headers, body }. The route added last wins.
 */
export async function startServer() {
  const routes = []
  const failures = []
  const interceptors = []
  const log = []

  function handleRequest(request) {
    for (const { matches, handler } of routes) {
      const params = matches(request)
      if (params) return handler({ ...request, params })
    }
    return { status: 404, body: { message: 'Not Found' } }
  }

  async function getResponse(request) {
    for (const { matches, callback } of interceptors) if (matches(request)) await callback()
    const failure = failures.find(({ matches, times }) => times > 0 && matches(request))
    if (!failure) return handleRequest(request)
    failure.times--
    if (failure.afterEffect) await handleRequest(request)
    return failure.reply
  }

  const server = createServer(async (incoming, outgoing) => {
    const request = await readRequest(incoming)
    log.push(request)
    const reply = await getResponse(request)
    request.status = reply.status ?? 200
    sendResponse(outgoing, reply)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const { port } = server.address()

  return {
    port,
    url: `http://127.0.0.1:${port}`,
    route: (pattern, handler) => void routes.unshift({ matches: createMatcher(pattern), handler }),
    /** Responds with `reply` instead. With `afterEffect`, the route's handler runs first. */
    fail: (pattern, reply, { times = Infinity, afterEffect = false } = {}) =>
      void failures.push({ matches: createMatcher(pattern), reply, times, afterEffect }),
    /** Awaits `callback` before it handles each request that matches `pattern`. */
    intercept: (pattern, callback) => void interceptors.push({ matches: createMatcher(pattern), callback }),
    clearFailures: () => void failures.splice(0),
    requests: (pattern = '*') => log.filter(createMatcher(pattern)),
    close() {
      server.closeAllConnections()
      server.close()
    }
  }
}
