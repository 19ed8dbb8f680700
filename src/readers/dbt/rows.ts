import type { Dataset } from '../../model/dataset.ts'
import type { EvidenceError } from '../../model/evidence.ts'
import { toText, type JsonObject } from '../../util/json.ts'
import { describeEnumValue } from '../shared/parsing.ts'
import type { DbtManifest } from './manifest.ts'

/** The data needed to convert one element of `results` to a check. */
export interface RowContext {
  manifest: DbtManifest
  /** By node id. */
  datasets: Map<string, Dataset>
  showValues: boolean
  isDbt2?: boolean
}

export const toCheckId = (nodeId: string): string => `dbt.${nodeId}`

export const getRowStatus = (row: JsonObject): string => toText(row.status)?.toLowerCase() ?? ''

export function createUnknownRowError(row: JsonObject, index: number): EvidenceError {
  const id = toText(row.unique_id)
  return {
    code: 'unknown status',
    message: id
      ? `The status of ${id} is ${describeEnumValue(row.status)}, which is not a supported dbt status. Rerun dbt, or update dq-gate.`
      : `Result ${index + 1} has no unique_id. Rerun dbt.`
  }
}
