"""Asserts that the published and the quarantined file split orders.parquet at id 1000."""

import pyarrow as pa
import pyarrow.parquet as pq

source = pq.ParquetFile("orders.parquet")
published = pq.ParquetFile("site/orders.parquet")
quarantined = pq.ParquetFile("rejects/orders.parquet")


def assert_equal_rows(actual: pa.Table, expected: pa.Table) -> None:
    for name in expected.column_names:
        actual_column, expected_column = actual[name].cast(expected[name].type), expected[name]
        # Text tells 0.0 from -0.0, and does not depend on the order of a dictionary.
        if pa.types.is_floating(expected_column.type) or pa.types.is_dictionary(expected_column.type):
            assert repr(actual_column.to_pylist()) == repr(expected_column.to_pylist()), name
        else:
            assert actual_column.equals(expected_column), name


assert published.schema.equals(source.schema)
assert published.schema_arrow.equals(source.schema_arrow, check_metadata=True)
assert_equal_rows(published.read(), source.read().slice(1000))

assert quarantined.schema_arrow.names == [*source.schema_arrow.names, "dq_failed_tests"]
for index in range(len(source.schema)):
    assert quarantined.schema.column(index).equals(source.schema.column(index)), index
assert_equal_rows(quarantined.read(), source.read().slice(0, 1000))
assert quarantined.read()["dq_failed_tests"].to_pylist() == ["range(id)"] * 1000

# Readers skip row groups by their statistics, which must therefore be correct. The last group has no rejected row.
for index in range(len(source.schema)):
    actual, expected = (file.metadata.row_group(2).column(index).statistics for file in (published, source))
    if actual is not None and actual.has_min_max and actual.physical_type != "BYTE_ARRAY":
        assert (actual.min_raw, actual.max_raw) == (expected.min_raw, expected.max_raw), index
assert pq.read_table("site/orders.parquet", filters=[("status", "=", "paid")]).num_rows == 667
