import type { EvidenceError, EngineRun } from '../../model/evidence.ts'
import type { ParseContext } from '../../model/reader.ts'
import { JSON_STRING, parseJson } from '../../util/json.ts'
import { getLastLine } from '../../util/lines.ts'
import {
  createInvalidRun,
  createRunErrorCheck,
  extractExceptionText,
  isTruncatedPrefix,
  TRACEBACK
} from '../shared/parsing.ts'
import { GX_RESULT_KEY, MAX_PARTIAL_PREFIX_LENGTH, PROGRESS_PREFIX } from './detect.ts'
import { parseGxDocument, SAVE_HINT } from './suite.ts'

const PYTHON_REPR_ERROR: EvidenceError = {
  code: 'not JSON',
  message: `The file contains the Python repr of a GX result; expected JSON. ${SAVE_HINT}`
}
const TRUNCATED_RESULT_ERROR: EvidenceError = {
  code: 'cut off',
  message: `A GX result in this file is truncated or malformed; the script may have exited while writing it. ${SAVE_HINT}`
}

const MISSING_RESULT_ERROR: EvidenceError = {
  code: 'cut off',
  message: `GX started a validation whose result is not in this file; the script may have exited early. ${SAVE_HINT}`
}

/** Whether `logTail` ends in a partial progress bar or in an unclosed JSON value. */
function isTailTruncated(logTail: string): boolean {
  const start = logTail.search(/^(?:\{|\[\s*(?:\{|$))/m)
  if (start === -1) return isTruncatedPrefix(PROGRESS_PREFIX, getLastLine(logTail))
  return findJsonValueEnd(`${logTail} `, start) > logTail.length
}

/** A completed progress bar is no error: it may be the stderr of a script that saved its result elsewhere. */
function isProgressIncomplete(text: string): boolean {
  const lastBarIndex = text.lastIndexOf(PROGRESS_PREFIX)
  if (lastBarIndex === -1)
    return text.length <= MAX_PARTIAL_PREFIX_LENGTH && isTruncatedPrefix(PROGRESS_PREFIX, text)
  return (
    !text.startsWith(`${PROGRESS_PREFIX} 100%`, lastBarIndex) || isTailTruncated(text.slice(lastBarIndex))
  )
}

function hasIncompleteValidation(afterLastResult: string): boolean {
  const lastLine = getLastLine(afterLastResult)
  return (
    afterLastResult.includes(PROGRESS_PREFIX) ||
    isTruncatedPrefix(PROGRESS_PREFIX, lastLine) ||
    lastLine === '['
  )
}

/** The index after the JSON value that opens at `start`, or `text.length` if it is not closed. */
function findJsonValueEnd(text: string, start: number): number {
  const tokens = new RegExp(`${JSON_STRING}|[[\\]{}]`, 'g')
  tokens.lastIndex = start
  let depth = 0
  for (let token; (token = tokens.exec(text)?.[0]);) {
    if (token === '{' || token === '[') depth++
    else if ((token === '}' || token === ']') && --depth === 0) return tokens.lastIndex
  }
  return text.length
}

/** Parses the JSON results that a script printed among progress bars and other output. */
export function parseGxLog(text: string, context: ParseContext): EngineRun[] | undefined {
  if (!GX_RESULT_KEY.test(text))
    return isProgressIncomplete(text) && !text.includes(TRACEBACK)
      ? [createInvalidRun('gx', MISSING_RESULT_ERROR)]
      : undefined
  if (/run_results=\{|'expectation_(?:config|type)':/.test(text))
    return [createInvalidRun('gx', PYTHON_REPR_ERROR)]

  const runGroups: EngineRun[][] = []
  const logSegments: string[] = []
  const valueStart = /(?:\[\s*)?\{\s*(?:"|$)/g
  let end = 0
  let isMalformed = false
  for (let match; (match = valueStart.exec(text));) {
    logSegments.push(text.slice(end, match.index))
    end = valueStart.lastIndex = findJsonValueEnd(text, match.index)
    const block = text.slice(match.index, end)
    const parsed = parseJson(block)
    if ('value' in parsed) runGroups.push(parseGxDocument(parsed.value, context) ?? [])
    else isMalformed ||= end === text.length || GX_RESULT_KEY.test(block)
  }
  const log = logSegments.join('') + text.slice(end)
  // GX keys outside any JSON value belong to a result whose start is missing.
  if (isMalformed || GX_RESULT_KEY.test(log)) runGroups.push([createInvalidRun('gx', TRUNCATED_RESULT_ERROR)])
  if (log.includes(TRACEBACK)) {
    runGroups.push([
      {
        engine: 'gx',
        checks: [createRunErrorCheck('gx', extractExceptionText(log), context)],
        datasets: [],
        errors: []
      }
    ])
  } else if (!isMalformed && hasIncompleteValidation(text.slice(end)))
    runGroups.push([createInvalidRun('gx', MISSING_RESULT_ERROR)])
  const runs = runGroups.flat()
  return runs.length > 0 ? runs : undefined
}
