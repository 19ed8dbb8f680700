import { type JsonObject, toArray, toObject, toText } from '../../util/json.ts'
import { parseRunTime } from '../shared/run-time.ts'
import { type Assertion, parseAssertions } from './assertions.ts'
import { type DatasetFacts, parseDatasetFacts } from './datasets.ts'

export interface RunReference {
  runId: string
  /** The namespace and the name. A namespace may contain a host, so this is never shown. */
  jobKey: string
  jobName: string
}

/** The fields of a run event that the gate uses. The rest, which is most of each event, is not retained. */
export interface RunEvent extends RunReference {
  type: string
  time: number
  /** The latest possible time, if `eventTime` has no time zone. */
  latestTime?: number
  parent?: RunReference
  root?: RunReference
  /** The `jobType` of a dbt job, such as JOB, MODEL or TEST. */
  dbtJobType?: string
  /** The run is one SQL statement of its parent. */
  isStatement: boolean
  /** Equal for all attempts of one Airflow task instance. */
  attemptKey?: string
  assertions: Assertion[]
  datasets: DatasetFacts[]
  outputName?: string
  errorText?: string
}

const EVENT_TYPES = new Set(['START', 'RUNNING', 'COMPLETE', 'ABORT', 'FAIL', 'OTHER'])

function parseReference(value: unknown): RunReference | undefined {
  const { run, job } = toObject(value)
  const runId = toText(toObject(run).runId)
  const jobName = toText(toObject(job).name)
  return runId && jobName
    ? { runId, jobName, jobKey: `${toText(toObject(job).namespace)}\n${jobName}` }
    : undefined
}

/** A job event or a dataset event describes lineage and has no run. */
const isStaticEvent = (event: JsonObject): boolean =>
  event.run == null &&
  event.eventTime !== undefined &&
  parseAssertions({ ...event, inputs: [event.dataset, ...toArray(event.inputs)] }).length === 0

/** Returns an empty array for an event without a run, and undefined for an invalid event. */
export function parseEvent(value: unknown): RunEvent[] | undefined {
  const event = toObject(value)
  if (isStaticEvent(event)) return []
  const reference = parseReference(event)
  const { time, latestTime } = parseRunTime(event.eventTime)
  const type = toText(event.eventType)?.toUpperCase() ?? 'OTHER'
  if (!reference || time === undefined || !EVENT_TYPES.has(type)) return undefined

  const runFacets = toObject(toObject(event.run).facets)
  const parentFacet = toObject(runFacets.parent ?? runFacets.parentRun)
  const { integration, jobType } = toObject(toObject(toObject(event.job).facets).jobType)
  const { try_number, map_index } = toObject(toObject(runFacets.airflow).taskInstance)
  const dbtJobType = toText(integration)?.toUpperCase() === 'DBT' ? (toText(jobType) ?? '') : undefined
  return [
    {
      ...reference,
      type,
      time,
      latestTime,
      parent: parseReference(parentFacet),
      root: parseReference(parentFacet.root),
      dbtJobType,
      isStatement: jobType === 'SQL' || jobType === 'QUERY',
      attemptKey: try_number === undefined ? undefined : JSON.stringify([reference.jobKey, map_index]),
      assertions: parseAssertions(event),
      datasets: parseDatasetFacts(event, type === 'COMPLETE' && dbtJobType !== 'TEST'),
      // The output of a dbt test is its audit table.
      outputName: dbtJobType === 'TEST' ? undefined : toText(toObject(toArray(event.outputs)[0]).name),
      errorText: toText(toObject(runFacets.errorMessage).message)
    }
  ]
}
