import { posix } from 'node:path'
import { type PolicyFiles, resolvePolicy } from '../../config/load-policy.ts'
import { type Options, resolveSettings } from '../../config/options.ts'
import type { ConfigFile } from '../../config/parse-files.ts'
import type { EvaluationInput } from '../../evaluation/context.ts'
import { evaluatePolicy } from '../../evaluation/evaluate.ts'
import type { BasePolicy } from '../../evaluation/pull-request/input.ts'
import type { BaseCommit, FileStatus } from '../../model/base-commit.ts'
import type { Check } from '../../model/check.ts'
import type { Evidence } from '../../model/evidence.ts'
import type { CiContext } from '../../model/platform.ts'
import type { Policy } from '../../model/policy.ts'
import { ConfigError } from '../../model/settings.ts'
import { openDataFiles } from '../data-files.ts'
import { READ_ONLY_PERMISSIONS } from '../permissions.ts'

export interface BasePolicyInput {
  base: BaseCommit
  policyFiles: PolicyFiles
  options: Options
  context: CiContext
  /** The evidence without the policy's `files`. */
  results: Evidence
  evidence: Evidence
  evaluationInput: EvaluationInput
  toRepositoryPath: (path: string) => string
}

/** Returns `path`, and the same path with the other YAML extension. */
export const listYamlVariants = (path: string): string[] => [
  ...new Set([path, path.replace(/\.ya?ml$/, (extension) => (extension === '.yml' ? '.yaml' : '.yml'))])
]

/** Returns `file` itself if the pull request does not change it, which needs no request. */
async function readBaseVersion(
  file: ConfigFile,
  { base, toRepositoryPath }: BasePolicyInput
): Promise<ConfigFile> {
  const { changedFiles } = base
  const repositoryPath = toRepositoryPath(file.name)
  const paths = listYamlVariants(repositoryPath).filter((path) => changedFiles?.has(path) ?? true)
  if (paths.length === 0 || posix.isAbsolute(repositoryPath)) return file
  for (const path of paths.filter((candidate) => changedFiles?.get(candidate) !== 'added')) {
    const text = await base.readFile(path)
    if (text !== undefined) return { ...file, text }
  }
  return { ...file, text: '' }
}

/** Whether a file with `status`, whose `text` equals the base version, lacks the pull request's change. */
const isChangeMissing = (status: FileStatus | undefined, text: string): boolean =>
  status === 'modified' || status === (text === '' ? 'added' : 'removed')

/** Data files are validated again if the policies have different `files`, because those define the tests. */
async function evaluateUnderPolicy(policy: Policy, input: BasePolicyInput): Promise<Check[]> {
  const { options, context, results, evaluationInput } = input
  const settings = resolveSettings(options, policy, context.actor)
  if (settings.failOn === 'never') return []
  let { evidence } = input
  if (JSON.stringify(policy.files) !== JSON.stringify(evaluationInput.policy.files)) {
    const dataFiles = await openDataFiles(policy, settings, { ...context, ...READ_ONLY_PERMISSIONS }, results)
    evidence = dataFiles.addToEvidence(results)
    dataFiles.close()
  }
  return evaluatePolicy(evidence, { ...evaluationInput, policy, settings }).report.blockers
}

/** Loads the policy and the ratchet file of the base commit and, if they differ, evaluates the evidence under them. */
export async function loadBasePolicy(input: BasePolicyInput): Promise<BasePolicy> {
  const { base, policyFiles, evaluationInput, toRepositoryPath } = input
  const baseFiles: PolicyFiles = [
    await readBaseVersion(policyFiles[0], input),
    await readBaseVersion(policyFiles[1], input)
  ]
  const equalFiles = policyFiles.filter(({ text }, index) => baseFiles[index]?.text === text)
  // In a workflow_run or pull_request_target, the checkout is the base branch.
  const uncomparedChanges = equalFiles
    .filter(({ name, text }) => isChangeMissing(base.changedFiles?.get(toRepositoryPath(name)), text))
    .map(({ name }) => `it changes ${name}, but this run read another version`)
  const { workflowPath } = input.context
  // Inputs such as `fail-on` take precedence over the policy.
  if (workflowPath && base.changedFiles?.get(workflowPath) === 'modified')
    uncomparedChanges.push(`it changes ${workflowPath}, which runs the gate`)
  if (equalFiles.length === policyFiles.length)
    return { policy: evaluationInput.policy, blockers: [], uncomparedChanges }
  try {
    const policy = await resolvePolicy(baseFiles)
    return { policy, blockers: await evaluateUnderPolicy(policy, input), uncomparedChanges }
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error
    const change = `the policy changed, and that of the base branch cannot be evaluated (${error.messages[0]})`
    return { policy: evaluationInput.policy, blockers: [], uncomparedChanges: [...uncomparedChanges, change] }
  }
}
