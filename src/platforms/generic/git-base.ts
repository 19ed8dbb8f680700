import { spawnSync } from 'node:child_process'
import type { BaseCommit, FileStatus, FileVersions } from '../../model/base-commit.ts'
import type { Environment } from '../../model/platform.ts'
import { getErrorCode } from '../../util/errors.ts'
import { decodeText } from '../../util/files.ts'

/** GitLab's. The first is set only in a merged results pipeline, where the second is too old. */
const BASE_COMMIT_VARIABLES = ['CI_MERGE_REQUEST_TARGET_BRANCH_SHA', 'CI_MERGE_REQUEST_DIFF_BASE_SHA']
/** Those of GitHub, Jenkins, Azure Pipelines, Bitbucket and Buildkite. */
const BASE_BRANCH_VARIABLES = [
  'GITHUB_BASE_REF',
  'CHANGE_TARGET',
  'SYSTEM_PULLREQUEST_TARGETBRANCH',
  'BITBUCKET_PR_DESTINATION_BRANCH',
  'BUILDKITE_PULL_REQUEST_BASE_BRANCH'
]
const DEFAULT_BRANCH_REFS = ['origin/HEAD', 'origin/main', 'origin/master', 'main', 'master']
const FILE_STATUSES: Record<string, FileStatus> = { A: 'added', D: 'removed' }
const TIMEOUT_MS = 60_000
const MAX_OUTPUT_BYTES = 2 ** 28

type GitRunner = (args: string[], input?: string) => Buffer

const createGitRunner =
  (cwd: string, env: Environment): GitRunner =>
  (args, input) => {
    const options = { cwd, env, input, timeout: TIMEOUT_MS, maxBuffer: MAX_OUTPUT_BYTES }
    const { error, status, stdout, stderr } = spawnSync('git', args, options)
    if (error)
      throw new Error(`git could not be run (${getErrorCode(error)}). Install it, and add it to PATH.`)
    if (status === 0) return stdout
    const [reason = ''] = decodeText(stderr).split('\n')
    throw new Error(`"git ${args[0]}" failed (${reason}). Run the gate in a clone of the repository.`)
  }

/** The default branch is tried only if the CI system names no base. */
function listBaseRefs(env: Environment, platformRefs: string[]): string[] {
  const branches = BASE_BRANCH_VARIABLES.flatMap((name) => env[name]?.replace(/^refs\/heads\//, '') || [])
  const refs = [
    ...platformRefs,
    ...BASE_COMMIT_VARIABLES.flatMap((name) => env[name] || []),
    ...branches.flatMap((branch) => [`origin/${branch}`, branch])
  ]
  return refs.length > 0 ? refs : DEFAULT_BRANCH_REFS
}

function findMergeBase(runGit: GitRunner, refs: string[]): string {
  for (const ref of refs) {
    try {
      return decodeText(runGit(['merge-base', '--end-of-options', ref, 'HEAD'])).trim()
    } catch {
      // The clone lacks `ref`, or is too shallow to contain the merge base.
    }
  }
  throw new Error(
    `git found no merge base of HEAD and ${refs.join(' or ')}. Fetch the base branch with its history.`
  )
}

/** Compares the working tree, so that uncommitted edits count as changes. */
function listChangedFiles(runGit: GitRunner, sha: string): Map<string, FileStatus> {
  const readOutput = (...args: string[]): string => decodeText(runGit(args))
  const untrackedPaths = readOutput('ls-files', '--others', '--exclude-standard', '-z')
    .split('\0')
    .slice(0, -1)
  const changedFiles = new Map(untrackedPaths.map((path): [string, FileStatus] => [path, 'untracked']))
  const diff = readOutput('diff', '--name-status', '--no-renames', '-z', sha, '--')
  for (const [, letter = '', path = ''] of diff.matchAll(/(\w)\0([^\0]*)\0/g))
    changedFiles.set(path, FILE_STATUSES[letter] ?? 'modified')
  return changedFiles
}

/** Reads all of `paths` with one process. A path that is not a file in the commit is omitted. */
function readCommitFiles(runGit: GitRunner, sha: string, paths: string[]): Map<string, string> {
  const texts = new Map<string, string>()
  const requestedPaths = paths.filter((path) => !path.includes('\n'))
  if (requestedPaths.length === 0) return texts
  const output = runGit(['cat-file', '--batch'], requestedPaths.map((path) => `${sha}:${path}\n`).join(''))
  let offset = 0
  for (const path of requestedPaths) {
    const contentStart = output.indexOf('\n', offset) + 1
    const [, type, size] =
      /^[\da-f]+ (\w+) (\d+)\n$/.exec(output.toString('utf8', offset, contentStart)) ?? []
    offset = size === undefined ? contentStart : contentStart + Number(size) + 1
    if (type === 'blob') texts.set(path, decodeText(output.subarray(contentStart, offset - 1)))
  }
  return texts
}

/** Reads the base commit from the local clone in `directory`. It fetches nothing. */
export function loadGitBase(directory: string, env: Environment, platformRefs: string[]): BaseCommit {
  const runGit = createGitRunner(directory, env)
  runGit(['rev-parse', '--git-dir'])
  const sha = findMergeBase(runGit, listBaseRefs(env, platformRefs))
  return {
    sha,
    changedFiles: listChangedFiles(runGit, sha),
    readFile: (path) => Promise.resolve(readCommitFiles(runGit, sha, [path]).get(path)),
    readVersions(checkoutTexts) {
      const baseTexts = readCommitFiles(runGit, sha, [...checkoutTexts.keys()])
      const versions = new Map<string, FileVersions>()
      for (const [path, headText] of checkoutTexts)
        versions.set(path, { baseText: baseTexts.get(path) ?? '', headText })
      return Promise.resolve(versions)
    }
  }
}
