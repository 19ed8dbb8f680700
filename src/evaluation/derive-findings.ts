import type { Check } from '../model/check.ts'
import { getDatasetKey } from '../model/dataset.ts'
import { formatLocation } from '../model/location.ts'
import type { RowTrend } from '../model/report.ts'
import { formatList } from '../util/format.ts'
import type { EvaluationContext } from './context.ts'
import { evaluateFreshnessLimit, evaluateRequiredKinds, evaluateRowCountLimits } from './datasets/limits.ts'
import { isInRun, type ResolvedDataset } from './datasets/resolve-policies.ts'
import { type CheckCountDrift, evaluateCheckCountDrift } from './drift/check-count-drift.ts'
import { evaluateDrift } from './drift/evaluate-drift.ts'
import { buildRowCountTrends } from './drift/row-count-trends.ts'
import { excludeLateDatasets } from './files/late-files.ts'
import { evaluateRejectedShares } from './files/rejected-share.ts'
import type { Finding } from './finding.ts'
import type { PreparedEvidence } from './prepare.ts'
import { evaluateChangedDatasets } from './pull-request/required-kinds.ts'
import { evaluateRequiredChecks } from './required-checks.ts'
import { evaluateDatasetPassRate } from './stages/pass-rates.ts'
import {
  applyExpectedChanges,
  applyExpectedRowCounts,
  type ExpectedChangesResult
} from './drift/expected-changes.ts'
import { collectSampledDatasetKeys } from './sampling.ts'

export interface DerivedFindings {
  findings: Check[]
  appliedEntries: ExpectedChangesResult['appliedEntries']
  /** By dataset key, the `pass_rate` findings that passed. */
  passedRateFindings: Map<string, Finding>
  getCheckSet: CheckCountDrift['getCheckSet']
  trends: RowTrend[]
  notes: string[]
}

interface FindingsWithNotes {
  findings: Finding[]
  notes: string[]
}

/** Evaluates each dataset's `datasets` entries, and appends its findings from `driftByDataset`. */
function evaluateDatasets(
  datasets: ResolvedDataset[],
  driftByDataset: Map<ResolvedDataset, Finding[]>,
  context: EvaluationContext
): FindingsWithNotes {
  const notes: string[] = []
  const findings = datasets.flatMap((dataset) => {
    const datasetFindings = [
      evaluateRequiredKinds(dataset),
      evaluateFreshnessLimit(dataset, context),
      evaluateRowCountLimits(dataset, context),
      evaluateDatasetPassRate(dataset),
      driftByDataset.get(dataset) ?? []
    ].flat()
    if (!isInRun(dataset) && dataset.ownership && datasetFindings.length === 0 && !context.isPartialRun)
      notes.push(
        `No result mentions the dataset ${dataset.name} (${formatLocation(dataset.ownership.location)}).`
      )
    return datasetFindings
  })
  return { findings, notes }
}

/** Removes the `missing-data` findings that a sample or a partial run explains. */
function excludeExplainedMissingData(
  allFindings: Finding[],
  { checks, runMeasurements }: PreparedEvidence,
  { isPartialRun }: EvaluationContext
): FindingsWithNotes {
  const notes: string[] = []
  const sampledKeys = collectSampledDatasetKeys(checks, runMeasurements.datasets)
  const isSampledRowCount = ({ code, outcome, dataset = '' }: Finding): boolean =>
    outcome === 'missing-data' &&
    (code === 'row_count' || code === 'row_count_change') &&
    sampledKeys.has(getDatasetKey(dataset))
  if (sampledKeys.size > 0)
    notes.push(
      `These datasets are samples, so their row counts are neither compared nor stored: ${formatList([...sampledKeys].sort())}.`
    )
  const findings = allFindings.filter((finding) => !isSampledRowCount(finding))

  const isSkipped = ({ outcome }: Finding): boolean => isPartialRun && outcome === 'missing-data'
  const skippedNames = findings
    .filter(isSkipped)
    .map(({ code, dataset, key }) => `${code} ${dataset ? `on ${dataset}` : key}`)
  if (skippedNames.length > 0)
    notes.push(`Only part of the project ran, so these were not evaluated: ${formatList(skippedNames, 10)}.`)
  return { findings: findings.filter((finding) => !isSkipped(finding)), notes }
}

const indexPassedRateFindings = (findings: Finding[]): Map<string, Finding> =>
  new Map(
    findings
      .filter(({ code, outcome }) => code === 'pass_rate' && outcome === 'passed')
      .map((finding) => [getDatasetKey(finding.dataset ?? ''), finding])
  )

/** Evaluates the policy's own requirements: dataset limits, drift and required checks. */
export function deriveFindings(prepared: PreparedEvidence, context: EvaluationContext): DerivedFindings {
  const { evidence, validatedEvidence, runs, checks, runMeasurements, resolvedDatasets, getTimestamp } =
    prepared
  const datasets = excludeLateDatasets([...resolvedDatasets.values()], checks)
  const drift = evaluateDrift(datasets, runMeasurements, getTimestamp, context)
  const checkCountDrift = evaluateCheckCountDrift(evidence, validatedEvidence, context)
  const datasetResult = evaluateDatasets(datasets, drift.findingsByDataset, context)
  const allFindings = datasetResult.findings.concat(
    checkCountDrift.findings,
    evaluateChangedDatasets(runs, checks, resolvedDatasets, runMeasurements, context),
    drift.fileFindings,
    evaluateRejectedShares(runMeasurements, context.policy),
    evaluateRequiredChecks(checks, getTimestamp, context)
  )

  const { findings, notes } = excludeExplainedMissingData(allFindings, prepared, context)
  const { checks: findingChecks, appliedEntries } = applyExpectedChanges(findings, context)
  const rowCountBaselines = applyExpectedRowCounts(drift.rowCountBaselines, appliedEntries)
  return {
    findings: findingChecks,
    appliedEntries,
    passedRateFindings: indexPassedRateFindings(findings),
    getCheckSet: checkCountDrift.getCheckSet,
    trends: buildRowCountTrends(
      runMeasurements.datasets,
      resolvedDatasets,
      rowCountBaselines,
      getTimestamp,
      context
    ),
    notes: [datasetResult.notes, notes, drift.notes, checkCountDrift.note ?? []].flat()
  }
}
