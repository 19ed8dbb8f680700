import type { Check } from '../../model/check.ts'
import type { EngineRun, ParseResult } from '../../model/evidence.ts'
import type { ParseContext, ResultFile } from '../../model/reader.ts'
import { isObject, type JsonObject, toArray, toCount, toObject, toText } from '../../util/json.ts'
import { isJsonArray, parseRecords } from '../shared/json-lines.ts'
import { assertCheckLimit } from '../shared/parsing.ts'
import { detectShape } from './detect.ts'
import { type Failure, toCheck } from './failure.ts'

const NO_DATASET_NOTE =
  'the failures name no dataset, so a later pass cannot clear them. Save SchemaErrors.message of a schema that has a name.'

/** A pandas column label may be a number, or a tuple in a MultiIndex. */
const formatLabel = (label: unknown): string | undefined =>
  toText(
    [label]
      .flat()
      .filter((part) => typeof part === 'string' || typeof part === 'number')
      .join('.')
  )

function parseMessageEntry(entry: JsonObject, reasonCode: string): Failure {
  const dataset = toText(entry.schema)
  const column = formatLabel(entry.column)
  const errorText = toText(entry.error) ?? ''
  // A check of the whole frame has the schema's name as its column.
  const isFrameCheck =
    column === dataset && !/^(Column|series|non-nullable \w+|expected \w+) '/.test(errorText)
  const missingColumn = /^column '(.{1,128}?)' not in dataframe/.exec(errorText)?.[1]
  return {
    dataset,
    column: missingColumn ?? (isFrameCheck ? undefined : column),
    checkText: toText(entry.check) ?? reasonCode.toLowerCase(),
    checkIndex: /^.{0,200}? validator (?:number )?(\d+):/.exec(errorText)?.[1],
    hasCrashed: reasonCode === 'CHECK_ERROR' || reasonCode === 'PARSER_ERROR',
    errorText: errorText.split('Traceback (most recent call last)', 1)[0] ?? ''
  }
}

const parseMessage = (message: JsonObject): Failure[] =>
  Object.values(message)
    .flatMap((category) => Object.entries(toObject(category)))
    .flatMap(([reasonCode, entries]) =>
      [entries].flat().map((entry) => parseMessageEntry(toObject(entry), reasonCode))
    )

function parseFailureCase(record: unknown): Failure | undefined {
  if (!isObject(record) || !('failure_case' in record)) return undefined
  const { schema_context, column, check, check_number, failure_case, index } = record
  const errorText = typeof failure_case === 'string' ? failure_case : JSON.stringify(failure_case)
  // A check of the whole frame has a record for each cell of a failing row.
  const frameColumn = check === 'column_in_dataframe' ? formatLabel(failure_case) : undefined
  return {
    column: schema_context === 'DataFrameSchema' ? frameColumn : formatLabel(column),
    checkText: toText(check) ?? '',
    checkIndex: toCount(check_number)?.toString(),
    // A check that raised has the exception as its only failure case.
    hasCrashed: index == null && check_number != null && /^\w+\(/.test(errorText),
    errorText
  }
}

function createFailureRun(failures: Failure[], showValues: boolean): EngineRun {
  const getKey = ({ dataset, column, checkText, checkIndex, hasCrashed }: Failure): string =>
    [dataset, column, checkText, checkIndex, hasCrashed].join('\n')
  const groups = Map.groupBy(failures, getKey)
  assertCheckLimit(groups.size)
  return {
    engine: 'pandera',
    checks: [...groups.values()].flatMap(([failure]) => (failure ? toCheck(failure, showValues) : [])),
    datasets: [],
    errors: [],
    notes: failures.some(({ dataset }) => dataset === undefined) ? [NO_DATASET_NOTE] : undefined
  }
}

function createPassRun(records: JsonObject[]): EngineRun {
  assertCheckLimit(records.length)
  const checks = records.map(({ check_id, subject, total }): Check & { dataset: string } => ({
    check_id: String(check_id),
    engine: 'pandera',
    subject: String(subject),
    status: 'pass',
    severity: 'error',
    total: toCount(total),
    name: 'validate',
    kind: 'validity',
    dataset: String(subject)
  }))
  const datasets = checks.map(({ dataset, total }) => ({ name: dataset, rows: total }))
  return { engine: 'pandera', checks, datasets, errors: [] }
}

export function parseResults(file: ResultFile, { showValues }: ParseContext): ParseResult {
  const shape = detectShape(file)
  const document = toObject(file.format === 'json' && file.document)
  if (shape === 'passes')
    return { is: 'result', runs: [createPassRun(toArray(document.checks).map(toObject))] }
  if (shape === 'message')
    return { is: 'result', runs: [createFailureRun(parseMessage(document), showValues)] }
  const parsed = parseRecords(file, 'a failure case of pandera', parseFailureCase)
  if (!('values' in parsed)) return parsed
  return {
    is: 'result',
    runs: [{ ...createFailureRun(parsed.values, showValues), isWholeDocument: isJsonArray(file) }]
  }
}
