import type { ProgressHandler } from '../model/data-format.ts'
import type { RowBatch, ScanResult, StructureCheckResult, Table, TableSet } from '../model/data-table.ts'
import { type FilePolicy, type FileTest, getTestColumns } from '../model/files.ts'
import { formatList } from '../util/format.ts'
import { suggestSpelling } from '../util/spelling.ts'
import { type BatchQueue, createBatchQueue } from './batch-queue.ts'
import { suspendSignalHandlers } from './cleanup.ts'
import { DataFileError } from './errors.ts'
import { quoteIdentifier } from './formats/sqlite/driver.ts'
import type { QueryProcess } from './query-process/index.ts'
import { findName } from './resolve-names.ts'
import { isBlockingFailure } from './structure.ts'
import { type FileTimeout, TimeoutError } from './timeout.ts'
import { TEST_DEFINITIONS } from './validators/registry.ts'
import { runSqlTest, type SqlTestContext } from './validators/sql.ts'
import type { RowValidator, TestResult } from './validators/validator.ts'

/** The test was skipped if both `result` and `error` are undefined. */
export interface TestExecution {
  test: FileTest
  table?: Table
  validator?: RowValidator
  result?: TestResult
  error?: unknown
}

export interface FileTestResults {
  structureResults: StructureCheckResult[]
  /** Empty if a structure check blocks. */
  scanResults: Map<Table, ScanResult>
  executions: TestExecution[]
}

export interface TestContext {
  policy: FilePolicy
  tableSet: TableSet
  /** The other readable files of the policy. */
  otherTableSets: TableSet[]
  timeout: FileTimeout
  queryProcess: QueryProcess
  now: number
  onProgress: ProgressHandler
  createTempPath: () => string
}

const describeTest = ({ name, type, column }: FileTest): string =>
  `the test ${name ?? type}${column ? ` on ${column}` : ''}`

function resolveColumn(name: string, table: Table): string {
  const column = findName(name, Object.keys(table.columns))
  if (column !== undefined) return column
  // The existing columns are not listed: in a file without a header, their names are cell values.
  throw new DataFileError(`Column ${name} does not exist. Correct the test, or the file's columns`)
}

function resolveTable({ table, type }: FileTest, tables: Table[]): Table | undefined {
  const tableNames = tables.map(({ name }) => name)
  if (table === undefined) {
    if (tables.length === 1) return tables[0]
    if (type === 'sql') return undefined
    throw new DataFileError(`The test needs a "table". The file has ${formatList(tableNames) || 'none'}`)
  }
  const tableName = findName(table, tableNames)
  if (tableName !== undefined) return tables[tableNames.indexOf(tableName)]
  const hint = suggestSpelling(table, tableNames) || ` The tables are ${formatList(tableNames)}.`
  throw new DataFileError(`Table ${table} does not exist.${hint} Correct the test, or the file`)
}

function createExecution(test: FileTest, tables: Table[], isEnabled: boolean): TestExecution {
  try {
    return { test, table: resolveTable(test, tables) }
  } catch (error) {
    return isEnabled ? { test, error } : { test }
  }
}

function createBatchHandler(
  { test, validator }: TestExecution,
  timeout: FileTimeout
): BatchQueue | undefined {
  const onBatch = validator?.onBatch
  if (!onBatch) return undefined
  if (!TEST_DEFINITIONS[test.type].canBacktrack) return { addBatch: onBatch, flushBatches: () => undefined }
  // Each interruptible call starts a thread.
  return createBatchQueue((batches) =>
    timeout.runInterruptible(describeTest(test), () => batches.forEach((batch) => onBatch(batch)))
  )
}

/** Checks the structure of `table` and feeds the validators of all `executions` in one scan. */
async function scanTable(
  table: Table,
  executions: TestExecution[],
  testContext: TestContext,
  isRescan = false
): Promise<ScanResult> {
  const { now, tableSet, otherTableSets, timeout } = testContext
  const scannedColumns: string[] = []
  const registerColumn = (column: string): number =>
    scannedColumns.includes(column) ? scannedColumns.indexOf(column) : scannedColumns.push(column) - 1
  for (const execution of executions) {
    const { test } = execution
    try {
      const columns = getTestColumns(test).map((name) => resolveColumn(name, table))
      const context = {
        test,
        table,
        columns,
        columnIndexes: columns.map(registerColumn),
        now,
        tableSet,
        otherTableSets,
        checkTimeout: () => void timeout.getRemainingTime(describeTest(test))
      }
      execution.validator = await TEST_DEFINITIONS[test.type].createValidator?.(context)
    } catch (error) {
      execution.error = error
    }
  }
  const batchHandlers = executions.flatMap((execution) => createBatchHandler(execution, timeout) ?? [])
  const boundsHandlers = executions.flatMap(({ validator }) => validator?.onBounds ?? [])
  const canBlockEventLoop = executions.some(({ test }) => TEST_DEFINITIONS[test.type].canBacktrack)
  using _suspension = canBlockEventLoop ? await suspendSignalHandlers() : undefined
  const handleBatch = (batch: RowBatch): void => {
    timeout.getRemainingTime(`the scan of ${table.name}`)
    for (const { addBatch } of batchHandlers) addBatch(batch)
  }
  const scanResult = await table.scanRows(scannedColumns, {
    onBatch: batchHandlers.length > 0 ? handleBatch : undefined,
    onBounds(rowId, bounds) {
      for (const onBounds of boundsHandlers) onBounds(rowId, bounds)
    }
  })
  for (const { flushBatches } of batchHandlers) flushBatches()
  if (!scanResult.hasStaleParsers || isRescan) return scanResult
  for (const execution of executions) Object.assign(execution, { validator: undefined, error: undefined })
  return await scanTable(table, executions, testContext, true)
}

async function finalizeExecution(execution: TestExecution, context: TestContext): Promise<void> {
  const { test, table, validator } = execution
  const { policy, timeout, queryProcess } = context
  const step = describeTest(test)
  const useSpatialite = test.spatialite ?? policy.spatialite
  const checkTimeout = (): void => void timeout.getRemainingTime(step)
  const runQuery: SqlTestContext['runQuery'] = (request) =>
    timeout
      .waitFor(step, () => queryProcess.runQuery({ ...request, useSpatialite }))
      .catch((error: unknown) => {
        if (error instanceof TimeoutError) queryProcess[Symbol.dispose]()
        throw error
      })
  context.onProgress(test.name ?? test.type)
  try {
    if (validator) execution.result = await validator.getResult()
    else Object.assign(execution, await runSqlTest(test, table, { ...context, checkTimeout, runQuery }))
  } catch (error) {
    if (error instanceof TimeoutError) throw error
    execution.error = error
  }
  // The validator's state, such as the keys of a `unique` test, would stay in memory until all files are tested.
  execution.validator = undefined
}

/** The table may be a view, whose query can be endless. Its scan cannot be interrupted, so the query runs first. */
async function assertFiniteTable(table: Table, context: TestContext): Promise<void> {
  if (table.hasRowIds) return
  const query = `SELECT count(*) FROM ${quoteIdentifier(table.name)}`
  await finalizeExecution({ test: { type: 'sql', name: `row count of ${table.name}`, query } }, context)
}

/** Runs `test` alone, on a file whose structure is known to be valid. */
export async function runSingleTest(test: FileTest, context: TestContext): Promise<TestExecution> {
  using _timer = context.timeout.startTimer()
  const execution = createExecution(test, context.tableSet.tables, true)
  if (execution.table && TEST_DEFINITIONS[test.type].createValidator)
    await scanTable(execution.table, [execution], context)
  if (!execution.error) await finalizeExecution(execution, context)
  return execution
}

/** Runs the structure checks and the file's tests. If a structure check blocks, every test is reported as skipped. */
export async function runFileTests(
  context: TestContext,
  isEnabled: (test: FileTest) => boolean
): Promise<FileTestResults> {
  const { tableSet, policy, timeout } = context
  using _timer = timeout.startTimer()
  const executions = (policy.tests ?? []).map((test) =>
    createExecution(test, tableSet.tables, isEnabled(test))
  )
  const listRunnable = (): TestExecution[] =>
    executions.filter(({ test, error }) => isEnabled(test) && !error)
  const skipAllTests = (structureResults: StructureCheckResult[]): FileTestResults => ({
    structureResults,
    scanResults: new Map(),
    executions: executions.map(({ test, table }) => ({ test, table }))
  })

  const detectCorruption = (): Promise<StructureCheckResult | undefined> =>
    timeout.waitFor('the integrity check', async () => tableSet.detectCorruption?.())

  const scanResults = new Map<Table, ScanResult>()
  try {
    for (const table of tableSet.tables) {
      await assertFiniteTable(table, context)
      const tableExecutions = listRunnable().filter((execution) => execution.table === table)
      scanResults.set(table, await scanTable(table, tableExecutions, context))
    }
  } catch (error) {
    const corruption = error instanceof TimeoutError ? undefined : await detectCorruption()
    if (corruption) return skipAllTests([corruption])
    throw error
  }
  const corruption = await detectCorruption()
  if (corruption) return skipAllTests([corruption])
  const structureResults = [tableSet, ...scanResults.values()].flatMap((source) => source.structureResults)
  if (structureResults.some(isBlockingFailure)) return skipAllTests(structureResults)

  for (const execution of listRunnable()) await finalizeExecution(execution, context)
  return { structureResults, scanResults, executions }
}
