import type { Status } from '../../model/check.ts'
import type { EvidenceError, EngineRun } from '../../model/evidence.ts'
import { deduplicateCheckIds } from '../../model/check-ids.ts'
import type { ParseContext } from '../../model/reader.ts'
import { createInvalidRun, extractExceptionText, isTruncatedPrefix, TRACEBACK } from '../shared/parsing.ts'
import { createScanErrorCheck } from './errors.ts'
import { TRUNCATED_OUTPUT_ERROR, createSodaCheck, buildSodaDatasets, unquoteIdentifier } from './result.ts'
import { parseResultsTable } from './v4-table.ts'
import { maskHeaderlessColumns } from './header.ts'

const BANNER = /_\\+ CLI v\d/
const BANNER_LINES = ['__|  _ \\|  \\   \\\\', '\\__ \\ (   |   | _ \\\\', '____/\\___/___/_/  _\\\\ CLI v']
const RESULTS_HEADER = '### Contract results for '
const STATUS_BY_SUMMARY_LABEL: Record<string, Status> = {
  Passed: 'pass',
  Failed: 'fail',
  Warned: 'warn',
  'Not Evaluated': 'error'
}

const WRONG_COMMAND_ERROR: EvidenceError = {
  code: 'wrong command',
  message:
    'This Soda v4 command checked no data. Save the output of "soda contract verify"; "soda scan" needs Soda v3.'
}

/** Whether `line` is a prefix of a line of the CLI banner. */
export const isTruncatedBanner = (line: string): boolean =>
  BANNER_LINES.some((bannerLine) => isTruncatedPrefix(bannerLine, line))

/** Splits `lines` before each match. The first part has the lines before the first match. */
function splitAt(lines: string[], isPartStart: (line: string) => boolean): string[][] {
  const parts: string[][] = [[]]
  for (const line of lines) {
    if (isPartStart(line)) parts.push([])
    parts.at(-1)?.push(line)
  }
  return parts
}

function parseContractResults(
  lines: string[],
  error: string | undefined,
  file: string | undefined,
  context: ParseContext
): EngineRun {
  const dataset = unquoteIdentifier(lines[0]?.slice(RESULTS_HEADER.length).trim().split('/').at(-1) ?? '')
  const [table = [], summary = []] = splitAt(lines, (line) => line.startsWith('# Summary:'))
  const results = parseResultsTable(table, dataset)
  const getSummaryCount = (title: string): number | undefined => {
    const countText = summary.find((line) => line.startsWith(`| ${title} `))?.match(/\| +(\d+) \|/)?.[1]
    return countText === undefined ? undefined : Number(countText)
  }
  const hasMatchingCounts =
    getSummaryCount('Checks') === results.length &&
    getSummaryCount('Runtime Errors') !== undefined &&
    Object.entries(STATUS_BY_SUMMARY_LABEL).every(
      ([title, status]) =>
        (getSummaryCount(title) ?? 0) === results.filter((result) => result.status === status).length
    )
  if (!context.showValues) maskHeaderlessColumns(results)
  const checks = results.map((result) =>
    createSodaCheck({ ...result, error, location: file ? { file } : undefined }, context.showValues)
  )
  deduplicateCheckIds(checks, (index) => results[index]?.threshold ?? '')
  if (error !== undefined || getSummaryCount('Runtime Errors'))
    checks.push(createScanErrorCheck(error ?? '', context))
  const evidenceErrors = hasMatchingCounts ? [] : [TRUNCATED_OUTPUT_ERROR]
  return {
    engine: 'soda',
    label: `contract for ${dataset}`,
    checks,
    datasets: buildSodaDatasets(results),
    errors: evidenceErrors
  }
}

function findErrorText(lines: string[]): string | undefined {
  const text = lines.filter((line) => !/^[|+]/.test(line)).join('\n')
  const markerIndex = text.indexOf('🚨')
  if (markerIndex !== -1) return text.slice(markerIndex + 2).split(` | ${TRACEBACK}`, 1)[0]
  return text.includes(TRACEBACK) ? extractExceptionText(text) : undefined
}

/**
 * Parses one command's output. Undefined if it succeeded without verifying data, as "soda contract test"
 * does.
 */
function parseCommandOutput(lines: string[], context: ParseContext): EngineRun[] | undefined {
  const error = findErrorText(lines)
  const contracts = splitAt(lines, (line) => line.startsWith(RESULTS_HEADER)).slice(1)
  const files = lines
    .filter((line) => line.startsWith('Verifying contract'))
    .map((line) => /^Verifying contract 📜 (.+) 🤞/.exec(line)?.[1])
  const startedCount = files.length
  if (contracts.length > 0) {
    const runs = contracts.map((contract, index) =>
      parseContractResults(
        contract,
        error,
        startedCount === contracts.length ? files[index] : undefined,
        context
      )
    )
    return startedCount > contracts.length && error === undefined
      ? [...runs, createInvalidRun('soda', TRUNCATED_OUTPUT_ERROR)]
      : runs
  }
  if (error !== undefined)
    return [{ engine: 'soda', checks: [createScanErrorCheck(error, context)], datasets: [], errors: [] }]
  if (lines.some((line) => line.startsWith('Soda v3 commands')))
    return [createInvalidRun('soda', WRONG_COMMAND_ERROR)]
  return startedCount === 0 && lines.some((line) => line.includes('✅'))
    ? undefined
    : [createInvalidRun('soda', TRUNCATED_OUTPUT_ERROR)]
}

export function parseVerifyLog(lines: string[], context: ParseContext): EngineRun[] {
  const [beforeBanner = [], ...commands] = splitAt(lines, (line) => BANNER.test(line))
  // The Python API prints results with no banner.
  if (beforeBanner.some((line) => line.startsWith(RESULTS_HEADER))) commands.unshift(beforeBanner)
  const runs = commands.flatMap((command) => parseCommandOutput(command, context) ?? [])
  return runs.length === 0 && commands.length > 0 ? [createInvalidRun('soda', WRONG_COMMAND_ERROR)] : runs
}
