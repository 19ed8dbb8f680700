import { once } from 'node:events'
import { createServer } from 'node:http'
import { connect } from 'node:net'
import { text } from 'node:stream/consumers'
import { gzipSync } from 'node:zlib'
import { expect, test } from '@jest/globals'
import { fetchDirectly } from '../../src/platforms/github/fetch.ts'
import { registerCleanup } from '../support/cleanup.ts'
import { runAction } from '../support/entry-points.ts'
import { startFakeGitHub } from '../support/fake-github.ts'
import { FAILING_RESULTS } from '../support/records.ts'

const POST_OPTIONS = { method: 'POST', headers: { authorization: 'token secret' }, body: '{"é":1}' }

async function startServer(handleRequest) {
  const server = createServer(handleRequest)
  await once(server.listen(0, '127.0.0.1'), 'listening')
  registerCleanup(() => server.close().closeAllConnections())
  return { server, url: `http://127.0.0.1:${server.address().port}` }
}

/** Redirects /STATUS?to=URL, and describes any other request in a gzipped body. */
async function redirectOrEcho(request, response) {
  const { pathname, searchParams } = new URL(request.url, 'http://127.0.0.1')
  const body = await text(request)
  if (searchParams.has('to'))
    return response.writeHead(Number(pathname.slice(1)), { location: searchParams.get('to') }).end()
  const description = { method: request.method, authorization: request.headers.authorization, body }
  response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync(JSON.stringify(description)))
}

test.each([301, 302, 303, 307, 308])('a %i redirect is followed as fetch follows it', async (status) => {
  const [first, second] = [await startServer(redirectOrEcho), await startServer(redirectOrEcho)]
  for (const [location, authorization] of [
    ['/echo', 'token secret'],
    [`${second.url}/echo`, undefined]
  ]) {
    const url = `${first.url}/${status}?to=${location}`
    const [response, expectedResponse] = [
      await fetchDirectly(url, POST_OPTIONS),
      await fetch(url, POST_OPTIONS)
    ]
    const body = await response.text()
    expect([response.status, response.url, body]).toEqual([
      200,
      expectedResponse.url,
      await expectedResponse.text()
    ])
    expect(JSON.parse(body).authorization).toBe(authorization)
  }
})

test('a redirect loop is an error', async () => {
  const { url } = await startServer((_, response) => response.writeHead(307, { location: '/' }).end())
  await expect(fetchDirectly(url, POST_OPTIONS)).rejects.toThrow('more than 20 redirects')
})

test('an aborted request rejects with the reason of its signal', async () => {
  const controller = new AbortController()
  const { url } = await startServer(() => controller.abort(new Error('timeout')))
  await expect(fetchDirectly(url, { ...POST_OPTIONS, signal: controller.signal })).rejects.toThrow('timeout')
})

test('the action calls GitHub through the proxy that http_proxy names', async () => {
  const github = await startFakeGitHub()
  const proxy = await startServer()
  const tunnelHosts = new Set()
  proxy.server.on('connect', ({ url }, socket) => {
    tunnelHosts.add(url)
    const upstream = connect(github.port, '127.0.0.1')
    for (const stream of [socket, upstream]) stream.on('error', () => stream.destroy())
    socket.write('HTTP/1.1 200 OK\r\n\r\n')
    socket.pipe(upstream).pipe(socket)
  })
  // The toolkit bypasses the proxy for 127.0.0.1, but not for this loopback name.
  const apiHost = `github.localhost:${github.port}`
  const env = { http_proxy: proxy.url, GITHUB_API_URL: `http://${apiHost}` }
  await runAction({ results: 'checks.json', artifact: 'none' }, { files: FAILING_RESULTS, github, env })
  expect([...tunnelHosts]).toEqual([apiHost])
  expect(github.comments).toHaveLength(1)
})
