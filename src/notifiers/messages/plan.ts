import type { MessageState, NotifiedCheck } from '../../model/alerts.ts'
import { formatSubject, formatCheckTitle } from '../../model/check.ts'
import type { Message } from './message.ts'
import type { AlertContext, Failure } from '../../model/notifier.ts'
import { toNotifiedCheck } from '../alert-context.ts'

export interface MessagePlan {
  message?: Message
  /** The state to store after `message` is delivered, or immediately if there is no message. */
  nextState?: MessageState
}

const EVENT_BY_CATEGORY: Record<string, string> = { blockers: 'no-go', warnings: 'warning' }

/** Sends immediately for a new failure, after `alerts.throttle` for an unchanged one, and once when it is fixed or tolerated. */
export function planMessage(context: AlertContext, previousState: MessageState | undefined): MessagePlan {
  const { report, failures, baseline, events, now } = context
  const notified = new Map(previousState?.checks.map((check) => [check.id, check]))
  const isSubscribed = ({ category }: NotifiedCheck): boolean =>
    events.includes(EVENT_BY_CATEGORY[category] ?? '')
  const isChanged = ({ id, category, owner }: NotifiedCheck): boolean =>
    notified.get(id)?.category !== category || notified.get(id)?.owner !== owner

  const current = [...failures.values()].filter(isSubscribed)
  const fixed = [...notified.values()].filter((check) => context.isFixed(check))
  const unresolved = [...notified.values()].filter(
    (check) => !context.isFixed(check) && !context.isExpired(check)
  )
  const tolerated = unresolved
    .flatMap(({ id }) => failures.get(id) ?? [])
    .filter((check) => !isSubscribed(check))

  const isDue =
    current.length === 0
      ? fixed.length > 0 || tolerated.some(isChanged)
      : !previousState ||
        current.some(isChanged) ||
        (previousState.verdict !== report.verdict && (report.verdict === 'no-go' || fixed.length > 0)) ||
        !context.isThrottled(previousState.sent)
  if (!isDue)
    return {
      nextState: previousState && unresolved.length > 0 ? { ...previousState, checks: unresolved } : undefined
    }

  const getTitle = ({ id, evidence }: NotifiedCheck): string => {
    const check = baseline?.checks.get(id)
    if (!check) return evidence ? 'the evidence' : id
    return formatCheckTitle({ name: check.name, subject: formatSubject(check.dataset, check.column) })
  }
  const getTitles = (checks: NotifiedCheck[]): string[] => [...new Set(checks.map(getTitle))]
  const getRecords = (selected: Failure[]): Failure['records'][number][] =>
    selected.flatMap(({ records }) => records)
  const listRecords = (category: NotifiedCheck['category']): Message['blockers'] => {
    const selected = current.filter((check) => check.category === category)
    return getRecords([...selected.filter(isChanged), ...selected.filter((check) => !isChanged(check))])
  }
  const unreported = unresolved.filter(({ id }) => !failures.has(id))
  const checks = [...current, ...tolerated, ...unreported].map(toNotifiedCheck)
  return {
    message: {
      report,
      blockers: listRecords('blockers'),
      warnings: listRecords('warnings'),
      tolerated: getRecords(tolerated),
      fixed: getTitles(fixed),
      unreported: getTitles(unreported.filter(({ evidence }) => !evidence)),
      isRecovery: checks.length === 0 && report.verdict === 'go',
      isAdvisory: context.isAdvisory === true && report.verdict === 'no-go',
      contacts: current.flatMap((check) => context.resolveOwners(check))
    },
    nextState: checks.length > 0 ? { verdict: report.verdict, sent: now, checks } : undefined
  }
}
