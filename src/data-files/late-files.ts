import type { Check } from '../model/check.ts'
import { deduplicateCheckIds } from '../model/check-ids.ts'
import { DATA_FILE_ENGINE, DELIVERY_CHECK } from '../model/codes.ts'
import { findContainerByExtension } from '../model/data-format.ts'
import type { EngineRun } from '../model/evidence.ts'
import type { FilePolicy } from '../model/files.ts'
import type { SourceLocation } from '../model/location.ts'
import { createStructureCheck, createTestCheck } from './checks.ts'
import { getFileLabel } from './measure.ts'

/** Creates the check of an optional file, which warns if `lateReason` is set. */
export function createDeliveryCheck(policy: FilePolicy, isFlat: boolean, lateReason?: string): Check {
  const fileLabel = getFileLabel(policy, isFlat)
  const errorMessage = lateReason && `${lateReason}. It is optional, so it was neither tested nor published`
  return createStructureCheck(
    { name: DELIVERY_CHECK, table: isFlat ? fileLabel : undefined, errorMessage, isAdvisory: true },
    { source: policy.path, fileLabel, showValues: false }
  )
}

/** Returns the run of an optional file that is missing or late. Its tests are skipped, so that they keep their history. */
export function createLateRun(policy: FilePolicy, lateReason: string, location: SourceLocation): EngineRun {
  const isFlat = findContainerByExtension(policy.publish ?? policy.path) !== 'sqlite'
  const deliveryCheck = { ...createDeliveryCheck(policy, isFlat, lateReason), location }
  const checkContext = { source: policy.path, fileLabel: getFileLabel(policy, isFlat), showValues: false }
  const tests = policy.tests ?? []
  const testChecks = tests.map((test) => ({
    ...createTestCheck({ test }, undefined, checkContext),
    dataset: test.table ?? deliveryCheck.dataset
  }))
  deduplicateCheckIds(testChecks, (index) => JSON.stringify(tests[index]))
  return { engine: DATA_FILE_ENGINE, checks: [deliveryCheck, ...testChecks], datasets: [], errors: [] }
}
