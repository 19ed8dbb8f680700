import { type Octokit, tryRequest } from './api.ts'
import type { CommentMarker } from './comment-marker.ts'
import type { Workflow } from './workflow.ts'

/** By job id. A name includes the calling job, so it differs between two calls of a reusable workflow. */
export type JobNames = Map<number | undefined, string | undefined>

/**
 * Fetches the names of the jobs that wrote `comments` and of the current job, if the markers may be ambiguous:
 * with several comments, or with one from an earlier attempt. A name is undefined without `actions: read`.
 */
export async function fetchJobNames(
  octokit: Octokit,
  { owner, repo }: Workflow,
  comments: CommentMarker[],
  { runId, writer }: Required<CommentMarker>
): Promise<JobNames> {
  const isAmbiguous =
    comments.length > 1 || (writer.attempt > 1 && comments.some((comment) => comment.runId === runId))
  if (!isAmbiguous || writer.jobId === undefined) return new Map()
  const jobIds = new Set([writer.jobId, ...comments.flatMap((comment) => comment.writer?.jobId ?? [])])
  const fetchEntry = async (job_id: number): Promise<[number, string | undefined]> => [
    job_id,
    (await tryRequest(octokit.rest.actions.getJobForWorkflowRun({ owner, repo, job_id })))?.data.name
  ]
  return new Map(await Promise.all([...jobIds].map(fetchEntry)))
}
