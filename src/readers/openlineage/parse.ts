import { posix } from 'node:path'
import type { ExitCodeMeanings } from '../../model/engine-traits.ts'
import type { Completeness, EngineRun, EvidenceError, ParseResult } from '../../model/evidence.ts'
import type { ParseContext, ResultFile } from '../../model/reader.ts'
import { formatList } from '../../util/format.ts'
import { createFragmentResult } from '../shared/fragments.ts'
import { parseRecords } from '../shared/json-lines.ts'
import { createInvalidRun } from '../shared/parsing.ts'
import { findUnevaluatedRun } from '../shared/unevaluated-run.ts'
import { resolveDbtFailures } from './dbt-counts.ts'
import { createChecks, getExecutionCheckId } from './checks.ts'
import { mergeDatasetFacts } from './datasets.ts'
import { parseEvent, type RunEvent } from './event.ts'
import { buildRunTrees, type RunTree, selectNewest } from './run-tree.ts'

const CYCLE_ERROR: EvidenceError = {
  code: 'invalid record',
  message: 'The "parent" facets of the runs form a cycle. Correct the producer.'
}

const NO_RUN_ERROR: EvidenceError = {
  code: 'no checks',
  message: 'The events contain no run event. Check that the job ran, and that its events were saved.'
}

/** dbt-ol exits with the code of dbt. */
const DBT_EXIT_CODES: ExitCodeMeanings = { failure: [1], warning: [], crashDescription: 'dbt did not finish' }

/** The terminal event of a root run follows the events of all its children. */
const getCompleteness = ({ runId, topRuns }: RunTree): Completeness =>
  topRuns.some((run) => run.runId === runId && run.state !== undefined)
    ? { is: 'complete' }
    : { is: 'unknown', reason: 'the events do not include the end of the root run' }

function findUnfinishedRuns({ runs }: RunTree): EvidenceError[] {
  const runIds = new Set(runs.map(({ runId }) => runId))
  const jobNames = runs.flatMap(({ state, jobName, dbtJobType, parent }) => {
    if (state === undefined || (state === 'ABORT' && dbtJobType === 'JOB')) return jobName
    // dbt-ol always reports the command that ran a node. Any other parent may report to another transport.
    return dbtJobType && dbtJobType !== 'JOB' && parent && !runIds.has(parent.runId) ? parent.jobName : []
  })
  if (jobNames.length === 0) return []
  const message = `The run of ${formatList([...new Set(jobNames)])} has no COMPLETE or FAIL event, so later results may be missing. Rerun the job, and set "results" to all its events.`
  return [{ code: 'cut off', message }]
}

/** Returns the run with the file of its last event. */
function createEngineRun(tree: RunTree, showValues: boolean): { file: string; run: EngineRun } {
  const events = tree.runs.flatMap((run) => run.events).sort((a, b) => a.event.time - b.event.time)
  const checks = createChecks(tree, showValues)
  const completedRuns = tree.runs.filter(({ state }) => state === 'COMPLETE')
  const hasSkippedDbtTests = tree.runs.some(
    ({ state, dbtJobType }) => state === 'ABORT' && dbtJobType === 'TEST'
  )
  const file = events.at(-1)?.file ?? ''
  return {
    file,
    run: {
      engine: 'openlineage',
      label: `the job ${tree.jobName}`,
      // With `run`, the files of each command and the older files are combined separately.
      series: ['openlineage', posix.dirname(file), tree.jobKey].join('\n'),
      time: events.at(-1)?.event.time,
      latestTime: events.at(-1)?.event.latestTime,
      exitCodes: tree.topRuns.every(({ dbtJobType }) => dbtJobType === 'JOB') ? DBT_EXIT_CODES : undefined,
      completeness: getCompleteness(tree),
      checks,
      datasets: mergeDatasetFacts(events.flatMap(({ event }) => event.datasets)),
      errors: [...findUnfinishedRuns(tree), ...findUnevaluatedRun(checks)],
      builtCheckIds: new Set(completedRuns.map(getExecutionCheckId)),
      // The events do not link a skipped test to a failure, so each failure may be the cause.
      skips: hasSkippedDbtTests ? linkFailuresToSkips(checks) : undefined
    }
  }
}

function linkFailuresToSkips(checks: EngineRun['checks']): EngineRun['skips'] {
  const selectIds = (status: string): string[] =>
    checks.filter((check) => check.status === status).map(({ check_id }) => check_id)
  const skippedNodeId = 'openlineage.skipped'
  return new Map([
    [skippedNodeId, selectIds('skipped')],
    ...selectIds('fail').map((id): [string, string[]] => [id, [skippedNodeId]])
  ])
}

/** Treats the files as one stream, and evaluates the newest run of each root job. */
function combineEventFiles(
  eventsByFile: Map<string, RunEvent[]>,
  showValues: boolean
): Map<string, EngineRun[]> {
  const [firstFile = ''] = eventsByFile.keys()
  const trees = buildRunTrees(
    [...eventsByFile].flatMap(([file, events]) => events.map((event) => ({ file, event })))
  )
  if (!trees?.length)
    return new Map([[firstFile, [createInvalidRun('openlineage', trees ? NO_RUN_ERROR : CYCLE_ERROR)]]])

  const checkingJobKeys = new Set(
    trees
      .filter(({ runs }) => runs.some(({ assertions }) => assertions.length > 0))
      .map(({ jobKey }) => jobKey)
  )
  const newestRuns = selectNewest(trees, ({ jobKey }) => jobKey).map((tree) => ({
    ...createEngineRun(tree, showValues),
    hasAssertions: checkingJobKeys.has(tree.jobKey)
  }))
  // A job that only loads data is not an empty test run, if another job of the stream has assertions.
  const checkingRun = newestRuns.find(({ hasAssertions }) => hasAssertions)?.run
  const runsByFile = new Map<string, EngineRun[]>()
  for (const { file, run, hasAssertions } of newestRuns) {
    if (checkingRun && !hasAssertions && run.checks.length === 0 && run.errors.length === 0) {
      if (Number(run.time) < Number(checkingRun.time))
        Object.assign(checkingRun, { time: run.time, latestTime: run.latestTime })
      for (const dataset of run.datasets) checkingRun.datasets.push(dataset)
      for (const checkId of run.builtCheckIds ?? []) checkingRun.builtCheckIds?.add(checkId)
    } else if (!runsByFile.get(file)?.push(run)) runsByFile.set(file, [run])
  }
  return runsByFile
}

export function parseResults(file: ResultFile, context: ParseContext): ParseResult {
  const parsed = parseRecords(
    file,
    'an OpenLineage event with a valid eventType, eventTime, run and job',
    parseEvent
  )
  if (!('values' in parsed)) return parsed
  const events = parsed.values.flat()
  resolveDbtFailures(events, context)
  return createFragmentResult('part of a stream of OpenLineage events', events, combineEventFiles)
}
