import type { Issue, IssueChange } from '../../model/issue-tracker.ts'
import type { AlertContext, Failure } from '../../model/notifier.ts'
import { formatIsoDate } from '../../util/time.ts'
import { computeDigest } from '../../util/hash.ts'
import { formatTicketMarker, NO_DUE_DATE, parseTicketMarker, type TicketMarker } from './marker.ts'
import { renderClosedTicketBody, renderTicketBody, renderTicketTitle } from './render.ts'

const MAX_ASSIGNEES = 10

type Ticket = Issue & TicketMarker

export interface TicketChange extends IssueChange {
  checkDigest: string
}

export interface TicketPlan {
  /** Tickets to create or reopen, most severe first. */
  opens: TicketChange[]
  closes: TicketChange[]
  updates: TicketChange[]
}

/** Undefined if `failure` needs no ticket, or if `ticket` is up to date. */
function planFailureChange(
  context: AlertContext,
  failure: Failure,
  ticket: Ticket | undefined,
  gateKey: string
): TicketChange | undefined {
  if (!ticket?.isOpen && failure.category !== 'warnings') return undefined
  const { now, ticketDueMs, config } = context
  // A ticket that was closed manually keeps its due date.
  const dueDate = ticket && ticket.dueDate !== NO_DUE_DATE ? ticket.dueDate : formatIsoDate(now + ticketDueMs)
  const logins = context.resolveOwners(failure).flatMap(({ github = [] }) => github)
  const assignees = [...new Set(logins.map((login) => login.replace(/^@/, '')))].slice(0, MAX_ASSIGNEES)
  const details = { ...failure, due: dueDate, isOverdue: formatIsoDate(now) > dueDate }
  const marker: TicketMarker = {
    checkDigest: computeDigest(failure.id),
    dueDate,
    assigneesDigest: computeDigest(assignees.join()),
    bodyDigest: computeDigest(renderTicketBody(details, {}))
  }
  const hasSameAssignees = ticket?.assigneesDigest === marker.assigneesDigest
  if (ticket?.isOpen && hasSameAssignees && ticket.bodyDigest === marker.bodyDigest) return undefined
  return {
    number: ticket?.number,
    checkDigest: marker.checkDigest,
    fields: {
      title: ticket ? undefined : renderTicketTitle(failure.records[0]),
      body: formatTicketMarker(marker, gateKey) + renderTicketBody(details, config.sender),
      state: ticket && !ticket.isOpen ? 'open' : undefined,
      assignees: hasSameAssignees ? undefined : assignees
    }
  }
}

function planCloses(context: AlertContext, openTickets: Ticket[], gateKey: string): TicketChange[] {
  if (openTickets.length === 0) return []
  const { evaluatedCheckIds = [], config, now } = context
  const idByDigest = new Map(evaluatedCheckIds.map((id) => [computeDigest(id), id]))
  return openTickets.flatMap((ticket) => {
    const { number, checkDigest } = ticket
    const id = idByDigest.get(checkDigest)
    if (id === undefined || !context.isFixed({ id })) return []
    const body =
      formatTicketMarker({ ...ticket, dueDate: NO_DUE_DATE, bodyDigest: '' }, gateKey) +
      renderClosedTicketBody(id, formatIsoDate(now), config.sender)
    return { number, checkDigest, fields: { body, state: 'closed' } }
  })
}

/** `issues` is ordered oldest first. Those without a marker for `gateKey` are ignored. */
export function planTickets(context: AlertContext, issues: Issue[], gateKey: string): TicketPlan {
  // The ticket of a renamed check gets the current id with its next update.
  const currentDigests = new Map(
    Array.from(context.renames ?? [], ([checkId, previousId]) => [
      computeDigest(previousId),
      computeDigest(checkId)
    ])
  )
  const tickets = issues.flatMap((issue) => {
    const marker = parseTicketMarker(issue.body, gateKey)
    return marker
      ? { ...issue, ...marker, checkDigest: currentDigests.get(marker.checkDigest) ?? marker.checkDigest }
      : []
  })
  const openTickets = tickets.filter(({ isOpen }) => isOpen)
  // If a check has several tickets, an open one takes precedence, and then the newest.
  const ticketByCheck = new Map(
    [...tickets.filter(({ isOpen }) => !isOpen), ...openTickets].map((ticket) => [ticket.checkDigest, ticket])
  )
  const plan: TicketPlan = { opens: [], updates: [], closes: planCloses(context, openTickets, gateKey) }
  for (const failure of context.failures.values()) {
    const ticket = ticketByCheck.get(computeDigest(failure.id))
    const change = planFailureChange(context, failure, ticket, gateKey)
    if (change) plan[ticket?.isOpen ? 'updates' : 'opens'].push(change)
  }
  return plan
}
