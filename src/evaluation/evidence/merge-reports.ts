import type { Check } from '../../model/check.ts'
import { hasCode } from '../../model/codes.ts'
import type { EngineTraitsById } from '../../model/engine-traits.ts'
import type { EngineRun, Evidence, EvidenceError, ImportedReport, SourcedRun } from '../../model/evidence.ts'
import type { Source } from '../../model/report.ts'
import { getBaseId } from '../check-ids.ts'
import { createEvidenceBlocker, restoreEvidenceBlocker } from '../finding.ts'
import { validateShards } from './shards.ts'
import { detectZeroRows } from './zero-rows.ts'

/** The contents of the imported reports, in the same form as locally read results. */
export interface MergedReports {
  runs: SourcedRun[]
  blockers: Check[]
  sources: Source[]
  notes: string[]
}

type SourcedReport = ImportedReport & { file: string }

const EMPTY_REPORT_ERROR: EvidenceError = {
  code: 'no checks',
  message: 'This report contains no check, blocker or note. Rerun the job that wrote it.'
}

/**
 * Removes the blockers that depend on the current policy or on other results, which are recomputed: `tests never
 * ran`, `incomplete step`, and `zero rows` if it follows from the run's counts. A `zero rows` error from a reader is kept.
 */
function excludeRecomputedBlockers(report: SourcedReport, engineTraits: EngineTraitsById): SourcedReport {
  const runsByFile = Map.groupBy(report.runs, ({ file }): string | undefined => file)
  const isRecomputed = (blocker: Check): boolean => {
    if (!hasCode(blocker, 'zero rows'))
      return hasCode(blocker, 'tests never ran') || hasCode(blocker, 'incomplete step')
    const runs = (runsByFile.get(blocker.subject) ?? []).map(({ run }) => run)
    return (
      runs.some((run) => detectZeroRows(run).length > 0) &&
      !runs.some((run) => engineTraits.get(run.engine)?.canReportZeroRows?.(run))
    )
  }
  return { ...report, blockers: report.blockers.filter((blocker) => !isRecomputed(blocker)) }
}

const serializeRunResults = ({ checks, datasets }: EngineRun): string =>
  JSON.stringify([
    checks.map((check) => [getBaseId(check), check.status, check.failures].join()).sort(),
    datasets.map(({ name, rows }) => [name, rows].join()).sort()
  ])

/** Removes data files that this run validated with the same results, so that their failures are counted once. */
function excludeRecheckedFiles(report: SourcedReport, parsedFiles: Evidence['parsedFiles']): SourcedReport {
  const isRechecked = ({ file, run }: SourcedRun): boolean => {
    const localResult = run.dataFile && (parsedFiles.get(file) ?? parsedFiles.get(run.dataFile.policy.path))
    return (
      localResult?.is === 'result' &&
      localResult.runs.some((localRun) => serializeRunResults(localRun) === serializeRunResults(run))
    )
  }
  const recheckedFiles = new Set(report.runs.filter(isRechecked).map(({ file }) => file))
  return {
    ...report,
    runs: report.runs.filter(({ file }) => !recheckedFiles.has(file)),
    sources: report.sources.filter(({ file }) => !recheckedFiles.has(file)),
    notes: report.notes.concat(
      [...recheckedFiles].map((file) => `${file} was checked again here, with the same result.`)
    )
  }
}

/** Appends `label` to each file name for which `isAmbiguous` returns true. */
function importReport(
  report: SourcedReport,
  label: string,
  isAmbiguous: (file: string) => boolean
): MergedReports {
  const getUniqueName = (file: string): string =>
    isAmbiguous(file) ? `${file} (${label})` : file || report.file
  const blockers = report.blockers.map((blocker): Check => ({
    ...restoreEvidenceBlocker(blocker.subject && getUniqueName(blocker.subject), blocker),
    source: label
  }))
  if (report.error) blockers.push(createEvidenceBlocker(report.file, report.error))
  const runs = report.runs.map(({ file, run, ...runOptions }): SourcedRun => {
    const source = getUniqueName(file)
    const assignSource = <Item>(items: Item[]): Item[] =>
      source === file ? items : items.map((item) => ({ ...item, source }))
    return {
      file: source,
      run: { ...run, checks: assignSource(run.checks), datasets: assignSource(run.datasets) },
      ...runOptions,
      via: { file: report.file, hasBlockers: blockers.length > 0 }
    }
  })
  const isEmpty = runs.length + blockers.length + report.notes.length === 0
  return {
    runs,
    blockers: isEmpty ? [createEvidenceBlocker(report.file, EMPTY_REPORT_ERROR)] : blockers,
    sources: report.sources.map((source) => ({
      ...source,
      file: getUniqueName(source.file),
      via: report.file
    })),
    notes: report.notes.map((note) => `From ${label}: ${note}`)
  }
}

const getReportLabel = ({ shard, file }: SourcedReport): string =>
  shard ? `shard ${shard.index}/${shard.total}` : file

/**
 * Imports the reports among `parsedFiles`. A run in one report never supersedes a run in another, because the
 * same path on two machines can refer to different warehouses.
 */
export function mergeReports({ parsedFiles, engineTraits }: Evidence): MergedReports {
  const reports = [...parsedFiles]
    .flatMap(([file, parseResult]) => (parseResult.is === 'report' ? { ...parseResult.report, file } : []))
    .map((report) => excludeRecheckedFiles(excludeRecomputedBlockers(report, engineTraits), parsedFiles))
  const sourcesByFile = Map.groupBy(
    reports.flatMap(({ sources }) => sources),
    ({ file }) => file
  )
  const isAmbiguous = (file: string): boolean =>
    (sourcesByFile.get(file)?.length ?? 0) > (parsedFiles.has(file) ? 0 : 1)

  const importedReports = [...Map.groupBy(reports, getReportLabel)].flatMap(([label, group]) =>
    group.map((report) => importReport(report, group.length > 1 ? report.file : label, isAmbiguous))
  )
  return {
    runs: importedReports.flatMap(({ runs }) => runs),
    blockers: importedReports.flatMap(({ blockers }) => blockers).concat(validateShards(reports)),
    sources: importedReports.flatMap(({ sources }) => sources),
    notes: importedReports.flatMap(({ notes }) => notes)
  }
}
