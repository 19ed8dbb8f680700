"""Writes orders.parquet with a column of each type. The argument is the JSON of write_table's options."""

import json
import sys
from decimal import Decimal
from uuid import UUID

import pyarrow as pa
import pyarrow.parquet as pq

ROW_COUNT = 3000
NOON_NANOSECONDS = 1_798_804_800 * 10**9  # 2027-01-01T12:00:00Z
ids = range(ROW_COUNT)


def create_array(values: list[object], data_type: pa.DataType) -> pa.Array:
    """Repeats `values` and a null."""
    cycle = [*values, None]
    return pa.array([cycle[index % len(cycle)] for index in ids], data_type)


point = pa.struct([("x", pa.int64()), ("prices", pa.list_(pa.decimal128(5, 2)))])
table = pa.table(
    {
        "id": pa.array(ids, pa.int32()),
        "big_id": pa.array([2**62 + index for index in ids], pa.int64()),
        "unsigned": create_array([1, 2**64 - 1, 2**64 - 2], pa.uint64()),
        "unsigned_32": create_array([1, 2**32 - 1], pa.uint32()),
        "tiny": create_array([-128, 127], pa.int8()),
        "price": create_array([Decimal("-0.05"), Decimal("19.99")], pa.decimal128(9, 2)),
        "balance": create_array(
            [Decimal("1000000000000000000.000000001"), Decimal("1000000000000000000")],
            pa.decimal128(38, 9),
        ),
        "share": create_array([0.1, -0.0, 0.0], pa.float32()),
        "half": create_array([1.5, -2.0], pa.float16()),
        "weight": create_array([0.1, -0.0, 0.0, float("inf")], pa.float64()),
        "created_at": pa.array(
            [NOON_NANOSECONDS + index for index in ids], pa.timestamp("ns", "Europe/Oslo")
        ),
        "born_at": create_array([-1, 0], pa.timestamp("ms")),
        "day": create_array([20819, -1], pa.date32()),
        "clock": create_array([1, 86_399_999_999], pa.time64("us")),
        "duration": create_array([5], pa.duration("s")),
        "is_paid": create_array([True, False], pa.bool_()),
        "name": pa.array([f"Müller {index}" * (index % 20) for index in ids], pa.large_string()),
        "status": create_array(["open", "paid"], pa.dictionary(pa.int32(), pa.string())),
        "payload": create_array([b"\xff\x00", b"\xfe\x00", b""], pa.binary()),
        "token": create_array([UUID(int=1).bytes], pa.uuid()),
        "nothing": pa.nulls(ROW_COUNT),
        "tags": create_array([["a", None], [], ["b"]], pa.list_(pa.string())),
        "point": create_array([{"x": 2**62, "prices": [Decimal("1.10")]}, {}], point),
        "labels": create_array([[("a", 1), ("b", None)], []], pa.map_(pa.string(), pa.int32())),
    }
)
schema = table.schema.set(0, pa.field("id", pa.int32(), nullable=False))
table = table.cast(schema).replace_schema_metadata({"vendor": "acme"})
pq.write_table(
    table, "orders.parquet", row_group_size=1100, data_page_size=2000, **json.loads(sys.argv[1])
)
