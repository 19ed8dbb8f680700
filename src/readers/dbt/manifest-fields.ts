import type { FieldSelection } from '../../util/json-stream/selector.ts'

const meta: FieldSelection = { owner: true }

/** A default value is omitted only where the parser treats it like an absent one. */
const NODE: FieldSelection = {
  name: true,
  fqn: true,
  compiled: true,
  original_file_path: true,
  patch_path: true,
  checksum: { checksum: '""' },
  relation_name: true,
  attached_node: true,
  column_name: true,
  tags: true,
  group: true,
  meta,
  depends_on: { nodes: true },
  test_metadata: { name: true, kwargs: true },
  columns: { '*': { meta, config: { meta } } },
  config: {
    enabled: 'true',
    materialized: '"test"',
    severity: '"ERROR"',
    freshness: true,
    fail_calc: '"count(*)"',
    warn_if: '"!= 0"',
    error_if: '"!= 0"',
    where: true,
    limit: true,
    tags: '[]',
    group: true,
    meta
  }
}

/** The manifest fields that the parser reads, about 20% of the file. */
const MANIFEST_FIELDS: FieldSelection = {
  metadata: true,
  nodes: { '*': NODE },
  unit_tests: { '*': { ...NODE, model: true, expect: true } },
  sources: true,
  exposures: { '*': { original_file_path: true } },
  groups: true,
  selectors: true,
  child_map: { '*': '[]' }
}

/** For dbt 2, the SQL fields are needed to detect --empty. */
const DBT_2_MANIFEST_FIELDS: FieldSelection = {
  ...MANIFEST_FIELDS,
  nodes: { '*': { ...NODE, raw_code: true, compiled_code: true } }
}

const RUN_RESULTS_FIELDS: FieldSelection = {
  '*': true,
  results: {
    '*': {
      '*': true,
      adapter_response: { '*': true, _message: false },
      timing: false,
      thread_id: false,
      execution_time: false,
      compiled: false,
      compiled_code: false
    }
  }
}

const ARTIFACT_HEADER =
  /^\{\s*"metadata":\s*\{\s*"dbt_schema_version":\s*"[^"]*\/dbt\/(manifest|run-results)\/v\d/

export function selectManifestFields(header: string): FieldSelection | undefined {
  const type = ARTIFACT_HEADER.exec(header)?.[1]
  if (type !== 'manifest') return type === undefined ? undefined : RUN_RESULTS_FIELDS
  return /"dbt_version":\s*"[01]\./.test(header) ? MANIFEST_FIELDS : DBT_2_MANIFEST_FIELDS
}
