import { type Check, formatSubject } from '../../model/check.ts'
import type { Dataset } from '../../model/dataset.ts'
import type { EngineRun, EvidenceError, ParseResult } from '../../model/evidence.ts'
import type { ParseContext, ResultFile } from '../../model/reader.ts'
import { type ErrorFormat, formatEngineError } from '../../util/engine-errors.ts'
import { formatPercent, quoteText } from '../../util/format.ts'
import { toCount, toObject, toText } from '../../util/json.ts'
import { joinCheckId } from '../shared/check-id.ts'
import { createFragmentResult } from '../shared/fragments.ts'
import { isJsonArray, parseRecords } from '../shared/json-lines.ts'
import { appendObservedValue, formatRowCount, OUT_OF_BOUNDS_MESSAGE } from '../shared/messages.ts'
import { assertCheckLimit } from '../shared/parsing.ts'
import { findUnevaluatedRun } from '../shared/unevaluated-run.ts'
import { type Constraint, parseConstraint } from './constraint.ts'

interface ConstraintResult {
  /** The description of the Deequ check, which is a group of constraints. */
  description?: string
  constraintText: string
  isWarningLevel: boolean
  isFailure: boolean
  isGroupFailing: boolean
  message: string
}

const createErrorClass = (
  pattern: RegExp,
  message: string
): NonNullable<ErrorFormat['errorClasses']>[number] => ({
  patterns: [pattern],
  formatMessage: () => message
})

const ERROR_FORMAT: ErrorFormat = {
  errorClasses: [
    createErrorClass(/^Input data does not include column/, 'A column does not exist'),
    createErrorClass(/^Expected type of column/, 'The column has the wrong type for this constraint'),
    createErrorClass(/^Empty state/, 'There was no value to check: no rows, or only nulls'),
    createErrorClass(/^Value: NaN/, 'There was no value to check: the filter matches no row'),
    createErrorClass(/^Can't execute the assertion/, 'The assertion raised an exception')
  ]
}

/** By analyzer, what its ratio measures. The value of any other analyzer may be a cell value. */
const RATIO_PREDICATES = new Map([
  ['Completeness', 'have a value'],
  ['Uniqueness', 'are unique'],
  ['Compliance', 'meet the constraint'],
  ['PatternMatch', 'match the pattern']
])

function parseResultRecord(value: unknown): ConstraintResult | undefined {
  const { check, check_level, check_status, constraint, constraint_status, constraint_message } =
    toObject(value)
  const constraintText = toText(constraint)
  if (!constraintText || (constraint_status !== 'Success' && constraint_status !== 'Failure'))
    return undefined
  return {
    description: toText(check),
    constraintText,
    isWarningLevel: check_level === 'Warning',
    isFailure: constraint_status === 'Failure',
    isGroupFailing: check_status === 'Error' || check_status === 'Warning',
    message: toText(constraint_message) ?? ''
  }
}

/** Undefined if the constraint passed or was not evaluated. */
const extractValue = ({ message }: ConstraintResult): string | undefined =>
  /^Value: (?!NaN )([^]*?) does not meet the constraint/.exec(message)?.[1]

function formatFailure({ name }: Constraint, valueText: string, showValues: boolean): string {
  const value = Number(valueText)
  const predicate = RATIO_PREDICATES.get(name)
  if (predicate && value >= 0 && value <= 1) return `${formatPercent(value)} of rows ${predicate}`
  if (name === 'Size' && toCount(value) !== undefined) return formatRowCount(value)
  return appendObservedValue(OUT_OF_BOUNDS_MESSAGE, valueText, showValues)
}

/** Deequ has no dataset name, so a description without spaces serves as one. */
const getDatasetName = ({ description }: ConstraintResult): string | undefined =>
  description !== undefined && /^\S+$/.test(description) ? description : undefined

function toCheck(result: ConstraintResult, isMessageShared: boolean, showValues: boolean): Check {
  const constraint = parseConstraint(result.constraintText)
  const { name, kind, column, argumentsHash } = constraint
  const { description, isWarningLevel } = result
  const dataset = getDatasetName(result)
  const check: Check = {
    check_id: joinCheckId('deequ', description, column, name, argumentsHash, isWarningLevel ? 'warning' : ''),
    engine: 'deequ',
    subject: formatSubject(dataset, column),
    status: 'pass',
    severity: isWarningLevel ? 'warn' : 'error',
    name,
    kind,
    dataset,
    column
  }
  if (!result.isFailure) return check
  const value = extractValue(result)
  if (value !== undefined)
    return {
      ...check,
      status: 'fail',
      unit: name === 'ColumnExists' ? 'cases' : 'unknown',
      message: formatFailure(constraint, value, showValues)
    }
  const cause = formatEngineError(result.message, 'constraint_message', showValues, ERROR_FORMAT)
  const prefix = isMessageShared
    ? 'A scan of several constraints failed, so the cause may be in another one. '
    : ''
  return { ...check, status: 'error', message: prefix + cause }
}

/** Only a failing, unfiltered Size constraint states the row count. */
function parseDataset(result: ConstraintResult): Dataset[] {
  const name = getDatasetName(result)
  if (!name || result.constraintText !== 'SizeConstraint(Size(None))') return []
  return [{ name, rows: toCount(Number(extractValue(result))) }]
}

/** Each record repeats the status of its group, which reveals a failure that is not among `results`. */
function findMissingFailures(results: ConstraintResult[]): EvidenceError[] {
  const getGroupKey = ({ description, isWarningLevel }: ConstraintResult): string =>
    `${isWarningLevel} ${description}`
  const failingGroupKeys = new Set(results.filter(({ isFailure }) => isFailure).map(getGroupKey))
  const result = results.find((member) => member.isGroupFailing && !failingGroupKeys.has(getGroupKey(member)))
  if (!result) return []
  const message = `The check ${quoteText(result.description ?? '')} failed, but no constraint of it did. Save all its records, and set "results" to all part files.`
  return [{ code: 'incomplete result', message }]
}

function createRun(results: ConstraintResult[], showValues: boolean): EngineRun {
  assertCheckLimit(results.length)
  const exceptionsByMessage = Map.groupBy(
    results.filter(
      ({ message }) => message !== '' && !/^(Value: |Input data|Expected type|Empty state)/.test(message)
    ),
    ({ message }) => message
  )
  const isMessageShared = ({ message }: ConstraintResult): boolean =>
    (exceptionsByMessage.get(message)?.length ?? 0) > 1
  const checks = results.map((result) => toCheck(result, isMessageShared(result), showValues))
  return {
    engine: 'deequ',
    checks,
    datasets: results.flatMap(parseDataset),
    errors: [...findMissingFailures(results), ...findUnevaluatedRun(checks)]
  }
}

/** Spark distributes the records of one write over its part files. */
function combinePartFiles(
  parts: Map<string, ConstraintResult[]>,
  showValues: boolean
): Map<string, EngineRun[]> {
  const [firstFile = ''] = parts.keys()
  return new Map([[firstFile, [createRun([...parts.values()].flat(), showValues)]]])
}

export function parseResults(file: ResultFile, { showValues }: ParseContext): ParseResult {
  const parsed = parseRecords(
    file,
    'a Deequ constraint result with the status Success or Failure',
    parseResultRecord
  )
  if (!('values' in parsed)) return parsed
  return /(^|\/)part-\d[^/]*$/.test(file.path)
    ? createFragmentResult("a part file of Deequ's results", parsed.values, combinePartFiles)
    : {
        is: 'result',
        runs: [{ ...createRun(parsed.values, showValues), isWholeDocument: isJsonArray(file) }]
      }
}
