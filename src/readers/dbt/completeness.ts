import type { Completeness } from '../../model/evidence.ts'
import { formatCount, formatList } from '../../util/format.ts'
import { toObject, type JsonObject } from '../../util/json.ts'
import { isRetryCommand } from './attempt.ts'
import type { DbtManifest } from './manifest.ts'
import { getInvocationId, isDbt2Artifact } from './metadata.ts'
import { hasSelection, isTestId, resolveSelection } from './selection.ts'

export const NO_MANIFEST: Completeness = {
  is: 'unknown',
  reason: 'no manifest.json is in their directory to show that dbt ran every selected node'
}
const UNRESOLVED_SELECTION: Completeness = {
  is: 'unknown',
  reason: 'the manifest and the recorded selection do not show that dbt ran every selected node'
}

/**
 * Returns the ids that must have a result. dbt marks nodes as `compiled` when it rewrites the manifest after the
 * last node, which an interrupted invocation never does; this also covers selections that cannot be evaluated.
 */
function listExpectedIds(document: JsonObject, manifest: DbtManifest): string[] | undefined {
  const args = toObject(document.args)
  const isRetry = isRetryCommand(args)
  const compiledIds =
    manifest.invocationId === getInvocationId(document)
      ? manifest.listNodeIds().filter((id) => manifest.getNode(id).compiled === true)
      : []
  if (isDbt2Artifact(document))
    return (compiledIds.length > 0 ? compiledIds : manifest.listNodeIds()).filter(isTestId)
  if (compiledIds.length === 0) return isRetry ? undefined : resolveSelection(args, manifest)
  const selectedIds = isRetry || hasSelection(args) ? undefined : resolveSelection(args, manifest)
  // dbt omits a model whose file is empty, so only tests are required of an invocation that finished.
  return (selectedIds ?? compiledIds).filter(isTestId)
}

/** Compares `rows` with the nodes that the invocation selected. */
export function assessCompleteness(
  document: JsonObject,
  rows: JsonObject[],
  manifest: DbtManifest
): Completeness {
  if (manifest.listNodeIds().length === 0) return NO_MANIFEST
  const expectedIds = listExpectedIds(document, manifest)
  if (!expectedIds) return UNRESOLVED_SELECTION
  const reportedIds = new Set(rows.map((row) => row.unique_id))
  const missingIds = expectedIds.filter((id) => !reportedIds.has(id)).sort()
  if (missingIds.length === 0) return { is: 'complete' }
  // dbt 2 does not record its selection, so the missing nodes may not have been selected.
  if (isDbt2Artifact(document)) return UNRESOLVED_SELECTION
  return {
    is: 'incomplete',
    reason: `dbt wrote no result for ${formatCount(missingIds.length, 'selected node')} (${formatList(missingIds, 3)})`
  }
}
