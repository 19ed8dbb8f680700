import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync
} from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join, resolve } from 'node:path'
import { registerCleanup } from './cleanup.ts'

/** The extension of a result file, or no extension. A git directory is excluded. */
const RESULT_PATH = /^(?!.*\/\.git\/).*(\.(jsonl?|ndjson|xml|log|txt)|\/[^./]+)$/i

/** The last modification time that `touchResultFiles` gave each path. */
const touchTimes = new Map()

/** A write sets the modification time and the change time together, whereas `utimesSync` separates them. */
function hasExplicitTime(path) {
  const { mtime, ctime } = statSync(path)
  return Math.abs(ctime - mtime) > 60_000 && mtime.getTime() !== touchTimes.get(path)
}

/**
 * For a clock that is set to `time`: dates the result files in `directory` as if just written, so that no test
 * depends on the system date. A modification time that a test has set is kept.
 */
export function touchResultFiles(directory, time) {
  if (!Number.isFinite(time)) return
  for (const entry of readdirSync(directory, { recursive: true, withFileTypes: true })) {
    const path = join(entry.parentPath, entry.name)
    if (!entry.isFile() || !RESULT_PATH.test(path) || hasExplicitTime(path)) continue
    utimesSync(path, new Date(time), new Date(time))
    touchTimes.set(path, statSync(path).mtime.getTime())
  }
}

/** Creates a temporary directory. `files` maps paths to text, bytes, or a value to write as JSON. */
export function createWorkspace(files = {}) {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'dq-gate-test-')))
  registerCleanup(() => rmSync(dir, { recursive: true, force: true }))
  const path = (name) => resolve(dir, name)
  const write = (additionalFiles) => {
    for (const [name, content] of Object.entries(additionalFiles)) {
      const isRaw = typeof content === 'string' || ArrayBuffer.isView(content)
      mkdirSync(dirname(path(name)), { recursive: true })
      writeFileSync(path(name), isRaw ? content : JSON.stringify(content))
    }
  }
  write(files)
  return {
    dir,
    path,
    write,
    read: (name) => readFileSync(path(name), 'utf8'),
    has: (name) => existsSync(path(name))
  }
}
