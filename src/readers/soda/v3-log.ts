import type { EngineRun } from '../../model/evidence.ts'
import type { ParseContext } from '../../model/reader.ts'
import { createInvalidRun, extractExceptionText, isTruncatedPrefix, TRACEBACK } from '../shared/parsing.ts'
import { createScanErrorCheck } from './errors.ts'
import { TRUNCATED_OUTPUT_ERROR, createSodaCheck, buildSodaDatasets } from './result.ts'
import { attachErrors, parseSummary } from './v3-summary.ts'
import { maskHeaderlessColumns } from './header.ts'

/** The CLI's timestamp after an optional scheduler prefix, or the log level from get_logs_text(). */
const PREFIX = /^(?:.{0,120}?\[\d\d:\d\d:\d\d\]|(?:INFO|WARNING|ERROR|DEBUG) *\|) /
const ERROR_MESSAGE = /^(?:Query execution error|Could not connect|Invalid check|YAML syntax|Error occurred)/

/** Whether `line` is a prefix of a scan's first line. */
export function isTruncatedScanHeader(line: string): boolean {
  const prefix = PREFIX.exec(`${line} `)?.[0]
  if (prefix === undefined) return /^\[[\d:]{0,8}$/.test(line) || isTruncatedPrefix('INFO   |', line)
  return 'Soda Core 3.'.startsWith(line.slice(prefix.length))
}

/** Splits a log into scans, and each scan into messages. A line without `PREFIX` continues a message. */
function splitScans(lines: Iterable<string>): string[][] {
  const scans: string[][] = []
  let messages: string[] | undefined
  let hasSummary = false
  let continuation: string[] = []
  const flushContinuation = (): void => {
    if (continuation.length === 0) return
    messages?.push([messages.pop(), continuation].flat().join('\n'))
    continuation = []
  }
  for (const line of lines) {
    const prefix = PREFIX.exec(line)?.[0]
    if (prefix === undefined) {
      if (messages) continuation.push(line)
      continue
    }
    flushContinuation()
    const message = line.slice(prefix.length)
    const isBanner = /^Soda Core 3\.\d/.test(message)
    const isSummary = message.startsWith('Scan summary:')
    if (isBanner || (isSummary && (hasSummary || !messages))) {
      scans.push((messages = []))
      hasSummary = false
    }
    hasSummary ||= isSummary
    messages?.push(message)
  }
  flushContinuation()
  return scans
}

function parseScan(messages: string[], label: string | undefined, context: ParseContext): EngineRun {
  const summary = parseSummary(messages)
  const errors = messages.filter((message) => ERROR_MESSAGE.test(message))
  const traceback = messages.findLast((message) => message.includes(`\n${TRACEBACK}`))
  const isAborted = traceback !== undefined || errors.some((error) => error.startsWith('Error occurred'))
  if (!summary && !isAborted) return createInvalidRun('soda', TRUNCATED_OUTPUT_ERROR, label)

  const results = summary?.results ?? []
  attachErrors(results, errors)
  if (!context.showValues) maskHeaderlessColumns(results)
  const checks = results.map((result) => createSodaCheck(result, context.showValues))
  const errorListIndex = messages.findIndex((message) => /\nERRORS:$/.test(message))
  if (isAborted || errorListIndex !== -1 || (summary?.errorCount ?? 0) > 0) {
    const cause =
      errorListIndex === -1
        ? (errors[0] ?? (traceback && extractExceptionText(traceback)))
        : messages[errorListIndex + 1]
    checks.push(createScanErrorCheck(cause ?? '', context))
  }
  const evidenceErrors = summary && !summary.isComplete ? [TRUNCATED_OUTPUT_ERROR] : []
  return { engine: 'soda', label, checks, datasets: buildSodaDatasets(results), errors: evidenceErrors }
}

export function parseScanLog(lines: Iterable<string>, context: ParseContext): EngineRun[] {
  const scans = splitScans(lines)
  return scans.map((messages, index) =>
    parseScan(messages, scans.length > 1 ? `scan ${index + 1}` : undefined, context)
  )
}
