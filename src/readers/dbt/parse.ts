import type { ParseResult } from '../../model/evidence.ts'
import type { ParseContext } from '../../model/reader.ts'
import type { JsonObject } from '../../util/json.ts'
import { parseFreshness } from './freshness.ts'
import { getArtifactType } from './metadata.ts'
import { parseRunResults } from './run-results.ts'

export function parseArtifact(document: JsonObject, context: ParseContext): ParseResult {
  const type = getArtifactType(document) ?? 'artifact'
  if (!['run-results', 'sources', 'freshness'].includes(type)) {
    return {
      is: 'other',
      description: `a dbt ${type}, which contains no results`,
      fix: 'Set "results" to run_results.json, sources.json or freshness.json; the manifest and catalog in the same directory are loaded automatically.',
      companion: true
    }
  }
  if (!Array.isArray(document.results))
    return { is: 'unreadable', message: 'This dbt artifact has no "results" array. Rerun dbt.' }
  return {
    is: 'result',
    runs: [(type === 'run-results' ? parseRunResults : parseFreshness)(document, context)]
  }
}
