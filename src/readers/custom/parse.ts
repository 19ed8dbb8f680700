import type { Check } from '../../model/check.ts'
import type { EvidenceError, EngineRun } from '../../model/evidence.ts'
import { toArray, toObject, isJsonTruncated, parseJson } from '../../util/json.ts'
import { formatNumber } from '../../util/format.ts'
import { assertCheckLimit } from '../shared/parsing.ts'
import { extractRecords } from './detect.ts'
import { type Parsed, parseCheck, parseDataset } from './records.ts'

const MAX_ERRORS_SHOWN = 5

/** Keeps the valid records, and reports the invalid ones as one evidence error. */
function toRun(checks: Parsed<Check>[], datasets: Parsed<EngineRun['datasets'][number]>[]): EngineRun {
  const errors = [...checks, ...datasets].filter((parsed) => typeof parsed === 'string')
  const overflowMessage =
    errors.length > MAX_ERRORS_SHOWN
      ? [`${formatNumber(errors.length - MAX_ERRORS_SHOWN)} more are invalid.`]
      : []
  const error: EvidenceError = {
    code: 'invalid record',
    message: errors.slice(0, MAX_ERRORS_SHOWN).concat(overflowMessage).join(' ')
  }
  return {
    engine: 'custom',
    checks: checks.filter((parsed) => typeof parsed !== 'string'),
    datasets: datasets.filter((parsed) => typeof parsed !== 'string'),
    errors: errors.length > 0 ? [error] : []
  }
}

function parseLine(line: string, location: string): Parsed<Check> {
  const parsed = parseJson(line)
  if ('value' in parsed) return parseCheck(parsed.value, location)
  const isTruncated = isJsonTruncated(line, parsed.error)
  return `${location} is ${isTruncated ? 'cut off' : 'not valid JSON'}; write one JSON object on each line.`
}

export function parseDocument(document: unknown): EngineRun {
  const records = extractRecords(document) ?? []
  assertCheckLimit(records.length)
  const checks = records.map((record, index) => parseCheck(record, `Record ${index + 1}`))
  const { datasets = [] } = toObject(document)
  const parsedDatasets =
    Array.isArray(datasets) || datasets === null
      ? toArray(datasets).map((entry, index) => parseDataset(entry, `Dataset ${index + 1}`))
      : ['"datasets" must be an array.']
  // A single record may be the first line of a JSON Lines file.
  return { ...toRun(checks, parsedDatasets), isWholeDocument: records[0] === document ? false : undefined }
}

export function parseJsonLines(lines: Iterable<string>): EngineRun {
  const checks: Parsed<Check>[] = []
  let lineNumber = 0
  for (const line of lines) {
    lineNumber++
    if (line.trim() !== '') assertCheckLimit(checks.push(parseLine(line, `Line ${lineNumber}`)))
  }
  return toRun(checks, [])
}
