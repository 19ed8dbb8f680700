import * as http from 'node:http'
import * as https from 'node:https'
import type { Environment } from '../model/platform.ts'

export interface Response {
  status: number
  retryAfter?: string
}

/** curl and the Actions runner accept a proxy with no scheme, and Node does not. */
function normalizeProxyVariables(env: Environment): Environment {
  const proxies = ['http_proxy', 'HTTP_PROXY', 'https_proxy', 'HTTPS_PROXY'].flatMap((name) => {
    const proxy = env[name]?.trim()
    return proxy ? [[name, proxy.includes('://') ? proxy : `http://${proxy}`] as const] : []
  })
  return { no_proxy: env.no_proxy, NO_PROXY: env.NO_PROXY, ...Object.fromEntries(proxies) }
}

/**
 * Posts `json` through the proxy that `env` names, which `fetch` does only with a process-wide setting. A redirect
 * is not followed, since that would send a key to a URL that the user did not configure.
 */
export async function sendPostRequest(
  url: URL,
  json: string,
  { env, timeoutMs }: { env: Environment; timeoutMs: number }
): Promise<Response> {
  const { Agent, request } = url.protocol === 'https:' ? https : http
  // `timeout` closes the connection to a proxy that never opens the tunnel.
  const agent = new Agent({ proxyEnv: normalizeProxyVariables(env), timeout: timeoutMs })
  const { promise, resolve, reject } = Promise.withResolvers<Response>()
  const timer = setTimeout(() => reject(new DOMException('', 'TimeoutError')), timeoutMs)
  try {
    const headers = { 'content-type': 'application/json', 'user-agent': 'dq-gate' }
    request(url, { method: 'POST', headers, agent }, (response) => {
      resolve({ status: response.statusCode ?? 0, retryAfter: response.headers['retry-after'] })
      response.destroy()
    })
      .on('error', reject)
      .end(json)
    return await promise
  } finally {
    clearTimeout(timer)
    agent.destroy()
  }
}
