import { getDatasetKey } from '../../model/dataset.ts'
import { formatList } from '../../util/format.ts'
import type { EvaluationContext } from '../context.ts'
import type { ResolvedDataset } from '../datasets/resolve-policies.ts'
import type { RunMeasurements } from '../files/baseline.ts'
import type { Finding } from '../finding.ts'
import type { TimestampResolver } from '../timestamps.ts'
import { mergeDriftResults, type RowCountBaseline } from './drift-result.ts'
import { createRemovedTableFindings, evaluateFileDrift, excludeDataFileMeasurements } from './file-drift.ts'
import { evaluateRowCountDrift } from './row-count-drift.ts'
import { collectFailingSchemaFindings, evaluateSchemaDrift } from './schema-drift.ts'

interface RunDrift {
  /** The findings from engine results. */
  findingsByDataset: Map<ResolvedDataset, Finding[]>
  /** The findings from data files. */
  fileFindings: Finding[]
  rowCountBaselines: RowCountBaseline[]
  notes: string[]
}

/** Evaluates row-count and schema drift for each of `datasets` and for each data file. */
export function evaluateDrift(
  datasets: ResolvedDataset[],
  runMeasurements: RunMeasurements,
  getTimestamp: TimestampResolver,
  context: EvaluationContext
): RunDrift {
  const failingFindings = collectFailingSchemaFindings(context.baseline)
  const datasetResults = datasets.flatMap((dataset) => {
    const engineDataset = excludeDataFileMeasurements(dataset, runMeasurements.files)
    if (!engineDataset) return []
    const history = context.baseline?.datasets.get(getDatasetKey(dataset.name))
    const result = mergeDriftResults([
      evaluateRowCountDrift(engineDataset, history?.rows, getTimestamp, context),
      evaluateSchemaDrift(engineDataset, history?.columns, failingFindings, context)
    ])
    return { ...result, dataset, name: dataset.name }
  })
  const fileResults = runMeasurements.files.map((file) => ({
    ...evaluateFileDrift(file, runMeasurements, failingFindings, getTimestamp, context),
    name: file.path
  }))
  const results = [...datasetResults, ...fileResults]
  const skippedNames = new Set(
    results.flatMap(({ name, isBaselineMissing }) => (isBaselineMissing ? name : []))
  )
  const fileFindings = mergeDriftResults(fileResults).findings
  return {
    findingsByDataset: new Map(datasetResults.map(({ dataset, findings }) => [dataset, findings])),
    fileFindings: fileFindings.concat(createRemovedTableFindings(fileFindings, context)),
    rowCountBaselines: mergeDriftResults(results).rowCountBaselines,
    notes:
      skippedNames.size > 0
        ? [
            `No history to compare with for ${formatList([...skippedNames], 10)}, so drift was not checked there.`
          ]
        : []
  }
}
