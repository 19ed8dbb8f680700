import type { Dataset } from '../../model/dataset.ts'
import type { ParseContext } from '../../model/reader.ts'
import { isObject, type JsonObject, parseJson, toArray, toCount, toObject, toText } from '../../util/json.ts'
import type { DbtManifest } from './manifest.ts'
import { getInvocationId, isDbt2Artifact } from './metadata.ts'

const HOOK_ID = /^operation\.(\w+)\.(\w+-on-run-end-\d+)$/

/** dbt 2 keeps the measurements in a comment in the hook's compiled SQL, which may be from an earlier invocation. */
function readCompiledHooks(document: JsonObject, manifest: DbtManifest, context: ParseContext): unknown[] {
  return manifest.listNodeIds().flatMap((id) => {
    const [, project, name] = HOOK_ID.exec(id) ?? []
    if (project === undefined) return []
    const sql = context.readCompanionText(`compiled/${project}/dbt_project.yml/hooks/${name}.sql`)
    const json = /\/\* dq-gate (\{.*\}) \*\//.exec(sql ?? '')?.[1]
    const parsed = json === undefined ? undefined : parseJson(json)
    const { invocation_id, relations } = toObject(parsed && 'value' in parsed ? parsed.value : undefined)
    return invocation_id === getInvocationId(document) ? [relations] : []
  })
}

/** Returns the row count and columns of each relation that the hook in dbt/dq_gate.sql measured, by node id. */
export function readMeasurements(
  document: JsonObject,
  manifest: DbtManifest,
  context: ParseContext
): Map<string, Pick<Dataset, 'rows' | 'columns'>> {
  const groups = isDbt2Artifact(document)
    ? readCompiledHooks(document, manifest, context)
    : toArray(document.results).map((row) => toObject(toObject(row).adapter_response).dq_gate)
  const measurements = new Map<string, Pick<Dataset, 'rows' | 'columns'>>()
  for (const [id, measurement] of groups.filter(isObject).flatMap((group) => Object.entries(group))) {
    if (!isObject(measurement)) continue
    const columns = toArray(measurement.columns)
      .map(toArray)
      .map(([name, type]) => [String(name), { type: toText(type) }] as const)
    measurements.set(id, {
      rows: toCount(measurement.rows),
      columns: columns.length > 0 ? Object.fromEntries(columns) : undefined
    })
  }
  return measurements
}
