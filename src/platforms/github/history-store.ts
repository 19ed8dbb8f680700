import type { HistoryStore, HistoryLoadResult, WritableStore } from '../../model/history-store.ts'
import { ConfigError } from '../../model/settings.ts'
import { getErrorMessage } from '../../util/errors.ts'
import { computeShortHash } from '../../util/hash.ts'
import type { HistoryArtifact } from './history-download.ts'
import type { GitHubSession } from './session.ts'
import type { Workflow } from './workflow.ts'

const HISTORY_FILE = 'history.json'

const MISSING_NAME_MESSAGE =
  'The policy depends on history, so the gate needs a "name". Give the nightly and the pull-request workflow the same one; it also keeps the history when a job is renamed.'
const MISSING_TOKEN_MESSAGE =
  'The policy depends on history, which cannot be fetched with an empty github-token. Give a token, or name a file with "state".'
const ENTERPRISE_SERVER_MESSAGE =
  'GitHub Enterprise Server cannot store the history as an artifact. Set "state" to a file that persists between jobs.'

/** The name includes `branch`, so that a listing by name contains no artifacts of other branches. */
const getArtifactName = ({ gateKey }: GitHubSession, branch: string): string =>
  `dq-gate-history-${gateKey}-${/^[\w.-]+$/.test(branch) ? branch : computeShortHash(branch)}`

/** A pushed branch that has no history of its own yet starts from the default branch's. */
function listBaselineBranches({
  isPullRequest,
  baseBranch,
  trustedBranch,
  defaultBranch
}: Workflow): string[] {
  const branches = isPullRequest ? [baseBranch ?? defaultBranch] : [trustedBranch, defaultBranch]
  return [...new Set(branches.flatMap((branch) => branch ?? []))]
}

async function fetchHistory(
  session: GitHubSession
): Promise<HistoryLoadResult & { historyArtifact?: HistoryArtifact }> {
  const { fetchHistoryArtifact } = await import('./history-download.ts')
  for (const branch of listBaselineBranches(session)) {
    const name = getArtifactName(session, branch)
    const historyArtifact = await fetchHistoryArtifact(session, { name, branch, file: HISTORY_FILE })
    if (!historyArtifact) continue
    const { history } = historyArtifact
    if (typeof history !== 'string') return { status: 'found', history, historyArtifact }
    const fix = 'Delete that artifact to use the previous one, or change "name" to start a new history.'
    return {
      status: 'unavailable',
      message: `The history in the artifact ${name} of run ${historyArtifact.runId} ${history}. ${fix}`
    }
  }
  return { status: 'absent' }
}

/** Stores the history as a workflow artifact. Undefined if `github-token` is empty and `canUpload` is false. */
export function createArtifactHistoryStore(
  session: GitHubSession,
  canUpload: boolean
): HistoryStore | undefined {
  const { token, trustedBranch, hasArtifactService } = session
  if (!token && !canUpload) return undefined
  const unavailableReason = !token
    ? MISSING_TOKEN_MESSAGE
    : !hasArtifactService
      ? ENTERPRISE_SERVER_MESSAGE
      : undefined
  const isNamed = session.gateName !== ''
  let historyArtifact: HistoryArtifact | undefined
  let savedRunId: number | undefined

  const load: HistoryStore['load'] = async (isNeeded) => {
    if (isNeeded && !isNamed) throw new ConfigError(MISSING_NAME_MESSAGE)
    // The default gate key is unique to this step, so no other step can have uploaded a history for it.
    if (!canUpload && !isNamed) return { status: 'absent' }
    if (unavailableReason)
      return isNeeded ? { status: 'unavailable', message: unavailableReason } : { status: 'absent' }
    const loadResult = await fetchHistory(session).catch(
      (error): Awaited<ReturnType<typeof fetchHistory>> => ({
        status: 'unavailable',
        message: `The history could not be fetched. ${getErrorMessage(error)}`
      })
    )
    historyArtifact = loadResult.historyArtifact
    if (loadResult.status === 'found')
      savedRunId = Math.max(loadResult.history.runId ?? 0, historyArtifact?.runId ?? 0)
    return loadResult
  }
  if (unavailableReason) return { isNamed, load, readOnlyReason: 'the history cannot be fetched' }
  if (!trustedBranch)
    return { isNamed, load, readOnlyReason: 'only a push, schedule or manual run on a branch does' }
  if (!canUpload) {
    const readOnlyFix = 'Set "artifact" to report, or "state" to a file that persists between jobs.'
    return { isNamed, load, readOnlyReason: '"artifact" is none', readOnlyFix }
  }

  const save: WritableStore['save'] = async (update) => {
    const { uploadHistory } = await import('./history-upload.ts')
    const name = getArtifactName(session, trustedBranch)
    await uploadHistory(
      session,
      { name, branch: trustedBranch, file: HISTORY_FILE, previous: historyArtifact },
      update
    )
  }
  // If the runs cannot be listed, a gap is assumed: that only resolves incidents whose checks pass.
  const detect = async (): Promise<boolean> =>
    (await import('./history-gap.ts')).hasRunWithoutHistory(session, savedRunId).catch(() => true)
  return { isNamed, load, save, gap: { detect } }
}
