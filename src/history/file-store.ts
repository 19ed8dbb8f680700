import {
  accessSync,
  constants,
  existsSync,
  mkdirSync,
  readdirSync,
  rmSync,
  statSync,
  writeFileSync as writeMarkerFile
} from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import { MAX_STATE_BYTES } from '../model/limits.ts'
import { getErrorCode } from '../util/errors.ts'
import { readText } from '../util/files.ts'
import { decodeHistory, encodeHistory } from './codec.ts'
import type { HistoryLoadResult, WritableStore } from '../model/history-store.ts'

/** A lock older than this belongs to a killed process. */
const STALE_LOCK_MS = 10_000

/** Removes the temporary files of processes that were killed while writing `path`. */
function removeStaleTempFiles(path: string): void {
  for (const name of readdirSync(dirname(path))) {
    if (name.replace(/\.\w+\.dq-gate-tmp$/, '.') === `${basename(path)}.`)
      rmSync(join(dirname(path), name), { force: true })
  }
}

export function createFileStore(name: string, cwd: string): WritableStore {
  const path = resolve(cwd, name)
  const gapPath = `${path}.dq-gate-gap`
  let isGapDetected = false
  let cache: { text: string; result: HistoryLoadResult } | undefined

  const readHistory = (): HistoryLoadResult => {
    const createUnavailableResult = (reason: string): HistoryLoadResult => ({
      status: 'unavailable',
      message: `The history in ${name} ${reason}. The file was not modified. Check "state"; then restore the file, or delete it to reset the history.`
    })
    try {
      const stats = statSync(path)
      if (!stats.isFile())
        return {
          status: 'unavailable',
          message: `"state" is ${name}, which is not a file. Expected a file path, such as history.json.`
        }
      if (stats.size > MAX_STATE_BYTES)
        return createUnavailableResult(`exceeds the size limit of ${MAX_STATE_BYTES / 2 ** 20} MiB`)
      const text = readText(path)
      if (text !== cache?.text) {
        const history = decodeHistory(text)
        cache = {
          text,
          result:
            typeof history === 'string' ? createUnavailableResult(history) : { status: 'found', history }
        }
      }
      return cache.result
    } catch (error) {
      return getErrorCode(error) === 'ENOENT'
        ? { status: 'absent' }
        : createUnavailableResult(`cannot be read (${getErrorCode(error)})`)
    }
  }

  return {
    isNamed: true,
    isSharedByBranches: true,
    gap: {
      detect: () => Promise.resolve((isGapDetected = existsSync(gapPath))),
      record: () => writeMarkerFile(gapPath, '')
    },
    load: () => Promise.resolve(readHistory()),
    verifyWritable() {
      mkdirSync(dirname(path), { recursive: true })
      accessSync(dirname(path), constants.W_OK)
    },
    async save(update) {
      const [{ default: lockfile }, { writeFileSync }] = await Promise.all([
        import('proper-lockfile'),
        import('atomically')
      ])
      mkdirSync(dirname(path), { recursive: true })
      const retries = { retries: 200, factor: 1.2, minTimeout: 20, maxTimeout: 150, randomize: true }
      const release = await lockfile.lock(path, {
        realpath: false,
        lockfilePath: `${path}.dq-gate-tmp`,
        stale: STALE_LOCK_MS,
        retries,
        onCompromised: () => undefined
      })
      try {
        // Reload under the lock: a concurrent run may have saved since `load`.
        const latest = readHistory()
        if (latest.status === 'unavailable') throw new Error(latest.message)
        removeStaleTempFiles(path)
        const text = encodeHistory(update(latest.status === 'found' ? latest.history : undefined))
        writeFileSync(path, text, {
          tmpCreate: (target) => `${target}.${Math.random().toString(36).slice(2)}.dq-gate-tmp`
        })
        if (isGapDetected) rmSync(gapPath, { force: true })
      } finally {
        await release().catch(() => undefined)
      }
    }
  }
}
