import type { EvaluationInput } from '../evaluation/context.ts'
import { createEvidenceBlocker } from '../evaluation/finding.ts'
import type { HistoryUpdate } from '../evaluation/history-update.ts'
import type { NotificationStateUpdater } from '../model/alerts.ts'
import type { Check } from '../model/check.ts'
import { EMPTY_HISTORY, type History, isOlderRun } from '../model/history.ts'
import type { HistoryGap, HistoryStore } from '../model/history-store.ts'
import type { CiContext } from '../model/platform.ts'
import type { MeasuredFile } from '../model/evidence.ts'
import type { Policy } from '../model/policy.ts'
import { getErrorMessage } from '../util/errors.ts'
import { needsHistoryForFiles } from './history-requirement.ts'
import type { RunPermissions } from './permissions.ts'

/** The history as loaded at the start of a run. */
export interface HistorySession {
  /** Absent if no store is configured, or after `loadError`: saving would overwrite the unreadable history. */
  store?: HistoryStore
  /** Absent if the store is read-only. */
  gap?: HistoryGap
  baseline?: History
  loadError?: string
  /** The user selected the store with `state` or `name`. */
  isNamed?: boolean
  /** The policy depends on the history. Notes on a missing or read-only history are reported only then. */
  isRequired?: boolean
  notes: string[]
}

export interface HistoryChanges {
  /** Absent if the run failed before the evaluation. */
  evaluation?: { historyUpdate: HistoryUpdate; input: EvaluationInput }
  updateNotificationState?: NotificationStateUpdater
}

export const NO_HISTORY: HistorySession = { notes: [] }

const NO_STORE_NOTE =
  '"state" is not set, so drift, max_red_days and only_new have no baseline. Set it to a file path.'
const FIRST_RUN_NOTE = 'There is no history yet: this is the first run, or it has expired.'
const NEWER_RUN_NOTE =
  'A newer run has updated the history, so this one adds only what no newer run reported.'

const OTHER_BRANCH_NOTE =
  'This run does not update the history, which belongs to the default branch. To keep one for this branch, set "state" to another file.'

export const isHistoryWritable = ({ store }: HistorySession): boolean =>
  store !== undefined && 'save' in store

/** Loads the history from `stateFile` or, if it is not set, from the platform's default store. */
export async function openHistory(
  stateFile: string | undefined,
  isRequired: boolean,
  context: CiContext
): Promise<HistorySession> {
  const store = stateFile
    ? (await import('../history/file-store.ts')).createFileStore(stateFile, context.cwd)
    : context.defaultHistory?.()
  if (!store) return { notes: isRequired ? [NO_STORE_NOTE] : [] }

  const loadResult = await store.load(isRequired)
  const gap = 'gap' in store ? store.gap : undefined
  if (loadResult.status === 'unavailable')
    return { loadError: loadResult.message, isNamed: store.isNamed, gap, notes: [] }
  if (loadResult.status === 'absent')
    return { store, gap, isRequired, notes: isRequired ? [FIRST_RUN_NOTE] : [] }
  return { store, gap, isRequired, baseline: loadResult.history, notes: [] }
}

/** A load error is a blocker if `isRequired`, and a note otherwise. */
function checkHistoryAvailability(
  { loadError, notes }: HistorySession,
  isRequired: boolean
): { blockers: Check[]; notes: string[] } {
  if (loadError === undefined) return { blockers: [], notes }
  if (!isRequired) return { blockers: [], notes: [loadError] }
  return {
    blockers: [createEvidenceBlocker('history', { code: 'history unavailable', message: loadError })],
    notes
  }
}

const SAVE_FIX = 'Make "state" writable, or rerun the job if the artifact service failed.'

const formatSaveError = (error: unknown): string =>
  `The history could not be saved: ${getErrorMessage(error)}`

/** Without a saved history, every run would be a first run or be compared with an outdated baseline. */
const createSaveBlocker = (cause: string, fix = SAVE_FIX): Check =>
  createEvidenceBlocker('history', {
    code: 'history not saved',
    message: `${cause.replace(/\.$/, '')}. The policy depends on it. ${fix}`
  })

/**
 * For a run that should update a required history: returns a blocker if it is already known that it cannot. A store
 * that an option makes read-only is accepted if another workflow has written its history.
 */
function checkHistoryWritability({ store, baseline }: HistorySession): Check[] {
  if (!store) return []
  if ('readOnlyReason' in store)
    return store.readOnlyFix && !baseline
      ? [createSaveBlocker(`The history cannot be saved, because ${store.readOnlyReason}`, store.readOnlyFix)]
      : []
  try {
    store.verifyWritable?.()
    return []
  } catch (error) {
    return [createSaveBlocker(formatSaveError(error))]
  }
}

/** Returns the blockers for a history that the policy or `files` depend on, and that cannot be loaded or saved. */
export function validateHistory(
  session: HistorySession,
  { isHistoryRequired, policy, files }: { isHistoryRequired: boolean; policy: Policy; files: MeasuredFile[] },
  { canSaveHistory }: RunPermissions
): { history: HistorySession; historyBlockers: Check[]; historyNotes: string[] } {
  const isNamed = session.isNamed ?? session.store?.isNamed
  const { blockers, notes } = checkHistoryAvailability(
    session,
    isHistoryRequired || needsHistoryForFiles(files, policy, isNamed)
  )
  // The next baseline of a file with `publish` is its manifest.
  const unpublishedFiles = files.filter((file) => !file.policy.publish)
  const isRequired = isHistoryRequired || needsHistoryForFiles(unpublishedFiles, policy, isNamed)
  return {
    history: { ...session, isRequired },
    historyBlockers: blockers.concat(isRequired && canSaveHistory ? checkHistoryWritability(session) : []),
    historyNotes: notes
  }
}

/** Applies the changes to the latest stored history. A failed save is a blocker if `isRequired`, and otherwise a note. */
export async function saveHistory(
  { store, baseline, isRequired }: HistorySession,
  { evaluation, updateNotificationState }: HistoryChanges,
  context: CiContext
): Promise<{ blockers: Check[]; notes: string[] }> {
  if (!store) return { blockers: [], notes: [] }
  if ('readOnlyReason' in store)
    return {
      blockers: [],
      notes: isRequired ? [`This run does not update the history: ${store.readOnlyReason}.`] : []
    }
  try {
    const { updateHistory } = await import('../history/update.ts')
    const isOtherBranch = store.isSharedByBranches && !context.isMerged && !context.isDefaultBranch
    const notes = new Set<string>()
    await store.save((latestHistory) => {
      // Unmerged code must not become the baseline of the default branch and its pull requests.
      if (isOtherBranch && latestHistory?.isMerged) {
        notes.add(OTHER_BRANCH_NOTE)
        return latestHistory
      }
      const history = evaluation
        ? updateHistory(latestHistory, evaluation.historyUpdate, evaluation.input, context.runId)
        : (latestHistory ?? EMPTY_HISTORY)
      if (isOlderRun(context.runId, baseline)) notes.add(NEWER_RUN_NOTE)
      return {
        ...history,
        ...(store.isSharedByBranches && context.isMerged && { isMerged: true }),
        ...(updateNotificationState && { alerts: updateNotificationState(history.alerts) })
      }
    })
    return { blockers: [], notes: isRequired ? [...notes] : [] }
  } catch (error) {
    const message = formatSaveError(error)
    if (isRequired) return { blockers: [createSaveBlocker(message)], notes: [] }
    context.warn?.(message)
    return { blockers: [], notes: [message] }
  }
}
