import { type JsonObject, toObject, toText } from '../../util/json.ts'
import { parseTime } from '../../util/time.ts'
import { parseRunTime, type RunTime } from '../shared/run-time.ts'

/** Returns the type in the artifact's schema URL, such as "run-results" or "manifest". */
export const getArtifactType = (document: JsonObject): string | undefined =>
  /\/dbt\/([a-z-]+)\/v\d+/.exec(toText(toObject(document.metadata).dbt_schema_version) ?? '')?.[1]

export const getGenerationTime = (document: JsonObject): number | undefined =>
  parseTime(toObject(document.metadata).generated_at)

export const getRunTime = (document: JsonObject): RunTime =>
  parseRunTime(toObject(document.metadata).generated_at)

export const getInvocationId = (document: JsonObject): unknown => toObject(document.metadata).invocation_id

/** Whether dbt 2 or a later release wrote the artifact. */
export const isDbt2Artifact = (document: JsonObject): boolean =>
  parseInt(toText(toObject(document.metadata).dbt_version) ?? '') >= 2
