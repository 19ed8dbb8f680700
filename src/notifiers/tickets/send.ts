import type { IssueClient, IssueTracker } from '../../model/issue-tracker.ts'
import type { AlertContext, Diagnostics } from '../../model/notifier.ts'
import { getErrorMessage } from '../../util/errors.ts'
import { formatCount, formatList } from '../../util/format.ts'
import { DAY } from '../../util/time.ts'
import { planTickets, type TicketChange, type TicketPlan } from './plan.ts'

/** Together they stay under GitHub's limit of 80 writes per minute. */
const MAX_OPENED = 10
const MAX_CHANGED = 40
/** A ticket that was closed within this time is reopened, so a flapping check has one ticket. */
const REOPEN_WINDOW_MS = 30 * DAY

/** Lists the closed issues only if there is a ticket to open. */
async function loadPlan(context: AlertContext, client: IssueClient, gateKey: string): Promise<TicketPlan> {
  const openIssues = await client.listOwnIssues('open')
  const plan = planTickets(context, openIssues, gateKey)
  if (plan.opens.length === 0) return plan
  const closedIssues = await client.listOwnIssues('closed', context.now - REOPEN_WINDOW_MS)
  return planTickets(context, [...openIssues, ...closedIssues], gateKey)
}

export async function syncTickets(context: AlertContext, tracker: IssueTracker): Promise<Diagnostics> {
  const notes: string[] = []
  const warnings: string[] = []
  // A retry restarts from the listing, so these sets are shared by all attempts.
  const openedChecks = new Set<string>()
  const changedChecks = new Set<string>()
  const unassignedLogins = new Set<string>()

  const applyPlan = async (client: IssueClient): Promise<void> => {
    /** Resolves to the number of changes that are deferred to the next run. */
    const applyChanges = async (
      changes: TicketChange[],
      written: Set<string>,
      limit: number
    ): Promise<number> => {
      for (const [index, change] of changes.entries()) {
        if ((written.size >= limit && !written.has(change.checkDigest)) || !client.canWrite())
          return changes.length - index
        written.add(change.checkDigest)
        for (const login of await client.saveIssue(change)) unassignedLogins.add(login)
      }
      return 0
    }
    const { opens, closes, updates } = await loadPlan(context, client, tracker.gateKey)
    const deferredOpenCount = await applyChanges(opens, openedChecks, MAX_OPENED)
    const deferredChangeCount = await applyChanges([...closes, ...updates], changedChecks, MAX_CHANGED)
    if (deferredOpenCount > 0) {
      const subject = formatCount(deferredOpenCount, 'warning has', 'warnings have')
      notes.push(`${subject} no ticket yet, as one run opens at most ${MAX_OPENED}. The next run continues.`)
    }
    if (deferredChangeCount > 0) {
      const subject = formatCount(deferredChangeCount, 'ticket is', 'tickets are')
      notes.push(`${subject} left for the next run to update or close.`)
    }
  }
  await tracker
    .withClient(applyPlan)
    .catch((error) => warnings.push(`Could not update the tickets: ${getErrorMessage(error)}`))
  if (unassignedLogins.size > 0) {
    warnings.push(
      `${tracker.name} could not assign a ticket to ${formatList([...unassignedLogins])}. Give them access to the repository, or change "owners".`
    )
  }
  return { notes, warnings }
}
