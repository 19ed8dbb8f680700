"""Check the orders at each native severity, in a project that keeps its results in a store.

Prints the highest severity among the failed expectations.
"""

import great_expectations as gx
import great_expectations.expectations as gxe

context = gx.get_context(mode="file", project_root_dir="project")
asset = context.data_sources.add_pandas("shop").add_csv_asset("orders", "dbt/seeds/raw_orders.csv")
suite = gx.ExpectationSuite(
    name="lenient",
    expectations=[
        gxe.ExpectColumnValuesToNotBeNull(column="order_id", severity="critical"),
        gxe.ExpectColumnValuesToBeUnique(column="order_id", severity="warning"),
        gxe.ExpectColumnValuesToBeBetween(column="amount_cents", min_value=0, severity="info"),
    ],
)
definition = gx.ValidationDefinition(
    name="orders", data=asset.add_batch_definition("all"), suite=context.suites.add(suite)
)
result = context.validation_definitions.add(definition).run()
print("max severity:", result.get_max_severity_failure().value)
