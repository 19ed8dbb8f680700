import type { Environment, RunTrigger, Runtime } from '../../model/platform.ts'
import { findPullRequestVendors } from './ci-vendors.ts'
import { tryRunGit } from './git.ts'
import { getFirstVariable } from './variables.ts'

/** Those that ci-info lacks, or recognizes only with a vendor's variable, which a container may not receive. */
const PULL_REQUEST_VARIABLES = [
  'CI_MERGE_REQUEST_IID',
  'CI_EXTERNAL_PULL_REQUEST_IID',
  'CHANGE_ID',
  'ghprbPullId',
  'gitlabMergeRequestIid',
  'GERRIT_CHANGE_NUMBER',
  'BITBUCKET_PULL_REQUEST_ID',
  'BITBUCKET_PR_ID',
  'SYSTEM_PULLREQUEST_PULLREQUESTID',
  'CIRCLE_PR_NUMBER',
  'CI_COMMIT_PULL_REQUEST',
  'SEMAPHORE_GIT_PR_NUMBER',
  'BUILDKITE_PULL_REQUEST',
  'TRAVIS_PULL_REQUEST'
]
/** Set whenever a pull request from the branch is open, as one from the default branch to a release branch may be. */
const OPEN_PULL_REQUEST_VARIABLES = ['CI_OPEN_MERGE_REQUESTS', 'CIRCLE_PULL_REQUEST']
const TAG_VARIABLES = [
  'CI_COMMIT_TAG',
  'CIRCLE_TAG',
  'BUILDKITE_TAG',
  'BITBUCKET_TAG',
  'TRAVIS_TAG',
  'DRONE_TAG',
  'APPVEYOR_REPO_TAG_NAME',
  'BITRISE_GIT_TAG',
  'CIRRUS_TAG',
  'TAG_NAME'
]
const BRANCH_VARIABLES = [
  'CI_COMMIT_BRANCH',
  'CI_COMMIT_REF_NAME',
  'CIRCLE_BRANCH',
  'BUILDKITE_BRANCH',
  'BITBUCKET_BRANCH',
  'TRAVIS_BRANCH',
  'DRONE_BRANCH',
  'APPVEYOR_REPO_BRANCH',
  'BITRISE_GIT_BRANCH',
  'CF_BRANCH',
  'CIRRUS_BRANCH',
  'bamboo_planRepository_branchName',
  'SEMAPHORE_GIT_BRANCH',
  'CODEBUILD_WEBHOOK_HEAD_REF',
  'BUILD_SOURCEBRANCH'
]
/** Other tools set these names too, so they count only on Jenkins and Google Cloud Build. */
const AMBIGUOUS_BRANCH_VARIABLES = ['BRANCH_NAME', 'GIT_BRANCH']
const DEFAULT_BRANCH_VARIABLES = [
  'CI_DEFAULT_BRANCH',
  'BUILDKITE_PIPELINE_DEFAULT_BRANCH',
  'DRONE_REPO_BRANCH',
  'CIRRUS_DEFAULT_BRANCH',
  'CI_REPO_DEFAULT_BRANCH'
]

const removeRefPrefix = (ref: string): string => ref.replace(/^(refs\/heads|(refs\/remotes\/)?origin)\//, '')

/** Undefined without git, or in a clone that did not fetch the default branch. */
function readRemoteHead(runtime: Runtime): string | undefined {
  const ref = tryRunGit(['symbolic-ref', 'refs/remotes/origin/HEAD'], runtime)
  return ref && removeRefPrefix(ref)
}

/** Undefined if neither the CI system nor the clone names the default branch, and `branch` is not main or master. */
function isDefaultBranch(branch: string, runtime: Runtime): boolean | undefined {
  if (runtime.env.BRANCH_IS_PRIMARY === 'true') return true
  const defaultBranch = getFirstVariable(runtime.env, DEFAULT_BRANCH_VARIABLES) ?? readRemoteHead(runtime)
  return defaultBranch ? branch === defaultBranch : /^(main|master)$/.test(branch) || undefined
}

const hasPullRequestVariable = (env: Environment): boolean =>
  PULL_REQUEST_VARIABLES.some((name) => env[name] && env[name] !== 'false') ||
  findPullRequestVendors(env).some((vendor) => vendor !== 'CIRCLE')

/**
 * A run with no branch variable, as in a shell or a scheduler, counts as on the default branch. A branch that
 * cannot be classified notifies but does not publish, so that no page is lost and no unmerged data is published.
 */
export function detectTrigger(runtime: Runtime): RunTrigger {
  const { env } = runtime
  const ref = getFirstVariable(
    env,
    BRANCH_VARIABLES.concat(env.JENKINS_URL || env.BUILDER_OUTPUT ? AMBIGUOUS_BRANCH_VARIABLES : [])
  )
  const branch = ref && removeRefPrefix(ref)
  if (hasPullRequestVariable(env) || /^(gh-readonly-queue|refs\/pull)\//.test(branch ?? ''))
    return { isPullRequest: true }
  if (getFirstVariable(env, TAG_VARIABLES) || branch?.startsWith('refs/tags/')) return { isMerged: true }
  const isDefault = branch ? isDefaultBranch(branch, runtime) : true
  if (getFirstVariable(env, OPEN_PULL_REQUEST_VARIABLES) && !(branch && isDefault))
    return { isPullRequest: true }
  return { isDefaultBranch: isDefault !== false, isMerged: isDefault === true }
}
