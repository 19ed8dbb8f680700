import { parseJson, toObject, toText } from '../../util/json.ts'
import { normalizeRecord } from './normalize.ts'

const MAX_SAMPLED_LINES = 1000

/** Also matches invalid records, so that their file blocks instead of being skipped. */
function isRecordCandidate(value: unknown): boolean {
  const { check_id, status } = normalizeRecord(toObject(value))
  return (
    check_id !== undefined ||
    /^(pass(ed)?|fail(ed|ure)?|warn(ing)?|error|skipped)$/.test(toText(status) ?? '')
  )
}

function isRecordLine(line: string): boolean {
  const parsed = line.trimStart().startsWith('{') && parseJson(line)
  return parsed && 'value' in parsed && isRecordCandidate(parsed.value)
}

/** Returns the unvalidated records, or undefined if `document` is not in the custom format. */
export function extractRecords(document: unknown): unknown[] | undefined {
  const records = Array.isArray(document) ? document : toObject(document).checks
  if (Array.isArray(records))
    return records.length === 0 || records.some(isRecordCandidate) ? records : undefined
  // JSON Lines with a single line is also a JSON document.
  return isRecordCandidate(document) ? [document] : undefined
}

/** Whether `text` is JSON Lines in the custom format. */
export function hasRecordLines(text: string): boolean {
  const isCorruptDocument = /^\s*(\[|\{\s*("checks"|\n))/.test(text)
  // Another tool's log may contain a JSON line with a "status" key.
  if (isCorruptDocument || !/^\s*\{|"check_id"/.test(text)) return false
  return text.split(/\r\n?|\n/, MAX_SAMPLED_LINES).some(isRecordLine)
}
