import type { NotificationState } from './alerts.ts'
import type { Check, Status } from './check.ts'
import type { Column, Layout } from './dataset.ts'
import type { State } from './state.ts'
import type { FailureCount } from './failure-count.ts'

/** One letter per outcome. A skipped check adds none; `REMOVED_MARKER` records that the check was removed. */
export const OUTCOME_LETTERS = { pass: 'p', warn: 'w', fail: 'f', error: 'e' } as const
export const REMOVED_MARKER = '-'

/** The stored state of one check. Times are epoch milliseconds. */
export interface CheckHistory
  extends
    FailureCount,
    Pick<
      Check,
      'check_id' | 'engine' | 'name' | 'kind' | 'severity' | 'dataset' | 'column' | 'owner' | 'tags'
    > {
  /** Letters from `OUTCOME_LETTERS`, oldest first. */
  recentOutcomes: string
  definition?: string
  seenAt: number
  passedAt?: number
  failingSince?: number
  /** The workflow run that last reported it. */
  runId?: number
}

export type Columns = Record<string, Column>

export interface RowMeasurement {
  time: number
  /** The largest row count of all sources. */
  rows: number
  /** By source key, if the sources have different counts. The entry then applies only to these sources. */
  bySource?: Record<string, number>
}

/** A dataset's accepted measurements. */
export interface DatasetHistory {
  /** Row counts, oldest first. */
  rows: RowMeasurement[]
  /** The median of each UTC weekday, from Sunday, before `rows` was last reset; -1 if unknown. */
  weekdayRowCounts?: number[]
  /** By source key, because type names differ between engines and warehouses. */
  columns: Record<string, Columns>
  /** By source key, for delimited text files. */
  layouts?: Record<string, Layout>
  /** When the newest measurement was made, and by which workflow run. */
  seenAt: number
  runId?: number
}

/** The checks that a run selected. Only runs with the same selection have comparable check counts. */
export interface RunSelection {
  /** The normalized paths of the `results` lines, sorted. */
  lines: string[]
  /** By engine, the `selection` of each of its runs. */
  selections: Record<string, string[]>
}

/** The checks of the last accepted run with this selection. */
export interface CheckSet extends RunSelection {
  id: number
  checkIds: string[]
  time: number
  runId?: number
}

export interface History {
  /** Ordered by their last update. */
  checkSets?: CheckSet[]
  checks: Map<string, CheckHistory>
  /** By dataset key. */
  datasets: Map<string, DatasetHistory>
  overrides: State['overrides']
  alerts?: NotificationState
  digests: { policy: string; ratchet: string }
  /** The timestamp of the newest evidence that updated the history. */
  time: number
  /** The newest workflow run that updated the history. */
  runId?: number
  /** In a store that all branches share: a run on the default branch, a tag or a release saved it. */
  isMerged?: boolean
}

export const EMPTY_HISTORY: History = {
  checks: new Map(),
  datasets: new Map(),
  overrides: [],
  digests: { policy: '', ratchet: '' },
  time: 0
}

const STATUS_BY_LETTER = new Map(
  Object.entries(OUTCOME_LETTERS).map(([status, letter]) => [letter as string, status as Status])
)

/** Returns undefined if the check was removed after its last outcome. */
export const getLastOutcome = ({ recentOutcomes }: CheckHistory): Status | undefined =>
  STATUS_BY_LETTER.get(recentOutcomes.slice(-1))

/** Run ids increase over time, and a rerun keeps its id. */
export const isOlderRun = (runId: number | undefined, stored: { runId?: number } | undefined): boolean =>
  (runId ?? Infinity) < (stored?.runId ?? 0)

/** Returns the value of `sourceKey`, or else that of the last source with the same engine. */
export function findBySource<Value>(bySource: Record<string, Value>, sourceKey: string): Value | undefined {
  const enginePrefix = sourceKey.slice(0, sourceKey.indexOf(':') + 1)
  return (
    bySource[sourceKey] ?? Object.entries(bySource).findLast(([key]) => key.startsWith(enginePrefix))?.[1]
  )
}
