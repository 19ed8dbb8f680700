import { getDatasetKey } from '../../model/dataset.ts'
import type { Check } from '../../model/check.ts'
import type { ExpectedChange } from '../../model/expected-change.ts'
import type { WithLocation } from '../../model/policy.ts'
import { formatLocation } from '../../model/location.ts'
import { formatList } from '../../util/format.ts'
import { DAY, formatIsoDate } from '../../util/time.ts'
import type { EvaluationContext } from '../context.ts'
import { appendChange } from '../evaluated-check.ts'
import { appendLocation, convertFindingToCheck, type Finding } from '../finding.ts'
import type { RowCountBaseline } from './drift-result.ts'
import { createRowCountChange } from './observed-change.ts'

type Entry = WithLocation<ExpectedChange>

const STAGE = 'expected_changes'
/** The lifetime of a proposed entry. */
const PROPOSED_DAY_COUNT = 14

export interface ExpectedChangesResult {
  checks: Check[]
  /** The entries that covered a finding. */
  appliedEntries: Set<Entry>
}

const isExpired = ({ until }: Entry, now: number): boolean => until < formatIsoDate(now)

/** Whether the check is a drift finding that passed because of `expected_changes`. */
export const isExpectedChange = ({ status, changes }: Check): boolean =>
  status === 'pass' && changes?.some(({ stage }) => stage === STAGE) === true

const recordEntries = (check: Check, entries: Entry[], describeEntry: (entry: Entry) => string): Check =>
  entries.reduce(
    (result, entry) =>
      appendChange(result, { stage: STAGE, why: appendLocation(describeEntry(entry), entry.location) }),
    check
  )

/**
 * Converts `findings` to checks. A drift finding passes if unexpired entries cover all of its `observedChanges`.
 * Otherwise it lists the missing entries in `expected_changes`.
 */
export function applyExpectedChanges(
  findings: Finding[],
  { policy, now }: EvaluationContext
): ExpectedChangesResult {
  const { active = [], expired = [] } = Object.groupBy(policy.expected_changes, (entry) =>
    isExpired(entry, now) ? 'expired' : 'active'
  )
  const appliedEntries = new Set<Entry>()
  const checks = findings.map((finding) => {
    const { observedChanges = [] } = finding
    if (observedChanges.length === 0) return convertFindingToCheck(finding)
    const entries = [...new Set(observedChanges.flatMap((change) => change.selectCoveringEntries(active)))]
    for (const entry of entries) appliedEntries.add(entry)
    const uncoveredChanges = observedChanges.filter(
      (change) => change.selectCoveringEntries(active).length === 0
    )
    if (uncoveredChanges.length === 0) {
      const check = convertFindingToCheck({ ...finding, outcome: 'passed' })
      return recordEntries(check, entries, ({ until, reason }) => `Expected until ${until}: ${reason}`)
    }
    const until = formatIsoDate(now + PROPOSED_DAY_COUNT * DAY)
    return recordEntries(
      {
        ...convertFindingToCheck(finding),
        expected_changes: uncoveredChanges.map(({ description }) => ({
          ...description,
          until,
          reason: 'intended change'
        }))
      },
      uncoveredChanges.flatMap((change) => change.selectCoveringEntries(expired)),
      (entry) => `Its expected_changes entry expired on ${entry.until}`
    )
  })
  return { checks, appliedEntries }
}

/** Replaces a baseline with the expected row count that covered its drift, so that a chart agrees with the verdict. */
export const applyExpectedRowCounts = (
  baselines: RowCountBaseline[],
  appliedEntries: Set<Entry>
): RowCountBaseline[] =>
  baselines.map((baseline) => {
    const { measurement, thresholds } = baseline
    const threshold = thresholds.change_threshold ?? thresholds.warn_threshold
    const change = createRowCountChange(measurement.name, measurement.rows ?? 0, threshold)
    const [entry] = change.selectCoveringEntries([...appliedEntries])
    return { ...baseline, baselineRowCount: entry?.rows ?? baseline.baselineRowCount }
  })

/** Returns one note for each applied entry, and notes on the entries that can be removed. */
export function buildExpectedChangeNotes(
  appliedEntries: Set<Entry>,
  acceptance: { acceptedDatasets: Map<string, unknown>; acceptedCheckSet?: unknown },
  { policy, now, isPullRequest, isPartialRun, settings }: EvaluationContext
): string[] {
  const isAccepted = ({ dataset }: Entry): boolean =>
    dataset === undefined
      ? acceptance.acceptedCheckSet !== undefined
      : acceptance.acceptedDatasets.has(getDatasetKey(dataset))
  const describeRemoval = (entry: Entry): string =>
    !isPullRequest && !settings.shard && isAccepted(entry)
      ? ' The new measurement becomes the baseline, so the entry can be removed.'
      : ''
  const unusedEntries = policy.expected_changes.filter((entry) => !appliedEntries.has(entry))
  const formatNote = (description: string, entries: Entry[]): string[] =>
    entries.length > 0
      ? [`${description}: ${formatList(entries.map(({ location }) => formatLocation(location)))}.`]
      : []
  return [
    Array.from(appliedEntries, (entry) => {
      const { dataset = 'the set of checks', reason, location } = entry
      return `${appendLocation(`Expected change in ${dataset}: ${reason}`, location)}.${describeRemoval(entry)}`
    }),
    formatNote(
      'These expected_changes entries have expired and can be removed',
      unusedEntries.filter((entry) => isExpired(entry, now))
    ),
    formatNote(
      'These expected_changes entries cover no drift in this run, and can be removed once their change is the baseline',
      isPartialRun ? [] : unusedEntries.filter((entry) => !isExpired(entry, now))
    )
  ].flat()
}
