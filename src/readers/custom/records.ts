import { selectArguments } from '../../model/check-arguments.ts'
import type { ErrorObject } from 'ajv'
import validators from '../../generated/custom.cjs'
import { type Check, formatSubject } from '../../model/check.ts'
import { GATE_ENGINE } from '../../model/codes.ts'
import type { Column, Dataset } from '../../model/dataset.ts'
import { toText, isObject, type JsonObject } from '../../util/json.ts'
import { formatIsoTime, parseTime } from '../../util/time.ts'
import { quoteText } from '../../util/format.ts'
import { describeEnumValue } from '../shared/parsing.ts'
import { normalizeRecord } from './normalize.ts'

/** The parsed value, or a validation error message. */
export type Parsed<Value> = Value | string

function formatValidationError(
  location: string,
  record: JsonObject,
  errors: ErrorObject[] | null | undefined
): string {
  const id = toText(record.check_id ?? record.name)
  const prefix = id ? `${location} (${quoteText(id)})` : location
  const { keyword, instancePath = '', params = {}, message } = errors?.[0] ?? {}
  const field = instancePath.slice(1).replaceAll('/', '.')
  if (keyword === 'required')
    return `${prefix} has no "${field && `${field}.`}${String(params.missingProperty)}".`
  if (keyword !== 'enum') return `${prefix}: "${field}" ${message}.`
  return `${prefix}: "${field}" is ${describeEnumValue(record[field])}; expected one of ${(params.allowedValues as string[]).join(', ')}.`
}

export function parseCheck(value: unknown, location: string): Parsed<Check> {
  if (!isObject(value)) return `${location} is not an object.`
  const checkArguments = selectArguments(value.arguments)
  const record = normalizeRecord(value)
  if (!validators.check(record)) return formatValidationError(location, record, validators.check.errors)
  if (record.engine === GATE_ENGINE || record.kind === 'evidence') {
    return `${location} (${quoteText(record.check_id)}): the engine "gate" and the kind "evidence" are reserved. Use other values.`
  }
  const { subject } = record
  const dotIndex = subject?.lastIndexOf('.') ?? -1
  const dataset = record.dataset ?? (dotIndex > 0 ? subject?.slice(0, dotIndex) : subject)
  const column =
    record.column ?? (dotIndex > 0 && dataset !== subject ? subject?.slice(dotIndex + 1) : undefined)
  return {
    check_id: record.check_id,
    engine: record.engine ?? 'custom',
    subject: subject ?? formatSubject(dataset, column),
    status: record.status,
    severity: record.severity ?? 'error',
    failures: record.failures,
    unit: record.unit,
    total: record.total,
    message: record.message,
    ratchet: record.ratchet,
    owner: record.owner,
    name: record.name ?? record.check_id,
    kind: record.kind ?? 'other',
    dataset,
    column,
    tags: record.tags,
    location: record.location,
    arguments: checkArguments
  }
}

export function parseDataset(value: unknown, location: string): Parsed<Dataset> {
  if (!isObject(value)) return `${location} is not an object.`
  const record = normalizeRecord(value)
  if (!validators.dataset(record)) return formatValidationError(location, record, validators.dataset.errors)
  const newest = parseTime(record.newest)
  if (record.newest !== undefined && newest === undefined) {
    return `${location} (${quoteText(record.name)}): "newest" must be a timestamp such as 2027-01-04T03:00:00Z.`
  }
  const columns = Object.entries(record.columns ?? {}).map(([name, column]): [string, Column] => [
    name,
    typeof column === 'string' ? { type: column } : column
  ])
  return {
    name: record.name,
    rows: record.rows,
    columns: record.columns && Object.fromEntries(columns),
    newest: formatIsoTime(newest)
  }
}
