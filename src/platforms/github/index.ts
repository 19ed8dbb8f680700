import type { CiPlatform } from '../../model/platform.ts'
import { genericPlatform } from '../generic/index.ts'
import { isDefaultBranchRun, listBaseRevisions, readWorkflow } from './workflow.ts'
import { createGitBaseLoader } from '../generic/base-loader.ts'

/** A container in a job may receive only some of these, and must still recognize a pull request. */
const RUNNER_VARIABLES = [
  'GITHUB_ACTIONS',
  'GITHUB_EVENT_NAME',
  'GITHUB_EVENT_PATH',
  'GITHUB_BASE_REF',
  'GITHUB_REF',
  'GITHUB_SHA',
  'GITHUB_ACTOR',
  'GITHUB_TRIGGERING_ACTOR'
]

/** GitHub Actions, as the CLI sees it. The action's own context, with the toolkit's services, is in action-context.ts. */
export const githubPlatform: CiPlatform = {
  detectEnvironment: (env) => RUNNER_VARIABLES.some((name) => env[name]),
  loadContext(runtime) {
    const defaults = genericPlatform.loadContext(runtime)
    const workflow = readWorkflow(runtime)
    const isRunner = runtime.env.GITHUB_ACTIONS === 'true'
    return {
      ...defaults,
      commit: workflow.commit || defaults.commit,
      actor: workflow.actor || defaults.actor,
      isPullRequest: workflow.isPullRequest || Boolean(runtime.env.GITHUB_BASE_REF) || defaults.isPullRequest,
      isAfterComment: workflow.isAfterComment,
      isDefaultBranch: isRunner ? isDefaultBranchRun(workflow) : defaults.isDefaultBranch,
      isMerged: runtime.env.GITHUB_REF ? workflow.isMerged : defaults.isMerged,
      loadBaseCommit: createGitBaseLoader(runtime.env, listBaseRevisions(workflow)),
      runUrl: (isRunner ? workflow.runUrl : undefined) ?? defaults.runUrl
    }
  }
}
