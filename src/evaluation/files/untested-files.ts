import type { Check } from '../../model/check.ts'
import type { DataFile } from '../../model/evidence.ts'
import { formatList } from '../../util/format.ts'
import type { EvaluatedCheck } from '../evaluated-check.ts'
import { createEvidenceBlocker } from '../finding.ts'
import { shouldRejectRows } from './rejected-rows.ts'

/** Returns an evidence blocker for each file whose rows are untested because of a failure that was tolerated. */
export function findUntestedFiles(files: DataFile[], evaluatedChecks: EvaluatedCheck[]): Check[] {
  return files.flatMap(({ path, isStructureValid, policy }) => {
    const fileChecks = evaluatedChecks.filter(({ check }) => check.source === path)
    if (fileChecks.length === 0 || fileChecks.some(({ category }) => category === 'blockers')) return []
    const createBlocker = (message: string): Check =>
      createEvidenceBlocker(path, { code: 'tests never ran', message })
    if (!isStructureValid)
      return createBlocker(
        'The structure of the file is invalid, so its rows were not tested. That cannot be tolerated: repair the file.'
      )
    const crashedTestNames = fileChecks.flatMap(({ check, category }) => {
      // Only blockers are overridden, so an overridden test has severity error, possibly through a rule.
      const isError = check.severity === 'error' || category === 'overridden'
      return check.status === 'error' && shouldRejectRows(check, policy, isError) ? check.name : []
    })
    return crashedTestNames.length > 0
      ? createBlocker(
          `The rows to reject are unknown, because ${formatList(crashedTestNames)} crashed. Correct the test.`
        )
      : []
  })
}
