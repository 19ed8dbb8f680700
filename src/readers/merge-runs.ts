import type { Check } from '../model/check.ts'
import type { EngineRun, Evidence } from '../model/evidence.ts'
import { createDefinitionLookup } from './shared/project-checks.ts'

/**
 * Returns one run in which `later` decides each check that it ran again. `earlier` and `later` keep their own
 * checks, which explain their exit codes, and get `mergedInto`.
 */
export function mergeRuns(earlier: EngineRun, later: EngineRun, file: string, runIndex = 0): EngineRun {
  const earlierChecks = new Map(earlier.checks.map((check) => [check.check_id, check]))
  const laterIds = new Set([...later.checks.map(({ check_id }) => check_id), ...(later.builtCheckIds ?? [])])
  const laterNames = new Set(later.datasets.map(({ name }) => name))
  const earlierDatasets = new Map(earlier.datasets.map((dataset) => [dataset.name, dataset]))
  const assignSource = <Item>(item: Item): Item => ({ ...item, source: file, run: runIndex || undefined })
  // A check that ran again without its dataset being rebuilt has no row count of its own.
  const addTotal = (check: Check): Check => ({
    ...check,
    total: check.total ?? earlierChecks.get(check.check_id)?.total
  })
  const checks = earlier.checks
    .filter(({ check_id }) => !laterIds.has(check_id))
    .concat(later.checks.map(addTotal))
  const earlierNotRunIds = new Set(earlier.project?.not_run ?? later.project?.not_run)
  const project = later.project && {
    ...later.project,
    not_run: later.project.not_run.filter((id) => earlierNotRunIds.has(id))
  }
  const merged: EngineRun = {
    ...later,
    checks: checks.map(assignSource),
    datasets: [
      ...earlier.datasets.filter(({ name }) => !laterNames.has(name)),
      ...later.datasets.map((dataset) => ({
        ...earlierDatasets.get(dataset.name),
        ...omitUndefined(dataset)
      }))
    ].map(assignSource),
    errors: [...new Map([...earlier.errors, ...later.errors].map((error) => [error.code, error])).values()],
    // The lineage lists the checks that did not run, and a retry omits those that passed.
    lineage: later.attempt?.isRetry ? earlier.lineage : later.lineage,
    isSampled: earlier.isSampled || later.isSampled,
    changesOnly: earlier.changesOnly || later.changesOnly,
    builtCheckIds: new Set([...(earlier.builtCheckIds ?? []), ...(later.builtCheckIds ?? [])]),
    skips: (earlier.skips ?? later.skips) && new Map([...(earlier.skips ?? []), ...(later.skips ?? [])]),
    project,
    definesCheck: project && createDefinitionLookup(project, checks)
  }
  earlier.mergedInto = later.mergedInto = merged
  return merged
}

const omitUndefined = <Item extends object>(item: Item): Item =>
  Object.fromEntries(Object.entries(item).filter(([, value]) => value !== undefined)) as Item

/** Whether `retry` reran only nodes that did not succeed in `run`, with the same project and arguments. */
function isRetryOf({ attempt: retry }: EngineRun, { attempt, mergedInto }: EngineRun): boolean {
  if (!retry || !attempt || mergedInto || retry.key !== attempt.key) return false
  return retry.nodeIds.isSubsetOf(attempt.retryableIds)
}

/**
 * Merges each retry with the latest earlier attempt that it continues. The merged run is appended to the runs of the
 * retry's file; evaluation skips the runs that have `mergedInto`.
 */
export function mergeRetries(parsedFiles: Evidence['parsedFiles']): void {
  const attempts = [...parsedFiles]
    .flatMap(([file, result]) =>
      result.is === 'result' ? result.runs.map((run) => ({ file, run, fileRuns: result.runs })) : []
    )
    .filter(({ run }) => run.attempt && run.time !== undefined && !run.mergedInto)
    .sort((a, b) => Number(a.run.time) - Number(b.run.time))
  for (const current of attempts) {
    const { file, run, fileRuns } = current
    if (!run.attempt?.isRetry) continue
    const earlier = attempts.findLast(
      (candidate) => Number(candidate.run.time) < Number(run.time) && isRetryOf(run, candidate.run)
    )
    if (!earlier) continue
    current.run = mergeRuns(earlier.run, run, file, fileRuns.length)
    current.run.notes = [
      `it is a retry of ${earlier.file === file ? 'an earlier command' : earlier.file}, and the later result of each node decides.`
    ]
    fileRuns.push(current.run)
  }
}
