import { isJsonTruncated, parseJson } from '../../util/json.ts'
import { iterateLines } from '../../util/lines.ts'
import type { ResultFile } from '../../model/reader.ts'

/**
 * Converts each record of a JSON array, a single JSON object or JSON Lines. `convertRecord` returns undefined for an
 * invalid record, and `recordName` completes "... is not". Returns the first error as a message.
 */
export function parseRecords<Value>(
  file: ResultFile,
  recordName: string,
  convertRecord: (record: unknown) => Value | undefined
): { values: Value[] } | { is: 'unreadable'; message: string } {
  const createError = (cause: string): { is: 'unreadable'; message: string } => ({
    is: 'unreadable',
    message: `${cause}. Check that the step that writes the file completed, and that nothing else writes to it.`
  })
  const values: Value[] = []
  if (file.format === 'json') {
    for (const [index, record] of (Array.isArray(file.document)
      ? file.document
      : [file.document]
    ).entries()) {
      const value = convertRecord(record)
      if (value === undefined) return createError(`Record ${index + 1} is not ${recordName}`)
      values.push(value)
    }
    return { values }
  }
  let lineNumber = 0
  for (const line of iterateLines(file.text)) {
    lineNumber++
    if (line.trim() === '') continue
    const parsed = parseJson(line)
    if ('error' in parsed)
      return createError(
        `Line ${lineNumber} is ${isJsonTruncated(line, parsed.error) ? 'cut off' : 'not valid JSON'}`
      )
    const value = convertRecord(parsed.value)
    if (value === undefined) return createError(`Line ${lineNumber} is not ${recordName}`)
    values.push(value)
  }
  return { values }
}

/** Whether a record of a JSON array, a single JSON object, or the first line of JSON Lines satisfies `isRecord`. */
export function hasRecord(file: ResultFile, isRecord: (record: unknown) => boolean): boolean {
  if (file.format === 'json')
    return Array.isArray(file.document) ? file.document.some(isRecord) : isRecord(file.document)
  const [firstLine] = /^\s*\{[^\r\n]*/.exec(file.text) ?? []
  const parsed = firstLine !== undefined && parseJson(firstLine)
  return parsed && 'value' in parsed && isRecord(parsed.value)
}

/** A single object is not a whole document, because it may be the first line of JSON Lines. */
export const isJsonArray = (file: ResultFile): boolean =>
  file.format === 'json' && Array.isArray(file.document)
