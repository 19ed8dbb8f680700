"""Validate one column of each PostgreSQL table in targets.json, in one process: GX is slow to import.

Writes result.json to each target's directory, or error.log if validation raises an exception.
"""

import json
import traceback
from pathlib import Path

import great_expectations as gx
import great_expectations.expectations as gxe


def validate_table(url: str, table: str, column: str, condition: str) -> str:
    source = gx.get_context(mode="ephemeral").data_sources.add_postgres("shop", connection_string=url)
    # GX queries a table asset when it is added; a query asset defers errors until validation.
    asset = source.add_query_asset(table, f"select * from {table}")
    query = f"select {column} from {{batch}} where {column} is null and {condition}"
    suite = gx.ExpectationSuite(
        name=table,
        expectations=[
            gxe.ExpectColumnValuesToNotBeNull(column=column),
            gxe.UnexpectedRowsExpectation(unexpected_rows_query=query),
        ],
    )
    result = asset.add_batch_definition_whole_table("all").get_batch().validate(suite)
    return json.dumps(result.to_json_dict())


for directory, target in json.loads(Path("targets.json").read_text(encoding="utf-8")).items():
    try:
        Path(directory, "result.json").write_text(validate_table(**target), encoding="utf-8")
    except Exception:  # noqa: BLE001
        Path(directory, "error.log").write_text(traceback.format_exc(), encoding="utf-8")
