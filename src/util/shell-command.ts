import { type ChildProcess, spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { constants } from 'node:os'
import { delimiter, isAbsolute, join } from 'node:path'
import type { Readable } from 'node:stream'
import { TERMINATION_SIGNALS } from './process.ts'

interface TextWriter {
  write(text: string): unknown
}

export interface ShellOptions {
  cwd: string
  env: Record<string, string | undefined>
  stdout: TextWriter
  stderr: TextWriter
}

export interface ShellResult {
  /** 128 + N if signal N terminated the shell. */
  exitCode: number
  /** The last `OUTPUT_TAIL_LENGTH` characters of standard output and standard error. */
  outputTail: string
  /** This process received a termination signal while the command ran. */
  isCancelled: boolean
}

const OUTPUT_TAIL_LENGTH = 16_384
/** A background process that the command started may keep the pipes open after the shell exits. */
const PIPE_CLOSE_TIMEOUT_MS = 2000

/** Prefers bash, whose `pipefail` keeps `engine | tee log` from hiding the engine's exit code. */
function spawnShell(command: string, { cwd, env }: ShellOptions): ChildProcess {
  const stdio: ['ignore', 'pipe', 'pipe'] = ['ignore', 'pipe', 'pipe']
  if (process.platform === 'win32') return spawn(command, { cwd, env, stdio, shell: true, windowsHide: true })
  const bash = (env.PATH ?? '/bin')
    .split(delimiter)
    .map((directory) => join(directory, 'bash'))
    .find((path) => isAbsolute(path) && existsSync(path))
  const shellOptions = bash ? ['--noprofile', '--norc', '-o', 'pipefail'] : []
  // `detached` creates a process group, so that a signal also reaches the shell's children.
  return spawn(bash ?? '/bin/sh', [...shellOptions, '-c', command], { cwd, env, stdio, detached: true })
}

function signalProcessTree(child: ChildProcess, signal: NodeJS.Signals): void {
  if (child.pid === undefined) return
  if (process.platform === 'win32') {
    spawn('taskkill', ['/pid', String(child.pid), '/t', '/f'], { stdio: 'ignore' }).on('error', () =>
      child.kill()
    )
    return
  }
  try {
    process.kill(-child.pid, signal)
  } catch {
    // All processes of the group have exited.
  }
}

/** Runs `command` in a shell and streams its output. The first termination signal is forwarded; a second one kills it. */
export async function runShellCommand(command: string, options: ShellOptions): Promise<ShellResult> {
  const child = spawnShell(command, options)
  let outputTail = ''
  let isCancelled = false
  const forwardOutput = (stream: Readable | null, writer: TextWriter): void => {
    let lastChunk = '\n'
    stream?.setEncoding('utf8').on('data', (chunk: string) => {
      lastChunk = chunk
      outputTail = (outputTail + chunk).slice(-OUTPUT_TAIL_LENGTH)
      writer.write(chunk)
    })
    // A CI runner recognizes a later log command only at the start of a line.
    stream?.on('close', () => lastChunk.endsWith('\n') || writer.write('\n'))
  }
  const forwardSignal = (signal: NodeJS.Signals): void => {
    signalProcessTree(child, isCancelled ? 'SIGKILL' : signal)
    isCancelled = true
  }
  forwardOutput(child.stdout, options.stdout)
  forwardOutput(child.stderr, options.stderr)
  let pipeTimer: NodeJS.Timeout | undefined
  child.once('exit', () => {
    pipeTimer = setTimeout(() => {
      for (const stream of [child.stdout, child.stderr]) stream?.destroy()
    }, PIPE_CLOSE_TIMEOUT_MS)
  })
  for (const signal of TERMINATION_SIGNALS) process.on(signal, forwardSignal)
  try {
    const [code, signal] = (await once(child, 'close')) as [number, null] | [null, NodeJS.Signals]
    return { exitCode: signal === null ? code : 128 + constants.signals[signal], outputTail, isCancelled }
  } finally {
    clearTimeout(pipeTimer)
    for (const signal of TERMINATION_SIGNALS) process.off(signal, forwardSignal)
  }
}
