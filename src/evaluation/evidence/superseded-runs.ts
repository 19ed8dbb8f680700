import type { EngineRun } from '../../model/evidence.ts'

/** Returns the runs that are older than the newest run of their `series`, or a copy of it. Each has a `time`. */
export function findSupersededRuns(runs: EngineRun[]): Set<EngineRun> {
  const newestTimes = new Map<string | undefined, number>()
  for (const { series, time } of runs) {
    if (series !== undefined && time !== undefined)
      newestTimes.set(series, Math.max(time, newestTimes.get(series) ?? time))
  }
  const originalSeries = new Set(runs.flatMap(({ series, isCopy }) => (isCopy ? [] : (series ?? []))))
  return new Set(
    runs.filter(
      ({ series = '', time, isCopy, isCommandOutcome }) =>
        time !== undefined &&
        ((time < (newestTimes.get(series) ?? time) && !isCommandOutcome) ||
          (isCopy && originalSeries.has(series)))
    )
  )
}
