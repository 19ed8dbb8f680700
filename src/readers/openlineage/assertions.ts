import type { Severity, Status } from '../../model/check.ts'
import type { CountUnit } from '../../model/failure-count.ts'
import { type JsonObject, toArray, toObject, toText } from '../../util/json.ts'
import { findFacet, listDatasets, listFacetGroups } from './datasets.ts'

/** An entry of a `dataQualityAssertions` facet or of a `test` facet. */
export interface Assertion {
  /** Equal for all copies of the assertion in the events of one run. */
  key: string
  dataset?: string
  column?: string
  /** The classification, such as not_null. */
  type?: string
  name?: string
  status: Status
  severity: Severity
  /** The observed value, which may be a cell value. */
  actual?: string
  /** From dbt, the test's `error_if` or `warn_if`, or "0" for the default. */
  expected?: string
  /** Set if `actual` is dbt's failure count. */
  count?: { failures: number; unit: CountUnit }
  owner?: string
  isRunFacet: boolean
}

const STATUSES = new Map<unknown, Status>([
  [true, 'pass'],
  [false, 'fail'],
  ['pass', 'pass'],
  ['fail', 'fail'],
  ['warn', 'warn'],
  ['skip', 'skipped'],
  ['skipped', 'skipped']
])

type AssertionTarget = Pick<Assertion, 'dataset' | 'column' | 'owner' | 'isRunFacet'>

/** `scope` distinguishes datasets of equal name in different namespaces. */
function parseEntries(
  entries: unknown,
  scope: unknown,
  getTarget: (entry: JsonObject) => AssertionTarget
): Assertion[] {
  const occurrenceCounts = new Map<string, number>()
  return toArray(entries).map((value) => {
    const entry = toObject(value)
    const target = getTarget(entry)
    const type = toText(entry.assertion ?? entry.expectationType ?? entry.type)
    const name = toText(entry.name)
    const identity = JSON.stringify([
      toText(scope),
      target.dataset,
      target.column,
      type,
      name,
      target.isRunFacet
    ])
    const occurrence = (occurrenceCounts.get(identity) ?? 0) + 1
    occurrenceCounts.set(identity, occurrence)
    return {
      key: identity + occurrence,
      ...target,
      type,
      name,
      status: STATUSES.get(toText(entry.status)?.toLowerCase() ?? entry.success) ?? 'error',
      severity: /^(warn|warning|info)$/i.test(toText(entry.severity) ?? '') ? 'warn' : 'error',
      expected: toText(entry.expected),
      actual: typeof entry.actual === 'number' ? String(entry.actual) : toText(entry.actual)
    }
  })
}

function parseDatasetAssertions(dataset: JsonObject): Assertion[] {
  const owner = toText(toObject(toArray(findFacet(dataset, 'ownership').owners)[0]).name)
  return listFacetGroups(dataset).flatMap((group) =>
    parseEntries(
      toObject(group.dataQualityAssertions ?? group.greatExpectations_assertions).assertions,
      dataset.namespace,
      ({ column }) => ({ dataset: toText(dataset.name), column: toText(column), owner, isRunFacet: false })
    )
  )
}

/** Returns each assertion of `event` once. If two copies disagree, the one that did not pass applies. */
export function parseAssertions(event: JsonObject): Assertion[] {
  const { tests } = toObject(toObject(toObject(event.run).facets).test)
  // Airflow names the table in `params` if it matches no dataset of the event.
  const runAssertions = parseEntries(tests, undefined, ({ params }) => ({
    dataset: toText(toObject(params).tested_table),
    column: toText(toObject(params).tested_column),
    isRunFacet: true
  }))
  const assertionsByKey = new Map<string, Assertion>()
  for (const assertion of listDatasets(event).flatMap(parseDatasetAssertions).concat(runAssertions)) {
    if ((assertionsByKey.get(assertion.key)?.status ?? 'pass') === 'pass')
      assertionsByKey.set(assertion.key, assertion)
  }
  return [...assertionsByKey.values()]
}
