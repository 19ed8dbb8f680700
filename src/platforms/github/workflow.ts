import { tmpdir } from 'node:os'
import { resolve } from 'node:path'
import type { Runtime } from '../../model/platform.ts'
import { readText } from '../../util/files.ts'
import { toCount, toObject, toText, type JsonObject } from '../../util/json.ts'

/** The workflow run, read from the runner's variables without loading the API client. */
export interface Workflow {
  owner: string
  repo: string
  runId: number
  runAttempt: number
  isRerun: boolean
  cwd: string
  tempDirectory: string
  apiUrl?: string
  /** False on GitHub Enterprise Server. */
  hasArtifactService: boolean
  runUrl?: string
  /** The base URL of the repository's files at the commit under test. */
  filesUrl?: string
  /** The commit under test: on a pull request its head, not the merge commit. */
  commit?: string
  /** The merge of `commit` into the base branch, if the event has one. */
  mergeCommit?: string
  /** In a merge queue: the commit that the group is based on. */
  queueBaseCommit?: string
  pullRequest?: number
  /** The pull request of an issue_comment. Such a run writes no comment. */
  commentedPullRequest?: number
  actor?: string
  /** The run tests a change that has not been merged. */
  isPullRequest: boolean
  isAfterComment: boolean
  isMerged: boolean
  /** The branch whose code ran, if this is a push, schedule or manual run: only those are trusted. */
  trustedBranch?: string
  /** The branch that a pull request would be merged into. */
  baseBranch?: string
  defaultBranch?: string
  /** The pull request's branch is in another repository. */
  isFromFork: boolean
  /** In a workflow_run triggered by a pull request's workflow: the head repository and branch. */
  upstreamHead?: { repository: string; branch: string }
}

const PULL_REQUEST_EVENTS = /^(pull_request(_\w+)?|merge_group)$/
/** These run on the default branch, but concern a commit that may be on any other. */
const INDIRECT_EVENTS = /^(workflow_run|check_run|check_suite|status)$/
const QUEUE_BRANCH = /^gh-readonly-queue\/(.+)\/pr-\d+-(\w+)$/

export const isTrustedEvent = (event: unknown): boolean =>
  event === 'push' || event === 'schedule' || event === 'workflow_dispatch'

const parseBranchRef = (ref: unknown): string | undefined => /^refs\/heads\/(.+)/.exec(toText(ref) ?? '')?.[1]

/** The same test as in @actions/artifact, which does not export it. */
const hasArtifactService = (serverUrl = ''): boolean =>
  /^github\.com$|\.(ghe\.com|localhost)$/.test(URL.parse(serverUrl)?.hostname ?? 'github.com')

function readEvent(path: string): JsonObject {
  try {
    return toObject(JSON.parse(readText(path)))
  } catch {
    return {}
  }
}

/** If the default branch is unknown, as in a container without the event file, main and master count as it. */
function isMergedRef(eventName: string, ref = '', defaultBranch?: string): boolean {
  if (eventName === 'release' || ref.startsWith('refs/tags/')) return true
  const branches = defaultBranch ? [defaultBranch] : ['main', 'master']
  return !INDIRECT_EVENTS.test(eventName) && branches.includes(parseBranchRef(ref) ?? '')
}

export function readWorkflow({ cwd, env }: Runtime): Workflow {
  const event = env.GITHUB_EVENT_PATH ? readEvent(resolve(cwd, env.GITHUB_EVENT_PATH)) : {}
  const pullRequest = toObject(event.pull_request)
  const [owner = '', repo = ''] = env.GITHUB_REPOSITORY?.split('/') ?? []
  const runId = Number(env.GITHUB_RUN_ID ?? 0)
  const eventName = env.GITHUB_EVENT_NAME ?? ''
  const upstreamRun = toObject(event.workflow_run)
  const upstreamEvent = toText(upstreamRun.event)
  const branch = toText(upstreamRun.head_branch)
  const repository = toText(
    toObject(upstreamRun.head_repository ?? toObject(pullRequest.head).repo).full_name
  )
  const isFromFork = repository !== undefined && repository.toLowerCase() !== `${owner}/${repo}`.toLowerCase()
  // An issue_comment workflow has the default branch's ref, but checks out the pull request.
  const isCommentOnPullRequest = toObject(event.issue).pull_request !== undefined
  const commit = toText(toObject(pullRequest.head).sha) ?? toText(upstreamRun.head_sha) ?? env.GITHUB_SHA
  // A schedule's event may be empty, but it always runs on the default branch.
  const defaultBranch =
    toText(toObject(event.repository).default_branch) ??
    (eventName === 'schedule' ? parseBranchRef(env.GITHUB_REF) : undefined)
  // A workflow_run has the default branch's ref, whatever it follows.
  const ref = upstreamEvent ? `refs/heads/${branch}` : env.GITHUB_REF
  // A merge queue's branch also gets a push event.
  const [, queueBaseBranch, queueBaseCommit] = QUEUE_BRANCH.exec(parseBranchRef(ref) ?? '') ?? []
  return {
    owner,
    repo,
    runId,
    runAttempt: Number(env.GITHUB_RUN_ATTEMPT) || 1,
    isRerun: Number(env.GITHUB_RUN_ATTEMPT) > 1,
    cwd,
    tempDirectory: env.RUNNER_TEMP ?? tmpdir(),
    apiUrl: env.GITHUB_API_URL,
    hasArtifactService: hasArtifactService(env.GITHUB_SERVER_URL),
    runUrl: env.GITHUB_SERVER_URL && `${env.GITHUB_SERVER_URL}/${owner}/${repo}/actions/runs/${runId}`,
    commit,
    filesUrl: env.GITHUB_SERVER_URL && commit && `${env.GITHUB_SERVER_URL}/${owner}/${repo}/blob/${commit}`,
    mergeCommit: /^refs\/pull\/\d+\/merge$/.test(ref ?? '') ? env.GITHUB_SHA : undefined,
    queueBaseCommit: toText(toObject(event.merge_group).base_sha) ?? queueBaseCommit,
    pullRequest: toCount(pullRequest.number),
    commentedPullRequest: isCommentOnPullRequest ? toCount(toObject(event.issue).number) : undefined,
    actor: env.GITHUB_TRIGGERING_ACTOR || env.GITHUB_ACTOR,
    isPullRequest:
      isFromFork ||
      isCommentOnPullRequest ||
      queueBaseBranch !== undefined ||
      ref?.startsWith('refs/pull/') ||
      PULL_REQUEST_EVENTS.test(upstreamEvent ?? eventName),
    isAfterComment: upstreamEvent === 'issue_comment',
    isMerged: isMergedRef(upstreamEvent ?? eventName, ref, defaultBranch),
    isFromFork,
    upstreamHead:
      upstreamEvent?.startsWith('pull_request') && repository && branch ? { repository, branch } : undefined,
    trustedBranch: isTrustedEvent(eventName) ? parseBranchRef(env.GITHUB_REF) : undefined,
    baseBranch:
      toText(toObject(pullRequest.base).ref) ??
      parseBranchRef(toObject(event.merge_group).base_ref) ??
      queueBaseBranch ??
      toText(env.GITHUB_BASE_REF),
    defaultBranch
  }
}

/** True for a push, schedule or manual run on the default branch. Only such a run sends notifications. */
export const isDefaultBranchRun = ({ trustedBranch, defaultBranch }: Workflow): boolean =>
  trustedBranch !== undefined && trustedBranch === defaultBranch

/** Returns the git revision of the base commit, if the event identifies one. */
export const listBaseRevisions = ({ queueBaseCommit, mergeCommit }: Workflow): string[] =>
  queueBaseCommit ? [queueBaseCommit] : mergeCommit ? [`${mergeCommit}^1`] : []
