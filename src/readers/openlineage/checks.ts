import { type Check, formatSubject } from '../../model/check.ts'
import { formatEngineError } from '../../util/engine-errors.ts'
import { joinCheckId } from '../shared/check-id.ts'
import { inferKind } from '../shared/kinds.ts'
import {
  appendObservedValue,
  formatDuplicateValues,
  formatFailingRows,
  formatUnacceptedValues
} from '../shared/messages.ts'
import type { Assertion } from './assertions.ts'
import type { LineageRun, RunTree } from './run-tree.ts'

type Outcome = Pick<Check, 'status' | 'message' | 'failures' | 'unit'>

const DBT_TEST_ID = /^test\.[^.]+\.(.+?)(?:\.[\da-f]{10})?$/

function formatDbtCount(type: string, { failures, unit }: NonNullable<Assertion['count']>): string {
  if (unit !== 'rows' && type === 'unique') return formatDuplicateValues(failures)
  if (unit !== 'rows' && type === 'accepted_values') return formatUnacceptedValues(failures)
  const message = formatFailingRows({ kind: inferKind(type), type }, failures)
  return unit === 'capped' ? `At least ${message}` : message
}

/** From dbt, `actual` is the result of the test's `fail_calc`. A crashed or skipped test has none, or 0. */
function parseDbtFailure(
  { status, type = '', name, actual, count }: Assertion,
  showValues: boolean
): Outcome {
  // Releases that write no `name` write no `actual` either.
  if (name === undefined) return { status, unit: 'unknown', message: 'The test failed' }
  if (actual === undefined || actual === '0')
    return { status: 'error', message: 'The test crashed or was skipped. See the dbt log.' }
  if (!count)
    return { status, unit: 'unknown', message: appendObservedValue('The test failed', actual, showValues) }
  return { status, ...count, message: formatDbtCount(type, count) }
}

function parseOutcome(assertion: Assertion, run: LineageRun, showValues: boolean): Outcome {
  const { status, actual } = assertion
  if (run.state === 'ABORT' || status === 'skipped') return { status: 'skipped' }
  if (status === 'pass') return { status }
  if (status === 'error')
    return {
      status,
      message: "The assertion crashed, or its status is not supported. See the producer's log."
    }
  if (run.dbtJobType !== undefined) return parseDbtFailure(assertion, showValues)
  return { status, unit: 'unknown', message: appendObservedValue('The assertion failed', actual, showValues) }
}

const getTestName = ({ name, type }: Assertion, run: LineageRun): string =>
  (run.dbtJobType !== undefined && DBT_TEST_ID.exec(name ?? '')?.[1]) || (name ?? type ?? 'assertion')

function toCheck(assertion: Assertion, run: LineageRun, showValues: boolean): Check {
  const { dataset, column, type, severity, owner, isRunFacet } = assertion
  const testName = getTestName(assertion, run)
  const scope = dataset ?? (run.dbtJobType === undefined ? run.jobName : undefined)
  return {
    check_id: joinCheckId(
      'openlineage',
      scope,
      testName.startsWith(`${column}.`) ? undefined : column,
      testName
    ),
    engine: 'openlineage',
    subject: formatSubject(dataset, column),
    ...parseOutcome(assertion, run, showValues),
    severity,
    owner,
    // Without a column, the type alone does not identify the assertion.
    name:
      column !== undefined || (!isRunFacet && run.dbtJobType !== undefined) ? (type ?? testName) : testName,
    kind: inferKind(type ?? testName),
    dataset,
    column
  }
}

export const getExecutionCheckId = ({ jobName }: LineageRun): string => `openlineage.${jobName}.run`

function createExecutionCheck(run: LineageRun, showValues: boolean): Check {
  const dataset = run.events.findLast(({ event }) => event.outputName)?.event.outputName
  const errorText = run.events.findLast(({ event }) => event.errorText)?.event.errorText ?? ''
  return {
    check_id: getExecutionCheckId(run),
    engine: 'openlineage',
    subject: dataset,
    status: 'error',
    severity: 'error',
    message:
      run.state === 'ABORT'
        ? 'The run was aborted.'
        : formatEngineError(errorText, "the producer's log", showValues),
    name: run.jobName,
    kind: 'execution',
    dataset
  }
}

/** A `test` facet may repeat an assertion of a dataset: in the same run or, from dbt, in another run of the tree. */
function createRepeatPredicate({ runs }: RunTree): (assertion: Assertion, run: LineageRun) => boolean {
  const getKey = (assertion: Assertion, run: LineageRun): string =>
    [
      run.dbtJobType === undefined ? run.runId : run.parent?.runId,
      getTestName(assertion, run),
      assertion.status
    ].join()
  const datasetKeys = new Set(
    runs.flatMap((run) =>
      run.assertions.filter(({ isRunFacet }) => !isRunFacet).map((item) => getKey(item, run))
    )
  )
  return (assertion, run) => assertion.isRunFacet && datasetKeys.has(getKey(assertion, run))
}

/** dbt-ol fails a model's test run, with no error text, even if a test of severity error only warned. */
const hasOnlyWarned = ({ dbtJobType, assertions, events }: LineageRun): boolean =>
  dbtJobType === 'TEST' &&
  assertions.some(({ status }) => status === 'warn') &&
  !events.some(({ event }) => event.errorText)

/** dbt aborts the nodes that it skips after a failure, which is reported instead. */
const hasFailed = (run: LineageRun): boolean =>
  run.state === 'FAIL' ? !hasOnlyWarned(run) : run.state === 'ABORT' && run.dbtJobType === undefined

/** Returns a check for each assertion, and one execution check for each failure that nothing else explains. */
export function createChecks(tree: RunTree, showValues: boolean): Check[] {
  const isRepeat = createRepeatPredicate(tree)
  const topRuns = new Set(tree.topRuns)
  const runsWithBlocker = new Set<LineageRun>()
  const checksByRun = tree.runs.toReversed().map((run): Check[] => {
    const toChecks = (assertions: Assertion[]): Check[] =>
      assertions.map((item) => toCheck(item, run, showValues))
    const checks = toChecks(run.assertions.filter((assertion) => !isRepeat(assertion, run)))
    const isExplained =
      run.children.some((child) => runsWithBlocker.has(child)) ||
      (run.state !== 'ABORT' &&
        run.assertions.some(
          ({ status, severity }) => status === 'error' || (status === 'fail' && severity === 'error')
        )) ||
      checks.some(({ status }) => status === 'error')
    // The parent of a SQL statement either handles its failure, or fails too and names the output.
    const isReported = hasFailed(run) && !isExplained && (!run.isStatement || topRuns.has(run))
    if (isExplained || isReported) runsWithBlocker.add(run)
    return isReported ? [...checks, createExecutionCheck(run, showValues)] : checks
  })
  return checksByRun.reverse().flat()
}
