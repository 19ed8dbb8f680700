import { type Check, isFailing } from '../../model/check.ts'
import type { EvidenceError, EngineRun } from '../../model/evidence.ts'
import { toArray, toCount, toObject, toText, type JsonObject } from '../../util/json.ts'
import { parseRunTime } from '../shared/run-time.ts'
import { compareText } from '../../util/format.ts'
import { deduplicateCheckIds } from '../../model/check-ids.ts'
import type { ParseContext } from '../../model/reader.ts'
import { createInvalidRun } from '../shared/parsing.ts'
import { createExpectationCheck } from './check.ts'
import { EXECUTION_KWARGS } from './definition.ts'
import { buildDataset } from './datasets.ts'
import { type Expectation, markOmittedExceptions, parseExpectation } from './expectation.ts'
import { findSuiteResults, isSuiteResult } from './detect.ts'
import { maskHeaderlessColumns } from './header.ts'

export const SAVE_HINT = 'Save [r.to_json_dict() for r in result.run_results.values()] as JSON.'

const INCOMPLETE_RESULT_ERROR: EvidenceError = {
  code: 'incomplete result',
  message: `A GX result is missing, or its "statistics" or "success" reports a failure that this file does not contain. ${SAVE_HINT}`
}

/** A validation store has one <suite>/<run name>/<run time>/<batch>.json for every past run. */
function getStoreSeriesKey(file: string, suite: string | undefined, batch: JsonObject): string | undefined {
  const [, directory, name] = /^(?:(.*)\/)?[^/]+\/\d{8}T\d{6}(?:\.\d+)?Z\/([^/]+)$/.exec(file) ?? []
  const { datasource_name, data_asset_name, batch_identifiers } = batch
  // The order of the batch identifiers varies between runs, in the document and in the file name.
  const identifiers = Object.entries(toObject(batch_identifiers)).sort(([a], [b]) => compareText(a, b))
  return (
    name &&
    JSON.stringify([
      directory,
      suite,
      name.split(/[-.]/).sort(),
      datasource_name,
      data_asset_name,
      identifiers
    ])
  )
}

const IDENTIFYING_KWARG = /^(column|row_condition|unexpected_rows_query)/

/**
 * Uses kwarg values only if the names do not distinguish the checks, because bounds may change on every run.
 */
function deduplicateExpectationIds(checks: Check[], expectations: Expectation[]): void {
  for (const withValues of [false, true]) {
    deduplicateCheckIds(checks, (index) => {
      const { kwargs = {}, description, severity } = expectations[index] ?? {}
      const names = Object.keys(kwargs).filter((name) => !EXECUTION_KWARGS.has(name) && kwargs[name] !== null)
      const identifyingKwargs = names
        .sort()
        .map((name) => (withValues || IDENTIFYING_KWARG.test(name) ? [name, kwargs[name]] : name))
      return JSON.stringify([identifyingKwargs, description, severity])
    })
  }
}

function parseSuiteResult(value: unknown, context: ParseContext): EngineRun {
  if (!isSuiteResult(value)) return createInvalidRun('gx', INCOMPLETE_RESULT_ERROR)
  const result = toObject(value)
  const meta = toObject(result.meta)
  const batch = toObject(meta.active_batch_definition)
  const expectations = toArray(result.results ?? result.expectations).map(parseExpectation)
  if (result.expectations) markOmittedExceptions(expectations)
  if (!context.showValues) maskHeaderlessColumns(expectations)
  const batchId = toText(expectations[0]?.kwargs.batch_id)
  const suite = toText(result.suite_name) ?? toText(meta.expectation_suite_name)
  // A batch id is <source>-<asset>, which is unambiguous only if neither name contains a hyphen.
  const dataset = toText(batch.data_asset_name) ?? /^[^-]+-([^-]+)$/.exec(batchId ?? '')?.[1]

  const expectationContext = { suite: suite ?? batchId ?? 'suite', dataset, showValues: context.showValues }
  const checks = expectations.map((expectation) => createExpectationCheck(expectation, expectationContext))
  deduplicateExpectationIds(checks, expectations)

  const failedCount = checks.filter(isFailing).length
  const reportedFailedCount = toCount(toObject(result.statistics).unsuccessful_expectations) ?? 0
  const isIncomplete =
    expectations.some(({ success, type }) => success === undefined || type === undefined) ||
    reportedFailedCount > failedCount ||
    (result.success === false && failedCount === 0 && checks.length > 0)
  return {
    engine: 'gx',
    label: suite && `suite ${suite}`,
    ...parseRunTime(
      toObject(meta.batch_markers).ge_load_time,
      meta.validation_time,
      toObject(meta.run_id).run_time
    ),
    series: getStoreSeriesKey(context.file, suite, batch),
    checks,
    datasets: dataset ? [buildDataset(dataset, expectations)] : [],
    errors: isIncomplete ? [INCOMPLETE_RESULT_ERROR] : [],
    notes: result.expectations ? [`describe() drops severities, owners and times. ${SAVE_HINT}`] : []
  }
}

export function parseGxDocument(document: unknown, context: ParseContext): EngineRun[] | undefined {
  const runs = findSuiteResults(document)?.map((suite) => parseSuiteResult(suite, context))
  if (!runs) return undefined
  if (runs.length === 0) return [{ engine: 'gx', checks: [], datasets: [], errors: [] }]
  const allPassed = runs.every(
    ({ checks, errors }) => checks.length > 0 && errors.length === 0 && !checks.some(isFailing)
  )
  return toObject(document).success === false && allPassed
    ? [...runs, createInvalidRun('gx', INCOMPLETE_RESULT_ERROR)]
    : runs
}
