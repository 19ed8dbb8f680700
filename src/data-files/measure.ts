import { basename } from 'node:path'
import type { FailingRowIds } from '../evaluation/files/rejected-rows.ts'
import type { Check } from '../model/check.ts'
import { deduplicateCheckIds } from '../model/check-ids.ts'
import { DATA_FILE_ENGINE } from '../model/codes.ts'
import {
  type DataFormatId,
  getFlatTableName,
  isFlatFormat,
  type OpenOptions,
  type ProgressHandler,
  type Snapshot
} from '../model/data-format.ts'
import type { Table } from '../model/data-table.ts'
import type { Dataset } from '../model/dataset.ts'
import type { FilePolicy, FileTest } from '../model/files.ts'
import { formatIsoTime } from '../util/time.ts'
import { createMalformedRowsCheck, createStructureCheck, createTestCheck, getTestTags } from './checks.ts'
import { describeTable } from './describe-table.ts'
import { QueryProcess } from './query-process/index.ts'
import { type FileTestResults, runFileTests, type TestContext, type TestExecution } from './run-tests.ts'
import { isBlockingFailure } from './structure.ts'
import { FileTimeout } from './timeout.ts'

export interface ScanOptions extends OpenOptions {
  now: number
  skipTags: string[]
  showValues: boolean
}

/** A data file whose tables are open. The caller disposes `tableSet`. */
export interface OpenFile extends Omit<TestContext, 'otherTableSets' | 'queryProcess'>, ScanOptions {
  snapshot: Snapshot
  formatId: DataFormatId
}

export interface FileMeasurement {
  formatId: DataFormatId
  /** If false, no test ran and `datasets` is empty. */
  isStructureValid: boolean
  structureChecks: Check[]
  /** In the order of the policy's `tests`. */
  testChecks: Check[]
  datasets: Dataset[]
  emptyRowCount: number
  failingRowIds: FailingRowIds
}

/** If `table` has several freshness tests, returns the earliest of their newest timestamps. */
function getNewestTime(table: Table, executions: TestExecution[]): string | undefined {
  const times = executions.flatMap((execution) =>
    execution.table === table ? (execution.result?.newestTime ?? []) : []
  )
  return times.length > 0 ? formatIsoTime(Math.min(...times)) : undefined
}

export const getFileLabel = (policy: FilePolicy, isFlat: boolean): string =>
  isFlat ? getFlatTableName(policy) : (policy.name ?? basename(policy.publish ?? policy.path))

/** Rejects if the file is unreadable. */
export async function openFile(snapshot: Snapshot, options: ScanOptions): Promise<OpenFile> {
  const { format, policy } = snapshot
  const timeout = new FileTimeout(policy.timeout)
  using _timer = timeout.startTimer()
  let isOpening = true
  // A format that reads the whole file when it is opened reports progress after each chunk.
  const onProgress: ProgressHandler = (step, fraction) => {
    if (isOpening) timeout.getRemainingTime(`the scan of ${basename(policy.path)}`)
    options.onProgress(step, fraction)
  }
  const tableSet = await format.openTables(snapshot, { ...options, onProgress })
  isOpening = false
  const formatId = tableSet.formatId ?? format.id
  return { ...options, snapshot, policy, formatId, tableSet, timeout }
}

export const testOpenFile = (file: OpenFile & TestContext): Promise<FileTestResults> =>
  runFileTests(
    file,
    (test: FileTest) => !getTestTags(test).some((tag) => file.skipTags.includes(tag.toLowerCase()))
  )

/** Converts `testResults` to checks and measurements, without applying the policy. */
export function buildMeasurement(
  { policy, formatId, showValues }: OpenFile,
  { structureResults, scanResults, executions }: FileTestResults
): FileMeasurement {
  const checkContext = {
    source: policy.path,
    fileLabel: getFileLabel(policy, isFlatFormat(formatId)),
    showValues
  }
  const failingRowIds: FailingRowIds = new Map()
  const testChecks = executions.map((execution) => {
    const { table, result } = execution
    const check = createTestCheck(execution, table && scanResults.get(table)?.rowCount, checkContext)
    if (result?.failingRowIds) failingRowIds.set(check, result.failingRowIds)
    return check
  })
  deduplicateCheckIds(testChecks, (index) => JSON.stringify(executions[index]?.test))
  const structureChecks = structureResults.map((result) => createStructureCheck(result, checkContext))
  for (const [{ name }, { malformedRows, rowCount }] of scanResults) {
    if (!malformedRows) continue
    const check = createMalformedRowsCheck(name, malformedRows, rowCount, checkContext)
    structureChecks.push(check)
    failingRowIds.set(check, malformedRows.rowIds)
  }
  return {
    formatId,
    isStructureValid: !structureResults.some(isBlockingFailure),
    structureChecks,
    testChecks,
    datasets: [...scanResults].map(([table, scanResult]) => ({
      ...describeTable(table, scanResult, policy),
      newest: getNewestTime(table, executions),
      engine: DATA_FILE_ENGINE,
      source: policy.path
    })),
    emptyRowCount: [...scanResults.values()].reduce((sum, { emptyRowCount = 0 }) => sum + emptyRowCount, 0),
    failingRowIds
  }
}

/** Opens, tests and closes one file, without access to other files. Rejects if the file is unreadable. */
export async function measureFile(snapshot: Snapshot, options: ScanOptions): Promise<FileMeasurement> {
  const file = await openFile(snapshot, options)
  using _tableSet = file.tableSet
  using queryProcess = new QueryProcess()
  return buildMeasurement(file, await testOpenFile({ ...file, otherTableSets: [], queryProcess }))
}
