import { posix } from 'node:path'
import { CODE_OWNERS_PATHS, parseCodeOwners } from '../config/code-owners.ts'
import type { EvaluationInput } from '../evaluation/context.ts'
import type { BaseCommit } from '../model/base-commit.ts'
import type { Evidence } from '../model/evidence.ts'
import { createCheckPathResolver } from '../readers/check-paths.ts'
import { READERS } from '../readers/registry.ts'
import { FileSystemWorkspace } from '../readers/workspace.ts'
import { getErrorMessage } from '../util/errors.ts'
import { memoizeByKey } from '../util/memoize.ts'
import type { BasePolicyInput } from './pull-request/base-policy.ts'
import type { PolicyFiles } from '../config/load-policy.ts'
import type { CiContext } from '../model/platform.ts'
import type { Settings } from '../model/settings.ts'

export interface Repository {
  /** The absolute path of the root directory. */
  root: string
  /** Set only for a pull request. If it could not be read, `notes` gives the reason. */
  base?: BaseCommit
  notes: string[]
}

/** Finds the repository and, for a pull request, loads its base commit. */
export async function openRepository(
  [policyFile]: PolicyFiles,
  settings: Settings,
  context: CiContext
): Promise<Repository> {
  const paths = [policyFile.name, ...settings.results.map(({ path }) => path)]
  const root = new FileSystemWorkspace(context.cwd).findRepositoryRoot(paths)
  // The merging job makes the comparison for all shards.
  if (!context.isPullRequest || settings.shard) return { root, notes: [] }
  try {
    return { root, base: await context.loadBaseCommit?.(root), notes: [] }
  } catch (error) {
    const consequence = 'its policy was not compared, and every file counts as changed'
    return {
      root,
      notes: [`The base commit could not be read, so ${consequence}. ${getErrorMessage(error)}`]
    }
  }
}

/** Sets the `directory` of each local run's lineage. */
function locateProjects({ parsedFiles }: Evidence, workspace: FileSystemWorkspace): void {
  for (const [file, parseResult] of parsedFiles) {
    for (const { engine, lineage } of parseResult.is === 'result' ? parseResult.runs : []) {
      if (!lineage) continue
      const directory = READERS.find(({ id }) => id === engine)?.locateProject?.(lineage, file, workspace)
      lineage.directory = posix.dirname(workspace.toRepositoryPath(posix.join(directory ?? '.', 'file')))
    }
  }
}

/** As on GitHub, a pull request uses the version on its base branch. */
async function loadCodeOwners(
  workspace: FileSystemWorkspace,
  root: string,
  base: BaseCommit | undefined
): Promise<EvaluationInput['findCodeOwner']> {
  for (const file of CODE_OWNERS_PATHS) {
    const status = base?.changedFiles?.get(file)
    if (status === 'added') continue
    const currentText = workspace.readText(posix.join(root, file))
    const isBaseDifferent = status === 'modified' || status === 'removed'
    const text = isBaseDifferent ? await base?.readFile(file).catch(() => currentText) : currentText
    if (text === undefined) continue
    const findOwner = memoizeByKey(parseCodeOwners(file, text))
    const resolveCheckPath = createCheckPathResolver(workspace)
    return (check) => {
      const path = resolveCheckPath(check)
      return path === undefined || /^(\/|\.\.\/)/.test(path) ? undefined : findOwner(path)
    }
  }
  return undefined
}

/** Returns `evaluationInput` with the code owners and, for a pull request, the comparison with its base commit. */
export async function addRepositoryInputs(
  { root, base }: Repository,
  input: Omit<BasePolicyInput, 'base' | 'toRepositoryPath'>
): Promise<{ evaluationInput: EvaluationInput; notes: string[] }> {
  const workspace = new FileSystemWorkspace(input.context.cwd)
  locateProjects(input.results, workspace)
  const evaluationInput = {
    ...input.evaluationInput,
    findCodeOwner: await loadCodeOwners(workspace, root, base)
  }
  if (!base) return { evaluationInput, notes: [] }
  const { compareWithBase } = await import('./pull-request/index.ts')
  const comparison = await compareWithBase(base, { ...input, evaluationInput }, workspace, root)
  return {
    evaluationInput: { ...evaluationInput, pullRequest: comparison.pullRequest },
    notes: comparison.notes
  }
}
