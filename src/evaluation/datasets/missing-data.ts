import type { EngineTraitsById, MeasurementField } from '../../model/engine-traits.ts'
import type { Finding } from '../finding.ts'
import { isInRun, type ResolvedDataset } from './resolve-policies.ts'

export type FindingResult = Pick<Finding, 'outcome' | 'message'>

const FIELD_LABELS: Record<MeasurementField, string> = {
  rows: 'row count',
  columns: 'columns',
  newest: 'newest timestamp'
}

/** For a requirement that cannot be evaluated. `message` is replaced if `dataset` is absent from all results. */
export const createMissingDataResult = (dataset: ResolvedDataset, message: string): FindingResult => ({
  outcome: 'missing-data',
  message: isInRun(dataset)
    ? message
    : `No result mentions this dataset.${dataset.suggestName()} Check its name, and that its checks ran`
})

/** For a requirement that needs `field` when no result measures it. The message lists the hints of all readers. */
export function createMissingMeasurementResult(
  dataset: ResolvedDataset,
  field: MeasurementField,
  engineTraits: EngineTraitsById
): FindingResult {
  const hints = [...engineTraits.values()].flatMap(({ measurementHints }) => measurementHints?.[field] ?? [])
  const fix = hints.length > 0 ? `. Add one of: ${hints.join('; ')}` : ''
  return createMissingDataResult(dataset, `No result gives its ${FIELD_LABELS[field]}${fix}`)
}
