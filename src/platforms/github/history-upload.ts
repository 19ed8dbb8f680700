import { mkdtempSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { encodeHistory } from '../../history/codec.ts'
import type { History } from '../../model/history.ts'
import { uploadDirectory } from './artifact-upload.ts'
import { type HistoryArtifact, type HistoryQuery, fetchHistoryArtifact } from './history-download.ts'
import type { GitHubSession } from './session.ts'

const MAX_UPLOAD_COUNT = 4

const getHistory = (historyArtifact: HistoryArtifact | undefined): History | undefined =>
  typeof historyArtifact?.history === 'string' ? undefined : historyArtifact?.history

/**
 * Uploads the result of `update` on the newest history, which an overlapping run may have changed since
 * `query.previous` was loaded. Artifacts have no lock, so it then checks for an upload by yet another run, and
 * repeats the update on that one. Of two runs that upload at once, at least one finds the other's artifact.
 */
export async function uploadHistory(
  session: GitHubSession,
  query: HistoryQuery,
  update: (latest: History | undefined) => History
): Promise<void> {
  let isListingAvailable = true
  let historyArtifact = query.previous
  /** If the listing fails, the update is still saved, on the history that is already loaded. */
  const fetchLatest = async (excludedArtifactId?: number): Promise<HistoryArtifact | undefined> => {
    const latest = await fetchHistoryArtifact(session, {
      ...query,
      previous: historyArtifact,
      excludedArtifactId
    }).catch(() => {
      isListingAvailable = false
      return undefined
    })
    return getHistory(latest) ? latest : historyArtifact
  }
  const directory = mkdtempSync(join(session.tempDirectory, 'dq-gate-history-'))
  const includedRunIds = new Set([session.runId, historyArtifact?.runId])

  historyArtifact = await fetchLatest()
  for (let uploadCount = 0; uploadCount < MAX_UPLOAD_COUNT; uploadCount++) {
    includedRunIds.add(historyArtifact?.runId)
    writeFileSync(join(directory, query.file), encodeHistory(update(getHistory(historyArtifact))))
    const artifactId = await uploadDirectory(session, query.name, directory, {
      shouldReplace: uploadCount > 0
    })
    if (!isListingAvailable) return
    historyArtifact = await fetchLatest(artifactId)
    if (includedRunIds.has(historyArtifact?.runId)) return
  }
}
