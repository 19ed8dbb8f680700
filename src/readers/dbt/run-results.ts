import type { Check, Status } from '../../model/check.ts'
import type { EvidenceError, EngineRun } from '../../model/evidence.ts'
import { toArray, toCount, toObject, toText, toTextList, type JsonObject } from '../../util/json.ts'
import type { ParseContext } from '../../model/reader.ts'
import { loadCompanionArtifacts } from './artifacts.ts'
import { createBuildErrorCheck, createTestCheck } from './checks.ts'
import { isCrashReportedAsFailure } from './counts.ts'
import { describeAttempt, isRetryCommand } from './attempt.ts'
import { assessCompleteness } from './completeness.ts'
import { addMeasurements, collectDatasets } from './datasets.ts'
import { isEmptyRun } from './empty-run.ts'
import { createFreshnessCheck } from './freshness.ts'
import { addImpact } from './impact.ts'
import { isDbt2Artifact, getGenerationTime, getRunTime } from './metadata.ts'
import { getResourceType } from './manifest.ts'
import { toCheckId, type RowContext, getRowStatus, createUnknownRowError } from './rows.ts'
import { buildSkipGraph, countReusedTests } from './skips.ts'
import { readMeasurements } from './measurements.ts'
import { digestSelection } from './selection-digest.ts'
import { buildLineage } from './lineage.ts'

const TEST_STATUSES = new Map<string, Status>([
  ['pass', 'pass'],
  ['reused', 'pass'],
  ['warn', 'warn'],
  ['fail', 'fail'],
  ['error', 'error'],
  ['runtime error', 'error'],
  ['skipped', 'skipped']
])
const NODE_ERROR_STATUSES = new Set(['error', 'fail', 'runtime error', 'partial success'])
const NODE_NON_ERROR_STATUSES = new Set(['success', 'pass', 'skipped', 'no-op', 'reused', 'warn'])

const WRONG_COMMAND_ERROR: EvidenceError = {
  code: 'wrong command',
  message:
    'This file is from "dbt compile" or "dbt docs generate", which run no tests and overwrite the results. ' +
    'Run dq-gate before that command, or use a --target-path that "results" does not match. ' +
    'On dbt Cloud, fetch the artifacts with ?step=N, the number of the step that ran the tests.'
}
const EMPTY_RUN_ERROR: EvidenceError = {
  code: 'zero rows',
  message:
    'dbt ran with --empty, so the tests passed on zero rows. Remove --empty, or add "allow-empty" to the results line.',
  excusedBy: 'allow-empty'
}

/** Returns the row's check, undefined for a node that is not a check, or the type of error in the row. */
function parseRow(row: JsonObject, context: RowContext): Check | undefined | 'compiled' | 'unknown' {
  const id = toText(row.unique_id)
  if (!id) return 'unknown'
  const type = getResourceType(id)
  const status = getRowStatus(row)
  if (type === 'test' || type === 'unit_test') {
    const testStatus = TEST_STATUSES.get(status)
    if (
      testStatus &&
      context.isDbt2 &&
      isCrashReportedAsFailure(
        testStatus,
        toCount(row.failures),
        toObject(context.manifest.getNode(id).config)
      )
    )
      return createTestCheck(id, 'error', row, context)
    if (testStatus) return createTestCheck(id, testStatus, row, context)
    return status === 'success' ? 'compiled' : 'unknown'
  }
  if (type === 'source' && 'criteria' in row) return createFreshnessCheck(row, context) ?? 'unknown'
  if (NODE_ERROR_STATUSES.has(status)) return createBuildErrorCheck(id, row, context)
  return NODE_NON_ERROR_STATUSES.has(status) ? undefined : 'unknown'
}

export function parseRunResults(document: JsonObject, context: ParseContext): EngineRun {
  const args = toObject(document.args)
  const time = getGenerationTime(document)
  if (args.which === 'compile' || args.which === 'generate') {
    return { engine: 'dbt', time, checks: [], datasets: [], errors: [WRONG_COMMAND_ERROR] }
  }
  const rows = toArray(document.results).map(toObject)
  const { manifest, catalog, errors, notes } = loadCompanionArtifacts(document, context)
  const datasets = collectDatasets(document, rows, catalog, manifest)
  addMeasurements(datasets, readMeasurements(document, manifest, context), manifest)
  const rowContext: RowContext = {
    manifest,
    datasets,
    showValues: context.showValues,
    isDbt2: isDbt2Artifact(document)
  }

  const checks: Check[] = []
  const rowErrors = new Map<string, EvidenceError>()
  rows.forEach((row, index) => {
    const parsedRow = parseRow(row, rowContext)
    if (typeof parsedRow === 'object') checks.push(parsedRow)
    else if (parsedRow && !rowErrors.has(parsedRow))
      rowErrors.set(
        parsedRow,
        parsedRow === 'compiled' ? WRONG_COMMAND_ERROR : createUnknownRowError(row, index)
      )
  })
  const isEmpty = isEmptyRun(args, rows, manifest)
  if (isEmpty && checks.length > 0) errors.push(EMPTY_RUN_ERROR)
  if ((getGenerationTime(catalog) ?? Infinity) < (time ?? 0)) {
    notes.push(
      'catalog.json is older than the results, so it is not used for the datasets that this run built.'
    )
  }
  if (isRetryCommand(args)) {
    notes.push('it is from "dbt retry" and contains only the nodes that were rerun.')
  }
  const skips = checks.some((check) => check.status === 'skipped')
    ? buildSkipGraph(rows, manifest)
    : undefined
  addImpact(checks, manifest, skips)
  const projectFields = manifest.describeProject(checks)
  return {
    engine: 'dbt',
    ...getRunTime(document),
    checks,
    datasets: isEmpty ? [] : [...datasets.values()],
    errors: [...errors, ...rowErrors.values()],
    notes: checks.length > 0 ? notes : [],
    selection: digestSelection(args, projectFields.project),
    isSampled: Boolean(args.sample),
    changesOnly: [args.select, args.models]
      .flatMap(toTextList)
      .some((selector) => /(^|[^a-z_])state:/.test(selector)),
    completeness: assessCompleteness(document, rows, manifest),
    attempt: describeAttempt(args, rows),
    lineage: context.needsLineage ? buildLineage(manifest, projectFields.project) : undefined,
    ...projectFields,
    builtCheckIds: new Set(
      rows.filter((row) => getRowStatus(row) === 'success').map((row) => toCheckId(String(row.unique_id)))
    ),
    skips,
    reusedCheckCount: skips && countReusedTests(rows, manifest)
  }
}
