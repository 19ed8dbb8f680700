import type { RetryBudget } from '../../util/retry-budget.ts'
import type { Workflow } from './workflow.ts'

/** The configuration and the state that all GitHub calls of one action run share. */
export interface GitHubSession extends Workflow {
  /** The `github-token` input. If it is empty, no API call is made. */
  token: string
  /** The `name` input, or an empty string. */
  gateName: string
  /** Identifies this gate in markers and artifact names. */
  gateKey: string
  /** Distinguishes gates that have the same `gateKey` and read different paths. */
  inputsHash: string
  /** The `job-id` input. */
  jobId?: number
  retryBudget: RetryBudget
  /** Set after an upload timed out, so that later uploads fail immediately. */
  hasUploadTimedOut?: boolean
}
