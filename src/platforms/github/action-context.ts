import { getInput, setSecret } from '@actions/core'
import type { IssueTracker } from '../../model/issue-tracker.ts'
import type { NotificationConfig, NotifierOption } from '../../model/notifier.ts'
import type { CiContext, Environment, Runtime } from '../../model/platform.ts'
import { readNotifierOptions } from '../../notifiers/registry.ts'
import { createRetryBudget } from '../../util/retry-budget.ts'
import { readRunIdentity } from '../generic/run-identity.ts'
import { createArtifactHistoryStore } from './history-store.ts'
import { logWarning, warnOnError } from './log.ts'
import type { GitHubSession } from './session.ts'
import { isDefaultBranchRun, listBaseRevisions, readWorkflow } from './workflow.ts'
import { createGitBaseLoader } from '../generic/base-loader.ts'
import { readWorkflowPath } from '../generic/workflow-path.ts'

/** Reads the workflow run. The event of a workflow_run does not name its pull request, so that is fetched. */
export async function openGitHubSession(
  runtime: Runtime,
  inputs: Pick<GitHubSession, 'token' | 'gateName' | 'gateKey' | 'inputsHash' | 'jobId'>
): Promise<GitHubSession> {
  const session = {
    ...readWorkflow(runtime),
    ...inputs,
    retryBudget: createRetryBudget(runtime.retryOptions)
  }
  if (session.upstreamHead && session.token) {
    await warnOnError('find the pull request', async () => {
      const { findPullRequest } = await import('./pull-request.ts')
      Object.assign(session, await findPullRequest(session))
    })
  }
  return session
}

/** The runner masks only values from `secrets`, and an input may come from a vault or a variable. */
function readNotifierInput({ input, isSecret }: NotifierOption): string {
  const value = getInput(input)
  if (value && isSecret) setSecret(value)
  return value
}

const createIssueTracker = (session: GitHubSession): IssueTracker => ({
  name: 'GitHub',
  gateKey: session.gateKey,
  withClient: async (operation) => (await import('./issue-client.ts')).withIssueClient(session, operation)
})

function createNotificationConfig(
  session: GitHubSession,
  env: Environment,
  hasTickets: boolean
): NotificationConfig {
  const { owner, repo, gateKey, gateName, runUrl, filesUrl } = session
  const label = `${owner}/${repo}: ${gateName || env.GITHUB_WORKFLOW}`
  return {
    sender: { id: `${owner}/${repo}/${gateKey}`, label, runUrl, filesUrl },
    options: readNotifierOptions(readNotifierInput),
    env,
    maskSecret: setSecret,
    issueTracker: hasTickets ? createIssueTracker(session) : undefined
  }
}

/** The action's context. It uses the Actions toolkit, so the CLI must not import this module. */
export function createActionContext(
  { cwd, env, now }: Runtime,
  session: GitHubSession,
  { canUpload, hasTickets }: { canUpload: boolean; hasTickets: boolean }
): CiContext {
  const { commit, actor, isPullRequest, isAfterComment, isMerged, runId, isRerun, runUrl, retryBudget } =
    session
  return {
    cwd,
    now,
    retryBudget,
    commit,
    actor,
    isPullRequest,
    isAfterComment,
    isMerged,
    run: readRunIdentity(env),
    workflowPath: readWorkflowPath(env),
    isDefaultBranch: isDefaultBranchRun(session),
    runId,
    isRerun,
    isFollowUpRun: session.upstreamHead !== undefined,
    runUrl,
    warn: logWarning,
    loadBaseCommit: session.token
      ? async () => (await import('./base-commit.ts')).fetchBaseCommit(session)
      : createGitBaseLoader(env, listBaseRevisions(session)),
    notifications: createNotificationConfig(session, env, hasTickets),
    defaultHistory: () => createArtifactHistoryStore(session, canUpload)
  }
}
