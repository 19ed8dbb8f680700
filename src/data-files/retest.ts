import { selectRejectedRows } from '../evaluation/files/rejected-rows.ts'
import type { Policy } from '../model/policy.ts'
import { formatCount } from '../util/format.ts'
import { memoizeByKey } from '../util/memoize.ts'
import { DataFileError } from './errors.ts'
import { buildMeasurement, type OpenFile } from './measure.ts'
import type { QueryProcess } from './query-process/index.ts'
import { type ExcludedRowIds, excludeRows } from './remaining-rows.ts'
import { type FileTestResults, runSingleTest, type TestExecution } from './run-tests.ts'
import { TEST_DEFINITIONS } from './validators/registry.ts'
import { createRowTestResult, type TestResult } from './validators/validator.ts'

/** Each pass can reject rows that other rows depend on, as in a hierarchy of parents and children. */
const MAX_PASS_COUNT = 50
const AFTER_REJECTION = 'once the rejected rows are removed'

/** A file with either `testResults`, or the `error` that ended its validation. */
export interface TestedFile {
  file: OpenFile
  testResults?: FileTestResults
  error?: unknown
}

interface Rejections {
  rowIdsByTable: ExcludedRowIds
  /** The tests that reject the rows. */
  executions: TestExecution[]
}

function collectRejections({ file, testResults }: TestedFile, policy: Policy): Rejections {
  const rowIdsByTable: ExcludedRowIds = new Map()
  if (!testResults) return { rowIdsByTable, executions: [] }
  const { failingRowIds, testChecks } = buildMeasurement(file, testResults)
  const rejectedRowIds = selectRejectedRows(failingRowIds, file.policy, policy)
  for (const [{ dataset = '' }, rowIds] of rejectedRowIds) {
    const tableRowIds = rowIdsByTable.get(dataset) ?? new Set()
    for (const rowId of rowIds) tableRowIds.add(rowId)
    rowIdsByTable.set(dataset, tableRowIds)
  }
  const executions = testChecks.flatMap((check, index) =>
    rejectedRowIds.has(check) ? (testResults.executions[index] ?? []) : []
  )
  return { rowIdsByTable, executions }
}

/** Adds the failures of `retest`, which ran on the remaining rows. `firstResult` is the result on all rows. */
function mergeResults(
  firstResult: TestResult,
  latestResult: TestResult,
  { table, result }: TestExecution
): TestResult {
  if (!result) return latestResult
  if (result.failureCount === 0) return { ...latestResult, newestTime: result.newestTime }
  if (!table || !result.failingRowIds || !latestResult.failingRowIds)
    return result.failureCount > latestResult.failureCount || latestResult.failingRowIds
      ? { ...result, failingRowIds: undefined, message: `${result.message} (${AFTER_REJECTION})` }
      : latestResult
  const failingRowIds = [...new Set([...latestResult.failingRowIds, ...result.failingRowIds])].sort(
    (a, b) => a - b
  )
  const firstRowIds = new Set(firstResult.failingRowIds)
  const addedRowIds = failingRowIds.filter((rowId) => !firstRowIds.has(rowId))
  const { message } = createRowTestResult(addedRowIds, table, [
    `fails ${AFTER_REJECTION}`,
    `fail ${AFTER_REJECTION}`
  ])
  return {
    failureCount: failingRowIds.length,
    failingRowIds,
    message: [firstResult.message, message].filter(Boolean).join('. ')
  }
}

const listCrossRowExecutions = ({ testResults }: TestedFile): TestExecution[] =>
  (testResults?.executions ?? []).filter(
    ({ test, result, error }) => TEST_DEFINITIONS[test.type].isCrossRow && result && !error
  )

/**
 * Runs the cross-row tests of `testedFiles` again without the rejected rows of any file, and adds the new failures
 * to their results. Repeats until no further row is rejected, so that the published rows pass every blocking test.
 */
export async function retestRemainingRows(
  testedFiles: TestedFile[],
  policy: Policy,
  queryProcess: QueryProcess
): Promise<void> {
  const firstResults = new Map(
    testedFiles.flatMap(listCrossRowExecutions).map((execution) => [execution, execution.result])
  )
  if (firstResults.size === 0) return
  const getFileCopyPath = memoizeByKey((file: OpenFile) => file.createTempPath())
  for (let passCount = 0, previousRejectedCount = 0; ; passCount++) {
    let rejectedCount = 0
    const remainingFiles = testedFiles
      .filter(({ testResults }) => testResults)
      .map((testedFile) => {
        const { file } = testedFile
        const { rowIdsByTable, executions: rejectingExecutions } = collectRejections(testedFile, policy)
        for (const rowIds of rowIdsByTable.values()) rejectedCount += rowIds.size
        const getCopyPath = (): string => getFileCopyPath(file)
        return {
          testedFile,
          rejectingExecutions,
          tableSet: excludeRows(file.tableSet, rowIdsByTable, file.policy, getCopyPath)
        }
      })
    if (rejectedCount === previousRejectedCount) return
    previousRejectedCount = rejectedCount
    for (const { testedFile, rejectingExecutions, tableSet } of remainingFiles) {
      const otherTableSets = remainingFiles.flatMap((other) =>
        other.testedFile === testedFile ? [] : other.tableSet
      )
      try {
        for (const execution of listCrossRowExecutions(testedFile)) {
          const retest = await runSingleTest(execution.test, {
            ...testedFile.file,
            tableSet,
            otherTableSets,
            queryProcess
          })
          const latestResult = execution.result as TestResult
          execution.error = retest.error
          const firstResult = firstResults.get(execution) ?? latestResult
          // A rejected row stays rejected. Any other failure of an earlier pass counts only if it still occurs.
          const baseResult = rejectingExecutions.includes(execution) ? latestResult : firstResult
          execution.result = mergeResults(firstResult, baseResult, retest)
          if (passCount >= MAX_PASS_COUNT && execution.result.failureCount > latestResult.failureCount)
            execution.error = new DataFileError(
              `The test still finds new failing rows after ${formatCount(MAX_PASS_COUNT, 'pass', 'passes')} over the remaining rows. Make it return all rows of a failing group at once`
            )
          if (execution.error) execution.result = undefined
        }
      } catch (error) {
        Object.assign(testedFile, { error, testResults: undefined })
      }
    }
  }
}
