"""Validate the orders table with Great Expectations and save the results as JSON.

Usage: python validate_orders.py DATABASE OUTPUT

Failed expectations do not change the exit code: the gate gives the verdict.
"""

import argparse
import json
from pathlib import Path

import duckdb
import great_expectations as gx
import great_expectations.expectations as gxe
from great_expectations.expectations.metadata_types import FailureSeverity

ORDERS = {"owner": "@acme/orders"}
FINANCE = {"owner": "@acme/finance"}
COLUMNS = ["order_id", "customer_id", "order_date", "status", "amount_cents"]


def build_suite() -> gx.ExpectationSuite:
    """Return the expectations for orders. Severity is critical by default."""
    return gx.ExpectationSuite(
        name="orders",
        expectations=[
            gxe.ExpectTableRowCountToBeBetween(min_value=50, max_value=500, meta=ORDERS),
            gxe.ExpectTableColumnsToMatchOrderedList(column_list=COLUMNS, meta=ORDERS),
            gxe.ExpectColumnValuesToNotBeNull(column="customer_id", meta=ORDERS),
            gxe.ExpectColumnValuesToNotBeNull(column="order_date", meta=ORDERS),
            gxe.ExpectColumnValuesToNotBeNull(column="amount_cents", meta=FINANCE),
            gxe.ExpectColumnValuesToBeBetween(
                column="amount_cents",
                min_value=0,
                severity=FailureSeverity.CRITICAL,
                meta=FINANCE,
            ),
            gxe.ExpectColumnValuesToBeInSet(
                column="status",
                value_set=["placed", "shipped", "delivered", "returned"],
                severity=FailureSeverity.WARNING,
                meta=ORDERS,
            ),
        ],
    )


def validate_orders(database: Path, output: Path) -> None:
    """Run the suite in a checkpoint and write one suite result per validation."""
    with duckdb.connect(str(database), read_only=True) as connection:
        orders = connection.sql("select * from orders").df()

    context = gx.get_context(mode="ephemeral")
    asset = context.data_sources.add_pandas("shop").add_dataframe_asset("orders")
    definition = context.validation_definitions.add(
        gx.ValidationDefinition(
            name="orders",
            data=asset.add_batch_definition_whole_dataframe("all"),
            suite=context.suites.add(build_suite()),
        )
    )
    checkpoint = context.checkpoints.add(
        gx.Checkpoint(name="shop", validation_definitions=[definition])
    )
    result = checkpoint.run(batch_parameters={"dataframe": orders})

    results = [validation.to_json_dict() for validation in result.run_results.values()]
    output.write_text(json.dumps(results, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Validate the orders table.")
    parser.add_argument("database", type=Path)
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    validate_orders(arguments.database, arguments.output)
