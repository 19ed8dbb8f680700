import { type Check, formatSubject, type Kind } from '../../model/check.ts'
import { computeLimitMiss } from '../../model/failure-count.ts'
import type { ParseContext } from '../../model/reader.ts'
import { type ErrorFormat, formatEngineError } from '../../util/engine-errors.ts'
import { formatCount } from '../../util/format.ts'
import { computeShortHash } from '../../util/hash.ts'
import { type JsonObject, toArray, toCount, toNumber, toObject, toText, toTextList } from '../../util/json.ts'
import { formatDuration } from '../../util/time.ts'
import { joinCheckId } from '../shared/check-id.ts'
import { inferKind } from '../shared/kinds.ts'
import {
  appendObservedValue,
  formatDuplicateValues,
  formatFailingRows,
  formatRowCount,
  OUT_OF_BOUNDS_MESSAGE
} from '../shared/messages.ts'
import { describeEnumValue } from '../shared/parsing.ts'
import { SERVER_TAG_PREFIX } from './contract-file.ts'

const KINDS_BY_TYPE: [RegExp, Kind][] = [
  [/^(general|lint|connection|configuration|test|local|hana)$/, 'execution'],
  [/^(field_(is_present|(physical_)?type)|model_(exists|no_additional_fields))$/, 'schema'],
  [/required$|null_values$/, 'completeness'],
  [/^field_(enum|minimum|maximum|not_equal|m(in|ax)_items)$|^schema$|retention$/, 'validity'],
  [/^records_found$/, 'volume'],
  [/quality_(sql|custom)/, 'logic']
]

const ROW_METRICS = new Set<unknown>(['missing_count', 'invalid_count', 'missing_reference_count'])

/** The reasons of a `failed` check that crashed. */
const CRASH_REASON =
  /^(Error evaluating check|Could not read model|The custom quality check .{0,200} could not run)/
/** The reasons of a `warning` after which no data was read. */
const NO_DATA_REASON = /^(No files found|Cannot find any file)|must be defined|not (yet )?supported/

const ERROR_FORMAT: ErrorFormat = {
  headingPattern: /^(Error evaluating check|Could not read model '[^']*'):/,
  errorClasses: [
    {
      patterns: [/No files found|Cannot find any file/],
      formatMessage: () => 'The data file does not exist'
    },
    {
      patterns: [/Duplicate column name '[^']*__[^']*' in result set/],
      formatMessage: () =>
        'Two rules of one column or table have the same metric, which fails the shared query. Make one of them a SQL rule'
    }
  ]
}

type Outcome = Pick<Check, 'status' | 'message' | 'failures' | 'total' | 'unit' | 'missed_by'>

function parseCounts({ metric, value, failed_rows, row_count }: JsonObject): Omit<Outcome, 'status'> {
  const failures = toCount(failed_rows) ?? (ROW_METRICS.has(metric) ? toCount(value) : undefined)
  if (failures !== undefined) return { failures, total: toCount(row_count), unit: 'rows' }
  return metric === 'duplicate_count' && toCount(value) !== undefined
    ? { failures: toCount(value), unit: 'values' }
    : {}
}

/** Returns the inclusive range of integers that an ODCS threshold accepts. */
function parseCountLimits(threshold: JsonObject): { min?: number; max?: number } {
  const getLimit = (key: string, offset = 0): number | undefined => {
    const limit = toNumber(threshold[key])
    return limit === undefined ? undefined : limit + offset
  }
  const [lowerLimit, upperLimit] = toArray(threshold.mustBeBetween).map(toNumber)
  return {
    min:
      getLimit('mustBe') ??
      getLimit('mustBeGreaterOrEqualTo') ??
      getLimit('mustBeGreaterThan', 1) ??
      lowerLimit,
    max: getLimit('mustBe') ?? getLimit('mustBeLessOrEqualTo') ?? getLimit('mustBeLessThan', -1) ?? upperLimit
  }
}

function measureFailure(diagnostics: JsonObject): Omit<Outcome, 'status'> {
  const { metric, value, odcs_threshold, age_seconds, threshold_seconds, additional_fields } = diagnostics
  const [rowCount, age, maxAge] = [value, age_seconds, threshold_seconds].map(toCount)
  const missedRows =
    metric === 'row_count' && rowCount !== undefined
      ? computeLimitMiss(rowCount, parseCountLimits(toObject(odcs_threshold)))
      : 0
  if (missedRows > 0) return { missed_by: missedRows, unit: 'rows' }
  if (age !== undefined && maxAge !== undefined)
    return { missed_by: computeLimitMiss(age / 3600, { max: maxAge / 3600 }), unit: 'hours' }
  if (metric === 'field_names') return { failures: toArray(additional_fields).length, unit: 'columns' }
  if (/^field_(present|(physical_)?type)$/.test(toText(metric) ?? '')) return { unit: 'cases' }
  return { unit: 'unknown', ...parseCounts(diagnostics) }
}

/** Shows only counts, because any other measured value may be a cell value. */
function formatFailure(kind: Kind, diagnostics: JsonObject): string {
  const { metric, value, age_seconds, additional_fields } = diagnostics
  const { failures, total, unit } = parseCounts(diagnostics)
  if (failures !== undefined)
    return unit === 'rows' ? formatFailingRows({ kind }, failures, total) : formatDuplicateValues(failures)
  const [rowCount, age] = [toCount(value), toCount(age_seconds)]
  if (metric === 'row_count' && rowCount !== undefined) return formatRowCount(rowCount)
  if (age !== undefined)
    return `The ${metric === 'retention' ? 'oldest' : 'newest'} row is ${formatDuration(age * 1000)} old`
  if (metric === 'field_present') return 'The column does not exist'
  if (metric === 'field_type' || metric === 'field_physical_type') return 'The column has the wrong type'
  if (metric === 'field_names')
    return `${formatCount(toArray(additional_fields).length, 'column is', 'columns are')} not in the contract`
  return value === undefined ? 'The data does not meet this term of the contract' : OUT_OF_BOUNDS_MESSAGE
}

/** A rule that the server does not support is a `warning` with no diagnostics. */
export const isUnevaluatedWarning = ({ result, diagnostics }: JsonObject): boolean =>
  result === 'warning' && diagnostics == null

function hasCrashed(record: JsonObject, kind: Kind): boolean {
  const { result, key, diagnostics, engine, type } = record
  const reason = toText(record.reason) ?? ''
  if (result === 'warning') return key == null && type !== 'lint' && NO_DATA_REASON.test(reason)
  // Each query that returns a value writes diagnostics.
  const hasNoMeasurement =
    engine === 'datacontract-cli' && key != null && diagnostics == null && kind !== 'schema'
  return result === 'error' || kind === 'execution' || hasNoMeasurement || CRASH_REASON.test(reason)
}

function parseOutcome(record: JsonObject, kind: Kind, showValues: boolean): Outcome {
  const { result, reason } = record
  const diagnostics = toObject(record.diagnostics)
  if (result === 'passed') return { status: 'pass', total: parseCounts(diagnostics).total }
  if (result === 'skipped' || result === 'info') return { status: 'skipped' }
  if (result == null || result === 'unknown')
    return { status: 'error', message: 'The check was planned and never ran. See the datacontract log.' }
  if (result !== 'failed' && result !== 'warning' && result !== 'error')
    return { status: 'error', message: `"result" is ${describeEnumValue(result)}, which is not supported.` }
  if (hasCrashed(record, kind)) {
    const message = formatEngineError(toText(reason) ?? '', 'the datacontract log', showValues, ERROR_FORMAT)
    return { status: 'error', message }
  }
  const message = isUnevaluatedWarning(record)
    ? 'datacontract-cli did not evaluate this term of the contract; its log gives the reason'
    : formatFailure(kind, diagnostics)
  return {
    status: result === 'warning' ? 'warn' : 'fail',
    ...measureFailure(diagnostics),
    message: appendObservedValue(message, reason, showValues)
  }
}

/** The key of a SQL or custom rule ends with the rule's index, which changes when another rule is inserted. */
function replaceRuleIndex(
  key: string,
  qualityId: string | undefined,
  definition: string | undefined
): string {
  return key.replace(
    /(?<=__quality_[a-z_]{1,20})\d+$/,
    (index) => qualityId ?? (definition ? computeShortHash(definition) : index)
  )
}

export function parseCheck(record: JsonObject, run: JsonObject, { showValues }: ParseContext): Check {
  const [type = 'check', key, dataset, column] = [record.type, record.key, record.model, record.field].map(
    toText
  )
  const qualityId = toText(record.qualityId ?? record.quality_id)
  const kind = KINDS_BY_TYPE.find(([pattern]) => pattern.test(type))?.[1] ?? inferKind(type)
  const outcome = parseOutcome(record, kind, showValues)
  const server = toText(run.server)
  const tags = toTextList(record.tags).concat(server ? SERVER_TAG_PREFIX + server : [])
  const checkKey = key
    ? replaceRuleIndex(key, qualityId, toText(record.qualityDefinition))
    : [dataset, column, type].filter(Boolean).join('__')
  return {
    check_id: joinCheckId('datacontract', toText(run.dataContractId), checkKey),
    engine: 'datacontract',
    subject: formatSubject(dataset, column),
    ...outcome,
    severity: outcome.status === 'warn' ? 'warn' : 'error',
    name: qualityId ?? type,
    kind,
    dataset,
    column,
    tags: tags.length > 0 ? tags : undefined
  }
}
