"""Copy engine output, removing local paths and third-party text.

Usage: python scrub.py SOURCE_DIRECTORY TARGET_DIRECTORY
"""

import json
import sys
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent
FILES = ["dbt/run_results.json", "dbt/manifest.json", "gx/orders.json", "soda/scan.json"]


def clear_third_party_text(manifest: dict[str, Any]) -> None:
    """Clear the macro source and documentation that dbt and its adapter ship."""
    project = manifest["metadata"]["project_name"]
    for macro in manifest["macros"].values():
        if macro["package_name"] != project:
            macro.update(macro_sql="", description="", arguments=[])
    for doc in manifest["docs"].values():
        if doc["package_name"] != project:
            doc["block_contents"] = ""


def scrub_results(source: Path, target: Path) -> None:
    """Write each result file under target, with paths relative to this directory."""
    for name in FILES:
        document = json.loads((source / name).read_text(encoding="utf-8"))
        if name == "dbt/manifest.json":
            clear_third_party_text(document)
        text = json.dumps(document, indent=2).replace(json.dumps(str(ROOT))[1:-1], ".")
        path = target / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    scrub_results(Path(sys.argv[1]), Path(sys.argv[2]))
