import { PULL_NUMBER, REPOSITORY } from './fake-github.ts'

export const createSha = (digit) => String(digit).repeat(40)

const repository = { id: 1, full_name: REPOSITORY, default_branch: 'main' }
const forkRepository = { id: 2, full_name: 'octocat/shop', default_branch: 'main' }

/** An event is { name, payload, env }: what the runner writes to the event file, and the variables it sets. */
export const createPullRequestEvent = ({
  head = createSha('a'),
  number = PULL_NUMBER,
  fork = false,
  name = 'pull_request'
} = {}) => ({
  name,
  payload: {
    number,
    repository,
    pull_request: {
      number,
      head: { sha: head, ref: 'feature', repo: fork ? forkRepository : repository },
      base: { sha: createSha('b'), ref: 'main', repo: repository }
    }
  },
  env: {
    GITHUB_SHA: createSha('e'),
    GITHUB_REF: `refs/pull/${number}/merge`,
    GITHUB_REF_NAME: `${number}/merge`,
    GITHUB_HEAD_REF: 'feature',
    GITHUB_BASE_REF: 'main'
  }
})

/** With `name`, also schedule and workflow_dispatch. */
export const createPushEvent = ({ head = createSha('b'), branch = 'main', name = 'push' } = {}) => ({
  name,
  payload: name === 'schedule' ? {} : { repository, ref: `refs/heads/${branch}` },
  env: { GITHUB_SHA: head, GITHUB_REF: `refs/heads/${branch}`, GITHUB_REF_NAME: branch }
})

/** GitHub sends one event for comments on issues and on pull requests. */
export const createIssueCommentEvent = ({ onPullRequest }) => ({
  name: 'issue_comment',
  payload: { repository, issue: { number: PULL_NUMBER, ...(onPullRequest && { pull_request: {} }) } },
  env: createPushEvent().env
})

export const FORK = forkRepository.full_name

/** It runs on the default branch, whatever it follows. For a fork, GitHub lists no pull request. */
export const createWorkflowRunEvent = ({
  id = 1,
  head = createSha('a'),
  fork = true,
  event = 'pull_request',
  branch = 'feature',
  conclusion = 'success'
} = {}) => ({
  name: 'workflow_run',
  payload: {
    action: 'completed',
    repository,
    workflow_run: {
      id,
      event,
      conclusion,
      head_sha: head,
      head_branch: branch,
      head_repository: fork ? forkRepository : repository,
      pull_requests: []
    }
  },
  env: createPushEvent().env
})

export const createMergeGroupEvent = ({ head = createSha('c'), base = 'main' } = {}) => {
  const ref = `refs/heads/gh-readonly-queue/${base}/pr-${PULL_NUMBER}-${createSha('b')}`
  return {
    name: 'merge_group',
    payload: {
      repository,
      merge_group: { base_sha: createSha('b'), head_sha: head, head_ref: ref, base_ref: `refs/heads/${base}` }
    },
    env: { GITHUB_SHA: head, GITHUB_REF: ref }
  }
}
