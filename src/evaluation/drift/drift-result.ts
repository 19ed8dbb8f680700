import { type FindingCode, hasCode } from '../../model/codes.ts'
import type { Measurement } from '../../model/dataset.ts'
import type { CheckHistory, History, RowMeasurement } from '../../model/history.ts'
import type { RowCountPolicy } from '../../model/policy.ts'
import type { Finding } from '../finding.ts'

/** The inputs with which the row count of `measurement` was compared. The charts are built from the same inputs. */
export interface RowCountBaseline {
  measurement: Measurement
  thresholds: Pick<RowCountPolicy, 'change_threshold' | 'warn_threshold'>
  baselineRowCount: number
  /** The newest entry of the series from which `baselineRowCount` was computed. */
  latestEntry?: RowMeasurement
}

export interface DriftResult {
  findings?: Finding[]
  rowCountBaselines?: RowCountBaseline[]
  /** The policy requires a comparison that was skipped because there is no baseline. */
  isBaselineMissing?: boolean
}

export const mergeDriftResults = (results: DriftResult[]): Required<DriftResult> => ({
  findings: results.flatMap(({ findings = [] }) => findings),
  rowCountBaselines: results.flatMap(({ rowCountBaselines = [] }) => rowCountBaselines),
  isBaselineMissing: results.some(({ isBaselineMissing }) => isBaselineMissing)
})

/**
 * Returns the findings with `code` that are failing in `history`. Each needs a passing finding with the same id to
 * be cleared, even if its column or table no longer exists.
 */
export const listFailingFindings = (history: History | undefined, code: FindingCode): CheckHistory[] =>
  [...(history?.checks.values() ?? [])].filter(
    (check) => check.failingSince !== undefined && hasCode(check, code)
  )
