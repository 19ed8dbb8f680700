import type { Check } from './check.ts'

/** The fields of a `Dataset` that an engine can measure. */
export type MeasurementField = 'rows' | 'columns' | 'newest'

/** What an engine's non-zero exit codes mean. A code in neither list is a crash, which blocks whatever the results are. */
export interface ExitCodeMeanings {
  /** The engine finished, and a check failed. */
  failure: readonly number[]
  /** The engine finished, and a check warned. Empty if it exits 0 on warnings. */
  warning: readonly number[]
  /** Describes any other code. It completes the sentence "The exit code means that ...". */
  crashDescription: string
}

/** Engine-specific behaviour that a reader declares. It also applies to runs imported from a report. */
export interface EngineTraits {
  /** Omitted if the user's script chooses the exit code: then any code from 1 to 125 can mean a failed check. */
  exitCodes?: ExitCodeMeanings
  /** The engine derives a check's severity from its status, so a changed severity is not a changed definition. */
  severityFollowsStatus?: boolean
  /**
   * The engine lists only the failures of a dataset, or else one pass for the dataset. Its check ids start with
   * `<engine>.<dataset>.`.
   */
  listsOnlyFailures?: boolean
  /** Builds the message for `skippedCount` checks that the engine skipped because of `toleratedFailures`. */
  formatSkippedDependents?(skippedCount: number, toleratedFailures: Check[]): string
  /** For a check whose unit is not comparable, the engine setting that makes it count rows. It completes "To count rows, ...". */
  describeCountFix?(check: Check): string | undefined
  /** Whether a `zero rows` error of the run can come from the reader, in which case it cannot be recomputed. */
  canReportZeroRows?(run: { datasets: readonly unknown[] }): boolean
  /**
   * Matches the directories of a result path that differ in each run; they are removed from source keys. Stored
   * histories have them removed for every engine, so the pattern applies to the paths of all engines.
   */
  runDirectoryPattern?: RegExp
  /** For each field, what a user adds to make the engine measure it. Each hint completes "Add ...". */
  measurementHints?: Partial<Record<MeasurementField, string>>
}

/** By engine id. */
export type EngineTraitsById = ReadonlyMap<string, EngineTraits>
