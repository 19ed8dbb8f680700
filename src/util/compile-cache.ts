import { enableCompileCache } from 'node:module'
import { join } from 'node:path'

/** A search for results skips this directory, because a CI job may keep its cache directory in the workspace. */
export const COMPILE_CACHE_DIRECTORY = 'dq-gate-compile-cache'

/** Node's default directory is under /tmp, where another user could create it and supply the code. */
export function enableUserCompileCache(env: NodeJS.ProcessEnv): void {
  const cacheRoot = env.XDG_CACHE_HOME || env.LOCALAPPDATA || (env.HOME && join(env.HOME, '.cache'))
  if (cacheRoot) enableCompileCache(join(cacheRoot, COMPILE_CACHE_DIRECTORY))
}
