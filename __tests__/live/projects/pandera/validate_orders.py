"""Validates the orders with the library that the first argument names: pandas or polars."""

import importlib
import json
import sys
from pathlib import Path

from pandera.errors import SchemaErrors

pa = importlib.import_module(f"pandera.{sys.argv[1]}")
orders = importlib.import_module(sys.argv[1]).read_csv("dbt/seeds/raw_orders.csv")
schema = pa.DataFrameSchema(
    {"order_id": pa.Column(int, unique=True), "amount_cents": pa.Column(int, pa.Check.ge(0))},
    name="orders",
)

try:
    schema.validate(orders, lazy=True)
    record = {"check_id": f"pandera.{schema.name}", "subject": schema.name, "status": "pass", "total": len(orders)}
    result = {"checks": [record]}
except SchemaErrors as error:
    result = error.message
Path("pandera.json").write_text(json.dumps(result))
