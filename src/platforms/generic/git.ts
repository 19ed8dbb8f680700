import type { Runtime } from '../../model/platform.ts'

const COMMIT_ID = /^[\da-f]{7,64}$/

/** Returns the output of git, or undefined if it is not installed or exits with an error. */
export function tryRunGit(args: string[], { cwd, env }: Pick<Runtime, 'cwd' | 'env'>): string | undefined {
  const { status, stdout } = process
    .getBuiltinModule('node:child_process')
    .spawnSync('git', args, { cwd, env, encoding: 'utf8' })
  return status === 0 ? stdout.trim() : undefined
}

/** False if the commits are equal, or if the clone lacks the history between them. */
export const isAncestorCommit = (
  ancestor: string,
  descendant: string,
  runtime: Pick<Runtime, 'cwd' | 'env'>
): boolean =>
  ancestor !== descendant &&
  [ancestor, descendant].every((commit) => COMMIT_ID.test(commit)) &&
  tryRunGit(['merge-base', '--is-ancestor', ancestor, descendant], runtime) !== undefined
