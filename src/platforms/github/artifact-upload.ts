import { copyFileSync, existsSync, mkdirSync, readdirSync, statSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { DefaultArtifactClient } from '@actions/artifact'
import { notice } from '@actions/core'
import { getErrorCode } from '../../util/errors.ts'
import { toArtifactPath } from '../../util/paths.ts'
import { installRequestRetry } from './artifact-retry.ts'
import { logWarning } from './log.ts'
import type { GitHubSession } from './session.ts'

/** The slowest upload rate that does not cause a timeout. */
const MIN_BYTES_PER_MS = 2000
/** Reports are repetitive, so the fastest level still reduces them to about a tenth. */
const COMPRESSION_LEVEL = 1

function copyRawFiles(files: string[], cwd: string, outputDirectory: string): void {
  for (const file of new Set(files)) {
    const source = resolve(cwd, file)
    if (!existsSync(source)) continue
    const destination = join(outputDirectory, 'raw', toArtifactPath(file))
    try {
      mkdirSync(dirname(destination), { recursive: true })
      copyFileSync(source, destination)
    } catch (error) {
      logWarning(`The artifact omits ${file}, which cannot be copied (${getErrorCode(error)}).`)
    }
  }
}

/**
 * Uploads `directory` as the gate's report artifact, with copies of `rawFiles` under raw/. A re-run first deletes
 * the earlier attempts' reports: a download by name takes the highest id, and ids are not in time order.
 */
export async function uploadReport(
  session: GitHubSession,
  directory: string,
  rawFiles: string[]
): Promise<void> {
  if (!session.hasArtifactService) {
    return notice(
      'GitHub Enterprise Server cannot store the report as an artifact. The report-json output gives its path.'
    )
  }
  copyRawFiles(rawFiles, session.cwd, directory)
  await uploadDirectory(session, `dq-gate-${session.gateKey}`, directory, { shouldReplace: session.isRerun })
}

/** `deleteArtifact` deletes one artifact of this run in each call. */
async function deleteArtifacts(client: DefaultArtifactClient, name: string): Promise<void> {
  const { artifacts } = await client.listArtifacts()
  for (const artifact of artifacts) {
    if (artifact.name !== name) continue
    await client.deleteArtifact(name).catch((error) => {
      // A request that returned a 5xx may have been applied, in which case its retry returns 404.
      if (!/\(404\)/.test(String(error))) throw error
    })
  }
}

/** Resolves to the artifact's id. `shouldReplace` first deletes this run's artifacts called `name`. */
export async function uploadDirectory(
  session: GitHubSession,
  name: string,
  directory: string,
  { shouldReplace }: { shouldReplace: boolean }
): Promise<number | undefined> {
  if (session.hasUploadTimedOut) throw new Error('the artifact service does not respond.')
  const files = readdirSync(directory, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
  const deadline = session.retryBudget.startDeadline()
  const transferMs = files.reduce((bytes, file) => bytes + statSync(file).size, 0) / MIN_BYTES_PER_MS
  const client = new DefaultArtifactClient()
  using requestRetry = installRequestRetry(session.retryBudget)
  // The timeout of a large upload is extended by `transferMs`, but only if the service responds to a listing.
  let extensionMs = 0
  if (transferMs > 1000)
    client.listArtifacts().then(
      () => (extensionMs = transferMs),
      () => undefined
    )
  let timer: NodeJS.Timeout | undefined
  const sleep = (ms: number): Promise<void> => new Promise((resolve) => (timer = setTimeout(resolve, ms)))
  // The client has no timeout.
  const rejectOnTimeout = async (): Promise<never> => {
    await sleep(Math.max(0, deadline.getRemainingMs()))
    await sleep(extensionMs)
    session.hasUploadTimedOut = true
    throw new Error('the artifact service did not finish in time.')
  }
  const upload = async (): Promise<number | undefined> => {
    if (shouldReplace) await deleteArtifacts(client, name)
    return (await client.uploadArtifact(name, files, directory, { compressionLevel: COMPRESSION_LEVEL })).id
  }
  try {
    return await Promise.race([upload(), rejectOnTimeout()])
  } catch (error) {
    deadline.recordElapsedTime()
    if (!/\(409\)/.test(String(error))) throw requestRetry.error ?? error
    throw new Error(`this run already has an artifact named ${name}. Give each gate its own "name".`, {
      cause: error
    })
  } finally {
    clearTimeout(timer)
  }
}
