import { strFromU8, unzipSync } from 'fflate'
import type { History } from '../../model/history.ts'
import { MAX_STATE_BYTES } from '../../model/limits.ts'
import { createAccessErrorHandler, type Octokit, getHttpStatus, callGitHubWithRetry } from './api.ts'
import { type Artifact, listArtifactsByName, createSearchLimitError } from './artifact-listing.ts'
import type { GitHubSession } from './session.ts'
import { isTrustedEvent, type Workflow } from './workflow.ts'

export interface HistoryQuery {
  name: string
  branch: string
  file: string
  excludedArtifactId?: number
  /** The result of an earlier query, which is reused if it is still the newest. */
  previous?: HistoryArtifact
}

export interface HistoryArtifact {
  artifactId: number
  runId: number
  /** The history, or an error message that completes the sentence "The history ...". */
  history: History | string
}

const MAX_UNTRUSTED_RUNS = 10

const getRunId = (artifact: Artifact): number => artifact.workflow_run?.id ?? 0

/** A fork's branch may have the same name, and its artifacts are listed with those of this repository. */
const isFromBranch = ({ workflow_run: run }: Artifact, branch: string): boolean =>
  run?.head_branch === branch &&
  run.repository_id !== undefined &&
  run.head_repository_id === run.repository_id

async function extractHistory(zip: Uint8Array, file: string): Promise<History | string> {
  let bytes: Uint8Array | undefined
  try {
    bytes = unzipSync(zip, {
      filter: ({ name, originalSize }) => name === file && originalSize <= MAX_STATE_BYTES
    })[file]
  } catch {
    return 'is not a valid zip file'
  }
  if (!bytes) return `has no ${file} within the size limit`
  return (await import('../../history/codec.ts')).decodeHistory(strFromU8(bytes))
}

/** Undefined if `artifact` has expired since it was listed. */
async function downloadHistory(
  octokit: Octokit,
  { owner, repo }: Workflow,
  artifact: Artifact,
  file: string
): Promise<History | string | undefined> {
  if (artifact.size_in_bytes > MAX_STATE_BYTES) return 'is over the size limit'
  try {
    const { data } = await octokit.rest.actions.downloadArtifact({
      owner,
      repo,
      artifact_id: artifact.id,
      archive_format: 'zip'
    })
    const zip = new Uint8Array(data as ArrayBuffer)
    // Octokit returns a truncated download as an empty buffer.
    if (zip.length === 0) throw new Error('the download was truncated')
    return await extractHistory(zip, file)
  } catch (error) {
    if (getHttpStatus(error) === 410) return undefined
    throw error
  }
}

/** The listing omits the run's event, and a workflow_run has the default branch even when it processes a fork's data. */
async function isTrustedRun(octokit: Octokit, { owner, repo }: Workflow, run_id: number): Promise<boolean> {
  return isTrustedEvent((await octokit.rest.actions.getWorkflowRun({ owner, repo, run_id })).data.event)
}

async function findHistoryArtifact(
  octokit: Octokit,
  workflow: Workflow,
  { name, branch, file, excludedArtifactId, previous }: HistoryQuery
): Promise<HistoryArtifact | undefined> {
  const untrustedRunIds = new Set<number>()
  for await (const batch of listArtifactsByName(octokit, workflow, name)) {
    const branchArtifacts = batch.filter(
      (artifact) =>
        artifact.name === name && artifact.id !== excludedArtifactId && isFromBranch(artifact, branch)
    )
    let historyArtifact: HistoryArtifact | undefined
    let newestIncludedRunId = -1
    // Each upload includes the previous history, so the newest is used, unless it lacks the update of a run with a higher id.
    for (const artifact of branchArtifacts) {
      const run_id = getRunId(artifact)
      if (artifact.expired || run_id <= newestIncludedRunId || untrustedRunIds.has(run_id)) continue
      const isPrevious = artifact.id === previous?.artifactId
      if (!isPrevious && !(await isTrustedRun(octokit, workflow, run_id))) {
        if (untrustedRunIds.add(run_id).size > MAX_UNTRUSTED_RUNS) throw createSearchLimitError(name)
        continue
      }
      const history = isPrevious ? previous.history : await downloadHistory(octokit, workflow, artifact, file)
      if (history === undefined) continue
      historyArtifact = { artifactId: artifact.id, runId: run_id, history }
      if (typeof history === 'string') return historyArtifact
      newestIncludedRunId = Math.max(run_id, history.runId ?? 0)
    }
    // Artifacts listed after an expired one are older, so they have expired too.
    if (historyArtifact || branchArtifacts.some(({ expired }) => expired)) return historyArtifact
  }
  return undefined
}

/** Fetches the newest history that a push, schedule or manual run of this repository uploaded for `query.branch`. */
export function fetchHistoryArtifact(
  session: GitHubSession,
  query: HistoryQuery
): Promise<HistoryArtifact | undefined> {
  return callGitHubWithRetry(session, (octokit) => findHistoryArtifact(octokit, session, query)).catch(
    createAccessErrorHandler('actions: read')
  )
}
