import { cpSync } from 'node:fs'
import { join } from 'node:path'
import { executeProcess, ROOT } from './process.ts'
import { createWorkspace } from './workspace.ts'

/** Creates a git repository with one commit that contains `files` and a copy of the project's `paths`. */
export async function createRepository(paths, files) {
  const copy = createWorkspace(files)
  for (const path of paths) cpSync(join(ROOT, path), copy.path(path), { recursive: true })
  const identity = ['-c', 'user.name=dq-gate', '-c', 'user.email=dq-gate@example.com']
  for (const args of [['init'], ['add', '.'], ['commit', '--message', 'Copy']]) {
    const { code, stderr } = await executeProcess('git', [...identity, ...args], { cwd: copy.dir })
    if (code !== 0) throw new Error(stderr)
  }
  return copy
}
