import type { EvidenceError } from '../../model/evidence.ts'
import { toObject, type JsonObject } from '../../util/json.ts'
import type { ParseContext } from '../../model/reader.ts'
import { DbtManifest } from './manifest.ts'
import { getArtifactType, getGenerationTime, getInvocationId } from './metadata.ts'

export interface CompanionArtifacts {
  manifest: DbtManifest
  catalog: JsonObject
  errors: EvidenceError[]
  notes: string[]
}

/** Loads the manifest and catalog in the directory of `result`, and checks that the manifest's invocation wrote results. */
export function loadCompanionArtifacts(result: JsonObject, context: ParseContext): CompanionArtifacts {
  const errors: EvidenceError[] = []
  const loadArtifact = (type: 'manifest' | 'catalog'): JsonObject | undefined => {
    const companion = context.readCompanionFile(`${type}.json`)
    if (companion && 'errorReason' in companion) {
      const message = `${type}.json in the same directory ${companion.errorReason}. Rerun dbt, or delete it.`
      errors.push({ code: `unreadable ${type}`, message })
    }
    const document = toObject(companion && 'value' in companion ? companion.value : undefined)
    return getArtifactType(document) === type ? document : undefined
  }
  const manifestDocument = loadArtifact('manifest')
  const catalog = loadArtifact('catalog') ?? {}
  if (manifestDocument && isManifestWithoutResults(manifestDocument, result, context)) {
    errors.push({
      code: 'left from an earlier run',
      message:
        'A later dbt command rewrote manifest.json but wrote no results, which happens when dbt crashes. ' +
        'If that command succeeded, add the outcome of the test step to "results", or use a separate --target-path for each dbt command.',
      excusedBy: 'success'
    })
  }
  const notes = manifestDocument
    ? []
    : ['no manifest.json is in its directory, so subjects, owners and severities are unknown.']
  return { manifest: new DbtManifest(manifestDocument ?? {}), catalog, errors, notes }
}

function isManifestWithoutResults(manifest: JsonObject, result: JsonObject, context: ParseContext): boolean {
  const invocationId = getInvocationId(manifest)
  if (invocationId === getInvocationId(result)) return false
  if ((getGenerationTime(manifest) ?? Infinity) < (getGenerationTime(result) ?? 0)) return false
  return !['run_results.json', 'sources.json', 'freshness.json', 'catalog.json'].some((name) => {
    const companion = context.readCompanionFile(name)
    return companion && 'value' in companion && getInvocationId(toObject(companion.value)) === invocationId
  })
}
