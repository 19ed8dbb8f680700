import type { Check } from '../model/check.ts'
import { type Dataset, excludeRejectedRows } from '../model/dataset.ts'
import type { Evidence, SourcedRun } from '../model/evidence.ts'
import { concatArrays } from '../util/arrays.ts'
import { createRowCountResolver } from './aggregate.ts'
import { assignUniqueIds } from './check-ids.ts'
import type { EvaluationContext, EvaluationInput } from './context.ts'
import { resolveAliases } from './datasets/aliases.ts'
import { type ResolvedDataset, resolveDatasetPolicies } from './datasets/resolve-policies.ts'
import { assignSourceKeys } from './datasets/source-keys.ts'
import { type ValidatedEvidence, validateEvidence } from './evidence/validate.ts'
import type { RunMeasurements } from './files/baseline.ts'
import { applyCurrentPolicy, collectImportedFiles } from './files/imported-files.ts'
import { mapChanges } from './pull-request/change-map.ts'
import { applyRenames, findRenames } from './renames.ts'
import { excludeSampledRowCount, markSampledRun } from './sampling.ts'
import { createTimestampResolver, type TimestampResolver } from './timestamps.ts'

/** The evidence in the forms that the findings and the stages read. Aliases are resolved in all of them. */
export interface PreparedEvidence {
  evidence: Evidence
  validatedEvidence: ValidatedEvidence
  /** The validated runs, with the current `on_fail` values and the sample marks. */
  runs: SourcedRun[]
  /** The checks of `runs`, with unique ids. */
  checks: Check[]
  /** The datasets as read. Their row counts include rejected and sampled rows, unlike those of `runMeasurements`. */
  reportedDatasets: Dataset[]
  runMeasurements: RunMeasurements
  /** By dataset key. */
  resolvedDatasets: Map<string, ResolvedDataset>
  getTimestamp: TimestampResolver
}

/** Validates and normalizes the evidence, and derives the `EvaluationContext` from it. */
export function prepareEvaluation(
  rawEvidence: Evidence,
  rawInput: EvaluationInput
): { prepared: PreparedEvidence; context: EvaluationContext } {
  const { evidence, input } = resolveAliases(rawEvidence, rawInput)
  const { settings, policy, now } = input
  const { engineTraits } = evidence
  const validatedEvidence = validateEvidence(evidence, input)

  const runs = validatedEvidence.runs.map((sourcedRun) =>
    markSampledRun(applyCurrentPolicy(sourcedRun, policy), input)
  )
  const files = (evidence.files ?? []).concat(collectImportedFiles(runs, policy))
  const checks = assignUniqueIds(concatArrays(runs.map(({ run }) => run.checks)))
  const reportedDatasets = runs.flatMap(({ run }) => run.datasets)
  const measurements = assignSourceKeys(
    reportedDatasets.map(excludeRejectedRows).map(excludeSampledRowCount),
    engineTraits,
    files
  )

  const isPartialRun =
    files.some(({ isStructureValid }) => !isStructureValid) ||
    (settings.partial ?? runs.some(({ run }) => run.changesOnly))
  const renames = findRenames(runs, checks, { ...input, isPartialRun })
  const baseline = applyRenames(input.baseline, renames)
  const fileChanges = input.pullRequest?.fileChanges

  return {
    prepared: {
      evidence,
      validatedEvidence,
      runs,
      checks,
      reportedDatasets,
      runMeasurements: { files, datasets: measurements },
      resolvedDatasets: resolveDatasetPolicies(policy, checks, measurements),
      getTimestamp: createTimestampResolver(runs, now)
    },
    context: {
      ...input,
      baseline,
      renames,
      changeMap: fileChanges && mapChanges(runs, checks, fileChanges, baseline),
      isPartialRun,
      engineTraits,
      getRowCount: createRowCountResolver(reportedDatasets)
    }
  }
}
