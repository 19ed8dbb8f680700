import type { FailingRowIds } from '../evaluation/files/rejected-rows.ts'
import type { Check } from '../model/check.ts'
import type { PartitionPaths, RejectedRows } from '../model/data-format.ts'
import type { Dataset } from '../model/dataset.ts'
import { suspendYoungGenerationGrowth } from '../util/young-generation.ts'
import { buildFailedTestLabels } from './failed-test-labels.ts'
import type { ValidatedContent } from './validate.ts'

const formatTestLabel = ({ name, column }: Check): string => (column ? `${name}(${column})` : name)

function collectRejectedRows(
  { failingRowIds, rejectedRowIds }: ValidatedContent,
  { name, columns = {} }: Dataset
): RejectedRows {
  const selectTableEntries = (rowIdsByCheck: FailingRowIds): [Check, number[]][] =>
    [...rowIdsByCheck].filter(([{ dataset }]) => dataset === name)
  const failedTests = buildFailedTestLabels(
    selectTableEntries(rejectedRowIds).map(([, rowIds]) => rowIds),
    selectTableEntries(failingRowIds).map(([check, rowIds]) => [formatTestLabel(check), rowIds])
  )
  // A quarantine file that was corrected and is validated again already has this column.
  let failedTestsColumn = 'dq_failed_tests'
  while (Object.keys(columns).some((column) => column.toLowerCase() === failedTestsColumn))
    failedTestsColumn += '_again'
  return { failedTests, failedTestsColumn }
}

/** Writes the kept and the rejected rows to temporary files. If every line is kept, returns the snapshot's path. */
export async function partitionFile(
  content: ValidatedContent,
  datasets: Dataset[],
  createTempPath: () => string
): Promise<PartitionPaths> {
  const { snapshot, rejectedRowIds, emptyRowCount } = content
  if (rejectedRowIds.size === 0 && emptyRowCount === 0) return { keptPath: snapshot.path }
  using _suspension = suspendYoungGenerationGrowth()
  const rejectedRows = new Map(
    datasets.map((dataset) => [dataset.name, collectRejectedRows(content, dataset)])
  )
  const paths = {
    keptPath: createTempPath(),
    rejectedPath: rejectedRowIds.size > 0 && snapshot.policy.quarantine ? createTempPath() : undefined
  }
  await snapshot.format.partitionRows(snapshot, rejectedRows, paths)
  return paths
}
