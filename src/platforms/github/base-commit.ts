import type { BaseCommit, FileStatus, FileVersions } from '../../model/base-commit.ts'
import { decodeText } from '../../util/files.ts'
import { callGitHubWithRetry, createAccessErrorHandler, getHttpStatus, type Octokit } from './api.ts'
import type { GitHubSession } from './session.ts'

/** GitHub truncates the file list of a commit or a pull request at this length. */
const MAX_LISTED_FILES = 3000
const MAX_COMPARED_FILES = 300

interface DiffEntry {
  filename: string
  status: string
  previous_filename?: string
  /** The number of changed lines. */
  changes?: number
  patch?: string
}

/** `entries` is undefined if the list is truncated. */
interface Diff {
  sha: string
  entries?: DiffEntry[]
}

const excludeTruncated = (entries: DiffEntry[], limit: number): DiffEntry[] | undefined =>
  entries.length < limit ? entries : undefined

/** Returns the diff of `ref` against its first parent, if `isExpectedCommit` accepts its parents. A page has 300 files. */
async function fetchCommitDiff(
  octokit: Octokit,
  { owner, repo }: GitHubSession,
  ref: string,
  isExpectedCommit: (parents: string[]) => boolean
): Promise<Diff | undefined> {
  const entries: DiffEntry[] = []
  for (let page = 1; ; page++) {
    const { data, headers } = await octokit.rest.repos.getCommit({ owner, repo, ref, page })
    const parents = data.parents.map(({ sha }) => sha)
    if (parents[0] === undefined || !isExpectedCommit(parents)) return undefined
    entries.push(...(data.files ?? []))
    if (!headers.link?.includes('rel="next"') || entries.length >= MAX_LISTED_FILES)
      return { sha: parents[0], entries: data.files && excludeTruncated(entries, MAX_LISTED_FILES) }
  }
}

/** With the rebase method, the base of a merge group is not the first parent of its head. */
async function fetchQueueDiff(octokit: Octokit, session: GitHubSession, sha: string): Promise<Diff> {
  const { owner, repo, commit = '' } = session
  const diff = await fetchCommitDiff(octokit, session, commit, ([parent]) => parent === sha)
  if (diff) return diff
  const basehead = `${sha}...${commit}`
  const { files } = (await octokit.rest.repos.compareCommitsWithBasehead({ owner, repo, basehead })).data
  return { sha, entries: files && excludeTruncated(files, MAX_COMPARED_FILES) }
}

async function fetchPullRequestDiff(octokit: Octokit, session: GitHubSession, number: number): Promise<Diff> {
  const pull = { owner: session.owner, repo: session.repo, pull_number: number }
  const { base, head, changed_files } = (await octokit.rest.pulls.get(pull)).data
  // After a later push, the list describes another commit than the one under test.
  const isOutdated = !session.commentedPullRequest && head.sha !== session.commit
  if (isOutdated || changed_files > MAX_LISTED_FILES) return { sha: base.sha }
  return {
    sha: base.sha,
    entries: await octokit.paginate(octokit.rest.pulls.listFiles, { ...pull, per_page: 100 })
  }
}

/** The event's `base.sha` can be older than the commit that was merged into, so the merge commit is preferred. */
async function fetchDiff(session: GitHubSession): Promise<Diff> {
  const { mergeCommit, queueBaseCommit, commit } = session
  const callApi = <Result>(
    permission: string,
    operation: (octokit: Octokit) => Promise<Result>
  ): Promise<Result> => callGitHubWithRetry(session, operation).catch(createAccessErrorHandler(permission))
  if (queueBaseCommit)
    return callApi('contents: read', (octokit) => fetchQueueDiff(octokit, session, queueBaseCommit))
  const diff =
    mergeCommit &&
    (await callApi('contents: read', (octokit) =>
      fetchCommitDiff(octokit, session, mergeCommit, (parents) => parents[1] === commit)
    ))
  if (diff) return diff
  const number = session.pullRequest ?? session.commentedPullRequest
  if (number === undefined) throw new Error('The event identifies no open pull request.')
  return callApi('pull-requests: read', (octokit) => fetchPullRequestDiff(octokit, session, number))
}

function toChangedFiles(entries: DiffEntry[]): Map<string, FileStatus> {
  const changedFiles = new Map<string, FileStatus>()
  for (const { filename, status, previous_filename } of entries) {
    if (status === 'renamed' && previous_filename && !changedFiles.has(previous_filename))
      changedFiles.set(previous_filename, 'removed')
    const isAdded = ['added', 'renamed', 'copied'].includes(status)
    changedFiles.set(filename, isAdded ? 'added' : status === 'removed' ? 'removed' : 'modified')
  }
  return changedFiles
}

async function fetchFile(session: GitHubSession, ref: string, path: string): Promise<string | undefined> {
  const { owner, repo } = session
  try {
    // The raw media type serves files of up to 100 MB, and the default one only 1 MB.
    const request = { owner, repo, path, ref, mediaType: { format: 'raw' } }
    const { data } = await callGitHubWithRetry<{ data: unknown }>(session, (octokit) =>
      octokit.rest.repos.getContent(request)
    )
    if (data instanceof ArrayBuffer) return decodeText(new Uint8Array(data))
    return typeof data === 'string' ? data : undefined
  } catch (error) {
    return getHttpStatus(error) === 404 ? undefined : createAccessErrorHandler('contents: read')(error)
  }
}

/**
 * Derives each file's other version from its patch: the head if `isBaseCheckout`, and otherwise the base. A file is
 * omitted if GitHub sent no patch, or if the patch does not apply.
 */
async function applyPatches(
  entries: DiffEntry[],
  checkoutTexts: Map<string, string>,
  isBaseCheckout: boolean
): Promise<Map<string, FileVersions>> {
  const versions = new Map<string, FileVersions>()
  const { applyPatch, parsePatch, reversePatch } = await import('diff')
  const deriveText = (text: string, { patch, changes, status }: DiffEntry): string | false => {
    if (!patch) return status === 'renamed' && changes === 0 && text
    try {
      // The checkout's text has no byte order mark.
      const [filePatch] = parsePatch(`${patch.replace(/(?<=^[ +-])\ufeff/gm, '')}\n`)
      return filePatch !== undefined && applyPatch(text, isBaseCheckout ? filePatch : reversePatch(filePatch))
    } catch {
      // The patch is truncated.
      return false
    }
  }
  for (const entry of entries) {
    const headPath = entry.filename
    const basePath = (entry.status === 'renamed' && entry.previous_filename) || headPath
    const text = checkoutTexts.get(isBaseCheckout ? basePath : headPath)
    const otherText = text !== undefined && deriveText(text, entry)
    if (text === undefined || otherText === false) continue
    const [baseText, headText] = isBaseCheckout ? [text, otherText] : [otherText, text]
    versions.set(basePath, { headText: '', ...versions.get(basePath), baseText })
    versions.set(headPath, { baseText: '', ...versions.get(headPath), headText })
  }
  return versions
}

/** Makes one request for each 300 changed files, and one for each call of `readFile`. */
export async function fetchBaseCommit(session: GitHubSession): Promise<BaseCommit> {
  const { sha, entries } = await fetchDiff(session)
  return {
    sha,
    changedFiles: entries && toChangedFiles(entries),
    readFile: (path) => fetchFile(session, sha, path),
    readVersions: (checkoutTexts) =>
      applyPatches(entries ?? [], checkoutTexts, session.upstreamHead !== undefined)
  }
}
