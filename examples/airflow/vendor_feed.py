"""Gates a vendor's CSV file, then fails the run, loads the valid rows, or alerts and loads them.

For Airflow 3. The workers need dq-gate on PATH, and share the directory in the Airflow variable
vendor_feed_folder. That directory has the layout of examples/vendor-feed.
"""

import csv
import json
import logging
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path
from typing import TypedDict
from urllib.request import Request, urlopen

from airflow.sdk import TriggerRule, Variable, dag, task
from airflow.sdk.exceptions import AirflowFailException

log = logging.getLogger(__name__)


class GateResult(TypedDict):
    exit_code: int
    verdict: str | None
    # The number of warnings whose rows were not quarantined.
    warning_count: int


def get_feed_directory() -> Path:
    return Path(Variable.get("vendor_feed_folder"))


@dag(schedule="@daily", catchup=False, max_active_runs=1)
def vendor_feed() -> None:
    @task(multiple_outputs=False)
    def run_gate() -> GateResult:
        path = get_feed_directory() / "report.json"
        # If the command crashes, the previous run's report must not be read.
        path.unlink(missing_ok=True)
        command = ["dq-gate", "check", "--state", "history.json", "--json", path.name]
        process = subprocess.run(
            command, cwd=get_feed_directory(), capture_output=True, text=True, check=False
        )
        log.info("%s%s", process.stdout, process.stderr)
        report = json.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
        warnings = [
            check for check in report.get("warnings", []) if check.get("on_fail") != "quarantine"
        ]
        return GateResult(
            exit_code=process.returncode, verdict=report.get("verdict"), warning_count=len(warnings)
        )

    @task.branch
    def select_branch(result: GateResult) -> str:
        if result["exit_code"] != 0 or result["verdict"] != "go":
            return "fail_run"
        return "alert_and_continue" if result["warning_count"] else "promote_clean_rows"

    @task
    def fail_run(result: GateResult) -> None:
        reason = "could not evaluate its inputs" if result["exit_code"] == 2 else "returned no-go"
        raise AirflowFailException(f"The gate {reason}. See the log of the task 'run_gate'.")

    @task
    def alert_and_continue(result: GateResult) -> None:
        text = f"vendor_feed is being loaded with warnings: {result['warning_count']}."
        request = Request(
            Variable.get("vendor_feed_webhook_secret"),
            data=json.dumps({"text": text}).encode(),
            headers={"Content-Type": "application/json"},
        )
        try:
            urlopen(request, timeout=10).close()
        except OSError as error:
            log.warning("The alert was not delivered: %s", error)

    @task(trigger_rule=TriggerRule.NONE_FAILED_MIN_ONE_SUCCESS)
    def promote_clean_rows() -> None:
        """Loads the file that the gate published, which excludes the quarantined rows."""
        with (get_feed_directory() / "silver/allocations.csv").open(
            newline="", encoding="utf-8-sig"
        ) as file:
            rows = list(csv.DictReader(file))
        with (
            closing(sqlite3.connect(get_feed_directory() / "warehouse.db")) as warehouse,
            warehouse,
        ):
            warehouse.execute(
                "CREATE TABLE IF NOT EXISTS allocations (api_number, produced_on, partner,"
                " oil_bbl, PRIMARY KEY (api_number, produced_on, partner))"
            )
            warehouse.executemany(
                "REPLACE INTO allocations VALUES (:api_number, :produced_on, :partner, :oil_bbl)",
                rows,
            )

    result = run_gate()
    alert, promote = alert_and_continue(result), promote_clean_rows()
    select_branch(result) >> [fail_run(result), alert, promote]
    alert >> promote


vendor_feed()
