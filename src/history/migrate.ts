import { UNIDENTIFIED_CASE } from '../model/failure-count.ts'
import type { CheckHistory } from '../model/history.ts'
import { computeCaseDigest } from '../util/hash.ts'
import { splitCaseTitle } from '../util/test-titles.ts'

/** Release 1.0 stored each JUnit subtest under its own id. This merges those entries into their test's, in place. */
function mergeSubtests(checks: Map<string, CheckHistory>): void {
  for (const subtest of checks.values()) {
    const { engine, check_id, name, failures, recentOutcomes } = subtest
    if (engine !== 'junit' || !name.includes('/') || !check_id.endsWith(name)) continue
    const { testName, hasParameters } = splitCaseTitle(name)
    if (!hasParameters) continue
    checks.delete(check_id)
    const testId = check_id.slice(0, -name.length) + testName
    const test = checks.get(testId) ?? { ...subtest, check_id: testId, name: testName, failures: undefined }
    checks.set(testId, test)
    // A subtest that was absent from the test's last run is no longer a known failure.
    if (failures === undefined || subtest.seenAt < test.seenAt) continue
    test.failures = (test.failures ?? 0) + failures
    test.cases ??= []
    test.cases.push(computeCaseDigest(name))
    if (test.failingSince === undefined)
      Object.assign(test, { failingSince: subtest.failingSince, recentOutcomes })
  }
}

/** Release 1.0 did not store which groups of a Soda "group by" check failed. This marks those checks, in place. */
function markUnidentifiedGroups(checks: Map<string, CheckHistory>): void {
  for (const check of checks.values())
    if (check.engine === 'soda' && check.failingSince !== undefined && check.name.endsWith(' [group]'))
      check.cases ??= [UNIDENTIFIED_CASE]
}

/** Converts the checks that release 1.0 stored to the current form, in place. */
export function migrateChecks(checks: Map<string, CheckHistory>): void {
  mergeSubtests(checks)
  markUnidentifiedGroups(checks)
}
