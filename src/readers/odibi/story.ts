import type { Check } from '../../model/check.ts'
import type { Dataset } from '../../model/dataset.ts'
import type { EvidenceError, EngineRun } from '../../model/evidence.ts'
import type { ParseContext } from '../../model/reader.ts'
import { toArray, toCount, toObject, toText, toTextList, type JsonObject } from '../../util/json.ts'
import { parseRunTime } from '../shared/run-time.ts'
import { describeEnumValue } from '../shared/parsing.ts'
import { createNodeChecks } from './node.ts'
import { maskColumns } from '../shared/schema-differences.ts'

const STATUSES = new Set<unknown>(['success', 'failed', 'skipped'])

const INCOMPLETE_RESULT_ERROR: EvidenceError = {
  code: 'incomplete result',
  message:
    '"total_nodes" or "failed_nodes" is higher than the number of such nodes in the story. Rerun the pipeline.'
}
const DRY_RUN_ERROR: EvidenceError = {
  code: 'wrong command',
  message: 'This story is from "odibi run --dry-run", which reads no data. Run without it.'
}
const createInvalidNodeError = (node: JsonObject, index: number): EvidenceError => ({
  code: 'unknown status',
  message: `Node ${index + 1} ${toText(node.node_name) ? `has the status ${describeEnumValue(node.status)}` : 'has no name'}. Rerun the pipeline; if this persists, report it as a dq-gate bug.`
})

/** Whether the node's schema check failed and its configuration names none of its columns. */
function mayLackHeader({ validation_warnings, config_snapshot, schema_out }: JsonObject): boolean {
  if (!toTextList(validation_warnings).some((text) => text.startsWith('Schema mismatch'))) return false
  const configText = JSON.stringify(config_snapshot ?? {})
  return !Object.keys(toObject(schema_out)).some((column) => configText.includes(JSON.stringify(column)))
}

function buildNodeDataset(name: string, node: JsonObject): Dataset {
  const { rows_out, schema_out } = node
  const columns = Object.entries(toObject(schema_out)).map(
    ([column, type]) => [column, { type: toText(type) }] as const
  )
  return {
    name,
    rows: toCount(rows_out),
    columns:
      columns.length === 0
        ? undefined
        : mayLackHeader(node)
          ? maskColumns(Object.fromEntries(columns))
          : Object.fromEntries(columns)
  }
}

/**
 * Odibi writes <stories>/<pipeline>/<day>/run_<time>.json. Another directory may belong to another warehouse.
 */
function getStorySeriesKey(file: string, pipeline: string): string | undefined {
  const directory = /^(.*?)(?:\d{4}-\d\d-\d\d\/)?run_[\d-]+\.json$/.exec(file)?.[1]
  return directory === undefined ? undefined : JSON.stringify(['odibi', directory, pipeline])
}

export function parseStory(
  pipeline: string,
  story: JsonObject,
  { file, showValues }: ParseContext
): EngineRun {
  const nodes = toArray(story.nodes).map(toObject)
  const checks: Check[] = []
  const datasets: Dataset[] = []
  let invalidNodeError: EvidenceError | undefined
  nodes.forEach((node, index) => {
    const name = toText(node.node_name)
    if (!name || !STATUSES.has(node.status))
      return void (invalidNodeError ??= createInvalidNodeError(node, index))
    for (const check of createNodeChecks(node, { pipeline, name, showValues })) checks.push(check)
    if (node.status === 'success') datasets.push(buildNodeDataset(name, node))
  })
  const failedCount = nodes.filter(({ status }) => status === 'failed').length
  const isIncomplete =
    (toCount(story.total_nodes) ?? 0) > nodes.length || (toCount(story.failed_nodes) ?? 0) > failedCount
  const isDryRun = nodes.some((node) =>
    toTextList(node.execution_steps).some((step) => step.startsWith('Dry run'))
  )
  const evidenceError =
    invalidNodeError ?? (isIncomplete ? INCOMPLETE_RESULT_ERROR : isDryRun ? DRY_RUN_ERROR : undefined)
  return {
    engine: 'odibi',
    ...parseRunTime(story.started_at),
    series: getStorySeriesKey(file, pipeline),
    checks: isDryRun ? [] : checks,
    datasets,
    errors: evidenceError ? [evidenceError] : [],
    // Odibi skips a node only downstream of a failure, so the lineage is not needed.
    skips: failedCount > 0 ? new Map() : undefined
  }
}
