import type { Check } from '../../model/check.ts'
import type { SourcedRun, EngineRun } from '../../model/evidence.ts'
import type { Report, SourceRun } from '../../model/report.ts'
import { parseTime } from '../../util/time.ts'
import { createDefinitionLookup } from '../shared/project-checks.ts'
import { addMissingUnit } from './units.ts'
import type { Dataset } from '../../model/dataset.ts'

const getRunKey = (file: string, runIndex = 0): string => `${runIndex} ${file}`

const restoreDatasetName = ({ original_name, ...dataset }: Dataset): Dataset => ({
  ...dataset,
  name: original_name ?? dataset.name
})

const restoreDataFile = ({
  path,
  format,
  is_sound,
  published
}: NonNullable<SourceRun['data_file']>): EngineRun['dataFile'] => ({
  policy: { path },
  format,
  isStructureValid: is_sound,
  published: published && {
    time: parseTime(published.time) ?? 0,
    tables: published.tables.map(restoreDatasetName)
  }
})

const restoreRun = (file: string, run: Omit<SourceRun, 'checks'>): SourcedRun => ({
  file,
  allowEmpty: run.allow_empty,
  unverifiedStep: run.unverified_step,
  mayHaveStopped: run.may_have_stopped,
  run: {
    engine: run.engine,
    label: run.label,
    time: parseTime(run.time),
    latestTime: parseTime(run.latest_time),
    changesOnly: run.changes_only,
    selection: run.selection,
    builtCheckIds: run.built && new Set(run.built),
    skips: run.skips && new Map(Object.entries(run.skips)),
    project: run.project,
    lineage: run.lineage,
    dataFile: run.data_file && restoreDataFile(run.data_file),
    checks: [],
    datasets: [],
    errors: []
  }
})

/** Assigns each check and dataset to its original run. Returns undefined if a run has fewer checks than its count. */
export function restoreRuns({ sources, datasets }: Report, checks: Check[]): SourcedRun[] | undefined {
  const runs = new Map<string, SourcedRun>()
  const expectedCheckCounts = new Map<SourcedRun, number>()
  for (const { file, runs: sourceRuns = [] } of sources) {
    for (const [runIndex, run] of sourceRuns.entries()) {
      const sourcedRun = restoreRun(file, run)
      runs.set(getRunKey(file, runIndex), sourcedRun)
      expectedCheckCounts.set(sourcedRun, run.checks)
    }
  }
  // A record that matches no source is still evaluated.
  const getOrCreateRun = ({
    source = '',
    run,
    engine = 'custom'
  }: Pick<Partial<Check>, 'source' | 'run' | 'engine'>): SourcedRun => {
    const sourcedRun = runs.get(getRunKey(source, run)) ?? restoreRun(source, { engine })
    runs.set(getRunKey(source, run), sourcedRun)
    return sourcedRun
  }
  for (const check of checks) {
    const { run } = getOrCreateRun(check)
    addMissingUnit(check, run.engine)
    run.checks.push(check)
  }
  for (const dataset of datasets) getOrCreateRun(dataset).run.datasets.push(restoreDatasetName(dataset))
  for (const { run } of runs.values())
    run.definesCheck = run.project && createDefinitionLookup(run.project, run.checks)
  return [...expectedCheckCounts].every(([{ run }, count]) => run.checks.length >= count)
    ? [...runs.values()]
    : undefined
}
