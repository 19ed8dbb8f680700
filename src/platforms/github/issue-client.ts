import type { Issue, IssueChange, IssueClient } from '../../model/issue-tracker.ts'
import { callGitHubWithRetry, createAccessErrorHandler, getHttpStatus, type Octokit } from './api.ts'
import { fetchOwnLogin } from './login.ts'
import type { GitHubSession } from './session.ts'

/** No write starts with less time than this before the deadline, so that the last one can finish. */
const WRITE_MARGIN_MS = 2000

/** Anyone can copy a marker into an issue, so only issues by `filter.creator` are returned. */
async function listIssues(
  octokit: Octokit,
  { owner, repo }: GitHubSession,
  filter: { creator: string; state: 'open' | 'closed'; since?: string }
): Promise<Issue[]> {
  const issues = await octokit.paginate(octokit.rest.issues.listForRepo, {
    owner,
    repo,
    ...filter,
    per_page: 100
  })
  return issues
    .filter(({ user, pull_request }) => user?.login === filter.creator && !pull_request)
    .map(({ number, state, body }) => ({ number, isOpen: state === 'open', body: body ?? '' }))
    .sort((a, b) => a.number - b.number)
}

async function saveIssue(
  octokit: Octokit,
  { owner, repo }: GitHubSession,
  { number, fields }: IssueChange
): Promise<string[]> {
  const { issues } = octokit.rest
  const { assignees: requestedLogins = [], title = '', body } = fields
  const writeIssue = (assignees?: string[]): ReturnType<typeof issues.update | typeof issues.create> =>
    number === undefined
      ? issues.create({ owner, repo, title, body, assignees })
      : issues.update({ owner, repo, issue_number: number, ...fields, assignees })
  const { data } = await writeIssue(fields.assignees).catch(async (error) => {
    if (getHttpStatus(error) !== 422 || requestedLogins.length === 0) throw error
    // One invalid assignee fails the whole write with HTTP 422, whereas addAssignees ignores it.
    const { data } = await writeIssue([])
    return issues.addAssignees({ owner, repo, issue_number: data.number, assignees: requestedLogins })
  })
  const assignedLogins = new Set(data.assignees?.map(({ login }) => login.toLowerCase()))
  return requestedLogins.filter((login) => !assignedLogins.has(login.toLowerCase()))
}

/** Implements `IssueTracker.withClient` for GitHub issues. */
export async function withIssueClient(
  session: GitHubSession,
  operation: (client: IssueClient) => Promise<void>
): Promise<void> {
  if (!session.token) throw new Error('github-token is empty. Give a token, or unset tickets.')
  await callGitHubWithRetry(session, async (octokit, deadline) => {
    const creator = await fetchOwnLogin(octokit)
    await operation({
      listOwnIssues(state, updatedSince) {
        const since = updatedSince === undefined ? undefined : new Date(updatedSince).toISOString()
        return listIssues(octokit, session, { creator, state, since })
      },
      saveIssue: (change) => saveIssue(octokit, session, change),
      canWrite: () => deadline.getRemainingMs() >= WRITE_MARGIN_MS
    })
  }).catch((error) => {
    if (getHttpStatus(error) !== 410) createAccessErrorHandler('issues: write')(error)
    throw new Error('issues are disabled in this repository. Enable them, or unset tickets.', {
      cause: error
    })
  })
}
