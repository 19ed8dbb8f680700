import { type Check, isFailing } from '../model/check.ts'
import { type Dataset, getDatasetKey } from '../model/dataset.ts'
import type { SourcedRun } from '../model/evidence.ts'
import type { EvaluationInput } from './context.ts'
import type { CheckHistory, History } from '../model/history.ts'
import { getBaseId } from './check-ids.ts'

/** The rows of a file that this run may publish are never a sample. */
const isSampledRun = ({ run }: SourcedRun, { settings, isPullRequest }: EvaluationInput): boolean =>
  (settings.sampled ?? run.isSampled ?? false) && (isPullRequest || !run.dataFile?.policy.publish)

/** A pass gets the unit too, because it does not show that all rows pass. */
function markCheck(check: Check): Check {
  const { unit = 'rows', failures, missed_by } = check
  const countsRows = unit === 'rows' && failures !== undefined && missed_by === undefined
  return check.status === 'pass' || (isFailing(check) && countsRows) ? { ...check, unit: 'sampled' } : check
}

/** If the run is a sample, marks its checks and datasets. The marks are serialized, so imported runs have them. */
export function markSampledRun(sourcedRun: SourcedRun, input: EvaluationInput): SourcedRun {
  if (!isSampledRun(sourcedRun, input)) return sourcedRun
  const { run } = sourcedRun
  const datasets = run.datasets.map((dataset) => ({ ...dataset, sampled: true }))
  return { ...sourcedRun, run: { ...run, checks: run.checks.map(markCheck), datasets } }
}

export const excludeSampledRowCount = (dataset: Dataset): Dataset =>
  dataset.sampled ? { ...dataset, rows: undefined } : dataset

export function collectSampledDatasetKeys(checks: Check[], datasets: Dataset[]): Set<string> {
  const names = datasets.filter(({ sampled }) => sampled).map(({ name }) => name)
  for (const { unit, dataset } of checks) if (unit === 'sampled' && dataset !== undefined) names.push(dataset)
  return new Set(names.map(getDatasetKey))
}

/** Whether `check` ran on a sample and `stored` is a failure on all rows, which a sample neither clears nor recounts. */
export const isSampleOfStoredFailure = (check: Check, stored: CheckHistory | undefined): boolean =>
  check.unit === 'sampled' && stored?.failingSince !== undefined && stored.unit !== 'sampled'

/** Returns the number of rows that `check` examined in the last run that was not a sample, if `history` has it. */
export function findFullRowCount(check: Check, history: History | undefined): number | undefined {
  const stored = history?.checks.get(getBaseId(check))
  const storedRowCount = stored?.unit === 'sampled' ? undefined : stored?.rowCount
  return storedRowCount ?? history?.datasets.get(getDatasetKey(check.dataset ?? ''))?.rows.at(-1)?.rows
}
