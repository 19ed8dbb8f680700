from airflow.providers.common.sql.operators.sql import SQLColumnCheckOperator
from airflow.sdk import DAG

with DAG("shop"):
    SQLColumnCheckOperator(
        task_id="check_orders",
        conn_id="shop",
        table="orders",
        column_mapping={"order_id": {"null_check": {"equal_to": 0}}, "amount_cents": {"min": {"geq_to": 0}}},
    )
