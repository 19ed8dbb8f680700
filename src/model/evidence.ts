import type { Check } from './check.ts'
import type { EvidenceErrorCode } from './codes.ts'
import type { Dataset } from './dataset.ts'
import type { EngineTraitsById, ExitCodeMeanings } from './engine-traits.ts'
import type { FilePolicy } from './files.ts'
import type { SourceLocation } from './location.ts'
import type { DataFormatId } from './data-format.ts'
import type { Report, Source, SourceRun } from './report.ts'
import type { Lineage } from './lineage.ts'

export type StepOutcome = 'success' | 'failure' | 'cancelled' | 'skipped'

/** One line of `results`. */
export interface ResultEntry {
  path: string
  outcome?: StepOutcome
  /** Set if the outcome was given as an exit code. */
  exitCode?: number
  /** The paths of all `!` lines. */
  excludedPaths?: string[]
  optional: boolean
  allowEmpty: boolean
}

/** A defect that makes a result unusable as evidence. */
export interface EvidenceError {
  code: EvidenceErrorCode
  /** The cause and the fix. */
  message: string
  /** The option or step outcome that suppresses the error. */
  excusedBy?: 'allow-empty' | 'success'
}

/** Whether a run has a result for each selected check. `reason` is a clause without final punctuation. */
export type Completeness =
  { is: 'complete' } | { is: 'incomplete'; reason: string } | { is: 'unknown'; reason: string }

/** Relates a run to a retry, which reruns only the nodes that did not succeed. */
export interface Attempt {
  isRetry: boolean
  /** Equal for an attempt and its retries. */
  key: string
  /** The nodes that have a result. */
  nodeIds: Set<string>
  retryableIds: Set<string>
}

export type UnverifiedStep = NonNullable<SourceRun['unverified_step']>

/** One execution of one engine. A result file may contain several. */
export interface EngineRun {
  engine: string
  checks: Check[]
  datasets: Dataset[]
  errors: EvidenceError[]
  notes?: string[]
  /** Distinguishes the run from others in the same file. */
  label?: string
  /** The engine's timestamp for the run, in epoch milliseconds. */
  time?: number
  /** The latest possible time of the run, if `time` is absent or had no time zone. `max-age` applies to it. */
  latestTime?: number
  /** The engine wrote a timestamp that cannot be parsed. */
  hasInvalidTime?: boolean
  /** When the gate measured a data file. `max-age` applies to it only after import from a report. */
  measuredAt?: number
  /** Among runs with the same `series`, only the newest is evaluated. */
  series?: string
  /** The run is the outcome of a `run` command, so a later command's run of its `series` does not supersede it. */
  isCommandOutcome?: boolean
  /** The run repeats another file's results, so a run of that file with the same `series` and `time` supersedes it. */
  isCopy?: boolean
  /** The number of checks that were skipped because the engine reused their unchanged dataset. */
  reusedCheckCount?: number
  /** The engine selected only changed nodes, so zero checks is a valid result. */
  changesOnly?: boolean
  /** A digest of the engine's check selection. Check counts are compared within one selection. */
  selection?: string
  /** The engine ran on a sample of the rows. */
  isSampled?: boolean
  /** Replaces the engine's `exitCodes` trait, if the meanings depend on its version. */
  exitCodes?: ExitCodeMeanings
  /** Set by a reader that can compare the results with the engine's selection. */
  completeness?: Completeness
  /** The file cannot be valid unless the engine finished. The default is true for one JSON document. */
  isWholeDocument?: boolean
  attempt?: Attempt
  /** The run that is evaluated instead, and that combines this run with another one. */
  mergedInto?: EngineRun
  /** The `run` command that wrote it exited with code 0. */
  hasCommandSucceeded?: boolean
  /** Whether the project defines `checkId`, even if it did not run. Undefined for another project's check. */
  definesCheck?: (checkId: string) => boolean | undefined
  /** The serialized input of `definesCheck`. */
  project?: SourceRun['project']
  /** Read only in a pull request or shard run. */
  lineage?: Lineage
  /** Present if it is the measurement of a data file. */
  dataFile?: MeasuredFile
  /** The execution check ids of the nodes that were built successfully. */
  builtCheckIds?: Set<string>
  /** Maps each failed or skipped id to its skipped dependents. Absent if the engine skipped nothing after a failure. */
  skips?: Map<string, string[]>
}

export interface SourcedRun {
  file: string
  run: EngineRun
  /** Zero checks and zero rows are accepted. */
  allowEmpty?: boolean
  unverifiedStep?: UnverifiedStep
  /** Its step failed, and its reader cannot compare the results with the engine's selection. */
  mayHaveStopped?: boolean
  /** The report that the run was imported from, and whether that report has evidence blockers. */
  via?: { file: string; hasBlockers: boolean }
}

/** The evidence in another job's report, without the results of its policy evaluation. */
export interface ImportedReport {
  shard?: Report['shard']
  run?: Report['run']
  commit?: string
  /** Used only to explain a `failure` outcome of the job that wrote the report. */
  wasNoGo: boolean
  /** A defect of the report file itself. */
  error?: EvidenceError
  /** It was evaluated under a policy file. */
  hasPolicy?: boolean
  resultLines?: string[]
  runs: SourcedRun[]
  /** Its evidence blockers. */
  blockers: Check[]
  sources: Source[]
  notes: string[]
}

/** The content of a file whose runs may continue in other files of its directory, such as one event of a stream. */
export interface Fragment {
  value: unknown
  /** Receives the values of all such files by path. Returns the runs by the file that represents them. */
  combineFragments: (values: Map<string, unknown>, showValues: boolean) => Map<string, EngineRun[]>
}

/** The detected type and parsed content of a file. */
export type ParseResult =
  | { is: 'result'; runs: EngineRun[] }
  | { is: 'report'; report: ImportedReport }
  | { is: 'unreadable'; message: string }
  | {
      is: 'other'
      description: string
      fix: string
      companion?: boolean
      isUnknownFormat?: boolean
      fragment?: Fragment
    }

export interface ResultEntryMatch {
  entry: ResultEntry
  /** The entry's path is a file, not a directory or glob. */
  isSingleFile: boolean
  files: string[]
  /** The entry names a file that a `!` line excludes. */
  isExcluded?: boolean
  /** Set if the file search failed. */
  error?: EvidenceError
}

/** The measurements of the currently published version of a data file. */
export interface PublishedBaseline {
  time: number
  tables: Dataset[]
}

/** An entry of the policy's `files`. Its checks and measurements are an `EngineRun` in `parsedFiles`, under `path`. */
export interface DataFile {
  path: string
  policy: FilePolicy
  /** Where the policy defines the entry, or the report that the file was imported from. */
  location: SourceLocation
  format?: DataFormatId
  /** The file is readable and has no structural error that prevents the tests from running. */
  isStructureValid: boolean
  published?: PublishedBaseline
}

export type MeasuredFile = Pick<DataFile, 'format' | 'isStructureValid' | 'published' | 'policy'>

/** One command of `run` that was started. */
export interface CommandResult {
  /** Its position and program. The arguments may contain secrets. */
  name: string
  exitCode: number
  /** The runs in the result files that it wrote. */
  runs: EngineRun[]
  /** Set if it was cancelled, or failed without results. */
  error?: EvidenceError
}

/** All results read from disk, before evaluation. */
export interface Evidence {
  matches: ResultEntryMatch[]
  parsedFiles: Map<string, ParseResult>
  engineTraits: EngineTraitsById
  /** The CI run that reads this evidence. */
  currentRun?: Report['run']
  files?: DataFile[]
  commands?: CommandResult[]
}

export const getEngineRuns = (parseResult: ParseResult): EngineRun[] =>
  parseResult.is === 'result'
    ? parseResult.runs
    : parseResult.is === 'report'
      ? parseResult.report.runs.map(({ run }) => run)
      : []

/** Returns the data files measured by this run or in an imported report. */
export const getMeasuredFiles = ({ parsedFiles }: Evidence): MeasuredFile[] =>
  [...parsedFiles.values()].flatMap(getEngineRuns).flatMap(({ dataFile }) => dataFile ?? [])
