import type { Check } from '../../model/check.ts'
import { DATA_FILE_ENGINE, GATE_ENGINE } from '../../model/codes.ts'
import type { Evidence, SourcedRun } from '../../model/evidence.ts'
import { type ChangeDescription, toNameList } from '../../model/expected-change.ts'
import type { CheckHistory, RunSelection } from '../../model/history.ts'
import { formatCount, formatList, formatNumber } from '../../util/format.ts'
import { compileGlob } from '../../util/glob.ts'
import { memoizeValue } from '../../util/memoize.ts'
import type { EvaluationContext } from '../context.ts'
import type { ValidatedEvidence } from '../evidence/validate.ts'
import { isLateRun } from '../files/late-files.ts'
import type { Finding } from '../finding.ts'
import { isDeletedCheck } from '../removed-checks.ts'
import { describeMajorLoss, describeUnreachedChecks } from './check-loss.ts'
import {
  collectChecksById,
  findComparableSet,
  findSetWithFewerLines,
  getRunSelection,
  hasSameLines
} from './check-sets.ts'
import type { ObservedChange } from './observed-change.ts'
import { proposeGlobs } from './propose-globs.ts'

/** The checks of a complete run, as the baseline of later runs with the same selection. */
export interface RunCheckSet extends RunSelection {
  checkIds: string[]
}

export interface CheckCountDrift {
  findings: Finding[]
  /** Absent if the run is partial, or has evidence blockers, an incomplete step or a late file. Computed on first use. */
  getCheckSet?: () => RunCheckSet
  /** Set if the run starts a baseline that is much smaller than the largest stored one. */
  note?: string
}

/** Returns a message if the loss from `storedChecks` to the checks of this run is drift. */
type LossDetector = (storedChecks: CheckHistory[]) => string | undefined

/** The change is covered if no loss remains without the absent checks that `removed_checks` globs match. */
function createRemovedChecksChange(
  storedChecks: CheckHistory[],
  checksById: Map<string, Check>,
  detectLoss: LossDetector
): ObservedChange {
  const absentIds = storedChecks.map(({ check_id }) => check_id).filter((id) => !checksById.has(id))
  const compileEntries = (entries: ChangeDescription[]): RegExp =>
    compileGlob(entries.flatMap(({ removed_checks }) => toNameList(removed_checks)))
  return {
    description: { removed_checks: proposeGlobs(absentIds, [...checksById.keys()]) },
    selectCoveringEntries(entries) {
      const matchingEntries = entries.filter((entry) => {
        const entryGlob = compileEntries([entry])
        return absentIds.some((id) => entryGlob.test(id))
      })
      const glob = compileEntries(matchingEntries)
      const expectedChecks = storedChecks.filter(
        ({ check_id }) => checksById.has(check_id) || !glob.test(check_id)
      )
      return detectLoss(expectedChecks) ? [] : matchingEntries
    }
  }
}

/** With `allow-empty`, a run in which no check ran is expected, and says nothing about the project's checks. */
const isEmptyByOption = ({ allowEmpty, run }: SourcedRun): boolean =>
  allowEmpty === true && run.checks.every(({ status }) => status === 'skipped')

/** Compares the checks with those of the last accepted run that had the same `results` lines and engine selection. */
export function evaluateCheckCountDrift(
  evidence: Evidence,
  { runs, blockers }: ValidatedEvidence,
  context: EvaluationContext
): CheckCountDrift {
  const { baseline, isPartialRun, engineTraits } = context
  if (isPartialRun || blockers.length > 0 || runs.length === 0 || runs.some(isEmptyByOption))
    return { findings: [] }
  // A late optional file has fewer checks, so then only the checks of the engines are compared, and none is stored.
  const hasLateFile = runs.some(isLateRun)
  const isCompared = ({ engine }: { engine: string }): boolean => !hasLateFile || engine !== DATA_FILE_ENGINE
  const getChecksById = memoizeValue(() => collectChecksById(runs.filter(({ run }) => isCompared(run))))
  const selection = getRunSelection(evidence, runs)
  const getCheckSet =
    hasLateFile || runs.some(({ unverifiedStep }) => unverifiedStep?.is_incomplete)
      ? undefined
      : (): RunCheckSet => ({ ...selection, checkIds: [...getChecksById().keys()] })
  if (!baseline) return { findings: [], getCheckSet }
  const checkSets = baseline.checkSets ?? []
  const comparableSet = findComparableSet(checkSets, selection) ?? findSetWithFewerLines(checkSets, selection)
  const storedSet =
    comparableSet ?? checkSets.toSorted((a, b) => a.checkIds.length - b.checkIds.length).at(-1)
  if (!storedSet) return { findings: [], getCheckSet }

  const setChecks = storedSet.checkIds.flatMap((id) => baseline.checks.get(id) ?? []).filter(isCompared)
  const projectRuns = runs.flatMap(({ run }) => (run.definesCheck ? run : []))
  // Under another selection, an absent check is lost only if its project no longer defines it.
  const storedChecks = comparableSet
    ? setChecks
    : setChecks.filter(
        ({ check_id }) => getChecksById().has(check_id) || isDeletedCheck(check_id, projectRuns)
      )
  const detectLoss: LossDetector = (checks) => {
    const majorLoss = describeMajorLoss(checks, getChecksById(), engineTraits)
    if (majorLoss) return `${majorLoss}. Restore the checks, or set "partial" if only part of the project ran`
    const unreachedChecks = comparableSet && describeUnreachedChecks(checks, runs, context)
    return unreachedChecks && `${unreachedChecks}. Make the step run every check, even after a failure`
  }
  const message = detectLoss(storedChecks)
  if (!comparableSet && message === undefined) {
    const isLossUnexplained =
      !hasSameLines(selection, storedSet) && describeMajorLoss(setChecks, getChecksById(), engineTraits)
    const note = `No stored run has these results lines, so the check count of ${formatNumber(getChecksById().size)} is not compared with the ${formatNumber(setChecks.length)} of ${formatList(storedSet.lines)}. If a line was changed, confirm that no result was lost.`
    return { findings: [], getCheckSet, note: isLossUnexplained ? note : undefined }
  }
  const finding = {
    code: 'removed_checks',
    kind: 'drift',
    // Each set has its own finding, so that a run with another selection does not clear it.
    key: String(storedSet.id),
    location: { file: formatList(selection.lines) || formatList(runs.map(({ file }) => file)) }
  } as const
  if (message === undefined) {
    const wasFailing =
      baseline.checks.get(`${GATE_ENGINE}.${finding.code}.${finding.key}`)?.failingSince !== undefined
    const passed: Finding = {
      ...finding,
      outcome: 'passed',
      message: `${formatCount(getChecksById().size, 'check')} ran`
    }
    return { findings: wasFailing ? [passed] : [], getCheckSet }
  }
  const observedChanges = [createRemovedChecksChange(storedChecks, getChecksById(), detectLoss)]
  return { findings: [{ ...finding, outcome: 'failed', message, observedChanges }], getCheckSet }
}
