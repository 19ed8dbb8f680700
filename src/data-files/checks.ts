import { selectArguments } from '../model/check-arguments.ts'
import { type Check, formatSubject } from '../model/check.ts'
import { DATA_FILE_ENGINE } from '../model/codes.ts'
import type { MalformedRows, StructureCheckResult } from '../model/data-table.ts'
import { type FileTest, getTestColumns } from '../model/files.ts'
import { formatEngineError } from '../util/engine-errors.ts'
import { DataFileError } from './errors.ts'
import type { TestExecution } from './run-tests.ts'
import { TEST_DEFINITIONS } from './validators/registry.ts'

export interface CheckContext {
  /** The `path` of the `files` entry. */
  source: string
  /** Replaces the table name in the id and subject of a file-level check. Must be stable between runs. */
  fileLabel: string
  showValues: boolean
}

const buildCheckId = (...parts: (string | undefined)[]): string =>
  [DATA_FILE_ENGINE, ...parts].filter(Boolean).join('.').replaceAll(' ', '_')

export const getTestTags = ({ type, tags = [] }: FileTest): string[] => [...new Set([...tags, type])]

export function createStructureCheck(
  { name, table, errorMessage, failureCount, isAdvisory }: StructureCheckResult,
  { source, fileLabel }: CheckContext
): Check {
  return {
    check_id: buildCheckId(table ?? fileLabel, name),
    engine: DATA_FILE_ENGINE,
    subject: table ?? fileLabel,
    status: errorMessage ? 'fail' : 'pass',
    severity: isAdvisory ? 'warn' : 'error',
    failures: errorMessage ? (failureCount ?? 1) : 0,
    message: errorMessage,
    name,
    kind: 'integrity',
    dataset: table,
    source
  }
}

/** A row-level check, with the id of the structure check that it replaces. */
export const createMalformedRowsCheck = (
  table: string,
  { name, rowIds, message }: MalformedRows,
  rowCount: number,
  context: CheckContext
): Check => ({
  ...createStructureCheck(
    { name: name ?? 'row length', table, errorMessage: message, failureCount: rowIds.length },
    context
  ),
  kind: 'validity',
  unit: 'rows',
  total: rowCount
})

function formatTestError(error: unknown, showValues: boolean): string {
  if (error instanceof DataFileError) return error.message
  return formatEngineError((error as Error).message, 'a run with show-values', showValues)
}

export function createTestCheck(
  { test, table, result, error }: TestExecution,
  rowCount: number | undefined,
  { source, fileLabel, showValues }: CheckContext
): Check {
  const name = test.name ?? test.type
  const { min, max, values, pattern, max_age, bbox, query } = test
  const columns = getTestColumns(test)
  const dataset = table?.name ?? test.table
  return {
    // The id depends on the policy only, so it is the same when the test has an error or is skipped.
    check_id: buildCheckId(test.table ?? fileLabel, name, columns.join('+')),
    engine: DATA_FILE_ENGINE,
    subject: formatSubject(dataset ?? fileLabel, columns.join(', ') || undefined),
    status: error ? 'error' : !result ? 'skipped' : result.failureCount > 0 ? 'fail' : 'pass',
    severity: test.severity ?? 'error',
    failures: result?.failureCount,
    ...(result?.failureCount ? (result.miss ?? { unit: 'rows' }) : undefined),
    total: result?.failingRowIds && rowCount,
    message: error ? formatTestError(error, showValues) : result?.message,
    name,
    kind: TEST_DEFINITIONS[test.type].kind,
    dataset,
    column: columns.length === 1 ? columns[0] : undefined,
    tags: getTestTags(test),
    source,
    arguments: selectArguments({ min, max, values, pattern, max_age, bbox, query }),
    on_fail: test.on_fail
  }
}
