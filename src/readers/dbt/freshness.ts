import { posix } from 'node:path'
import { formatNewestRowAge, measureFreshnessMiss } from '../../evaluation/datasets/freshness.ts'
import type { Check, Status } from '../../model/check.ts'
import type { Dataset } from '../../model/dataset.ts'
import type { EvidenceError, EngineRun } from '../../model/evidence.ts'
import { toArray, toNumber, toObject, toText, type JsonObject } from '../../util/json.ts'
import { formatIsoTime, parseDuration, parseTime } from '../../util/time.ts'
import { formatCount, formatList } from '../../util/format.ts'
import type { ParseContext } from '../../model/reader.ts'
import { loadCompanionArtifacts } from './artifacts.ts'
import { NO_MANIFEST } from './completeness.ts'
import { DBT_LOG, formatDbtError } from './errors.ts'
import { addImpact } from './impact.ts'
import { getArtifactType, getInvocationId, getRunTime } from './metadata.ts'
import { type DbtManifest, hasFreshnessRules, toFreshnessId } from './manifest.ts'
import { toCheckId, type RowContext, getRowStatus, createUnknownRowError } from './rows.ts'
import { buildLineage } from './lineage.ts'

/** For freshness, dbt's "error" means stale. */
const STATUSES = new Map<string, Status>([
  ['pass', 'pass'],
  ['warn', 'warn'],
  ['error', 'fail'],
  ['runtime error', 'error']
])

/** For an empty table, dbt reports `max_loaded_at` in the year 1. */
function getNewestRowTime(row: JsonObject): number | undefined {
  const newest = parseTime(row.max_loaded_at)
  return newest !== undefined && newest > 0 ? newest : undefined
}

function formatStaleMessage(row: JsonObject, status: Status): string {
  const seconds = getNewestRowTime(row) === undefined ? undefined : toNumber(row.max_loaded_at_time_ago_in_s)
  if (seconds === undefined) return formatNewestRowAge(undefined)
  const limit = toObject(toObject(row.criteria)[status === 'fail' ? 'error_after' : 'warn_after'])
  const [amount, period] = [toNumber(limit.count), toText(limit.period)]
  return (
    formatNewestRowAge(seconds * 1000) +
    (amount !== undefined && period ? `; the limit is ${formatCount(amount, period)}` : '')
  )
}

function measureMiss(row: JsonObject): Pick<Check, 'missed_by' | 'unit'> {
  const seconds = getNewestRowTime(row) === undefined ? undefined : toNumber(row.max_loaded_at_time_ago_in_s)
  const { count, period } = toObject(toObject(row.criteria).error_after)
  return measureFreshnessMiss(seconds && seconds * 1000, parseDuration(`${String(count)} ${String(period)}`))
}

export function createFreshnessCheck(
  row: JsonObject,
  { manifest, showValues }: RowContext
): Check | undefined {
  const id = toText(row.unique_id)
  const status = STATUSES.get(getRowStatus(row))
  if (!id || !status) return undefined
  const node = manifest.getNode(id)
  const dataset = manifest.getDatasetName(id)
  return {
    check_id: toCheckId(toFreshnessId(id)),
    engine: 'dbt',
    subject: dataset,
    status,
    severity: 'error',
    // A warning is bounded by `error_after`.
    ...(status === 'fail' ? measureMiss(row) : undefined),
    message:
      status === 'error'
        ? formatDbtError(toText(row.error) ?? '', showValues)
        : status === 'pass'
          ? undefined
          : formatStaleMessage(row, status),
    owner: manifest.getOwner({}, node),
    name: 'freshness',
    kind: 'freshness',
    dataset,
    tags: manifest.getTags(node),
    location: manifest.getLocation(node)
  }
}

/** dbt writes no result for a source whose freshness query fails. */
function detectMissingResults(
  rows: JsonObject[],
  manifest: DbtManifest,
  hasModels: boolean
): EvidenceError[] {
  const measuredIds = new Set(rows.map((row) => row.unique_id))
  const missingIds = (hasModels ? manifest.listNodeIds() : Object.keys(manifest.sources)).filter(
    (id) => !measuredIds.has(id) && hasFreshnessRules(manifest.getNode(id))
  )
  if (missingIds.length === 0) return []
  const names = formatList(missingIds.map((id) => manifest.getDatasetName(id)))
  const message =
    `There is no result for ${names}, although freshness rules are set. dbt omits a source whose query failed; see ${DBT_LOG}. ` +
    'If you selected only some sources, add the outcome of the step to "results".'
  return [{ code: 'missing freshness result', message, excusedBy: 'success' }]
}

/** `dbt freshness` writes sources and models to freshness.json, and only the sources to sources.json. */
function loadFullResults(
  document: JsonObject,
  context: ParseContext
): { fullResults: JsonObject; errors: EvidenceError[] } {
  const companion =
    getArtifactType(document) === 'sources' ? context.readCompanionFile('freshness.json') : undefined
  if (companion && 'errorReason' in companion) {
    const message = `freshness.json in the same directory ${companion.errorReason}. Rerun dbt, or delete it.`
    return { fullResults: document, errors: [{ code: 'unreadable', message }] }
  }
  const artifact = toObject(companion?.value)
  const isSameInvocation =
    getArtifactType(artifact) === 'freshness' &&
    Array.isArray(artifact.results) &&
    getInvocationId(artifact) === getInvocationId(document)
  return { fullResults: isSameInvocation ? artifact : document, errors: [] }
}

export function parseFreshness(document: JsonObject, context: ParseContext): EngineRun {
  const { fullResults, errors: companionErrors } = loadFullResults(document, context)
  const hasModels = getArtifactType(fullResults) === 'freshness'
  const rows = toArray(fullResults.results).map(toObject)
  const { manifest, errors, notes } = loadCompanionArtifacts(document, context)
  const rowContext: RowContext = { manifest, datasets: new Map(), showValues: context.showValues }
  const checks: Check[] = []
  const datasets: Dataset[] = []
  let unknownRowError: EvidenceError | undefined
  rows.forEach((row, index) => {
    const check = createFreshnessCheck(row, rowContext)
    const newest = formatIsoTime(getNewestRowTime(row))
    if (check) checks.push(check)
    else unknownRowError ??= createUnknownRowError(row, index)
    if (check?.dataset && newest) datasets.push({ name: check.dataset, newest })
  })
  addImpact(checks, manifest)
  const projectFields = manifest.describeProject(checks)
  return {
    engine: 'dbt',
    ...getRunTime(fullResults),
    series: hasModels ? JSON.stringify([posix.dirname(context.file), getInvocationId(document)]) : undefined,
    isCopy: fullResults !== document,
    checks,
    datasets,
    errors: errors.concat(
      companionErrors,
      unknownRowError ?? [],
      detectMissingResults(rows, manifest, hasModels)
    ),
    notes,
    // With a manifest, a source without a result is already an evidence error.
    completeness: manifest.listNodeIds().length > 0 ? { is: 'complete' } : NO_MANIFEST,
    lineage: context.needsLineage ? buildLineage(manifest, projectFields.project) : undefined,
    ...projectFields
  }
}
