import type { History } from './history.ts'

/** A run may create an `absent` history, but must never overwrite an `unavailable` one. */
export type HistoryLoadResult =
  | { status: 'found'; history: History }
  | { status: 'absent' }
  /** `message` states the cause and the fix. */
  | { status: 'unavailable'; message: string }

/** A gap is a run that sent notifications and could not save their state. */
export interface HistoryGap {
  /** True if there may have been one since the history was last saved. */
  detect(): Promise<boolean>
  /** Records that this run is one. Absent if `detect` needs no record. */
  record?(): void
}

interface ReadableStore {
  /** The user selected the store with the `state` or `name` input. */
  isNamed: boolean
  /** Throws only a `ConfigError`. `isNeeded` is true if the policy depends on the history. */
  load(isNeeded: boolean): Promise<HistoryLoadResult>
}

export interface WritableStore extends ReadableStore {
  gap: HistoryGap
  /** The store has one history for all branches. */
  isSharedByBranches?: boolean
  /** Throws if `save` is certain to fail, so that a run can block before it publishes. */
  verifyWritable?(): void
  /** Calls `update` with the latest stored history and stores the result. It may call it more than once. */
  save(update: (latest: History | undefined) => History): Promise<void>
}

interface ReadOnlyCause {
  /** Why this run may not update the history. */
  readOnlyReason: string
  /** Set if an option, and not the event, prevents the update: how to allow it. */
  readOnlyFix?: string
}

export type HistoryStore = WritableStore | (ReadableStore & ReadOnlyCause)
