import { toObject, toText, type JsonObject } from '../../util/json.ts'
import { type DbtManifest, getResourceType } from './manifest.ts'
import { toCheckId, getRowStatus } from './rows.ts'

/** Returns an adjacency list from each failed or skipped node to the nodes that dbt skipped because of it. */
export function buildSkipGraph(rows: JsonObject[], manifest: DbtManifest): Map<string, string[]> {
  const statuses = new Map(rows.map((row) => [toText(row.unique_id) ?? '', getRowStatus(row)]))
  // An ephemeral model has no result row, but propagates a skip to its children.
  const propagatesSkip = (id: string): boolean =>
    statuses.get(id) === 'skipped' || toObject(manifest.getNode(id).config).materialized === 'ephemeral'

  const graph = new Map<string, string[]>()
  const pendingIds = new Set(
    [...statuses].filter(([, status]) => /fail|error|partial/.test(status)).map(([id]) => id)
  )
  for (const id of pendingIds) {
    // A failed test causes the descendants of the tested nodes to be skipped.
    const isFailedTest = getResourceType(id).endsWith('test') && statuses.get(id) !== 'skipped'
    const nextIds = isFailedTest ? manifest.getParents(id) : manifest.getChildren(id).filter(propagatesSkip)
    graph.set(toCheckId(id), nextIds.map(toCheckId))
    for (const nextId of nextIds) pendingIds.add(nextId)
  }
  return graph
}

/** Counts the skipped tests that have a reused parent, and no parent that failed or was skipped. */
export function countReusedTests(rows: JsonObject[], manifest: DbtManifest): number {
  const statuses = new Map(rows.map((row) => [toText(row.unique_id) ?? '', getRowStatus(row)]))
  return [...statuses].filter(([id, status]) => {
    if (status !== 'skipped' || !getResourceType(id).endsWith('test')) return false
    const parentStatuses = manifest.getParents(id).flatMap((parentId) => statuses.get(parentId) ?? [])
    return (
      parentStatuses.includes('reused') &&
      parentStatuses.every((parentStatus) => ['reused', 'success', 'warn'].includes(parentStatus))
    )
  }).length
}
