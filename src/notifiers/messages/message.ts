import type { Contact } from '../../model/alerts.ts'
import type { Check } from '../../model/check.ts'
import type { Report } from '../../model/report.ts'

/** The content of one notification to a chat service or a webhook. */
export interface Message {
  report: Report
  /** New and changed failures come first. */
  blockers: Check[]
  warnings: Check[]
  /** Notified earlier and still failing, but now ratcheted, overridden or only a warning. */
  tolerated: Check[]
  /** The titles of checks that were notified earlier and pass now. */
  fixed: string[]
  /** The titles of checks that were notified earlier and have no valid result in this run. */
  unreported: string[]
  isRecovery: boolean
  isAdvisory: boolean
  /** The policy's contacts for the owners of `blockers` and `warnings`. */
  contacts: Contact[]
}
