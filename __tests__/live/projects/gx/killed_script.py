"""Saves one result for each suite in results/, and is killed before the second suite if KILL is set."""

import json
import os
import signal
import sys
from pathlib import Path

import great_expectations as gx
import great_expectations.expectations as gxe
import pandas as pd

orders = pd.DataFrame(
    {"id": [1, 2, 3], "email": ["a", None, "c"], "phone": [None, "2", None]}
)
context = gx.get_context(mode="ephemeral")
asset = context.data_sources.add_pandas("shop").add_dataframe_asset("orders")
batch = asset.add_batch_definition_whole_dataframe("all").get_batch(
    {"dataframe": orders}
)
suites = {
    "contact": [
        gxe.ExpectColumnValuesToNotBeNull(column="email", severity="warning"),
        gxe.ExpectColumnValuesToNotBeNull(column="phone"),
    ],
    "keys": [gxe.ExpectColumnValuesToBeUnique(column="id")],
}

Path("results").mkdir(exist_ok=True)
for name, expectations in suites.items():
    if name == "keys" and "KILL" in os.environ:
        os.kill(os.getpid(), signal.SIGKILL)
    result = batch.validate(gx.ExpectationSuite(name=name, expectations=expectations))
    Path(f"results/{name}.json").write_text(json.dumps(result.to_json_dict()))
sys.exit(1)
