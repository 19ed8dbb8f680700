import { userInfo } from 'node:os'
import type { CiPlatform } from '../../model/platform.ts'
import { createRetryBudget } from '../../util/retry-budget.ts'
import { isAncestorCommit } from './git.ts'
import { canRenumberRuns, readRunIdentity } from './run-identity.ts'
import { detectTrigger } from './trigger.ts'
import { getFirstVariable } from './variables.ts'
import { createGitBaseLoader } from './base-loader.ts'
import { readWorkflowPath } from './workflow-path.ts'

// The variables of CI systems and of a local shell, in order of precedence.
const RUN_URL_VARIABLES = ['CI_JOB_URL', 'CIRCLE_BUILD_URL', 'BUILDKITE_BUILD_URL', 'BUILD_URL']
const COMMIT_VARIABLES = [
  'CI_COMMIT_SHA',
  'GIT_COMMIT',
  'BUILD_SOURCEVERSION',
  'CIRCLE_SHA1',
  'BITBUCKET_COMMIT',
  'BUILDKITE_COMMIT'
]
const ACTOR_VARIABLES = ['GITLAB_USER_LOGIN', 'BUILD_USER_ID', 'BUILD_REQUESTEDFOR', 'USER', 'USERNAME']

/** Undefined if the user id has no name, as in some containers. */
function getLocalUser(): string | undefined {
  try {
    return userInfo().username
  } catch {
    return undefined
  }
}

/** Any other CI system, or a local shell. */
export const genericPlatform: CiPlatform = {
  detectEnvironment: () => true,
  loadContext: ({ cwd, env, now, retryOptions }) => ({
    cwd,
    now,
    retryBudget: createRetryBudget(retryOptions),
    commit: getFirstVariable(env, COMMIT_VARIABLES),
    actor: getFirstVariable(env, ACTOR_VARIABLES) ?? getLocalUser(),
    ...detectTrigger({ cwd, env, now }),
    run: readRunIdentity(env),
    workflowPath: readWorkflowPath(env),
    isAncestorCommit: canRenumberRuns(env)
      ? (ancestor, descendant) => isAncestorCommit(ancestor, descendant, { cwd, env })
      : undefined,
    loadBaseCommit: createGitBaseLoader(env),
    runUrl: getFirstVariable(env, RUN_URL_VARIABLES)
  })
}
