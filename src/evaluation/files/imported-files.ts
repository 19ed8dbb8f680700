import type { Check } from '../../model/check.ts'
import { type Dataset, getDatasetKey } from '../../model/dataset.ts'
import type { DataFile, SourcedRun } from '../../model/evidence.ts'
import { getTestColumns, type FilePolicy, type FileTest } from '../../model/files.ts'
import type { Policy } from '../../model/policy.ts'

const findFilePolicy = ({ run }: SourcedRun, { files = [] }: Policy): FilePolicy | undefined =>
  files.find(({ path }) => path === run.dataFile?.policy.path)

function isResultOfTest(test: FileTest, check: Check): boolean {
  const { name, tags = [], subject = '' } = check
  const dataset = check.original_dataset ?? check.dataset ?? ''
  const columns = getTestColumns(test).join(', ')
  return (
    name === (test.name ?? test.type) &&
    tags.includes(test.type) &&
    getDatasetKey(test.table ?? dataset) === getDatasetKey(dataset) &&
    (columns === '' || subject.endsWith(`.${columns}`))
  )
}

function applyTestAction(check: Check, filePolicy: FilePolicy | undefined): Check {
  const actions = (filePolicy?.tests ?? [])
    .filter((test) => isResultOfTest(test, check))
    .map(({ on_fail }) => on_fail)
  return actions.includes(check.on_fail) ? check : { ...check, on_fail: actions[0] }
}

/** Whether `row_tests` is consistent with `checks` and `filePolicy`. If not, it is dropped and the worst case is assumed. */
function hasConsistentRowCounts(
  { name, rows, row_tests }: Dataset,
  checks: Check[],
  filePolicy: FilePolicy | undefined
): boolean {
  if (!row_tests || !filePolicy) return false
  const { read, passing, quarantined, withheld } = row_tests
  const rowLevelChecks = checks.filter(({ dataset, total }) => dataset === name && total !== undefined)
  const isFeasibleCount = (distinctRowCount: number, tests: Check[]): boolean =>
    tests.every(({ failures = 0 }) => failures <= distinctRowCount) &&
    distinctRowCount <= tests.reduce((sum, { failures = 0 }) => sum + failures, 0)
  return (
    read === rows &&
    isFeasibleCount(read - passing, rowLevelChecks) &&
    isFeasibleCount(
      quarantined,
      rowLevelChecks.filter(({ on_fail }) => on_fail === 'quarantine')
    ) &&
    withheld >= quarantined &&
    withheld <= (filePolicy.on_fail === 'write_valid_only' ? read - passing : quarantined)
  )
}

/** For an imported run, replaces each test's `on_fail` from the report with the value in `policy`. */
export function applyCurrentPolicy(sourcedRun: SourcedRun, policy: Policy): SourcedRun {
  const { run, via } = sourcedRun
  if (!via) return sourcedRun
  const filePolicy = findFilePolicy(sourcedRun, policy)
  const checks = run.checks.map((check) => applyTestAction(check, filePolicy))
  const datasets = run.datasets.map((dataset) =>
    hasConsistentRowCounts(dataset, checks, filePolicy) ? dataset : { ...dataset, row_tests: undefined }
  )
  return { ...sourcedRun, run: { ...run, checks, datasets } }
}

/** Returns the data files in imported reports. They get the same drift and untested-file evaluation as local files. */
export const collectImportedFiles = (runs: SourcedRun[], policy: Policy): DataFile[] =>
  runs.flatMap((sourcedRun) => {
    const { file, run, via } = sourcedRun
    if (!via || !run.dataFile || run.checks.length === 0) return []
    return {
      ...run.dataFile,
      policy: findFilePolicy(sourcedRun, policy) ?? run.dataFile.policy,
      path: file,
      location: { file: via.file }
    }
  })
