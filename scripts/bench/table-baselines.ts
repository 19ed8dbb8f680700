// Python programs that run the five tests of tables.ts. The arguments are the file and the number of rows that fail
// each test; `unique` fails twice as many.

export const DUCKDB_PROGRAM = `
import sys
import duckdb

path, failure_count = sys.argv[1], int(sys.argv[2])
counts = duckdb.sql(f"""
    WITH orders AS MATERIALIZED (
        SELECT order_id, customer_id IS NULL AS has_null, amount NOT BETWEEN 0 AND 10000 AS has_bad_amount,
            status NOT IN ('pending', 'shipped', 'completed') AS has_bad_status,
            NOT regexp_matches(email, '^[^@]+@[^@]+$') AS has_bad_email
        FROM '{path}'
    )
    SELECT count_if(has_null), count_if(has_bad_amount), count_if(has_bad_status), count_if(has_bad_email),
        (SELECT sum(n) FROM (SELECT count(*) AS n FROM orders GROUP BY order_id HAVING n > 1))
    FROM orders
""").fetchall()[0]
assert counts == (failure_count,) * 4 + (2 * failure_count,), counts
`

export const PANDERA_PROGRAM = `
import sys
import pandera.polars as pa
import polars as pl

path, failure_count = sys.argv[1], int(sys.argv[2])
schema = pa.DataFrameSchema({
    "customer_id": pa.Column(nullable=False),
    "order_id": pa.Column(unique=True),
    "amount": pa.Column(checks=pa.Check.in_range(0, 10000)),
    "status": pa.Column(checks=pa.Check.isin(["pending", "shipped", "completed"])),
    "email": pa.Column(checks=pa.Check.str_matches("^[^@]+@[^@]+$")),
})
try:
    schema.validate(pl.read_csv(path) if path.endswith(".csv") else pl.read_parquet(path), lazy=True)
except pa.errors.SchemaErrors as errors:
    assert len(errors.failure_cases) == 6 * failure_count, len(errors.failure_cases)
else:
    sys.exit("Expected failures")
`

export const PARQUET_WRITER_PROGRAM = `
import polars as pl

pl.scan_csv("orders.csv", try_parse_dates=True).sink_parquet("orders.parquet")
`

export const GX_PROGRAM = `
import sys
import great_expectations as gx
import great_expectations.expectations as gxe
import pandas as pd

path, failure_count = sys.argv[1], int(sys.argv[2])
source = gx.get_context(mode="ephemeral").data_sources.add_pandas("files")
definition = source.add_dataframe_asset("orders").add_batch_definition_whole_dataframe("all")
batch = definition.get_batch({"dataframe": pd.read_csv(path)})
result = batch.validate(gx.ExpectationSuite("orders", [
    gxe.ExpectColumnValuesToNotBeNull(column="customer_id"),
    gxe.ExpectColumnValuesToBeUnique(column="order_id"),
    gxe.ExpectColumnValuesToBeBetween(column="amount", min_value=0, max_value=10000),
    gxe.ExpectColumnValuesToBeInSet(column="status", value_set=["pending", "shipped", "completed"]),
    gxe.ExpectColumnValuesToMatchRegex(column="email", regex="^[^@]+@[^@]+$"),
]))
assert sorted(check.result["unexpected_count"] for check in result.results) == [failure_count] * 4 + [2 * failure_count]
`
