import { NOT_FOUND, paginateItems, createErrorResponse } from './api.ts'
import { computeDigest } from './artifacts.ts'

const FIRST_UPLOAD = Date.parse('2027-01-01T00:00:00Z')

/** What GitHub records of the run that an event starts. */
export function createWorkflowRun({ name, payload, env }) {
  const head = payload.pull_request?.head
  return { event: name, branch: head?.ref ?? env.GITHUB_REF_NAME, fork: (head?.repo?.id ?? 1) !== 1 }
}

/**
 * Workflow runs, and their artifacts as other runs see them. `github.runs` maps an id to { event, branch, fork }.
 * `github.jobNames` maps a job's id to its name.
 * An artifact expires when a test sets its `expired`. `github.listOrder` arranges a listing, given oldest first.
 */
export function addRuns(github) {
  github.runs = new Map()
  github.jobNames = new Map()
  github.listOrder = (artifacts) => artifacts.toReversed()

  const serializeArtifact = ({ id, name, zip, runId, uploadIndex, expired = false }) => {
    const run = github.runs.get(runId)
    return {
      id,
      name,
      size_in_bytes: zip.length,
      digest: computeDigest(zip),
      expired,
      created_at: new Date(FIRST_UPLOAD + uploadIndex * 1000).toISOString().replace('.000', ''),
      workflow_run: run
        ? { id: runId, repository_id: 1, head_repository_id: run.fork ? 2 : 1, head_branch: run.branch }
        : null
    }
  }
  github.rest('GET /actions/artifacts', (request) => {
    const matches = github.artifacts.filter(({ name }) => name === (request.query.name ?? name))
    return paginateItems(request, github.listOrder(matches), (slice) => ({
      total_count: matches.length,
      artifacts: slice.map(serializeArtifact)
    }))
  })
  github.rest('GET /actions/artifacts/:id/zip', ({ params }) => {
    const artifact = github.artifacts.find(({ id }) => id === Number(params.id))
    if (!artifact) return NOT_FOUND
    if (artifact.expired) return createErrorResponse(410, 'Artifact has expired')
    return { status: 302, headers: { location: github.blobUrl(artifact.id) } }
  })
  github.rest('GET /actions/runs', (request) => {
    const runs = [...github.runs]
      .filter(([, { branch }]) => branch === (request.query.branch ?? branch))
      .map(([id, { event, conclusion = 'success', workflowId = 1 }]) => ({
        id,
        event,
        conclusion,
        workflow_id: workflowId
      }))
      .sort((a, b) => b.id - a.id)
    return paginateItems(request, runs, (slice) => ({ total_count: runs.length, workflow_runs: slice }))
  })
  github.rest('GET /actions/jobs/:id', ({ params }) => {
    const name = github.jobNames.get(Number(params.id))
    return name ? { body: { id: Number(params.id), name } } : NOT_FOUND
  })
  github.rest('GET /actions/runs/:id', ({ params }) => {
    const run = github.runs.get(Number(params.id))
    return run ? { body: { id: Number(params.id), event: run.event, head_branch: run.branch } } : NOT_FOUND
  })
}
