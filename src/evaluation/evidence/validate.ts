import type { Check } from '../../model/check.ts'
import type { Evidence, SourcedRun } from '../../model/evidence.ts'
import type { Source } from '../../model/report.ts'
import { compareText } from '../../util/format.ts'
import { memoizeValue } from '../../util/memoize.ts'
import type { EvaluationInput } from '../context.ts'
import { detectOnlyLateFiles } from '../files/late-files.ts'
import { createEvidenceBlocker } from '../finding.ts'
import { mergeReports } from './merge-reports.ts'
import { groupOptionsByFile } from './result-entries.ts'
import { validateRun } from './runs.ts'
import { buildSourceEntry } from './sources.ts'
import { validateSteps } from './steps.ts'
import { findSupersededRuns } from './superseded-runs.ts'
import { findAllowEmptyDatasets, findDatasetsWithVolumeCheck } from './zero-rows.ts'
import { detectAbsentResults } from './absent-checks.ts'

export interface ValidatedEvidence {
  /** The runs to evaluate: imported runs, and local runs that are not superseded. */
  runs: SourcedRun[]
  blockers: Check[]
  sources: Source[]
  notes: string[]
}

/** Selects the runs to evaluate, and creates a blocker for each missing, stale, empty or unreadable result. */
export function validateEvidence(
  evidence: Evidence,
  { settings, policy, now }: EvaluationInput
): ValidatedEvidence {
  const { matches, parsedFiles } = evidence
  const localRuns = [...parsedFiles].flatMap(([file, parseResult]) =>
    parseResult.is === 'result' ? parseResult.runs.map((run) => ({ file, run })) : []
  )
  const supersededRuns = findSupersededRuns(localRuns.map(({ run }) => run))
  const steps = validateSteps(evidence, supersededRuns)
  const optionsByFile = groupOptionsByFile(matches)
  const resolveAllowEmpty = (sourcedRun: SourcedRun): SourcedRun => {
    const { file, run, via } = sourcedRun
    const { allowEmpty, succeeded } = optionsByFile.get(via?.file ?? file) ?? {}
    const ranOnlyChanges = !via && (succeeded || run.hasCommandSucceeded) && run.changesOnly
    return {
      ...sourcedRun,
      allowEmpty: sourcedRun.allowEmpty || settings.allowEmpty || allowEmpty || ranOnlyChanges
    }
  }
  const { runs: importedRuns, blockers, sources: importedSources, notes } = mergeReports(evidence)
  const runs = localRuns
    .filter(({ run }) => !supersededRuns.has(run) && !run.mergedInto)
    .map((sourcedRun): SourcedRun => ({
      ...sourcedRun,
      unverifiedStep: steps.unverifiedSteps.get(sourcedRun.run),
      mayHaveStopped: steps.failedRuns.has(sourcedRun.run) && !sourcedRun.run.completeness
    }))
    .concat(importedRuns)
    .map(resolveAllowEmpty)
    .sort((a, b) => compareText(a.file, b.file))
  const importedBlockerIds = new Set(blockers.map(({ check_id }) => check_id))

  for (const blocker of steps.blockers) blockers.push(blocker)
  for (const note of steps.notes) notes.push(note)
  for (const [file, parseResult] of parsedFiles) {
    if (parseResult.is === 'unreadable')
      blockers.push(createEvidenceBlocker(file, { code: 'unreadable', message: parseResult.message }))
  }
  const getAllowedEmptyKeys = memoizeValue(() =>
    findDatasetsWithVolumeCheck(runs).union(findAllowEmptyDatasets(runs, policy))
  )
  for (const sourcedRun of runs) {
    const { file, run, allowEmpty, via } = sourcedRun
    for (const error of validateRun(sourcedRun, getAllowedEmptyKeys, settings.maxAge, now)) {
      const message = run.label ? `In ${run.label}: ${error.message}` : error.message
      const blocker = createEvidenceBlocker(file, { ...error, message })
      if (error.excusedBy === 'success' && (optionsByFile.get(file)?.succeeded || run.hasCommandSucceeded))
        continue
      if (importedBlockerIds.has(blocker.check_id)) continue
      if (error.excusedBy !== 'allow-empty' || !allowEmpty) blockers.push(blocker)
      else if (!via) notes.push(`${file}: ${error.code}, which is allowed here.`)
    }
    for (const note of run.notes ?? []) notes.push(`${file}: ${note}`)
  }
  if (blockers.length === 0)
    blockers.push(...detectAbsentResults(evidence, settings), ...detectOnlyLateFiles(runs))
  const runsByFile = Map.groupBy(runs, ({ file }) => file)
  const sources = [...parsedFiles].map(([file, parseResult]) =>
    buildSourceEntry(file, parseResult, runsByFile.get(file) ?? [], now)
  )
  return { runs, blockers, sources: sources.concat(importedSources), notes }
}
