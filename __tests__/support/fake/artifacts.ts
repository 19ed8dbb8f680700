import { createHash } from 'node:crypto'
import { strFromU8, unzipSync, zipSync } from 'fflate'

export const ARTIFACT_SERVICE = '/twirp/github.actions.results.api.v1.ArtifactService'

const MAX_PER_JOB = 500
const encodeJson = (value) => Buffer.from(JSON.stringify(value)).toString('base64url')
const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value)]))
const createTwirpError = (status, code, msg) => ({ status, body: { code, msg } })

/** An unsigned ACTIONS_RUNTIME_TOKEN. A name may be used once in each attempt of a run. */
export const createRuntimeToken = (runId, attempt = 1) =>
  `${encodeJson({ alg: 'none' })}.${encodeJson({ scp: `Actions.Results:${runId}:${attempt}` })}.`

export const computeDigest = (zip) => `sha256:${createHash('sha256').update(zip).digest('hex')}`

/**
 * `github.artifacts` holds finished uploads, oldest first: { id, name, runId, attempt, uploadIndex, zip, files }.
 * As on GitHub, ids are not in time order: an upload from a re-run gets a lower id than the earlier attempts'.
 */
export function addArtifacts(github) {
  let uploadCount = 0
  const createId = (attempt = 1) => (100 - attempt) * 1e6 + ++uploadCount
  const uploads = new Map()
  github.artifacts = []

  const storeArtifact = (artifact) => {
    const files = mapValues(unzipSync(artifact.zip), (bytes) => strFromU8(bytes))
    github.artifacts.push({ ...artifact, uploadIndex: ++uploadCount, files })
    return github.artifacts.at(-1)
  }
  /** Stores an artifact that another run uploaded. `files` maps paths to texts. */
  github.addArtifact = ({ files, ...rest }) =>
    storeArtifact({
      id: createId(rest.attempt),
      attempt: 1,
      zip: Buffer.from(zipSync(mapValues(files, Buffer.from))),
      ...rest
    })
  github.blobUrl = (id) => `${github.url}/account/container/${id}.zip?sig=signature`

  /** What download-artifact selects: of each name, the artifact with the highest id. */
  github.listDownloads = (runId) => [
    ...new Map(
      github.artifacts
        .filter((artifact) => artifact.runId === runId)
        .sort((a, b) => a.id - b.id)
        .map((artifact) => [artifact.name, artifact])
    ).values()
  ]

  const addTwirpRoute = (method, handler) =>
    github.route(`POST ${ARTIFACT_SERVICE}/${method}`, ({ body, headers }) => {
      const job = {
        runId: Number(body.workflow_run_backend_id),
        attempt: Number(body.workflow_job_run_backend_id)
      }
      return headers.authorization === `Bearer ${createRuntimeToken(job.runId, job.attempt)}`
        ? handler(body, job)
        : createTwirpError(401, 'unauthenticated', 'invalid token')
    })
  const filterByJob = (list, job) =>
    [...list].filter((item) => item.runId === job.runId && item.attempt === job.attempt)

  addTwirpRoute('CreateArtifact', ({ name }, job) => {
    const earlier = filterByJob(github.artifacts, job)
    if (/["*:<>?|\\/\r\n]/.test(name)) return createTwirpError(400, 'invalid_argument', 'invalid name')
    if (earlier.length >= MAX_PER_JOB) return createTwirpError(400, 'invalid_argument', 'too many artifacts')
    if (earlier.some((artifact) => artifact.name === name))
      return createTwirpError(
        409,
        'already_exists',
        'an artifact with this name already exists on the workflow run'
      )
    const id = createId(job.attempt)
    uploads.set(id, { id, name, ...job, blocks: new Map() })
    return { body: { ok: true, signed_upload_url: github.blobUrl(id) } }
  })
  github.route('PUT /account/container/:id.zip', ({ params, query, bytes }) => {
    const upload = uploads.get(Number(params.id))
    if (query.comp === 'block') upload.blocks.set(query.blockid, bytes)
    else {
      const order = [...String(bytes).matchAll(/<Latest>(.*?)<\/Latest>/g)]
      upload.zip = Buffer.concat(order.map(([, id]) => upload.blocks.get(id)))
    }
    return { status: 201 }
  })
  addTwirpRoute('FinalizeArtifact', ({ name, size, hash }, job) => {
    const { id, zip } = filterByJob(uploads.values(), job).findLast((upload) => upload.name === name) ?? {}
    if (zip?.length !== Number(size) || hash !== computeDigest(zip))
      return createTwirpError(400, 'invalid_argument', 'the upload does not match its size and hash')
    uploads.delete(id)
    storeArtifact({ id, name, ...job, zip })
    return { body: { ok: true, artifact_id: String(id) } }
  })

  addTwirpRoute('ListArtifacts', ({ name_filter, id_filter }, { runId }) => {
    const artifacts = github.artifacts
      .filter((artifact) => artifact.runId === runId)
      .filter(({ id, name }) => (name_filter ?? name) === name && Number(id_filter ?? id) === id)
      .map(({ id, name, zip, attempt }) => ({
        database_id: String(id),
        name,
        size: String(zip.length),
        digest: computeDigest(zip),
        workflow_run_backend_id: String(runId),
        workflow_job_run_backend_id: String(attempt)
      }))
    return { body: { artifacts } }
  })
  // The request names the job that uploaded the artifact, which may be of an earlier attempt.
  github.route(`POST ${ARTIFACT_SERVICE}/DeleteArtifact`, ({ body }) => {
    const job = {
      runId: Number(body.workflow_run_backend_id),
      attempt: Number(body.workflow_job_run_backend_id)
    }
    const artifact = filterByJob(github.artifacts, job).find(({ name }) => name === body.name)
    if (!artifact) return createTwirpError(404, 'not_found', 'not found')
    github.artifacts.splice(github.artifacts.indexOf(artifact), 1)
    return { body: { ok: true, artifact_id: String(artifact.id) } }
  })
  addTwirpRoute('GetSignedArtifactURL', ({ name }, job) => {
    const artifact = filterByJob(github.artifacts, job).find((candidate) => candidate.name === name)
    return artifact
      ? { body: { signed_url: github.blobUrl(artifact.id) } }
      : createTwirpError(404, 'not_found', 'not found')
  })
  github.route('GET /account/container/:id.zip', ({ params }) => {
    const artifact = github.artifacts.find(({ id }) => id === Number(params.id))
    return artifact ? { headers: { 'content-type': 'application/zip' }, body: artifact.zip } : { status: 404 }
  })
}
