import { randomBytes } from 'node:crypto'
import { info } from '@actions/core'
import type { Report } from '../../model/report.ts'
import {
  describeAccessError,
  isAccessError,
  type Octokit,
  getHttpStatus,
  tryRequest,
  callGitHubWithRetry
} from './api.ts'
import { addCommentMarker, type CommentMarker, parseCommentMarker } from './comment-marker.ts'
import { selectComments } from './comment-selection.ts'
import { fetchJobNames } from './job-names.ts'
import { fetchOwnLogin } from './login.ts'
import type { GitHubSession } from './session.ts'

type PullRequestSession = GitHubSession & { pullRequest: number }

interface Comment {
  body: string
  verdict: Report['verdict']
  canCreate: boolean
}

type ExistingComment = CommentMarker & { id: number }

/** Anyone can copy a marker, so the author must match too. */
async function findOwnComments(
  octokit: Octokit,
  { owner, repo, pullRequest, gateKey }: PullRequestSession
): Promise<ExistingComment[]> {
  const comments = await octokit.paginate(octokit.rest.issues.listComments, {
    owner,
    repo,
    issue_number: pullRequest,
    per_page: 100
  })
  const markedComments = comments.flatMap(({ id, body = '', user }) => {
    const marker = parseCommentMarker(body)
    return marker?.gateKey === gateKey ? { ...marker, id, author: user?.login } : []
  })
  if (markedComments.length === 0) return []
  const login = await fetchOwnLogin(octokit)
  return markedComments.filter(({ author }) => author === login)
}

/** A re-run keeps its old commit and its old run id, and must not replace the verdict on a newer commit. */
async function isNewerThanThisRun(
  existing: ExistingComment,
  octokit: Octokit,
  session: PullRequestSession
): Promise<boolean> {
  const { owner, repo, pullRequest, commit, runId } = session
  if (existing.commit === commit) return false
  const head = (await tryRequest(octokit.rest.pulls.get({ owner, repo, pull_number: pullRequest })))?.data
    .head.sha
  return head !== commit && (head === existing.commit || existing.runId >= runId)
}

/** False if the comment was deleted after it was listed. */
async function tryCommentChange(change: Promise<unknown>): Promise<boolean> {
  try {
    await change
    return true
  } catch (error) {
    if (getHttpStatus(error) !== 404) throw error
    return false
  }
}

async function writeComment(
  octokit: Octokit,
  session: PullRequestSession,
  ownComments: ExistingComment[],
  comment: Comment,
  marker: Required<CommentMarker>
): Promise<void> {
  const { owner, repo, pullRequest } = session
  const { issues } = octokit.rest
  const body = addCommentMarker(comment.body, marker)
  for (const existing of ownComments) {
    if (await isNewerThanThisRun(existing, octokit, session))
      return info('The comment is for a newer commit, so it is not updated.')
  }
  const jobNames = await fetchJobNames(octokit, session, ownComments, marker)
  const { candidates, isKeyShared } = selectComments(ownComments, marker, jobNames)
  if (isKeyShared)
    info(
      'Several gates of this workflow have the same name, so each has its own comment. Give each a "name".'
    )
  // Concurrent runs may each have created a comment. Duplicates are deleted, as they would show a stale verdict.
  let isUpdated = false
  for (const { id } of candidates) {
    const target = { owner, repo, comment_id: id }
    if (!isUpdated) isUpdated = await tryCommentChange(issues.updateComment({ ...target, body }))
    else if (!isKeyShared) await tryCommentChange(issues.deleteComment(target))
  }
  if (!isUpdated && comment.canCreate)
    await issues.createComment({ owner, repo, issue_number: pullRequest, body })
}

export async function upsertComment(session: PullRequestSession, comment: Comment): Promise<void> {
  const { gateKey, commit = '', runId, runAttempt: attempt, inputsHash, jobId } = session
  const writer = { attempt, inputsHash, jobId, id: randomBytes(6).toString('hex'), verdict: comment.verdict }
  let ownComments: ExistingComment[] = []
  try {
    await callGitHubWithRetry(session, async (octokit) => {
      ownComments = await findOwnComments(octokit, session)
      await writeComment(octokit, session, ownComments, comment, { gateKey, commit, runId, writer })
    })
  } catch (error) {
    if (!isAccessError(error)) throw error
    const isReadOnly = session.isFromFork && !session.upstreamHead
    const forkHint = isReadOnly
      ? " To comment on forks, post it from a workflow_run, as in dq-gate's docs/pull-requests.md#forks."
      : ''
    const message = `${describeAccessError(error, 'pull-requests: write')} The report is in the job summary.${forkHint}`
    // On a fork, an existing comment belongs to the workflow_run, which will update it.
    if (comment.canCreate || (ownComments.length > 0 && !isReadOnly))
      throw new Error(message, { cause: error })
    info(`Could not update an earlier comment, if there is one: ${message}`)
  }
}
