import type { EvaluationInput } from '../../evaluation/context.ts'
import type { BaseCommit } from '../../model/base-commit.ts'
import type { FileSystemWorkspace } from '../../readers/workspace.ts'
import { getErrorMessage } from '../../util/errors.ts'
import { type BasePolicyInput, listYamlVariants, loadBasePolicy } from './base-policy.ts'
import { loadFileChanges } from './file-changes.ts'

const TRUNCATED_LIST_NOTE =
  'The list of changed files is truncated or is for a later commit, so every file counts as changed.'

/** Compares a pull request with `base`. What cannot be read is absent from the result, and is named in `notes`. */
export async function compareWithBase(
  base: BaseCommit,
  input: Omit<BasePolicyInput, 'base' | 'toRepositoryPath'>,
  workspace: FileSystemWorkspace,
  root: string
): Promise<{ pullRequest: EvaluationInput['pullRequest']; notes: string[] }> {
  const toRepositoryPath = (path: string): string => workspace.toRepositoryPath(path)
  const policyPaths = input.policyFiles.flatMap(({ name }) => listYamlVariants(toRepositoryPath(name)))
  const fileChanges = await loadFileChanges(base, { results: input.results, policyPaths }, workspace, root)
  const notes = fileChanges ? [] : [TRUNCATED_LIST_NOTE]
  const evaluationInput = { ...input.evaluationInput, pullRequest: { fileChanges } }
  const basePolicy = await loadBasePolicy({ ...input, base, evaluationInput, toRepositoryPath }).catch(
    (error) => {
      const change = `its policy could not be compared with that of the base commit (${getErrorMessage(error)})`
      return { policy: evaluationInput.policy, blockers: [], uncomparedChanges: [change] }
    }
  )
  return { pullRequest: { fileChanges, basePolicy }, notes }
}
