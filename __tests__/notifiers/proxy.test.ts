import { once } from 'node:events'
import { createServer, request as sendRequest } from 'node:http'
import { expect, test } from '@jest/globals'
import { registerCleanup } from '../support/cleanup.ts'
import { runCli } from '../support/entry-points.ts'
import { faults } from '../support/fake-github.ts'
import { SECRET, startFakeWebhook } from '../support/fake-notifiers.ts'
import { FAILING_RESULTS } from '../support/records.ts'
import { NO_RETRY_DELAY } from '../support/retry.ts'

/** Forwards plain requests to `receiver`, and answers each CONNECT with `tunnelResponse`, or not at all. */
async function startProxy(receiver, tunnelResponse) {
  const requestLines = []
  const server = createServer()
  server.on('request', (incoming, outgoing) => {
    const { method, url, headers } = incoming
    requestLines.push(`${method} ${url}`)
    const forwarded = sendRequest(receiver.webhook, { method, headers }, (response) =>
      response.pipe(outgoing.writeHead(response.statusCode))
    )
    incoming.pipe(forwarded)
  })
  server.on('connect', ({ url }, socket) => {
    requestLines.push(`CONNECT ${url}`)
    registerCleanup(() => socket.destroy())
    if (tunnelResponse) socket.end(tunnelResponse)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  registerCleanup(() => server.close())
  return { address: `127.0.0.1:${server.address().port}`, requestLines }
}

const runCheck = (url, env, retryOptions = NO_RETRY_DELAY) =>
  runCli(['check', 'checks.json'], {
    files: FAILING_RESULTS,
    env: { DQ_GATE_WEBHOOK_URL: url, ...env },
    retryOptions
  })

test.each([
  ['HTTP_PROXY', (address) => ({ HTTP_PROXY: `http://${address}` }), true],
  ['http_proxy with no scheme', (address) => ({ http_proxy: address }), true],
  ['NO_PROXY', (address) => ({ HTTP_PROXY: `http://${address}`, NO_PROXY: '127.0.0.1' }), false],
  ['an empty variable', () => ({ HTTP_PROXY: '' }), false]
])('%s is honoured', async (_, createVariables, isProxied) => {
  const receiver = await startFakeWebhook()
  const proxy = await startProxy(receiver)
  await runCheck(receiver.webhook, createVariables(proxy.address))
  expect(receiver.bodies).toHaveLength(1)
  expect(proxy.requestLines).toEqual(isProxied ? [`POST ${receiver.webhook}`] : [])
})

test("an https URL is tunnelled, and a refusal gives the proxy's status but not its password", async () => {
  const receiver = await startFakeWebhook()
  const proxy = await startProxy(receiver, 'HTTP/1.1 407 Proxy Authentication Required\r\n\r\n')
  const { stdout } = await runCheck(receiver.webhook.replace('http:', 'https:'), {
    HTTPS_PROXY: `http://user:s3cret@${proxy.address}`
  })
  expect(proxy.requestLines[0]).toBe(`CONNECT 127.0.0.1:${receiver.port}`)
  expect(stdout).toContain('the proxy did not connect to it (HTTP 407). Check HTTPS_PROXY')
  expect(stdout).not.toMatch(SECRET)
})

test.each(['http:', 'https:'])('a request to an %s URL that gets no response times out', async (scheme) => {
  const receiver = await startFakeWebhook()
  receiver.fail('*', faults.hang())
  const { address } = await startProxy(receiver)
  const retryOptions = { budgetMs: 50, minimumTimeoutMs: 50 }
  const { stdout } = await runCheck(
    receiver.webhook.replace('http:', scheme),
    { HTTPS_PROXY: address },
    retryOptions
  )
  expect(stdout).toMatch(
    /Could not post to the webhook: (it did not respond before the timeout|the proxy did not connect)/
  )
})

test('an invalid proxy URL is reported without a retry, and without its password', async () => {
  const receiver = await startFakeWebhook()
  const { stdout } = await runCheck(receiver.webhook, { HTTP_PROXY: 'http://user:s3cret@[invalid' })
  expect(stdout).toContain("Could not post to the webhook: the proxy's URL is invalid. Check HTTPS_PROXY")
  expect(stdout).not.toMatch(SECRET)
})
