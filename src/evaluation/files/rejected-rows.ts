import type { Check } from '../../model/check.ts'
import type { Dataset } from '../../model/dataset.ts'
import type { FilePolicy } from '../../model/files.ts'
import type { Policy } from '../../model/policy.ts'
import { mergeDistinctNumbers } from '../../util/sorted-numbers.ts'
import { resolveDatasetPolicies } from '../datasets/resolve-policies.ts'
import { applyPassRates } from '../stages/pass-rates.ts'
import { applyRules } from '../stages/rules.ts'

/** For each row-level test of one file, the ids of the rows that fail it. */
export type FailingRowIds = Map<Check, number[]>

/** No test has seen a malformed row, so no rule can have it published. A check of a test always has `tags`. */
const isMalformedRowsCheck = ({ name, tags }: Check): boolean =>
  (name === 'row length' || name === 'row syntax') && tags === undefined

/** Whether the rows that fail `test` are excluded from the published file. `isError`: its effective severity is error. */
export const shouldRejectRows = (test: Check, filePolicy: FilePolicy, isError: boolean): boolean =>
  test.on_fail === 'quarantine' ||
  (filePolicy.on_fail === 'write_valid_only' && (isError || isMalformedRowsCheck(test)))

/**
 * Returns the entries of `failingRowIds` whose rows are not published. A pass rate, a ratchet entry or an override
 * can change the verdict, but not this selection.
 */
export function selectRejectedRows(
  failingRowIds: FailingRowIds,
  filePolicy: FilePolicy,
  policy: Policy
): FailingRowIds {
  const checks = [...failingRowIds.keys()]
  const { evaluatedChecks } = applyRules(checks, policy.rules, resolveDatasetPolicies(policy, checks, []))
  const errorFlags = evaluatedChecks.map(
    (evaluatedCheck) =>
      evaluatedCheck.category === 'blockers' ||
      applyPassRates(evaluatedCheck, new Map()).category === 'blockers'
  )
  return new Map(
    [...failingRowIds].filter(
      ([check, rowIds], index) =>
        rowIds.length > 0 && shouldRejectRows(check, filePolicy, errorFlags[index] === true)
    )
  )
}

const countDistinctRows = (failingRowIds: FailingRowIds, isIncluded: (check: Check) => boolean): number =>
  mergeDistinctNumbers([...failingRowIds].filter(([check]) => isIncluded(check)).map(([, rowIds]) => rowIds))
    .length

/** Returns `table` with its `row_tests` counts. A row that fails several tests is counted once. */
export function addRowTestCounts(
  table: Dataset,
  failingRowIds: FailingRowIds,
  rejectedRowIds: FailingRowIds
): Dataset {
  const isTableTest = ({ dataset }: Check): boolean => dataset === table.name
  const rowCount = table.rows ?? 0
  const row_tests = {
    read: rowCount,
    passing: rowCount - countDistinctRows(failingRowIds, isTableTest),
    quarantined: countDistinctRows(
      rejectedRowIds,
      (check) => isTableTest(check) && check.on_fail === 'quarantine'
    ),
    withheld: countDistinctRows(rejectedRowIds, isTableTest)
  }
  return { ...table, row_tests }
}
