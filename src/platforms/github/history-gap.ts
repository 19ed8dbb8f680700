import { callGitHubWithRetry } from './api.ts'
import type { GitHubSession } from './session.ts'
import { isTrustedEvent } from './workflow.ts'

/**
 * True if a finished run on this branch, between `savedRunId` and this one, may have sent notifications without saving the
 * history. The runs are listed, since a run that could not reach GitHub leaves no artifact.
 */
export async function hasRunWithoutHistory(session: GitHubSession, savedRunId = 0): Promise<boolean> {
  const { owner, repo, runId, trustedBranch: branch } = session
  const { data } = await callGitHubWithRetry(session, (octokit) =>
    octokit.rest.actions.listWorkflowRunsForRepo({
      owner,
      repo,
      branch,
      exclude_pull_requests: true,
      per_page: 100
    })
  )
  const runs = data.workflow_runs
  const isListIncomplete = data.total_count > runs.length && runs.every(({ id }) => id > savedRunId)
  const workflowId = runs.find(({ id }) => id === runId)?.workflow_id
  // Another workflow may share this gate's name. A run of this one may have paged and passed, under `fail-on: never`.
  return (
    isListIncomplete ||
    runs.some(
      ({ id, event, conclusion, workflow_id }) =>
        id > savedRunId &&
        id < runId &&
        conclusion !== null &&
        isTrustedEvent(event) &&
        (workflow_id === workflowId || conclusion === 'failure')
    )
  )
}
