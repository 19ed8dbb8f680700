import type { Check } from '../../model/check.ts'
import type { EngineRun, Evidence, EvidenceError, UnverifiedStep } from '../../model/evidence.ts'
import { createEvidenceBlocker } from '../finding.ts'
import { type FailedStep, validateFailedStep, verifyCompleteness } from './failed-steps.ts'
import { validateResultEntry } from './result-entries.ts'

export interface ValidatedSteps {
  blockers: Check[]
  notes: string[]
  /** By evaluated run, the failed step that wrote it, if its results are not shown to be complete. */
  unverifiedSteps: Map<EngineRun, UnverifiedStep>
  /** The evaluated runs that a failed step wrote. */
  failedRuns: Set<EngineRun>
}

const getEvaluatedRun = (run: EngineRun): EngineRun =>
  run.mergedInto ? getEvaluatedRun(run.mergedInto) : run

/** A file that a line names directly is reported by `validateResultEntry` instead. */
function findUnknownFormats({ matches, parsedFiles }: Evidence): Check[] {
  const namedFiles = new Set(matches.flatMap(({ isSingleFile, files }) => (isSingleFile ? files : [])))
  return [...parsedFiles].flatMap(([file, parseResult]) => {
    if (parseResult.is !== 'other' || !parseResult.isUnknownFormat || namedFiles.has(file)) return []
    const message = `The file is ${parseResult.description}, and may contain failures. If it is not a result, add the results line "!${file}". ${parseResult.fix}`
    return createEvidenceBlocker(file, { code: 'unknown format', message })
  })
}

/** Validates each `results` line and each `run` command against its outcome and its results. */
export function validateSteps(evidence: Evidence, supersededRuns: Set<EngineRun>): ValidatedSteps {
  const { matches, commands = [], engineTraits } = evidence
  const result: ValidatedSteps = {
    blockers: findUnknownFormats(evidence),
    notes: [],
    unverifiedSteps: new Map(),
    failedRuns: new Set()
  }
  const addBlocker = (subject: string, error: EvidenceError): void =>
    void result.blockers.push(createEvidenceBlocker(subject, error))
  const addFailedStep = (step: FailedStep): void => {
    const runs = step.runs.filter((run) => !supersededRuns.has(run))
    const error = validateFailedStep({ ...step, runs }, engineTraits)
    if (error) return addBlocker(step.subject, error)
    for (const run of runs) result.failedRuns.add(getEvaluatedRun(run))
    const unverifiedStep = verifyCompleteness({ ...step, runs })
    if (!unverifiedStep) return
    for (const run of runs.map(getEvaluatedRun))
      if (!result.unverifiedSteps.get(run)?.is_incomplete) result.unverifiedSteps.set(run, unverifiedStep)
  }
  for (const match of matches) {
    const { error, note, failedStep } = validateResultEntry(match, evidence)
    if (error) addBlocker(match.entry.path, error)
    if (note) result.notes.push(note)
    if (failedStep) addFailedStep(failedStep)
  }
  for (const { name, exitCode, runs, error } of commands) {
    if (error) addBlocker(name, error)
    else if (exitCode !== 0 && runs.length > 0) addFailedStep({ subject: name, exitCode, runs })
  }
  return result
}
