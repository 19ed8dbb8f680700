import type { Contact, NotifiedCheck, NotifierState } from './alerts.ts'
import type { Check } from './check.ts'
import type { History } from './history.ts'
import type { HistoryGap } from './history-store.ts'
import type { IssueTracker } from './issue-tracker.ts'
import type { Policy } from './policy.ts'
import type { Report } from './report.ts'
import type { RetryBudget } from '../util/retry-budget.ts'

/** How a notification names and links the run that sent it. */
export interface Origin {
  label?: string
  runUrl?: string
  /** The base URL of the repository's files at the tested commit. */
  filesUrl?: string
}

interface Sender extends Origin {
  /** Distinguishes this gate's incidents from those of other gates. Only a hash of it is sent. */
  id: string
}

export interface NotifierOption {
  /** The name of the action input, which is also the key in `NotificationConfig.options`. */
  input: string
  /** The environment variable that the CLI reads. */
  variable: `DQ_GATE_${string}`
  /** Whether the value is masked in the CI log. */
  isSecret: boolean
  /** For the CLI's help text. */
  description: string
}

/** What a platform provides to the notifiers. */
export interface NotificationConfig {
  sender: Sender
  /** Values by `NotifierOption.input`. An empty string means not set. */
  options: Record<string, string | undefined>
  /** Contains the variables that the policy's `owners` name. */
  env: Record<string, string | undefined>
  /** Registers a secret to be masked in the CI log. */
  maskSecret?(secret: string): void
  /** Present only if tickets are enabled. */
  issueTracker?: IssueTracker
}

/** A failing check, with its repeats. */
export interface Failure extends NotifiedCheck {
  /** The records in its most severe report category. */
  records: [Check, ...Check[]]
}

interface Owner extends Contact {
  name: string
}

/** The input of every notifier. */
export interface AlertContext {
  config: NotificationConfig
  retryBudget: RetryBudget
  report: Report
  policy: Policy
  now: number
  baseline?: History
  runId?: number
  isRerun?: boolean
  /** Whether this run saves the notification state in the history. */
  canSaveState?: boolean
  historyGap?: HistoryGap
  /** True under `fail-on: never`, where a no-go does not fail the step. */
  isAdvisory?: boolean
  /** Absent if the run failed before it evaluated the policy. */
  evaluatedCheckIds?: string[]
  /** The previous id of each renamed check, by its current id. */
  renames?: Map<string, string>
  /** By check id, most severe first. */
  failures: Map<string, Failure>
  events: readonly string[]
  ticketDueMs: number
  /** Looks up `check.owner`, which may be a comma-separated list, in the policy's `owners`. */
  resolveOwners(check: Pick<NotifiedCheck, 'owner'>): Owner[]
  isThrottled(sentAt: number): boolean
  /** True only if this run has a passing result for the check. */
  isFixed(check: Pick<NotifiedCheck, 'id' | 'evidence'>): boolean
  /** True if the check has had no result for so long that it counts as deleted. */
  isExpired(check: NotifiedCheck): boolean
}

/** Both are added to the report's notes. Warnings are also written to the CI log. */
export interface Diagnostics {
  notes?: string[]
  warnings?: string[]
}

export interface NotifierResult<State> extends Diagnostics {
  /** Receives the latest stored state, which a concurrent run may have changed. If absent, the state is kept. */
  updateState?(latest: State | undefined): State | undefined
}

/** A notification service. Implementations are listed in notifiers/registry.ts. */
export interface Notifier<State extends NotifierState = NotifierState> {
  /** The service's name in messages. */
  name: string
  /** Its key under `alerts` in the history. Absent if it stores no state. */
  stateKey?: string
  options: readonly NotifierOption[]
  /** The environment variables that `policy` names as holding secrets. */
  listSecretVariables?(policy: Policy): string[]
  isConfigured(config: NotificationConfig, policy: Policy): boolean
  /**
   * Called if any notifier is configured, so one that is not can still report on its stored state.
   * It loads its implementation with `import()`, since the registry is loaded on every run.
   */
  sendNotification(context: AlertContext, previousState: State | undefined): Promise<NotifierResult<State>>
}
