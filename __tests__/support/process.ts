import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { text } from 'node:stream/consumers'
import { fileURLToPath } from 'node:url'

export const ROOT = fileURLToPath(new URL('../..', import.meta.url))

/** Asynchronous, so that a fake server in this process can respond. The child inherits only PATH. */
export async function executeProcess(command, args, { cwd, env, timeout } = {}) {
  const child = spawn(command, args, {
    cwd,
    timeout,
    killSignal: 'SIGKILL',
    env: { PATH: process.env.PATH, ...env },
    stdio: ['ignore', 'pipe', 'pipe']
  })
  const [stdout, stderr, [code, signal]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'close')
  ])
  if (timeout && signal === 'SIGKILL') throw new Error(`${command} exceeded its timeout of ${timeout} ms.`)
  return { code, stdout, stderr }
}
