import { info } from '@actions/core'
import { formatList } from '../../util/format.ts'
import { createAccessErrorHandler, callGitHubWithRetry } from './api.ts'
import type { GitHubSession } from './session.ts'
import type { Workflow } from './workflow.ts'

/**
 * Finds the open pull request of a workflow_run. The event lists none for a fork, and a fork controls the
 * report, so the pull request is matched through the API by head repository, branch and commit.
 */
export async function findPullRequest(
  session: GitHubSession
): Promise<Pick<Workflow, 'pullRequest' | 'baseBranch'>> {
  const { owner, repo, commit, upstreamHead } = session
  const { repository = '', branch } = upstreamHead ?? {}
  const head = `${repository.split('/')[0]}:${branch}`
  const pulls = await callGitHubWithRetry(session, (octokit) =>
    octokit.paginate(octokit.rest.pulls.list, { owner, repo, head, state: 'open', per_page: 100 })
  ).catch(createAccessErrorHandler('pull-requests: write'))
  const matches = pulls.filter(
    ({ head }) => head.sha === commit && head.ref === branch && head.repo?.full_name === repository
  )
  if (matches.length > 1) {
    const numbers = formatList(matches.map(({ number }) => String(number)))
    throw new Error(
      `pull requests ${numbers} all have this commit, and the event does not identify one. Close all but one.`
    )
  }
  const [pull] = matches
  if (pull) return { pullRequest: pull.number, baseBranch: pull.base.ref }
  info('No open pull request is at this commit any more, so there is no comment to write.')
  return {}
}
