import type { EngineRun, MeasuredFile, ParseResult, SourcedRun } from '../../model/evidence.ts'
import type { Source, SourceRun } from '../../model/report.ts'
import { formatIsoTime, MINUTE } from '../../util/time.ts'

const serializeDataFile = ({
  policy,
  format,
  isStructureValid,
  published
}: MeasuredFile): SourceRun['data_file'] => ({
  path: policy.path,
  format,
  is_sound: isStructureValid,
  published: published && { time: new Date(published.time).toISOString(), tables: published.tables }
})

const floorToMinute = (time: number): number => time - (time % MINUTE)

/** Serializes the run metadata that another job needs to re-evaluate the run's checks. */
const serializeRun = (
  { run, allowEmpty, unverifiedStep, mayHaveStopped }: SourcedRun,
  now: number
): SourceRun => ({
  engine: run.engine,
  checks: run.checks.length,
  label: run.label,
  time: formatIsoTime(run.time ?? run.measuredAt),
  latest_time: formatIsoTime(run.latestTime && floorToMinute(Math.min(run.latestTime, now))),
  unverified_step: unverifiedStep,
  may_have_stopped: mayHaveStopped || undefined,
  changes_only: run.changesOnly || undefined,
  selection: run.selection,
  allow_empty: allowEmpty || undefined,
  built: run.builtCheckIds?.size ? [...run.builtCheckIds] : undefined,
  project: run.project,
  lineage: run.lineage,
  data_file: run.dataFile && serializeDataFile(run.dataFile),
  skips: run.skips && Object.fromEntries(run.skips)
})

/** Builds the report's `sources` entry for `file`. `activeRuns` are its runs that are not superseded. */
export function buildSourceEntry(
  file: string,
  parseResult: ParseResult,
  activeRuns: SourcedRun[],
  now: number
): Source {
  if (parseResult.is === 'unreadable') return { file, state: 'unreadable' }
  if (parseResult.is === 'report') return { file, state: 'merged' }
  if (parseResult.is === 'other')
    return { file, state: parseResult.companion ? 'companion' : 'passed over', why: parseResult.description }
  const { runs } = parseResult
  const oldestTime = runs.reduce((time, run) => Math.min(time, run.time ?? Infinity), Infinity)
  const descriptions = new Map<EngineRun, SourceRun>(
    activeRuns.map((sourcedRun) => [sourcedRun.run, serializeRun(sourcedRun, now)])
  )
  const isSuperseded = activeRuns.length === 0
  return {
    file,
    state: isSuperseded ? 'superseded' : 'read',
    engine: [...new Set(runs.map(({ engine }) => engine))].join(', '),
    time: oldestTime === Infinity ? undefined : formatIsoTime(oldestTime),
    checks: runs.reduce((sum, run) => sum + (run.mergedInto && !isSuperseded ? 0 : run.checks.length), 0),
    // A check refers to its run by index, so a superseded run leaves a placeholder.
    runs: isSuperseded
      ? undefined
      : runs.map((run) => descriptions.get(run) ?? { engine: run.engine, checks: 0 })
  }
}
