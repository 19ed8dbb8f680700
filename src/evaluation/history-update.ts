import { type Check, isFailing } from '../model/check.ts'
import { GATE_ENGINE, hasCode } from '../model/codes.ts'
import type { Measurement } from '../model/dataset.ts'
import type { Evidence } from '../model/evidence.ts'
import type { CheckHistory, History } from '../model/history.ts'
import { memoizeValue } from '../util/memoize.ts'
import { aggregateChecks, type CheckAggregate } from './aggregate.ts'
import { getBaseId } from './check-ids.ts'
import type { EvaluationContext } from './context.ts'
import { type EvaluatedCheck, selectChecks } from './evaluated-check.ts'
import type { ValidatedEvidence } from './evidence/validate.ts'
import { findRemovedChecks } from './removed-checks.ts'
import { collectFileTimestamps, type FileTimestamps } from './timestamps.ts'
import { groupListedChecks, inferUnlistedPasses, isInListedScope } from './unlisted-passes.ts'
import { type AcceptedMeasurements, groupAcceptedMeasurements } from './accepted-measurements.ts'
import type { CheckCountDrift, RunCheckSet } from './drift/check-count-drift.ts'

/** The results of a run that may be written to the history and the ratchet file. */
export interface HistoryUpdate {
  /** By base id. Excludes passes that an evidence blocker affects; includes passes for recovered execution checks. */
  aggregates: Map<string, CheckAggregate>
  /** By dataset key. */
  acceptedDatasets: Map<string, AcceptedMeasurements>
  /** Absent unless the checks of this run become the baseline of the check count. */
  acceptedCheckSet?: RunCheckSet
  overriddenCheckIds: string[]
  /** The checks in the history that the project no longer defines. */
  removedChecks: CheckHistory[]
  renames: EvaluationContext['renames']
  fileTimestamps: FileTimestamps
  /** The newest file timestamp; undefined unless every run has a timestamp. */
  runTime?: number
}

interface HistoryUpdateInput {
  evidence: Evidence
  validatedEvidence: ValidatedEvidence
  /** All evidence blockers, including those that are not in `validatedEvidence`. */
  evidenceBlockers: Check[]
  evaluatedChecks: EvaluatedCheck[]
  datasets: Measurement[]
  getCheckSet?: CheckCountDrift['getCheckSet']
}

/** Engines write no record for a successful model build or run, so this returns a pass for each one that was failing. */
function findRecoveredExecutions(
  aggregates: Map<string, CheckAggregate>,
  { runs }: ValidatedEvidence,
  baseline: History | undefined
): Check[] {
  const recovered: Check[] = []
  for (const stored of baseline?.checks.values() ?? []) {
    if (stored.kind !== 'execution' || stored.failingSince === undefined || aggregates.has(stored.check_id))
      continue
    const { check_id, engine, name, kind, severity, dataset, owner, tags } = stored
    const source = runs.find(
      ({ run }) => run.builtCheckIds?.has(check_id) || check_id === `${run.engine}.run`
    )?.file
    if (source === undefined) continue
    const check: Check = {
      check_id,
      engine,
      status: 'pass',
      name,
      kind,
      severity,
      dataset,
      owner,
      tags,
      source
    }
    recovered.push(check)
  }
  return recovered
}

const addPasses = (aggregates: Map<string, CheckAggregate>, passes: Check[]): Map<string, CheckAggregate> =>
  passes.length > 0 ? new Map([...aggregates, ...aggregateChecks(passes)]) : aggregates

/** Returns the evidence blockers that make results untrusted. `incomplete step` is known only after the stages. */
const selectResultBlockers = ({ validatedEvidence, evidenceBlockers }: HistoryUpdateInput): Check[] =>
  validatedEvidence.blockers.concat(evidenceBlockers.filter((blocker) => hasCode(blocker, 'incomplete step')))

/** Returns the paths and files that an evidence blocker affects. */
function findBlockedPaths(input: HistoryUpdateInput): Set<string | undefined> {
  const { evidence, validatedEvidence } = input
  const blockedPaths = new Set(selectResultBlockers(input).map(({ subject }) => subject))
  for (const { name, runs } of evidence.commands ?? [])
    if (blockedPaths.has(name)) for (const { checks } of runs) blockedPaths.add(checks[0]?.source)
  for (const { file, unverifiedStep } of validatedEvidence.runs)
    if (unverifiedStep && blockedPaths.has(unverifiedStep.subject)) blockedPaths.add(file)
  for (const { entry, files } of evidence.matches)
    if (blockedPaths.has(entry.path)) for (const file of files) blockedPaths.add(file)
  for (const { file, via } of validatedEvidence.runs)
    if (via && (via.hasBlockers || blockedPaths.has(via.file))) blockedPaths.add(file)
  return blockedPaths
}

/** With evidence blockers, excludes passed findings and the passes from `blockedPaths`. */
function excludeUntrustedPasses(
  aggregates: Map<string, CheckAggregate>,
  blockedPaths: Set<string | undefined>,
  input: HistoryUpdateInput
): Map<string, CheckAggregate> {
  if (selectResultBlockers(input).length === 0) return aggregates
  return new Map(
    [...aggregates].filter(
      ([, { check }]) => isFailing(check) || (check.engine !== GATE_ENGINE && !blockedPaths.has(check.source))
    )
  )
}

const isCheckCountAccepted = (
  { evaluatedChecks }: HistoryUpdateInput,
  { settings }: EvaluationContext
): boolean =>
  settings.failOn === 'never' ||
  !evaluatedChecks.some(({ category, check }) => category === 'blockers' && hasCode(check, 'removed_checks'))

export function buildHistoryUpdate(input: HistoryUpdateInput, context: EvaluationContext): HistoryUpdate {
  const { validatedEvidence, evaluatedChecks } = input
  const { runs, blockers } = validatedEvidence
  // Computed on first use: aggregation is expensive, and only the history, the ratchet and notifications need it.
  const getAggregates = memoizeValue(() =>
    aggregateChecks(
      evaluatedChecks.map(({ check }) => check),
      context.getRowCount
    )
  )
  const listedChecks = groupListedChecks(runs, context)
  const getTrustedAggregates = memoizeValue(() => {
    const blockedPaths = findBlockedPaths(input)
    const passes = [
      ...findRecoveredExecutions(getAggregates(), validatedEvidence, context.baseline),
      ...inferUnlistedPasses(listedChecks, getAggregates(), blockedPaths, context)
    ]
    return excludeUntrustedPasses(addPasses(getAggregates(), passes), blockedPaths, input)
  })
  const overriddenChecks = selectChecks(evaluatedChecks, 'overridden')
  const fileTimestamps = collectFileTimestamps(runs)
  const hasAllTimestamps = fileTimestamps.size > 0 && runs.every(({ run }) => run.time !== undefined)
  const mayBeTruncated =
    runs.some(({ mayHaveStopped }) => mayHaveStopped) && !isCheckCountAccepted(input, context)
  return {
    get aggregates() {
      return getTrustedAggregates()
    },
    acceptedDatasets: groupAcceptedMeasurements(input, context),
    get acceptedCheckSet() {
      return isCheckCountAccepted(input, context) ? input.getCheckSet?.() : undefined
    },
    renames: context.renames,
    overriddenCheckIds: overriddenChecks.map(getBaseId),
    removedChecks:
      context.baseline && blockers.length === 0 && !mayBeTruncated
        ? findRemovedChecks(runs, getAggregates(), context).filter(
            (stored) => !isInListedScope(stored, listedChecks)
          )
        : [],
    fileTimestamps,
    runTime: hasAllTimestamps ? fileTimestamps.values().reduce((a, b) => Math.max(a, b)) : undefined
  }
}
