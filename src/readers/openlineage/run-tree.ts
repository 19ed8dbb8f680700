import type { Assertion } from './assertions.ts'
import type { RunEvent, RunReference } from './event.ts'

export interface SourcedEvent {
  file: string
  event: RunEvent
}

/** The combined events of one run id. */
export interface LineageRun
  extends RunReference, Pick<RunEvent, 'parent' | 'root' | 'dbtJobType' | 'isStatement' | 'attemptKey'> {
  /** Undefined if the run has no terminal event. */
  state?: 'COMPLETE' | 'ABORT' | 'FAIL'
  startTime: number
  events: SourcedEvent[]
  assertions: Assertion[]
  children: LineageRun[]
}

/** The runs that descend from one run of a root job. That run itself may be absent from the stream. */
export interface RunTree extends RunReference {
  topRuns: LineageRun[]
  /** `topRuns` and their descendants, with each parent before its children. */
  runs: LineageRun[]
  startTime: number
}

const TERMINAL_STATES = ['FAIL', 'ABORT', 'COMPLETE'] as const

const getTerminalRank = ({ event }: SourcedEvent): number =>
  Number(TERMINAL_STATES.some((type) => type === event.type))

function createRun(runEvents: [SourcedEvent, ...SourcedEvent[]]): LineageRun {
  const events = runEvents.toSorted(
    (a, b) => getTerminalRank(a) - getTerminalRank(b) || a.event.time - b.event.time
  )
  const findValue = <Field extends keyof RunEvent>(field: Field): RunEvent[Field] | undefined =>
    events.findLast(({ event }) => event[field] !== undefined)?.event[field]
  const { runId, jobKey, jobName, isStatement } = runEvents[0].event
  return {
    runId,
    jobKey,
    jobName,
    isStatement,
    parent: findValue('parent'),
    root: findValue('root'),
    dbtJobType: findValue('dbtJobType'),
    attemptKey: findValue('attemptKey'),
    state: TERMINAL_STATES.find((type) => events.some(({ event }) => event.type === type)),
    startTime: events.reduce((time, { event }) => Math.min(time, event.time), Infinity),
    events,
    // A later event replaces an earlier copy of an assertion.
    assertions: [
      ...new Map(events.flatMap(({ event }) => event.assertions).map((item) => [item.key, item])).values()
    ],
    children: []
  }
}

/** Keeps, for each key, the items with the latest `startTime`. An item without a key is always kept. */
export function selectNewest<Item extends { startTime: number }>(
  items: Item[],
  getKey: (item: Item) => string | undefined
): Item[] {
  const newestTimes = new Map<string | undefined, number>()
  for (const item of items)
    newestTimes.set(getKey(item), Math.max(item.startTime, newestTimes.get(getKey(item)) ?? -Infinity))
  return items.filter(
    (item) => getKey(item) === undefined || item.startTime === newestTimes.get(getKey(item))
  )
}

const selectLastAttempts = (runs: LineageRun[]): LineageRun[] =>
  selectNewest(runs, ({ attemptKey }) => attemptKey)

function listDescendants(topRuns: LineageRun[]): LineageRun[] {
  const runs = [...topRuns]
  for (const run of runs) for (const child of run.children) runs.push(child)
  return runs
}

/** Groups `events` by root run. Returns undefined if parent facets form a cycle. */
export function buildRunTrees(events: SourcedEvent[]): RunTree[] | undefined {
  const runs = new Map<string, LineageRun>()
  for (const [runId, runEvents] of Map.groupBy(events, ({ event }) => event.runId))
    runs.set(runId, createRun(runEvents as [SourcedEvent, ...SourcedEvent[]]))

  const topRunsByRoot = new Map<string, RunReference & { topRuns: LineageRun[] }>()
  for (const run of runs.values()) {
    // Some producers name a root run as its own parent.
    const parent = [run.parent, run.root]
      .map((reference) => runs.get(reference?.runId ?? ''))
      .find((candidate) => candidate !== undefined && candidate !== run)
    if (parent) {
      parent.children.push(run)
      continue
    }
    const { runId, jobKey, jobName } = run.root ?? run.parent ?? run
    const group = topRunsByRoot.get(runId) ?? { runId, jobKey, jobName, topRuns: [] }
    group.topRuns.push(run)
    topRunsByRoot.set(runId, group)
  }
  const groups = [...topRunsByRoot.values()]
  if (listDescendants(groups.flatMap(({ topRuns }) => topRuns)).length < runs.size) return undefined

  for (const run of runs.values()) run.children = selectLastAttempts(run.children)
  return groups.map((group) => {
    const topRuns = selectLastAttempts(group.topRuns)
    const startTime = topRuns.reduce((time, run) => Math.min(time, run.startTime), Infinity)
    return { ...group, topRuns, runs: listDescendants(topRuns), startTime }
  })
}
