import { type Check, isFailing } from '../../model/check.ts'
import { deduplicateCheckIds } from '../../model/check-ids.ts'
import type { Dataset } from '../../model/dataset.ts'
import type { EvidenceError, ParseResult } from '../../model/evidence.ts'
import type { ParseContext } from '../../model/reader.ts'
import { type JsonObject, toArray, toCount, toObject, toText } from '../../util/json.ts'
import { formatIsoTime, parseTime } from '../../util/time.ts'
import { parseRunTime } from '../shared/run-time.ts'
import { joinCheckId } from '../shared/check-id.ts'
import { assertCheckLimit } from '../shared/parsing.ts'
import { isUnevaluatedWarning, parseCheck } from './check.ts'

function findEvidenceError(
  run: JsonObject,
  records: JsonObject[],
  checks: Check[]
): EvidenceError | undefined {
  if (run.dryRun === true)
    return {
      code: 'wrong command',
      message: 'The result is of a dry run, which reads no data. Remove --dry-run.'
    }
  if (records.length > 0 && records.every(({ type }) => type === 'lint')) {
    return {
      code: 'wrong command',
      message:
        'Only the contract was checked, and no data. Run "datacontract test" on a valid contract that has "servers".'
    }
  }
  if ((run.result === 'failed' || run.result === 'error') && !checks.some(isFailing)) {
    return {
      code: 'incomplete result',
      message: `"result" is "${run.result}", but no check failed. Rerun the test, and save its output unmodified.`
    }
  }
  if (
    records.some(({ result, reason }) => result === 'skipped' && toText(reason)?.includes('--metadata-only'))
  ) {
    return {
      code: 'no checks',
      message: 'No row was checked. Remove --metadata-only, or add "allow-empty" to the results line.',
      excusedBy: 'allow-empty'
    }
  }
  const attemptedRecords = records.filter(({ type, result }) => type !== 'lint' && result !== 'skipped')
  if (attemptedRecords.length === 0 || !attemptedRecords.every(isUnevaluatedWarning)) return undefined
  return {
    code: 'no checks',
    message: 'datacontract-cli evaluated no term of the contract. Fix the causes that its log gives.'
  }
}

/** With `--filter`, the diagnostics describe only the selected rows, so they are not measurements of the dataset. */
function parseDatasets(run: JsonObject, records: JsonObject[]): Dataset[] {
  if (Object.keys(toObject(run.filters)).length > 0) return []
  const datasets = new Map<string, Dataset>()
  for (const { model, diagnostics } of records) {
    const name = toText(model)
    if (name === undefined) continue
    const { metric, value, row_count, latest_timestamp } = toObject(diagnostics)
    const dataset = datasets.get(name) ?? { name }
    dataset.rows ??= toCount(metric === 'row_count' ? value : row_count)
    dataset.newest ??= formatIsoTime(parseTime(latest_timestamp))
    datasets.set(name, dataset)
  }
  return [...datasets.values()]
}

/** JSON Schema validation writes one check per invalid entry, up to a limit. Keeps one, so that none is counted. */
function removeRepeatedEntries(records: JsonObject[]): JsonObject[] {
  const entryKeys = new Set<string>()
  return records.filter(({ engine, model, result }) => {
    if (engine !== 'jsonschema') return true
    const entryKey = JSON.stringify([model, result])
    return !entryKeys.has(entryKey) && entryKeys.add(entryKey)
  })
}

export function parseResults(run: JsonObject, context: ParseContext): ParseResult {
  if (run.kind === 'ObservabilityResults')
    return {
      is: 'unreadable',
      message: 'The file is in the OORS format. Run datacontract with --output-format json.'
    }
  assertCheckLimit(toArray(run.checks).length)
  const allRecords = toArray(run.checks).map(toObject)
  const records = removeRepeatedEntries(allRecords).filter(
    ({ type, result }) => type !== 'lint' || result !== 'passed'
  )
  const checks = records.map((record) => parseCheck(record, run, context))
  deduplicateCheckIds(checks, (index) => checks[index]?.name ?? '')
  deduplicateCheckIds(checks, (index) => toText(records[index]?.name) ?? '')
  const error = findEvidenceError(run, allRecords, checks)
  const hasEvaluatedChecks = checks.some(({ status }) => status === 'pass' || status === 'fail')
  const runCheckIds = ['general', 'lint', 'connection', 'configuration', 'test'].map((type) =>
    joinCheckId('datacontract', toText(run.dataContractId), type)
  )
  return {
    is: 'result',
    runs: [
      {
        engine: 'datacontract',
        checks,
        datasets: parseDatasets(run, records),
        errors: error ? [error] : [],
        ...parseRunTime(run.timestampEnd, run.timestampStart),
        builtCheckIds: hasEvaluatedChecks ? new Set(runCheckIds) : undefined
      }
    ]
  }
}
