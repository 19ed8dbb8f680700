import type { Check } from '../../model/check.ts'
import { DATA_FILE_ENGINE, DELIVERY_CHECK } from '../../model/codes.ts'
import type { SourcedRun } from '../../model/evidence.ts'
import { formatList } from '../../util/format.ts'
import type { ResolvedDataset } from '../datasets/resolve-policies.ts'
import { createEvidenceBlocker } from '../finding.ts'

const isLateDelivery = ({ engine, name, kind, status }: Check): boolean =>
  engine === DATA_FILE_ENGINE && name === DELIVERY_CHECK && kind === 'integrity' && status === 'fail'

/** Whether the run is that of an optional data file that is missing or late. */
export const isLateRun = ({ run }: Pick<SourcedRun, 'run'>): boolean =>
  run.engine === DATA_FILE_ENGINE && run.checks.some(isLateDelivery)

/** Removes the datasets that occur only in late optional files, so that their limits do not block the other files. */
export function excludeLateDatasets(datasets: ResolvedDataset[], checks: Check[]): ResolvedDataset[] {
  const lateSources = new Set(checks.filter(isLateDelivery).map(({ source }) => source))
  if (lateSources.size === 0) return datasets
  return datasets.filter(
    (dataset) =>
      dataset.measurements.length > 0 ||
      dataset.checks.length === 0 ||
      dataset.checks.some(({ source }) => !lateSources.has(source))
  )
}

/** Returns a blocker if `runs` are all late optional files, because then nothing was checked. */
export function detectOnlyLateFiles(runs: SourcedRun[]): Check[] {
  if (runs.length === 0 || !runs.every((sourcedRun) => isLateRun(sourcedRun) && !sourcedRun.allowEmpty))
    return []
  const paths = formatList(runs.map(({ file }) => file))
  const message = `Every file is optional and missing or late, so nothing was checked: ${paths}. Check the deliveries, or set allow-empty.`
  return [createEvidenceBlocker('files', { code: 'no checks', message })]
}
