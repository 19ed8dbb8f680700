import type { Check } from '../../model/check.ts'
import type { EngineRun } from '../../model/evidence.ts'

/** A check id is <engine>.<node id>, and a node id is <type>.<package>.<name>. */
export const toNodeId = (checkId: string): string => checkId.slice(checkId.indexOf('.') + 1)

export const getPackageName = (nodeId: string): string => /\.([^.]*)/.exec(nodeId)?.[1] ?? ''

/** Creates `definesCheck`. The closure references only `project` and `checks`, so the parsed files can be freed. */
export function createDefinitionLookup(
  { packages, not_run }: NonNullable<EngineRun['project']>,
  checks: Check[]
): EngineRun['definesCheck'] {
  let nodeIds: Set<string> | undefined
  return (checkId) => {
    nodeIds ??= new Set(not_run.concat(checks.map(({ check_id }) => toNodeId(check_id))))
    const nodeId = toNodeId(checkId)
    return nodeIds.has(nodeId) || (packages.includes(getPackageName(nodeId)) ? false : undefined)
  }
}
