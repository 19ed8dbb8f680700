import { type Check, isFailing, type Status } from '../model/check.ts'
import { getBaseId } from './check-ids.ts'
import { type Dataset, getDatasetKey } from '../model/dataset.ts'
import { type FailureCount, isIncomparableUnit } from '../model/failure-count.ts'
import { memoizeValue } from '../util/memoize.ts'

/** The combined result of all records that share a base id. */
export interface CheckAggregate extends FailureCount {
  /** The first record with the worst status. */
  check: Check
  /** The sum over the failing records that have a count. */
  knownFailureCount: number
  /** One of the records was skipped, so `failures` is a lower bound. */
  isIncomplete?: boolean
}

const STATUS_RANK: Record<Status, number> = { pass: 0, skipped: 1, warn: 2, fail: 3, error: 4 }

/** Returns the number of rows that a check examined, if it is known. */
export type RowCountResolver = (check: Check) => number | undefined

/** A check without a `total` uses its dataset's row count: from its own source, or else the largest. */
export function createRowCountResolver(datasets: Dataset[]): RowCountResolver {
  const getDatasetsByKey = memoizeValue(() =>
    Map.groupBy(
      datasets.filter(({ rows }) => rows !== undefined),
      ({ name }) => getDatasetKey(name)
    )
  )
  return ({ total, failures, unit = 'rows', dataset, source }) => {
    if ((unit !== 'rows' && unit !== 'sampled') || failures === undefined) return undefined
    if (total !== undefined || dataset === undefined) return total
    const measurements = getDatasetsByKey().get(getDatasetKey(dataset))
    if (!measurements) return undefined
    const ownMeasurement = measurements.find((measurement) => measurement.source === source)
    // The row count of another source says nothing about the size of a sample.
    if (unit === 'sampled') return ownMeasurement?.rows
    return ownMeasurement?.rows ?? Math.max(...measurements.map(({ rows }) => rows as number))
  }
}

export const selectFailureCount = ({
  failures,
  missedBy,
  unit,
  rowCount,
  cases
}: FailureCount): FailureCount => ({
  failures,
  missedBy,
  unit,
  rowCount,
  cases
})

const addCounts = (a: number | undefined, b: number | undefined): number | undefined =>
  a === undefined || b === undefined ? undefined : a + b

function createAggregate(check: Check, getRowCount: RowCountResolver | undefined): CheckAggregate {
  if (!isFailing(check)) return { check, failures: 0, knownFailureCount: 0 }
  const { failures, missed_by: missedBy, unit } = check
  const cases = check.case === undefined ? undefined : [check.case]
  const knownFailureCount = missedBy ?? failures ?? 0
  return { check, failures, knownFailureCount, missedBy, unit, rowCount: getRowCount?.(check), cases }
}

/** Adds the counts of the failing `record` to `aggregate`. One incomparable record makes the sum incomparable. */
function addFailure(aggregate: CheckAggregate, record: CheckAggregate): void {
  aggregate.knownFailureCount += record.knownFailureCount
  if (!isFailing(aggregate.check)) {
    Object.assign(aggregate, selectFailureCount(record))
    return
  }
  aggregate.failures = addCounts(aggregate.failures, record.failures)
  aggregate.missedBy = addCounts(aggregate.missedBy, record.missedBy)
  aggregate.rowCount = addCounts(aggregate.rowCount, record.rowCount)
  // A sampled count is comparable by rate, so it must not replace a unit that is never comparable.
  if (isIncomparableUnit(record.unit) && (record.unit !== 'sampled' || !isIncomparableUnit(aggregate.unit)))
    aggregate.unit = record.unit
  if (record.cases) (aggregate.cases ??= []).push(...record.cases)
}

/** Groups `checks` by base id. */
export function aggregateChecks(
  checks: Iterable<Check>,
  getRowCount?: RowCountResolver
): Map<string, CheckAggregate> {
  const aggregates = new Map<string, CheckAggregate>()
  for (const check of checks) {
    const record = createAggregate(check, getRowCount)
    const aggregate = check.repeat_of === undefined ? undefined : aggregates.get(check.repeat_of)
    if (!aggregate) aggregates.set(getBaseId(check), record)
    else {
      if (isFailing(check)) addFailure(aggregate, record)
      aggregate.isIncomplete ||= check.status === 'skipped' || aggregate.check.status === 'skipped'
      if (STATUS_RANK[check.status] > STATUS_RANK[aggregate.check.status]) aggregate.check = check
    }
  }
  return aggregates
}
