import { type Check, formatCheckTitle } from '../../model/check.ts'
import type { EngineTraits } from '../../model/engine-traits.ts'
import { formatCount, formatList } from '../../util/format.ts'

const RUN_SEPARATELY = 'run "dbt run" and then "dbt test" instead of "dbt build"'

/** `error_if` compares a failure count, which a unit test does not have. */
const canSetErrorIf = ({ check_id, failures }: Check): boolean =>
  failures !== undefined && !check_id.startsWith('dbt.unit_test.')

function formatSkipFix(failures: Check[]): string {
  if (failures.some(({ status }) => status === 'error')) return `Fix the error, or ${RUN_SEPARATELY}.`
  if (!failures.every(canSetErrorIf)) return `To run them, ${RUN_SEPARATELY}.`
  const settings = failures.map(
    (check) => `error_if: ">${check.failures}" in the config of ${formatCheckTitle(check)}`
  )
  return `Set ${formatList(settings, 10)}, or ${RUN_SEPARATELY}.`
}

function describeCountFix({ unit, name }: Check): string | undefined {
  if (unit === 'capped') return 'remove "limit" from the config of the test'
  if (unit === 'possibly_capped') return 'upgrade dq-gate in the job that writes the report, and rerun it'
  if (unit === 'custom') return 'remove "fail_calc" from the config of the test'
  if (unit !== 'values') return undefined
  return name === 'unique' || name === 'accepted_values'
    ? 'set fail_calc: "coalesce(sum(n_records), 0)" in the config of the test, or run "dq-gate init --dbt-macros"'
    : 'replace the test with one whose query returns each failing row'
}

export const DBT_TRAITS: EngineTraits = {
  exitCodes: { failure: [1], warning: [], crashDescription: 'dbt was interrupted or had an unhandled error' },
  describeCountFix,
  measurementHints: {
    rows: 'the macros of "dq-gate init --dbt-macros"',
    columns: 'a dbt catalog.json made after the build',
    newest: 'dbt source freshness'
  },
  formatSkippedDependents: (skippedCount, failures) =>
    `${formatCount(skippedCount, 'test')} never ran: dbt skipped them because of ${formatList(failures.map(formatCheckTitle), 3)}, which no longer blocks. ${formatSkipFix(failures)}`,
  // A run with --empty has no datasets. In any other run, a `total` of 0 comes from a dataset's row count.
  canReportZeroRows: ({ datasets }) => datasets.length === 0
}
