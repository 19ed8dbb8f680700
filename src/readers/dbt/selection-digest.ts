import { computeShortHash } from '../../util/hash.ts'
import { type JsonObject, toTextList } from '../../util/json.ts'
import type { EngineRun } from '../../model/evidence.ts'
import { isTestId } from './selection.ts'

const SELECTION_KEYS = ['select', 'models', 'exclude', 'selector', 'resource_types', 'exclude_resource_types']

/**
 * Returns a digest of the node selection in `args`, which does not depend on the order of the selectors. dbt 2 records
 * no selection, so `project` only distinguishes a run of all tests from a run of a subset.
 */
export function digestSelection(args: JsonObject, project: EngineRun['project']): string {
  const terms = SELECTION_KEYS.flatMap((key) =>
    toTextList(args[key]).flatMap((value) =>
      value
        .trim()
        .split(/\s+/)
        .map((selector) => `${key} ${selector}`)
    )
  )
  if (terms.length > 0) return computeShortHash(terms.sort().join('\n'))
  return !('select' in args) && project?.not_run.some(isTestId) ? 'subset' : 'all'
}
