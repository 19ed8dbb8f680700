import type { EngineTraitsById } from '../model/engine-traits.ts'
import { getFailureSize, isIncomparableUnit } from '../model/failure-count.ts'
import type { WithLocation } from '../model/policy.ts'
import type { RatchetEntry } from '../model/ratchet.ts'
import { formatCount, formatList } from '../util/format.ts'
import type { CheckAggregate } from './aggregate.ts'
import { describeIncomparableUnit } from './compare-failures.ts'
import { appendLocation, isDriftFinding } from './finding.ts'
import { invertRenames } from './renames.ts'

type AggregatesById = Map<string, CheckAggregate>

const isRatchetable = ({ check }: CheckAggregate): boolean =>
  check.status === 'fail' || check.status === 'warn'

/**
 * Lowers `max_failures` to the current failure count. Returns undefined if the check passes, and `entry` itself if
 * the count is not lower, is incomplete, is unknown or is not comparable, or if the entry is unlimited.
 */
function tightenEntry<Entry extends RatchetEntry>(
  entry: Entry,
  aggregates: AggregatesById
): Entry | undefined {
  const aggregate = aggregates.get(entry.check_id)
  if (aggregate?.check.unit === 'sampled') return entry
  if (aggregate?.check.status === 'pass') return undefined
  const { max_failures = 0 } = entry
  if (!aggregate || max_failures === 'unlimited' || isIncomparableUnit(aggregate.unit)) return entry
  const size = getFailureSize(aggregate) ?? Infinity
  const isLower = isRatchetable(aggregate) && !aggregate.isIncomplete && size < max_failures
  return isLower ? { ...entry, max_failures: size } : entry
}

export const tightenRatchet = (entries: RatchetEntry[], aggregates: AggregatesById): RatchetEntry[] =>
  entries.flatMap((entry) => tightenEntry(entry, aggregates) ?? [])

/** Returns the failures that have no entry. Drift is excluded: it is a single event and takes an override. */
function findUnlistedFailures(
  entries: RatchetEntry[],
  aggregates: AggregatesById
): [string, CheckAggregate][] {
  const existingIds = new Set(entries.map(({ check_id }) => check_id))
  return [...aggregates]
    .filter(([id, aggregate]) => isRatchetable(aggregate) && !existingIds.has(id))
    .filter(([, { check }]) => !check.ratchet && !isDriftFinding(check))
}

/** A failure that no numeric ceiling can cover. */
export interface UnboundedFailure {
  /** The entry that would waive it. */
  entry: RatchetEntry
  cause: string
  /** The engine setting that makes the check count rows, if there is one. */
  countFix?: string
}

/** Creates an entry for each failure that has none. A failure whose count is not comparable is only listed. */
export function createRatchetEntries(
  entries: RatchetEntry[],
  aggregates: AggregatesById,
  { until, reason }: Pick<RatchetEntry, 'until' | 'reason'>,
  engineTraits: EngineTraitsById
): { newEntries: RatchetEntry[]; unboundedFailures: UnboundedFailure[] } {
  const newEntries: RatchetEntry[] = []
  const unboundedFailures: UnboundedFailure[] = []
  for (const [check_id, aggregate] of findUnlistedFailures(entries, aggregates)) {
    const { check, unit } = aggregate
    if (isIncomparableUnit(unit))
      unboundedFailures.push({
        entry: { check_id, max_failures: 'unlimited', until, reason },
        cause: describeIncomparableUnit(unit),
        countFix: engineTraits.get(check.engine)?.describeCountFix?.(check)
      })
    else newEntries.push({ check_id, max_failures: getFailureSize(aggregate), until, reason })
  }
  return { newEntries, unboundedFailures }
}

function formatEntryNote(entries: WithLocation<RatchetEntry>[], description: string, fix: string): string[] {
  if (entries.length === 0) return []
  const names = formatList(entries.map(({ check_id, location }) => appendLocation(check_id, location)))
  return [
    `${formatCount(entries.length, 'ratchet entry', 'ratchet entries')} ${description}: ${names}. ${fix}`
  ]
}

/** Returns notes that list the entries which can be removed, can be tightened, match no check, or are unbounded. */
export function buildRatchetNotes(
  entries: WithLocation<RatchetEntry>[],
  aggregates: AggregatesById,
  isPartialRun: boolean,
  renames = new Map<string, string>()
): string[] {
  const currentIds = invertRenames(renames)
  const renameNotes = entries
    .filter(({ check_id }) => currentIds.has(check_id))
    .map(
      ({ check_id, location }) =>
        `The check of the ratchet entry ${appendLocation(check_id, location)} was renamed. Change its check_id to ${currentIds.get(check_id)}`
    )
  const removableEntries = entries.filter((entry) => !tightenEntry(entry, aggregates))
  const tightenableEntries = entries.filter((entry) => (tightenEntry(entry, aggregates) ?? entry) !== entry)
  const unmatchedEntries = isPartialRun
    ? []
    : entries.filter(({ check_id }) => !aggregates.has(check_id) && !currentIds.has(check_id))
  const tightenFix = 'Run "dq-gate ratchet --tighten" on these results.'
  return [
    renameNotes,
    formatEntryNote(removableEntries, 'can be removed', tightenFix),
    formatEntryNote(tightenableEntries, 'can be tightened', tightenFix),
    formatEntryNote(
      unmatchedEntries,
      'matched no check in this run',
      'Delete an entry if its check was removed.'
    ),
    formatEntryNote(
      entries.filter(({ max_failures }) => max_failures === 'unlimited'),
      'with an unbounded count',
      'max_failures: unlimited tolerates any number of failures.'
    )
  ].flat()
}
