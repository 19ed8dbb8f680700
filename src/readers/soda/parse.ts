import type { EngineRun, ParseResult } from '../../model/evidence.ts'
import type { ParseContext, ResultFile } from '../../model/reader.ts'
import { toObject } from '../../util/json.ts'
import { getLastLine, iterateLines } from '../../util/lines.ts'
import { createInvalidRun } from '../shared/parsing.ts'
import { MIN_LOG_LENGTH, SODA_LOG_MARKER } from './detect.ts'
import { V4_EXIT_CODES } from './exit-codes.ts'
import { TRUNCATED_OUTPUT_ERROR } from './result.ts'
import { parseScanJson } from './v3-json.ts'
import { isTruncatedScanHeader, parseScanLog } from './v3-log.ts'
import { isTruncatedBanner, parseVerifyLog } from './v4-log.ts'

// eslint-disable-next-line no-control-regex
const ANSI_STYLE = /\x1b\[[\d;]*m/g
const LINE_END = /\r{0,3}\n|\r/g
const V4_LOG_MARKER = /CLI v\d|### Contract results for /

const isTruncatedRunHeader = (line: string): boolean => isTruncatedScanHeader(line) || isTruncatedBanner(line)

/** A log may contain several v3 scans and v4 commands. */
function parseSodaLog(text: string, context: ParseContext): EngineRun[] {
  if (!SODA_LOG_MARKER.test(text)) {
    const isTruncated = text.length < MIN_LOG_LENGTH && isTruncatedRunHeader(text.trim())
    return isTruncated ? [createInvalidRun('soda', TRUNCATED_OUTPUT_ERROR)] : []
  }
  const plainText = text.replace(ANSI_STYLE, '')
  const v3Runs = parseScanLog(iterateLines(plainText, LINE_END), context)
  const v4Runs = V4_LOG_MARKER.test(plainText) ? parseVerifyLog(plainText.split(LINE_END), context) : []
  const runs = v3Runs.concat(v4Runs.map((run) => ({ ...run, exitCodes: V4_EXIT_CODES })))
  if (isTruncatedRunHeader(getLastLine(plainText)))
    runs.push(createInvalidRun('soda', TRUNCATED_OUTPUT_ERROR))
  return runs
}

export function parseResults(file: ResultFile, context: ParseContext): ParseResult | undefined {
  const runs =
    file.format === 'text'
      ? parseSodaLog(file.text, context)
      : [parseScanJson(toObject(file.document), context)]
  return runs.length > 0 ? { is: 'result', runs } : undefined
}
