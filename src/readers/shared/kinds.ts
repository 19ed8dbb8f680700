import type { Kind } from '../../model/check.ts'

/**
 * Engines and their test packages use similar check names, so one table serves all readers.
 * The first matching pattern applies.
 */
const KINDS_BY_NAME: [RegExp, Kind][] = [
  [/recency|freshness|recent_data|execution_sla/, 'freshness'],
  [/(^|_)(row_?count|volume(_anomalies|_threshold|$)|fewer_rows_than|table_not_empty)/, 'volume'],
  [/(json|xml)_schema|unique_value_count|distinct_count|to_be_null$/, 'validity'],
  [/unique_within_record|multicolumn/, 'logic'],
  [
    /schema|column_to_(not_)?exist|table_columns|table_column_count|column_type|of_type|in_type_list/,
    'schema'
  ],
  [/unique|primary_key|duplicate/, 'uniqueness'],
  [/not_null|not_be_null|non_null|not_empty|at_least_one|missing|data_for_every/, 'completeness'],
  [/relationships|foreign_key|(^|_)referen(ce|tial)|cardinality_equality/, 'integrity'],
  [/anomal|distribution|kl_divergence|_test_p_value/, 'drift'],
  [/expression_is_true|equality|column_pair|mutually_exclusive|aggregation_to_equal/, 'logic'],
  [
    /unexpected_rows|failed_rows|query_results|sequential|increasing|decreasing|functional_dependency/,
    'logic'
  ],
  [/accepted_|between|_set$|regex|like_pattern|length|format|parseable|casing|not_constant/, 'validity'],
  [
    /invalid|stdevs|z_scores|outliers|^aggregate$|^(min|max|avg|sum|stddev|var|variance|percentile)(_|$)/,
    'validity'
  ]
]

const kindCache = new Map<string, Kind>()

export function inferKind(name: string): Kind {
  let kind = kindCache.get(name)
  if (!kind) {
    kind = KINDS_BY_NAME.find(([pattern]) => pattern.test(name.toLowerCase()))?.[1] ?? 'other'
    kindCache.set(name, kind)
  }
  return kind
}
