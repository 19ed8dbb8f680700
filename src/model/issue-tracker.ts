export interface Issue {
  number: number
  isOpen: boolean
  body: string
}

/** Creates an issue if `number` is absent, and otherwise updates the fields that are defined. */
export interface IssueChange {
  number?: number
  fields: { title?: string; body: string; state?: 'open' | 'closed'; assignees?: string[] }
}

export interface IssueClient {
  /** The issues that the authenticated account created, oldest first. `updatedSince` is in epoch milliseconds. */
  listOwnIssues(state: 'open' | 'closed', updatedSince?: number): Promise<Issue[]>
  /** Resolves to the logins in `change.fields.assignees` that could not be assigned. */
  saveIssue(change: IssueChange): Promise<string[]>
  /** False when too little time remains before the retry deadline for another write. */
  canWrite(): boolean
}

/** A platform's issues, as the tickets notifier uses them. */
export interface IssueTracker {
  /** The service's name in messages. */
  name: string
  /** Identifies this gate in the markers of its issues. */
  gateKey: string
  /**
   * Runs `operation`, and restarts it from the beginning after a transient error.
   * Rejects with an error whose message names the cause and the fix.
   */
  withClient(operation: (client: IssueClient) => Promise<void>): Promise<void>
}
