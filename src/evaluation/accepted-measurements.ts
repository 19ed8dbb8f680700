import type { Check, Kind } from '../model/check.ts'
import { type FindingCode, GATE_ENGINE, hasCode } from '../model/codes.ts'
import { getCheckDatasetKey, getDatasetKey, type Measurement } from '../model/dataset.ts'
import type { EvaluationContext } from './context.ts'
import { isExpectedChange } from './drift/expected-changes.ts'
import { type EvaluatedCheck, selectChecks } from './evaluated-check.ts'
import { isDriftFinding } from './finding.ts'

/** The measurements of one dataset that may become its baseline. */
export interface AcceptedMeasurements {
  measurements: Measurement[]
  /** An overridden or expected `row_count_change` discards the earlier row counts. */
  isRowCountChangeApproved: boolean
  /** An overridden or expected `schema_change` applies the column changes to all sources. */
  isSchemaChangeApproved: boolean
}

interface AcceptanceInput {
  evidenceBlockers: Check[]
  evaluatedChecks: EvaluatedCheck[]
  datasets: Measurement[]
}

/** A failure of one of these kinds shows that the row count or the columns are wrong. */
const MEASUREMENT_KINDS = new Set<Kind>(['volume', 'schema'])

/**
 * Whether `blocker` prevents its dataset's measurement from becoming the baseline. With `only_new`, a failure may last
 * for months on the default branch, and pull requests need a current baseline meanwhile.
 */
function rejectsMeasurement(
  blocker: Check,
  isApproved: boolean,
  { policy, baseline }: EvaluationContext
): boolean {
  const { engine, status, kind, history } = blocker
  if (engine === GATE_ENGINE || status === 'error' || MEASUREMENT_KINDS.has(kind)) return true
  if (history?.trend === 'same') return !policy.only_new && !isApproved
  return !policy.only_new || baseline?.datasets.has(getCheckDatasetKey(blocker)) === true
}

/** Returns the measurements that may become the baseline, by dataset key. */
export function groupAcceptedMeasurements(
  { evidenceBlockers, evaluatedChecks, datasets }: AcceptanceInput,
  context: EvaluationContext
): Map<string, AcceptedMeasurements> {
  const acceptedDatasets = new Map<string, AcceptedMeasurements>()
  if (datasets.length === 0) return acceptedDatasets
  const approvedFindings = selectChecks(evaluatedChecks, 'overridden')
    .concat(selectChecks(evaluatedChecks, 'passed').filter(isExpectedChange))
    .filter(isDriftFinding)
  const collectApprovedKeys = (code: FindingCode): Set<string> =>
    new Set(approvedFindings.filter((check) => hasCode(check, code)).map(getCheckDatasetKey))
  const rowCountKeys = collectApprovedKeys('row_count_change')
  const schemaKeys = collectApprovedKeys('schema_change')
  const approvedKeys = rowCountKeys.union(schemaKeys)
  const blockedKeys = new Set(
    selectChecks(evaluatedChecks, 'blockers')
      .filter((blocker) =>
        rejectsMeasurement(blocker, approvedKeys.has(getCheckDatasetKey(blocker)), context)
      )
      .map(getCheckDatasetKey)
  )
  for (const [key, measurements] of Map.groupBy(datasets, ({ name }) => getDatasetKey(name))) {
    // `fail-on: never` accepts every measurement, so that `suggest` has a complete series.
    if (context.settings.failOn === 'never' || (evidenceBlockers.length === 0 && !blockedKeys.has(key)))
      acceptedDatasets.set(key, {
        measurements,
        isRowCountChangeApproved: rowCountKeys.has(key),
        isSchemaChangeApproved: schemaKeys.has(key)
      })
  }
  return acceptedDatasets
}
