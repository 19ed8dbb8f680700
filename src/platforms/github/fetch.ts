import { type IncomingMessage, request as requestHttp } from 'node:http'
import { request as requestHttps } from 'node:https'
import { gunzipSync } from 'node:zlib'
import { decodeText } from '../../util/files.ts'

interface FetchOptions {
  method: string
  headers: Record<string, string>
  body?: string
  signal?: AbortSignal
}

/** The members of `Response` that Octokit reads. */
interface FetchResponse extends Pick<Response, 'url' | 'status' | 'statusText' | 'text' | 'arrayBuffer'> {
  headers: Map<string, string>
}

const MAX_REDIRECTS = 20
const REDIRECT_STATUSES = new Set([301, 302, 303, 307, 308])

function sendRequest(url: URL, { method, headers, body, signal }: FetchOptions): Promise<IncomingMessage> {
  const request = url.protocol === 'https:' ? requestHttps : requestHttp
  return new Promise((resolve, reject) => {
    request(url, { method, headers: { ...headers, 'accept-encoding': 'gzip' }, signal }, resolve)
      .on('error', (error) => reject(signal?.aborted ? (signal.reason as Error) : error))
      .end(body)
  })
}

/** Rejects if the connection closes before the end of the body. */
async function readBody(message: IncomingMessage): Promise<Buffer> {
  const bytes = Buffer.concat(await message.toArray())
  return message.headers['content-encoding'] === 'gzip' ? gunzipSync(bytes) : bytes
}

/** As the Fetch standard specifies, the token is not sent to another origin, and some redirects change the method. */
function getRedirectOptions(options: FetchOptions, status: number, isSameOrigin: boolean): FetchOptions {
  const { authorization, ...anonymousHeaders } = options.headers
  const becomesGet = status === 303 || (status < 303 && options.method === 'POST')
  return {
    ...options,
    headers: isSameOrigin ? options.headers : anonymousHeaders,
    ...(becomesGet && { method: 'GET', body: undefined })
  }
}

/**
 * The subset of `fetch` that Octokit uses, without a proxy. Node's `fetch` compiles a WebAssembly HTTP parser on first
 * use, which takes more CPU time than evaluating a small project.
 */
export async function fetchDirectly(href: string, options: FetchOptions): Promise<FetchResponse> {
  let url = new URL(href)
  for (let redirectCount = 0; redirectCount <= MAX_REDIRECTS; redirectCount++) {
    const message = await sendRequest(url, options)
    const { statusCode: status = 0, statusMessage: statusText = '', headers } = message
    if (!REDIRECT_STATUSES.has(status) || headers.location === undefined) {
      return {
        url: url.href,
        status,
        statusText,
        headers: new Map(Object.entries(headers).map(([name, value]) => [name, String(value)])),
        text: async () => decodeText(await readBody(message)),
        arrayBuffer: async () => new Uint8Array(await readBody(message)).buffer
      }
    }
    message.resume()
    const nextUrl = new URL(headers.location, url)
    options = getRedirectOptions(options, status, nextUrl.origin === url.origin)
    url = nextUrl
  }
  throw new Error(`more than ${MAX_REDIRECTS} redirects`)
}
