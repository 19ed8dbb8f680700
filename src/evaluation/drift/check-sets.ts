import type { Check } from '../../model/check.ts'
import type { Evidence, ResultEntryMatch, SourcedRun } from '../../model/evidence.ts'
import type { CheckSet, RunSelection } from '../../model/history.ts'
import { sortUnique } from '../../util/format.ts'
import { replaceDatesAndIds } from '../datasets/source-keys.ts'
import { hasExplainedSkips } from '../evidence/absent-checks.ts'

function listLines({ entry, files, isSingleFile }: ResultEntryMatch, { parsedFiles }: Evidence): string[] {
  const results = files.flatMap((file) => parsedFiles.get(file) ?? []).filter(({ is }) => is !== 'other')
  // An optional line with no result is a different selection, and not a loss.
  if (results.length === 0) return []
  const [result] = results
  // A job that re-evaluates one report is compared with the runs of the job that wrote it.
  if (isSingleFile && result?.is === 'report' && !result.report.shard && result.report.resultLines)
    return result.report.resultLines
  return [replaceDatesAndIds(entry.path.replaceAll('\\', '/').replace(/^(\.\/)+|\/+$/g, ''))]
}

/** Returns the normalized paths of the `results` lines that have results. */
export const listResultLines = (evidence: Evidence): string[] =>
  sortUnique(evidence.matches.flatMap((match) => listLines(match, evidence)))

export function getRunSelection(evidence: Evidence, runs: SourcedRun[]): RunSelection {
  const selectingRuns = runs.filter(({ run }) => run.selection !== undefined)
  const selections = Array.from(
    Map.groupBy(selectingRuns, ({ run }) => run.engine),
    ([engine, engineRuns]) =>
      [engine, sortUnique(engineRuns.flatMap(({ run }) => run.selection ?? []))] as const
  )
  return { lines: listResultLines(evidence), selections: Object.fromEntries(selections) }
}

/** By id, each check in `runs`, except execution errors and checks skipped without a known cause. */
export function collectChecksById(runs: SourcedRun[]): Map<string, Check> {
  const checksById = new Map<string, Check>()
  for (const { run } of runs) {
    const countsSkips = hasExplainedSkips(run)
    for (const check of run.checks)
      if (check.kind !== 'execution' && (countsSkips || check.status !== 'skipped'))
        checksById.set(check.check_id, check)
  }
  return checksById
}

export const hasSameLines = (a: RunSelection, b: RunSelection): boolean =>
  a.lines.join('\n') === b.lines.join('\n')

/** A subset is comparable too, so that the loss of one of several invocations of an engine is detected. */
function isComparable(current: RunSelection, stored: RunSelection): boolean {
  if (!hasSameLines(current, stored)) return false
  return Object.entries(current.selections).every(([engine, digests]) => {
    const [currentDigests, storedDigests] = [new Set(digests), new Set(stored.selections[engine])]
    return currentDigests.isSubsetOf(storedDigests) || currentDigests.isSupersetOf(storedDigests)
  })
}

/** Returns the comparable set that shares the most selections with `current`, and of those the last stored. */
export function findComparableSet(checkSets: CheckSet[], current: RunSelection): CheckSet | undefined {
  const countSharedSelections = ({ selections }: CheckSet): number =>
    Object.entries(current.selections).flatMap(([engine, digests]) =>
      digests.filter((digest) => selections[engine]?.includes(digest))
    ).length
  return checkSets
    .filter((stored) => isComparable(current, stored))
    .sort((a, b) => countSharedSelections(a) - countSharedSelections(b))
    .at(-1)
}

/** Returns the last stored set that `current` only adds lines to. An added line cannot reduce the checks. */
export function findSetWithFewerLines(checkSets: CheckSet[], current: RunSelection): CheckSet | undefined {
  const currentLines = new Set(current.lines)
  return checkSets.findLast(
    (stored) =>
      stored.lines.length > 0 &&
      new Set(stored.lines).isSubsetOf(currentLines) &&
      isComparable({ ...current, lines: stored.lines }, stored)
  )
}
