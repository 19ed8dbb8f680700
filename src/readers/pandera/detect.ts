import type { ResultFile } from '../../model/reader.ts'
import { isObject, toArray, toCount, toObject } from '../../util/json.ts'
import { hasRecord } from '../shared/json-lines.ts'

const PASS_RECORD_KEYS = new Set(['check_id', 'engine', 'subject', 'status', 'total'])

/** pandera writes nothing for a pass, so the user's script writes this record. It is also a valid custom record. */
function isPassRecord(value: unknown): boolean {
  const record = toObject(value)
  const { check_id, engine = 'pandera', subject, status, total = 0 } = record
  return (
    typeof subject === 'string' &&
    check_id === `pandera.${subject}` &&
    engine === 'pandera' &&
    status === 'pass' &&
    toCount(total) !== undefined &&
    Object.keys(record).every((key) => PASS_RECORD_KEYS.has(key))
  )
}

const isFailureCase = (record: unknown): boolean =>
  'schema_context' in toObject(record) && 'failure_case' in toObject(record)

export function detectShape(file: ResultFile): 'message' | 'failure cases' | 'passes' | undefined {
  if (hasRecord(file, isFailureCase)) return 'failure cases'
  if (file.format !== 'json') return undefined
  const document = toObject(file.document)
  const keys = Object.keys(document)
  if (keys.length > 0 && keys.every((key) => (key === 'SCHEMA' || key === 'DATA') && isObject(document[key])))
    return 'message'
  const records = keys.length === 1 ? toArray(document.checks) : []
  return records.length > 0 && records.every(isPassRecord) ? 'passes' : undefined
}
