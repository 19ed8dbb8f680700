import type { RetryBudget, RetryOptions } from '../util/retry-budget.ts'
import type { HistoryStore } from './history-store.ts'
import type { NotificationConfig } from './notifier.ts'
import type { RunIdentity } from './run-identity.ts'
import type { BaseCommit } from './base-commit.ts'

export type Environment = Record<string, string | undefined>

/** The process state that an entry point passes to a platform. */
export interface Runtime {
  cwd: string
  env: Environment
  /** The start time of the run, in epoch milliseconds. */
  now: number
  /** Overrides the default retry budget and delays. */
  retryOptions?: Partial<RetryOptions>
}

/** The terminal members are absent on a pipe or a file. */
export interface OutputStream {
  write(text: string): unknown
  isTTY?: boolean
  columns?: number
  hasColors?(): boolean
}

export interface StandardStreams {
  stdout: OutputStream
  stderr: OutputStream
}

/** What started the run. Its permissions follow from this. */
export interface RunTrigger {
  /** The run tests a change that has not been merged. */
  isPullRequest?: boolean
  /** A `workflow_run` after a comment. Its event does not say whether the comment was on a pull request. */
  isAfterComment?: boolean
  /** False if the platform shows that this is not a push, schedule or manual run on the default branch. */
  isDefaultBranch?: boolean
  /** The run is on the default branch, a tag or a release. */
  isMerged?: boolean
}

/** What the pipeline knows about the CI run, and the services that it may use. */
export interface CiContext extends RunTrigger {
  cwd: string
  now: number
  retryBudget: RetryBudget
  commit?: string
  /** The user who started the run. */
  actor?: string
  run?: RunIdentity
  /** The repository path of the CI file that runs the gate. */
  workflowPath?: string
  /** Set if a re-run may get a new id, so that only its commit shows that it is older. */
  isAncestorCommit?: (ancestor: string, descendant: string) => boolean
  /** Set by the action only. A re-run keeps its id, so a lower id identifies an older run. */
  runId?: number
  isRerun?: boolean
  /** The run re-evaluates a pull request's report with the default branch's policy, to comment on it. */
  isFollowUpRun?: boolean
  runUrl?: string
  /** The output path of the JSON report, so that a previous run's report is not read as a result. */
  reportFile?: string
  /** Returns the store to use when `state` is not set. */
  defaultHistory?(): HistoryStore | undefined
  /** Called only for a pull request. `directory` is the repository root. The error states the cause and the fix. */
  loadBaseCommit?(directory: string): Promise<BaseCommit>
  /** Replaces the progress line with `text`, or clears it if `text` is absent. */
  progress?(text?: string): void
  /** The variables that the commands of `run` inherit, and the streams that receive their output. */
  commandRuntime?: StandardStreams & { env: Environment }
  notifications?: NotificationConfig
  /** Logs a warning. It does not affect the verdict. */
  warn?(message: string): void
}

/** A CI system. Implementations are listed in platforms/index.ts. */
export interface CiPlatform {
  detectEnvironment(env: Environment): boolean
  loadContext(runtime: Runtime): CiContext
}
