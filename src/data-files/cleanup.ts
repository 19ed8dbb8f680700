import { type ChildProcess, spawn } from 'node:child_process'
import { rmSync } from 'node:fs'
import { setImmediate } from 'node:timers/promises'
import { TERMINATION_SIGNALS } from '../util/process.ts'

/** What must not outlive this process: a copy of the data, or a child process. */
type CleanupTarget = { path: string } | { pid: number }

/** Each line of stdin is the current list of targets. Stdin ends when the parent process does, even after SIGKILL. */
const WATCHDOG_SOURCE = `
  for (const signal of ${JSON.stringify(TERMINATION_SIGNALS)}) process.on(signal, () => {})
  let input = ''
  process.stdin.setEncoding('utf8').on('data', (text) => (input += text)).on('close', () => {
    for (const { path, pid } of JSON.parse(input.split('\\n').at(-2) ?? '[]'))
      try {
        if (pid) process.kill(pid, 'SIGKILL')
        else require('node:fs').rmSync(path, { recursive: true, force: true, maxRetries: 3 })
      } catch {}
  })`

// Signal handlers and the watchdog belong to the process, so this state is not per run.
const targets = new Set<CleanupTarget>()
let watchdog: ChildProcess | undefined
let suspensionCount = 0

/** The environment of a child process. The parent's preloads, such as a profiler, do not apply to it. */
export const getChildEnvironment = (): NodeJS.ProcessEnv => ({ ...process.env, NODE_OPTIONS: undefined })

function startWatchdog(): ChildProcess {
  const child = spawn(process.execPath, ['--eval', WATCHDOG_SOURCE], {
    detached: true,
    env: getChildEnvironment(),
    stdio: ['pipe', 'ignore', 'ignore'],
    windowsHide: true
  })
  // Without a watchdog, the signal handlers and the next run still remove the files.
  for (const emitter of [child, child.stdin]) emitter.on('error', () => undefined)
  child.unref()
  return child
}

function handleSignal(signal: NodeJS.Signals): void {
  // The watchdog stops the child processes, and removes what they write after this point.
  for (const target of targets) if ('path' in target) rmSync(target.path, { recursive: true, force: true })
  for (const name of TERMINATION_SIGNALS) process.off(name, handleSignal)
  process.kill(process.pid, signal)
}

function updateSignalHandlers(): void {
  const isNeeded = targets.size > 0 && suspensionCount === 0
  if (isNeeded === process.listeners('SIGTERM').includes(handleSignal)) return
  for (const signal of TERMINATION_SIGNALS) process[isNeeded ? 'on' : 'off'](signal, handleSignal)
}

function updateWatchdog(): void {
  updateSignalHandlers()
  if (targets.size > 0) {
    watchdog ??= startWatchdog()
    watchdog.stdin?.write(`${JSON.stringify([...targets])}\n`)
  } else {
    watchdog?.kill('SIGKILL')
    watchdog = undefined
  }
}

/** Removes or kills `target` if this process is terminated before the returned function is called. */
export function registerCleanup(target: CleanupTarget): () => void {
  targets.add(target)
  updateWatchdog()
  return () => {
    if (targets.delete(target)) updateWatchdog()
  }
}

/**
 * A signal handler cannot run while the event loop is blocked. Until the result is disposed, a signal ends the
 * process immediately, and only the watchdog cleans up.
 */
export async function suspendSignalHandlers(): Promise<Disposable> {
  // Removing a handler discards its pending signal. The event loop polls for one between two immediates.
  await setImmediate()
  await setImmediate()
  suspensionCount++
  updateSignalHandlers()
  return {
    [Symbol.dispose]() {
      suspensionCount--
      updateSignalHandlers()
    }
  }
}
