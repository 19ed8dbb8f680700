import { fileURLToPath } from 'node:url'
import { executeProcess } from './process.ts'

/** Retry options with which a test never waits between attempts. */
export const NO_RETRY_DELAY = { initialDelayMs: 0, sleep: () => Promise.resolve() }

/** Only for a run in which no request has to succeed, so that the result is the same on a slow machine. */
export const SHORT_RETRY_BUDGET = { initialDelayMs: 0, budgetMs: 50, minimumTimeoutMs: 50 }

const ACTION_ENTRY = fileURLToPath(new URL('action-entry.ts', import.meta.url))

/** An `execute` option for `runAction` that starts the action's source in a child process, with `retryOptions`. */
export const spawnWithRetryOptions =
  (retryOptions) =>
  ({ cwd, env }) =>
    executeProcess(process.execPath, [ACTION_ENTRY], {
      cwd,
      env: { ...env, TEST_RETRY_OPTIONS: JSON.stringify(retryOptions) }
    })

/**
 * An `execute` option for `runAction` that runs the action in this process, with no retry delays. The Actions
 * toolkit uses `process.env` and `process.stdout`, so tests that use it must not be concurrent.
 */
export async function executeInProcess({ cwd, env }) {
  const [{ main }, { summary }] = await Promise.all([
    import('../../src/action/main.ts'),
    import('@actions/core')
  ])
  const [originalEnv, originalWrite] = [process.env, process.stdout.write]
  let stdout = ''
  process.env = env
  process.stdout.write = (text) => Boolean((stdout += text))
  // The toolkit caches the value of GITHUB_STEP_SUMMARY.
  summary.emptyBuffer()._filePath = undefined
  try {
    await main({ cwd, env, now: Number(env.TEST_NOW ?? Date.now()), retryOptions: NO_RETRY_DELAY })
    return { code: process.exitCode ?? 0, stdout, stderr: '' }
  } finally {
    process.env = originalEnv
    process.stdout.write = originalWrite
    process.exitCode = undefined
  }
}
