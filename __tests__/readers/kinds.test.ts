import { expect, test } from '@jest/globals'
import { inferKind } from '../../src/readers/shared/kinds.ts'
import { parseExpression } from '../../src/readers/soda/v3-expression.ts'

const expandCases = (table, separator, prefix = '') =>
  Object.entries(table).flatMap(([kind, names]) =>
    names.split(separator).map((name) => [prefix + name.trim(), kind])
  )

/** Tests of dbt, dbt_utils and Elementary, and two custom tests. */
const DBT = {
  freshness: 'recency freshness_anomalies event_freshness_anomalies data_freshness_sla execution_sla',
  volume: 'equal_rowcount fewer_rows_than volume_anomalies volume_threshold',
  schema: 'schema_changes schema_changes_from_baseline exposure_schema_validity',
  uniqueness: 'unique unique_combination_of_columns',
  completeness: 'not_null not_null_proportion not_empty_string at_least_one',
  validity: 'accepted_values not_accepted_values accepted_range not_constant json_schema',
  integrity: 'relationships relationships_where cardinality_equality',
  logic: 'expression_is_true equality mutually_exclusive_ranges sequential_values functional_dependency',
  drift: 'column_anomalies all_columns_anomalies dimension_anomalies table_anomalies',
  other: 'preferences_are_known volume_is_positive'
}

/** Great Expectations and dbt_expectations. */
const EXPECTATIONS = {
  freshness: 'row_values_to_have_recent_data grouped_row_values_to_have_recent_data',
  volume: `table_row_count_to_be_between table_row_count_to_equal table_row_count_to_equal_other_table
    table_row_count_to_equal_other_table_times_factor`,
  schema: `column_to_exist column_type_to_be column_values_to_be_of_type column_values_to_be_in_type_list
    table_column_count_to_be_between table_column_count_to_equal table_column_count_to_equal_other_table
    table_columns_to_match_ordered_list table_columns_to_match_set table_columns_to_contain_set
    table_columns_to_not_contain_set`,
  uniqueness:
    'column_values_to_be_unique compound_columns_to_be_unique column_proportion_of_unique_values_to_be_between',
  completeness: `column_values_to_not_be_null column_proportion_of_non_null_values_to_be_between
    row_values_to_have_data_for_every_n_datepart`,
  validity: `column_distinct_values_to_be_in_set column_distinct_values_to_contain_set
    column_distinct_values_to_equal_set column_distinct_count_to_equal column_distinct_count_to_be_greater_than
    column_distinct_count_to_be_less_than column_distinct_count_to_equal_other_table column_max_to_be_between
    column_mean_to_be_between column_median_to_be_between column_min_to_be_between column_stdev_to_be_between
    column_sum_to_be_between column_most_common_value_to_be_in_set column_quantile_values_to_be_between
    column_unique_value_count_to_be_between column_value_lengths_to_be_between column_value_lengths_to_equal
    column_value_z_scores_to_be_less_than column_values_to_be_between column_values_to_be_dateutil_parseable
    column_values_to_be_in_set column_values_to_not_be_in_set column_values_to_be_json_parseable
    column_values_to_be_null column_values_to_match_json_schema column_values_to_match_like_pattern
    column_values_to_match_like_pattern_list column_values_to_match_regex column_values_to_match_regex_list
    column_values_to_match_strftime_format column_values_to_not_be_outliers column_values_to_not_match_like_pattern
    column_values_to_not_match_like_pattern_list column_values_to_not_match_regex
    column_values_to_not_match_regex_list column_values_to_have_consistent_casing
    column_values_to_be_within_n_stdevs column_values_to_be_within_n_moving_stdevs`,
  logic: `column_pair_values_a_to_be_greater_than_b column_pair_values_A_to_be_greater_than_B
    column_pair_values_to_be_equal column_pair_values_to_be_in_set column_pair_cramers_phi_value_to_be_less_than
    column_values_to_be_increasing column_values_to_be_decreasing multicolumn_sum_to_equal
    multicolumn_values_to_be_equal multicolumn_values_to_be_unique select_column_values_to_be_unique_within_record
    query_results_to_match_comparison table_aggregation_to_equal_other_table`,
  drift: `column_kl_divergence_to_be_less_than column_chisquare_test_p_value_to_be_greater_than
    column_bootstrapped_ks_test_p_value_to_be_greater_than
    column_parameterized_distribution_ks_test_p_value_to_be_greater_than`
}

const SODA_V4 = {
  freshness: 'freshness',
  volume: 'row_count',
  schema: 'schema',
  uniqueness: 'duplicate',
  completeness: 'missing',
  validity: 'invalid aggregate',
  logic: 'failed_rows',
  other: 'metric'
}

const SODA_V3 = {
  freshness: 'freshness(at) < 1d; freshness(at, NOW) warn when > 1h',
  volume:
    'row_count > 0; row_count same as b; change for row_count < 5; anomaly score for row_count < default',
  schema: 'schema; Schema Check',
  uniqueness: 'duplicate_count(a, b) = 0; duplicate_percent(a) < 1%',
  completeness: 'missing_count(a) = 0; missing_percent(a) < 1%',
  validity: `invalid_count(a) = 0; invalid_percent(a) < 1; min(a) > 0; max(a) < 9; avg(a) between 1 and 2; sum(a) > 0;
    min_length(a) > 1; max_length(a) < 9; avg_length(a) > 1; stddev(a) < 1; stddev_pop(a) < 1; stddev_samp(a) < 1;
    variance(a) < 1; var_pop(a) < 1; var_samp(a) < 1; percentile(a, 0.9) < 1; group evolution`,
  integrity: 'values in (a) must exist in b (a); values in a must not exist in b a',
  logic: 'failed rows',
  drift: 'distribution_difference(a) > 0.05',
  other: 'min_price > 0; max orders are few'
}

test('each test and expectation has its kind', () => {
  const expected = [
    ...expandCases(DBT, ' '),
    ...expandCases(EXPECTATIONS, /\s+/, 'expect_'),
    ...expandCases(SODA_V4, ' '),
    ['unexpected_rows_expectation', 'logic']
  ]
  expect(expected.map(([name]) => [name, inferKind(name)])).toEqual(expected)
})

test('each line of SodaCL has its kind', () => {
  const expected = expandCases(SODA_V3, ';')
  expect(expected.map(([line]) => [line, parseExpression(line).kind])).toEqual(expected)
})
