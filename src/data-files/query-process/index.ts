import { type ChildProcess, spawn } from 'node:child_process'
import { once } from 'node:events'
import childSource from '../../generated/query-process.cjs'
import { getChildEnvironment, registerCleanup } from '../cleanup.ts'
import { DataFileError } from '../errors.ts'
import type { QueryRequest, QueryResponse, QueryResult } from './protocol.ts'

/**
 * Runs queries in a child process, which the first query starts. `node:sqlite` cannot interrupt a statement, even
 * in a worker thread, so a query is stopped by killing its process.
 */
export class QueryProcess implements Disposable {
  #child?: ChildProcess
  #unregisterCleanup?: () => void

  #startChild(): ChildProcess {
    const child = spawn(process.execPath, ['--no-warnings', '--eval', childSource], {
      env: getChildEnvironment(),
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
      windowsHide: true
    })
    if (child.pid) this.#unregisterCleanup = registerCleanup({ pid: child.pid })
    return child
  }

  /** Rejects if the process ends first, as it does when this object is disposed. */
  async runQuery(request: QueryRequest): Promise<QueryResult> {
    const child = (this.#child ??= this.#startChild())
    const controller = new AbortController()
    const { signal } = controller
    let response: QueryResponse | undefined
    try {
      child.send(request)
      response = await Promise.race([
        once(child, 'message', { signal }).then(([message]) => message as QueryResponse),
        once(child, 'exit', { signal }).then(() => undefined)
      ])
    } finally {
      controller.abort()
      // After a timeout, a later query may already have started another process.
      if (!response && child === this.#child) this[Symbol.dispose]()
    }
    if (!response)
      throw new DataFileError('The process that ran "query" ended early. Check the available memory')
    if ('result' in response) return response.result
    throw new (response.isDataFileError ? DataFileError : Error)(response.errorMessage)
  }

  [Symbol.dispose](): void {
    this.#child?.on('error', () => undefined).kill('SIGKILL')
    this.#unregisterCleanup?.()
    this.#child = undefined
  }
}
